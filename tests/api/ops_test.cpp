// Sizes, tensors and ops, against answers worked out by hand.
#include <array>
#include <cmath>
#include <list>

#include "every_version.h"

namespace dnnshim::test {
namespace {

TEST(Sizes, ComeFromAnyIntegerTypeOrRange) {
  const Dims wanted{2, 3};
  const short shorts[] = {2, 3};
  EXPECT_EQ(Dims({2L, size_t{3}}), wanted);
  EXPECT_EQ(Dims(shorts), wanted);
  EXPECT_EQ(Dims(shorts, shorts + 2), wanted);
  EXPECT_EQ(Dims(std::vector<size_t>{2, 3}), wanted);
  EXPECT_EQ(Dims(std::array<int, 2>{2, 3}), wanted);
  EXPECT_EQ(Dims(std::list<unsigned char>{2, 3}), wanted);
  EXPECT_NE(Dims(2), wanted);
  EXPECT_EQ(Dims(uint64_t{INT64_MAX})[0], INT64_MAX);
  EXPECT_EQ(Dims(INT64_MIN)[0], INT64_MIN);
}

static_assert(!std::is_convertible_v<decltype("same"), Dims>);
static_assert(!std::is_convertible_v<std::string, Dims>);

TEST(Sizes, OverflowIsAnError) {
  EXPECT_THROWS(Dims(SIZE_MAX), BAD_PARAM, "too large");
  EXPECT_THROWS(Dims(std::vector<uint64_t>{1, uint64_t{1} << 63}), BAD_PARAM, "too large");
  EXPECT_THROWS(Dims(std::vector<int>(9, 1)), BAD_PARAM, "too many axes");
  const float* const none = nullptr;
  EXPECT_THROWS(Tensor(none, {1L << 32, 1L << 32}), BAD_PARAM, "too large");
  EXPECT_THROWS(Tensor(none, {2, -3}), BAD_PARAM, "-3");
  EXPECT_THROWS(Tensor(none, Dims()), BAD_PARAM, "rank is 0");
  EXPECT_THROWS(Tensor(none, {2, 3}, Dims(1)), BAD_PARAM, "2 extents but 1 strides");
}

TEST(Sizes, OutputsFollowTheOptions) {
  const auto shape = [](const Dims& dims) { return Tensor(nullptr, DNNSHIM_DATA_HALF, dims); };
  const Tensor x = shape({5, 4, 9, 1L << 33});
  EXPECT_EQ(output_dims(DNNSHIM_OP_CONV, x, shape({6, 2, 3, 3}),
                        Options().groups(2).stride({1, 2}).pad_same()),
            Dims({5, 6, 9, 1L << 32}));
  EXPECT_EQ(output_dims(DNNSHIM_OP_DECONV, x, shape({4, 3, 3, 1}),
                        Options().stride({2, 1}).output_pad({1, 0})),
            Dims({5, 3, 20, 1L << 33}));
  EXPECT_EQ(output_dims(DNNSHIM_OP_MAXPOOL, x, {}, Options().window(2).ceil()),
            Dims({5, 4, 5, 1L << 32}));
  EXPECT_EQ(output_dims(DNNSHIM_OP_RELU, x, {}), x.dims());
  EXPECT_THROWS(output_dims(DNNSHIM_OP_MAXPOOL, x, {}, Options().window({2, 2, 2})), BAD_PARAM,
                "window has 3 values");
}

class Ops : public Everywhere {
 protected:
  // Outputs start as NaN, which beta 0 must not read.
  Floats& output(size_t size) { return outputs_.emplace_back(size, kNan); }
  const Floats& run(const Op& op) {
    handle.run(op);
    return outputs_.back();
  }
  Tensor out(size_t size) { return row(output(size)); }

  const Floats x{1, 2, 3, 4};
  const Floats w{1, 10};

