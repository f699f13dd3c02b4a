// Every op and its gradient on random arguments, types and layouts, against the reference.
#include <array>

#include "arrays.h"

namespace dnnshim::test {
namespace {

bool transposes(const std::string& op) { return op.rfind("deconv", 0) == 0; }

class Nd4jRandom : public OnEveryDevice {
 public:
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(random_() % static_cast<uint32_t>(most - least + 1));
  }
  bool one_in(int64_t n) { return between(1, n) == 1; }
  int64_t extent(int64_t most) { return one_in(30) ? 0 : between(1, most); }

  Values values(const Longs& dims, int64_t least = -3) {
    Values made(dims);
    for (double& value : made.all) value = static_cast<double>(between(least, 3));
    return made;
  }

  // x, and the integer arguments up to the mode.
  Nd4jCase windowed(const std::string& op, int64_t channels, bool channels_last) {
    const size_t axes = op.find("3d") != std::string::npos ? 3 : 2;
    Longs args(4 * axes + 1);
    args.back() = between(0, op == "conv2d" ? 2 : 1);
    Longs dims{extent(2)};
    for (size_t a = 0; a < axes; ++a) {
      const int64_t size = args[a] = between(1, 3);
      const int64_t stride = args[axes + a] = one_in(4) ? between(3, 4) : between(1, 2);
      const int64_t pad = args[2 * axes + a] = one_in(8) ? between(2, 3) : between(0, 1);
      const int64_t dilation = args[3 * axes + a] = one_in(4) ? between(2, 3) : 1;
      const int64_t reach = (size - 1) * dilation + 1;
      const int64_t least = args.back() != 0 ? 1
                            : transposes(op) ? (2 * pad - reach + stride) / stride + 1
                                             : reach - 2 * pad - stride + 1;
      dims.push_back(std::max<int64_t>(least, 1) + between(0, axes == 3 ? 3 : 5));
    }
    dims.insert(channels_last ? dims.end() : dims.begin() + 1, channels);
    return {op, {values(dims)}, args};
  }

  Nd4jCase convolution(const std::string& op) {
    const int64_t in = extent(3), out = extent(3), format = between(0, 1), weights = between(0, 2);
    Nd4jCase c = windowed(op, in, format == 1);
    Longs dims(c.iargs.begin(), c.iargs.begin() + static_cast<long>(c.iargs.size() / 4));
    dims.insert(weights == 1 ? dims.begin() : dims.end(), transposes(op) ? out : in);
    dims.insert(weights == 0 ? dims.end() : dims.begin(), transposes(op) ? in : out);
    c.inputs.push_back(values(dims));
    const int64_t biases = op == "depthwise_conv2d" ? in * out : out;
    if (one_in(2)) c.inputs.push_back(values(one_in(2) ? Longs{biases} : Longs{1, biases}));
    c.iargs.insert(c.iargs.end(), {format, weights});
    return c;
  }

  Nd4jCase pooling(const std::string& op) {
    const int64_t format = between(0, 1);
    Nd4jCase c = windowed(op, extent(3), format == 1);
    c.iargs.insert(c.iargs.end(), {between(0, 1), format});
    return c;
  }

  Nd4jCase batchnorm(const std::string& op) {
    const int64_t rank = one_in(4) ? between(6, 9) : between(1, 5);
    Longs dims, kept, args{between(0, 1), between(0, 1)};
    for (int64_t axis = 0; axis < rank; ++axis) {
      dims.push_back(rank > 5 ? (one_in(6) ? 1 : 2) : extent(4));
      const bool keeps = one_in(3);
      kept.push_back(keeps ? dims.back() : 1);
      if (keeps)
        args.insert(one_in(2) ? args.end() : args.begin() + 2, axis - between(0, 1) * rank);
    }
    if (args.size() < 4) kept = {dims[args.size() == 2 ? rank - 1 : (args[2] + rank) % rank]};
    Nd4jCase c{op, {values(dims), values(kept), values(kept, 1)}, args, {one_in(2) ? 1e-5 : 0.25}};
    for (int64_t i = 0; i < args[0] + args[1]; ++i) c.inputs.push_back(values(kept));
    return c;
  }

  void try_op(const std::string& op, Nd4jCase (Nd4jRandom::*make)(const std::string&)) {
    constexpr int kCases = 40;
    for (int i = 0; i < kCases && !HasFailure(); ++i) {
      const Element element = i % 2 == 0 ? kF32 : std::array{kF64, kF16, kBf16}[i / 2 % 3];
      Nd4jCase c = (this->*make)(op);
      const Longs y = expect_right(c, element)[0].dims;
      c.op += "_bp";
      c.inputs.push_back(values(y));
      expect_right(c, element);
    }
  }

 private:
  std::vector<Values> expect_right(const Nd4jCase& c, const Element& element) {
    const Staged staged(handle(), c, element, &random_);
    std::string text = c.op + " " + testing::PrintToString(c.iargs);
    for (const std::vector<DeviceValues>* arrays : {&staged.inputs, &staged.outputs}) {
      for (const DeviceValues& array : *arrays) {
        const nd4j::Ints words = array.shape().words();
        text += "\n  " + testing::PrintToString(Longs(words.begin(), words.end()));
      }
    }
    SCOPED_TRACE(text);
    std::string why;
    EXPECT_TRUE(staged.call.can_run(handle(), &why)) << why;
    EXPECT_NO_THROW(staged.call.run(handle()));
    std::vector<Values> wanted = reference_outputs(c, element.lowest);
    EXPECT_TRUE(agree(staged.results(), wanted, element));
    return wanted;
  }

  // Each device meets other cases, and --gtest_random_seed gives more.
  std::mt19937 random_{static_cast<uint32_t>(GetParam()[0] + GetParam()[1] +
                                             256 * testing::GTEST_FLAG(random_seed))};
};

TEST_P(Nd4jRandom, Convolutions) {
  for (const char* op : {"conv2d", "conv3dnew", "depthwise_conv2d", "deconv2d", "deconv3d"}) {
    try_op(op, &Nd4jRandom::convolution);
  }
}

TEST_P(Nd4jRandom, Pooling) {
  for (const char* op : {"avgpool2d", "avgpool3dnew", "maxpool2d", "maxpool3dnew"}) {
    try_op(op, &Nd4jRandom::pooling);
  }
}

TEST_P(Nd4jRandom, BatchNorm) {
  for (int round = 0; round < 2; ++round) try_op("batchnorm", &Nd4jRandom::batchnorm);
}

ON_EVERY_DEVICE(Nd4jRandom);

}  // namespace
}  // namespace dnnshim::test
