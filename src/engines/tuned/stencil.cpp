// Divides a stencil problem into jobs and blocks.
#include "core/checked.h"
#include "engines/tuned/filter_sum.h"
#include "engines/tuned/stencil_problem.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

// The most jobs that a thread adds up in float.
constexpr int64_t kMostInFloat = 64;

const char* name_of(Stencil stencil) {
  const char* const names[] = {"average", "average_dx", "maximum",   "maximum_dx",
                               "filter",  "filter_dx",  "filter_dw", "winners"};
  return names[static_cast<int>(stencil)];
}

struct Division {
  bool staged;
  int run;           // the units in a job, if there is work enough for the GPU
  int threads;       // the most in a block
  int resident = 0;  // the threads of a direct filter gradient for each multiprocessor
};

class Blocks {
 public:
  Blocks(const StencilProblem& problem, const Division& division, int multiprocessors)
      : args(problem.args),
        s_(problem),
        sums_(s_.stencil == Stencil::filter_dw),
        lanes_(s_.pairs ? 2 : 1),
        multiprocessors_(multiprocessors),
        patch_(patch_of(s_.stencil, s_.window, s_.stride, division.staged)) {
    args.strips = Divisor::of(ceil_div(s_.units_across, patch_.columns));
    set_run(division.run);
    fits = division.staged ? stage(division.threads) : spread(division.threads, division.resident);
    fits = fits && launch.blocks <= INT32_MAX;
    if (sums_) {
      const int rounds = std::min(lanes_ * s_.window * s_.window, kTapsAtOnce);
      launch.shared_bytes = std::max(launch.shared_bytes, rounds * (launch.threads + 1) * 4);
    }
  }

  StencilArgs args;
  Launch launch;
  int64_t parts = 0;  // of a filter gradient
  bool fits = false;

 private:
  int64_t runs() const { return ceil_div(args.units, args.run); }

  void set_run(int64_t wanted) {
    const double unit_jobs = static_cast<double>(args.samples) * args.channels.value / lanes_ *
                             args.slices.value * args.units * args.strips.value;
    while (wanted > 1 && unit_jobs < (s_.window > 3 ? 512.0 : 1024.0) * multiprocessors_ *
                                         static_cast<double>(wanted)) {
      wanted /= 2;
    }
    args.run =
        static_cast<int>(round_up(ceil_div(args.units, ceil_div(args.units, wanted)), patch_.rows));
  }

  // How many blocks share the samples of a staged filter gradient.
  int64_t sample_step(double blocks_per_sample) {
    const double wanted = 16.0 * multiprocessors_ / blocks_per_sample;
    const int64_t each =
        std::clamp<int64_t>(static_cast<int64_t>(args.samples / wanted), 1, kMostInFloat);
    return args.sample_step = static_cast<int>(ceil_div(args.samples, each));
  }

  bool spread(int threads, int64_t resident) {
    const int64_t across = args.channels.value / lanes_;
    int64_t width = 1;
    if (s_.channels_last) {
      const int64_t widest = across % 32 == 0 || sums_ ? 32 : 128;
      width = ceil_div(across, ceil_div(across, widest));
    }
    args.width = Divisor::of(width);
    args.tiles = Divisor::of(ceil_div(across, width));
    args.runs = Divisor::of(runs());
    const double jobs =
        1.0 * args.slices.value * args.strips.value * args.runs.value * args.samples;
    if (jobs > INT32_MAX / 2) return false;
    args.total = static_cast<int>(jobs);
    args.group = static_cast<int>(std::min<int64_t>(threads / width, args.total));
    parts = ceil_div(args.total, args.group);
    if (sums_) {
      // No more blocks than run at once, since each ends with a sum across its threads.
      parts = std::clamp(resident / threads * multiprocessors_ / args.tiles.value,
                         ceil_div(parts, kMostInFloat), parts);
      args.job_step = static_cast<int>(parts * args.group);
    }
    launch = {nullptr, parts * args.tiles.value, static_cast<int>(width * args.group)};
    return true;
  }

