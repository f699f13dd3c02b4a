// The depthwise kernels that read straight from the tensors, and leave sharing to the cache.
#pragma once

#include "engines/tuned/depthwise_direct_args.h"
#include "engines/tuned/epilogue.cuh"
#include "engines/tuned/teams.cuh"

namespace dnnshim::impl::tuned {

// Offsets into shared memory are small, and 64-bit products would cost instructions.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

struct DirectJob {
  int sample, at[3];

  DNNSHIM_SHARED DirectJob(const DirectArgs& a, int index) : sample(index) {
    at[1] = a.middle.peel(sample);
    at[2] = a.phases.peel(sample);
    at[2] += a.runs.peel(sample) * kRunLength * a.phases.value;
    at[0] = a.outer.peel(sample);
  }
  template <class T>
  DNNSHIM_SHARED T* start(const Operand& tensor, int channel) const {
    return static_cast<T*>(tensor.data) + sample * tensor.n + channel * tensor.c;
  }
  DNNSHIM_SHARED int offset(const Operand& tensor) const {
    return at[0] * tensor.along[0] + at[1] * tensor.along[1] + at[2] * tensor.along[2];
  }
};

// Cells first + i * step of a line, with 0 for those outside [0, limit).
template <class T, int kLanes, int kCount>
struct RunCells {
  Floats<kLanes> cell[kCount];

  DNNSHIM_SHARED RunCells(T* address, int stride, int first, int step, int limit) {
    Pack<T, kLanes> packs[kCount] = {};
    DNNSHIM_UNROLL
    for (int i = 0; i < kCount; ++i, address = next_at(address, step * stride))
      load_if(within(first + i * step, limit), reinterpret_cast<char*>(address), packs[i]);
    DNNSHIM_UNROLL
    for (int i = 0; i < kCount; ++i) cell[i] = packs[i].floats();
  }
};

template <class T, int kLanes>
struct DirectFilter {
  using Sums = Floats<kLanes>[kRunLength];

  static DNNSHIM_SHARED int pitch(const DirectArgs& a) {
    return padded_width(a.width.value) * kLanes;
  }

  // Adds `taps` taps along the run, of which the first reads cell `first`, in every row of the
  // window.
  template <int kLeast, int kMost>
  static DNNSHIM_SHARED void add(const DirectArgs& a, const DirectJob& job, T* source,
                                 const float* weights, int first, int taps, Sums& sums) {
    const int(&along)[3] = a.all.source.along;
    const int limit =
        most(least(a.axes[2].source, first + (kRunLength + taps - 1) * a.source_step), 0);
    DNNSHIM_ROLLED
    for (int k0 = 0; k0 < a.axes[0].size; ++k0) {
      const int slice = a.axes[0].source_of(job.at[0], k0);
      DNNSHIM_ROLLED
      for (int k1 = 0; slice >= 0 && k1 < a.axes[1].size; ++k1) {
        const int row = a.axes[1].source_of(job.at[1], k1);
        if (row < 0) continue;
        const RunCells<T, kLanes, kRunLength + kMost - 1> run(
            source + (slice * along[0] + row * along[1] + first * along[2]), along[2], first,
            a.source_step, limit);
        const float* tap = weights + (k0 * a.axes[1].size + k1) * a.axes[2].size * pitch(a);
        DNNSHIM_UNROLL
        for (int j = 0; j < kMost; ++j, tap += a.classes.value * pitch(a)) {
          if (j >= kLeast && j >= taps) break;
          const Floats<kLanes> weight = Pack<f32, kLanes>::at(tap).floats();
          DNNSHIM_UNROLL
          for (int i = 0; i < kRunLength * kLanes; ++i) {
            const int lane = i % kLanes;
            sums[i / kLanes][lane] += run.cell[i / kLanes + j][lane] * weight[lane];
          }
        }
      }
    }
  }

  static DNNSHIM_SHARED void work(const DirectArgs& a, const DirectJob& job, int channel,
                                  const float* weights) {
    const FilterAxis& axis = a.axes[2];
    T* const source = job.start<T>(a.all.source, channel);
    Sums sums = {};
    DNNSHIM_ROLLED
    for (int k = 0; k < a.live_classes.value; ++k) {
      int first = job.at[2] * axis.up + k * axis.dilation - axis.pad + a.lift * axis.down.value;
      if (axis.down.peel(first) != 0) continue;
      first -= a.lift;
      const float* taps = weights + k * pitch(a);
      DNNSHIM_ROLLED
      for (int left = a.classes.divide(axis.size - k + a.classes.value - 1); left > 0;
           left -= kLongChunk) {
        if (left <= kShortChunk) {
          add<1, kShortChunk>(a, job, source, taps, first, left, sums);
        } else if (left <= kMiddleChunk) {
          add<kShortChunk + 1, kMiddleChunk>(a, job, source, taps, first, left, sums);
        } else {
          add<kMiddleChunk + 1, kLongChunk>(a, job, source, taps, first,
                                            least(left, int{kLongChunk}), sums);
        }
        first += kLongChunk * a.source_step;
        taps += kLongChunk * a.classes.value * pitch(a);
      }
    }
    Floats<kLanes> bias = Floats<kLanes>::all(0);
    DNNSHIM_UNROLL
    for (int lane = 0; lane < kLanes && a.all.bias != nullptr; ++lane)
      bias[lane] = widen(static_cast<const T*>(a.all.bias)[(channel + lane) * a.all.bias_c]);
    T* to = job.start<T>(a.all.result, channel) + job.offset(a.all.result);
    Epilogue{a.all.beta, a.all.floor}.with_store([&](const auto& store) {
      DNNSHIM_UNROLL
      for (int i = 0; i < kRunLength;
           ++i, to = next_at(to, a.phases.value * a.all.result.along[2])) {
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane)
          sums[i][lane] = sums[i][lane] * a.all.alpha + bias[lane];
        store(job.at[2] + i * a.phases.value < axis.result, to, sums[i]);
      }
    });
  }

