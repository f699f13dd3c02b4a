// Softmax. The forward passes sum exponentials about a running maximum, so none overflows.
#pragma once

#include <float.h>

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

struct AlongAxis : Reduction {
  static const bool kRevisits = true;
  static const bool kByThreadToo = true;
  static const int kSums = 1;

  static DNNSHIM_SHARED void publish(const KernelArgs&, const Index&, const Sums&) {}
};

struct Exponentials : AlongAxis {
  static const bool kRaisesPivot = true;

  // Finite, so that a masked element of -infinity adds 0 and not NaN.
  static DNNSHIM_SHARED double pivot(const KernelArgs&, const Index&) { return -DBL_MAX; }
  static DNNSHIM_SHARED void raise_pivot(const KernelArgs&, double to, Sums& sums) {
    if (!(to > sums.pivot)) return;
    sums.of[0] *= exp(sums.pivot - to);
    sums.pivot = to;
  }
  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& row, const Index& r,
                                 Sums& sums) {
    const double x = a.t[kX].get<double>(merged(row, r));
    raise_pivot(a, x, sums);
    sums.of[0] += exp(x - sums.pivot);
  }
};

struct Softmax : Exponentials {
  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& row, const Index& r,
                                   const Sums& s) {
    const Index i = merged(row, r);
    put_result(a, a.t[kY], i, exp(a.t[kX].get<double>(i) - s.pivot) / s.of[0]);
  }
};

struct LogSoftmax : Exponentials {
  static DNNSHIM_SHARED Sums conclude(const KernelArgs&, const Index&, const Sums& sums) {
    return Sums{sums.pivot, {log(sums.of[0]), 0, 0, 0}};
  }
  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& row, const Index& r,
                                   const Sums& s) {
    const Index i = merged(row, r);
    put_result(a, a.t[kY], i, a.t[kX].get<double>(i) - s.pivot - s.of[0]);
  }
};

// The gradients have y in kX, and dy in kY.
struct SoftmaxGradient : AlongAxis {
  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& row, const Index& r,
                                 Sums& sums) {
    const Index i = merged(row, r);
    sums.of[0] += a.t[kX].get<double>(i) * a.t[kY].get<double>(i);
  }
  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& row, const Index& r,
                                   const Sums& s) {
    const Index i = merged(row, r);
    put_result(a, a.t[kDx], i, a.t[kX].get<double>(i) * (a.t[kY].get<double>(i) - s.of[0]));
  }
};

struct LogSoftmaxGradient : AlongAxis {
  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& row, const Index& r,
                                 Sums& sums) {
    sums.of[0] += a.t[kY].get<double>(merged(row, r));
  }
  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& row, const Index& r,
                                   const Sums& s) {
    const Index i = merged(row, r);
    put_result(a, a.t[kDx], i, a.t[kY].get<double>(i) - exp(a.t[kX].get<double>(i)) * s.of[0]);
  }
};

}  // namespace impl
}  // namespace dnnshim
