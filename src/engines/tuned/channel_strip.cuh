// Batch norm in one launch, for a tensor with no inner axis and not too many rows. A block has all
// the rows of a strip of channels, so its second pass finds them in the cache.
#pragma once

#include "engines/tuned/channel_conclusion.cuh"
#include "engines/tuned/teams.cuh"

namespace dnnshim::impl::tuned {

template <class Kernel, class T>
struct ChannelStrip {
  static constexpr int kSums = Kernel::kSums;
  using Summing = ChannelSums<T, kSums>;
  using Map = ChannelMap<T, kSums == 4>;
  static constexpr int kLanes = Map::kLanes;
  using Vector = Pack<T, kLanes>;
  using Total = std::conditional_t<sizeof(T) == 4, double, float>;

  // All of a channel's threads take their sums about the median of the same three values.
  static DNNSHIM_SHARED Floats<kLanes> pivots(const StripArgs& args, int column) {
    const auto row = [&](int i) {
      const int64_t vector = int64_t{args.pivot_rows[i]} * args.all.channel.period + column;
      return Vector::at(static_cast<const T*>(args.all.channel.x) + vector * kLanes).floats();
    };
    Floats<kLanes> values[] = {row(0), row(1), row(2)};
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes; ++i)
      values[0][i] = median(values[0][i], values[1][i], values[2][i]);
    return values[0];
  }

  static DNNSHIM_SHARED void run(const StripArgs& args) {
    const ChannelArgs& a = args.all.channel;
    int down = thread_index();
    const int across = a.width.peel(down);
    const int left = block_index() * a.width.value;
    const bool works = left + across < a.period;
    const int64_t step = int64_t{a.height} * a.period;
    const int64_t top = works ? int64_t{down} * a.period + left + across : a.vectors;
    const Floats<kLanes> pivot = pivots(args, works ? left + across : left);
    ShortSums<kSums> sums[kLanes] = {};
    DNNSHIM_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) sums[lane].pivot = pivot[lane];
    DNNSHIM_ROLLED
    for (int64_t vector = top; vector < a.vectors; vector += kVectorsAtOnce * step) {
      Map::over_vectors(a, vector, step, [&](int, int64_t, const Vector& x, const Vector& dy) {
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane)
          sums[lane].add(x.floats()[lane], dy.floats()[lane]);
      });
    }

    float flat[kLanes * kSums];
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes * kSums; ++i) flat[i] = sums[i / kSums].of[i % kSums];
    auto* const totals = in_shared<Total>(args.totals_at);
    auto* const origins = in_shared<float>(args.pivots_at);
    DNNSHIM_UNROLL
    for (int lane = 0; lane < kLanes && down == 0; ++lane)
      origins[across * kLanes + lane] = pivot[lane];
    add_up_teams<Total>(flat, args.teams, [&](int owner, int which, Total total) {
      totals[owner * kLanes * kSums + which] = total;
    });
    __syncthreads();
    auto* const coefficients = in_shared<Coefficients>(0);
    DNNSHIM_ROLLED
    for (int c = thread_index(); c < least(a.width.value, a.period - left) * kLanes;
         c += block_size()) {
      Sums all{origins[c], {}};
      DNNSHIM_UNROLL
      for (int s = 0; s < kSums; ++s) all.of[s] = totals[c * kSums + s];
      coefficients[c % kLanes * a.width.value + c / kLanes] =
          Conclusion<Kernel>(args.all.reduction, left * kLanes + c).finish(all);
    }
    if (args.all.reduction.leaves_result) return;
    __syncthreads();
    Coefficients own[kLanes];
    DNNSHIM_UNROLL
    for (int lane = 0; lane < kLanes; ++lane)
      own[lane] = coefficients[lane * a.width.value + across];
    DNNSHIM_ROLLED
    for (int64_t vector = top; vector < a.vectors; vector += kVectorsAtOnce * step) {
      Map::over_vectors(a, vector, step, [&](int, int64_t at, const Vector& x, const Vector& dy) {
        Map::apply(a, at, x, dy, [&](int lane) { return own[lane]; });
      });
    }
  }
};

// The same with a thread for each channel, for very few rows.
template <class Kernel, class T>
DNNSHIM_SHARED void channel_by_thread(const StripArgs& args) {
  constexpr int kSums = Kernel::kSums, kAtOnce = 8;
  using One = Pack<T, 1>;
  const ChannelArgs& a = args.all.channel;
  const int channel = block_index() * kBlockThreads + thread_index();
  if (channel >= a.channels.value) return;
  const auto over_rows = [&](const auto& visit) {
    DNNSHIM_ROLLED
    for (int64_t first = channel; first < a.count; first += int64_t{kAtOnce} * a.channels.value) {
      One x[kAtOnce] = {}, dy[kAtOnce] = {};
      DNNSHIM_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        const int down = i * a.channels.value;
        const int64_t at = first + down;
        if (at < a.count) x[i] = One::at(static_cast<const T*>(a.x) + at);
        if (at < a.count && kSums == 4) dy[i] = One::at(static_cast<const T*>(a.dy) + at);
      }
      DNNSHIM_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        const int down = i * a.channels.value;
        if (first + down < a.count) visit(first + down, x[i], dy[i]);
      }
    }
  };
  const auto in_row = [&](int i) {
    return ChannelSums<T, kSums>::element(a,
                                          int64_t{args.pivot_rows[i]} * a.channels.value + channel);
  };
  const Conclusion<Kernel> conclusion(args.all.reduction, channel);
  ShortSums<kSums> sums{median(in_row(0), in_row(1), in_row(2)), {}};
  over_rows([&](int64_t, const One& x, const One& dy) { sums.add(x.floats()[0], dy.floats()[0]); });
  Sums all{sums.pivot, {}};
  DNNSHIM_UNROLL
  for (int s = 0; s < kSums; ++s) all.of[s] = sums.of[s];
  const Coefficients own = conclusion.finish(all);
  if (args.all.reduction.leaves_result) return;
  over_rows([&](int64_t at, const One& x, const One& dy) {
    ChannelMap<T, kSums == 4>::apply(a, at, x, dy, [&](int) { return own; });
  });
}

}  // namespace dnnshim::impl::tuned
