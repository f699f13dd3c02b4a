// Batch norm. Statistics are summed in double, about a rough guess at the mean, so a large mean
// does not cost the variance its digits.
#pragma once

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

struct BatchNormInference {
  template <class Real>
  static DNNSHIM_SHARED void at(const KernelArgs& a, const Index& i) {
    const Real deviation = Real(sqrt(a.t[kVar].get<Real>(i) + Real(a.eps)));
    const Real normal = (a.t[kX].get<Real>(i) - a.t[kMean].get<Real>(i)) / deviation;
    put_result(a, a.t[kY], i,
               normal * a.t[kScale].get_or(i, Real(1)) + a.t[kShift].get_or(i, Real(0)));
  }
};

// Both reductions conclude with the mean in `pivot` and the inverse deviation in of[0].
struct BatchStatistics : Reduction {
  static const bool kRevisits = true;

  static DNNSHIM_SHARED double pivot(const KernelArgs& a, const Index& c) {
    const int kSamples = 16;
    double sum = 0;
    for (int k = 0; k < kSamples; ++k) {
      // The multipliers scatter the samples, so that they do not all lie on one diagonal.
      const Index r{a.inner.n * k / kSamples, 0, a.inner.d * (k * 3 % kSamples) / kSamples,
                    a.inner.h * (k * 5 % kSamples) / kSamples,
                    a.inner.w * (k * 7 % kSamples) / kSamples};
      sum += a.t[kX].get<double>(merged(c, r));
    }
    return sum / kSamples;
  }
  // From the sums of x - pivot and of its square. The variance goes in of[1].
  static DNNSHIM_SHARED Sums moments(const KernelArgs& a, const Sums& sums) {
    const double n = double(count_of(a.inner));
    const double shift = sums.of[0] / n;
    const double spread = sums.of[1] / n - shift * shift;
    const double variance = spread < 0 ? 0 : spread;
    return Sums{sums.pivot + shift, {1 / sqrt(variance + a.eps), variance, 0, 0}};
  }
};

struct BatchNormTraining : BatchStatistics {
  static const int kSums = 2;

  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& c, const Index& r, Sums& sums) {
    const double x = a.t[kX].get<double>(merged(c, r)) - sums.pivot;
    sums.of[0] += x;
    sums.of[1] += x * x;
  }
  static DNNSHIM_SHARED Sums conclude(const KernelArgs& a, const Index&, const Sums& sums) {
    return moments(a, sums);
  }
  static DNNSHIM_SHARED void publish(const KernelArgs& a, const Index& c, const Sums& s) {
    const double n = double(count_of(a.inner));
    a.t[kMean].put(c, s.pivot);
    a.t[kInvStd].put(c, s.of[0]);
    a.t[kVar].put(c, s.of[1]);
    a.t[kRunningMean].put(c, s.pivot, a.momentum, 1 - a.momentum);
    a.t[kRunningVar].put(c, n > 1 ? s.of[1] * n / (n - 1) : s.of[1], a.momentum, 1 - a.momentum);
  }
  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& c, const Index& r,
                                   const Sums& s) {
    if (a.leaves_result) return;
    const Index i = merged(c, r);
    const double normal = (a.t[kX].get<double>(i) - s.pivot) * s.of[0];
    put_result(a, a.t[kY], i, normal * a.t[kScale].get_or(c, 1.0) + a.t[kShift].get_or(c, 0.0));
  }
};

// What dx loses through the statistics: the means of dy, and of dy times the normalised x.
struct GradientMeans {
  double dy, dy_normal;
};

// From a conclusion of BatchNormGradient, unless they were worked out across processes.
DNNSHIM_SHARED GradientMeans gradient_means(const KernelArgs& a, const Index& c, const Sums& s) {
  if (a.frozen) return GradientMeans{0, 0};
  if (a.t[kZ].data != nullptr)
    return GradientMeans{a.t[kZ].get<double>(c), a.t[kDz].get<double>(c)};
  const double share = 1 / double(count_of(a.inner));
  return GradientMeans{s.of[2] * share, s.of[3] * share};
}

// Concludes with dshift in of[2] and dscale in of[3].
struct BatchNormGradient : BatchStatistics {
  static const int kSums = 4;

  static DNNSHIM_SHARED double pivot(const KernelArgs& a, const Index& c) {
    return a.t[kMean].get_or(c, BatchStatistics::pivot(a, c));
  }
  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& c, const Index& r, Sums& sums) {
    const Index i = merged(c, r);
    const double x = a.t[kX].get<double>(i) - sums.pivot;
    const double dy = a.t[kY].get<double>(i);
    sums.of[0] += x;
    sums.of[1] += x * x;
    sums.of[2] += dy;
    sums.of[3] += dy * x;
  }
  static DNNSHIM_SHARED Sums conclude(const KernelArgs& a, const Index& c, const Sums& sums) {
    Sums s = moments(a, sums);
    const double mean = a.t[kMean].get_or(c, s.pivot);
    if (!a.batch_centre) s.pivot = mean;
    s.of[0] =
        a.frozen ? 1 / sqrt(a.t[kVar].get<double>(c) + a.eps) : a.t[kInvStd].get_or(c, s.of[0]);
    s.of[2] = sums.of[2];
    s.of[3] = (sums.of[3] - (mean - sums.pivot) * sums.of[2]) * s.of[0];
    return s;
  }
  static DNNSHIM_SHARED void publish(const KernelArgs& a, const Index& c, const Sums& s) {
    a.t[kDShift].put(c, s.of[2], a.param_alpha, a.param_beta);
    a.t[kDScale].put(c, s.of[3], a.param_alpha, a.param_beta);
  }
  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& c, const Index& r,
                                   const Sums& s) {
    if (a.leaves_result) return;
    const Index i = merged(c, r);
    const double normal = (a.t[kX].get<double>(i) - s.pivot) * s.of[0];
    const GradientMeans means = gradient_means(a, c, s);
    const double through_statistics = means.dy + normal * means.dy_normal;
    const double gain = a.t[kScale].get_or(c, 1.0) * s.of[0];
    put_result(a, a.t[kDx], i, gain * (a.t[kY].get<double>(i) - through_statistics));
  }
};

}  // namespace impl
}  // namespace dnnshim
