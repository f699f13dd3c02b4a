// Arguments of the kernels that pool along one axis after another, so that a window costs the sum
// of its sides and not their product.
//
// A block keeps a box in shared memory, as outer x slices x rows x columns x inner. Each cell of it
// holds several channels, its lanes. Further channels lie along `inner` for a channels-last tensor,
// and otherwise along `outer`.
#pragma once

#include "engines/tuned/operand_args.h"
#include "engines/tuned/stencil_args.h"

namespace dnnshim::impl::tuned {

// A winner is its place in the window, in one byte.
constexpr int kNoWinner = 255;

struct SeparableArgs {
  Operand x, y, dx;
  Windows axes[3];
  bool pooled[3];  // false if each window is one cell
  int length[3];   // of a block's tile of the result
  Divisor tiles[3], channel_tiles;
  int channels, outer, inner;
  int second_buffer, winners[3];  // in bytes
  Type type;
  bool skip_nan;
  double alpha, beta;
};

}  // namespace dnnshim::impl::tuned
