// The plain kernels take any strides, types and sizes. Each is written once, as functions of one
// element, and compiled for both the GPU and the CPU; these headers are therefore C++11.
#pragma once

#include <math.h>

#include "core/element.h"
#include "core/slot.h"

namespace dnnshim {
namespace impl {

struct Index {
  int64_t n, c, d, h, w;
};

// Axes of extent 1 have stride 0, so a per-channel tensor takes the same index as the data.
struct View {
  void* data;  // null: absent
  Type type;
  Index stride;

  DNNSHIM_SHARED int64_t offset(const Index& i) const {
    return i.n * stride.n + i.c * stride.c + i.d * stride.d + i.h * stride.h + i.w * stride.w;
  }
  template <class Real>
  DNNSHIM_SHARED Real get(const Index& i) const {
    return load<Real>(data, type, offset(i));
  }
  template <class Real>
  DNNSHIM_SHARED Real get_or(const Index& i, Real absent) const {
    return data != nullptr ? get<Real>(i) : absent;
  }
  // alpha * value + beta * the old value, which is not read when beta is 0: it may be NaN.
  template <class Real>
  DNNSHIM_SHARED Real blend(const Index& i, Real value, double alpha, double beta) const {
    return beta == 0 ? Real(alpha) * value : Real(alpha) * value + Real(beta) * get<Real>(i);
  }
  template <class Real>
  DNNSHIM_SHARED void put(const Index& i, Real value, double alpha = 1, double beta = 0) const {
    if (data != nullptr) store(data, type, offset(i), blend(i, value, alpha, beta));
  }
};

// The indices from `first` up to, but not including, `last`.
struct Range {
  int64_t first, last;
  DNNSHIM_SHARED int64_t size() const { return last > first ? last - first : 0; }
};

// Tap k of output o reads input cell o * stride - pad_before + k * dilation.
struct Axis {
  int64_t input, output, window, stride, dilation, pad_before, pad_after;

  DNNSHIM_SHARED int64_t cell(int64_t o, int64_t k) const {
    return o * stride - pad_before + k * dilation;
  }
  // The taps of output o that land in cells [low, high).
  DNNSHIM_SHARED Range taps_within(int64_t o, int64_t low, int64_t high) const {
    const int64_t start = cell(o, 0);
    const int64_t last = steps(high - start, dilation);
    return Range{steps(low - start, dilation), last < window ? last : window};
  }
  DNNSHIM_SHARED Range taps(int64_t o) const { return taps_within(o, 0, input); }
  // The outputs whose windows stretch over cell i.
  DNNSHIM_SHARED Range outputs_over(int64_t i) const {
    const int64_t last = steps(i + pad_before + 1, stride);
    return Range{steps(i + pad_before - (window - 1) * dilation, stride),
                 last < output ? last : output};
  }
  // The tap of output o that reads cell i, or -1 if the cell lies between two taps.
  DNNSHIM_SHARED int64_t tap_of(int64_t o, int64_t i) const {
    const int64_t distance = i - cell(o, 0);
    if (dilation == 1) return distance;
    return distance % dilation == 0 ? distance / dilation : -1;
  }

  // How many steps it takes to cover a distance; 0 if it is not positive.
  static DNNSHIM_SHARED int64_t steps(int64_t distance, int64_t step) {
    if (distance <= 0) return 0;
    return step == 1 ? distance : step == 2 ? (distance + 1) >> 1 : (distance + step - 1) / step;
  }
};

constexpr int kMaxSums = 4;
constexpr int kBlockThreads = 256;

// What a reduction gathers. The sums are taken about the pivot, for the sake of the variance.
struct Sums {
  double pivot;
  double of[kMaxSums];
};

// What the ops that treat each element alike compute. The tuned kernels take it too.
struct Elementary {
  Nonlinearity nonlinearity;
  Arithmetic arithmetic;
  bool skip_nan, from_output;
  double coefficient, x_gain, z_gain;
  double kept_gain;          // of an element that is not dropped
  uint64_t threshold, seed;  // it is dropped if 32 random bits are below the first
};

// y = x * (k + scale * the sum of squares from `behind` before it to `ahead` after) ^ -power
struct Neighbourhood {
  Index behind, ahead;
  double scale, power, k;
};

struct Regions {
  int64_t count, samples;  // of w, and of x
  double scale;
  bool average;
};

struct KernelArgs {
  View t[kSlotCount];
  Axis d, h, w;
  // A map visits `outer`. A reduction sums over `inner` for each index of `outer`.
  Index outer, inner;
  int64_t group_inputs, group_outputs;
  double alpha, beta, param_alpha, param_beta, eps, momentum;
  Function function;
  Elementary elementary;
  Neighbourhood neighbourhood;
  Regions regions;
  Reducer reducer;
  double count;  // of a tally
  bool flip, relu, count_pad, skip_nan, batch_centre, frozen, align_corners, unit_at_start;
  bool leaves_result;

  // For the GPU: the order of a map, and the blocks that share each sum of a reduction.
  bool channels_last;
  int64_t parts;
  Sums* partials;
};

DNNSHIM_SHARED int64_t count_of(const Index& i) { return i.n * i.c * i.d * i.h * i.w; }

// Its place in the order of the axes.
DNNSHIM_SHARED int64_t number_of(const Index& i, const Index& extents) {
  return (((i.n * extents.c + i.c) * extents.d + i.d) * extents.h + i.h) * extents.w + i.w;
}

// Scaling, then the activation, which lets NaN through.
template <class Real>
DNNSHIM_SHARED void put_result(const KernelArgs& a, const View& out, const Index& i, Real value) {
  value = out.blend(i, value, a.alpha, a.beta);
  out.put(i, a.relu && value < 0 ? Real(0) : value);
}

// For a convolution, which may have a bias and a residual.
template <class Real>
DNNSHIM_SHARED void put_fused(const KernelArgs& a, const View& out, const Index& i, Real value) {
  const View& old = a.t[kZ].data != nullptr ? a.t[kZ] : out;
  value = old.blend(i, value, a.alpha, a.beta) + a.t[kBias].get_or(i, Real(0));
  out.put(i, a.relu && value < 0 ? Real(0) : value);
}

// The defaults of a reduction. One that sets kRevisits also has apply(), for each term's element.
struct Reduction {
  static const bool kRevisits = false;
  // add() raises the pivot as it goes, as a running maximum.
  static const bool kRaisesPivot = false;
  // Outputs can be so many that the GPU does better with a thread for each than with a block.
  static const bool kByThreadToo = false;
  // Partial results are joined by combine(), and not added. All zeros must stand for no terms.
  static const bool kCombines = false;
  // apply() adds to outputs that other terms share, in an order that only one thread can fix.
  static const bool kScatters = false;
  static DNNSHIM_SHARED void combine(const KernelArgs&, const Sums&, Sums&) {}
  static DNNSHIM_SHARED double pivot(const KernelArgs&, const Index&) { return 0; }
  static DNNSHIM_SHARED void raise_pivot(const KernelArgs&, double, Sums&) {}
  static DNNSHIM_SHARED Sums conclude(const KernelArgs&, const Index&, const Sums& sums) {
    return sums;
  }
  static DNNSHIM_SHARED void apply(const KernelArgs&, const Index&, const Index&, const Sums&) {}
};

// The element of a per-channel reduction: each axis belongs to one of the two indices.
DNNSHIM_SHARED Index merged(const Index& a, const Index& b) {
  return Index{a.n + b.n, a.c + b.c, a.d + b.d, a.h + b.h, a.w + b.w};
}

}  // namespace impl
}  // namespace dnnshim
