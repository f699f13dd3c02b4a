// Arguments of the kernels that treat each element alike: activations, arithmetic and dropout.
#pragma once

#include "engines/plain/kernel_args.h"
#include "engines/tuned/divisor.h"

namespace dnnshim::impl::tuned {

// What a thread loads before it computes.
constexpr int kPacksAtOnce = 2, kElementsAtOnce = 4;

// What moves along an axis. Dropout's second is no tensor, but the number of the element.
enum Walker { kFirstInput, kSecondInput, kOutput, kWalkers };

struct ElementaryAxis {
  Divisor extent;
  int strides[kWalkers];
};

struct ElementaryArgs {
  const void* inputs[2];
  void* output;
  // Innermost first, which counts packs. An input's lanes are `lane_strides` apart: 1, or 0 if it
  // repeats.
  ElementaryAxis axes[kMaxRank];
  int lane_strides[2];
  int rank, count;
  float alpha, beta;
  Elementary formula;
  View seed;
};

}  // namespace dnnshim::impl::tuned
