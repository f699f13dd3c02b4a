// Bias, ReLU, and the copies that lowering moves data with.
#pragma once

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

struct Copy {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    Real value = a.t[kX].get<Real>(i);
    if (a.function == Function::to_invstd) value = Real(1 / sqrt(value + a.eps));
    if (a.function == Function::from_invstd) {
      value = Real(1 / (double(value) * value) - a.eps);
      if (value < 0) value = 0;
    }
    a.t[kY].put(i, value, a.alpha, a.beta);
  }
};

struct Fill {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    a.t[kY].put(i, Real(1), a.alpha, a.beta);
  }
};

// Channel (down * stride + across) * C + c of y is channel c of x at that phase of the stride. What
// x lacks is 0.
struct Fold {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& o) {
    const int64_t phase = o.c / a.group_inputs;
    const int64_t down = phase / a.w.stride;
    const Index i{o.n, o.c % a.group_inputs, 0, a.h.cell(o.h, down),
                  a.w.cell(o.w, phase % a.w.stride)};
    const bool exists =
        down < a.h.stride && i.h >= 0 && i.h < a.h.input && i.w >= 0 && i.w < a.w.input;
    a.t[kY].put(o, exists ? a.t[kX].get<Real>(i) : Real(0));
  }
};

struct Unfold {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const int64_t h = i.h + a.h.pad_before, w = i.w + a.w.pad_before;
    const int64_t phase = h % a.h.stride * a.w.stride + w % a.w.stride;
    const Index o{i.n, phase * a.group_inputs + i.c, 0, h / a.h.stride, w / a.w.stride};
    const bool exists = h >= 0 && o.h < a.h.output && w >= 0 && o.w < a.w.output;
    a.t[kDx].put(i, exists ? a.t[kY].get<Real>(o) : Real(0), a.alpha, a.beta);
  }
};

struct AddBias {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    put_result(a, a.t[kY], i, a.t[kX].get<Real>(i) + a.t[kBias].get<Real>(i));
  }
};

struct BiasGradient : Reduction {
  static const int kSums = 1;

  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& c, const Index& r, Sums& sums) {
    sums.of[0] += a.t[kY].get<double>(merged(c, r));
  }
  static DNNSHIM_SHARED void publish(const KernelArgs& a, const Index& c, const Sums& sums) {
    a.t[kBias].put(c, sums.of[0], a.alpha, a.beta);
  }
};

struct Relu {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Real x = a.t[kX].get<Real>(i);
    put_result(a, a.t[kY], i, x < 0 ? Real(0) : x);
  }
};

struct ReluGradient {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    put_result(a, a.t[kDx], i, a.t[kX].get<Real>(i) <= 0 ? Real(0) : a.t[kY].get<Real>(i));
  }
};

}  // namespace impl
}  // namespace dnnshim
