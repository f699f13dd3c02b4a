// Every candidate of the tuned kernels against the reference.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <cmath>
#include <cstdlib>
#include <set>

#include "core/defs/window.h"
#include "core/problem_line.h"
#include "emulator.h"
#include "engines/cuda/tuned_gpu.h"
#include "ops/lower/rewrites.h"
#include "ops/sequence.h"
#include "runtime/system.h"
#include "tool/verify.h"

namespace {

using namespace dnnshim::impl;
using namespace dnnshim::tool;

// So little that small problems go round the resident kernel's ring.
constexpr tuned::Room kSmallRoom{4, 112 << 10};
// More than any GPU has.
constexpr tuned::Room kImaginedRoom{1 << 12, 112 << 10};
tuned::Room offered_room;

class EmulatedGpu : public tuned::Gpu {
 public:
  int multiprocessors() const override { return 1; }
  tuned::Room room() const override { return offered_room; }
  const Rule& rule() const override { return rule_; }
  Launch prepare(tuned::Family /*family*/, const std::string& name, Launch launch) override {
    launch.kernel = dlsym(RTLD_DEFAULT, name.c_str());
    if (launch.kernel == nullptr) throw std::logic_error("there is no kernel " + name);
    return launch;
  }
  void launch(const Launch& launch, const void* arguments, Stream /*stream*/) override {
    emulator::run(reinterpret_cast<emulator::Kernel>(launch.kernel), arguments, launch.blocks,
                  launch.threads, launch.shared_bytes, launch.cooperative);
  }
  bool launch_cooperative(const Launch& cooperative, const void* arguments,
                          Stream stream) override {
    if (cooperative.blocks > kSmallRoom.blocks) return false;
    launch(cooperative, arguments, stream);
    return true;
  }

