// Arguments of the kernels of local response normalisation.
#pragma once

#include "core/slot.h"
#include "engines/tuned/divisor.h"

namespace dnnshim::impl::tuned {

constexpr int kLrnThreads = 128;
// A thread computes this many channels of one cell.
constexpr int kLrnSpan = 16;

// What moves along an axis.
enum LrnWalker { kLrnChannel, kLrnInput, kLrnGradient, kLrnResult, kLrnWalkers };

struct LrnArgs {
  const void *input, *gradient;
  void* result;
  // Innermost first. The channels' axis counts spans.
  struct {
    Divisor extent;
    int strides[kLrnWalkers];
  } axes[kMaxRank];
  int channel_strides[kLrnWalkers];
  int rank, threads, channels, behind, ahead;
  float k, scale, power, alpha, beta;
};

}  // namespace dnnshim::impl::tuned
