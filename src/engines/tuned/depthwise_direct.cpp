// Divides a depthwise convolution into runs and blocks.
#include <numeric>

#include "engines/tuned/depthwise.h"
#include "engines/tuned/depthwise_direct_args.h"
#include "engines/tuned/runs.h"

namespace dnnshim::impl::tuned {
namespace {

// The most jobs that a thread adds up in float.
constexpr int64_t kMostInFloat = 256;

// The axis with the most to share. With channels first, neighbouring threads need the last one.
int run_axis(const Depthwise& d) {
  const auto worth = [&](int i) {
    const FilterAxis& axis = d.axes[i];
    const bool long_enough = axis.result > kRunLength / 2;
    return std::pair(long_enough ? 1 + (d.channels_last || i < 2 ? axis.size : 0) : 0, axis.result);
  };
  int best = 2;
  for (const int i : {1, 0}) {
    if (worth(i).first > worth(best).first || (worth(best).first == 0 && worth(i) > worth(best)))
      best = i;
  }
  return best;
}

void set_axes(const Depthwise& d, DirectArgs& a) {
  const int last = run_axis(d);
  const int order[] = {last == 0 ? 1 : 0, last == 2 ? 1 : 2, last};
  const int tap_steps[] = {d.axes[1].size * d.axes[2].size, d.axes[2].size, 1};
  for (int i = 0; i < kMaxSpatial; ++i) {
    a.axes[i] = d.axes[order[i]];
    a.all.source.along[i] = d.args.source.along[order[i]];
    a.all.result.along[i] = d.args.result.along[order[i]];
    a.all.filter.along[i] = d.args.filter.along[order[i]];
    a.window[i] = Divisor::of(a.axes[i].size);
    a.tap_step[i] = tap_steps[order[i]];
  }
  a.taps = Divisor::of(a.all.taps);
  a.outer = Divisor::of(a.axes[0].result);
  a.middle = Divisor::of(a.axes[1].result);
}

void set_runs(DirectArgs& a) {
  const FilterAxis& axis = a.axes[2];
  const int stride = axis.up * axis.down.value;
  int classes = stride / std::gcd(stride, axis.dilation);
  int phases = classes * axis.dilation / axis.up;
  // A dilation that is most of the extent would leave the runs empty. Then no tap shares cells.
  if (axis.dilation > 1 && ceil_div(axis.result, phases) < kRunLength / 2) {
    classes = axis.size;
    phases = axis.down.value;
  }
  a.classes = Divisor::of(classes);
  a.live_classes = Divisor::of(std::min(classes, axis.size));
  a.phases = Divisor::of(phases);
  a.source_step = phases * axis.up / axis.down.value;
  a.lift = narrow(ceil_div(std::max(axis.pad, 0), axis.down.value));
  a.runs = Divisor::of(ceil_div(axis.result, int64_t{phases} * kRunLength));
}

struct Division {
  int threads;
  int widest;  // in threads across the channels
  int waves;   // blocks for each multiprocessor
};

class DirectPlan {
 public:
  DirectPlan(const Depthwise& d, Gpu& gpu) : d_(d), gpu_(gpu) {
    args_.all = d.args;
    set_axes(d, args_);
    set_runs(args_);
    jobs_ = 1.0 * args_.all.samples * args_.outer.value * args_.middle.value * args_.phases.value *
            args_.runs.value;
    const int64_t lanes = kRunBytes / size_of(d.problem.type());
    if (has_packs(d.problem[kX], 1, lanes) && has_packs(d.problem[kY], 1, lanes)) lanes_ = lanes;
  }

