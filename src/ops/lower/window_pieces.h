// Pieces of a convolution or of pooling.
#pragma once

#include "core/defs/window.h"
#include "ops/lower/pieces.h"

namespace dnnshim::impl {

// The groups from `begin` of a convolution.
Call group_piece(const Call& whole, int64_t begin, int64_t count);

// `count` windows of a spatial axis, from output `first`, `output_step` apart. They get the input
// cells that they read, which must lie `input_step` apart.
Call window_piece(const Call& whole, int axis, int64_t first, int64_t count,
                  int64_t output_step = 1, int64_t input_step = 1);

// For pieces that window_piece() cut.
inline Overlap window_overlap(const Problem& p) {
  return p.pass == Pass::fwd  ? Overlap::none
         : p.pass == Pass::dw ? Overlap::whole
                              : Overlap::partial;
}

}  // namespace dnnshim::impl
