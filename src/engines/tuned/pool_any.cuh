// Pooling with a window that is known only at run time. A unit is one cell of the result.
#pragma once

#include "engines/tuned/slide.cuh"

namespace dnnshim::impl::tuned {

// float32 gets the correctly rounded quotient. A half type's rounding hides the difference.
template <class T>
DNNSHIM_SHARED float divided(float sum, float count) {
  return sizeof(T) == 4 ? sum / count : __fdividef(sum, count);
}

// At least 1, since a window that counts no cell has a sum of 0.
DNNSHIM_SHARED float counted(const StencilArgs& a, const AxisOf<int>& axis, int o) {
  const Span taps = a.count_pad ? axis.taps_within(o, -axis.pad_before, axis.input + axis.pad_after)
                                : axis.taps(o);
  return static_cast<float>(most(taps.size(), 1));
}

struct Winner {
  float value;
  int slice, row, column;  // slice is -1 if no cell qualifies
};

// The first of equal maxima. A NaN beats everything, unless it is to be skipped.
template <class Data>
DNNSHIM_SHARED Winner winner_of(const StencilArgs& a, const Data& x, int od, int oh, int ow,
                                int lane) {
  const Span ds = Data::kDeep ? a.d.taps(od) : Span{0, 1};
  const Span hs = a.h.taps(oh);
  const Span ws = a.w.taps(ow);
  Winner best{minus_infinity(), -1, 0, 0};
  DNNSHIM_ROLLED
  for (int d = ds.first; d < ds.last; ++d) {
    DNNSHIM_ROLLED
    for (int h = hs.first; h < hs.last; ++h) {
      DNNSHIM_ROLLED
      for (int w = ws.first; w < ws.last; ++w) {
        Winner cell{0, Data::kDeep ? a.d.cell(od, d) : 0, a.h.cell(oh, h), a.w.cell(ow, w)};
        cell.value = widen(x.at(cell.slice, cell.row, cell.column)[lane]);
        const bool is_nan = cell.value != cell.value;
        if (is_nan ? !a.skip_nan : cell.value > best.value || best.slice < 0) best = cell;
      }
    }
  }
  return best;
}

template <bool kMaximum, class Data>
DNNSHIM_SHARED void pool_any(const StencilArgs& a, const Job& job, const Data& x, const Data& y) {
  constexpr int kAtOnce = 8;
  const Span ds = a.d.taps(job.slice);
  const Span ws = a.w.taps(job.strip);
  for (int oh = job.first; oh < job.last; ++oh) {
    const Span hs = a.h.taps(oh);
    typename Data::Cell result[] = {Data::Cell::all(kMaximum ? minus_infinity() : 0)};
    DNNSHIM_ROLLED
    for (int d = ds.first; d < ds.last; ++d) {
      DNNSHIM_ROLLED
      for (int h = hs.first; h < hs.last; ++h) {
        DNNSHIM_ROLLED
        for (int first = ws.first; first < ws.last; first += kAtOnce) {
          char* const start = x.row_start(a.d.cell(job.slice, d), a.h.cell(oh, h), a.w.cell(job.strip, first));
          DNNSHIM_UNROLL
          for (int w = 0; w < kAtOnce; ++w) {
            const auto cell = x.get_or_blank(x.along(start, w * a.w.dilation), first + w < ws.last, kMaximum);
            DNNSHIM_UNROLL
            for (int lane = 0; lane < Data::kLanes; ++lane) {
              float& total = result[0][lane];
              total = !kMaximum    ? total + cell[lane]
                      : a.skip_nan ? fmaxf(total, cell[lane])
                                   : strict_max(total, cell[lane]);
            }
          }
        }
      }
    }
    DNNSHIM_UNROLL
    for (int lane = 0; lane < Data::kLanes && !kMaximum; ++lane) {
      result[0][lane] /= counted(a, a.d, job.slice) * counted(a, a.h, oh) * counted(a, a.w, job.strip);
    }
    y.write(a, result, job.slice, oh, job.strip);
  }
}

template <bool kMaximum, class Data>
DNNSHIM_SHARED void pool_any_dx(const StencilArgs& a, const Job& job, const Data& dy, const Data& x,
                                const Data& dx) {
  const Span ds = a.d.outputs_over(job.slice);
  const Span ws = a.w.outputs_over(job.strip);
  for (int row = job.first; row < job.last; ++row) {
    const Span hs = a.h.outputs_over(row);
    typename Data::Cell result[] = {Data::Cell::all(0)};
    DNNSHIM_ROLLED
    for (int d = ds.first; d < ds.last; ++d) {
      DNNSHIM_ROLLED
      for (int h = hs.first; h < hs.last; ++h) {
        if (a.d.tap_of(d, job.slice) < 0 || a.h.tap_of(h, row) < 0) continue;
        DNNSHIM_ROLLED
        for (int w = ws.first; w < ws.last; ++w) {
          if (a.w.tap_of(w, job.strip) < 0) continue;
          const auto gradient = dy.get(d, h, w);
          DNNSHIM_UNROLL
          for (int lane = 0; lane < Data::kLanes; ++lane) {
            if constexpr (kMaximum) {
              const Winner winner = winner_of(a, x, d, h, w, lane);
              if (winner.slice == job.slice && winner.row == row && winner.column == job.strip) {
                result[0][lane] += gradient[lane];
              }
            } else {
              result[0][lane] += divided<typename Data::Element>(
                  gradient[lane], counted(a, a.d, d) * counted(a, a.h, h) * counted(a, a.w, w));
            }
          }
        }
      }
    }
    dx.write(a, result, job.slice, row, job.strip);
  }
}

}  // namespace dnnshim::impl::tuned
