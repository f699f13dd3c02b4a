// Real old cuDNNs plan and launch on the stand-in driver. No numbers come out, but the kernels'
// names say how they would have been computed.
#include <future>
#include <map>
#include <regex>
#include <set>

#include "core/checked.h"
#include "core/problem_line.h"
#include "ops/context.h"
#include "ops/lower/rewrites.h"
#include "support/checks.h"
#include "support/driver.h"
#include "support/libraries.h"
#include "tool/problem_list.h"
#include "tool/random_problem.h"

namespace dnnshim::test {
namespace {

using namespace impl;

struct Setup {
  const char* release;
  int architecture;
  int random_convolutions;
};

std::ostream& operator<<(std::ostream& out, const Setup& setup) {
  return out << setup.release << " on sm_" << setup.architecture;
}

bool ran_on(const std::string& release, int architecture) {
  if (ran_in_child({{"LD_LIBRARY_PATH", standin_folder("launching-driver")},
                    {"DNNSHIM_CUDNN", real_folder(release)}})) {
    return true;
  }
  driver("standinDriverBecome", 11040, architecture);
  driver("standinDriverLeaveFree", size_t{1} << 40);
  return false;
}

std::vector<std::string> take_launches() {
  const char* text = nullptr;
  driver("standinDriverTakeLaunches", &text);
  std::vector<std::string> names = split(text, '\n');
  names.pop_back();
  return names;
}

enum Trait { kTensorCores, kAtomics, kTransform, kLargeTiles, kHalfSums, kTraitCount };

std::bitset<kTraitCount> traits_of(const std::string& kernel) {
  static const std::regex patterns[kTraitCount] = {
      std::regex("[hs](884|1688|16816)|xmma|tensorop|tf32|wmma"),
      std::regex("dgrad_(2d_)?engine|wgrad_alg0|convolveNd_[dw]grad|convolve_wgradNd"),
      std::regex("fft|winograd", std::regex::icase),
      std::regex("winograd.*9x9"),
      std::regex("_h(884|1688|16816)|_hcudnn|hgemm|hmma_fp16"),
  };
  static std::map<std::string, std::bitset<kTraitCount>> known;
  const auto [entry, is_new] = known.try_emplace(kernel);
  for (int i = 0; is_new && i < kTraitCount; ++i)
    entry->second[i] = std::regex_search(kernel, patterns[i]);
  return entry->second;
}

bool is_convolution(const Problem& p) { return normalise(p).op == impl::Op::conv; }

// Then no two atomic additions meet in one cell of dx, and cuDNN 7 takes the kernel for any
// algorithm.
bool windows_lie_apart(const Problem& p) {
  const Problem normal = normalise(p);
  for (int axis = 0; axis < kMaxSpatial; ++axis) {
    if (conv_of(normal).reach(axis) > conv_of(normal).stride[axis]) return false;
  }
  return normal.pass == Pass::dx;
}

// Empty if the kernel keeps every promise.
std::string broken_promise(const Problem& p, const std::string& kernel) {
  const std::bitset<kTraitCount> has = traits_of(kernel);
  // Those for double and complex double round as plain arithmetic does.
  const bool rounds = has[kTensorCores] && !contains(kernel, "_d884") && !contains(kernel, "_z884");
  if (rounds && !is_half(p.type()) && !p.tf32) return "tensor cores in exact math";
  if (has[kAtomics] && p.policy.deterministic && !windows_lie_apart(p)) {
    return "atomics under determinism";
  }
  if (has[kTransform] && contains(kernel, "half")) return "a transform in half";
  if (has[kHalfSums]) return "sums in half";
  return has[kLargeTiles] ? "Winograd's 13x13 tiles" : "";
}

class Audit : public testing::TestWithParam<Setup> {
 protected:
  void SetUp() override {
#ifdef EMULATOR
    GTEST_SKIP() << "the real libraries are for the build machine's processor";
#endif
    if (real_folder(GetParam().release).empty()) GTEST_SKIP() << "run scripts/get-cudnns";
  }

  void open() {
    Settings settings;
    settings.cudnn_path = real_folder(GetParam().release);
    context_ = Context::open(settings);
    // cuDNN's depthwise kernels are audited too.
    Rule rule = context_->device().rule();
    rule.own_depthwise_elements = kNever;
    context_->device().set_rule(rule);
    // Never touched, so it costs only addresses. cuDNN checks the ranges that it binds to textures.
    const DeviceScope scope(context_->device());
    for (void*& tensor : tensors_) tensor = context_->device().allocate(kRoom);
    workspace_ = static_cast<char*>(context_->device().allocate(kRoom));
  }

  // The default plan, and each other candidate that tuning could put in its place.
  void audit(Problem p) {
    SCOPED_TRACE(problem_line(p));
    p.policy.tune = false;
    const PlanPtr plan = context_->prepare(p);
    run(p, plan->step());
    if (!is_convolution(p) || p[kX].count() == 0 || p[kY].count() == 0) return;
    on_cudnn += starts_with(summary_text(plan->step()), "cudnn") ? 1 : 0;

    const DeviceScope scope(context_->device());
    p = normalise(p);
    for (Engine* engine : context_->backend().engines()) {
      if (engine == &context_->backend().own() ||
          next_rewrite(p, engine->capabilities(p)) != nullptr)
        continue;
      run_each(p, engine->candidates(p));
    }
  }