 private:
  std::list<Floats> outputs_;
};

TEST_P(Ops, Convolution) {
  EXPECT_CLOSE(run(conv(row(x), row(w), out(3))), 21, 32, 43);
  EXPECT_CLOSE(run(conv(row(x), row(w), out(3), Options().flip())), 12, 23, 34);
  EXPECT_CLOSE(run(conv(row(x), row(w), out(2), Options().dilation(2))), 31, 42);
  EXPECT_CLOSE(run(conv(row(x), row(w), out(2), Options().pad_ends(1, 0).stride(2))), 10, 32);
  const Floats dy{1, 2, 3};
  EXPECT_CLOSE(run(conv_dx(row(dy), row(w), out(4))), 1, 12, 23, 30);
  EXPECT_CLOSE(run(conv_dw(row(x), row(dy), out(2))), 14, 20);
}

TEST_P(Ops, TheBlendComesBeforeTheBiasAndTheActivation) {
  Floats y{1, 2, 3};
  const Floats b{-70};
  handle.run(conv(row(x), row(w), row(y)).blend(2, 10).bias(vector(b)).relu());
  EXPECT_CLOSE(y, 0, 14, 46);
}

TEST_P(Ops, TransposedConvolution) {
  const Options options = Options().stride(2);
  const Floats in{1, 2};
  EXPECT_CLOSE(run(deconv(row(in), row(w), out(4), options)), 1, 10, 2, 20);
  EXPECT_CLOSE(run(deconv_dx(row(x), row(w), out(2), options)), 21, 43);
  EXPECT_CLOSE(run(deconv_dw(row(in), row(x), out(2), options)), 7, 10);
}

TEST_P(Ops, Pooling) {
  const Options padded = Options().window(2).pad(1);
  EXPECT_CLOSE(run(avgpool(row(x), out(3), padded)), 1, 2.5, 4);
  EXPECT_CLOSE(run(avgpool(row(x), out(3), Options(padded).count_pad())), 0.5, 2.5, 2);
  EXPECT_CLOSE(run(avgpool_dx(row(w), out(4), Options().window(2))), 0.5, 0.5, 5, 5);
  EXPECT_CLOSE(run(maxpool(row(x), out(2), Options().window(3).ceil())), 3, 4);
  EXPECT_CLOSE(run(maxpool_dx(row(x), row(w), out(4), Options().window(2))), 0, 1, 0, 10);
  const Floats holed{kNan, 2};
  EXPECT_CLOSE(run(maxpool(row(holed), out(1), Options().window(2))), kNan);
  EXPECT_CLOSE(run(maxpool(row(holed), out(1), Options().window(2).skip_nan())), 2);
}

TEST_P(Ops, Softmax) {
  // The exponential of each overflows.
  const Floats in{1000, -INFINITY, 1000, 1001}, y{0.5, 0.25, 0.25, 0};
  EXPECT_CLOSE(run(softmax(row(in), out(4), -1)), 0.21194, 0, 0.21194, 0.57612);
  EXPECT_CLOSE(run(softmax(row(x), out(4), 1)), 1, 1, 1, 1);
  EXPECT_CLOSE(run(softmax_dx(row(y), row(x), out(4), 2)), -0.375, 0.0625, 0.3125, 0);
  const Floats far{-1000, 1000}, logarithms{-INFINITY, 0};
  EXPECT_CLOSE(run(logsoftmax(row(far), out(2), -1)), -2000, 0);
  EXPECT_CLOSE(run(logsoftmax_dx(row(logarithms), row(w), out(2), -1)), 1, -1);
}

TEST_P(Ops, SoftmaxTakesAnyAxisOfAnyRankInPlace) {
  for (int axis = 0; axis < DNNSHIM_DIM_MAX; ++axis) {
    std::vector<int> dims(DNNSHIM_DIM_MAX, 1);
    dims[axis] = 2;
    dims[axis == 0 ? 7 : 0] = 3;
    Floats values = axis == 0 ? Floats{0, 1, 2, 0, 1, 99} : Floats{0, 0, 1, 1, 2, 99};
    const Tensor both(values.data(), dims);
    handle.run(softmax(both, both, axis));
    EXPECT_TRUE(is_close(
        values, axis == 0 ? Floats{0.5, 0.5, 0, 0.5, 0.5, 1} : Floats{0.5, 0.5, 0.5, 0.5, 0, 1}))
        << axis;
  }
}

TEST_P(Ops, SoftmaxChecksItsParameters) {
  EXPECT_THROWS(handle.run(softmax(row(x), out(4), 3)), BAD_PARAM, "axis is 3", "-3 to 2");
  EXPECT_THROWS(handle.run(softmax(row(x), out(4), INT64_MIN)), BAD_PARAM, "-3 to 2");
  EXPECT_THROWS(handle.run(softmax(row(x), out(4), 0).params(dnnshimSoftmaxParams_t{0, 2})),
                BAD_PARAM, "params has the size 0");
  const Floats equal{7, 7};
  const Tensor in = vector(equal), result = vector(output(2));
  EXPECT_CLOSE(
      run(Op(DNNSHIM_OP_SOFTMAX, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &in}, {DNNSHIM_Y, &result}})),
      0.5, 0.5);
}

