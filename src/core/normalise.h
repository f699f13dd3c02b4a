// Below the API, every problem has three spatial axes and its op's normal form, so lowering and the
// engines have one case to think of.
#pragma once

#include <algorithm>

#include "core/problem.h"

namespace dnnshim::impl {

// For a valid problem.
Problem normalise(const Problem& problem);
// One of the problems that normalise to `p`, so that its line can be run.
Problem denormalise(Problem p);

// Gives what cannot matter one fixed value, so that equal work has equal keys: strides of axes of
// extent 1 become 0, scalars become their class, and so on.
void tidy(Problem& problem);

// Moves `count` values to the end of the array, and fills the places from `from` on before them.
template <class Array>
void align_right(Array& values, int from, int count, int64_t filler) {
  std::copy_backward(values.begin() + from, values.begin() + from + count, values.end());
  std::fill(values.begin() + from, values.end() - count, filler);
}

// The first spatial axis of a normalised problem's tensors is more than a placeholder.
bool has_depth(const Problem& problem);

}  // namespace dnnshim::impl
