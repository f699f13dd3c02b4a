// What the graph API serves.
#pragma once

#include "core/problem.h"
#include "engines/graph/descriptor.h"

namespace dnnshim::impl::graph {

// The id under which a slot's address is bound.
constexpr int64_t uid_of(int slot) { return slot + 1; }

struct Row {
  Op op;
  Pass pass;
  // The finalised operation graph, with the bias and the activation.
  Descriptor (*graph)(const Cudnn& cudnn, void* handle, const Problem& problem);
};
// Null if there is none.
const Row* row_of(const Problem& problem);

}  // namespace dnnshim::impl::graph
