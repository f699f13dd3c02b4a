#pragma once

#include "engines/plain/elementary.h"
#include "engines/tuned/elementary_args.h"
#include "engines/tuned/lanes.cuh"

namespace dnnshim::impl::tuned {

// Each of these gives one result from the inputs' values and the second's place. A kernel has a
// copy of its loop for each form, since choosing for each element would cost more than the memory
// does.
struct Activating {
  static constexpr int kInputs = 1, kForms = static_cast<int>(Nonlinearity::gelu) + 1;
  DNNSHIM_SHARED explicit Activating(const ElementaryArgs& a)
      : f(a.formula), c(static_cast<float>(f.coefficient)) {}
  DNNSHIM_SHARED int form() const { return static_cast<int>(f.nonlinearity); }
  DNNSHIM_SHARED float operator()(int form, float x, float /*z*/, int /*place*/) const {
    return activate(static_cast<Nonlinearity>(form), f.skip_nan, c, x);
  }
  const Elementary& f;
  float c;
};

struct Differentiating {
  static constexpr int kInputs = 2, kForms = 2 * Activating::kForms;
  DNNSHIM_SHARED explicit Differentiating(const ElementaryArgs& a) : forward(a) {}
  DNNSHIM_SHARED int form() const { return 2 * forward.form() + (forward.f.from_output ? 1 : 0); }
  DNNSHIM_SHARED float operator()(int form, float known, float dy, int /*place*/) const {
    return activation_gradient(static_cast<Nonlinearity>(form / 2), form % 2 == 1, forward.c, known,
                               dy);
  }
  Activating forward;
};

struct Calculating {
  static constexpr int kInputs = 2, kForms = static_cast<int>(Arithmetic::complement) + 1;
  DNNSHIM_SHARED explicit Calculating(const ElementaryArgs& a)
      : f(a.formula), x_gain(static_cast<float>(f.x_gain)), z_gain(static_cast<float>(f.z_gain)) {}
  DNNSHIM_SHARED int form() const { return static_cast<int>(f.arithmetic); }
  DNNSHIM_SHARED float operator()(int form, float x, float z, int /*place*/) const {
    return calculate(static_cast<Arithmetic>(form), f.skip_nan, x_gain * x, z_gain * z);
  }
  const Elementary& f;
  float x_gain, z_gain;
};

struct Masking {
  static constexpr int kInputs = 1, kForms = 1;
  DNNSHIM_SHARED explicit Masking(const ElementaryArgs& a)
      : f(a.formula), key(dropout_key(f, a.seed)), gain(static_cast<float>(f.kept_gain)) {}
  static DNNSHIM_SHARED int form() { return 0; }
  DNNSHIM_SHARED float operator()(int /*form*/, float x, float /*z*/, int number) const {
    return is_dropped(f, key, static_cast<uint32_t>(number)) ? 0 : gain * x;
  }
  const Elementary& f;
  uint64_t key;
  float gain;
};

template <class Function, class T, int kLanes>
struct EachElement {
  static constexpr int kPacks = kLanes > 1 ? kPacksAtOnce : kElementsAtOnce;
  using Places = int[kPacks][kWalkers];
  using Values = Floats<kLanes>[kPacks][Function::kInputs];

  static DNNSHIM_SHARED Floats<kLanes> read(const ElementaryArgs& a, int input, int place) {
    const T* const address = static_cast<const T*>(a.inputs[input]) + place;
    if (kLanes > 1 && a.lane_strides[input] == 0) return Floats<kLanes>::all(widen(*address));
    return Pack<T, kLanes>::at(address).floats();
  }

  // Leaves the results in place of the first input.
  template <int kForm = 0>
  static DNNSHIM_SHARED void compute(const ElementaryArgs& a, const Function& function,
                                     const Places& places, Values& values) {
    if constexpr (kForm + 1 < Function::kForms) {
      if (function.form() != kForm) return compute<kForm + 1>(a, function, places, values);
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kPacks; ++i) {
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane) {
        values[i][0][lane] =
            function(kForm, values[i][0][lane], values[i][Function::kInputs - 1][lane],
                     places[i][kSecondInput] + lane * a.lane_strides[kSecondInput]);
      }
    }
  }

  // Loads all of its packs before it stores any, to keep several loads in flight.
  static DNNSHIM_SHARED void run(const ElementaryArgs& a) {
    const int first = block_index() * kPacks * kBlockThreads + thread_index();
    int rest[kPacks];
    Places places = {};
    DNNSHIM_UNROLL
    for (int i = 0; i < kPacks; ++i) rest[i] = least(first + i * kBlockThreads, a.count - 1);
    DNNSHIM_UNROLL
    for (int axis = 0; axis < kMaxRank; ++axis) {
      const bool is_last = axis + 1 == a.rank;
      DNNSHIM_UNROLL
      for (int i = 0; i < kPacks; ++i) {
        const int index = is_last ? rest[i] : a.axes[axis].extent.peel(rest[i]);
        DNNSHIM_UNROLL
        for (int k = 0; k < kWalkers; ++k) places[i][k] += index * a.axes[axis].strides[k];
      }
      if (is_last) break;
    }
    Values values;
    DNNSHIM_UNROLL
    for (int i = 0; i < kPacks; ++i) {
      DNNSHIM_UNROLL
      for (int k = 0; k < Function::kInputs; ++k) values[i][k] = read(a, k, places[i][k]);
    }
    compute(a, Function(a), places, values);
    DNNSHIM_UNROLL
    for (int i = 0; i < kPacks; ++i) {
      if (first + i * kBlockThreads >= a.count) break;
      store_blended(static_cast<T*>(a.output) + places[i][kOutput], values[i][0], a.alpha, a.beta);
    }
  }
};

}  // namespace dnnshim::impl::tuned
