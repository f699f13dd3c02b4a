// Pooling with a window that is known only at run time. A unit is one cell of the result.
#pragma once

#include "engines/tuned/slide.cuh"

namespace dnnshim::impl::tuned {

// float32 gets the correctly rounded quotient. A half type's rounding hides the difference.
template <class T>
DNNSHIM_SHARED float divided(float sum, float count) {
  return sizeof(T) == 4 ? sum / count : __fdividef(sum, count);
}

DNNSHIM_SHARED int cell_number(const StencilArgs& a, int slice, int row, int column) {
  return (slice * a.h.input + row) * a.w.input + column;
}

// Calls visit(slice, row) for each row of a box.
template <class Visit>
DNNSHIM_SHARED void over_rows(const Span& slices, const Span& rows, const Visit& visit) {
  DNNSHIM_ROLLED
  for (int slice = slices.first; slice < slices.last; ++slice) {
    DNNSHIM_ROLLED
    for (int row = rows.first; row < rows.last; ++row) visit(slice, row);
  }
}

// The number of the first of equal maxima, or -1. A NaN beats everything, unless it is skipped.
template <class Data>
DNNSHIM_SHARED int winner_of(const StencilArgs& a, const Data& x, int od, int oh, int ow,
                             int lane) {
  const Span columns = a.w.cells(ow);
  float best = minus_infinity();
  int winner = -1;
  over_rows(Data::kDeep ? a.d.cells(od) : Span{0, 1}, a.h.cells(oh), [&](int slice, int row) {
    char* const start = x.row_start(slice, row, 0) + lane * Data::kSize;
    DNNSHIM_ROLLED
    for (int column = columns.first; column < columns.last; ++column) {
      const float value = widen(*reinterpret_cast<typename Data::Element*>(x.along(start, column)));
      const bool wins = value != value ? !a.skip_nan : value > best || winner < 0;
      if (!wins) continue;
      best = value;
      winner = cell_number(a, slice, row, column);
    }
  });
  return winner;
}

DNNSHIM_SHARED int* winners_at(const StencilArgs& a, const Job& job, int od, int oh, int ow) {
  const Tensor& t = a.second;
  return static_cast<int*>(t.data) + job.sample * t.n + job.channel * t.c +
         (od * t.d + oh * t.h + ow * t.w);
}

template <int kWindow, int kStride, class Data>
struct Winners {
  static constexpr Stencil kStencil = Stencil::winners;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& x, const Data&,
                                 const Data&) {
    for (int oh = job.first; oh < job.last; ++oh) {
      DNNSHIM_UNROLL
      for (int lane = 0; lane < Data::kLanes; ++lane) {
        winners_at(a, job, job.slice, oh, job.strip)[lane * a.second.c] =
            winner_of(a, x, job.slice, oh, job.strip, lane);
      }
    }
  }
};

template <bool kMaximum, class Data>
DNNSHIM_SHARED void pool_any(const StencilArgs& a, const Job& job, const Data& x, const Data& y) {
  constexpr int kAtOnce = Data::kStaged ? 2 : 4;
  const Span slices = a.d.cells(job.slice);
  const Span columns = a.w.cells(job.strip);
  const float across = a.d.divisor(job.slice) * a.w.divisor(job.strip);
  for (int oh = job.first; oh < job.last; ++oh) {
    typename Data::Cell result[] = {Data::Cell::all(kMaximum ? minus_infinity() : 0)};
    over_rows(slices, a.h.cells(oh), [&](int slice, int row) {
      char* start = x.row_start(slice, row, columns.first);
      DNNSHIM_ROLLED
      for (int left = columns.size(); left > 0; left -= kAtOnce, start = x.along(start, kAtOnce)) {
        DNNSHIM_UNROLL
        for (int i = 0; i < kAtOnce; ++i) {
          const auto cell = x.get_or_blank(x.along(start, i), i < left, kMaximum);
          DNNSHIM_UNROLL
          for (int lane = 0; lane < Data::kLanes; ++lane) {
            float& total = result[0][lane];
            total = !kMaximum    ? total + cell[lane]
                    : a.skip_nan ? fmaxf(total, cell[lane])
                                 : strict_max(total, cell[lane]);
          }
        }
      }
    });
    DNNSHIM_UNROLL
    for (int lane = 0; lane < Data::kLanes && !kMaximum; ++lane) {
      result[0][lane] = divided<typename Data::Element>(result[0][lane], across * a.h.divisor(oh));
    }
    y.write(a, result, job.slice, oh, job.strip);
  }
}

template <bool kMaximum, class Data>
DNNSHIM_SHARED void pool_any_dx(const StencilArgs& a, const Job& job, const Data& dy,
                                const Data& dx) {
  const Span slices = a.d.over(job.slice);
  const Span columns = a.w.over(job.strip);
  for (int row = job.first; row < job.last; ++row) {
    typename Data::Cell result[] = {Data::Cell::all(0)};
    over_rows(slices, a.h.over(row), [&](int od, int oh) {
      const float down = a.d.divisor(od) * a.h.divisor(oh);
      const int* const winners = kMaximum ? winners_at(a, job, od, oh, 0) : nullptr;
      char* const start = dy.row_start(od, oh, 0);
      DNNSHIM_ROLLED
      for (int ow = columns.first; ow < columns.last; ++ow) {
        const auto gradient = dy.get_or_blank(dy.along(start, ow), true, false);
        DNNSHIM_UNROLL
        for (int lane = 0; lane < Data::kLanes; ++lane) {
          if (!kMaximum) {
            result[0][lane] += __fdividef(gradient[lane], down * a.w.divisor(ow));
          } else if (winners[int64_t{ow} * a.second.w + lane * a.second.c] ==
                     cell_number(a, job.slice, row, job.strip)) {
            result[0][lane] += gradient[lane];
          }
        }
      }
    });
    dx.write(a, result, job.slice, row, job.strip);
  }
}

}  // namespace dnnshim::impl::tuned
