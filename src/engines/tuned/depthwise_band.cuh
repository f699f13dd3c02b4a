// Depthwise convolution as products with band matrices.
#pragma once

#include "engines/tuned/depthwise_band_rows.cuh"
#include "engines/tuned/epilogue.cuh"
#include "engines/tuned/matrix.cuh"

namespace dnnshim::impl::tuned {

// Offsets into shared memory are small, and 64-bit products would cost instructions.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

// kDown rows of the filter are taken at once. Only with 1 may rows start and end inside a pack.
template <class T, int kDown>
class BandFilter {
 public:
  static DNNSHIM_SHARED void run(const BandArgs& a) {
    int channel = block_index();
    const int part = a.parts.peel(channel);
    const BandFilter block(a, channel);
    const int last = least(a.count, (part + 1) * a.per_part);
    DNNSHIM_ROLLED
    for (int first = part * a.per_part + thread_index() / 32 * kBandSegments; first < last;
         first += kBandThreads / 32 * kBandSegments) {
      Sums sums = {};
      // In an order that leaves each store with four neighbouring segments.
      const int group = thread_index() % 32 / 4;
      block.add(Segment(a, first + group / 2 + group % 2 * 4), sums);
      block.store(first + thread_index() % 4, sums);
    }
  }

 private:
  using Sums = float[kBandRows][4];
  using Cells = Pack<T, kBandPack>;
  static constexpr int kRowsRead = kBandRows + kDown - 1;

  using Segment = BandSegment;

  DNNSHIM_SHARED BandFilter(const BandArgs& a, int channel)
      : a_(a),
        own_(a, channel),
        filter_(static_cast<T*>(a.all.filter.data) + channel * a.all.filter.c),
        bias_(a.all.bias != nullptr
                  ? widen(static_cast<const T*>(a.all.bias)[channel * a.all.bias_c])
                  : 0) {
    const FilterAxis& axis = a.axes[2];
    fill_table(own_.first_cell * axis.down.value + axis.pad -
               (own_.first_result + kSegment - 1) * axis.up);
    __syncthreads();
  }

  // Entry k * down + (15 - r) * up holds the weights of cells k and k + 1 for result r.
  DNNSHIM_SHARED void fill_table(int origin) const {
    const Operand& filter = a_.all.filter;
    DNNSHIM_BY_TWO
    for (int i = thread_index(); i < a_.table_size; i += kBandThreads) {
      int slice = i;
      const int entry = a_.table_width.peel(slice);
      const int row = a_.filter_rows.peel(slice);
      const auto weight = [&](int tap) -> uint32_t {
        if (tap < 0 || a_.dilation.peel(tap) != 0 || tap >= a_.axes[2].size) return 0;
        return filter_[slice * filter.along[0] + row * filter.along[1] + tap * filter.along[2]]
            .bits;
      };
      in_shared<uint32_t>(0)[i] =
          weight(origin + entry) | weight(origin + entry + a_.axes[2].down.value) << 16;
    }
  }

  DNNSHIM_SHARED void add(const Segment& segment, Sums& sums) const {
    const FilterAxis& rows = a_.axes[1];
    const int up = a_.axes[2].up, down = a_.axes[2].down.value;
    const int quarter = thread_index() % 4 * kBandPack;
    const uint32_t* const table =
        in_shared<uint32_t>(0) + quarter * down + (kSegment - 1 - thread_index() % 32 / 4 * 2) * up;
    const int left = own_.first_cell + segment.index * a_.advance + quarter;
    DNNSHIM_ROLLED
    for (int deep = 0; deep < a_.axes[0].size; ++deep) {
      const int slice = segment.exists ? a_.axes[0].source_of(segment.slice, deep) : -1;
      T* const start =
          own_.source + segment.sample * a_.all.source.n + slice * a_.all.source.along[0];
      DNNSHIM_ROLLED
      for (int tap = 0; tap < rows.size; tap += kDown) {
        const int taps = rows.size - tap;
        const int first = segment.row + tap * rows.dilation - rows.pad;
        const int limit = least(rows.source, first + (kBandRows + taps - 1) * rows.dilation);
        DNNSHIM_ROLLED
        for (int step = 0; step < own_.cells; step += kSegment) {
          Cells cells[kRowsRead];
          BandRows{first, rows.dilation, slice < 0 ? 0 : most(limit, 0), a_.all.source.along[1],
                   a_.axes[2].source}
              .read<kDown == 1>(start, left + step, cells);
          const uint32_t* pairs =
              table + (deep * rows.size + tap) * a_.table_width.value + step * down;
          DNNSHIM_UNROLL
          for (int k = 0; k < kDown; ++k, pairs += a_.table_width.value) {
            if (k > 0 && k >= taps) break;
            const uint32_t band[] = {pairs[0], pairs[-up], pairs[2 * down], pairs[2 * down - up]};
            DNNSHIM_UNROLL
            for (int r = 0; r < kBandRows; ++r) add_matrix_product(band, cells[r + k], sums[r]);
          }
        }
      }
    }
  }

