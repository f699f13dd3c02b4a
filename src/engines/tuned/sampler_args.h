// Arguments of the bilinear sampler's kernels.
#pragma once

#include "engines/tuned/divisor.h"

namespace dnnshim::impl::tuned {

constexpr int kSamplerThreads = 128;

struct Planes {
  void* data;
  int sample, channel, row, column;  // strides
};

// A thread has one place of the grid, and `share` of the channels.
struct SamplerArgs {
  Planes image, grid, samples, grid_gradient;
  Divisor columns, rows, batch;  // of the grid
  int threads, channels, share;
  int height, width;  // of the image
  bool align_corners;
  float alpha, beta;
};

}  // namespace dnnshim::impl::tuned