  // Lays the tensors out in shared memory, for `group` whole slices or a band of `band` runs.
  int64_t shared_bytes(int64_t group, int64_t band) {
    int64_t bytes = 0;
    for (Tensor* t : {&args.source, &args.second, &args.result}) {
      if (t->rows == 0) continue;
      const int64_t rows = band * args.run * t->step + t->high - t->low;
      int64_t slices = 0;
      for (int first = 0; first < args.slices.value; ++first) {
        const int64_t last = first + group - 1;
        slices = std::max(slices, last / args.slices.value * t->slices -
                                      t->slices_for(args.d, first).first +
                                      t->slices_for(args.d, narrow(last % args.slices.value)).last);
      }
      const int64_t cells =
          std::max<int64_t>(slices - 1, 0) * t->d + std::min<int64_t>(rows, t->rows) * t->h;
      t->shared_offset = static_cast<int>(std::min<int64_t>(bytes, kMostShared));
      bytes += round_up(cells * size_of(s_.type), 16) + 32;
      t->blank_offset = static_cast<int>(std::min<int64_t>(bytes, kMostShared)) - 16;
    }
    return bytes;
  }

  bool stage(int threads) {
    constexpr int kMostSlices = 4096;
    const int64_t volumes = int64_t{args.channels.value} * (sums_ ? 1 : args.samples);
    threads = std::max(threads, args.strips.value);
    if (threads > kBlockThreads || args.slices.value > kMostSlices ||
        volumes > (INT32_MAX - kBlockThreads) / args.slices.value) {
      return false;
    }
    args.total = static_cast<int>(volumes * args.slices.value);
    int64_t band = std::min<int64_t>(runs(), threads / args.strips.value);
    while (band > 0 && shared_bytes(1, band) > kMostShared) --band;
    // A window that is not compiled in needs its slices whole.
    if (band == 0 || (s_.window == 0 && band < runs())) return false;
    const int64_t bands = ceil_div(runs(), band);
    band = ceil_div(runs(), bands);
    int64_t group = 1;
    if (bands == 1) group = std::min<int64_t>(threads / (band * args.strips.value), args.total);
    while (shared_bytes(group, band) > kMostShared) --group;

    args.runs = Divisor::of(band);
    args.bands = Divisor::of(bands);
    args.groups = Divisor::of(ceil_div(args.total, group));
    args.group = static_cast<int>(group);
    const int64_t blocks = bands * args.groups.value;
    parts = bands * (sums_ ? sample_step(static_cast<double>(blocks)) : 1);
    launch = {nullptr, parts * args.groups.value,
              static_cast<int>(round_up(group * band * args.strips.value, 32)),
              static_cast<int>(shared_bytes(group, band))};
    return true;
  }

  const StencilProblem& s_;
  bool sums_;
  int lanes_;
  int multiprocessors_;
  Patch patch_;
};

// For x or dy of a direct filter gradient. It gains a few percent in a half type, and none in
// float.
Lookahead lookahead_of(const Problem& p, Slot slot, double rounds, int64_t blocks) {
  constexpr double kMostInRound = 16 << 20;  // two rounds must fit the cache
  constexpr int64_t kVector = 16;
  const Layout& t = p[slot];
  if (!is_half(t.type) || !is_packed(t, Format::channels_last) || t.alignment < kVector ||
      rounds <= 1 || static_cast<double>(p[kX].bytes() + p[kY].bytes()) > kMostInRound * rounds) {
    return {};
  }
  const auto in_round = static_cast<int64_t>(static_cast<double>(t.bytes()) / rounds);
  return {t.bytes() / kVector * kVector, narrow(ceil_div(in_round, blocks * kVector) * kVector)};
}

