// For the kernels that also take float64: what they compute in, and how they read and write it.
#pragma once

#include <type_traits>

#include "engines/tuned/lanes.cuh"

namespace dnnshim::impl::tuned {

using f64 = double;

template <class T>
using RealOf = std::conditional_t<sizeof(T) == 8, double, float>;

DNNSHIM_SHARED double widen(f64 value) { return value; }
DNNSHIM_SHARED bool is_nan(float value) { return value != value; }
DNNSHIM_SHARED bool is_nan(double value) { return value != value; }
DNNSHIM_SHARED double strict_max(double a, double b) { return a > b || a != a ? a : b; }

template <class T>
DNNSHIM_SHARED T rounded(RealOf<T> value) {
  if constexpr (sizeof(T) == 2) {
    return T{static_cast<uint16_t>(round_pair(T{}, value, 0))};
  } else {
    return value;
  }
}

// Neighbours that one instruction moves.
template <class T, int kLanes>
struct alignas(sizeof(T) * kLanes) Lanes {
  T lane[kLanes];

  static DNNSHIM_SHARED Lanes all(T value) {
    Lanes lanes;
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes; ++i) lanes.lane[i] = value;
    return lanes;
  }
  DNNSHIM_SHARED T& operator[](int i) { return lane[i]; }
  DNNSHIM_SHARED T operator[](int i) const { return lane[i]; }
};

}  // namespace dnnshim::impl::tuned
