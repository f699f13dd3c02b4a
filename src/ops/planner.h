#pragma once

#include "ops/timing.h"

namespace dnnshim::impl {

// Finds an engine for a valid problem, lowering it as far as that engine needs. The step's
// workspace is at most `budget`. Throws NOT_SUPPORTED, with each engine's reason, if none can.
StepPtr plan_step(Backend& backend, const Problem& problem, int64_t budget, Testbed& testbed);

// For measuring the default rule, as steps of the normalised problem: "default", each route with
// its first candidate, each candidate of our own kernels, and "tuned".
std::vector<Entrant> every_way(Backend& backend, const Problem& problem, Testbed& testbed);

// The name of the first of those that the device's rule would try and that `runs`, or "".
std::string default_way(Backend& backend, const Problem& problem,
                        const std::function<bool(const std::string&)>& runs);

// The problem's line, " -> ", and the step's summary.
std::string describe(const Problem& problem, const Step& step);

}  // namespace dnnshim::impl
