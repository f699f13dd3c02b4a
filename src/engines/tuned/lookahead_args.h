// For a kernel whose blocks go through a tensor together, in rounds: while they work on one round,
// the cache fetches the next.
#pragma once

#include <cstdint>

namespace dnnshim::impl::tuned {

struct Lookahead {
  int64_t bytes;  // of the tensor, in whole vectors
  int share;      // the bytes that each block asks for in a round, or 0
};

}  // namespace dnnshim::impl::tuned
