// The problem lists and a share of random problems, against the reference, on the CPU and on every
// stand-in.
#include <gtest/gtest.h>

#include "core/problem_line.h"
#include "runtime/cudnn_loader.h"
#include "runtime/system.h"
#include "tool/problem_list.h"
#include "tool/random_problem.h"
#include "tool/verify.h"

namespace dnnshim::tool {
namespace {

using namespace impl;

std::vector<Listed> cases(const char* name) { return read_problems({cat(CASES_DIR "/", name)}); }

// "cpu", or a stand-in's version.
std::shared_ptr<Context> open(const std::string& version, std::vector<EngineKind> engines = {},
                              bool checks = false) {
  Settings settings;
  settings.verify = checks;
  settings.engines = std::move(engines);
  const std::string path =
      cat(STANDIN_DIR "/", version, "/libcudnn.so.", std::stoi(version == "cpu" ? "0" : version));
  return Context::open(settings, std::make_shared<HostDevice>(),
                       version == "cpu" ? nullptr : &open_cudnn(path));
}

const std::vector<EngineKind> kCudnnFirst{EngineKind::cudnn_classic, EngineKind::cpu};

bool is_convolution(const Problem& p) { return normalise(p).op == Op::conv; }

bool only_on_cudnn(const Verdict& verdict) {
  return starts_with(verdict.engine, "cudnn_classic") && !contains(verdict.engine, "cpu");
}

std::string version_name(const testing::TestParamInfo<std::string>& info) {
  return join(split(info.param, '.'), "_");
}

class Everywhere : public testing::TestWithParam<std::string> {
 protected:
  bool on_stand_in() const { return GetParam() != "cpu"; }
};

TEST_P(Everywhere, ListedProblemsAreRightAndConvolutionsReachCudnn) {
  const auto context = open(GetParam(), kCudnnFirst);
  for (const char* list : {"ops.txt", "edges.txt", "regressions.txt"}) {
    for (const Listed& listed : cases(list)) {
      const Verdict verdict = verify(*context, listed.problem);
      EXPECT_EQ(verdict.failure, "") << listed.text;
      if (on_stand_in() && is_convolution(listed.problem) && listed.problem[kY].count() > 0) {
        EXPECT_TRUE(only_on_cudnn(verdict) && contains(verdict.engine, "cudnnConvolution"))
            << listed.text << " -> " << verdict.engine;
      }
    }
  }
}

TEST_P(Everywhere, SoftmaxIsRightAndReachesCudnn) {
  const auto context = open(GetParam(), kCudnnFirst);
  for (const Listed& listed : cases("softmax.txt")) {
    const Verdict verdict = verify(*context, listed.problem);
    EXPECT_EQ(verdict.failure, "") << listed.text;
    EXPECT_EQ(contains(verdict.engine, "cudnnSoftmax"),
              on_stand_in() && listed.problem[kY].count() > 0)
        << listed.text;
  }
}

TEST_P(Everywhere, LayersAreRightAndReachTheCallsThatCudnnHas) {
  std::string engines;
  for (const auto& order : {kCudnnFirst, std::vector<EngineKind>{}}) {
    const auto context = open(GetParam(), order);
    for (const Listed& listed : cases("layers.txt")) {
      const Verdict verdict = verify(*context, listed.problem);
      EXPECT_EQ(verdict.failure, "") << listed.text;
      engines += verdict.engine;
    }
  }
  const int major = on_stand_in() ? std::stoi(GetParam()) : 0;
  const std::pair<const char*, int> calls[] = {{"ActivationBackward", 4},
                                               {"LRNCrossChannelBackward", 4},
                                               {"DivisiveNormalizationBackward", 4},
                                               {"SpatialTfGridGeneratorBackward", 5},
                                               {"SpatialTfSamplerForward", 5},
                                               {"OpTensor", 5},
                                               {"ReduceTensor", 6},
                                               {"ConvolutionBiasActivationForward", 8}};
  for (const auto& [call, since] : calls)
    EXPECT_EQ(contains(engines, call), major >= since) << call;
}

TEST_P(Everywhere, RandomProblemsAreRight) {
  for (const auto& engines : {kCudnnFirst, std::vector<EngineKind>{}}) {
    const auto context = open(GetParam(), engines);
    Random random(GetParam()[0] + 256 * engines.size());
    for (int i = 0; i < 400; ++i) {
      const Problem problem = random_problem(random);
      EXPECT_EQ(verify(*context, problem).failure, "") << problem_line(problem);
    }
  }
}

// Each drop prints a line.
TEST_P(Everywhere, VerifyDropsNoSoundPlan) {
  for (const auto& engines : {kCudnnFirst, std::vector<EngineKind>{}}) {
    const auto context = open(GetParam(), engines, true);
    Random random(GetParam()[0] + 2 + 256 * engines.size());
    testing::internal::CaptureStderr();
    for (int i = 0; i < 150; ++i) context->prepare(random_problem(random));
    for (const Listed& listed : engines.empty() ? cases("ops.txt") : cases("edges.txt"))
      context->prepare(listed.problem);
    EXPECT_EQ(testing::internal::GetCapturedStderr(), "");
  }
}

TEST(ReportedLine, IsTheProblemThatWasChecked) {
  Random random(1);
  for (int i = 0; i < 2000; ++i) {
    const Problem p = normalise(random_problem(random));
    if (p.input().count() == 0 || p[kY].count() == 0) continue;
    const std::string line = problem_line(denormalise(p));
    EXPECT_TRUE(normalise(parse_problem(line)) == p) << line;
  }
}

TEST_P(Everywhere, OnePlanServesAllScalarsOfAClass) {
  const auto context = open(GetParam(), kCudnnFirst);
  Random random(GetParam()[0] + 1);
  for (int i = 0; i < 200; ++i) {
    Problem p = random_problem(random);

    const auto use = [&](const Scalars& values) {
      p.set_scalars(values);
      if (p.pass != Pass::bwd) p.param_scaling = {};
      if (p.op == impl::Op::divnorm && p.has(kDz)) p.param_scaling = p.scaling;
    };
    use({{3, -7}, {5, 9}, 0.75, 0.5, {}});
    const PlanPtr first = context->prepare(p);
    use({{-0.5, 2}, {0.25, -1}, 1e-3, i % 3 == 0 ? 1 : 0.125, {}});
    EXPECT_EQ(context->prepare(p), first) << problem_line(p);
    EXPECT_EQ(verify(*context, p).failure, "") << problem_line(p);
  }
}

INSTANTIATE_TEST_SUITE_P(, Everywhere,
                         testing::Values("cpu", "4.0", "5.1", "6.0", "7.6", "8.9", "9.2"),
                         version_name);

class OnTheGraphApi : public testing::TestWithParam<std::string> {};

TEST_P(OnTheGraphApi, ListedConvolutionsAreRightOnIt) {
  const auto context = open(GetParam(), {EngineKind::cudnn_graph, EngineKind::cpu});
  for (const char* list : {"ops.txt", "edges.txt", "regressions.txt"}) {
    for (const Listed& listed : cases(list)) {
      if (!is_convolution(listed.problem) || listed.problem[kY].count() == 0) continue;
      const Verdict verdict = verify(*context, listed.problem);
      EXPECT_EQ(verdict.failure, "") << listed.text;
      EXPECT_TRUE(contains(verdict.engine, "cudnn_graph"))
          << listed.text << " -> " << verdict.engine;
    }
  }
}

TEST_P(OnTheGraphApi, TunedRandomProblemsAreRight) {
  const auto context = open(GetParam());
  Random random(GetParam()[0] + 3);
  for (int i = 0; i < 150; ++i) {
    Problem problem = random_problem(random);
    problem.policy.tune = true;
    EXPECT_EQ(verify(*context, problem).failure, "") << problem_line(problem);
  }
}

INSTANTIATE_TEST_SUITE_P(, OnTheGraphApi, testing::Values("8.9", "9.2", "10.0"), version_name);

// With the stand-in's own limit turned down too, and no engine to fall back on, only pieces that
// really are small enough can run.
TEST(Splitting, PiecesKeepToTheSizeLimit) {
  constexpr int64_t kLimit = 96;
  for (const std::string version : {"4.0", "7.6", "9.2"}) {
    const auto context = open(version, {EngineKind::cudnn_classic});
    std::string error;
    const auto set_limit = reinterpret_cast<void (*)(long long)>(
        system::find_symbol(system::open_library(context->backend().cudnn()->cudnn.path(), error),
                            "standinSetSizeLimit"));
    set_limit(kLimit + 1);
    for (Listed& listed : cases("ops.txt")) {
      Problem& p = listed.problem;
      // Batch statistics are split by channel only, and these channels are over the limit.
      const bool one_channel_too_large = p.op == Op::batchnorm && p.pass != Pass::infer &&
                                         !batchnorm_of(p).per_activation &&
                                         p[kX].count() / p[kX].dims[1] > kLimit;
      if (one_channel_too_large || p.type() == Type::bf16 || p.op == Op::bias) continue;
      p.policy.split = kLimit;
      EXPECT_EQ(verify(*context, p).failure, "") << version << ": " << problem_line(p);
    }
    set_limit(0);
  }
}

}  // namespace
}  // namespace dnnshim::tool
