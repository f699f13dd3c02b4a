// Convolution, one output element at a time.
#pragma once

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

DNNSHIM_SHARED int64_t flipped(const KernelArgs& a, const Axis& axis, int64_t tap) {
  return a.flip ? axis.window - 1 - tap : tap;
}

DNNSHIM_SHARED Index filter_index(const KernelArgs& a, int64_t k, int64_t c, int64_t d, int64_t h,
                                  int64_t w) {
  return Index{k, c, flipped(a, a.d, d), flipped(a, a.h, h), flipped(a, a.w, w)};
}

struct ConvForward {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& o) {
    const Range ds = a.d.taps(o.d), hs = a.h.taps(o.h), ws = a.w.taps(o.w);
    const int64_t first = o.c / a.group_outputs * a.group_inputs;
    Real sum = 0;
    for (int64_t c = 0; c < a.group_inputs; ++c) {
      for (int64_t d = ds.first; d < ds.last; ++d) {
        for (int64_t h = hs.first; h < hs.last; ++h) {
          for (int64_t w = ws.first; w < ws.last; ++w) {
            const Index i{o.n, first + c, a.d.cell(o.d, d), a.h.cell(o.h, h), a.w.cell(o.w, w)};
            sum += a.t[kX].get<Real>(i) * a.t[kW].get<Real>(filter_index(a, o.c, c, d, h, w));
          }
        }
      }
    }
    put_fused(a, a.t[kY], o, sum);
  }
};

struct ConvDataGradient {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Range ds = a.d.outputs_over(i.d), hs = a.h.outputs_over(i.h), ws = a.w.outputs_over(i.w);
    const int64_t group = i.c / a.group_inputs;
    const int64_t c = i.c - group * a.group_inputs;
    Real sum = 0;
    for (int64_t d = ds.first; d < ds.last; ++d) {
      for (int64_t h = hs.first; h < hs.last; ++h) {
        for (int64_t w = ws.first; w < ws.last; ++w) {
          const int64_t td = a.d.tap_of(d, i.d), th = a.h.tap_of(h, i.h), tw = a.w.tap_of(w, i.w);
          if (td < 0 || th < 0 || tw < 0) continue;
          for (int64_t k = group * a.group_outputs; k < (group + 1) * a.group_outputs; ++k) {
            sum += a.t[kY].get<Real>(Index{i.n, k, d, h, w}) *
                   a.t[kW].get<Real>(filter_index(a, k, c, td, th, tw));
          }
        }
      }
    }
    put_fused(a, a.t[kX], i, sum);
  }
};

// The outer index is a weight, and the inner one a sample and an output position.
struct ConvFilterGradient : Reduction {
  static const int kSums = 1;

  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& f, const Index& o, Sums& sums) {
    const Index i{o.n, f.n / a.group_outputs * a.group_inputs + f.c,
                  a.d.cell(o.d, flipped(a, a.d, f.d)), a.h.cell(o.h, flipped(a, a.h, f.h)),
                  a.w.cell(o.w, flipped(a, a.w, f.w))};
    if (i.d < 0 || i.h < 0 || i.w < 0 || i.d >= a.d.input || i.h >= a.h.input || i.w >= a.w.input) {
      return;
    }
    sums.of[0] += a.t[kX].get<double>(i) * a.t[kY].get<double>(Index{o.n, f.n, o.d, o.h, o.w});
  }
  static DNNSHIM_SHARED void publish(const KernelArgs& a, const Index& f, const Sums& sums) {
    a.t[kW].put(f, sums.of[0], a.alpha, a.beta);
  }
};

}  // namespace impl
}  // namespace dnnshim