 private:
  Rule rule_ = rule_for(90);
};

// As if it had one multiprocessor, so that small problems get the long jobs of large ones.
class SmallGpu : public TunedGpu {
 public:
  using TunedGpu::TunedGpu;
  int multiprocessors() const override { return 1; }
  tuned::Room room() const override {
    return {offered_room.blocks,
            std::min(offered_room.shared_bytes, TunedGpu::room().shared_bytes)};
  }
};

class Tuned : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const bool emulated = GetParam() == std::string("emulator");
    if (!emulated && (Driver::get().gpu_count == 0 || !tuned_kernel_image(tuned::Family::pool))) {
      GTEST_SKIP() << "there is no GPU, or the tuned kernels were not built";
    }
    offered_room = kSmallRoom;
    Settings settings;
    settings.device.kind = emulated ? DeviceChoice::cpu : DeviceChoice::cuda;
    settings.engines = {emulated ? EngineKind::cpu : EngineKind::cuda};
    context_ = Context::open(settings);
    if (emulated) gpu_ = std::make_unique<EmulatedGpu>();
    if (!emulated) gpu_ = std::make_unique<SmallGpu>(static_cast<CudaDevice&>(context_->device()));
    const char* const rounds = std::getenv("DNNSHIM_TEST_ROUNDS");
    rounds_ = rounds != nullptr ? std::atoi(rounds) : 1;
  }

  void each_candidate(const Problem& p, const std::function<void(const PlanPtr&)>& test) {
    const DeviceScope scope(context_->device());
    const std::vector<Candidate> candidates =
        all_candidates(tuned::candidates(normalise(p), *gpu_));
    EXPECT_FALSE(candidates.empty()) << problem_line(p);
    std::set<std::string> seen;
    for (const Candidate& candidate : candidates) {
      if (!seen.insert(candidate.name).second) continue;
      SCOPED_TRACE(cat(problem_line(p), " -> ", candidate.name));
      if (const StepPtr step = build(candidate)) test(std::make_shared<Plan>(p, nullptr, step));
    }
  }

  // Null for the kernels that a build for an older GPU lacks.
  static StepPtr build(const Candidate& candidate) {
    try {
      return candidate.build();
    } catch (const Error& error) {
      const bool is_new = candidate.name == "resident" || contains(candidate.name, "bands") ||
                          contains(candidate.name, "octets");
      if (!is_new || error.status() != Status::not_supported) throw;
      return nullptr;
    }
  }

  // Returns what ran, or "" if this GPU or build has no resident kernel.
  std::string check_resident(const std::string& line) {
    const DeviceScope scope(context_->device());
    const Problem p = parse_problem(line);
    if (gpu_->room().shared_bytes < offered_room.shared_bytes) return "";
    StepPtr step;
    for (const Candidate& candidate : tuned::candidates(normalise(p), *gpu_)) {
      if (candidate.name == "resident") step = build(candidate);
    }
    if (step == nullptr) return "";
    EXPECT_EQ(first_failure(*context_, p, std::make_shared<Plan>(p, nullptr, step)), "") << line;
    Summary summary;
    step->describe(summary);
    return summary.engines.at(0);
  }

  void check(const Problem& p) {
    each_candidate(p,
                   [&](const PlanPtr& plan) { EXPECT_EQ(first_failure(*context_, p, plan), ""); });
  }

  // For what a rewrite made of a problem. `build` gets each part, and whether it only moves data.
  void check_program(const Problem& problem, const Program& program,
                     const std::function<StepPtr(const Problem&, bool)>& build) {
    const auto sequence = std::make_shared<Sequence>("", program.temporary_bytes());
    for (const Program::Entry& entry : program.entries()) {
      Problem part = entry.call.given(normalise(problem));
      tidy(part);
      sequence->add(entry, build(part, entry.moves_data));
    }
    EXPECT_EQ(first_failure(*context_, problem, std::make_shared<Plan>(problem, nullptr, sequence)),
              "")
        << problem_line(problem);
  }

  std::vector<double> output_of(const Problem& p, const PlanPtr& plan, const Inputs& inputs,
                                int slot) {
    Operands operands(*context_, p);
    operands.write(inputs);
    context_->run(plan, {p, operands.pointers()});
    return operands.read(slot, 0, p[slot].count());
  }

  // Checks `count` valid lines of those that `make` writes.
  void check_random(int count, const std::function<std::string()>& make) {
    for (int done = 0; done < count * rounds_ && !HasFailure();) {
      const std::string line =
          cat(make(), pick({" type=f32", " type=f16", " type=bf16"}), pick({"", " layout=nhwc"}),
              pick({"", "", "", " alpha=0.5 beta=2", " beta=1"}));
      Problem p;
      try {
        p = parse_problem(line);
      } catch (const Error&) {
        continue;
      }
      check(p);
      ++done;
    }
  }

  const char* pick(std::initializer_list<const char*> choices) {
    return choices.begin()[up_to(static_cast<int64_t>(choices.size())) - 1];
  }
  int64_t up_to(int64_t most) { return random_.between(1, most); }
  // Mostly small, and now and then long along one axis.
  std::string shape(int64_t channels) {
    const int64_t which = up_to(8);
    return cat("x=", up_to(3), "x", channels, "x", up_to(which == 1 ? 150 : 20), "x",
               up_to(which == 2 ? 600 / channels + 1 : 20));
  }
  int64_t channels() { return up_to(6) == 1 ? 2 * up_to(40) : up_to(6); }
  std::string pads(int64_t window) {
    const auto pad = [&] { return up_to(window) - 1; };
    return cat(" pad=", pad(), ":", pad(), "x", pad(), ":", pad());
  }

  std::shared_ptr<Context> context_;
  std::unique_ptr<tuned::Gpu> gpu_;
  Random random_{1};
  int rounds_ = 1;
};

INSTANTIATE_TEST_SUITE_P(On, Tuned, testing::Values("emulator", "gpu"),
                         [](const auto& place) { return std::string(place.param); });

TEST_P(Tuned, BatchNormAndBias) {
  check_random(60, [&] {
    const std::string x =
        up_to(5) == 1 ? cat("x=", up_to(300), "x", up_to(40), "x", up_to(7)) : shape(channels());
    return cat(pick({"batchnorm pass=infer", "batchnorm pass=infer act=relu without=scale",
                     "batchnorm pass=train", "batchnorm pass=train act=relu without=shift",
                     "batchnorm pass=train with=invstd,running_mean,running_var",
                     "batchnorm pass=bwd", "batchnorm pass=bwd with=mean,invstd centre=batch",
                     "batchnorm pass=bwd with=mean,invstd pbeta=1",
                     "batchnorm pass=bwd with=mean,var frozen=1",
                     "batchnorm pass=bwd with=mean,var frozen=1 without=dscale,dshift",
                     "bias pass=db db.type=f32", "bias", "bias act=relu", "bias pass=db"}),
               " ", x);
  });
  for (const char* line :
       {"batchnorm x=9x3x2x5 mode=activation pass=train type=f16",
        "batchnorm x=9x3x2x5 mode=activation pass=bwd", "batchnorm x=1x1x3 pass=train",
        "batchnorm x=5x1064x1 pass=bwd type=f16", "batchnorm x=3x40x5x6 mode=activation pass=train",
        "relu x=3x5x7x11 type=bf16", "avgpool x=2x3x17x19 window=17x19 beta=1",
        "avgpool x=2x4x7x7 window=7 pass=dx layout=nhwc"}) {
    check(parse_problem(line));
  }
}

