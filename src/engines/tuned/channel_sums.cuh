// Sums per channel: of x (kSums = 1), of x and its square (2), and of dy and dy * x as well (4).
//
// A thread adds a short stretch in float, about the median of three of its values, so that neither
// a large mean nor an outlier costs the variance its digits. From there on the sums are in double,
// about the channel's first value, and in a fixed order.
#pragma once

#include <type_traits>

#include "engines/tuned/access.cuh"
#include "engines/tuned/channel_args.h"

namespace dnnshim::impl::tuned {

DNNSHIM_SHARED float median(float a, float b, float c) {
  return most(least(a, b), least(most(a, b), c));
}

template <int kSums>
struct ShortSums {
  float pivot;
  float of[kSums];

  DNNSHIM_SHARED void add(float x, float dy) {
    if (kSums > 1) x -= pivot;
    const float terms[] = {x, x * x, dy, dy * x};
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums; ++s) of[s] += terms[s];
  }
  // One of the sums, had its `count` terms been taken about another pivot.
  template <class Real>
  DNNSHIM_SHARED Real about(Real origin, Real count, int which) const {
    if (kSums == 1 || which == 2) return of[which];
    const Real shift = count > 0 ? pivot - origin : 0;
    if (which == 0) return of[0] + count * shift;
    return of[which] + shift * (which == 1 ? Real{2} * of[0] + count * shift : of[2 % kSums]);
  }
};

// Thread 0 gets the totals.
template <int kSums>
DNNSHIM_SHARED void add_across_block(Sums& sums) {
  __shared__ double shared[kSums][kMostChannelThreads / 32];
  DNNSHIM_UNROLL
  for (int s = 0; s < kSums; ++s) {
    sums.of[s] = add_across_warp(sums.of[s]);
    if (thread_index() % 32 == 0) shared[s][thread_index() / 32] = sums.of[s];
  }
  __syncthreads();
  DNNSHIM_ROLLED
  for (int warp = 1; thread_index() == 0 && warp < block_size() / 32; ++warp) {
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums; ++s) sums.of[s] += shared[s][warp];
  }
}

template <class T, int kSums>
struct ChannelSums {
  static constexpr int kLanes = kVectorBytes / sizeof(T);
  using Vector = Pack<T, kLanes>;

  struct Pair {
    Vector x, dy;
  };
  static DNNSHIM_SHARED Pair fetch(const ChannelArgs& a, int64_t vector, bool mine,
                                   CacheHint hint) {
    const auto from = [&](const void* data) {
      return hint.load<T, kLanes>(mine, static_cast<const T*>(data) + vector * kLanes);
    };
    return {from(a.x), kSums == 4 ? from(a.dy) : Vector{}};
  }
  static DNNSHIM_SHARED float element(const ChannelArgs& a, int64_t at) {
    return kSums > 1 ? widen(static_cast<const T*>(a.x)[at]) : 0;
  }

