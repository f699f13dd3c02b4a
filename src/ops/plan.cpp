#include "ops/plan.h"

#include "core/checked.h"

namespace dnnshim::impl {

Plan::Plan(const Problem& problem, RoutinePtr routine, StepPtr step)
    : footprints(routine != nullptr ? routine->footprints : Footprints(problem)),
      first_choice(summary_text(*step)),
      must_outlive_graphs(summary_of(*step).owns_kernels),
      problem_(problem),
      routine_(std::move(routine)),
      step_(std::move(step)) {}

size_t Plan::workspace_size() const {
  const int64_t bytes = step_->workspace();
  return bytes == 0 ? 0 : round_up(bytes, kMemoryAlignment) + kMemoryAlignment;
}

int64_t Plan::budget_within(int64_t limit) {
  return std::max<int64_t>(limit / kMemoryAlignment - 1, 0) * kMemoryAlignment;
}

}  // namespace dnnshim::impl