TEST_P(Tuned, ActivationsArithmeticAndDropout) {
  check_random(80, [&] {
    const int64_t n = up_to(3), c = up_to(2) == 1 ? 8 * up_to(2) : up_to(9), h = up_to(12),
                  w = up_to(2) == 1 ? 8 * up_to(4) : up_to(30);
    const auto maybe = [&](int64_t extent) { return up_to(2) == 1 ? extent : 1; };
    const std::string x = cat(" x=", n, "x", c, "x", h, "x", w, pick({"", "", " x.align=4"}));
    const std::string z = cat(" z=", maybe(n), "x", maybe(c), "x", maybe(h), "x", maybe(w));
    const std::string lines[] = {
        cat("activation", x, " fn=",
            pick({"sigmoid", "relu", "tanh", "clipped coef=0.5", "elu", "silu", "leaky", "gelu"}),
            pick({"", " pass=dx", " pass=dx from=y"})),
        cat("elementwise", x, z, " zgain=0.5 fn=", pick({"add", "mul", "min", "max"})),
        cat("dropout", x, " p=0.3 key=5", pick({"", " with=seed", " pass=dx"})),
        cat("elementwise", x, " xgain=2 fn=", pick({"sqrt", "not"}))};
    return lines[up_to(7) % 4];
  });
}

TEST_P(Tuned, LocalResponse) {
  check_random(40, [&] {
    return cat("lrn x=", up_to(3), "x", up_to(50), "x", up_to(5), "x", up_to(9),
               " window=", up_to(9), pick({"", " flip=1"}),
               pick({"", " scale=2 power=1.25", " scale=0.5 k=2"}), pick({"", " pass=dx"}));
  });
}

TEST_P(Tuned, Sampler) {
  const auto line = [&](const char* pass) {
    const int64_t n = up_to(3);
    return cat("gridsample x=", n, "x", up_to(20), "x", up_to(9), "x", up_to(9), " w=", n, "x2x",
               up_to(12), "x", up_to(12), pick({"", " corners=1"}), pass);
  };
  check_random(30, [&] { return line(up_to(2) == 1 ? "" : " pass=dw"); });

  // The data gradient is a fill, the kernel and perhaps a copy.
  const DeviceScope scope(context_->device());
  for (int i = 0; i < 15 * rounds_; ++i) {
    const Problem problem =
        parse_problem(cat(line(" pass=dx"), pick({"", " type=f16", " alpha=2 beta=0.5"})));
    const Problem p = normalise(problem);
    Program program;
    kScatter.expand(Call::whole(p), {}, program);
    check_program(problem, program, [&](const Problem& part, bool) {
      return tuned::candidates(part, *gpu_).at(0).build();
    });
  }
}

TEST_P(Tuned, ResidentBatchNorm) {
  for (int i = 0; i < 12 * rounds_ && !HasFailure(); ++i) {
    const std::string line =
        cat("batchnorm x=", up_to(3), "x", 8 * up_to(12), "x", up_to(i % 2 == 0 ? 2000 : 200),
            pick({" pass=train act=relu with=invstd,running_mean,running_var", " pass=train",
                  " pass=bwd", " pass=bwd with=mean,invstd pbeta=1"}),
            pick({" type=f32", " type=f16", " type=bf16"}), pick({"", " alpha=0.5 beta=2"}),
            " layout=nhwc");
    const std::string ran = check_resident(line);
    if (ran.empty()) GTEST_SKIP() << "this GPU or build has no resident kernel";
    EXPECT_EQ(ran, "cuda (tuned batchnorm, resident)") << line;
  }
}

TEST_P(Tuned, ResidentBatchNormStepsAsideWhenItsBlocksDoNotFit) {
  for (const std::string& library : system::loaded_libraries()) {
    if (contains(library, "libsanitizer-")) {
      GTEST_SKIP() << "compute-sanitizer counts the launch that this has refused as an error";
    }
  }
  offered_room = kImaginedRoom;
  const char* const rows = GetParam() == std::string("gpu") ? "100000" : "400";
  const std::string ran = check_resident(cat("batchnorm x=", rows, "x4 pass=bwd"));
  if (ran.empty()) GTEST_SKIP() << "this GPU or build has no resident kernel";
  EXPECT_EQ(ran, "cuda (tuned batchnorm, columns)");
}

