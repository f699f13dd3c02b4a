// Batch norm in one launch, whose blocks all run at once and wait for each other between the sums
// and the map. A thread keeps its first steps in shared memory for the map, and passes the rest
// through a ring there, which leaves the last of them in the cache. No thread reads another's data.
#pragma once

#include "engines/tuned/channel_conclusion.cuh"

#if DNNSHIM_AMPERE
#include <cooperative_groups.h>
#endif

namespace dnnshim::impl::tuned {

#ifdef __CUDACC__
// The host refuses a kernel that was built for less.
DNNSHIM_SHARED void wait_for_grid() {
#if DNNSHIM_AMPERE
  cooperative_groups::this_grid().sync();
#endif
}
#endif

// A warp covers kLanes rows of a tile's 32 channels.
template <class Kernel, class T>
class Resident {
 public:
  static DNNSHIM_SHARED void run(const ConclusionArgs& args) {
    const ChannelArgs& a = args.channel;
    const Resident self(a);
    const int channel = least(self.channel_, a.channels.value - 1);
    const Conclusion<Kernel> conclusion(args.reduction, channel);
    Sums sums{widen(static_cast<const T*>(a.x)[channel]), {}};

    double* const partials = a.partials + self.tile_ * a.parts * kShare;
    self.add_own_rows(sums);
    const double own = add_across_warps(sums);
    if (thread_index() < kShare) partials[self.part_ * kShare + thread_index()] = own;
    wait_for_grid();

    // Every part comes to the same conclusion, and the first publishes it.
    add_parts(partials, a.parts, sums);
    const double total = add_across_warps(sums);
    if (thread_index() < kShare) scratch()[thread_index()] = total;
    __syncthreads();
    auto* const coefficients = reinterpret_cast<Coefficients*>(scratch() + kShare);
    if (thread_index() < 32) {
      DNNSHIM_UNROLL
      for (int s = 0; s < kSums; ++s) sums.of[s] = scratch()[s * 32 + thread_index()];
      coefficients[thread_index()] =
          conclusion.finish(sums, self.part_ == 0 && channel == self.channel_);
    }
    __syncthreads();
    self.map_own_rows(coefficients);
  }

 private:
  static constexpr int kSums = Kernel::kSums;
  static constexpr int kTensors = kSums / 2;
  static constexpr int kLanes = kVectorBytes / sizeof(T);
  static constexpr int kWidth = kResidentChannels / kLanes;
  static constexpr int kHeight = kResidentThreads / kWidth;
  static constexpr int kWarps = kResidentThreads / 32;
  static constexpr int kShare = 32 * kSums;
  static constexpr int kRing = ring_steps(kTensors);
  static constexpr int kAhead = kRing - 1;
  using Vector = Pack<T, kLanes>;
  using Pair = typename ChannelSums<T, kSums>::Pair;

  DNNSHIM_SHARED explicit Resident(const ChannelArgs& a) : a_(a), part_(block_index()) {
    tile_ = a.tiles.peel(part_);
    const int column = tile_ * kWidth + thread_index() % kWidth;
    const int row = part_ * kHeight + thread_index() / kWidth;
    channel_ = column * kLanes + thread_index() % 32 / kWidth;
    first_ = row * a.period + column;
    stride_ = a.parts * kHeight * a.period;
    const int last = first_ + (a.steps - 1) * stride_;
    steps_ = column >= a.period ? 0 : last < a.vectors ? a.steps : a.steps - 1;
  }

  static DNNSHIM_SHARED double* scratch() { return reinterpret_cast<double*>(dynamic_shared()); }
  DNNSHIM_SHARED T* place(int step, int tensor) const {
    const int slot = step < a_.kept ? step : a_.kept + step % kRing;
    const int cell = (slot * kTensors + tensor) * kResidentThreads + thread_index();
    return reinterpret_cast<T*>(dynamic_shared() + (scratch_bytes(kSums) + cell * kVectorBytes));
  }
  DNNSHIM_SHARED Pair held(int step) const {
    return {Vector::at(place(step, 0)), kTensors > 1 ? Vector::at(place(step, 1)) : Vector{}};
  }
  DNNSHIM_SHARED int64_t element(int step) const {
    return int64_t{first_ + step * stride_} * kLanes;
  }

  // With no cache hint: ptxas 13.0 can turn a hinted copy into an illegal instruction.
  DNNSHIM_SHARED void fetch_if(bool wanted, int step) const {
    if (wanted) {
      start_copy(place(step, 0), static_cast<const T*>(a_.x) + element(step));
      if (kTensors > 1) start_copy(place(step, 1), static_cast<const T*>(a_.dy) + element(step));
    }
    close_copy_group();
  }