  // Float32 statistics add up each step's terms apart first, since squares of coarse data round the
  // same way each time that they meet a large sum. The half types have no registers for that.
  static constexpr bool kCareful = kSums == 2 && sizeof(T) == 4;
  static DNNSHIM_SHARED ShortSums<kSums> begin_step(const ShortSums<kSums>& sums) {
    return kCareful ? ShortSums<kSums>{sums.pivot, {}} : sums;
  }
  static DNNSHIM_SHARED void end_step(ShortSums<kSums>& sums, const ShortSums<kSums>& step) {
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums; ++s) sums.of[s] = kCareful ? sums.of[s] + step.of[s] : step.of[s];
  }

  // A vector of a plane, and the lanes of it that belong to the plane.
  struct Slot {
    int64_t vector;
    int first, last;
  };
  static DNNSHIM_SHARED Slot slot_at(const ChannelArgs& a, int channel, int index) {
    int sample = index;
    const int skipped = a.plane_slots.peel(sample);
    const int64_t start = (int64_t{sample} * a.channels.value + channel) * a.inner.value;
    const int64_t vector = static_cast<int64_t>(static_cast<uint64_t>(start) / kLanes) + skipped;
    const int first = static_cast<int>(start - vector * kLanes);
    const bool exists = index < a.slots && vector < a.vectors;
    return {vector, most(first, 0), exists ? least(first + a.inner.value, int{kLanes}) : 0};
  }

  // Thread 0 gets the block's totals.
  static DNNSHIM_SHARED Sums over_planes(const ChannelArgs& a, int channel, int part) {
    int index = part * a.steps * kVectorsAtOnce * block_size() + thread_index();
    const int64_t start = int64_t{channel} * a.inner.value;
    const double origin = element(a, start);
    ShortSums<kSums> sums{};
    const auto lead = [&](int i, int64_t otherwise) {
      const Slot slot = slot_at(a, channel, index + i * block_size());
      return slot.first < slot.last ? slot.vector * kLanes + slot.first : otherwise;
    };
    const int64_t own = lead(0, start);
    sums.pivot = median(element(a, own), element(a, lead(1, own)), element(a, lead(2, own)));
    int count = 0;
    DNNSHIM_ROLLED
    for (int step = 0; step < a.steps; ++step) {
      Slot slots[kVectorsAtOnce];
      Pair pairs[kVectorsAtOnce];
      DNNSHIM_UNROLL
      for (int i = 0; i < kVectorsAtOnce; ++i, index += block_size()) {
        slots[i] = slot_at(a, channel, index);
        pairs[i] = fetch(a, slots[i].vector, slots[i].first < slots[i].last, CacheHint(false));
      }
      ShortSums<kSums> fresh = begin_step(sums);
      DNNSHIM_UNROLL
      for (int i = 0; i < kVectorsAtOnce; ++i) {
        const Floats<kLanes> x = pairs[i].x.floats();
        const Floats<kLanes> dy = pairs[i].dy.floats();
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
          if (lane >= slots[i].first && lane < slots[i].last) fresh.add(x[lane], dy[lane]);
        }
        count += most(slots[i].last - slots[i].first, 0);
      }
      end_step(sums, fresh);
    }

    Sums totals{origin, {}};
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums; ++s) totals.of[s] = sums.template about<double>(origin, count, s);
    add_across_block<kSums>(totals);
    return totals;
  }

  static DNNSHIM_SHARED void planes(const ChannelArgs& a) {
    launch_dependents();
    int part = block_index();
    const int channel = a.channels.peel(part);
    const Sums totals = over_planes(a, channel, part);
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums && thread_index() == 0; ++s) {
      a.partials[(int64_t{channel} * a.entries + part) * kSums + s] = totals.of[s];
    }
  }

  // The parts take rows in turn, so that all of them finish at the tensor's end.
  static DNNSHIM_SHARED void columns(const ChannelArgs& a) {
    launch_dependents();
    int part = block_index();
    const int left = a.tiles.peel(part) * a.width.value;
    const bool owns_lane = thread_index() < least(a.width.value, a.period - left) * kLanes;
    int fold = left * kLanes + thread_index();
    const int cell = a.inner.peel(fold);
    const int channel = a.channels.peel(fold);
    const float first_value = owns_lane ? element(a, int64_t{channel} * a.inner.value) : 0;

    int down = thread_index();
    const int across = a.width.peel(down);
    const int64_t step = int64_t{a.parts} * a.height * a.period;
    int64_t vector = (int64_t{part} * a.height + down) * a.period + left + across;
    const bool works = down < a.height && left + across < a.period;
    ShortSums<kSums> sums[kLanes] = {};
    int count = 0;
    DNNSHIM_ROLLED
    for (; works && vector < a.vectors; vector += kVectorsAtOnce * step) {
      Pair pairs[kVectorsAtOnce];
      DNNSHIM_UNROLL
      for (int i = 0; i < kVectorsAtOnce; ++i) {
        pairs[i] = fetch(a, vector + i * step, vector + i * step < a.vectors, CacheHint(false));
      }
      if (kSums > 1 && count == 0) {
        const bool has_three = vector + 2 * step < a.vectors;
        const Floats<kLanes> x[] = {pairs[0].x.floats(), pairs[1].x.floats(), pairs[2].x.floats()};
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
          sums[lane].pivot = has_three ? median(x[0][lane], x[1][lane], x[2][lane]) : x[0][lane];
        }
      }
      ShortSums<kSums> fresh[kLanes];
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) fresh[lane] = begin_step(sums[lane]);
      DNNSHIM_UNROLL
      for (int i = 0; i < kVectorsAtOnce; ++i) {
        if (vector + i * step >= a.vectors) break;
        const Floats<kLanes> x = pairs[i].x.floats();
        const Floats<kLanes> dy = pairs[i].dy.floats();
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) fresh[lane].add(x[lane], dy[lane]);
        ++count;
      }
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) end_step(sums[lane], fresh[lane]);
    }

    // In float as well: moving a thread's sums to the block's rough mean costs them no digits.
    __shared__ ShortSums<kSums> shared[kLanes][kBlockThreads + 4];
    __shared__ float counts[kBlockThreads];
    DNNSHIM_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) shared[lane][thread_index()] = sums[lane];
    counts[thread_index()] = static_cast<float>(count);
    __syncthreads();
    if (!owns_lane) return;
    const ShortSums<kSums>* const terms = shared[thread_index() % kLanes];
    const int top = thread_index() / kLanes;
    float all = 0;
    float excess = 0;
    DNNSHIM_BY_EIGHT
    for (int row = 0; row < a.height; ++row) {
      const int i = top + row * a.width.value;
      all += counts[i];
      excess += terms[i].template about<float>(terms[top].pivot, counts[i], 0);
    }
    ShortSums<kSums> total{};
    total.pivot = terms[top].pivot + excess / most(all, 1.0F);
    // An outlier's square would round each float that is added after it.
    std::conditional_t<kCareful, double, float> down_rows[kSums] = {};
    DNNSHIM_BY_EIGHT
    for (int row = 0; row < a.height; ++row) {
      const int i = top + row * a.width.value;
      DNNSHIM_UNROLL
      for (int s = 0; s < kSums; ++s)
        down_rows[s] += terms[i].template about<float>(total.pivot, counts[i], s);
    }
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums; ++s) total.of[s] = static_cast<float>(down_rows[s]);
    const int64_t entry =
        int64_t{channel} * a.entries + (int64_t{fold} * a.inner.value + cell) * a.parts + part;
    DNNSHIM_UNROLL
    for (int s = 0; s < kSums; ++s) {
      a.partials[entry * kSums + s] = total.template about<double>(first_value, all, s);
    }
  }
};

}  // namespace dnnshim::impl::tuned
