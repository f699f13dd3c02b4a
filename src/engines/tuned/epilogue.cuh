#pragma once

#include "engines/tuned/access.cuh"

namespace dnnshim::impl::tuned {

// What follows alpha and the bias.
struct Epilogue {
  float beta, floor;

  // Calls work(store), where store(exists, address, values) writes neighbouring results. Most calls
  // have neither a beta nor a ReLU, and get a loop that does not ask.
  template <class Work>
  DNNSHIM_SHARED void with_store(const Work& work) const {
    if (beta == 0 && floor != 0) {
      return work(
          [](bool exists, auto* address, const auto& values) { put(exists, address, values); });
    }
    work([this](bool exists, auto* address, const auto& values) {
      if (exists) blend(address, values);
    });
  }

  template <class T, int kLanes>
  DNNSHIM_SHARED void blend(T* address, Floats<kLanes> values) const {
    Floats<kLanes> old = Floats<kLanes>::all(0);
    if (beta != 0) old = Pack<T, kLanes>::at(address).floats();
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes; ++i) values[i] = strict_max(values[i] + beta * old[i], floor);
    put(true, address, values);
  }

 private:
  template <class T, int kLanes>
  static DNNSHIM_SHARED void put(bool exists, T* address, const Floats<kLanes>& values) {
    store_if(exists, reinterpret_cast<char*>(address), Pack<T, kLanes>::of(values));
  }
};

}  // namespace dnnshim::impl::tuned
