// Cutting a problem into pieces, and putting their results together.
#pragma once

#include "ops/lower/rewrites.h"

namespace dnnshim::impl {

// How the pieces' results relate.
enum class Overlap {
  none,     // they tile the result
  whole,    // each is a term of the entire result
  partial,  // they are added into parts of the result, and may miss some of it
};

void add_pieces(const Call& whole, std::vector<Call> pieces, Overlap overlap, Program& program);

// Refuses a count that would take longer to plan than our own kernels take to run.
void check_piece_count(int64_t count);

}  // namespace dnnshim::impl