  static DNNSHIM_SHARED void run(const DirectArgs& a) {
    int part = block_index();
    const int left = a.tiles.peel(part) * a.width.value * kLanes;
    const int channels = least(a.width.value * kLanes, a.all.channels - left);
    const Operand& filter = a.all.filter;
    DNNSHIM_BY_FOUR
    for (int i = thread_index(); i < channels * a.all.taps; i += block_size()) {
      int channel = i;
      const int tap = a.taps.peel(channel);
      int rest = tap, offset = 0;
      DNNSHIM_UNROLL
      for (int axis = 2; axis >= 0; --axis)
        offset += a.window[axis].peel(rest) * filter.along[axis];
      in_shared<float>(0)[tap * pitch(a) + channel] =
          widen(static_cast<const T*>(filter.data)[(left + channel) * filter.c + offset]);
    }
    __syncthreads();
    int slot = thread_index();
    const int own = a.width.peel(slot) * kLanes;
    if (own >= channels) return;
    const int last = least(a.jobs, (part + 1) * a.jobs_per_block);
    DNNSHIM_ROLLED
    for (int index = part * a.jobs_per_block + slot; index < last; index += a.slots)
      work(a, DirectJob(a, index), left + own, in_shared<float>(0) + own);
  }
};

template <class T, int kLanes, int kTaps>
struct DirectFilterGradient {
  // An owner's channels and its first tap along each axis.
  struct Chunk {
    int channel, tap[3];

    DNNSHIM_SHARED Chunk(const DirectArgs& a, int tile, int chunk_tile, int owner) {
      channel = (tile * a.width.value + a.width.peel(owner)) * kLanes;
      tap[0] = chunk_tile * a.owned + owner;
      tap[2] = a.chunks_in_class.peel(tap[0]) * kTaps * a.classes.value;
      tap[2] += a.live_classes.peel(tap[0]);
      tap[1] = a.window[1].peel(tap[0]);
    }
    DNNSHIM_SHARED bool exists(const DirectArgs& a) const {
      return channel < a.all.channels && tap[0] < a.axes[0].size;
    }
  };

  static DNNSHIM_SHARED void add(const DirectArgs& a, const DirectJob& job, const Chunk& chunk,
                                 float (&sums)[kTaps * kLanes]) {
    const int slice = a.axes[0].source_of(job.at[0], chunk.tap[0]);
    const int row = a.axes[1].source_of(job.at[1], chunk.tap[1]);
    if (slice < 0 || row < 0) return;
    const FilterAxis& axis = a.axes[2];
    const int(&along)[3] = a.all.source.along;
    const int first = job.at[2] * axis.up + chunk.tap[2] * axis.dilation - axis.pad;
    const RunCells<T, kLanes, kRunLength + kTaps - 1> x(
        job.start<T>(a.all.source, chunk.channel) +
            (slice * along[0] + row * along[1] + first * along[2]),
        along[2], first, a.source_step, axis.source);
    const RunCells<T, kLanes, kRunLength> dy(
        job.start<T>(a.all.result, chunk.channel) + job.offset(a.all.result), a.all.result.along[2],
        job.at[2], a.phases.value, axis.result);
    DNNSHIM_UNROLL
    for (int i = 0; i < kRunLength; ++i) {
      DNNSHIM_UNROLL
      for (int s = 0; s < kTaps * kLanes; ++s) {
        add_product_if(job.at[2] + i * a.phases.value < axis.result,
                       x.cell[i + s / kLanes][s % kLanes], dy.cell[i][s % kLanes], sums[s]);
      }
    }
  }

  static DNNSHIM_SHARED void run(const DirectArgs& a) {
    launch_dependents();
    int part = block_index();
    const int chunk_tile = a.chunk_tiles.peel(part);
    const int tile = a.tiles.peel(part);
    int outer = thread_index();
    const int inner = a.inner_team.peel(outer);
    const bool by_owner = a.teams.owner_step == 1;
    const int owner = by_owner ? inner : outer, member = by_owner ? outer : inner;
    const Chunk own(a, tile, chunk_tile, owner);
    float sums[kTaps * kLanes] = {};
    if (owner < a.teams.owners && member < a.teams.members && own.exists(a)) {
      const int last = least(a.jobs, (part + 1) * a.jobs_per_block);
      DNNSHIM_ROLLED
      for (int index = part * a.jobs_per_block + member; index < last; index += a.teams.members)
        add(a, DirectJob(a, index), own, sums);
    }
    add_up_teams<float>(sums, a.teams, [&](int which, int sum, float total) {
      const Chunk chunk(a, tile, chunk_tile, which);
      const int tap = chunk.tap[2] + sum / kLanes * a.classes.value;
      if (!chunk.exists(a) || tap >= a.axes[2].size) return;
      const int64_t channel = int64_t{part} * a.all.channels + chunk.channel + sum % kLanes;
      a.all.partials[channel * a.all.taps + chunk.tap[0] * a.tap_step[0] +
                     chunk.tap[1] * a.tap_step[1] + tap * a.tap_step[2]] = total;
    });
  }
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace dnnshim::impl::tuned
