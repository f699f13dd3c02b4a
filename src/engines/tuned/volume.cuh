// A thread's view of one channel of one sample, or of two neighbouring channels.
#pragma once

#include "engines/tuned/access.cuh"
#include "engines/tuned/stencil_args.h"

namespace dnnshim::impl::tuned {

// Unless kHasSlices, there is only slice 0.
template <class T, int kChannels, bool kInShared, bool kHasSlices>
struct Volume {
  using Element = T;
  static constexpr int kLanes = kChannels;
  static constexpr bool kStaged = kInShared;
  static constexpr bool kDeep = kHasSlices;
  static constexpr int kSize = sizeof(T);
  using Cell = Floats<kLanes>;
  using Packed = Pack<T, kLanes>;

  char* base;
  int origin;  // staged: the offset of cell 0 in shared memory, which may hold only later rows
  int blank;   // staged: the offset of what stands in for a missing cell, past all others
  const Tensor& t;

  DNNSHIM_SHARED int row_offset(int slice, int row) const {
    return (kDeep ? slice * t.d : 0) + row * t.h;
  }
  DNNSHIM_SHARED char* row_start(int slice, int row, int column) const {
    if (kStaged) return base + (origin + (row_offset(slice, row) + column) * kSize);
    return advanced(base, row_offset(slice, row) + column * t.w, kSize);
  }
  DNNSHIM_SHARED T* at(int slice, int row, int column) const {
    return reinterpret_cast<T*>(row_start(slice, row, column));
  }
  DNNSHIM_SHARED char* along(char* start, int columns) const {
    if (kStaged) return start + int64_t{columns} * kSize;
    return advanced(start, t.w, columns * kSize);
  }
  DNNSHIM_SHARED bool has(int row, int column) const {
    return within(row, t.rows) && within(column, t.columns);
  }
  // 0, or -inf if `lowest`, where there is no cell.
  DNNSHIM_SHARED Cell get_or_blank(char* address, bool exists, bool lowest) const {
    Packed packed = Packed::blank(lowest);
    if (!kStaged) load_if(exists, address, packed);
    if (kStaged && exists) packed = Packed::at(reinterpret_cast<T*>(address));
    return packed.floats();
  }

  template <int kRows, int kColumns>
  DNNSHIM_SHARED void read(Cell (&cells)[kRows][kColumns], int slice, int row, int column,
                           [[maybe_unused]] bool lowest = false) const {
    DNNSHIM_UNROLL
    for (int r = 0; r < kRows; ++r) {
      const bool has_row = within(row + r, t.rows);
      if constexpr (kStaged) {
        // A missing row or column has so large an offset that the blank's is the lesser.
        constexpr unsigned kMissing = 1U << 30;
        const unsigned down = has_row ? origin + row_offset(slice, row + r) * kSize : kMissing;
        DNNSHIM_UNROLL
        for (int c = 0; c < kColumns; ++c) {
          const unsigned across = within(column + c, t.columns) ? (column + c) * kSize : kMissing;
          const unsigned offset = least(down + across, static_cast<unsigned>(blank));
          cells[r][c] = Packed::at(reinterpret_cast<T*>(base + offset)).floats();
        }
      } else {
        char* const start = row_start(slice, row + r, column);
        DNNSHIM_UNROLL
        for (int c = 0; c < kColumns; ++c) {
          cells[r][c] = get_or_blank(c > 0 ? along(start, c) : start,
                                     has_row & within(column + c, t.columns), lowest);
        }
      }
    }
  }

  // Scales the cells that exist and writes them. With a bias comes the activation.
  template <int kColumns>
  DNNSHIM_SHARED void write(const StencilArgs& a, Cell (&cells)[kColumns], int slice, int row,
                            int column, const Cell* bias = nullptr) const {
    char* const start = row_start(slice, row, column);
    const bool has_row = within(row, t.rows);
    DNNSHIM_UNROLL
    for (int i = 0; i < kColumns * kLanes && (bias != nullptr); ++i) {
      cells[i / kLanes][i % kLanes] = cells[i / kLanes][i % kLanes] * a.alpha + (*bias)[i % kLanes];
    }
    if (a.blends) {
      DNNSHIM_UNROLL
      for (int i = 0; i < kColumns; ++i) {
        Packed old = Packed::blank(false);
        if (a.beta != 0 && has(row, column + i))
          old = Packed::at(reinterpret_cast<T*>(along(start, i)));
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
          const float value = cells[i][lane] * (bias != nullptr ? 1 : a.alpha);
          cells[i][lane] = strict_max(value + a.beta * old.floats()[lane], a.floor);
        }
      }
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kColumns; ++i) {
      const Packed packed = Packed::of(cells[i]);
      const bool exists = has_row & within(column + i, t.columns);
      if constexpr (kStaged) {
        store_shared_if(exists, along(start, i), packed);
      } else {
        store_if(exists, along(start, i), packed);
      }
    }
  }
};

}  // namespace dnnshim::impl::tuned
