// The parts of a Problem that kernels share with host code. C++11 for that reason.
#pragma once

#include <stdint.h>

namespace dnnshim {
namespace impl {

constexpr int kMaxSpatial = 3;
constexpr int kMaxRank = 2 + kMaxSpatial;

// Where a Problem keeps each tensor; its Role says what it is. A gradient takes the slot of the
// tensor that it belongs to, so the three passes of a convolution differ only in which slot they
// write. kDx is for the passes that read x and write its gradient too.
enum Slot {
  kX,
  kW,
  kY,
  kDx,
  kBias,
  kScale,
  kShift,
  kMean,
  kVar,
  kInvStd,
  kRunningMean,
  kRunningVar,
  kDScale,
  kDShift,
  kZ,   // a further input
  kDz,  // a further output
  kSlotCount
};

// What a copy applies to each element. The last two turn a variance into cuDNN 4's inverse
// deviation, and back.
enum class Function : int32_t { identity, to_invstd, from_invstd };

// These three have the values of their public enums.
enum class Nonlinearity : int32_t {
  sigmoid,
  relu,
  tanh,
  clipped,
  elu,
  identity,
  silu,
  leaky,
  gelu
};
enum class Arithmetic : int32_t { add, mul, min, max, sqrt, complement };
enum class Reducer : int32_t { sum, prod, min, max, amax, mean, norm1, norm2, prod_nonzero };

}  // namespace impl
}  // namespace dnnshim
