// A depthwise filter gradient on tensor cores. Summed over many rows, the products of a segment's
// results with the cells under them make a matrix, and each tap is one of its diagonals.
#pragma once

#include "engines/tuned/depthwise_band_rows.cuh"
#include "engines/tuned/matrix.cuh"

namespace dnnshim::impl::tuned {

// A warp has a part of a channel's segments, kDown rows of the filter, and kBandCells of the cells.
template <class T, int kDown>
class BandFilterGradient {
 public:
  static DNNSHIM_SHARED void run(const BandArgs& a) {
    launch_dependents();
    const BandFilterGradient warp(a);
    float sums[kDown][kBandPack][4] = {};
    DNNSHIM_ROLLED
    for (int first = warp.first_; first < warp.last_; first += 4)
      warp.add(BandSegment(a, first + thread_index() % 4), sums);
    warp.publish(sums);
  }

 private:
  using Sums = float[kDown][kBandPack][4];
  using Cells = Pack<T, kBandPack>;

  // A block's warps take the same segments where they can, and so share them in the cache.
  DNNSHIM_SHARED explicit BandFilterGradient(const BandArgs& a)
      : a_(a),
        channel_(block_index() * (kBandThreads / 32) + thread_index() / 32),
        step_(a.steps.peel(channel_)),
        tap_(a.row_chunks.peel(channel_) * kDown),
        deep_(a.filter_slices.peel(channel_)),
        part_(a.parts.peel(channel_)),
        own_(a, channel_),
        first_(part_ * a.per_part),
        last_(channel_ < a.all.channels && step_ * kBandCells < own_.cells
                  ? least(a.count, first_ + a.per_part)
                  : 0) {}

  // Lane `lane` of two rows, in one word.
  template <int kLanes>
  static DNNSHIM_SHARED uint32_t paired(const Pack<T, kLanes>* rows, int lane) {
    const uint32_t low = rows[0].word[lane / 2], high = rows[1].word[lane / 2];
#ifdef __CUDA_ARCH__
    return __byte_perm(low, high, lane % 2 == 0 ? 0x5410 : 0x7632);
#else
    return lane % 2 == 0 ? (low & 0xffff) | high << 16 : low >> 16 | (high & 0xffff0000);
#endif
  }

  DNNSHIM_SHARED T* slice_of(T* start, const Operand& tensor, int sample, int slice) const {
    return start + sample * tensor.n + slice * tensor.along[0];
  }

  // Each of a warp's four segments fills a quarter of the terms of a product, with four of its
  // rows.
  DNNSHIM_SHARED void add(const BandSegment& segment, Sums& sums) const {
    const FilterAxis& rows = a_.axes[1];
    const int group = thread_index() % 32 / 4, taps = rows.size - tap_;
    const int slice = segment.exists ? a_.axes[0].source_of(segment.slice, deep_) : -1;
    const int first = segment.row + tap_ * rows.dilation - rows.pad;
    const int limit = most(least(rows.source, first + (kBandRows + taps - 1) * rows.dilation), 0);
    const int cell = step_ * kBandCells + group * kBandPack;
    Cells x[kBandRows + kDown - 1];
    Pack<T, 2> dy[kBandRows];
    BandRows{first, rows.dilation, slice < 0 || cell >= own_.cells ? 0 : limit,
             a_.all.source.along[1], a_.axes[2].source}
        .read<kDown == 1>(slice_of(own_.source, a_.all.source, segment.sample, slice),
                          own_.first_cell + segment.index * a_.advance + cell, x);
    BandRows{segment.row, rows.dilation, slice < 0 ? 0 : rows.result, a_.all.result.along[1],
             a_.axes[2].result}
        .read<kDown == 1>(slice_of(own_.result, a_.all.result, segment.sample, segment.slice),
                          own_.first_result + segment.index * kSegment + group * 2, dy);
    DNNSHIM_UNROLL
    for (int r = 0; r < kBandRows; r += 4) {
      const uint32_t gradients[] = {paired(dy + r, 0), paired(dy + r, 1), paired(dy + r + 2, 0),
                                    paired(dy + r + 2, 1)};
      DNNSHIM_UNROLL
      for (int i = 0; i < kDown * kBandPack; ++i) {
        const int k = i / kBandPack, lane = i % kBandPack;
        add_matrix_product(gradients, Cells{{paired(x + r + k, lane), paired(x + r + k + 2, lane)}},
                           sums[k][lane]);
      }
    }
  }