TEST_P(Tuned, Pooling) {
  check_random(120, [&] {
    const int64_t kind = up_to(5);
    const int64_t window = kind == 1 ? 2 : kind < 5 ? 3 : up_to(9);
    const int64_t stride = kind < 4 ? 2 : kind == 4 ? 1 : up_to(4);
    const std::string op =
        cat(pick({"avgpool", "avgpool padcount=1", "maxpool", "maxpool nan=skip"}),
            pick({"", " pass=dx"}), pick({"", " ceil=1"}), " ");
    if (up_to(4) > 1) {
      return cat(op, shape(channels()), " window=", window, " stride=", stride, pads(window));
    }
    return cat(op, "x=", up_to(2), "x", up_to(4), "x", up_to(7), "x", up_to(12), "x", up_to(12),
               " window=", up_to(3), "x", window, "x", window, " stride=", up_to(3), "x", stride,
               "x", stride, pick({"", " pad=1"}));
  });
}

TEST_P(Tuned, Depthwise) {
  check_random(80, [&] {
    const int64_t groups = channels();
    const int64_t window = up_to(2) == 1 ? 3 : 1 + 2 * up_to(3);
    return cat("conv ", shape(groups), " w=", groups, "x1x", window, "x", window,
               " groups=", groups, " stride=", window < 7 ? up_to(2) : 1, pads(window + 1),
               pick({"", " flip=1"}),
               pick({"", " bias=1 act=relu", " pass=dx", " pass=dx", " pass=dw", " pass=dw"}));
  });
}

TEST_P(Tuned, DepthwiseOfAnyRankWindowStrideAndDilation) {
  check_random(100, [&] {
    const int64_t rank = up_to(3), groups = up_to(2) == 1 ? 4 * up_to(rank < 3 ? 5 : 1) : up_to(3);
    const int64_t longest[] = {300, 28, 10}, widest[] = {40, 11, 5};
    std::vector<std::string> x, w, stride, dilation, pad;
    for (int64_t axis = 0; axis < rank; ++axis) {
      const int64_t extent = up_to(longest[rank - 1]), kind = up_to(9);
      const int64_t window = up_to(up_to(2) == 1 ? 5 : widest[rank - 1]);
      const int64_t apart = kind <= 3 ? 1 + up_to(kind == 1 ? 12 : 3) : 1;
      x.push_back(cat(up_to(2) == 1 ? round_up(extent, 4) : extent));
      w.push_back(cat(window));
      stride.push_back(cat(kind == 3 || kind == 4 ? 1 + up_to(3) : kind == 5 ? 2 : 1));
      dilation.push_back(cat(apart));
      const int64_t reach = (window - 1) * apart;
      const int64_t before = up_to(reach + 2) - 1;
      pad.push_back(up_to(2) == 1 ? cat(reach / 2, ":", reach - reach / 2)
                                  : cat(before, ":", up_to(reach + 2) - 1));
    }
    return cat("conv x=", up_to(rank == 1 ? 9 : 3), "x", groups, "x", join(x, "x"), " w=", groups,
               "x1x", join(w, "x"), " groups=", groups, " stride=", join(stride, "x"),
               " dilation=", join(dilation, "x"), " pad=", join(pad, "x"), pick({"", " flip=1"}),
               pick({"", " bias=1 act=relu", " pass=dx", " pass=dx", " pass=dw", " pass=dw"}));
  });
  // Several tiles along each axis.
  for (const char* pass : {"", " pass=dx", " pass=dw"}) {
    for (const char* line : {"conv x=1x1x20x36x40 w=1x1x3x3x3 pad=1 type=f16",
                             "conv x=1x1x100x152 w=1x1x4x4 pad=1 stride=2",
                             "conv x=1x1x12000 w=1x1x7 pad=9 dilation=3 type=bf16"}) {
      check(parse_problem(cat(line, pass)));
    }
  }
}

