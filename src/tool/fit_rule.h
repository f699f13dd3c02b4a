// Finds the thresholds under which the default rule comes closest to the fastest ways of a sweep.
#pragma once

#include <map>

#include "ops/backend.h"

namespace dnnshim::tool {

struct Swept {
  impl::Problem problem;
  std::map<std::string, double> times;  // of each of every_way()
};

// The geometric mean of the default's time over the tuned one, under the device's rule.
double default_over_tuned(impl::Backend& backend, const std::vector<Swept>& sweep);

// Leaves the result as the device's rule. A threshold that the sweep says little about stays.
void fit_rule(impl::Backend& backend, const std::vector<Swept>& sweep);

}  // namespace dnnshim::tool
