// Arguments of the kernels that repack tensors, between any strides and with a change of type.
#pragma once

#include "engines/plain/kernel_args.h"
#include "engines/tuned/divisor.h"

namespace dnnshim::impl::tuned {

constexpr int kCopiesAtOnce = 4;
constexpr int kTile = 64;

struct CopyAxis {
  Divisor extent;
  int64_t from, to;  // strides
};

struct CopyArgs {
  const void* from;  // null for a fill, which copies ones
  void* to;
  // Innermost first. For a transposition they count tiles, and the first two are the axes along
  // which `to` and `from` are contiguous.
  CopyAxis axes[kMaxRank];
  int rank, count;
  int to_extent, from_extent;  // of those two, in elements
  int64_t from_pitch, to_pitch;
  float alpha, beta;
};

}  // namespace dnnshim::impl::tuned
