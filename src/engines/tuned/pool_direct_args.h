#pragma once

#include "engines/tuned/operand_args.h"
#include "engines/tuned/stencil_args.h"

namespace dnnshim::impl::tuned {

// For pooling with a thread for each window.
struct WindowArgs {
  Operand x, y;
  Windows axes[3];
  Divisor outputs[3];
  Divisor outer, inner;  // the channels are one of these
  int count;
  bool skip_nan;
  double alpha, beta;
};

constexpr int kDisjointBytes = 16;
constexpr int kWidestDisjoint = 4;  // cells along any axis

// For max pooling's gradient. The windows' y is dy.
struct DisjointArgs {
  WindowArgs windows;
  Operand dx;
  float alpha, beta;
};

}  // namespace dnnshim::impl::tuned
