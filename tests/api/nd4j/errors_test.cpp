// A wrong call gets a sentence with the op and the argument, and writes nothing.
#include <cmath>

#include "arrays.h"

namespace dnnshim::test {
namespace {

Longs info(const Longs& extents, dnnshimDataType_t type = DNNSHIM_DATA_FLOAT) {
  const nd4j::Ints words = nd4j::ShapeInfo::packed(type, extents).words();
  return {words.begin(), words.end()};
}

// A right call of the C API, for a test to spoil.
struct RawCall {
  const char* op;
  std::vector<Longs> inputs, outputs;
  Longs iargs;
  Doubles targs = {};
  std::map<size_t, ptrdiff_t> moved = {};  // bytes to add to an array's address, by its index
  int without_address = -1;
};

RawCall conv() {
  return {"conv2d",
          {info({1, 2, 4, 4}), info({3, 3, 2, 5}), info({5})},
          {info({1, 5, 2, 2})},
          {3, 3, 1, 1, 0, 0, 1, 1, 0}};
}
RawCall conv_bp() {
  RawCall c = conv();
  c.op = "conv2d_bp";
  std::swap(c.inputs, c.outputs);
  c.inputs.insert(c.inputs.begin(), c.outputs.begin(), c.outputs.end());
  return c;
}
RawCall pool() {
  return {"avgpool3dnew",
          {info({1, 1, 2, 2, 2})},
          {info({1, 1, 1, 1, 1})},
          {2, 2, 2, 1, 1, 1, 0, 0, 0, 1, 1, 1, 0, 0}};
}
RawCall norm() {
  return {
      "batchnorm", {info({2, 3}), info({3}), info({3}), info({3})}, {info({2, 3})}, {1, 0}, {1e-5}};
}

class Nd4jErrors : public testing::Test {
 protected:
  static constexpr ptrdiff_t kRoom = 1024;  // bytes for each array

  void expect(RawCall c, const std::function<void(RawCall&)>& spoil, dnnshimStatus_t status,
              Words words) {
    ASSERT_OK(call(dnnshimNd4jRun, c));
    spoil(c);
    words.emplace_back(std::string(c.op) + ": ");
    for (const auto function : {dnnshimNd4jRun, dnnshimNd4jCheck}) {
      if (function == dnnshimNd4jCheck && c.without_address >= 0) continue;
      EXPECT_TRUE(failed(call(function, c), status, words));
      EXPECT_EQ(memory_, Floats(memory_.size(), 1)) << "it wrote";
    }
  }

  dnnshimStatus_t call(decltype(dnnshimNd4jRun)* function, RawCall& c) {
    memory_.assign(4 * kRoom, 1);
    std::vector<dnnshimNd4jArray_t> all;
    for (const std::vector<Longs>* list : {&c.inputs, &c.outputs}) {
      for (const Longs& words : *list) {
        const auto index = static_cast<ptrdiff_t>(all.size());
        char* const data = reinterpret_cast<char*>(memory_.data()) + index * kRoom + c.moved[index];
        all.push_back(
            {index == c.without_address ? nullptr : data, words.empty() ? nullptr : words.data()});
      }
    }
    return function(handle_, c.op, all.data(), c.inputs.size(), all.data() + c.inputs.size(),
                    c.outputs.size(), c.iargs.data(), c.iargs.size(), c.targs.data(),
                    c.targs.size());
  }

