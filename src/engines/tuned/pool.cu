// Pooling with the window of the last two axes compiled in. A third axis is a loop round the reads.
// Gradients are gathered per cell, so they need no atomics and always repeat.
#include "engines/tuned/pool_any.cuh"
#include "engines/tuned/stencil_blocks.cuh"

namespace dnnshim::impl::tuned {

template <int kWindow>
DNNSHIM_SHARED float counted_from(int first, const Span& cells) {
  return static_cast<float>(most(least(first + kWindow, cells.last) - most(first, cells.first), 1));
}

template <int kRows, int kColumns, int kLanes>
DNNSHIM_SHARED float& value_at(Floats<kLanes> (&cells)[kRows][kColumns], int i) {
  return cells[i / kLanes / kColumns][i / kLanes % kColumns][i % kLanes];
}

// Sets `cells` to the sum or the maximum of what read(other, slice) gives over the slices.
template <bool kMaximum, int kRows, int kColumns, int kLanes, class Read>
DNNSHIM_SHARED void over_slices(Floats<kLanes> (&cells)[kRows][kColumns], const Span& slices,
                                const Read& read) {
  constexpr int kCount = kRows * kColumns * kLanes;
  if (slices.first >= slices.last) {
    DNNSHIM_UNROLL
    for (int i = 0; i < kCount; ++i) value_at(cells, i) = kMaximum ? minus_infinity() : 0;
    return;
  }
  read(cells, slices.first);
  DNNSHIM_ROLLED
  for (int slice = slices.first + 1; slice < slices.last; ++slice) {
    Floats<kLanes> other[kRows][kColumns];
    read(other, slice);
    DNNSHIM_UNROLL
    for (int i = 0; i < kCount; ++i) {
      value_at(cells, i) = kMaximum ? strict_max(value_at(cells, i), value_at(other, i))
                                    : value_at(cells, i) + value_at(other, i);
    }
  }
}

template <int kRows, int kColumns, int kLanes>
DNNSHIM_SHARED void drop_nan(Floats<kLanes> (&cells)[kRows][kColumns]) {
  DNNSHIM_UNROLL
  for (int i = 0; i < kRows * kColumns * kLanes; ++i) {
    value_at(cells, i) = fmaxf(value_at(cells, i), minus_infinity());
  }
}

// The sum or the maximum of one of the windows that `rows` holds. Neighbours share their columns.
template <bool kMaximum, int kWindow, class Rows>
DNNSHIM_SHARED float over_window(const Rows& rows, int first_column, int lane) {
  const auto combine = [](float a, float b) { return kMaximum ? strict_max(a, b) : a + b; };
  float total = 0;
  DNNSHIM_UNROLL
  for (int c = first_column; c < first_column + kWindow; ++c) {
    float column = rows[0][c][lane];
    DNNSHIM_UNROLL
    for (int r = 1; r < kWindow; ++r) column = combine(column, rows[r][c][lane]);
    total = c == first_column ? column : combine(total, column);
  }
  return total;
}

template <bool kMaximum, int kWindow, int kStride, class Data>
DNNSHIM_SHARED void pool(const StencilArgs& a, const Job& job, const Data& x, const Data& y) {
  using Shape = Strip<kMaximum ? Stencil::maximum : Stencil::average, kWindow, kStride, Data>;
  const int left = Shape::first_input(a, job);
  const int front = a.d.cell(job.slice, 0);
  const Span slices =
      Data::kDeep ? Span{most(front, 0), least(front + a.d.window, a.d.input)} : Span{0, 1};
  const float deep = Data::kDeep ? counted(a, a.d, job.slice) : 1;
  float counts[Shape::kUnits];
  DNNSHIM_UNROLL
  for (int u = 0; u < Shape::kUnits; ++u) {
    counts[u] = deep * counted_from<kWindow>(left + u * kStride, a.counted_w);
  }
  const auto read = [&](auto& cells, int row) {
    over_slices<kMaximum>(cells, slices, [&](auto& some, int slice) {
      x.read(some, slice, row, left, kMaximum);
      if (kMaximum && a.skip_nan) drop_nan(some);
    });
  };
  Shape::forwards(a, job, read, [&](int oh, const auto& rows) {
    const float down = counted_from<kWindow>(oh * kStride - a.h.pad_before, a.counted_h);
    typename Data::Cell results[Shape::kUnits];
    DNNSHIM_UNROLL
    for (int i = 0; i < Shape::kUnits * Data::kLanes; ++i) {
      const int u = i / Data::kLanes;
      const int lane = i % Data::kLanes;
      float value = over_window<kMaximum, kWindow>(rows, u * kStride, lane);
      if (!kMaximum) value = divided<typename Data::Element>(value, down * counts[u]);
      results[u][lane] = value;
    }
    y.write(a, results, job.slice, oh, job.strip * Shape::kUnits);
  });
}

template <int kWindow, int kStride, class Data>
struct Average {
  static constexpr Stencil kStencil = Stencil::average;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& x, const Data&,
                                 const Data& y) {
    if constexpr (kWindow == 0) {
      pool_any<false>(a, job, x, y);
    } else {
      pool<false, kWindow, kStride>(a, job, x, y);
    }
  }
};

template <int kWindow, int kStride, class Data>
struct Maximum {
  static constexpr Stencil kStencil = Stencil::maximum;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& x, const Data&,
                                 const Data& y) {
    if constexpr (kWindow == 0) {
      pool_any<true>(a, job, x, y);
    } else {
      pool<true, kWindow, kStride>(a, job, x, y);
    }
  }
};

