#pragma once

#include "engines/tuned/access.cuh"

namespace dnnshim::impl::tuned {

// For sums that already hold alpha and the bias.
struct Epilogue {
  float beta, floor;

  template <class T, int kLanes>
  DNNSHIM_SHARED void store(T* address, Floats<kLanes> values) const {
    if (beta != 0 || floor == 0) {
      Floats<kLanes> old = Floats<kLanes>::all(0);
      if (beta != 0) old = Pack<T, kLanes>::at(address).floats();
      DNNSHIM_UNROLL
      for (int i = 0; i < kLanes; ++i) values[i] = strict_max(values[i] + beta * old[i], floor);
    }
    Pack<T, kLanes>::of(values).put(address);
  }
};

}  // namespace dnnshim::impl::tuned
