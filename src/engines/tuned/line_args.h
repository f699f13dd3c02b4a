// Arguments of the kernels that reduce lines: global pooling, and sums and norms along axes.
//
// They see a packed tensor as outer x length x inner. A team of threads goes along the length of
// `width` neighbouring vectors or, if there is no inner axis, of one line that is made of vectors.
#pragma once

#include "engines/plain/kernel_args.h"
#include "engines/tuned/divisor.h"

namespace dnnshim::impl::tuned {

struct LineArgs {
  const void* x;
  void* y;  // a gradient reads it
  void* dx;
  Type y_type;

  int64_t outer;
  int length, inner;  // in vectors
  int width_bits, member_bits;
  Divisor tiles;  // teams across the inner axis
  Divisor parts;  // teams along a line, whose results are then a shorter line
  int part_length;

  bool absolute, squares, root;  // for a sum: of what, and whether its root is the result
  bool skip_nan;
  double alpha, beta;
};

}  // namespace dnnshim::impl::tuned
