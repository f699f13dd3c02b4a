// What the planners of the per-channel kernels share. Their problems are flattened to
// outer x channels x inner.
#pragma once

#include <optional>

#include "engines/tuned/channel_args.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {

inline int sums_of(const Problem& p) {
  return p.pass == Pass::db ? 1 : p.pass == Pass::train ? 2 : p.pass == Pass::bwd ? 4 : 0;
}

// All that does not depend on how the work is divided, or on the call.
ChannelArgs channel_args(const Problem& problem);
void bind_data(ChannelArgs& args, Pass pass, const Pointers& data, const Scalars& scalars);

// Puts them in front where the rule says so. None takes an inner axis, or very many rows.
void add_strip_candidates(const Problem& problem, Gpu& gpu, std::vector<Candidate>& all);

// Batch norm in one launch, if the problem and the GPU allow it.
std::optional<Candidate> resident_candidate(const Problem& problem, Gpu& gpu,
                                            const Candidate& spare);

}  // namespace dnnshim::impl::tuned
