// A pooling or depthwise problem in the stencil kernels' terms, before it is divided into blocks.
#pragma once

#include <vector>

#include "core/problem.h"
#include "engines/tuned/stencil_args.h"

namespace dnnshim::impl::tuned {

struct StencilProblem {
  Stencil stencil;
  int window = 0, stride = 0;  // compiled in; 0 for any
  int axes = 3;
  Type type;
  StencilArgs args;  // without addresses or blocks
  int units_across;
  // The problem's slots. kSlotCount stands for none.
  Slot source, second = kSlotCount, result = kSlotCount;
  int64_t first_tap = 0;     // in bytes from the filter's address
  int64_t winner_bytes = 0;  // if `second` is in the workspace
  bool packed;               // channels first, so it can be staged
  bool channels_last;
  bool pairs;  // two neighbouring channels can be moved as one
};

// As opposed to a depthwise convolution.
inline bool pools(const Problem& p) { return p.op != Op::conv; }

// Whether it is undilated, and offsets within one channel of one sample fit 32 bits.
bool has_narrow_windows(const Problem& problem);
Windows windows_along(const Problem& problem, int i);

// The kernels to run in turn. Empty if none takes the problem.
std::vector<StencilProblem> as_stencils(const Problem& problem);

}  // namespace dnnshim::impl::tuned