// Most random lines lack the aligned rows that the tensor cores need.
TEST_P(Tuned, DepthwiseOnTensorCores) {
  for (int i = 0; i < 42 * rounds_ && !HasFailure(); ++i) {
    const int64_t window = 1 + 2 * up_to(3), apart = up_to(2) == 1 ? 1 : up_to(3);
    const std::string shapes[] = {
        cat("x=", up_to(10), "x4x", 40 + up_to(60), " w=4x1x", up_to(40),
            " groups=4 pad=", up_to(9), ":", up_to(20), pick({"", " stride=2", " stride=4"})),
        cat("x=", up_to(2), "x1x", up_to(20), "x", 4 * up_to(6), " w=1x1x", window, "x", window,
            " dilation=", apart, " pad=", window / 2 * apart),
        cat("x=1x2x", up_to(3), "x", up_to(9), "x8 w=2x1x3x3x3 groups=2 pad=1 stride=", up_to(2),
            "x1x1")};
    const Problem p = parse_problem(
        cat("conv ", shapes[i % 3], pick({" type=f16", " type=bf16"}), pick({"", " flip=1"}),
            pick({"", " bias=1 act=relu", " pass=dx", " pass=dx alpha=2 beta=0.5", " pass=dw",
                  " pass=dw"})));
    EXPECT_TRUE(
        any_candidate(tuned::candidates(normalise(p), *gpu_),
                      [](const Candidate& candidate) { return contains(candidate.name, "bands"); }))
        << problem_line(p);
    check(p);
  }
}

TEST_P(Tuned, AnInfiniteCellSpoilsOnlyTheResultsThatReadIt) {
  for (const auto& [keys, readers] : {std::pair("x=1x1x9x24 w=1x1x3x3 pad=2 dilation=2", 4),
                                      std::pair("x=4x4x37 w=4x1x6 groups=4 pad=3", 4)}) {
    const Problem p = parse_problem(cat("conv type=f16 ", keys));
    Inputs inputs = make_inputs(p, Values::integer);
    inputs[kX].values.back() = HUGE_VAL;
    each_candidate(p, [&, readers = readers](const PlanPtr& plan) {
      const std::vector<double> y = output_of(p, plan, inputs, kY);
      EXPECT_EQ(std::count_if(y.begin(), y.end(), [](double v) { return !std::isfinite(v); }),
                readers);
    });
  }
}

TEST_P(Tuned, ALayerWithFewChannelsInItsResult) {
  for (int i = 0; i < 24 * rounds_ && !HasFailure(); ++i) {
    const int64_t few = up_to(4), many = 1 + up_to(20);
    const auto [in, out] = i % 2 == 0 ? std::pair(many, few) : std::pair(few, many);
    check(parse_problem(cat("conv x=", up_to(2), "x", in, "x", 8 + up_to(12), "x", 8 + up_to(12),
                            " w=", out, "x", in, "x", up_to(4), "x", up_to(4), " stride=", up_to(2),
                            " dilation=", up_to(2), pads(3),
                            i % 2 == 0 ? pick({"", " bias=1 act=relu"}) : " pass=dx",
                            pick({"", " flip=1"}), pick({"", " type=f16", " alpha=2 beta=0.5"}))));
  }
}

TEST_P(Tuned, SeveralFiltersForEachChannel) {
  for (int i = 0; i < 18 * rounds_ && !HasFailure(); ++i) {
    const int64_t channels = 1 + up_to(8);
    const char* const passes[] = {" bias=1 act=relu", " pass=dx", " pass=dw"};
    check(parse_problem(cat(
        "conv x=", up_to(2), "x", channels, "x", 6 + up_to(6), "x", 4 + 4 * up_to(3),
        " w=", channels * (1 + up_to(3)), "x1x", pick({"3x3", "2x4", "5x5"}), " groups=", channels,
        " stride=", up_to(2), pads(3), passes[i % 3], pick({"", " flip=1"}),
        pick({"", " layout=nhwc"}), pick({"", " type=f16", " alpha=2 beta=0.5"}))));
  }
}

TEST_P(Tuned, DenseFilterGradient) {
  for (int i = 0; i < 16 * rounds_ && !HasFailure(); ++i) {
    const int64_t channels = 1 + up_to(8);
    const std::string depth = i % 2 == 0 ? cat(2 + up_to(3), "x") : "";
    check(parse_problem(cat("conv pass=dw x=", up_to(3), "x", channels, "x", depth, 7 + up_to(6),
                            "x", 7 + up_to(9), " w=", up_to(100), "x", channels, "x",
                            i % 2 == 0 ? "2x" : "", up_to(3), "x", up_to(4), " stride=", up_to(2),
                            " dilation=", up_to(2), " pad=", up_to(4) - 1, pick({"", " flip=1"}),
                            pick({"", " alpha=2 beta=0.5"}))));
  }
}

