// What a quick search has just measured. Find asks about one problem under several policies, and
// then for the time of each plan that it lists.
#pragma once

#include "core/recent.h"
#include "engines/engine.h"

namespace dnnshim::impl {

class RoughTimes {
 public:
  // Microseconds, or 0. Without the entrant's name, the least of those that ran the same engine.
  double find(const Problem& p, const Step& step, const std::string& name = "") {
    const double* const time = times_.find(key_of(p, step, name));
    return time != nullptr ? *time : 0;
  }

  void record(const Problem& p, const Step& step, const std::string& name, double time) {
    times_[key_of(p, step, name)] = time;
    double& least = times_[key_of(p, step, "")];
    if (least == 0 || time < least) least = time;
  }

 private:
  // A collision only misjudges a step's speed.
  static size_t key_of(Problem p, const Step& step, const std::string& name) {
    p.policy = {};
    return ProblemHash()(p) ^ std::hash<std::string>()(name + summary_text(step));
  }

  Recent<size_t, double, 64> times_;
};

}  // namespace dnnshim::impl