  // Which of this warp's cells a tap reads for a segment's result.
  DNNSHIM_SHARED int cell_of(int result, int across) const {
    const FilterAxis& axis = a_.axes[2];
    return (own_.first_result + result) * axis.up + across * axis.dilation - axis.pad -
           own_.first_cell - step_ * kBandCells;
  }

  DNNSHIM_SHARED float one_by_one(int down, int across) const {
    float sum = 0;
    DNNSHIM_ROLLED
    for (int number = first_; number < last_; ++number) {
      const BandSegment segment(a_, number);
      const int slice = a_.axes[0].source_of(segment.slice, deep_);
      DNNSHIM_ROLLED
      for (int i = 0; slice >= 0 && i < kBandRows * kSegment; ++i) {
        const int row = segment.row + i / kSegment * a_.axes[1].dilation;
        const int column = own_.first_result + segment.index * kSegment + i % kSegment;
        const int h = a_.axes[1].source_of(row, down), w = a_.axes[2].source_of(column, across);
        if (row >= a_.axes[1].result || !within(column, a_.axes[2].result) || h < 0 || w < 0 ||
            !within(cell_of(i % kSegment, across), kBandCells)) {
          continue;
        }
        sum += widen(slice_of(own_.source, a_.all.source, segment.sample,
                              slice)[h * a_.all.source.along[1] + w]) *
               widen(slice_of(own_.result, a_.all.result, segment.sample,
                              segment.slice)[row * a_.all.result.along[1] + column]);
      }
    }
    return sum;
  }

  DNNSHIM_SHARED void publish(const Sums& sums) const {
    constexpr int kPitch = kBandCells + 1;
    const int lane = thread_index() % 32;
    float* const matrices = in_shared<float>(thread_index() / 32 * kDown * kBandMatrixBytes);
    DNNSHIM_UNROLL
    for (int i = 0; i < kDown * kBandPack * 4; ++i) {
      const int k = i / 4 / kBandPack, in_pack = i / 4 % kBandPack;
      const int result = lane / 4 * 2 + i % 4 / 2,
                cell = (lane % 4 * 2 + i % 2) * kBandPack + in_pack;
      matrices[(k * kSegment + result) * kPitch + cell] = sums[k][in_pack][i % 4];
    }
    __syncthreads();
    if (channel_ >= a_.all.channels) return;
    const int columns = a_.axes[2].size;
    const int first_tap = (deep_ * a_.axes[1].size + tap_) * columns;
    float* const partials =
        a_.all.partials +
        ((int64_t{part_} * a_.steps.value + step_) * a_.all.channels + channel_) * a_.all.taps +
        first_tap;
    DNNSHIM_ROLLED
    for (int tap = lane; tap < least(int{kDown}, a_.axes[1].size - tap_) * columns; tap += 32) {
      int k = tap;
      const int across = a_.filter_columns.peel(k);
      float total = 0;
      DNNSHIM_BY_FOUR
      for (int result = 0; result < kSegment; ++result) {
        const int cell = cell_of(result, across);
        if (within(cell, kBandCells)) total += matrices[(k * kSegment + result) * kPitch + cell];
      }
      // Past the edge dy reads as 0, which times an infinite x would spoil taps that do not read
      // it.
      partials[tap] = total - total == 0 ? total : one_by_one(tap_ + k, across);
    }
  }

  const BandArgs& a_;
  int channel_, step_, tap_, deep_, part_;
  BandChannel<T> own_;
  int first_, last_;  // segments
};

}  // namespace dnnshim::impl::tuned
