// The gradient of max pooling. Each thread finds the maxima of the windows over its own cells, so
// it needs no atomics and no saved indices.
#pragma once

#include "engines/tuned/pool_windows.cuh"

namespace dnnshim::impl::tuned {

template <int kWindow, int kStride, class Data>
struct MaximumGradient {
  static constexpr Stencil kStencil = Stencil::maximum_dx;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& dy,
                                 const Data& x, const Data& dx) {
    if constexpr (kWindow == 0) {
      pool_any_dx<true>(a, job, dy, dx);
    } else {
      scatter(a, job, dy, x, dx);
    }
  }

  // Goes down the windows that touch the strip, adding each gradient to rows that wait in
  // registers.
  static DNNSHIM_SHARED void scatter(const StencilArgs& a, const Job& job, const Data& dy,
                                     const Data& x, const Data& dx) {
    using Shape = Strip<kStencil, kWindow, kStride, Data>;
    using Cell = typename Data::Cell;
    constexpr int kWindows = Shape::kEarlier + Shape::kUnits;
    constexpr int kInputs = (kWindows - 1) * kStride + kWindow;
    const int first_window = Shape::first_window(a, job);
    const int left = first_window * kStride - a.w.pad_before;
    const Span readers = Data::kDeep ? a.d.over(job.slice) : Span{0, 1};
    Cell waiting[kWindow][Shape::kCells] = {};

    const auto add = [&](int window, int tap, int lane, float gradient) {
      const int cell = (window - Shape::kEarlier) * kStride + tap % kWindow;
      if (cell >= 0 && cell < Shape::kCells) waiting[tap / kWindow][cell][lane] += gradient;
    };
    // Adds the gradients of the windows in which no other slice wins. False if one has a NaN.
    const auto add_unless_beaten = [&](int od, int oh, const Cell* peaks, Cell* sums) {
      Cell own[1][kWindows];
      dy.read(own, od, oh, first_window);
      bool numbers = true;
      const Span slices = a.d.cells(od);
      DNNSHIM_ROLLED
      for (int slice = slices.first; slice < slices.last; ++slice) {
        if (slice == job.slice) continue;
        Cell rows[kWindow][kInputs];
        x.read(rows, slice, oh * kStride - a.h.pad_before, left, true);
        DNNSHIM_UNROLL
        for (int i = 0; i < kWindows * Data::kLanes; ++i) {
          const float rival =
              over_window<true, kWindow>(rows, i / Data::kLanes * kStride, i % Data::kLanes);
          const float peak = peaks[i / Data::kLanes][i % Data::kLanes];
          numbers &= rival == rival;
          if (slice < job.slice ? rival >= peak : rival > peak) value_at(own, i) = 0;
        }
      }
      DNNSHIM_UNROLL
      for (int i = 0; i < kWindows * Data::kLanes; ++i)
        sums[i / Data::kLanes][i % Data::kLanes] += value_at(own, i);
      return numbers;
    };
    // For NaN, and for -inf, which the padding would tie with.
    const auto with_care = [&](int oh) {
      DNNSHIM_ROLLED
      for (int i = 0; i < readers.size() * kWindows * Data::kLanes; ++i) {
        const int od = readers.first + i / (kWindows * Data::kLanes);
        const int ow = first_window + i / Data::kLanes % kWindows;
        if (!dy.has(oh, ow)) continue;
        const int winner = winner_of(a, x, od, oh, ow, i % Data::kLanes);
        const float gradient = widen(dy.at(od, oh, ow)[i % Data::kLanes]);
        DNNSHIM_UNROLL
        for (int j = 0; j < kWindow * Shape::kCells * Data::kLanes; ++j) {
          const int r = j / Data::kLanes / Shape::kCells;
          const int c = j / Data::kLanes % Shape::kCells;
          const int row = a.h.start(oh) + r;
          const int column = job.strip * Shape::kCells - a.phase_w + c;
          const bool wins = j % Data::kLanes == i % Data::kLanes && x.has(row, column) &&
                            winner == cell_number(a, job.slice, row, column);
          waiting[r][c][j % Data::kLanes] += wins ? gradient : 0;
        }
      }
    };

    const auto read = [&](auto& cells, int row) { x.read(cells, job.slice, row, left, true); };
    const auto visit = [&](int unit, const auto& rows) {
      const int oh = unit + a.origin_h;
      Cell gradients[1][kWindows] = {};
      if (!Data::kDeep) dy.read(gradients, 0, oh, first_window);
      Cell peaks[kWindows];
      bool simple = true;
      DNNSHIM_UNROLL
      for (int i = 0; i < kWindows * Data::kLanes; ++i) {
        const int window = i / Data::kLanes;
        const float peak = over_window<true, kWindow>(rows, window * kStride, i % Data::kLanes);
        peaks[window][i % Data::kLanes] = peak;
        const bool absent = !dy.has(oh, first_window + window);
        simple &= (peak > minus_infinity()) | absent;
      }
      DNNSHIM_ROLLED
      for (int od = readers.first; Data::kDeep && od < readers.last; ++od) {
        simple &= add_unless_beaten(od, oh, peaks, gradients[0]);
      }
      if (simple) {
        DNNSHIM_UNROLL
        for (int i = 0; i < kWindows * Data::kLanes; ++i) {
          const int window = i / Data::kLanes;
          const int lane = i % Data::kLanes;
          float unspent = gradients[0][window][lane];
          DNNSHIM_UNROLL
          for (int tap = 0; tap < kWindow * kWindow; ++tap) {
            if (rows[tap / kWindow][window * kStride + tap % kWindow][lane] !=
                peaks[window][lane]) {
              continue;
            }
            add(window, tap, lane, unspent);
            unspent = 0;
          }
        }
      } else {
        with_care(oh);
      }
      DNNSHIM_UNROLL
      for (int r = 0; r < kWindow; ++r) {
        if (r < kStride && unit >= job.first) {
          dx.write(a, waiting[r], job.slice, unit * kStride + r - a.phase_h,
                   job.strip * Shape::kCells - a.phase_w);
        }
        DNNSHIM_UNROLL
        for (int c = 0; c < Shape::kCells; ++c) {
          waiting[r][c] =
              r + kStride < kWindow ? waiting[(r + kStride) % kWindow][c] : Cell::all(0);
        }
      }
    };
    // Windows before the first add nothing.
    const int first = least(most(job.first - Shape::kEarlier, -a.origin_h), job.first);
    slide<Cell, kWindow, kStride, kInputs, 1>(first, job.last, -a.phase_h, read, visit);
  }
};

}  // namespace dnnshim::impl::tuned