TEST_P(Ops, BatchNorm) {
  // The mean is 2 and the variance 3, so the deviation with epsilon is 2.
  const Floats in{1, 1, 1, 5}, scale{4}, shift{1};
  const Options options = Options().epsilon(1).momentum(0.5);
  Floats mean(1), invstd(1), var(1), running_mean{4}, running_var{2}, dscale{1}, dshift{1};
  EXPECT_CLOSE(run(batchnorm_train(row(in), vector(scale), vector(shift), out(4), options)
                       .saved(vector(mean), vector(invstd))
                       .with(DNNSHIM_VAR, vector(var))),
               -1, -1, -1, 7);
  handle.run(batchnorm_train(row(in), {}, {}, out(4), options)
                 .running(vector(running_mean), vector(running_var)));
  EXPECT_CLOSE((Floats{mean[0], var[0], invstd[0], running_mean[0], running_var[0]}), 2, 3, 0.5, 3,
               3);
  EXPECT_CLOSE(
      run(batchnorm_infer(row(x), {}, vector(shift), vector(mean), vector(var), out(4), options)),
      0.5, 1, 1.5, 2);
  const Floats dy{4, 0, 0, 0};
  Floats dx(4);
  handle.run(batchnorm_backward(row(in), row(dy), vector(scale), row(dx), vector(dscale),
                                vector(dshift), options)
                 .blend_params(2, 1));
  EXPECT_CLOSE(dx, 5.5, -2.5, -2.5, -0.5);
  EXPECT_CLOSE((Floats{dscale[0], dshift[0]}), -3, 9);
}

TEST_P(Ops, BatchNormPerActivation) {
  const Floats in{0, 5, 2, 1};
  const Tensor y(output(4).data(), {2, 1, 2});
  EXPECT_CLOSE(run(batchnorm_train(Tensor(in.data(), {2, 1, 2}), {}, {}, y,
                                   Options().per_activation().epsilon(0))),
               -1, 1, 1, -1);
}

TEST_P(Ops, BiasAtEveryRank) {
  for (size_t rank = 3; rank <= DNNSHIM_DIM_MAX; ++rank) {
    std::vector<int> dims(rank, 1);
    dims[1] = dims.back() = 2;
    const Tensor in(x.data(), dims);
    EXPECT_CLOSE(run(bias(in, vector(w), Tensor(output(4).data(), dims))), 2, 3, 13, 14);
    EXPECT_CLOSE(run(bias_db(in, vector(output(2)))), 3, 7);
  }
}

