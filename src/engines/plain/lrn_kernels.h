// Local response and divisive normalisation, which differ only in the axes of their windows.
#pragma once

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

struct Normalising {
  // Visits the cells from `behind` before `at` to `ahead` after it.
  template <class Visit>
  static DNNSHIM_SHARED void around(const KernelArgs& a, const Index& at, const Index& behind,
                                    const Index& ahead, const Visit& visit) {
    const auto within = [](int64_t i, int64_t before, int64_t after, int64_t extent) {
      return Range{i > before ? i - before : 0, i + after < extent ? i + after + 1 : extent};
    };
    const Range c = within(at.c, behind.c, ahead.c, a.outer.c),
                d = within(at.d, behind.d, ahead.d, a.outer.d),
                h = within(at.h, behind.h, ahead.h, a.outer.h),
                w = within(at.w, behind.w, ahead.w, a.outer.w);
    Index i = at;
    for (i.c = c.first; i.c < c.last; ++i.c) {
      for (i.d = d.first; i.d < d.last; ++i.d) {
        for (i.h = h.first; i.h < h.last; ++i.h) {
          for (i.w = w.first; i.w < w.last; ++i.w) visit(i);
        }
      }
    }
  }

  template <class Real>
  struct Window {
    Real base;  // of the power
    Real sum;   // of the distances from the mean
  };

  template <class Real>
  static DNNSHIM_SHARED Window<Real> window(const KernelArgs& a, const Index& at) {
    const Neighbourhood& n = a.neighbourhood;
    const Real mean = a.t[kZ].get_or(at, Real(0));
    Real squares = 0, sum = 0;
    around(a, at, n.behind, n.ahead, [&](const Index& i) {
      const Real distance = a.t[kX].get<Real>(i) - mean;
      squares += distance * distance;
      sum += distance;
    });
    return Window<Real>{Real(n.k) + Real(n.scale) * squares, sum};
  }
};

struct Lrn : Normalising {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Real gain = pow(window<Real>(a, i).base, Real(-a.neighbourhood.power));
    put_result(a, a.t[kY], i, a.t[kX].get<Real>(i) * gain);
  }
};

struct LrnGradient : Normalising {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Neighbourhood& n = a.neighbourhood;
    const Real x = a.t[kX].get<Real>(i);
    Real dx = 0;
    // The outputs whose windows hold this cell.
    around(a, i, n.ahead, n.behind, [&](const Index& o) {
      const Window<Real> own = window<Real>(a, o);
      const Real direct = a.t[kY].get<Real>(o) * pow(own.base, Real(-n.power));
      const Real pull = Real(2 * n.scale * n.power) * direct * a.t[kX].get<Real>(o) / own.base;
      dx -= pull * (x - a.t[kZ].get_or(o, Real(0)));
      if (o.c != i.c || o.d != i.d || o.h != i.h || o.w != i.w) return;
      dx += direct;
      a.t[kDz].put(i, pull * own.sum, a.alpha, a.beta);
    });
    put_result(a, a.t[kDx], i, dx);
  }
};

struct Divnorm : Lrn {};
struct DivnormGradient : LrnGradient {};

}  // namespace impl
}  // namespace dnnshim
