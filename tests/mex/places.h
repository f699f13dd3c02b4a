// Tests that run in single and double, on the CPU, on host arrays sent to the GPU, and on
// gpuArrays.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>

#include "standin.h"

namespace dnnshim::standin {

class Places : public testing::TestWithParam<std::tuple<std::string, std::string>> {
 protected:
  void SetUp() override {
    if (place() != "cpu" && !gpu_absence().empty()) GTEST_SKIP() << gpu_absence();
    setenv("DNNSHIM_DEVICE", place() == "sent_to_gpu" ? "cuda" : "", 1);
  }
  void TearDown() override { clear_mex(); }

  static std::string place() { return std::get<0>(GetParam()); }
  static bool is_single() { return std::get<1>(GetParam()) == "single"; }

  static Value array(std::vector<mwSize> extents, std::vector<double> values) {
    Value value(std::move(extents), std::move(values),
                is_single() ? mxSINGLE_CLASS : mxDOUBLE_CLASS);
    value.on_gpu = place() == "gpuArray";
    return value;
  }
};

#define DNNSHIM_IN_EVERY_PLACE(Suite)                                     \
  INSTANTIATE_TEST_SUITE_P(                                               \
      In, Suite,                                                          \
      testing::Combine(testing::Values("cpu", "sent_to_gpu", "gpuArray"), \
                       testing::Values("single", "double")),              \
      [](const auto& test) { return std::get<0>(test.param) + "_" + std::get<1>(test.param); })

}  // namespace dnnshim::standin
