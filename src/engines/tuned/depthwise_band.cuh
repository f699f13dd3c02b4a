// Depthwise convolution as products with band matrices.
#pragma once

#include <type_traits>

#include "engines/tuned/depthwise_band_args.h"
#include "engines/tuned/epilogue.cuh"

namespace dnnshim::impl::tuned {

// Adds a 16 x 16 matrix times a 16 x 8 one. Thread 4 * g + t of the warp holds columns 4 * t to
// 4 * t + 3 of rows g and g + 8 of the first, as the words {g, g + 8, g, g + 8}, and those rows of
// column g of the second. It gets columns 2 * t and 2 * t + 1 of rows g and g + 8.
template <class T>
DNNSHIM_SHARED void add_matrix_product(const uint32_t (&left)[4], const Pack<T, 4>& right,
                                       float (&sums)[4]) {
#if DNNSHIM_AMPERE
#define DNNSHIM_MMA(type)                                                           \
  asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type                        \
      ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"        \
      : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                  \
      : "r"(left[0]), "r"(left[1]), "r"(left[2]), "r"(left[3]), "r"(right.word[0]), \
        "r"(right.word[1]))
  if constexpr (std::is_same_v<T, f16>) {
    DNNSHIM_MMA("f16");
  } else {
    DNNSHIM_MMA("bf16");
  }
#undef DNNSHIM_MMA
#elif !defined(__CUDACC__)
  struct Share {
    Floats<4> rows[2], column;
  } all[32];
  const Share own{
      {Pack<T, 4>{{left[0], left[2]}}.floats(), Pack<T, 4>{{left[1], left[3]}}.floats()},
      right.floats()};
  gather_in_warp(&own, all, sizeof own);
  const int lane = thread_index() % 32;
  for (int i = 0; i < 4; ++i) {
    for (int k = 0; k < 16; ++k) {
      sums[i] += all[lane / 4 * 4 + k / 4].rows[i / 2][k % 4] *
                 all[(lane % 4 * 2 + i % 2) * 4 + k / 4].column[k % 4];
    }
  }
#endif
}

// kDown rows of the filter are taken at once. Only with 1 may rows start and end inside a pack.
template <class T, int kDown>
class BandFilter {
 public:
  static DNNSHIM_SHARED void run(const BandArgs& a) {
    int channel = block_index();
    const int part = a.parts.peel(channel);
    const BandFilter block(a, channel);
    const int last = least(a.count, (part + 1) * a.per_block);
    DNNSHIM_ROLLED
    for (int first = part * a.per_block + thread_index() / 32 * kBandSegments; first < last;
         first += kBandThreads / 32 * kBandSegments) {
      Sums sums = {};
      block.add(Segment(a, first + thread_index() % 32 / 4), sums);
      block.store(first + thread_index() % 4 * 2, sums);
    }
  }

 private:
  using Sums = float[kBandRows][4];
  using Cells = Pack<T, kBandPack>;
  static constexpr int kRowsRead = kBandRows + kDown - 1;

  struct Segment {
    int sample, slice, row, index;
    bool exists;

    DNNSHIM_SHARED Segment(const BandArgs& a, int number)
        : sample(number), exists(number < a.count) {
      index = a.segments.peel(sample);
      row = kDown > 1 ? a.phases.peel(sample) : 0;
      row += a.groups.peel(sample) * kBandRows * a.phases.value;
      slice = a.slices.peel(sample);
    }
  };

