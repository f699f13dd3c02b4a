#pragma once

#include "core/problem.h"

namespace dnnshim::impl {

inline int64_t usual_softmax_axis(int rank) { return rank > 1 ? 1 : 0; }

// Counts a negative axis from the end, and rejects one that the rank does not have.
inline int64_t softmax_axis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    reject("the axis is ", axis, "; at rank ", rank, " it must be from ", -rank, " to ", rank - 1);
  }
  return axis < 0 ? axis + rank : axis;
}

// A packed tensor as the axes outside the softmax's in memory, that axis, and those inside it.
inline Layout around_softmax_axis(const Problem& p) {
  const Layout& y = p[kY];
  const int64_t length = y.dims[softmax_of(p).axis];
  const int64_t inside = length > 1 ? y.strides[softmax_of(p).axis] : 1;
  return packed(y.type, kMaxRank, {y.count() / (length * inside), length, 1, inside, 1},
                Format::channels_first);
}

}  // namespace dnnshim::impl