  std::optional<Candidate> candidate(const Division& division) const {
    if (jobs_ > INT32_MAX / 2) return {};
    DirectArgs a = args_;
    a.jobs = static_cast<int>(jobs_);
    const auto weight_bytes = [&](int64_t width) {
      return padded_width(narrow(width)) * lanes_ * a.all.taps * 4;
    };
    const int64_t across = a.all.channels / lanes_;
    int64_t widest = d_.channels_last ? division.widest * (lanes_ == 1 ? 2 : 1) : 1;
    while (!d_.sums && widest > 0 && weight_bytes(widest) > kMostShared) widest /= 2;
    if (widest == 0) return {};
    a.tiles = Divisor::of(ceil_div(across, widest));
    a.width = Divisor::of(ceil_div(across, a.tiles.value));

    std::string kernel = lanes_ > 1 ? "packed_filter_" : "single_filter_";
    Launch launch{nullptr, a.tiles.value, division.threads};
    if (d_.sums) {
      kernel += share_chunks(a, launch);
    } else {
      a.slots = division.threads / a.width.value;
      launch.threads = a.slots * a.width.value;
      launch.shared_bytes = narrow(weight_bytes(a.width.value));
    }
    const int64_t rounds = ceil_div(a.jobs, a.slots);
    const int64_t wanted =
        ceil_div(int64_t{division.waves} * gpu_.multiprocessors(), launch.blocks);
    a.jobs_per_block = narrow(std::min(ceil_div(rounds, wanted), kMostInFloat) * a.slots);
    const int64_t parts = ceil_div(a.jobs, a.jobs_per_block);
    if (parts > INT32_MAX / launch.blocks) return {};
    launch.blocks *= parts;
    return depthwise_candidate(d_, "runs",
                               cat("runs ", a.width.value, " by ", launch.threads, " in ", parts),
                               kernel + name_of(d_.problem.type()), launch, a, parts, gpu_);
  }

 private:
  // Gives each thread of a filter gradient its taps, and returns that part of the kernel's name.
  std::string share_chunks(DirectArgs& a, Launch& launch) const {
    const int64_t in_class = ceil_div(a.axes[2].size, a.classes.value);
    const int64_t longest = ceil_div(in_class, ceil_div(in_class, kLongChunk));
    const int taps = longest <= kShortChunk    ? kShortChunk
                     : longest <= kMiddleChunk ? kMiddleChunk
                                               : kLongChunk;
    a.chunks_in_class = Divisor::of(ceil_div(in_class, taps));
    const int64_t chunks =
        int64_t{a.chunks_in_class.value} * a.live_classes.value * a.axes[0].size * a.axes[1].size;
    // As many as keep the threads busy, since a block's chunks share what they read.
    const int64_t slots = launch.threads / (d_.channels_last ? a.width.value : 16);
    const auto busy = [&](int64_t owned) {
      const int64_t members = slots / owned;
      return static_cast<double>(members) / static_cast<double>(ceil_div(chunks, owned));
    };
    int64_t owned = 1;
    for (int64_t more = 2; more <= std::min(slots, chunks); ++more) {
      if (1.15 * busy(more) >= busy(1)) owned = more;
    }
    a.owned = narrow(owned);
    a.chunk_tiles = Divisor::of(ceil_div(chunks, owned));
    a.teams = Teams::of(a.owned * a.width.value, narrow(taps * lanes_), launch.threads,
                        !d_.channels_last);
    a.inner_team = Divisor::of(a.teams.owner_step == 1 ? a.teams.owners : a.teams.members);
    a.slots = a.teams.members;
    launch.blocks *= a.chunk_tiles.value;
    launch.shared_bytes = Teams::shared_bytes(narrow(taps * lanes_), launch.threads);
    return taps == kShortChunk ? "dw_Short_" : taps == kMiddleChunk ? "dw_Middle_" : "dw_Long_";
  }

  const Depthwise& d_;
  Gpu& gpu_;
  DirectArgs args_{};
  double jobs_;
  int64_t lanes_ = 1;
};

}  // namespace

std::vector<Candidate> direct_candidates(const Depthwise& d, Gpu& gpu) {
  const DirectPlan plan(d, gpu);
  std::vector<Candidate> all;
  constexpr Division kForFilters[] = {
      {256, 16, 8}, {128, 16, 16}, {128, 32, 16}, {128, 16, 4}, {128, 8, 32}};
  constexpr Division kForSums[] = {
      {256, 16, 4}, {128, 16, 4}, {256, 8, 2}, {256, 8, 8}, {128, 32, 8}};
  for (const Division& division : d.sums ? kForSums : kForFilters) {
    if (std::optional<Candidate> candidate = plan.candidate(division))
      append_new(all, {std::move(*candidate)});
  }
  return all;
}

}  // namespace dnnshim::impl::tuned
