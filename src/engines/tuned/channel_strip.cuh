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

}  // namespace dnnshim::impl::tuned
