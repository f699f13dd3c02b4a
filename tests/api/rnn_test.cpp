// The C++ network, and CTC's wrappers. tests/sequences holds every form of call against PyTorch.
#include <cmath>

#include "core/random.h"
#include "every_version.h"

namespace dnnshim::test {
namespace {

Floats random_floats(impl::Random& random, size_t count) {
  Floats values(count);
  for (float& value : values) value = static_cast<float>(random.unit() - 0.5);
  return values;
}

// y, hy, dx and the weights' gradient, one after another.
Floats trained(const Handle& handle, uint64_t seed) {
  impl::Random random(seed);
  const bool lstm = random.chance(0.5), batch_first = random.chance(0.5);
  const int64_t layers = random.between(1, 3), directions = random.between(1, 2);
  const int64_t input = random.between(1, 5), hidden = random.between(2, 6);
  const int64_t output = lstm ? random.between(1, hidden) : hidden;
  const int64_t steps = random.between(1, 4), batch = random.between(1, 4);
  Rnn<float> rnn(handle, RnnOptions(lstm ? DNNSHIM_LSTM : DNNSHIM_GRU, input, hidden)
                             .layers(layers)
                             .bidirectional(directions == 2)
                             .projection(output)
                             .batch_first(batch_first));
  rnn.weights().upload(random_floats(random, rnn.weights().size()));
  const auto drawn = [&](const Dims& dims) {
    Array<float> array(handle, dims);
    array.upload(random_floats(random, array.size()));
    return array;
  };
  const int64_t first = batch_first ? batch : steps, second = batch_first ? steps : batch;
  const Array<float> x = drawn({first, second, input}), dx = drawn(x.dims());
  const Array<float> y = drawn({first, second, output * directions}), dy = drawn(y.dims());
  const Array<float> hx = drawn({layers * directions, batch, output}), hy = drawn(hx.dims());
  RnnExtras extras;
  for (int64_t i = 0; i < batch; ++i) extras.lengths.push_back(random.between(1, steps));
  extras.hx = hx;
  extras.hy = hy;

  for (int round = 0; round < 2; ++round) {
    rnn.forward(x, y, extras);
    rnn.infer(x, y, extras);
    rnn.backward(x, y, dy, dx, extras);
  }
  Floats all;
  for (const Floats& part : {y.download(), hy.download(), dx.download(), rnn.gradient().download()})
    all.insert(all.end(), part.begin(), part.end());
  return all;
}

TEST(Rnn, GivesTheSameOnCudnnAsOnTheCpuAndLeavesNothingBehind) {
  const Handle cpu("cpu");
  for (const char* version : {"7.6", "9.2"}) {
    const Standin cudnn(version);
    const long before = cudnn.live_objects();
    {
      const Handle handle = cudnn.handle();
      for (uint64_t seed = 0; seed < 40; ++seed)
        EXPECT_TRUE(is_close(trained(handle, seed), trained(cpu, seed))) << version << " " << seed;
    }
    EXPECT_EQ(cudnn.live_objects(), before);
  }
}

TEST(Rnn, ItsPartsAreViewsOfItsWeights) {
  const Handle cpu("cpu");
  Rnn<float> rnn(cpu, RnnOptions(DNNSHIM_RNN_RELU, 2, 1).bias(DNNSHIM_RNN_SINGLE_REC_BIAS));
  EXPECT_EQ(rnn.matrix(0, 0).dims(), Dims({1, 2}));
  EXPECT_EQ(rnn.bias(0, 0).data(), nullptr);
  static_cast<float*>(rnn.matrix(0, 0).data())[1] = 2;
  *static_cast<float*>(rnn.matrix(0, 1).data()) = 3;
  *static_cast<float*>(rnn.bias(0, 1).data()) = 1;
  const Array<float> x(cpu, {2, 1, 2}, {9, 1, 9, 2}), y(cpu, {2, 1, 1}), dx(cpu, x.dims());
  for (const dnnshimWgradMode_t mode : {DNNSHIM_WGRAD_MODE_SET, DNNSHIM_WGRAD_MODE_ADD}) {
    rnn.forward(x, y);
    rnn.backward(x, y, Array<float>(cpu, y.dims(), {0, 1}), dx, RnnExtras(), mode);
  }
  EXPECT_CLOSE(y.download(), 3, 14);
  EXPECT_CLOSE(dx.download(), 0, 6, 0, 2);
  EXPECT_CLOSE(rnn.gradient().download(), 72, 10, 6, 8);
}

TEST(Rnn, NamesWhatDoesNotFit) {
  const Handle cpu("cpu");
  Rnn<float> rnn(cpu, RnnOptions(DNNSHIM_GRU, 2, 3).layers(2).dropout(0.5));
  const Array<float> x(cpu, {4, 1, 2}, Floats(8)), y(cpu, {4, 1, 3});
  const auto failure = [](const auto& work) -> std::string {
    try {
      work();
    } catch (const Error& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_EQ(failure([&] { rnn.forward(x, x); }),
            "y must be a packed tensor of the network's type, with extents 4x1x3");
  EXPECT_EQ(failure([&] { rnn.backward(x, y, y, x); }),
            "backward needs a forward with the same x and lengths");
  RnnExtras extras;
  extras.lengths = {4, 4};
  EXPECT_EQ(failure([&] { rnn.forward(x, y, extras); }), "2 lengths were given for a batch of 1");
  EXPECT_EQ(failure([&] { rnn.forward(x, y); }), "");
}

TEST(Ctc, CountsThePathsOfEachLabel) {
  // Every class is as likely as any other, so a cost tells how many of the 27 paths give the label.
  const int64_t labels[] = {1, 2, 1, 1, 2, 2, 2}, lengths[] = {2, 2, 0, 3}, steps[] = {3, 3, 3, 3};
  const TensorDescriptor shape(DNNSHIM_DATA_FLOAT, {3, 4, 3});
  const Standin cudnn("9.2");
  for (const Handle& handle : {Handle("cpu"), cudnn.handle()}) {
    dnnshimCTCLossDescriptor_t loss = nullptr;
    size_t bytes = 0;
    check(dnnshimCreateCTCLossDescriptor(&loss));
    check(dnnshimSetCTCLossDescriptorEx(
        loss, DNNSHIM_DATA_FLOAT, DNNSHIM_LOSS_NORMALIZATION_SOFTMAX, DNNSHIM_NOT_PROPAGATE_NAN));
    const dnnshimCTCLossAlgo_t algorithm = DNNSHIM_CTC_LOSS_ALGO_DETERMINISTIC;
    check(dnnshimGetCTCLossWorkspaceSize(handle, shape, shape, labels, lengths, steps, algorithm,
                                         loss, &bytes));
    std::vector<char> workspace(bytes);
    Floats x(36), gradient(36, NAN), costs(4);
    check(dnnshimCTCLoss(handle, shape, x.data(), labels, lengths, steps, costs.data(), shape,
                         gradient.data(), algorithm, loss, workspace.data(), bytes));
    check(dnnshimDestroyCTCLossDescriptor(loss));
    EXPECT_CLOSE(costs, std::log(27.F / 5), std::log(27.F), std::log(27.F), 0);
    const float third = 1.F / 3;
    EXPECT_CLOSE(Floats(gradient.begin(), gradient.begin() + 12), third - 0.2F, third - 0.8F, third,
                 third, third - 1, third, third - 1, third, third, 0, 0, 0);
  }
}

}  // namespace
}  // namespace dnnshim::test