  Handle handle_{"cpu"};
  Floats memory_;
};

#define EXPECT_ERROR(right, change, status, ...)                                         \
  {                                                                                      \
    SCOPED_TRACE(#change);                                                               \
    expect(right(), [](RawCall& c) { change; }, DNNSHIM_STATUS_##status, {__VA_ARGS__}); \
  }
#define EXPECT_BAD(right, change, ...) EXPECT_ERROR(right, change, BAD_PARAM, __VA_ARGS__)

TEST_F(Nd4jErrors, Counts) {
  EXPECT_BAD(conv, c.inputs.resize(1), "1 input was given", "2 to 3", "x, w, [b]");
  EXPECT_BAD(conv, c.outputs.clear(), "0 outputs", "takes 1: y");
  EXPECT_BAD(conv_bp, c.outputs.pop_back(), "2 outputs", "takes 3");
  EXPECT_BAD(conv, c.iargs.resize(4), "4 integer arguments", "9 to 11", "dH,dW, mode");
  EXPECT_BAD(conv, c.iargs.resize(12), "12 integer arguments", "9 to 11");
  EXPECT_BAD(pool, c.iargs.pop_back(), "13 integer arguments", "14 to 15", "divisor");
  EXPECT_BAD(conv, c.targs = {1}, "1 real argument", "takes none");
  EXPECT_BAD(norm, c.targs.clear(), "0 real arguments", "epsilon");
  EXPECT_BAD(norm, c.iargs[1] = 1, "4 inputs", "applyOffset 1", "gamma, beta");
}

TEST_F(Nd4jErrors, Arguments) {
  EXPECT_BAD(conv, c.iargs[2] = 0, "sH (integer argument 2) is 0", "from 1 to 2147483647");
  EXPECT_BAD(conv, c.iargs[3] = (int64_t{1} << 32) + 1, "sW", "4294967297");
  EXPECT_BAD(conv, c.iargs[5] = -1, "pW (integer argument 5) is -1");
  EXPECT_BAD(conv, c.iargs[6] = INT64_MIN, "dH (integer argument 6)");
  EXPECT_BAD(conv, c.iargs[7] = INT32_MAX, "kW 3 with dW 2147483647", "only 4");
  EXPECT_BAD(conv, c.iargs[8] = 3, "mode (integer argument 8) is 3", "2 (causal)");
  EXPECT_BAD(conv, c.iargs.push_back(2), "format (integer argument 9) is 2");
  EXPECT_BAD(conv, (c.iargs.resize(11), c.iargs[10] = 3), "wFormat (integer argument 10) is 3");
  EXPECT_BAD(pool, c.iargs[0] = 0, "kD (integer argument 0) is 0");
  EXPECT_BAD(pool, c.iargs[13] = 2, "divisor (integer argument 13) is 2");
  EXPECT_BAD(conv, (c.op = "deconv2d", c.iargs[4] = 3), "pH is 3", "only 6");
  EXPECT_BAD(norm, c.iargs[0] = 2, "applyScale (integer argument 0) is 2");
  EXPECT_BAD(norm, c.iargs.push_back(2), "axis (integer argument 2) is 2", "from -2 to 1");
  EXPECT_BAD(norm, c.iargs.insert(c.iargs.end(), {1, -1}), "axis 1", "integer argument 3");
  EXPECT_BAD(norm, c.targs[0] = NAN, "epsilon (real argument 0) is nan");
}

TEST_F(Nd4jErrors, RanksAndShapes) {
  EXPECT_BAD(conv, c.inputs[0] = info({2, 4, 4}), "x (input 0) has rank 3", "rank 4");
  EXPECT_BAD(conv, c.inputs[1] = info({}), "w (input 1) has rank 0", "rank 4");
  EXPECT_BAD(conv, c.inputs[1] = info({5, 2, 3, 3}), "w (input 1)", "wFormat 0", "3x3x2x3");
  EXPECT_BAD(conv, c.inputs[2] = info({4}), "b (input 2) has shape 4", "5 output channels");
  EXPECT_BAD(conv, c.outputs[0] = info({1, 2, 2, 5}), "y (output 0)", "must be 1x5x2x2");
  EXPECT_BAD(conv_bp, c.inputs[3] = info({1, 5, 2, 3}), "dy (input 3)", "1x5x2x2");
  EXPECT_BAD(conv_bp, c.outputs[2] = info({6}), "db (output 2) has shape 6");
  EXPECT_BAD(pool, c.inputs[0] = info({1, 2, 2, 2}), "x (input 0) has rank 4", "rank 5");
  EXPECT_BAD(norm, c.inputs[3] = info({2}), "gamma (input 3)", "last axis", "must be 3");
  EXPECT_BAD(norm, c.iargs.insert(c.iargs.end(), {0, 1}), "mean (input 1)", "must be 2x3");
}

TEST_F(Nd4jErrors, Types) {
  EXPECT_ERROR(conv, c.inputs[0][9] = 1 << 17, NOT_SUPPORTED, "x (input 0) has type int32", "f32");
  EXPECT_ERROR(conv, c.inputs[1][9] = 1 << 15 | 1 << 23, NOT_SUPPORTED, "w (input 1)",
               "unsigned int8");
  EXPECT_ERROR(conv, c.inputs[0][9] |= 2, NOT_SUPPORTED, "x (input 0) is sparse");
  EXPECT_ERROR(conv_bp, c.outputs[2][3] = 16384, NOT_SUPPORTED, "db (output 2) has type f64",
               "has f32");
  // The number that libnd4j's DataType has for float32, where its flag belongs.
  EXPECT_BAD(conv, c.inputs[0][9] = 5, "x (input 0)", "flags 5", "8192");
  EXPECT_BAD(conv, c.inputs[0][9] |= 4096, "x (input 0)", "one type");
}

TEST_F(Nd4jErrors, ShapeInfoBuffers) {
  EXPECT_BAD(conv, c.inputs[1].clear(), "w (input 1) has a null shape-info buffer");
  EXPECT_BAD(conv, c.inputs[0] = {33}, "x (input 0)", "starts with 33", "0 to 32");
  EXPECT_BAD(conv, c.outputs[0] = {-1}, "y (output 0)", "starts with -1");
  EXPECT_BAD(conv, c.inputs[0].back() = 'a', "x (input 0)", "ends with 97", "102 ('f')");
  EXPECT_BAD(conv, c.inputs[0][3] = -4, "x (input 0)", "cannot be -4");
  EXPECT_BAD(conv, c.inputs[0][3] = INT64_MAX, "x (input 0)", "too large");
  EXPECT_BAD(conv, c.inputs[0][7] = INT64_MIN, "x (input 0)", "strides", "too large");
  EXPECT_BAD(conv, c.inputs[0][9] |= 8, "x (input 0)", "empty flag", "1x2x4x4");
  EXPECT_BAD(conv, c.outputs[0][8] = 0, "y (output 0)", "repeat an element");
}

TEST_F(Nd4jErrors, Addresses) {
  EXPECT_BAD(conv_bp, c.without_address = 6, "address of db (output 2) is null");
  EXPECT_BAD(conv_bp, c.moved[6] = 2, "db (output 2) is aligned to 2 bytes");
  EXPECT_BAD(conv_bp, c.moved[6] = 16 - 2 * kRoom, "dx (output 0) and db (output 2) overlap");
  EXPECT_BAD(conv, c.moved[3] = -3 * kRoom, "x (input 0) and y (output 0) overlap");
  EXPECT_BAD(norm, c.moved[4] = 4 - 4 * kRoom, "x (input 0) and y (output 0) overlap");

  RawCall c = conv();
  c.without_address = 0;
  EXPECT_OK(call(dnnshimNd4jCheck, c));
}

TEST_F(Nd4jErrors, NullsAndNames) {
  const Longs x = info({1, 1, 1, 1}), args{1, 1, 1, 1, 0, 0, 1, 1, 0};
  const dnnshimNd4jArray_t array{nullptr, x.data()};
  EXPECT_FAILS(dnnshimNd4jRun(handle_, "conv2D", &array, 1, &array, 1, args.data(), 9, nullptr, 0),
               NOT_SUPPORTED, "'conv2D'", "conv3dnew", "_bp");
  EXPECT_FAILS(dnnshimNd4jRun(handle_, nullptr, &array, 1, &array, 1, args.data(), 9, nullptr, 0),
               BAD_PARAM, "name is null");
  EXPECT_FAILS(
      dnnshimNd4jRun(nullptr, "maxpool2d", &array, 1, &array, 1, args.data(), 9, nullptr, 0),
      BAD_PARAM, "maxpool2d", "handle is null");
  EXPECT_FAILS(dnnshimNd4jRun(handle_, "maxpool2d", &array, 1, &array, 1, nullptr, 9, nullptr, 0),
               BAD_PARAM, "integer arguments is null");
  EXPECT_FAILS(
      dnnshimNd4jRun(handle_, "maxpool2d", &array, SIZE_MAX, &array, 1, args.data(), 9, nullptr, 0),
      BAD_PARAM, "inputs were given");

  Longs words(DNNSHIM_ND4J_SHAPE_WORDS, -1);
  EXPECT_FAILS(dnnshimNd4jGetOutputShapes("maxpool2d", &array, 1, args.data(), 9, nullptr, 0,
                                          words.data(), 0, nullptr),
               BAD_PARAM, "room");
  EXPECT_FAILS(
      dnnshimNd4jInitShapeInfo(words.data(), DNNSHIM_DATA_FLOAT, 'C', 1, x.data(), nullptr),
      BAD_PARAM, "'C'", "'c' or 'f'");
  EXPECT_FAILS(
      dnnshimNd4jInitShapeInfo(words.data(), DNNSHIM_DATA_FLOAT, 'c', 33, x.data(), nullptr),
      BAD_PARAM, "rank is 33");
  EXPECT_EQ(words, Longs(words.size(), -1));

  size_t ops = 0;
  while (dnnshimNd4jGetOpName(ops) != nullptr) ++ops;
  EXPECT_EQ(ops, 39U);
}

TEST_F(Nd4jErrors, WorkPastTheLimitsIsRefused) {
  Longs x(32, 2), kept(32, 1), args{0, 0};
  for (int64_t axis = 0; axis < 32; axis += 2) {
    kept[axis] = 2;
    args.push_back(axis);
  }
  nd4j::Call call("batchnorm");
  call.input(nullptr, info(x).data())
      .input(nullptr, info(kept).data())
      .input(nullptr, info(kept).data());
  std::string why;
  EXPECT_FALSE(call.output(nullptr, info(x).data()).iargs(args).targs({0}).can_run(handle_, &why));
  EXPECT_TRUE(mentions(why, {"batchnorm", "x (input 0)", "the most is 4096"}));
}

}  // namespace
}  // namespace dnnshim::test
