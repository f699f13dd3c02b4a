// Pooling with the window of the last two axes compiled in. A third axis is a loop round the reads.
#pragma once

#include "engines/tuned/pool_any.cuh"

namespace dnnshim::impl::tuned {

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
  const Span slices = Data::kDeep ? a.d.cells(job.slice) : Span{0, 1};
  const float deep = Data::kDeep ? a.d.divisor(job.slice) : 1;
  float counts[Shape::kUnits];
  DNNSHIM_UNROLL
  for (int u = 0; u < Shape::kUnits; ++u) {
    counts[u] = deep * a.w.divisor(job.strip * Shape::kUnits + u);
  }
  const auto read = [&](auto& cells, int row) {
    over_slices<kMaximum>(cells, slices, [&](auto& some, int slice) {
      x.read(some, slice, row, left, kMaximum);
      if (kMaximum && a.skip_nan) drop_nan(some);
    });
  };
  Shape::forwards(a, job, read, [&](int oh, const auto& rows) {
    const float down = a.h.divisor(oh);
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

template <bool kMaximum, int kWindow, int kStride, class Data>
struct Pooling {
  static constexpr Stencil kStencil = kMaximum ? Stencil::maximum : Stencil::average;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& x, const Data&,
                                 const Data& y) {
    if constexpr (kWindow == 0) {
      pool_any<kMaximum>(a, job, x, y);
    } else {
      pool<kMaximum, kWindow, kStride>(a, job, x, y);
    }
  }
};
template <int kWindow, int kStride, class Data>
using Average = Pooling<false, kWindow, kStride, Data>;
template <int kWindow, int kStride, class Data>
using Maximum = Pooling<true, kWindow, kStride, Data>;

template <int kWindow, int kStride, class Data>
struct AverageGradient {
  static constexpr Stencil kStencil = Stencil::average_dx;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& dy, const Data&,
                                 const Data& dx) {
    if constexpr (kWindow == 0) {
      pool_any_dx<false>(a, job, dy, dx);
    } else {
      using Shape = Strip<kStencil, kWindow, kStride, Data>;
      const int left = Shape::first_window(a, job);
      const Span slices = Data::kDeep ? a.d.over(job.slice) : Span{0, 1};
      const auto read = [&](auto& cells, int row) {
        over_slices<false>(cells, slices, [&](auto& some, int slice) {
          dy.read(some, slice, row, left);
          share_out(a, some, Data::kDeep ? a.d.divisor(slice) : 1, row, left);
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
      const float count =
          deep * a.w.divisor(column + i % kColumns) * a.h.divisor(row + i / kColumns);
      DNNSHIM_UNROLL
      for (int lane = 0; lane < Data::kLanes; ++lane) {
        float& value = cells[i / kColumns][i % kColumns][lane];
        value = __fdividef(value, count);
      }
    }
  }
};

}  // namespace dnnshim::impl::tuned
