#pragma once

#include "engines/engine.h"
#include "ops/routine.h"

namespace dnnshim::impl {

// A valid problem, or a routine, and the step that runs it. It owns no device memory.
class Plan {
 public:
  Plan(const Problem& problem, RoutinePtr routine, StepPtr step);

  // Its scalars are those of the first call, and others may be given later.
  const Problem& problem() const { return problem_; }
  // Null for a problem alone.
  const RoutinePtr& routine() const { return routine_; }
  Step& step() const { return *step_; }
  const StepPtr& shared_step() const { return step_; }

  // Enough for the step at any alignment, and a multiple of 256, since callers cut one allocation
  // into slices of this size: https://github.com/BVLC/caffe/issues/5729
  size_t workspace_size() const;
  // What a step may use for workspace_size() to stay within `limit`.
  static int64_t budget_within(int64_t limit);

  Footprints footprints;
  std::string first_choice;  // the engine as planned; a refusal at the first run can replace it
  double microseconds = 0;
  bool has_run = false;
  bool must_outlive_graphs = false;  // those that capture it
  bool kept_for_good = false;

 private:
  Problem problem_;
  RoutinePtr routine_;
  StepPtr step_;
};

using PlanPtr = std::shared_ptr<Plan>;

}  // namespace dnnshim::impl
