// Where the segments of the band kernels lie, and how their rows are read.
#pragma once

#include "engines/tuned/access.cuh"
#include "engines/tuned/depthwise_band_args.h"

namespace dnnshim::impl::tuned {

struct BandSegment {
  int sample, slice, row, index;
  bool exists;

  DNNSHIM_SHARED BandSegment(const BandArgs& a, int number)
      : sample(number), exists(number < a.count) {
    index = a.segments.peel(sample);
    row = a.phases.peel(sample);
    row += a.groups.peel(sample) * kBandRows * a.phases.value;
    slice = a.slices.peel(sample);
  }
};

// Segments start where a channel's results, and the cells that they read, are aligned.
template <class T>
struct BandChannel {
  T *source, *result;
  int first_result, first_cell;
  int cells;  // that a segment reads

  DNNSHIM_SHARED BandChannel(const BandArgs& a, int channel)
      : source(static_cast<T*>(a.all.source.data) + channel * a.all.source.c),
        result(static_cast<T*>(a.all.result.data) + channel * a.all.result.c),
        first_result(-static_cast<int>(channel * a.all.result.c & 1)) {
    const FilterAxis& axis = a.axes[2];
    const int lowest = first_result * axis.up - axis.pad;
    const int highest = lowest + (kSegment - 1) * axis.up + (axis.size - 1) * axis.dilation;
    first_cell = lowest >> axis.down.shift;
    first_cell -= static_cast<int>((first_cell + channel * a.all.source.c) & (kBandPack - 1));
    cells = (highest >> axis.down.shift) - first_cell + 1;
  }
};

// Rows first + i * apart of a slice, which has `columns`. Those outside [0, limit) read as 0.
struct BandRows {
  int first, apart, limit, stride, columns;

  // Only if kRagged may a row start or end inside a pack.
  template <bool kRagged, class T, int kLanes, int kRows>
  DNNSHIM_SHARED void read(T* slice, int column, Pack<T, kLanes> (&packs)[kRows]) const {
    const auto over_rows = [&](int at, int rows, const auto& visit) {
      T* address = next_at(slice, first * stride + at);
      DNNSHIM_UNROLL
      for (int i = 0; i < kRows; ++i, address = next_at(address, apart * stride))
        visit(within(first + i * apart, rows), reinterpret_cast<char*>(address), packs[i]);
    };
    const bool whole = column >= 0 && column + kLanes <= columns;
    over_rows(column, whole ? limit : 0, [](bool exists, char* address, Pack<T, kLanes>& pack) {
      pack = {};
      load_if(exists, address, pack);
    });
    if constexpr (kRagged) {
      DNNSHIM_ROLLED
      for (int at = most(column, 0); !whole && at < least(column + kLanes, columns); ++at) {
        over_rows(at, limit,
                  [shift = 16 * (at - column)](bool exists, char* address, Pack<T, kLanes>& pack) {
                    Pack<T, 1> cell{};
                    load_if(exists, address, cell);
                    DNNSHIM_UNROLL
                    for (int i = 0; i < kLanes / 2; ++i)
                      pack.word[i] |=
                          static_cast<uint32_t>(uint64_t{cell.word[0]} << shift >> 32 * i);
                  });
      }
    }
  }
};

}  // namespace dnnshim::impl::tuned
