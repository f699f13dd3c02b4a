// Arguments of the kernels for space to depth, which the plain Fold and Unfold define.
#pragma once

#include "engines/plain/kernel_args.h"
#include "engines/tuned/divisor.h"

namespace dnnshim::impl::tuned {

constexpr int kMostFolded = 64;  // channels

struct FoldArgs {
  struct Tensor {
    void* data;
    int64_t n;  // strides
    int c, h, w;
    int rows, columns;
  } x, y;
  // Forwards, a thread writes one vector of y's channels. Backwards it writes one cell of x, in all
  // channels.
  int count;
  Divisor vectors, across, down;
  int channels;  // of x
  Divisor stride_h, stride_w;
  int pad_h, pad_w;
  // For each channel of y: the phase of the stride, and the offset in x. `down` is -1 for a spare
  // one.
  struct Source {
    int16_t down, across;
    int offset;
  } sources[kMostFolded];
  float beta;
};

}  // namespace dnnshim::impl::tuned
