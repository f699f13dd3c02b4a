#include "tool/fit_rule.h"

#include <gtest/gtest.h>

#include "core/problem_line.h"
#include "runtime/cudnn_loader.h"
#include "support/checks.h"
#include "support/libraries.h"

namespace dnnshim::test {
namespace {

using namespace impl;

TEST(FitRule, MovesAThresholdToWhereTheWinnerChangesAndLeavesTheOthers) {
  if (ran_in_child()) return;
  Backend backend(Settings(), std::make_shared<HostDevice>(), &open_cudnn(standin_path("9.2")));
  // x and y have 256 KiB for each sample, and transposing wins from 16 samples on.
  std::vector<tool::Swept> sweep;
  for (const int samples : {1, 4, 8, 16, 64}) {
    const double transposed = samples < 16 ? 20 : 5;
    sweep.push_back({parse_problem(cat("conv x=", samples, "x64x32x32 w=64x64x3x3 pad=1 type=f16")),
                     {{"default", 10},
                      {"cudnn_graph", 10},
                      {"cudnn_graph by channels last", transposed},
                      {"tuned", std::min(transposed, 10.0)}}});
  }
  const Rule old = backend.device().rule();
  EXPECT_GT(tool::default_over_tuned(backend, sweep), 1.4);
  tool::fit_rule(backend, sweep);
  EXPECT_NEAR(tool::default_over_tuned(backend, sweep), 1, 1e-9);
  for (const Threshold& threshold : thresholds()) {
    const bool concerned = threshold.value == &Rule::half_transposed_bytes;
    EXPECT_EQ(backend.device().rule().*threshold.value, concerned ? 3 << 20 : old.*threshold.value)
        << threshold.name;
  }
}

}  // namespace
}  // namespace dnnshim::test
