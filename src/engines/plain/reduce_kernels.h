// Reductions along any axes.
#pragma once

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

struct Reducing : Reduction {
  static const bool kByThreadToo = true;
  static const bool kCombines = true;
  static const int kSums = 4;
  // A product leaves out its zeros, and counts them.
  enum { kValue, kIndex, kZeros, kTerms };

  static DNNSHIM_SHARED bool multiplies(Reducer f) {
    return f == Reducer::prod || f == Reducer::prod_nonzero;
  }
  static DNNSHIM_SHARED bool picks(Reducer f) { return f >= Reducer::min && f <= Reducer::amax; }

  // Of equals, the first wins.
  static DNNSHIM_SHARED bool beats(const KernelArgs& a, const Sums& one, const Sums& other) {
    const double x = one.of[kValue], y = other.of[kValue];
    if ((x != x) != (y != y)) return (x != x) != a.skip_nan;
    if (x == y || x != x) return one.of[kIndex] < other.of[kIndex];
    return (x < y) == (a.reducer == Reducer::min);
  }

  static DNNSHIM_SHARED void combine(const KernelArgs& a, const Sums& other, Sums& sums) {
    if (other.of[kTerms] == 0) return;
    if (sums.of[kTerms] == 0 || (picks(a.reducer) && beats(a, other, sums))) {
      sums = other;
    } else if (multiplies(a.reducer)) {
      sums.of[kValue] *= other.of[kValue];
      sums.of[kZeros] += other.of[kZeros];
    } else if (!picks(a.reducer)) {
      sums.of[kValue] += other.of[kValue];
    }
  }

  static DNNSHIM_SHARED void add(const KernelArgs& a, const Index& o, const Index& r, Sums& sums) {
    const Reducer f = a.reducer;
    const double x = a.t[kX].get_or(merged(o, r), 0.0);
    const double term = f == Reducer::amax || f == Reducer::norm1 ? fabs(x)
                        : f == Reducer::norm2                     ? x * x
                        : multiplies(f) && x == 0                 ? 1
                                                                  : x;
    combine(a, Sums{0, {term, picks(f) ? double(number_of(r, a.inner)) : 0, x == 0 ? 1.0 : 0.0, 1}},
            sums);
  }
};

struct Reduce : Reducing {
  static DNNSHIM_SHARED void publish(const KernelArgs& a, const Index& o, const Sums& s) {
    double value = s.of[kValue];
    if (a.reducer == Reducer::mean) value /= double(count_of(a.inner));
    if (a.reducer == Reducer::norm2) value = sqrt(value);
    if (a.reducer == Reducer::prod && s.of[kZeros] > 0 && value == value) value = 0;
    a.t[kY].put(o, value, a.alpha, a.beta);
    const View& indices = a.t[kDz];
    if (indices.data == nullptr) return;
    // Verification asks for every output as a double.
    if (indices.type == Type::f64) return indices.put(o, s.of[kIndex]);
    store_integer(indices.data, indices.type, indices.offset(o), int64_t(s.of[kIndex]));
  }
};

struct ReduceGradient : Reducing {
  static const bool kRevisits = true;

  static DNNSHIM_SHARED double slope(const KernelArgs& a, const Index& r, double x, const Sums& s) {
    const double sign = x > 0 ? 1 : x < 0 ? -1 : 0;
    const bool picked = double(number_of(r, a.inner)) == s.of[kIndex];
    switch (a.reducer) {
      case Reducer::mean: return 1 / double(count_of(a.inner));
      case Reducer::min:
      case Reducer::max: return picked ? 1 : 0;
      case Reducer::amax: return picked ? sign : 0;
      case Reducer::norm1: return sign;
      case Reducer::norm2: return s.of[kValue] == 0 ? 0 : x / sqrt(s.of[kValue]);
      case Reducer::prod_nonzero: return x == 0 ? 0 : s.of[kValue] / x;
      case Reducer::prod:
        return s.of[kZeros] == 0             ? s.of[kValue] / x
               : s.of[kZeros] == 1 && x == 0 ? s.of[kValue]
                                             : 0;
      case Reducer::sum: break;
    }
    return 1;
  }

  static DNNSHIM_SHARED void publish(const KernelArgs&, const Index&, const Sums&) {}
  static DNNSHIM_SHARED void apply(const KernelArgs& a, const Index& o, const Index& r,
                                   const Sums& s) {
    const Index i = merged(o, r);
    put_result(a, a.t[kDx], i, a.t[kY].get<double>(o) * slope(a, r, a.t[kX].get_or(i, 0.0), s));
  }
};

}  // namespace impl
}  // namespace dnnshim
