// Choosing among the engines of a stand-in's graph API, some of which are wrong on purpose.
#include <gtest/gtest.h>

#include "core/problem_line.h"
#include "runtime/cudnn_loader.h"
#include "support/checks.h"
#include "support/libraries.h"
#include "tool/verify.h"

namespace dnnshim::tool {
namespace {

using namespace impl;
using test::mentions;

// Large enough that the engine which computes nothing is by far the fastest.
constexpr const char* kLayer = "conv x=2x16x24x24 w=16x16x3x3 pad=1";
// Leaves only engine 99, the wrong one.
constexpr const char* kSoundEngines = "engine 1, engine 2, fft, winograd";

class Selection : public testing::TestWithParam<const char*> {
 protected:
  std::shared_ptr<Context> open() const {
    return Context::open(settings, std::make_shared<HostDevice>(),
                         &open_cudnn(test::standin_path(GetParam())));
  }
  // What runs the line, whose answer must be right. `printed` gets standard error.
  std::string engine_of(const std::string& line) {
    testing::internal::CaptureStderr();
    const Verdict verdict = verify(*open(), parse_problem(line));
    printed = testing::internal::GetCapturedStderr();
    EXPECT_EQ(verdict.failure, "") << line << " -> " << verdict.engine;
    return verdict.engine;
  }
  std::string with(const std::string& keys) { return engine_of(cat(kLayer, " ", keys)); }

