#pragma once

#include "core/element.h"

namespace dnnshim::impl::tuned {

// Divides a number under 2^31 with one multiplication. A GPU has no instruction that divides.
struct Divisor {
  int value = 1;
  uint32_t factor = 1;
  uint32_t shift = 0;

  static Divisor of(int64_t divisor) {
    uint32_t bits = 0;
    while (int64_t{1} << bits < divisor) ++bits;
    const int64_t excess = (int64_t{1} << bits) - divisor;
    return {static_cast<int>(divisor), static_cast<uint32_t>((excess << 32) / divisor + 1), bits};
  }

  DNNSHIM_SHARED int divide(int number) const {
    const auto bits = static_cast<uint32_t>(number);
    return static_cast<int>((static_cast<uint32_t>(uint64_t{bits} * factor >> 32) + bits) >> shift);
  }
  // Returns the remainder and leaves the quotient.
  DNNSHIM_SHARED int peel(int& number) const {
    const int quotient = divide(number);
    const int rest = number - quotient * value;
    number = quotient;
    return rest;
  }
};

}  // namespace dnnshim::impl::tuned
