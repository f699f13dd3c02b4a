// Seeded problems that are too large for the tool's lists, against the reference, on each path.
#include <gtest/gtest.h>

#include <cmath>
#include <cstring>
#include <random>

#include "core/problem_line.h"
#include "engines/cpu/steps.h"
#include "tool/verify.h"

namespace dnnshim::impl::host {
namespace {

class Lines {
 public:
  // The flag is 0, unless --gtest_random_seed asks for other problems.
  explicit Lines(const char* path) : engine_(256 * testing::GTEST_FLAG(random_seed) + path[0]) {}

  std::string convolution() {
    const int groups = one_of({1, 1, 1, 1, 2, 4, 32}), axes = one_of({1, 2, 2, 2, 2, 3});
    const auto channels = [&] {
      return groups > 4 ? 1 : one_of({1, 3, 8, 16, 24, 32, 35, 64}) / (groups / 2 + 1);
    };
    const int inputs = std::max(channels(), 1), outputs = std::max(channels(), 1);
    const int window = axes == 3 ? one_of({1, 2}) : one_of({1, 1, 2, 3, 3, 5});
    const std::string pass = one_of({"fwd", "dx", "dw"});
    const bool transposed = one_of({0, 0, 0, 1}) == 1;
    return cat(transposed ? "deconv" : "conv", " x=", one_of({1, 2, 3, 4}), "x", inputs * groups,
               cells(axes), " w=", transposed ? inputs * groups : outputs * groups, "x",
               transposed ? outputs : inputs, repeated(window, axes), " groups=", groups,
               " stride=", one_of({1, 1, 1, 2, 3}),
               " dilation=", window < 5 ? one_of({1, 1, 1, 2}) : 1,
               " pad=", one_of({0, window / 2}), ":", one_of({0, window / 2}),
               one_of({"", "", "", "", "", " flip=1"}), " pass=", pass,
               pass == "fwd" ? one_of({"", " bias=1", " bias=1 act=relu"}) : "", common());
  }

  std::string other() {
    const std::string x = cat(" x=", one_of({1, 5, 16}), "x", one_of({1, 3, 18, 64, 530}));
    const std::string op =
        one_of({"batchnorm pass=train with=invstd,running_mean", "batchnorm pass=bwd",
                "batchnorm pass=bwd with=mean,invstd", "batchnorm pass=infer act=relu", "bias",
                "bias pass=db", "relu pass=dx", "maxpool", "maxpool pass=dx", "avgpool",
                "avgpool pass=dx"});
    const char* const window =
        contains(op, "pool") ? one_of({" window=2", " window=3 stride=2 pad=1 ceil=1"}) : "";
    return cat(op, x, cells(2), window, common());
  }

 private:
  template <class T>
  T one_of(std::initializer_list<T> values) {
    return values.begin()[engine_() % values.size()];
  }
  static std::string repeated(int extent, int axes) {
    return axes == 0 ? "" : cat("x", extent, repeated(extent, axes - 1));
  }
  std::string cells(int axes) {
    std::string text;
    for (int i = 0; i < axes; ++i)
      text += cat("x", 5 + engine_() % (axes == 1 ? 600 : axes == 2 ? 20 : 4));
    return text;
  }
  std::string common() {
    return cat(one_of({"", " layout=nhwc"}), one_of({"", "", "", "", " type=f64", " type=f16"}),
               one_of({"", "", "", " alpha=0.5 beta=2"}));
  }

  std::mt19937 engine_;
};

struct Path {
  const char *name, *onednn, *avx2, *threads;
};

class CpuPaths : public testing::TestWithParam<Path> {
 protected:
  void SetUp() override {
    setenv("DNNSHIM_ONEDNN", GetParam().onednn, 1);
    setenv("DNNSHIM_AVX2", GetParam().avx2, 1);
    setenv("DNNSHIM_THREADS", GetParam().threads, 1);
    Settings settings;
    settings.device = {DeviceChoice::cpu};
    try {
      context_ = Context::open(settings);
    } catch (const Error& error) {
      if (!contains(error.what(), "oneDNN cannot be opened")) throw;
      GTEST_SKIP() << error.what();
    }
  }