TEST_P(Tuned, FilterGradientOfNarrowGroups) {
  for (int i = 0; i < 18 * rounds_ && !HasFailure(); ++i) {
    const bool last = i % 2 == 0;
    const int64_t width = int64_t{1} << (up_to(4) - 1);
    const int64_t channels = last ? 8 * up_to(10) : width * (8 / width + up_to(4));
    const std::string filter = cat(" w=", channels, "x", width, "x");
    const std::string shapes[] = {
        cat(40 + up_to(last ? 200 : 800), filter, up_to(32), " pad=", up_to(9), ":", up_to(20)),
        cat(8 + up_to(20), "x", 8 + up_to(20), filter, up_to(4), "x", up_to(4), pads(4),
            pick({"", "", " dilation=2"})),
        cat(3 + up_to(4), "x", 3 + up_to(9), "x", 3 + up_to(9), filter, up_to(3), "x3x3 pad=1")};
    const Problem p = parse_problem(cat(
        "conv pass=dw x=", up_to(3), "x", channels, "x", shapes[i % 3],
        " groups=", channels / width, last ? " layout=nhwc" : "", pick({"", "", " stride=2"}),
        pick({" type=f16", " type=bf16"}), pick({"", " flip=1"}), pick({"", " alpha=2 beta=0.5"})));
    EXPECT_FALSE(tuned::group_gradient_candidates(normalise(p), *gpu_).empty()) << problem_line(p);
    check(p);
  }
}

TEST_P(Tuned, MaxPoolingGradientOfWindowsThatLieSideBySide) {
  for (int i = 0; i < 32 * rounds_ && !HasFailure(); ++i) {
    const bool row = i % 2 == 0;
    const std::string window =
        row ? pick({"1x1x2", "1x1x4"}) : cat(up_to(2), "x", 1 + up_to(3), "x", up_to(4));
    check(parse_problem(cat("maxpool pass=dx x=2x", up_to(3), "x", 1 + up_to(3), "x", 3 + up_to(9),
                            "x", row ? 4 * up_to(9) : 3 + up_to(20), " window=", window,
                            " stride=", window, pick({"", " ceil=1"}),
                            pick({"", " type=f16", " type=bf16", " alpha=2 beta=0.5"}))));
  }
}

TEST_P(Tuned, WideAndGlobalPooling) {
  const auto op = [&] {
    return cat(pick({"avgpool", "avgpool padcount=1", "maxpool", "maxpool nan=skip"}),
               pick({"", " pass=dx"}));
  };
  const auto global = [&] {
    const std::string cells = cat(up_to(12), "x", up_to(2) == 1 ? 8 * up_to(6) : up_to(20));
    return cat(op(), " x=", up_to(3), "x", up_to(2) == 1 ? 8 * up_to(3) : up_to(9), "x", cells,
               " window=", cells);
  };
  const auto wide = [&] {
    const int64_t window = 3 + up_to(12);
    return cat(op(), " x=1x", up_to(6), "x", up_to(90), "x", up_to(70), " window=", window,
               " stride=", up_to(3), pads(window), pick({"", " ceil=1"}));
  };
  check_random(24, global);
  check_random(6, wide);
  for (int i = 0; i < 12 * rounds_; ++i) {
    const std::string line =
        i % 2 == 0 ? global() : cat(op(), " x=2x", up_to(7), "x5x24x30 window=3 stride=2 pad=1");
    check(parse_problem(cat(line, " type=f64", pick({"", " layout=nhwc", " alpha=3 beta=0.5"}))));
  }
}

TEST_P(Tuned, SumsAndNormsAlongNeighbouringAxes) {
  check_random(40, [&] {
    const int64_t n = up_to(5), c = up_to(2) == 1 ? 8 * up_to(4) : up_to(20);
    const int64_t w = up_to(2) == 1 ? 8 * up_to(200) : up_to(50);
    const std::string outs[] = {"1x1x1", cat(n, "x1x1"), cat(n, "x", c, "x1"), cat("1x", c, "x", w),
                                cat(n, "x1x", w)};
    return cat("reduce x=", n, "x", c, "x", w, " out=", outs[up_to(5) - 1],
               " fn=", pick({"sum", "mean", "norm1", "norm2"}));
  });
  // Long enough for two launches.
  for (const char* line :
       {"reduce x=1x600000 out=1x1 fn=norm2 alpha=2 beta=1", "reduce x=70000x3 out=1x3 fn=mean",
        "maxpool x=1x2x70001 window=70001 type=f16"}) {
    check(parse_problem(line));
  }
}

