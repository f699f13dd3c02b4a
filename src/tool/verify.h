#pragma once

#include "tool/compare.h"

namespace dnnshim::tool {

struct Verdict {
  std::string engine;   // what ran it; empty if nothing could
  std::string failure;  // empty if the answer was right
};

// Runs the problem on real values and, where its sums can be exact, on small integers.
Verdict verify(impl::Context& context, const impl::Problem& problem);
// The same for a plan. Empty if the answers were right.
std::string first_failure(impl::Context& context, const impl::Problem& problem,
                          const impl::PlanPtr& plan);

// Rejects a problem that the device cannot hold, or the reference cannot finish.
void check_feasible(const impl::Problem& problem, impl::Device& device);

}  // namespace dnnshim::tool
