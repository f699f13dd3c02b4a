// C++11, because the plain kernels include it.
#pragma once

#include "core/element.h"

namespace dnnshim {
namespace impl {

// Any one number of a seed's sequence: SplitMix64.
DNNSHIM_SHARED uint64_t random_bits(uint64_t seed, uint64_t number) {
  uint64_t z = seed + number * 0x9e3779b97f4a7c15U;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9U;
  z = (z ^ z >> 27) * 0x94d049bb133111ebU;
  return z ^ z >> 31;
}

}  // namespace impl
}  // namespace dnnshim