  Settings settings;
  std::string printed;
};

TEST_P(Selection, TheFirstEngineThatKeepsThePromisesRuns) {
  const std::string strided = "conv x=2x8x9x9 w=8x8x3x3 stride=2 ";
  EXPECT_EQ(engine_of(strided), "cudnn_graph (engine 2)");
  EXPECT_EQ(engine_of(strided + "beta=1"), "cudnn_graph (engine 2)");
  EXPECT_EQ(engine_of(strided + "math=tf32"), "cudnn_graph (engine 3)");
  EXPECT_EQ(engine_of(strided + "workspace=0"), "cudnn_graph (engine 1)");
  EXPECT_EQ(engine_of(strided + "compile=1"), "cudnn_graph (engine 9)");
  EXPECT_EQ(engine_of(strided + "pass=dx"), "cudnn_graph (engine 10)");
  EXPECT_EQ(engine_of(strided + "pass=dx deterministic=1"), "cudnn_graph (engine 2)");
  EXPECT_EQ(with(""), "cudnn_graph (engine 11, fft)");
  EXPECT_EQ(with("type=f16 pass=dw"), "cudnn_graph (engine 3) after repacking");
  EXPECT_EQ(with("bias=1 act=relu"), "cudnn_graph (engine 2, fused)");
  EXPECT_EQ(printed, "");
}

TEST_P(Selection, AnEngineThatRefusesToRunHandsOver) {
  settings.log = true;
  EXPECT_EQ(engine_of("conv x=3x4x9x9 w=4x4x3x3"), "cudnn_graph (engine 2)");
  EXPECT_TRUE(mentions(printed, {"-> cudnn_graph (engine 15)", "the next candidate takes over"}));
}

TEST_P(Selection, TheClassicCallsServeAnEarly8) {
  settings.ceiling = parse_ceiling("8.4");
  settings.log = true;
  EXPECT_TRUE(starts_with(with("tune=1"), "cudnn_classic"));
  EXPECT_FALSE(contains(printed, "cudnn_graph")) << printed;
  settings.engines = {EngineKind::cudnn_graph};
  EXPECT_TRUE(starts_with(with(""), "cudnn_graph"));
}

TEST_P(Selection, WhatTheUserBlocksIsNotUsed) {
  const auto without = [&](const char* blocked, const char* keys = "") {
    settings.blocked = parse_blocklist(blocked);
    return with(keys);
  };
  EXPECT_EQ(without("fft"), "cudnn_graph (engine 12, winograd)");
  EXPECT_EQ(without("dx:fft"), "cudnn_graph (engine 11, fft)");
  EXPECT_EQ(without("winograd, fwd:engine 11"), "cudnn_graph (engine 2)");
  settings.engines = {EngineKind::cudnn_classic};
  for (const char* keys : {"", "tune=1"}) {
    EXPECT_TRUE(mentions(without("fft,winograd,algorithm 0,precomputed gemm", keys), {", gemm"}));
  }
}

TEST_P(Selection, TuningDropsTheEngineThatIsWrongAndFastest) {
  settings.log = true;
  for (const char* keys : {"", "pass=dx", "pass=dw", "type=f16 layout=nhwc", "type=bf16 pass=dw",
                           "math=tf32 beta=1"}) {
    EXPECT_FALSE(contains(with(cat(keys, " tune=1")), "engine 99"));
    EXPECT_TRUE(mentions(printed, {"dropped a wrong plan", "-> cudnn_graph (engine 99)"})) << keys;
  }
  settings.blocked = parse_blocklist(kSoundEngines);
  EXPECT_TRUE(starts_with(with("tune=1"), "cudnn_classic"));
  settings.log = false;
  with("tune=1");
  EXPECT_EQ(printed, "");
}

TEST_P(Selection, VerifyDropsAWrongFirstChoiceAndPrintsALineThatRepeatsIt) {
  settings.blocked = parse_blocklist(kSoundEngines);
  settings.verify = true;
  EXPECT_TRUE(starts_with(with(""), "cudnn_classic"));
  const std::string lead = "please report: ";
  ASSERT_TRUE(mentions(printed, {lead}));
  const size_t start = printed.find(lead) + lead.size();
  const Problem reported = parse_problem(printed.substr(start, printed.find(" -> ") - start));

  settings.verify = false;
  const Verdict unchecked = verify(*open(), reported);
  EXPECT_EQ(unchecked.engine, "cudnn_graph (engine 99)");
  EXPECT_NE(unchecked.failure, "");
}

TEST_P(Selection, WithOnlyWrongEnginesLeftTheCallFails) {
  settings.engines = {EngineKind::cudnn_graph};
  settings.blocked = parse_blocklist(kSoundEngines);
  EXPECT_THROWS(open()->prepare(parse_problem(cat(kLayer, " tune=1"))), NOT_SUPPORTED,
                "no candidate passed its check");
}

TEST_P(Selection, FindChecksOnlyUnderVerify) {
  settings.log = true;
  Problem quick = parse_problem(cat(kLayer, " tune=1"));
  quick.policy.quick = true;
  for (const bool asked : {false, true}) {
    settings.verify = asked;
    testing::internal::CaptureStderr();
    open()->prepare(quick);
    printed = testing::internal::GetCapturedStderr();
    EXPECT_TRUE(mentions(printed, {"microseconds for"}));
    EXPECT_EQ(contains(printed, "checked"), asked) << printed;
  }
}

TEST(QuickSearch, InExactMathBuildsNoGraphAndTimesEachAlgorithmOnce) {
  const test::Standin cudnn("9.2");
  const auto context = Context::open(Settings(), std::make_shared<HostDevice>(),
                                     &open_cudnn(test::standin_path("9.2")));
  const std::string line = cat(kLayer, " pass=dw tune=1 quick=1");
  const long graphs = cudnn.calls("cudnnBackendFinalize");
  const long before = cudnn.calls("cudnnConvolutionBackwardFilter");
  context->prepare(parse_problem(line));
  const long runs = cudnn.calls("cudnnConvolutionBackwardFilter");
  EXPECT_GT(runs, before);
  EXPECT_GT(context->microseconds(*context->prepare(parse_problem(line + " deterministic=1"))), 0);
  EXPECT_EQ(cudnn.calls("cudnnConvolutionBackwardFilter"), runs);
  EXPECT_EQ(cudnn.calls("cudnnBackendFinalize"), graphs);
}

TEST_P(Selection, TheStrideOfAFlatAxisHidesNoErratum) {
  EXPECT_FALSE(
      contains(engine_of("conv x=4x2x1x6x5 w=4x2x1x3x1 stride=2x1x1 pass=dw"), "engine 17"));
}

INSTANTIATE_TEST_SUITE_P(, Selection, testing::Values("8.9", "9.2"));

}  // namespace
}  // namespace dnnshim::tool