TEST_P(Ops, CopyChangesLayoutAndType) {
  const Tensor backwards(&x[3], 4, Dims(-1));
  EXPECT_CLOSE(run(copy(backwards, vector(output(4)))), 4, 3, 2, 1);
  const Tensor last(x.data(), {1, 2, 2}, DNNSHIM_TENSOR_NHWC);
  EXPECT_CLOSE(run(copy(last, Tensor(output(4).data(), {1, 2, 2}))), 1, 3, 2, 4);
  Half half{};
  Bfloat16 bfloat{};
  handle.run(copy(Tensor(&x[1], 1), Tensor(&half, 1)));
  handle.run(copy(Tensor(&half, 1), Tensor(&bfloat, 1)).blend(1.5, 0));
  EXPECT_EQ(half.bits, 0x4000);
  EXPECT_EQ(bfloat.bits, 0x4040);
}

TEST_P(Ops, PointwiseOnesWorkInPlace) {
  Floats data{-3, -1, 1, 3}, gradient{1, 2, 3, 4};
  const Floats one{1};
  const Tensor t = row(data);
  handle.run(batchnorm_train(t, {}, {}, t, Options().epsilon(11)));
  EXPECT_CLOSE(data, -0.75, -0.25, 0.25, 0.75);
  handle.run(copy(t, t).blend(3, 1));
  handle.run(bias(t, vector(one), t));
  EXPECT_CLOSE(data, -2, 0, 2, 4);
  handle.run(bias(t, vector(one), t).blend(1, 1));
  EXPECT_CLOSE(data, -3, 1, 5, 9);
  handle.run(relu(t, t));
  EXPECT_CLOSE(data, 0, 1, 5, 9);
  handle.run(relu_dx(t, row(gradient), row(gradient)));
  EXPECT_CLOSE(gradient, 0, 2, 3, 4);
}

TEST_P(Ops, OtherOverlapsAreErrors) {
  Floats data{1, 2, 3, 4};
  const auto at = [&](int first, int size) { return Tensor(&data[first], {1, 1, size}); };
  EXPECT_THROWS(handle.run(conv(at(0, 4), row(w), at(0, 3))), BAD_PARAM, "x and y overlap");
  EXPECT_THROWS(handle.run(conv(row(x), at(2, 2), at(0, 3))), BAD_PARAM, "w and y overlap");
  EXPECT_THROWS(handle.run(relu(at(0, 3), at(1, 3))), BAD_PARAM, "overlap");
  EXPECT_THROWS(handle.run(copy(Tensor(data.data(), {1, 2, 2}, DNNSHIM_TENSOR_NHWC),
                                Tensor(data.data(), {1, 2, 2}))),
                BAD_PARAM, "overlap");
  EXPECT_THROWS(handle.run(copy(vector(x), Tensor(data.data(), 4, Dims(0)))), BAD_PARAM,
                "y is an output");
  EXPECT_EQ(data, x);
  handle.run(copy(at(0, 2), at(2, 2)));
  EXPECT_EQ(data, (Floats{1, 2, 1, 2}));
}

TEST_P(Ops, ViewsThatInterleaveDoNotOverlap) {
  Floats data{1, 0, 2, 0};
  handle.run(copy(Tensor(&data[0], 2, Dims(2)), Tensor(&data[1], 2, Dims(2))));
  EXPECT_EQ(data, (Floats{1, 1, 2, 2}));
}

EVERYWHERE(Ops);

