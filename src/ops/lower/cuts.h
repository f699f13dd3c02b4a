// A problem with a tensor that is too large is cut along one axis. If the pieces are still too
// large, they are cut along the next when they are lowered in their turn.
#pragma once

#include <functional>

#include "ops/lower/pieces.h"

namespace dnnshim::impl {

struct Cut {
  int64_t extent;
  Overlap overlap;
  std::function<Call(int64_t begin, int64_t count)> piece;
};

// The elements that the engine has to address for a tensor.
using Measure = int64_t (*)(const Problem& problem, int slot);

bool is_too_large(const Problem& problem, const Capabilities& caps, Measure measure);

// Outermost in memory first, so that pieces stay packed where they can.
std::array<int, kMaxRank> memory_order(const Problem& problem);
// Along an axis that each tensor but a filter either has in full or is repeated over.
Cut common_cut(const Call& whole, int axis, bool sums);

// Makes the first cut that helps, into as few pieces as will do. May refuse.
void split(const Call& whole, const std::vector<Cut>& cuts, const Capabilities& caps,
           Measure measure, Program& program);

}  // namespace dnnshim::impl
