// What the default rule chooses. A process never unloads a cuDNN, so each test has its own.
#include "core/problem_line.h"
#include "engines/graph/conv_screen.h"
#include "ops/planner.h"
#include "ops/routes.h"
#include "runtime/cudnn_loader.h"
#include "support/checks.h"
#include "support/libraries.h"

namespace dnnshim::test {
namespace {

using namespace impl;

TEST(Routes, TheRulePutsFirstWhatWasMeasuredFastest) {
  if (ran_in_child()) return;
  const Backend backend(Settings(), std::make_shared<HostDevice>(),
                        &open_cudnn(standin_path("9.2")));
  const auto first = [&](const std::string& line) {
    return routes_for(backend, normalise(parse_problem(line))).at(0).name();
  };
  const std::string stem = "conv x=64x3x224x224 w=64x3x7x7 stride=2 pad=3 type=f16 ";
  EXPECT_EQ(first(stem + "layout=nhwc"), "cudnn_classic");
  EXPECT_EQ(first(stem + "layout=nhwc pass=dw halfsums=1"), "cudnn_classic");
  EXPECT_EQ(first(stem + "layout=nhwc pass=dw"), "cudnn_graph by space to depth");
  EXPECT_EQ(first(stem + "pass=dx"), "cudnn_graph by space to depth and channels last");
  EXPECT_EQ(first("conv x=64x64x56x56 w=64x64x3x3 type=f16"), "cudnn_graph by channels last");
  EXPECT_EQ(first("conv x=64x64x56x56 w=256x64x1x1 type=f16"), "cudnn_graph");
  EXPECT_EQ(first("conv x=64x640x19x19 w=192x640x1x1 type=f16"), "cudnn_graph by channels last");
  EXPECT_EQ(first("conv x=8x32x28x28 w=128x32x1x1 stride=2 type=f16"),
            "cudnn_graph by channels last");
  EXPECT_EQ(first("conv x=8x32x28x28 w=128x32x1x1 stride=2 math=tf32"), "cudnn_graph");
  EXPECT_EQ(first("conv x=64x64x56x56 w=256x64x1x1 math=tf32 bias=1 act=relu"), "cudnn_graph");
  // https://github.com/pytorch/pytorch/issues/170138
  const std::string depthwise = "conv x=32x768x500 w=768x1x31 pad=15 groups=768 type=f16 pass=";
  for (const char* pass : {"fwd", "dx", "dw"}) EXPECT_EQ(first(depthwise + pass), "cudnn_graph");
  EXPECT_EQ(first("conv x=64x128x56x56 w=128x4x3x3 groups=32 type=f16"),
            "cudnn_graph by channels last");
  // Scalars that a graph cannot take.
  EXPECT_EQ(first("conv x=2x8x9x9 w=8x8x3x3 alpha=0.5"), "cudnn_graph");
  EXPECT_EQ(first("conv x=2x8x9x9 w=8x8x3x3 alpha=0.5 type=f16"), "cudnn_classic");
  EXPECT_EQ(first("conv x=64x64x56x56 w=64x64x3x3 beta=0.5"), "cudnn_classic");
  EXPECT_EQ(first("conv x=64x256x28x28 w=256x256x3x3 pad=1"), "cudnn_classic by Winograd");
  EXPECT_EQ(first("conv x=64x64x27x27 w=192x64x5x5 pad=2"), "cudnn_classic by FFT tiles");
  EXPECT_EQ(first("conv x=32x16x28x28 w=32x16x5x5 pad=2"), "cudnn_graph");
  EXPECT_EQ(first("conv x=2x256x32x32 w=256x256x5x5 pad=2"), "cudnn_graph");
  EXPECT_EQ(first("conv x=8x512x4x33x33 w=32x512x1x3x3 type=bf16 pass=dx"),
            "cudnn_graph in 2D by channels last");
  EXPECT_EQ(first("conv x=4x3x16x128x128 w=64x3x1x7x7 stride=1x2x2 pass=dw"),
            "cudnn_graph in 2D without transforms");

  // On a GPU that the rule was not measured on, cuDNN's own choice stands.
  backend.device().set_rule(rule_for(120));
  for (const std::string& line :
       {stem + "pass=dx", stem + "layout=nhwc", cat("conv x=64x64x56x56 w=64x64x3x3 type=f16"),
        cat("conv x=64x256x28x28 w=256x256x3x3"), cat("conv x=8x512x4x33x33 w=32x512x1x3x3")}) {
    EXPECT_EQ(first(line), "cudnn_graph") << line;
  }
}

bool passes(const std::string& line, int64_t workspace, bool tensor_cores) {
  const auto screen = graph::screen_for(normalise(parse_problem(line)), rule_for(90));
  return !screen || (screen->takes_products(tensor_cores) && screen->takes_workspace(workspace));
}

// The workspaces are those of a slow and a fast suggestion of cuDNN 9.19 on an H200.
TEST(Screen, ALongSumForFewWeightsMustBeSplit) {
  const std::string keys = " type=f16 layout=nhwc pass=dw";
  EXPECT_FALSE(passes("conv x=32x32x112x112 w=64x32x1x1" + keys, 272, true));
  EXPECT_TRUE(passes("conv x=32x32x112x112 w=64x32x1x1" + keys, 1081600, true));
  EXPECT_TRUE(passes("conv x=16x32x28x28 w=48x32x1x1" + keys, 55568, true));
  EXPECT_TRUE(passes("conv x=64x64x56x56 w=64x64x3x3 pad=1" + keys, 1966719, true));
  EXPECT_TRUE(passes("conv x=24x1024x7x7 w=2048x1024x1x1" + keys, 0, true));
}

TEST(Screen, OnlyLayersThatSuitTensorCoresMustUseThem) {
  EXPECT_FALSE(passes("conv x=2x24x4x14x14 w=64x24x1x3x3 pad=0x1x1 type=bf16 layout=nhwc pass=dx",
                      0, false));
  EXPECT_TRUE(passes("conv x=16x3x288x288 w=32x3x3x3 stride=2 type=f16 layout=nhwc", 0, false));
  EXPECT_TRUE(passes("conv x=16x64x56x56 w=64x64x3x3 layout=nhwc", 0, false));
}

TEST(Screen, TheDefaultPassesOverASuggestionThatCopiesItsTensors) {
  if (ran_in_child()) return;
  Backend backend(Settings(), std::make_shared<HostDevice>(), &open_cudnn(standin_path("9.2")));
  const auto engine = [&] {
    const Problem p = parse_problem("conv x=8x64x28x28 w=64x64x1x1 math=tf32");
    Testbed testbed;
    return summary_text(*plan_step(backend, p, p.workspace_limit(), testbed));
  };
  EXPECT_EQ(engine(), "cudnn_graph (engine 3)");
  backend.device().set_rule(rule_for(120));
  EXPECT_EQ(engine(), "cudnn_graph (engine 11, fft)");
}

}  // namespace
}  // namespace dnnshim::test
