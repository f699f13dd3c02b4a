// The window that slides down a thread's strip.
#pragma once

#include "engines/tuned/volume.cuh"

namespace dnnshim::impl::tuned {

struct Job {
  int sample, channel, slice;
  int first, last;  // units down
  int strip;
};

// Calls visit(unit, rows) for units [first, last), rounded up to kAtOnce, with the kWindow rows
// from unit * kStride + offset on. read(rows, row) fetches each row once, many at a time.
template <class Cell, int kWindow, int kStride, int kColumns, int kAtOnce, class Read, class Visit>
DNNSHIM_SHARED void slide(int first, int last, int offset, const Read& read, const Visit& visit) {
  constexpr int kKept = kWindow - kStride;
  Cell rows[kWindow][kColumns];
  if constexpr (kKept > 0) {
    Cell top[kKept][kColumns];
    read(top, first * kStride + offset);
    DNNSHIM_UNROLL
    for (int i = 0; i < kKept * kColumns; ++i) {
      rows[kStride + i / kColumns][i % kColumns] = top[i / kColumns][i % kColumns];
    }
  }
  DNNSHIM_ROLLED
  for (int unit = first; unit < last; unit += kAtOnce) {
    Cell fresh[kAtOnce * kStride][kColumns];
    read(fresh, unit * kStride + offset + kKept);
    DNNSHIM_UNROLL
    for (int step = 0; step < kAtOnce; ++step) {
      DNNSHIM_UNROLL
      for (int r = 0; r < kWindow; ++r) {
        DNNSHIM_UNROLL
        for (int c = 0; c < kColumns; ++c) {
          rows[r][c] = r < kKept ? rows[(r + kStride) % kWindow][c]
                                 : fresh[step * kStride + most(r - kKept, 0)][c];
        }
      }
      visit(unit + step, rows);
    }
  }
}

// The shape of a job, for a window of kWindow x kWindow cells.
template <Stencil kStencil, int kWindow, int kStride, class Data>
struct Strip {
  using Cell = typename Data::Cell;
  static constexpr int kAtOnce = patch_of(kStencil, kWindow, kStride, Data::kStaged).rows;
  static constexpr int kUnits = patch_of(kStencil, kWindow, kStride, Data::kStaged).columns;
  static constexpr int kInputs = (kUnits - 1) * kStride + kWindow;
  // Backwards: the earlier windows that reach into a unit, and the cells across the strip.
  static constexpr int kEarlier = (kWindow - 1) / kStride;
  static constexpr int kCells = kUnits * kStride;

  static DNNSHIM_SHARED int first_input(const StencilArgs& a, const Job& job) {
    return job.strip * kCells - a.w.pad_before;
  }
  static DNNSHIM_SHARED int first_window(const StencilArgs& a, const Job& job) {
    return job.strip * kUnits + a.origin_w - kEarlier;
  }

  template <class Read, class Visit>
  static DNNSHIM_SHARED void forwards(const StencilArgs& a, const Job& job, const Read& read,
                                      const Visit& visit) {
    slide<Cell, kWindow, kStride, kInputs, kAtOnce>(job.first, job.last, -a.h.pad_before, read,
                                                    visit);
  }

  // Each cell gathers weigh(gradient, tap down, tap across, lane) from the windows that hold it.
  template <class Read, class Weigh>
  static DNNSHIM_SHARED void backwards(const StencilArgs& a, const Job& job, const Data& dx,
                                       const Cell* bias, const Read& read, const Weigh& weigh) {
    const auto visit = [&](int unit, const auto& dy) {
      DNNSHIM_UNROLL
      for (int r = 0; r < kStride; ++r) {
        Cell cells[kCells];
        DNNSHIM_UNROLL
        for (int i = 0; i < kCells * Data::kLanes; ++i) {
          const int c = i / Data::kLanes;
          const int lane = i % Data::kLanes;
          float sum = -0.0F;
          DNNSHIM_UNROLL
          for (int down = r; down < kWindow; down += kStride) {
            DNNSHIM_UNROLL
            for (int across = c % kStride; across < kWindow; across += kStride) {
              const int window = kEarlier + c / kStride - across / kStride;
              sum += weigh(dy[kEarlier - down / kStride][window][lane], down, across, lane);
            }
          }
          cells[c][lane] = sum;
        }
        dx.write(a, cells, job.slice, unit * kStride + r - a.phase_h,
                 job.strip * kCells - a.phase_w, bias);
      }
    };
    slide<Cell, kEarlier + 1, 1, kEarlier + kUnits, kAtOnce>(job.first, job.last,
                                                             a.origin_h - kEarlier, read, visit);
  }
};

}  // namespace dnnshim::impl::tuned
