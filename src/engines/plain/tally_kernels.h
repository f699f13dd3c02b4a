// Batch norm across processes. Each process writes a tally for each channel, an all-reduce adds
// them up, and each process draws the same conclusion.
#pragma once

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

// The count, and the sums of x - pivot and of its square. The pivot is in kShift, or else 0.
struct TallyMoments {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& c) {
    const double distance = a.t[kMean].get_or(c, 0.0) - a.t[kShift].get_or(c, 0.0);
    a.t[kY].put(c, a.count);
    a.t[kZ].put(c, a.count * distance);
    a.t[kDz].put(c, a.count * (a.t[kVar].get_or(c, 0.0) + distance * distance));
  }
};

struct ConcludeMoments {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& c) {
    const double n = a.t[kY].get<double>(c), share = n > 0 ? 1 / n : 0;
    const double shift = a.t[kZ].get<double>(c) * share;
    const double spread = a.t[kDz].get<double>(c) * share - shift * shift;
    const double mean = a.t[kShift].get_or(c, 0.0) + shift, variance = spread < 0 ? 0 : spread;
    a.t[kMean].put(c, mean);
    a.t[kVar].put(c, variance);
    a.t[kInvStd].put(c, n > 0 ? 1 / sqrt(variance + a.eps) : 0);
    if (n == 0) return;
    a.t[kRunningMean].put(c, mean, a.momentum, 1 - a.momentum);
    a.t[kRunningVar].put(c, n > 1 ? variance * n / (n - 1) : variance, a.momentum, 1 - a.momentum);
  }
};

// The count, and this process's dshift and dscale, which are in kShift and kScale.
struct TallyGradients {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& c) {
    a.t[kY].put(c, a.count);
    a.t[kZ].put(c, a.t[kShift].get_or(c, 0.0));
    a.t[kDz].put(c, a.t[kScale].get_or(c, 0.0));
  }
};

// The means go in kMean and kVar. dshift and dscale stay this process's own.
struct ConcludeGradients {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& c) {
    const double n = a.t[kY].get<double>(c);
    a.t[kMean].put(c, a.t[kZ].get<double>(c) / n);
    a.t[kVar].put(c, a.t[kDz].get<double>(c) / n);
    a.t[kDShift].put(c, a.t[kShift].get_or(c, 0.0), a.param_alpha, a.param_beta);
    a.t[kDScale].put(c, a.t[kScale].get_or(c, 0.0), a.param_alpha, a.param_beta);
  }
};

}  // namespace impl
}  // namespace dnnshim