template <int kWindow, int kStride, class Data>
struct AverageGradient {
  static constexpr Stencil kStencil = Stencil::average_dx;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& dy,
                                 const Data& x, const Data& dx) {
    if constexpr (kWindow == 0) {
      pool_any_dx<false>(a, job, dy, x, dx);
    } else {
      using Shape = Strip<kStencil, kWindow, kStride, Data>;
      const int left = Shape::first_window(a, job);
      const Span slices = Data::kDeep ? a.d.outputs_over(job.slice) : Span{0, 1};
      const auto read = [&](auto& cells, int row) {
        over_slices<false>(cells, slices, [&](auto& some, int slice) {
          dy.read(some, slice, row, left);
          share_out(a, some, Data::kDeep ? counted(a, a.d, slice) : 1, row, left);
        });
      };
      Shape::backwards(a, job, dx, nullptr, read, [](float share, int, int, int) { return share; });
    }
  }

  template <int kRows, int kColumns>
  static DNNSHIM_SHARED void share_out(const StencilArgs& a,
                                       typename Data::Cell (&cells)[kRows][kColumns], float deep,
                                       int row, int column) {
    DNNSHIM_UNROLL
    for (int i = 0; i < kRows * kColumns; ++i) {
      const int top = (row + i / kColumns) * kStride - a.h.pad_before;
      const int left = (column + i % kColumns) * kStride - a.w.pad_before;
      const float count =
          deep * counted_from<kWindow>(left, a.counted_w) * counted_from<kWindow>(top, a.counted_h);
      DNNSHIM_UNROLL
      for (int lane = 0; lane < Data::kLanes; ++lane) {
        float& value = cells[i / kColumns][i % kColumns][lane];
        value = __fdividef(value, count);
      }
    }
  }
};

template <int kWindow, int kStride, class Data>
struct MaximumGradient {
  static constexpr Stencil kStencil = Stencil::maximum_dx;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& dy,
                                 const Data& x, const Data& dx) {
    if constexpr (kWindow == 0) {
      pool_any_dx<true>(a, job, dy, x, dx);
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
    const Span readers = Data::kDeep ? a.d.outputs_over(job.slice) : Span{0, 1};
    constexpr bool kFlat = !Data::kDeep;
    Cell waiting[kWindow][Shape::kCells] = {};
    Cell gradients[1][kWindows] = {};

    const auto add = [&](int window, int tap, int lane, float gradient) {
      const int cell = (window - Shape::kEarlier) * kStride + tap % kWindow;
      if (cell >= 0 && cell < Shape::kCells) waiting[tap / kWindow][cell][lane] += gradient;
    };
    // For NaN, for -inf, which the padding would tie with, and for windows several slices deep.
    const auto with_care = [&](int oh) {
      DNNSHIM_ROLLED
      for (int i = 0; i < readers.size() * kWindows * Data::kLanes; ++i) {
        const int od = readers.first + i / (kWindows * Data::kLanes);
        const int ow = first_window + i / Data::kLanes % kWindows;
        if (!dy.has(oh, ow)) continue;
        const Winner winner = winner_of(a, x, od, oh, ow, i % Data::kLanes);
        if (winner.slice != job.slice) continue;
        const float gradient = widen(dy.at(od, oh, ow)[i % Data::kLanes]);
        const int cell = winner.column - left - Shape::kEarlier * kStride;
        if (!within(cell, Shape::kCells)) continue;
        const int target = ((winner.row - a.h.cell(oh, 0)) * Shape::kCells + cell) * Data::kLanes +
                           i % Data::kLanes;
        DNNSHIM_UNROLL
        for (int j = 0; j < kWindow * Shape::kCells * Data::kLanes; ++j) {
          const int place = j / Data::kLanes;
          waiting[place / Shape::kCells][place % Shape::kCells][j % Data::kLanes] +=
              j == target ? gradient : 0;
        }
      }
    };

    const auto read = [&](auto& cells, int row) { x.read(cells, job.slice, row, left, true); };
    const auto visit = [&](int unit, const auto& rows) {
      const int oh = unit + a.origin_h;
      if (kFlat) dy.read(gradients, readers.first, oh, first_window);
      Cell peaks[kWindows];
      bool simple = kFlat;
      DNNSHIM_UNROLL
      for (int i = 0; i < kWindows * Data::kLanes; ++i) {
        const int window = i / Data::kLanes;
        const float peak = over_window<true, kWindow>(rows, window * kStride, i % Data::kLanes);
        peaks[window][i % Data::kLanes] = peak;
        simple &= (peak > minus_infinity()) | !dy.has(oh, first_window + window);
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

#define DNNSHIM_POOL_OP(name, Op, T)                         \
  DNNSHIM_POOL_WINDOWS(DNNSHIM_SINGLE_STENCILS, name, Op, T) \
  DNNSHIM_POOL_WINDOWS(DNNSHIM_PAIRED_STENCIL, name, Op, T)
#define DNNSHIM_POOL_KERNELS(T)                   \
  DNNSHIM_POOL_OP(average, Average, T)            \
  DNNSHIM_POOL_OP(average_dx, AverageGradient, T) \
  DNNSHIM_POOL_OP(maximum, Maximum, T)            \
  DNNSHIM_POOL_OP(maximum_dx, MaximumGradient, T)
DNNSHIM_EACH_TYPE(DNNSHIM_POOL_KERNELS)

}  // namespace dnnshim::impl::tuned
