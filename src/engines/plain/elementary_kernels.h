// Activations, arithmetic and dropout.
#pragma once

#include "engines/plain/elementary.h"

namespace dnnshim {
namespace impl {

struct Activate {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Elementary& f = a.elementary;
    put_result(a, a.t[kY], i,
               activate(f.nonlinearity, f.skip_nan, Real(f.coefficient), a.t[kX].get<Real>(i)));
  }
};

struct ActivationGradient {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Elementary& f = a.elementary;
    const Real known = f.from_output ? a.t[kZ].get<Real>(i) : a.t[kX].get<Real>(i);
    put_result(a, a.t[kDx], i,
               activation_gradient(f.nonlinearity, f.from_output, Real(f.coefficient), known,
                                   a.t[kY].get<Real>(i)));
  }
};

struct Calculate {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Elementary& f = a.elementary;
    put_result(a, a.t[kY], i,
               calculate(f.arithmetic, f.skip_nan, Real(f.x_gain) * a.t[kX].get<Real>(i),
                         Real(f.z_gain) * a.t[kZ].get_or(i, Real(0))));
  }
};

// Sums over the axes along which x repeats.
struct ArithmeticGradient : Reduction {
  static const bool kByThreadToo = true;
  static const int kSums = 1;

  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& o, const Index& r, Sums& sums) {
    const Elementary& f = a.elementary;
    const Index i = merged(o, r);
    sums.of[0] += arithmetic_gradient(f.arithmetic, f.skip_nan, f.x_gain * a.t[kX].get<double>(i),
                                      f.z_gain * a.t[kZ].get_or(i, 0.0), a.t[kY].get<double>(i));
  }
  static DNNSHIM_SHARED void publish(const KernelArgs& a, const Index& o, const Sums& sums) {
    a.t[kDx].put(o, a.elementary.x_gain * sums.of[0], a.alpha, a.beta);
  }
};

template <Slot kFrom, Slot kTo>
struct Dropping {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Elementary& f = a.elementary;
    const bool dropped = is_dropped(f, dropout_key(f, a.t[kZ]), number_of(i, a.outer));
    put_result(a, a.t[kTo], i, dropped ? 0 : Real(f.kept_gain) * a.t[kFrom].template get<Real>(i));
  }
};
struct Drop : Dropping<kX, kY> {};
struct DropGradient : Dropping<kY, kDx> {};

struct AdvanceSeed {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index&) {
    *static_cast<uint64_t*>(a.t[kY].data) = ++*static_cast<uint64_t*>(a.t[kX].data);
  }
};

}  // namespace impl
}  // namespace dnnshim