  int on_cudnn = 0;
  int excused = 0;
  std::bitset<kTraitCount> seen;

 private:
  static constexpr int64_t kRoom = int64_t{1} << 30;

  void run_each(const Problem& p, const std::vector<Candidate>& candidates) {
    for (const Candidate& candidate : candidates) {
      try {
        if (candidate.more) {
          run_each(p, candidate.more());
        } else if (const StepPtr step = candidate.build(); step->workspace() <= kRoom) {
          run(p, *step);
        }
      } catch (const impl::Error& error) {
        if (error.status() != Status::not_supported && error.status() != Status::arch_mismatch)
          throw;
      }
    }
  }

  void run(const Problem& p, Step& step) {
    Pointers data{};
    for (int slot = 0; slot < kSlotCount; ++slot) {
      if (p.has(slot))
        data[slot] = static_cast<char*>(tensors_[slot]) +
                     round_up(-p[slot].span_begin() * size_of(p[slot].type), kMemoryAlignment);
    }
    take_launches();
    // For a product with one result, cuBLAS 11 wants a driver table whose layout is not known. That
    // fails the call, or the next one on its thread.
    const int refused = try_driver("standinDriverRefusedTables");
    std::future<void> done = std::async(std::launch::async, [&] {
      const DeviceScope scope(context_->device());
      step.run(data, example_of(p), workspace_, nullptr);
    });
    done.wait();
    if (try_driver("standinDriverRefusedTables") == refused) {
      EXPECT_NO_THROW(done.get()) << summary_text(step);
    } else {
      ++excused;
    }
    for (const std::string& kernel : take_launches()) {
      EXPECT_EQ(broken_promise(p, kernel), "") << summary_text(step) << " launched " << kernel;
      seen |= traits_of(kernel);
    }
  }

  std::shared_ptr<Context> context_;
  Pointers tensors_{};
  char* workspace_ = nullptr;
};

TEST_P(Audit, EveryProblemIsAcceptedAndNoKernelBreaksAPromise) {
  if (ran_on(GetParam().release, GetParam().architecture)) return;
  open();
  std::set<std::string> done;
  for (const char* list : {"ops", "edges", "regressions", "softmax", "layers", "speed-conv",
                           "speed-depthwise", "speed-memory", "speed-nearby", "speed-resnet50"}) {
    for (const tool::Listed& listed : tool::read_problems({cat(CASES_DIR "/", list, ".txt")})) {
      if (!done.insert(listed.text).second) continue;
      EXPECT_NO_THROW(audit(listed.problem)) << listed.text;
    }
  }
  on_cudnn = 0;
  Random random(GetParam().architecture);
  for (int count = 0; count < GetParam().random_convolutions;) {
    const Problem p = count % 2 == 0 ? tool::random_problem(random) : tool::random_layer(random);
    if (!is_convolution(p)) continue;
    EXPECT_NO_THROW(audit(p)) << problem_line(p);
    ++count;
  }
  // Otherwise the audit would be of our own kernels, or blind to the names.
  EXPECT_GT(on_cudnn, GetParam().random_convolutions * 9 / 10);
  EXPECT_LT(excused, 10);
  EXPECT_TRUE(seen.test(kTransform));
  EXPECT_TRUE(seen.test(kAtomics));
  EXPECT_EQ(seen.test(kTensorCores), GetParam().architecture >= 70);
}

// 1,500 on each library. The builds of 7.6.5 and 8.1.0 are for CUDA 10.2, which ends at sm_75.
INSTANTIATE_TEST_SUITE_P(Every, Audit,
                         testing::Values(Setup{"7.6.5", 53, 500}, Setup{"7.6.5", 61, 500},
                                         Setup{"7.6.5", 70, 500}, Setup{"8.0.5", 61, 400},
                                         Setup{"8.0.5", 75, 400}, Setup{"8.0.5", 80, 700},
                                         Setup{"8.1.0", 53, 500}, Setup{"8.1.0", 62, 500},
                                         Setup{"8.1.0", 72, 500}));

TEST(RealLoader, LeavesTheFirstGpuAloneWhenTheSecondIsAskedFor) {
  if (real_folder("8.0.5").empty()) GTEST_SKIP() << "run scripts/get-cudnns";
  if (ran_on("8.0.5", 80)) return;
  const Handle handle("cuda:1");
  const Array<float> x(handle, {1, 4, 8, 8}), w(handle, {4, 4, 3, 3}), y(handle, {1, 4, 6, 6});
  handle.run(conv(x, w, y));
  EXPECT_EQ(try_driver("standinDriverModules", 0), 0);
  EXPECT_GT(try_driver("standinDriverModules", 1), 10);
}

TEST(RealLoader, RefusesABuildWhoseToolkitDidNotKnowTheGpu) {
  if (real_folder("8.1.0").empty()) GTEST_SKIP() << "run scripts/get-cudnns";
  if (ran_on("8.1.0", 86)) return;
  EXPECT_THROWS(Handle(), ARCH_MISMATCH, "8.1.0", "sm_86", "CUDA 10.2");
}

}  // namespace
}  // namespace dnnshim::test