  // Returns the engine.
  std::string check(const std::string& line) {
    const tool::Verdict verdict = tool::verify(*context_, parse_problem(line));
    EXPECT_EQ(verdict.failure, "") << line << " -> " << verdict.engine;
    return verdict.engine;
  }

 private:
  std::shared_ptr<Context> context_;
};

INSTANTIATE_TEST_SUITE_P(On, CpuPaths,
                         testing::Values(Path{"oneDNN", "1", "", "6"}, Path{"gemm", "0", "", "3"},
                                         Path{"narrow_vectors", "0", "0", "2"}),
                         [](const auto& test) { return test.param.name; });

TEST_P(CpuPaths, Convolve) {
  const bool is_onednn = GetParam().onednn == std::string("1");
  Lines lines(GetParam().name);
  int taken = 0;
  for (int i = 0; i < 40; ++i)
    taken += contains(check(lines.convolution()), is_onednn ? "oneDNN" : "gemm") ? 1 : 0;
#ifdef __x86_64__  // elsewhere oneDNN may have only its slow kernels
  EXPECT_GE(taken, is_onednn ? 5 : 40);
#endif
  // Several blocks in each direction, a sum in parts, and a limit that leaves room for one thread.
  check("conv x=1x36x15x17 w=800x36x3x3 pad=1 bias=1");
  check("conv x=1x600x9x9 w=300x600x1x1 layout=nhwc pass=dx");
  check("conv x=6x8x24x24 w=16x8x3x3 pad=1 pass=dw beta=1");
  EXPECT_EQ(check("conv x=4x64x30x30 w=64x64x1x1 type=f64 workspace=300000"), "cpu (gemm)");
}

TEST_P(CpuPaths, PadALargeBatchInRounds) {
  for (const char* pass : {"fwd", "dw"}) {
    EXPECT_EQ(
        check(cat("conv x=5x2x3x3 w=2x2x2x2 pad=700 dilation=700 stride=350 type=f64 beta=2 pass=",
                  pass)),
        "cpu (gemm)");
  }
}

TEST_P(CpuPaths, RunTheOtherOps) {
  Lines lines(GetParam().name);
  for (int i = 0; i < 40; ++i) check(lines.other());
}

// The reference's inputs are finite, so here the plain kernels are the judge.
TEST(CpuLoops, TreatSpecialValuesAsThePlainKernelsDo) {
  const float specials[] = {NAN, -INFINITY, -INFINITY, INFINITY, 0, 1, 1, -1};
  Cpu cpu{Threads(1), false};
  std::mt19937 engine;
  for (const char* op :
       {"maxpool window=2 stride=1 pad=1", "maxpool window=2 stride=1 pad=1 nan=skip",
        "maxpool window=2 dilation=7 pad=1", "avgpool window=2", "relu"}) {
    for (const char* rest :
         {"pass=fwd", "pass=dx", "pass=fwd layout=nhwc", "pass=dx layout=nhwc"}) {
      const Problem p = normalise(parse_problem(cat(op, " x=2x6x6x7 ", rest)));
      std::vector<float> fast[kDx + 1], plain[kDx + 1];
      Pointers fast_data{}, plain_data{};
      for (const Slot slot : {kX, kY, kDx}) {
        for (int64_t i = 0; i < p[slot].count(); ++i) {
          fast[slot].push_back(slot == kX ? specials[engine() % 8] : static_cast<float>(i));
        }
        plain[slot] = fast[slot];
        fast_data[slot] = fast[slot].data();
        plain_data[slot] = plain[slot].data();
      }
      fast_candidates(cpu, p).at(0).build()->run(fast_data, {}, nullptr, nullptr);
      make_plain_loop(cpu, p)->run(plain_data, {}, nullptr, nullptr);
      const std::vector<float>&got = fast[p.result_slot()], &wanted = plain[p.result_slot()];
      const auto same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
      EXPECT_TRUE(std::equal(got.begin(), got.end(), wanted.begin(), same)) << op << " " << rest;
    }
  }
}

}  // namespace
}  // namespace dnnshim::impl::host
