#pragma once

#include <cstdint>

namespace dnnshim::impl::tuned {

// A tensor whose offsets within one channel of one sample fit 32 bits.
struct Operand {
  void* data;
  int64_t n, c;  // strides
  int along[3];
};

}  // namespace dnnshim::impl::tuned
