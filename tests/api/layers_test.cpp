// What problem lines cannot say of the layers: special values, masks, high ranks and mistakes.
#include <cmath>
#include <numeric>

#include "every_version.h"

namespace dnnshim::test {
namespace {

class Layers : public Everywhere {};
EVERYWHERE(Layers);

TEST_P(Layers, KinksTakePyTorchsSlope) {
  const Floats x{0, 6, 7}, ones{1, 1, 1}, dx(3);
  handle.run(activation_dx(row(x), row(ones), row(dx), DNNSHIM_ACTIVATION_CLIPPED_RELU));
  EXPECT_CLOSE(dx, 0, 0, 0);
  handle.run(activation_dx(row(x), row(ones), row(dx), {DNNSHIM_ACTIVATION_ELU, 2}));
  EXPECT_CLOSE(dx, 2, 1, 1);
  const Floats z{0, 9, 1};
  handle.run(elementwise_dx(row(x), row(z), row(ones), row(dx), DNNSHIM_OP_TENSOR_MAX));
  EXPECT_CLOSE(dx, 0.5, 0, 1);
}

TEST_P(Layers, NanSpreadsUnlessItIsSkipped) {
  const Floats x{1, kNan, 3, 3}, z{2, 2, kNan, 2}, y(4), best(1);
  int32_t index = -1;
  for (const bool skips : {false, true}) {
    const Options options = Options().skip_nan(skips);
    handle.run(activation(row(x), row(y), {DNNSHIM_ACTIVATION_CLIPPED_RELU, 2}, options));
    EXPECT_CLOSE(y, 1, skips ? 0 : kNan, 2, 2);
    handle.run(elementwise(row(x), row(z), row(y), DNNSHIM_OP_TENSOR_MIN, options));
    EXPECT_CLOSE(y, 1, skips ? 2 : kNan, skips ? 3 : kNan, 2);
    handle.run(reduce(row(x), row(best), DNNSHIM_REDUCE_TENSOR_MAX, options)
                   .with(DNNSHIM_INDICES, {&index, {1, 1, 1}}));
    EXPECT_CLOSE(best, skips ? 3 : kNan);
    EXPECT_EQ(index, skips ? 2 : 1);
  }
}

TEST_P(Layers, ProductsHaveGradientsAtZero) {
  const Floats x{2, 0, 5, 0, 3, 0}, dy{1, 1}, y(2), dx(6);
  const Tensor rows(x.data(), {2, 3}), each(y.data(), {2, 1});
  handle.run(reduce(rows, each, DNNSHIM_REDUCE_TENSOR_MUL));
  EXPECT_CLOSE(y, 0, 0);
  handle.run(reduce(rows, each, DNNSHIM_REDUCE_TENSOR_MUL_NO_ZEROS));
  EXPECT_CLOSE(y, 10, 3);
  handle.run(reduce_dx(rows, {dy.data(), {2, 1}}, {dx.data(), {2, 3}}, DNNSHIM_REDUCE_TENSOR_MUL));
  EXPECT_CLOSE(dx, 0, 10, 0, 0, 0, 0);
}

TEST_P(Layers, ArithmeticRunsInPlaceOfEitherInput) {
  const Floats x{1, 2}, z{10, 20};
  handle.run(elementwise(row(x), row(z), row(z), {DNNSHIM_OP_TENSOR_ADD, 2, -1}));
  handle.run(elementwise(row(x), row(z), row(x), {DNNSHIM_OP_TENSOR_MUL, 1, 0.5}));
  EXPECT_CLOSE(z, -8, -16);
  EXPECT_CLOSE(x, -4, -16);
  handle.run(scale(row(x), -0.5));
  EXPECT_CLOSE(x, 2, 8);
  EXPECT_THROWS(
      handle.run(elementwise(row(x), {z.data(), {1, 1, 1}}, row(z), DNNSHIM_OP_TENSOR_ADD)),
      BAD_PARAM, "y and z overlap");
}

TEST(LayersOnTheCpu, HighRanksJoinOnlyAxesThatRepeatAlike) {
  const Handle handle("cpu");
  Floats x(64), y(4), wanted(4);
  std::iota(x.begin(), x.end(), 0.0F);
  for (size_t i = 0; i < x.size(); ++i) wanted[i >> 2 & 3] += x[i];
  const Tensor cube(x.data(), {2, 2, 2, 2, 2, 2});
  handle.run(reduce(cube, {y.data(), {1, 1, 2, 2, 1, 1}}, DNNSHIM_REDUCE_TENSOR_ADD));
  EXPECT_EQ(y, wanted);
  const Floats eight(8);
  EXPECT_THROWS(
      handle.run(reduce(cube, {eight.data(), {1, 2, 1, 2, 1, 2}}, DNNSHIM_REDUCE_TENSOR_ADD)),
      BAD_PARAM, "past rank 5");
}

TEST(LayersOnTheCpu, APlaceThatIsNotFiniteLiesOutside) {
  const Handle handle("cpu");
  const Floats x{1, 2, 3, 4}, places{kNan, 0, 0, kInfinity, 1e30F, 0, 0, 0}, y(4), ones(4, 1),
      dx(4);
  const Tensor grid(places.data(), {1, 2, 2, 2}, DNNSHIM_TENSOR_NHWC);
  const auto image = [](const Floats& values) { return Tensor(values.data(), {1, 1, 2, 2}); };
  handle.run(grid_sample(image(x), grid, image(y)));
  EXPECT_CLOSE(y, 0, 0, 0, 2.5);
  handle.run(grid_sample_dx(image(ones), grid, image(dx)));
  EXPECT_CLOSE(dx, 0.25, 0.25, 0.25, 0.25);
}

Floats mask_of(double probability, uint64_t seed,
               dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW) {
  const Handle handle("cpu");
  const Dims dims{4, 16, 32, 32};
  Floats ones(1 << 16, 1), y(ones.size()), mask(ones.size());
  handle.run(dropout({ones.data(), dims, format}, {y.data(), dims, format}, probability, seed));
  handle.run(copy({y.data(), dims, format}, {mask.data(), dims}).blend(1 - probability, 0));
  return mask;
}

// How many standard deviations the share of cells that both masks keep is from `wanted`.
double deviations(const Floats& a, const Floats& b, size_t lag, double wanted) {
  double both = 0;
  for (size_t i = 0; i < a.size(); ++i) both += a[i] * b[(i + lag) % b.size()];
  const auto count = static_cast<double>(a.size());
  return std::abs(both / count - wanted) / std::sqrt(wanted * (1 - wanted) / count);
}

TEST(Dropout, KeepsItsShareAndCellsAndSeedsAreIndependent) {
  for (const double p : {0.1, 0.5, 0.9}) {
    const Floats mask = mask_of(p, 1), next = mask_of(p, 2);
    EXPECT_LT(deviations(mask, mask, 0, 1 - p), 4) << p;
    for (const size_t lag : {1, 2, 32, 1024}) {
      EXPECT_LT(deviations(mask, mask, lag, (1 - p) * (1 - p)), 5) << p << " " << lag;
      EXPECT_LT(deviations(mask, next, lag - 1, (1 - p) * (1 - p)), 5) << p << " " << lag;
    }
  }
}

TEST(Dropout, ASeedGivesOneMaskInAnyLayoutAndInEveryRelease) {
  const Floats mask = mask_of(0.5, 42);
  EXPECT_EQ(mask, mask_of(0.5, 42, DNNSHIM_TENSOR_NHWC));
  EXPECT_EQ(Floats(mask.begin(), mask.begin() + 16),
            (Floats{0, 1, 0, 1, 1, 0, 1, 1, 0, 1, 0, 1, 0, 0, 1, 0}));
}

// Stands for a second process that has the same batch.
dnnshimStatus_t doubled(void* calls_left, void* values, dnnshimDataType_t /*type*/, size_t count,
                        dnnshimStream_t /*stream*/) {
  if ((*static_cast<int*>(calls_left))-- == 0) return DNNSHIM_STATUS_INTERNAL_ERROR;
  std::for_each_n(static_cast<double*>(values), count, [](double& value) { value *= 2; });
  return DNNSHIM_STATUS_SUCCESS;
}

TEST_P(Layers, AFailedAllReduceWritesNothing) {
  const std::vector<double> x{1, 3}, y{7, 7}, mean{5}, var{5};
  int calls_left = 0;
  Plan plan(handle, batchnorm_train({x.data(), {2, 1}}, {}, {}, {y.data(), {2, 1}},
                                    Options().momentum(1).epsilon(0))
                        .running({mean.data(), 1}, {var.data(), 1})
                        .across({doubled, &calls_left}));
  // Double data takes two.
  for (const int successes : {0, 1}) {
    calls_left = successes;
    EXPECT_THROWS(plan.run(), EXECUTION_FAILED, "all-reduce", "INTERNAL_ERROR");
    EXPECT_EQ(std::vector({y[0], y[1], mean[0], var[0]}), (std::vector<double>{7, 7, 5, 5}));
  }
  calls_left = 2;
  plan.run();
  EXPECT_EQ(std::vector({y[0], y[1], mean[0], var[0]}), (std::vector<double>{-1, 1, 2, 4.0 / 3}));
}

TEST(LayersOnTheCpu, MistakesAreNamedAndWriteNothing) {
  const Handle handle("cpu");
  const Floats x(24, 1), y(24, 7);
  const auto in = [&](const Dims& dims) { return Tensor(x.data(), dims); };
  const auto out = [&](const Dims& dims) { return Tensor(y.data(), dims); };
  const int32_t whole[4] = {};
  const std::pair<Op, const char*> mistakes[] = {
      {activation_dx_from_y(in(4), in(4), out(4), DNNSHIM_ACTIVATION_GELU), "give x"},
      {activation(in(4), out(4), static_cast<dnnshimActivationMode_t>(9)), "the function is 9"},
      {activation({whole, 4}, out(4), DNNSHIM_ACTIVATION_TANH), "must have a floating type"},
      {lrn(in({1, 4}), out({1, 4}), {0}), "the window is 0"},
      {dropout(in(4), out(4), 1.5, 0), "from 0 to 1"},
      {dropout(in(4), out(4), 0.5, 0).with(DNNSHIM_SEED, {whole, 2}), "one integer"},
      {affine_grid(in({1, 3, 2}), out({1, 2, 2, 2})), "must be Nx2x3"},
      {grid_sample(in({1, 1, 2, 2}), in({1, 3, 3, 2}), out({1, 1, 3, 3})), "1x2xHxW"},
      {elementwise(in({2, 3}), in({2, 2}), out({2, 3}), DNNSHIM_OP_TENSOR_ADD),
       "the same extent or 1"},
      {elementwise(in(4), in(4), out(4), DNNSHIM_OP_TENSOR_SQRT), "takes only x"},
      {reduce(in({2, 4}), out({2, 2}), DNNSHIM_REDUCE_TENSOR_ADD), "with 1 on the axes"},
      {reduce(in({2, 0}), out({2, 1}), DNNSHIM_REDUCE_TENSOR_MAX), "over nothing"},
      {reduce(in(4), out(1), DNNSHIM_REDUCE_TENSOR_AVG).with(DNNSHIM_INDICES, {whole, 1}),
       "mean has none"},
      {batchnorm_backward(in({4, 1}), in({4, 1}), {}, out({4, 1}), {}, {}, Options().frozen()),
       "mean and var"},
      {batchnorm_backward(in({4, 1}), in({4, 1}), {}, out({4, 1}), {}, {})
           .across({doubled, nullptr}),
       "that training saved"}};
  for (const auto& mistake : mistakes)
    EXPECT_THROWS(handle.run(mistake.first), BAD_PARAM, mistake.second);
  EXPECT_EQ(y, Floats(24, 7));
}

}  // namespace
}  // namespace dnnshim::test