StepPtr build(const Problem& p, const StencilProblem& s, StencilArgs unbound, Launch launch,
              int64_t parts, const char* way, Gpu& gpu) {
  const Family family = pools(p) ? Family::pool : Family::depthwise;
  launch = gpu.prepare(family,
                       cat(name_of(s.stencil), "_", s.window, "_", s.stride, "_", s.axes, "d_", way,
                           "_", impl::name_of(s.type)),
                       launch);
  const FilterSum sum = s.stencil == Stencil::filter_dw ? FilterSum(p, parts, gpu) : FilterSum();
  if (unbound.job_step > 0) {
    const double rounds = 1.0 * unbound.total / unbound.job_step;
    unbound.source_ahead = lookahead_of(p, s.source, rounds, launch.blocks);
    unbound.second_ahead = lookahead_of(p, s.second, rounds, launch.blocks);
  }
  const auto run = [=, &gpu](const Pointers& data, const Scalars& scalars, char* workspace,
                             Stream stream) {
    const auto at = [&](Slot slot) { return slot == kSlotCount ? nullptr : data[slot]; };
    StencilArgs args = unbound;
    args.source.data = at(s.source);
    args.second.data = s.winner_bytes > 0 ? workspace : at(s.second);
    args.result.data = at(s.result);
    args.alpha = static_cast<float>(scalars.scaling.alpha);
    args.beta = static_cast<float>(scalars.scaling.beta);
    args.filter = static_cast<char*>(data[kW]) + s.first_tap;
    args.bias = data[kBias];
    args.partials = reinterpret_cast<float*>(workspace);
    gpu.launch(launch, &args, stream);
    sum.run(data, scalars, workspace, stream);
  };
  return make_step(
      cat("cuda (tuned ", pools(p) ? impl::name_of(p.op) : "depthwise", ", ", way, ")"),
      sum.workspace() + s.winner_bytes, run);
}

std::vector<Division> divisions(const StencilProblem& s) {
  std::vector<Division> all;
  if (s.window == 0) return {{true, 16, 256}, {true, 4, 256}, {false, 8, 256}, {false, 2, 256}};
  // About 100 bytes of the larger tensor for each staged thread, and more where rows are shared.
  const bool shares_rows = s.stride == 1 || s.stencil == Stencil::maximum_dx;
  const int usual = (is_half(s.type) || s.window > 3 ? 16 : 8) * (shares_rows ? 2 : 1) / s.stride;
  for (const int run : {usual, usual / 2, usual * 2}) {
    all.push_back({true, run, s.window > 3 ? 64 : 128});
    all.push_back({true, run, s.window > 3 ? 128 : 64});
  }
  if (s.stencil == Stencil::filter_dw) {
    // As many as the registers allow.
    const int resident = s.window > 3 ? 256 : 512;
    for (const int run : {s.window > 3 ? 32 : 4, s.window > 3 ? 16 : 8}) {
      for (const int more : {2, 3, 4}) all.push_back({false, run, 128, resident * more / 2});
      all.push_back({false, run, 256, resident});
    }
    return all;
  }
  const int direct = s.window > 3 ? 32 : shares_rows ? 8 : 4;
  for (const int run : {direct, direct * 2, direct / 2}) {
    for (const int threads : {256, 128}) all.push_back({false, run, threads});
  }
  return all;
}

std::vector<Candidate> candidates_for(const Problem& p, const StencilProblem& s, Gpu& gpu) {
  std::vector<Candidate> candidates;
  for (const Division& division : divisions(s)) {
    if (division.staged && !s.packed) continue;
    const Blocks blocks(s, division, gpu.multiprocessors());
    const char* const way = division.staged ? "staged" : s.pairs ? "paired" : "direct";
    const std::string name = cat(way, " ", blocks.args.run, " by ", blocks.launch.threads,
                                 s.stencil == Stencil::filter_dw ? cat(" in ", blocks.parts) : "");
    if (!blocks.fits) continue;
    append_new(candidates,
               {{name, [p, s, args = blocks.args, launch = blocks.launch, parts = blocks.parts, way,
                        &gpu] { return build(p, s, args, launch, parts, way, gpu); }}});
  }
  return candidates;
}

}  // namespace

std::vector<Candidate> stencil_candidates(const Problem& p, Gpu& gpu) {
  const std::vector<StencilProblem> kernels = as_stencils(p);
  if (kernels.empty()) return {};
  std::vector<Candidate> candidates = candidates_for(p, kernels.back(), gpu);
  if (kernels.size() == 1) return candidates;
  const std::vector<Candidate> first = candidates_for(p, kernels[0], gpu);
  if (first.empty()) return {};
  for (Candidate& candidate : candidates) {
    candidate.build = [before = first[0].build, after = candidate.build] {
      const StepPtr steps[] = {before(), after()};
      return make_step(
          "cuda (tuned maxpool, by winners)", steps[0]->workspace(),
          [steps](const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
            steps[0]->run(data, {}, workspace, stream);
            steps[1]->run(data, scalars, workspace, stream);
          });
    };
  }
  return candidates;
}

}  // namespace dnnshim::impl::tuned
