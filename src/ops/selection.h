// Choosing among an engine's candidates for a problem that it takes as it is.
#pragma once

#include "ops/timing.h"

namespace dnnshim::impl {

// A refusal that smaller pieces might get round.
class ShortOfWorkspace : public Error {
 public:
  ShortOfWorkspace(int64_t needed, int64_t limit)
      : Error(Status::not_supported,
              cat("it needs ", bytes_text(static_cast<double>(needed)), " of workspace, and ",
                  bytes_text(static_cast<double>(limit)), " is left under the limit")) {}
};

// The winner of a contest that has none but `stale`, recorded for all later calls so that they give
// the same bits. In a capture it is kUntimed. Empty if memory was too short to time them all.
std::string settle(Backend& backend, const char* contest, const Problem& problem,
                   const std::string& stale, Testbed& testbed,
                   const std::function<std::string()>& time);

// What the default rule knows better than an engine's own order.
enum class Preference { none, winograd, no_transform, fft_tiling };

// The first candidate that builds within the workspace limit or, if the problem asks for tuning,
// the fastest that passes its check. If it refuses when first run, the next takes over.
StepPtr select_step(Backend& backend, Engine& engine, const Problem& problem, Testbed& testbed,
                    Preference preference);

}  // namespace dnnshim::impl