  // Segments start where this channel's results, and the cells that they read, are aligned.
  DNNSHIM_SHARED BandFilter(const BandArgs& a, int channel)
      : a_(a),
        source_(static_cast<T*>(a.all.source.data) + channel * a.all.source.c),
        result_(static_cast<T*>(a.all.result.data) + channel * a.all.result.c),
        filter_(static_cast<T*>(a.all.filter.data) + channel * a.all.filter.c),
        bias_(a.all.bias != nullptr
                  ? widen(static_cast<const T*>(a.all.bias)[channel * a.all.bias_c])
                  : 0),
        first_result_(-static_cast<int>(channel * a.all.result.c & 1)) {
    const FilterAxis& axis = a.axes[2];
    const int lowest = first_result_ * axis.up - axis.pad;
    const int highest = lowest + (kSegment - 1) * axis.up + (axis.size - 1) * axis.dilation;
    first_cell_ = lowest >> axis.down.shift;
    first_cell_ -= static_cast<int>((first_cell_ + channel * a.all.source.c) & (kBandPack - 1));
    steps_ = ((highest >> axis.down.shift) - first_cell_) / kSegment + 1;
    fill_table(first_cell_ * axis.down.value - lowest - (kSegment - 1) * axis.up);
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

  // Rows first + i * dilation of a column of packs, with 0 for those outside [0, limit).
  DNNSHIM_SHARED void read(T* start, int column, int first, int limit,
                           Cells (&cells)[kRowsRead]) const {
    const int columns = a_.axes[2].source, apart = a_.axes[1].dilation;
    const auto over_rows = [&](int at, int rows, const auto& visit) {
      T* address = next_at(start, first * a_.all.source.along[1] + at);
      DNNSHIM_UNROLL
      for (int i = 0; i < kRowsRead;
           ++i, address = next_at(address, apart * a_.all.source.along[1]))
        visit(within(first + i * apart, rows), reinterpret_cast<char*>(address), cells[i]);
    };
    const bool whole = column >= 0 && column + kBandPack <= columns;
    over_rows(column, whole ? limit : 0,
              [](bool exists, char* address, Cells& pack) { load_if(exists, address, pack); });
    if constexpr (kDown == 1) {
      DNNSHIM_ROLLED
      for (int at = most(column, 0); !whole && at < least(column + kBandPack, columns); ++at) {
        over_rows(at, limit, [shift = 16 * (at - column)](bool exists, char* address, Cells& pack) {
          Pack<T, 1> cell{};
          load_if(exists, address, cell);
          const uint64_t bits = uint64_t{cell.word[0]} << shift;
          pack = {{pack.word[0] | static_cast<uint32_t>(bits),
                   pack.word[1] | static_cast<uint32_t>(bits >> 32)}};
        });
      }
    }
  }

  DNNSHIM_SHARED void add(const Segment& segment, Sums& sums) const {
    const FilterAxis& rows = a_.axes[1];
    const int up = a_.axes[2].up, down = a_.axes[2].down.value;
    const int quarter = thread_index() % 4 * kBandPack;
    const uint32_t* const table =
        in_shared<uint32_t>(0) + quarter * down + (kSegment - 1 - thread_index() % 32 / 4 * 2) * up;
    const int left = first_cell_ + segment.index * a_.advance + quarter;
    DNNSHIM_ROLLED
    for (int deep = 0; deep < a_.axes[0].size; ++deep) {
      const int slice = segment.exists ? a_.axes[0].source_of(segment.slice, deep) : -1;
      T* const start = source_ + segment.sample * a_.all.source.n + slice * a_.all.source.along[0];
      DNNSHIM_ROLLED
      for (int tap = 0; tap < rows.size; tap += kDown) {
        const int taps = rows.size - tap;
        const int first = segment.row + tap * rows.dilation - rows.pad;
        const int limit = least(rows.source, first + (kBandRows + taps - 1) * rows.dilation);
        DNNSHIM_ROLLED
        for (int step = 0; step < steps_ * kSegment; step += kSegment) {
          Cells cells[kRowsRead] = {};
          read(start, left + step, first, slice < 0 ? 0 : most(limit, 0), cells);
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
            widen(source_[segment.sample * a_.all.source.n + (d * along[0] + h * along[1] + w)]) *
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
      const Segment segment(a_, number + which);
      const int column = first_result_ + segment.index * kSegment + thread_index() % 32 / 4 * 2;
      if (!segment.exists || column >= columns) continue;
      const int rows = a_.phases.divide(most(a_.axes[1].result - segment.row, 0) + apart - 1);
      T* const top =
          result_ + segment.sample * a_.all.result.n +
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
  T *source_, *result_, *filter_;
  float bias_;
  int first_result_, first_cell_;
  int steps_;  // of a segment's length, that cover what it reads
};

}  // namespace dnnshim::impl::tuned