  DNNSHIM_SHARED float one_by_one(const Segment& segment, int row, int column) const {
    const int(&along)[3] = a_.all.source.along;
    const int(&taps)[3] = a_.all.filter.along;
    float sum = 0;
    DNNSHIM_ROLLED
    for (int i = 0; i < a_.axes[0].size * a_.axes[1].size; ++i) {
      int deep = i;
      const int down = a_.filter_rows.peel(deep);
      const int d = a_.axes[0].source_of(segment.slice, deep), h = a_.axes[1].source_of(row, down);
      DNNSHIM_ROLLED
      for (int across = 0; d >= 0 && h >= 0 && across < a_.axes[2].size; ++across) {
        const int w = a_.axes[2].source_of(column, across);
        if (w < 0) continue;
        sum +=
            widen(
                own_.source[segment.sample * a_.all.source.n + (d * along[0] + h * along[1] + w)]) *
            widen(filter_[deep * taps[0] + down * taps[1] + across * taps[2]]);
      }
    }
    return sum;
  }

  // This thread has two neighbouring results in each row of two segments.
  DNNSHIM_SHARED void store(int number, const Sums& sums) const {
    const Epilogue epilogue{a_.all.beta, a_.all.floor};
    const auto scaled = [&](float sum) { return sum * a_.all.alpha + bias_; };
    const int columns = a_.axes[2].result, apart = a_.axes[1].dilation;
    const int step = apart * a_.all.result.along[1];
    DNNSHIM_UNROLL
    for (int which = 0; which < 2; ++which) {
      const Segment segment(a_, number + 4 * which);
      const int column = own_.first_result + segment.index * kSegment + thread_index() % 32 / 4 * 2;
      if (!segment.exists || column >= columns) continue;
      const int rows = a_.phases.divide(most(a_.axes[1].result - segment.row, 0) + apart - 1);
      T* const top =
          own_.result + segment.sample * a_.all.result.n +
          (segment.slice * a_.all.result.along[0] + segment.row * a_.all.result.along[1] + column);
      float probe = 0;
      DNNSHIM_UNROLL
      for (int r = 0; r < kBandRows; ++r) probe += sums[r][which] + sums[r][which + 2];
      if (probe - probe != 0) {
        // An infinite cell times the zeros of the band would spoil results that do not read it.
        DNNSHIM_ROLLED
        for (int i = 0; i < 2 * least(rows, int{kBandRows}); ++i) {
          if (!within(column + i % 2, columns)) continue;
          const float sum = one_by_one(segment, segment.row + i / 2 * apart, column + i % 2);
          epilogue.blend(top + i / 2 * step + i % 2, Floats<1>{{scaled(sum)}});
        }
        continue;
      }
      epilogue.with_store([&](const auto& put) {
        const bool single = kDown == 1 && (column < 0 || column + 1 == columns);
        T* to = next_at(top, column < 0 ? 1 : 0);
        DNNSHIM_UNROLL
        for (int r = 0; r < kBandRows; ++r, to = next_at(to, step)) {
          const Floats<2> pair{{scaled(sums[r][which]), scaled(sums[r][which + 2])}};
          put(r < rows && !single, to, pair);
          if (kDown == 1) put(r < rows && single, to, Floats<1>{{column < 0 ? pair[1] : pair[0]}});
        }
      });
    }
  }

  const BandArgs& a_;
  BandChannel<T> own_;
  T* filter_;
  float bias_;
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace dnnshim::impl::tuned
