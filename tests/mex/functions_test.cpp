// The functions in every place, against their results on the CPU in double. Octave holds
// those against convn.
#include <cmath>
#include <random>

#include "places.h"

extern "C" {
void vl_nnconv(int, mxArray**, int, const mxArray**);
void vl_nnconvt(int, mxArray**, int, const mxArray**);
void vl_nnpool(int, mxArray**, int, const mxArray**);
void vl_nnbnorm(int, mxArray**, int, const mxArray**);
void vl_nnnormalize(int, mxArray**, int, const mxArray**);
void vl_nnbilinearsampler(int, mxArray**, int, const mxArray**);
void vl_nnroipool(int, mxArray**, int, const mxArray**);
void vl_taccummex(int, mxArray**, int, const mxArray**);
}

namespace dnnshim::standin {
namespace {

using Values = std::vector<Value>;

Values operator+(Values first, const Values& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

class Functions : public Places {
 protected:
  Value random(const std::vector<mwSize>& extents, float least = -1) {
    size_t count = 1;
    for (const mwSize extent : extents) count *= extent;
    std::vector<double> values(count);
    for (double& value : values) value = std::uniform_real_distribution<float>(least, 1)(engine_);
    return array(extents, values);
  }

  // Returns the extents of the first output.
  static std::vector<mwSize> expect_agrees(Function function, int outputs, const Values& inputs,
                                           const Values& options) {
    Values exact = inputs;
    for (Value& value : exact) {
      if (value.type != mxCHAR_CLASS) value = {value.extents, value.values, mxDOUBLE_CLASS};
    }
    const Outcome wanted = call(function, outputs, exact + options + Values{"Device", "cpu"});
    const Outcome got = call(function, outputs, inputs + options);
    EXPECT_EQ(wanted.message + got.message, "");
    for (size_t i = 0; i < std::min(got.outputs.size(), wanted.outputs.size()); ++i) {
      const Value &a = got.outputs[i], &b = wanted.outputs[i];
      EXPECT_EQ(a.extents, b.extents);
      EXPECT_EQ(a.type, inputs[0].type);
      EXPECT_EQ(a.on_gpu, inputs[0].on_gpu && a.extents[0] > 0);
      double largest = 0, misses = 0;
      for (const double value : b.values)
        largest = std::max(largest, std::isinf(value) ? 0 : std::abs(value));
      for (size_t j = 0; j < std::min(a.values.size(), b.values.size()); ++j) {
        const double allowed = (is_single() ? 1e-5 : 1e-13) * largest;
        misses +=
            a.values[j] == b.values[j] || std::abs(a.values[j] - b.values[j]) <= allowed ? 0 : 1;
      }
      EXPECT_EQ(misses, 0) << "in output " << i << " of " << outputs;
    }
    return wanted.outputs.empty() ? std::vector<mwSize>{0, 0} : wanted.outputs[0].extents;
  }

  // The stand-in driver loads no kernels, and a build without nvcc has none.
  bool has_kernels() {
    const std::string report = call(vl_nnpool, 1, {random({4, 4}), {2}, "Verbose"}).printed;
    return place() == "cpu" || report.find("-> cuda") != std::string::npos;
  }

  void expect_both_ways(Function function, int derivatives, const Values& inputs,
                        const Values& options) {
    const Value dy = random(expect_agrees(function, 1, inputs, options));
    for (const int outputs : {1, derivatives})
      expect_agrees(function, outputs, inputs + Values{dy}, options);
  }

 private:
  std::mt19937 engine_;
};
DNNSHIM_IN_EVERY_PLACE(Functions);

TEST_P(Functions, Convolve) {
  const Value x = random({9, 8, 4, 3}), f = random({3, 2, 4, 6}), b = random({1, 6});
  expect_both_ways(vl_nnconv, 3, {x, f, b}, {});
  expect_both_ways(vl_nnconv, 3, {x, f, Value()},
                   {"Stride", {2, 1}, "Pad", {0, 1, 4, 2}, "NoDerData"});
  expect_both_ways(vl_nnconv, 3, {x, random({2, 3, 2, 6}), b}, {"Dilate", {3, 2}, "Pad", {1}});
  expect_both_ways(vl_nnconv, 3, {x, Value(), random({4, 1})},
                   {"Stride", {2}, "Pad", {1, 0, 2, 1}});
  expect_both_ways(vl_nnconv, 3, {random({3, 2, 4, 5}), f, b}, {});
  expect_both_ways(vl_nnconv, 3, {random({9, 8, 4, 0}), f, b}, {});
}

TEST_P(Functions, ConvolveTransposed) {
  const Value x = random({5, 6, 4, 2}), f = random({3, 4, 3, 4});
  expect_both_ways(vl_nnconvt, 3, {x, f, random({3, 1})},
                   {"Upsample", {2, 3}, "Crop", {0, 4, 1, 2}});
  expect_both_ways(vl_nnconvt, 3, {x, f, random({1, 6})}, {"NumGroups", {2}});
}

TEST_P(Functions, Pool) {
  const Value x = random({9, 8, 5, 2});
  for (const char* method : {"max", "avg"}) {
    expect_both_ways(vl_nnpool, 1, {x, {2}}, {"Method", method, "Stride", {2}});
    expect_both_ways(vl_nnpool, 1, {x, {3, 4}},
                     {"Method", method, "Stride", {2, 1}, "Pad", {2, 1, 0, 3}});
    expect_both_ways(vl_nnpool, 1, {x, {3}}, {"Method", method, "Pad", {1, 1, 0, 0}});
  }
  expect_both_ways(vl_nnpool, 1, {array({2, 4}, {0, 5, 5, 0, NAN, 1, NAN, NAN}), {2}},
                   {"Stride", {2}});
}

TEST_P(Functions, Normalise) {
  const Values inputs{random({6, 5, 3, 4}), random({3, 1}), random({1, 3})};
  const Value dy = random({6, 5, 3, 4});
  for (const Values& options : {Values{}, Values{"Epsilon", {1e-7}}}) {
    expect_agrees(vl_nnbnorm, 2, inputs, options);
    expect_both_ways(vl_nnbnorm, 4, inputs, options);
  }
  const Values given{"Moments", random({3, 2}, 0.5F)};
  for (const auto& [outputs, arguments] :
       {std::pair(2, inputs), std::pair(4, inputs + Values{dy})}) {
    expect_agrees(vl_nnbnorm, outputs, arguments + given, {});
  }
}

TEST_P(Functions, NormaliseLocally) {
  expect_both_ways(vl_nnnormalize, 1, {random({5, 4, 12, 2}), {5, 2, 1e-4, 0.75}}, {});
  if (!has_kernels()) return;
  for (const double window : {5, 4, 40})
    expect_both_ways(vl_nnnormalize, 1, {random({5, 4, 12, 2}), {window, 2, 0.5, 0.75}}, {});
}

TEST_P(Functions, Sample) {
  if (!has_kernels()) GTEST_SKIP() << "the gradient needs our own kernels";
  Value grid = random({2, 3, 4, 6}, -1.5F);
  grid.values[2] = NAN;
  expect_both_ways(vl_nnbilinearsampler, 2, {random({5, 6, 3, 2}), grid}, {});
}

TEST_P(Functions, PoolRegions) {
  if (!has_kernels()) GTEST_SKIP() << "it needs our own kernels";
  const Value rois = array({5, 3}, {1, 2, 1, 7, 6, 2, -3, 4, 5, 20, 1, 30, 30, 40, 40});
  for (const char* method : {"max", "avg"})
    expect_both_ways(vl_nnroipool, 1, {random({9, 8, 3, 2}), rois},
                     {"Method", method, "Subdivisions", {2, 4}});
}

TEST_P(Functions, Accumulate) {
  const Values inputs{{0.5}, array({1, 3}, {2, 4, 6}), {-2}, array({3, 1}, {1, 0, -1})};
  const std::vector<double> sum{-1, 2, 5};
  EXPECT_EQ(call(vl_taccummex, 1, inputs).outputs.at(0).values, sum);
  const Outcome in_place = call(vl_taccummex, 0, inputs + Values{"InPlace"}, 1);
  EXPECT_EQ(in_place.identifier, place() == "gpuArray" ? "" : "dnnshim:wrongClass");
  EXPECT_EQ(in_place.changed, place() == "gpuArray" ? sum : inputs[1].values);
}

TEST_P(Functions, KeepTheCudnnSwitches) {
  const Values inputs{random({12, 12, 8, 2}), random({3, 3, 8, 8}), Value()};
  const auto report = [&](const Values& options) {
    return call(vl_nnconv, 1, inputs + options + Values{"Verbose"}).printed;
  };
  const auto has = [](const std::string& text, const char* word) {
    return text.find(word) != std::string::npos;
  };
  const std::string usual = report({});
  EXPECT_TRUE(has(usual, place() == "cpu" ? "-> cpu" : "-> cudnn")) << usual;
  const std::string without = report({"NoCuDNN"});
  EXPECT_TRUE(has_kernels() && place() != "cpu" ? has(without, "-> cuda") : without == usual)
      << without;
  EXPECT_EQ(report({}), without);
  expect_both_ways(vl_nnconv, 3, inputs, {});
  EXPECT_EQ(report({"CuDNN"}), usual);

  expect_both_ways(vl_nnconv, 3, inputs, {"CudnnWorkSpaceLimit", {0}});
  EXPECT_EQ(has(report({}), "workspace=0"), place() != "cpu") << report({});
  expect_both_ways(vl_nnconv, 3, inputs, {"CudnnWorkSpaceLimit", {INFINITY}});
  clear_mex();
  EXPECT_EQ(report({}), usual);
}

}  // namespace
}  // namespace dnnshim::standin