TEST_P(Tuned, ViewsAndRepacking) {
  for (const char* line : {
           "copy x=2x68x9x8 y.strides=4896x1x544x68 type=f16",
           "copy x=2x67x9x9 y.strides=5427x1x603x67 type=bf16 y.type=f32 beta=2",
           "copy x=2x20x4x20 layout=nhwc y.strides=1600x80x20x1 y.type=f16 alpha=0.5",
           "copy x=3x4x5x8 x.strides=400x-48x8x1",
           "copy x=3x4x5x8 x.align=2 type=f16",
           "copy x=2x3x2x5x7 x.strides=1x0x2x4x20",
           "maxpool x=2x6x9x11 window=3 stride=2 pass=dx x.align=2 dx.align=4 type=f16",
           "avgpool x=2x6x9x11 window=2 x.strides=1000x-120x1x10",
           "avgpool x=2x3x9x11 window=3 stride=2 out=7x7",
           "avgpool x=2x3x9x11 window=4 stride=3 out=6x6 pass=dx",
           "avgpool x=2x5x300 window=4 stride=3 pad=1 padcount=1",
           "maxpool x=2x5x30 window=3 stride=2 pad=1 pass=dx type=f16",
           "maxpool x=2x6x30 window=5 stride=1 pass=dx layout=nhwc dy.strides=156x26x1",
           "conv x=2x6x9x11 w=6x1x3x3 groups=6 x.strides=1000x1x88x8 w.strides=-9x1x1x3",
       }) {
    check(parse_problem(line));
  }
}

// The planner takes this way only for large or tuned problems, so the rewrite is run by hand.
TEST_P(Tuned, SpaceToDepthOnThePlainAndTheTunedKernels) {
  Backend& backend = context_->backend();
  const DeviceScope scope(context_->device());
  for (int done = 0; done < 120 * rounds_;) {
    const int64_t channels = up_to(4);
    const Problem problem = parse_problem(
        cat("conv x=2x", channels, "x", 6 + up_to(8), "x", 6 + up_to(8), " w=2x", channels, "x",
            up_to(7), "x", up_to(7), " stride=", up_to(4), "x", up_to(3), pads(5),
            pick({" bias=1", " pass=dx", " pass=dw"}), pick({"", " layout=nhwc"}),
            pick({"", " flip=1"}), pick({"", " type=f16", " alpha=2 beta=0.5"})));
    const Problem p = normalise(problem);
    if (!is_thin_strided(p)) continue;
    Capabilities caps;
    caps.channels_first = up_to(2) == 1;
    Program program;
    kSpaceToDepth.expand(Call::whole(p), caps, program);
    check_program(problem, program, [&](const Problem& part, bool moves_data) {
      if (part.op == Op::conv) {
        EXPECT_EQ(conv_of(part).stride, (Axes{1, 1, 1}));
      }
      return moves_data && done % 2 == 0 ? tuned::candidates(part, *gpu_).at(0).build()
                                         : backend.own().candidates(part).back().build();
    });
    ++done;
  }
}

TEST_P(Tuned, AWindowThatIsFlatOnAnAxisFoldsIntoTwoAxes) {
  const DeviceScope scope(context_->device());
  for (int i = 0; i < 120 * rounds_; ++i) {
    const char* const windows[] = {"1x3x2 pad=0x1x1 stride=1x2x1", "3x1x1 pad=1x0x0 stride=2x1x1",
                                   "1x1x3 pad=0x0x2 dilation=2",   "1x1x1",
                                   "2x1x3 pad=1x0x1 flip=1",       "3x2x1 pad=1x1x0"};
    const Problem problem = parse_problem(
        cat("conv x=", up_to(3), "x4x", 1 + up_to(3), "x", up_to(4), "x", up_to(5), " w=6x2x",
            windows[i % 6], " groups=2", pick({" bias=1 act=relu", " pass=dx", " pass=dw"}),
            pick({"", " layout=nhwc"}), pick({"", " type=f16", " alpha=2 beta=0.5"})));
    const Problem p = normalise(problem);
    ASSERT_TRUE(folding_of(p).has_value()) << problem_line(problem);
    Capabilities caps;
    caps.channels_first = up_to(2) == 1;
    Program program;
    kFlatAxis.expand(Call::whole(p), caps, program);
    check_program(problem, program, [&](const Problem& part, bool moves_data) {
      EXPECT_TRUE(moves_data || !is_3d(part)) << problem_line(problem);
      return context_->backend().own().candidates(part).back().build();
    });
  }
}

