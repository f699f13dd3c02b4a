// Arguments of the kernel that adds up the parts of a filter gradient.
#pragma once

#include "engines/plain/kernel_args.h"
#include "engines/tuned/divisor.h"

namespace dnnshim::impl::tuned {

struct FilterSumArgs {
  View filter;            // from the first tap, after flipping
  const float* partials;  // by part, filter, channel and tap
  int parts, weights;
  Divisor window[3], channels;
  int weight_bits;  // a block has 2^weight_bits weights, and its other threads share the parts
  double alpha, beta;
};

}  // namespace dnnshim::impl::tuned
