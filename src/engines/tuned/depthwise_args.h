// What the kernels for a depthwise convolution of any window have in common. A data gradient is a
// forward pass of the flipped filter, so only a filter gradient has kernels of its own.
#pragma once

#include "engines/plain/kernel_args.h"
#include "engines/tuned/divisor.h"
#include "engines/tuned/operand_args.h"
#include "engines/tuned/teams_args.h"

namespace dnnshim::impl::tuned {

// Tap k of result r reads source (r * up + k * dilation - pad) / down, if that is a whole number.
struct FilterAxis {
  int source, result, size;
  int up, dilation, pad;
  Divisor down;

  // Negative if the tap reads nothing.
  DNNSHIM_SHARED int source_of(int r, int k) const {
    int at = r * up + k * dilation - pad;
    return at < 0 || down.peel(at) != 0 || at >= source ? -1 : at;
  }
};

struct DepthwiseArgs {
  // A filter gradient reads dy as its `result`. The filter starts at its first tap, after flipping.
  Operand source, result, filter;
  const void* bias;
  int64_t bias_c;
  float* partials;  // of a filter gradient: by part, channel and tap
  int samples, channels, taps;
  float alpha, beta;
  float floor;  // 0 for a ReLU, or else -inf
};

}  // namespace dnnshim::impl::tuned