  // Over the threads of a warp that share a column.
  static DNNSHIM_SHARED float add_down(float value) {
    DNNSHIM_UNROLL
    for (int distance = kWidth; distance < 32; distance *= 2) value += exchange(value, distance);
    return value;
  }

  // Likewise, one of their values that no lone outlier can be: the least of each pair's greater.
  static DNNSHIM_SHARED float middle_down(float value, bool exists) {
    if (!exists) value = -INFINITY;
    value = most(value, exchange(value, kWidth));
    if (value == -INFINITY) value = INFINITY;
    DNNSHIM_UNROLL
    for (int distance = 2 * kWidth; distance < 32; distance *= 2) {
      value = least(value, exchange(value, distance));
    }
    return value < INFINITY ? value : 0;
  }

  // Gives each thread its warp's sums of the thread's own channel.
  DNNSHIM_SHARED void add_own_rows(Sums& sums) const {
    DNNSHIM_ROLLED
    for (int step = 0; step < kAhead; ++step) fetch_if(step < steps_, step);

    ShortSums<kSums> lanes[kLanes] = {};
    await_copy_groups<kAhead - 1>();
    const Floats<kLanes> top = (steps_ > 0 ? held(0).x : Vector{}).floats();
    DNNSHIM_UNROLL
    for (int lane = 0; lane < kLanes; ++lane)
      lanes[lane].pivot = middle_down(top[lane], steps_ > 0);

    DNNSHIM_ROLLED
    for (int step = 0; step < steps_; ++step) {
      fetch_if(step + kAhead < steps_, step + kAhead);
      await_copy_groups<kAhead>();
      const Pair pair = held(step);
      const Floats<kLanes> x = pair.x.floats();
      const Floats<kLanes> dy = pair.dy.floats();
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) lanes[lane].add(x[lane], dy[lane]);
    }

    // In each round, two threads swap half of their lanes.
    DNNSHIM_UNROLL
    for (int half = kLanes / 2; half > 0; half /= 2) {
      const bool upper = (thread_index() & half * kWidth) != 0;
      DNNSHIM_UNROLL
      for (int i = 0; i < half; ++i) {
        const ShortSums<kSums> low = lanes[i];
        const ShortSums<kSums> high = lanes[i + half];
        lanes[i].pivot = upper ? high.pivot : low.pivot;
        DNNSHIM_UNROLL
        for (int s = 0; s < kSums; ++s) {
          lanes[i].of[s] = (upper ? high.of[s] : low.of[s]) +
                           exchange(upper ? low.of[s] : high.of[s], half * kWidth);
        }
      }
    }
    const double count = add_down(static_cast<float>(steps_));
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums; ++s) {
      sums.of[s] = lanes[0].template about<double>(sums.pivot, count, s);
    }
  }

  // Thread 32 * s + k gets sum s of the warps' threads k.
  static DNNSHIM_SHARED double add_across_warps(const Sums& sums) {
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums; ++s) {
      scratch()[thread_index() / 32 * kShare + s * 32 + thread_index() % 32] = sums.of[s];
    }
    __syncthreads();
    double total = 0;
    if (thread_index() >= kShare) return total;
    DNNSHIM_UNROLL
    for (int warp = 0; warp < kWarps; ++warp) total += scratch()[warp * kShare + thread_index()];
    return total;
  }

  static DNNSHIM_SHARED void add_parts(const double* partials, int parts, Sums& sums) {
    constexpr int kAtOnce = 5;
    sums = {sums.pivot, {}};
    DNNSHIM_ROLLED
    for (int first = thread_index() / 32; first < parts; first += kWarps * kAtOnce) {
      DNNSHIM_UNROLL
      for (int i = 0; i < kAtOnce * kSums; ++i) {
        const int part = first + i / kSums * kWarps;
        const int at = part * kShare + i % kSums * 32 + thread_index() % 32;
        sums.of[i % kSums] += part < parts ? partials[at] : 0;
      }
    }
  }

  // Backwards, to find the most in the cache.
  DNNSHIM_SHARED void map_own_rows(const Coefficients* coefficients) const {
    Coefficients own[kLanes];
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes; ++i) own[i] = coefficients[i * kWidth + thread_index() % kWidth];
    DNNSHIM_ROLLED
    for (int step = steps_ - 1; step >= 0; --step) {
      await_copy_groups<kAhead>();
      const Pair pair = held(step);
      ChannelMap<T, kSums == 4>::apply(a_, element(step), pair.x, pair.dy,
                                       [&](int lane) { return own[lane]; });
      fetch_if(step - kRing >= a_.kept, step - kRing);
    }
  }

  const ChannelArgs& a_;
  int part_, tile_, channel_;
  int first_, stride_;  // in vectors
  int steps_;
};

}  // namespace dnnshim::impl::tuned
