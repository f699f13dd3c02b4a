#include "tool/fit_rule.h"

#include <cmath>

#include "ops/planner.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

// The logarithm of the time of the way that the rule takes.
double loss(Backend& backend, const Swept& swept) {
  const std::string way = default_way(
      backend, swept.problem, [&](const std::string& name) { return swept.times.count(name) > 0; });
  return std::log(swept.times.at(way.empty() ? "default" : way));
}

void fit_threshold(Backend& backend, const std::vector<Swept>& sweep, const Threshold& threshold) {
  Rule rule = backend.device().rule();
  const auto set = [&](int64_t value) {
    rule.*threshold.value = value;
    backend.device().set_rule(rule);
  };
  const int64_t old = rule.*threshold.value;
  std::vector<const Swept*> concerned;
  for (const Swept& swept : sweep) {
    set(0);
    const double at_least = loss(backend, swept);
    set(kNever);
    if (loss(backend, swept) != at_least) concerned.push_back(&swept);
  }
  const auto total = [&](int64_t value) {
    set(value);
    double sum = 0;
    for (const Swept* swept : concerned) sum += loss(backend, *swept);
    return sum;
  };

  std::vector<int64_t> values{0, 1};
  for (int bits = 1; bits <= 36; ++bits)
    values.insert(values.end(), {int64_t{2} << (bits - 1), int64_t{3} << (bits - 1)});
  values.push_back(kNever);
  // Timing is not exact, so a move must gain more than noise, and goes no further than it must.
  constexpr double kLeastGain = 0.1;
  const auto place = std::lower_bound(values.begin(), values.end(), old) - values.begin();
  int64_t best = old;
  double least = total(old);
  for (std::ptrdiff_t distance = 0; distance < static_cast<std::ptrdiff_t>(values.size());
       ++distance) {
    for (const std::ptrdiff_t i : {place - distance - 1, place + distance}) {
      if (i < 0 || i >= static_cast<std::ptrdiff_t>(values.size())) continue;
      const double sum = total(values[i]);
      if (sum < least - kLeastGain) std::tie(best, least) = std::pair(values[i], sum);
    }
  }
  set(best);
}

}  // namespace

double default_over_tuned(Backend& backend, const std::vector<Swept>& sweep) {
  double sum = 0;
  for (const Swept& swept : sweep) sum += loss(backend, swept) - std::log(swept.times.at("tuned"));
  return std::exp(sum / static_cast<double>(std::max<size_t>(sweep.size(), 1)));
}

void fit_rule(Backend& backend, const std::vector<Swept>& sweep) {
  // Some ways have two thresholds, and the best for one depends on the other.
  for (int round = 0; round < 2; ++round) {
    for (const Threshold& threshold : thresholds()) fit_threshold(backend, sweep, threshold);
  }
}

}  // namespace dnnshim::tool