// The reference's inputs are finite, so these are compared with the plain kernels.
TEST_P(Tuned, MaxPoolingAgreesWithThePlainKernelsOnTiesNanAndInfinity) {
  const double choices[] = {NAN, -HUGE_VAL, -HUGE_VAL, -HUGE_VAL, HUGE_VAL, 0, 1, 1, 1, 2};
  Settings on_host;
  on_host.device.kind = DeviceChoice::cpu;
  const auto host = Context::open(on_host);
  for (int i = 0; i < 80; ++i) {
    const std::string shape =
        i >= 48 ? pick({"x=4x8x2x2 window=2", "x=2x8x8x9 window=8x9",
                        "x=2x8x8x8 window=1x2 stride=1x2", "x=2x8x8x9 window=2x3 stride=2x3"})
                : cat(i % 3 == 0 ? "x=1x2x5x7x8 pad=1 " : "x=2x2x13x14 pad=1 ",
                      pick({"window=2", "window=3 stride=2", "window=3 stride=1", "window=4"}));
    const Problem p =
        parse_problem(cat("maxpool ", shape, i % 2 == 0 ? " pass=dx" : "", pick({"", " nan=skip"}),
                          pick({"", " layout=nhwc"}), pick({"", " type=f16"})));
    Inputs inputs = make_inputs(p, Values::integer);
    for (double& value : inputs[kX].values) value = choices[up_to(10) - 1];
    const auto result = [&](Context& context, const PlanPtr& plan) {
      Operands operands(context, p);
      operands.write(inputs);
      context.run(plan, {p, operands.pointers()});
      std::vector<double> values = operands.read(p.result_slot(), 0, p[p.result_slot()].count());
      for (double& value : values) value = std::isnan(value) ? 99 : value;
      return values;
    };
    const std::vector<double> wanted = result(*host, host->prepare(p));
    each_candidate(p, [&](const PlanPtr& plan) { EXPECT_EQ(result(*context_, plan), wanted); });
  }
}

TEST_P(Tuned, AnInfiniteCellSpoilsOnlyTheTapsThatTouchIt) {
  for (const char* keys : {"", " layout=nhwc", " layout=nhwc type=f16", " stride=2", " type=f16"}) {
    const Problem p = parse_problem(
        cat("conv x=1x8x7x", contains(keys, "f16") ? 8 : 7, " w=8x1x3x3 groups=8 pass=dw", keys));
    Inputs inputs = make_inputs(p, Values::integer);
    inputs[kX].values.back() = HUGE_VAL;  // without padding, only the last tap reaches it
    each_candidate(p, [&](const PlanPtr& plan) {
      const std::vector<double> taps = output_of(p, plan, inputs, kW);
      EXPECT_EQ(std::count_if(taps.begin(), taps.end(), [](double t) { return std::isfinite(t); }),
                8 * 9 - 1);
    });
  }
}

TEST_P(Tuned, VarianceKeepsItsDigitsBesideALargeMeanOrAnOutlier) {
  // Three channels straddle the vectors, and four suit the resident kernel.
  for (const char* tensor : {"x=8x3x100x101", "x=8x3x100x101 layout=nhwc", "x=8x4x100x101",
                             "x=8x4x100x101 layout=nhwc"}) {
    for (const double first : {1e4, 3e4, -3e6}) {
      const Problem p = parse_problem(cat("batchnorm pass=train ", tensor));
      Inputs inputs = make_inputs(p, Values::real);
      for (double& value : inputs[kX].values) value = static_cast<float>(1e4 + value);
      inputs[kX].values[0] = first;
      double sum = 0;
      double squares = 0;
      each_cell({8, 1, 100, 101, 1}, [&](const Cell& cell) {
        sum += inputs[kX](cell) - 1e4;
        squares += std::pow(inputs[kX](cell) - 1e4, 2);
      });
      const double variance = squares / 80800 - std::pow(sum / 80800, 2);
      each_candidate(p, [&](const PlanPtr& plan) {
        EXPECT_NEAR(output_of(p, plan, inputs, kVar)[0], variance, 1e-6 * variance);
      });
    }
  }
}

// https://github.com/pytorch/pytorch/issues/5410
TEST_P(Tuned, ALargeConstantChannelIsNormalisedToZero) {
  for (const char* layout : {"nchw", "nhwc"}) {
    const Problem p =
        parse_problem(cat("batchnorm x=1x5x10x10 pass=train without=shift layout=", layout));
    Inputs inputs = make_inputs(p, Values::real);
    for (double& value : inputs[kX].values) value = 1.0000123e10F;
    each_candidate(p, [&](const PlanPtr& plan) {
      EXPECT_EQ(output_of(p, plan, inputs, kY), std::vector<double>(500));
    });
  }
}

}  // namespace