TEST(BadOps, NameTheirCauseAndWriteNothing) {
  const Handle handle("cpu");
  const Floats x{1, 2, 3, 4}, w{1, 10};
  Floats y{7, 7, 7};
  const Op good = conv(row(x), row(w), row(y));
  const auto changed = [&](const std::function<void(dnnshimOp_t&)>& change) {
    dnnshimOp_t op = good.c();
    change(op);
    return dnnshimRun(handle, &op);
  };
#define EXPECT_REJECTED(change, ...) \
  EXPECT_FAILS(changed([&](dnnshimOp_t& op) { change; }), BAD_PARAM, __VA_ARGS__)
  EXPECT_REJECTED(op.size = 0, "dnnshimInitOp");
  EXPECT_REJECTED(op.params = &op.size, "op.params is set, but conv has none");
  EXPECT_REJECTED(op.kind = static_cast<dnnshimOpKind_t>(999), "kind is 999");
  EXPECT_REJECTED(op.pass = static_cast<dnnshimPass_t>(7), "pass is 7");
  EXPECT_REJECTED(op.pass = DNNSHIM_PASS_TRAINING, "conv has no pass train");
  EXPECT_REJECTED(op.flags = DNNSHIM_FLAG_CEIL, "CEIL does not apply to conv");
  EXPECT_REJECTED(op.flags = 1 << 20, "unknown bits");
  EXPECT_REJECTED(op.tensors[DNNSHIM_W] = nullptr, "w is missing");
  EXPECT_REJECTED(op.tensors[DNNSHIM_DX] = op.tensors[DNNSHIM_X], "dx was given");
  EXPECT_REJECTED(op.tensors[23] = op.tensors[DNNSHIM_X], "unknown tensor");
  EXPECT_REJECTED(op.tensors[DNNSHIM_B] = op.tensors[DNNSHIM_W], "b has shape 1x1x2");
  EXPECT_REJECTED(op.stride[0] = 0, "stride is 0");
  EXPECT_REJECTED(op.stride[0] = 2, "y has shape 1x1x3", "needs 1x1x2");
  EXPECT_REJECTED(op.dilation[0] = INT64_MAX, "dilation");
  EXPECT_REJECTED(op.padAfter[0] = -1, "pad is -1");
  EXPECT_REJECTED(op.outputPad[0] = 1, "only deconv");
  EXPECT_REJECTED(op.window[0] = 3, "window is 3", "w has 2");
  EXPECT_REJECTED(op.paramBeta = 1, "paramAlpha and paramBeta", "conv pass=fwd");
  EXPECT_REJECTED(op.groups = 0, "groups is 0");
  EXPECT_REJECTED(op.alpha = kNan, "alpha");

  dnnshimTensor_t in{};
  const auto input = [&](dnnshimOp_t& op) -> dnnshimTensor_t& {
    in = *std::exchange(op.tensors[DNNSHIM_X], &in);
    return in;
  };
  EXPECT_REJECTED(input(op).rank = 9, "x has rank 9");
  EXPECT_REJECTED(input(op).rank = 6, "rank 6");
  EXPECT_REJECTED(input(op).rank = 2, "x has rank 2");
  EXPECT_REJECTED(input(op).type = DNNSHIM_DATA_HALF, "f32", "f16");
  EXPECT_REJECTED(input(op).type = static_cast<dnnshimDataType_t>(3), "data type 3");
  EXPECT_REJECTED(input(op).dims[0] = -1, "cannot be -1");
  EXPECT_REJECTED(input(op).strides[2] = INT64_MIN, "too large");
  EXPECT_REJECTED(input(op).data = nullptr, "address of x is null");
  EXPECT_REJECTED(input(op).data = reinterpret_cast<void*>(1), "aligned to 1");
#undef EXPECT_REJECTED
  EXPECT_THROWS(handle.run(Op(good).with(static_cast<dnnshimOperand_t>(24), row(x))), BAD_PARAM,
                "operand 24");
  EXPECT_EQ(y, (Floats{7, 7, 7}));
}

TEST(BadOps, GeometryThatTheOpLacksIsAnError) {
  const Handle handle("cpu");
  const Floats x{1, 2};
  Floats y{7, 7};
  EXPECT_THROWS(handle.run(maxpool(row(x), row(y), Options().window(1).groups(7))), BAD_PARAM,
                "groups is 7", "maxpool");
  for (const Options& options :
       {Options().window(2), Options().stride(2), Options().dilation(2), Options().pad_ends(1, 0),
        Options().pad_ends(0, 1), Options().output_pad(1)}) {
    EXPECT_THROWS(handle.run(batchnorm_train(row(x), {}, {}, row(y), options)), BAD_PARAM,
                  "batchnorm has no window");
  }
  EXPECT_EQ(y, (Floats{7, 7}));
}

}  // namespace
}  // namespace dnnshim::test
