#pragma once

#include "engines/plain/elementary.h"
#include "engines/tuned/elementary_args.h"
#include "engines/tuned/lanes.cuh"

namespace dnnshim::impl::tuned {

// Each of these gives one result from the inputs' values and the second's place.
struct Activating {
  static constexpr int kInputs = 1;
  DNNSHIM_SHARED explicit Activating(const ElementaryArgs& a)
      : f(a.formula), c(static_cast<float>(f.coefficient)) {}
  DNNSHIM_SHARED float operator()(float x, float /*z*/, int64_t /*place*/) const {
    return activate(f.nonlinearity, f.skip_nan, c, x);
  }
  const Elementary& f;
  float c;
};

struct Differentiating : Activating {
  static constexpr int kInputs = 2;
  using Activating::Activating;
  DNNSHIM_SHARED float operator()(float known, float dy, int64_t /*place*/) const {
    return activation_gradient(f.nonlinearity, f.from_output, c, known, dy);
  }
};

struct Calculating {
  static constexpr int kInputs = 2;
  DNNSHIM_SHARED explicit Calculating(const ElementaryArgs& a)
      : f(a.formula), x_gain(static_cast<float>(f.x_gain)), z_gain(static_cast<float>(f.z_gain)) {}
  DNNSHIM_SHARED float operator()(float x, float z, int64_t /*place*/) const {
    return calculate(f.arithmetic, f.skip_nan, x_gain * x, z_gain * z);
  }
  const Elementary& f;
  float x_gain, z_gain;
};

struct Masking {
  static constexpr int kInputs = 1;
  DNNSHIM_SHARED explicit Masking(const ElementaryArgs& a)
      : f(a.formula), key(dropout_key(f, a.seed)), gain(static_cast<float>(f.kept_gain)) {}
  DNNSHIM_SHARED float operator()(float x, float /*z*/, int64_t number) const {
    return is_dropped(f, key, number) ? 0 : gain * x;
  }
  const Elementary& f;
  uint64_t key;
  float gain;
};

template <class T, int kLanes>
DNNSHIM_SHARED Floats<kLanes> read_lanes(const ElementaryArgs& a, int input, int64_t place) {
  const T* const address = static_cast<const T*>(a.inputs[input]) + place;
  if (kLanes > 1 && a.lane_strides[input] == 0) return Floats<kLanes>::all(widen(*address));
  return Pack<T, kLanes>::at(address).floats();
}

// Loads all of its packs before it stores any, to keep several loads in flight.
template <class Function, class T, int kLanes>
DNNSHIM_SHARED void elementary(const ElementaryArgs& a) {
  const int first = block_index() * kPacksAtOnce * kBlockThreads + thread_index();
  int64_t places[kPacksAtOnce][kWalkers] = {};
  Floats<kLanes> values[kPacksAtOnce][Function::kInputs];
  DNNSHIM_UNROLL
  for (int i = 0; i < kPacksAtOnce; ++i) {
    int rest = least(first + i * kBlockThreads, a.count - 1);
    DNNSHIM_UNROLL
    for (int axis = 0; axis < kMaxRank; ++axis) {
      if (axis == a.rank) break;
      const int index = axis + 1 == a.rank ? rest : a.axes[axis].extent.peel(rest);
      DNNSHIM_UNROLL
      for (int k = 0; k < kWalkers; ++k) places[i][k] += index * a.axes[axis].strides[k];
    }
    DNNSHIM_UNROLL
    for (int k = 0; k < Function::kInputs; ++k)
      values[i][k] = read_lanes<T, kLanes>(a, k, places[i][k]);
  }
  const Function function(a);
  DNNSHIM_UNROLL
  for (int i = 0; i < kPacksAtOnce; ++i) {
    if (first + i * kBlockThreads >= a.count) break;
    T* const out = static_cast<T*>(a.output) + places[i][kOutput];
    Floats<kLanes> results;
    DNNSHIM_UNROLL
    for (int lane = 0; lane < kLanes; ++lane) {
      results[lane] =
          a.alpha * function(values[i][0][lane], values[i][Function::kInputs - 1][lane],
                             places[i][kSecondInput] + lane * a.lane_strides[kSecondInput]);
    }
    if (a.beta != 0) {
      const Floats<kLanes> old = Pack<T, kLanes>::at(out).floats();
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) results[lane] += a.beta * old[lane];
    }
    Pack<T, kLanes>::of(results).put(out);
  }
}

}  // namespace dnnshim::impl::tuned
