#pragma once

#include <algorithm>
#include <functional>
#include <vector>

#include "ops/context.h"

namespace dnnshim::tool {

// Microseconds for one call of each: the median of batches of back-to-back calls, which take turns
// so that a drift in clocks or load falls on all alike.
// `occupy(microseconds)`, if given, keeps the device busy while the host queues a batch, which
// leaves the host's time out.
inline std::vector<double> race(impl::Context& context,
                                const std::vector<std::function<void()>>& calls,
                                const std::function<void(double)>& occupy = {}) {
  constexpr double kBatchMicroseconds = 2000;
  double slowest = 1;
  const auto batch = [&](size_t which, int count) {
    if (occupy) occupy(2 * slowest * (count + 1));
    calls[which]();  // so that the cache holds what this side leaves in it
    const auto work = [&] {
      for (int i = 0; i < count; ++i) calls[which]();
    };
    return context.device().microseconds(context.stream(), work) / count;
  };
  for (const auto& call : calls) call();  // the first may plan, or load a kernel
  context.device().synchronize(context.stream());
  for (const auto& call : calls) {
    slowest = std::max(slowest, context.device().microseconds(context.stream(), call));
  }
  const bool slow = slowest > 50 * kBatchMicroseconds;
  const int count =
      slow ? 1 : static_cast<int>(std::clamp(kBatchMicroseconds / slowest, 4.0, 64.0));
  std::vector<std::vector<double>> samples(calls.size());
  for (int round = 0; round < (slow ? 3 : 9); ++round) {
    for (size_t i = 0; i < calls.size(); ++i) samples[i].push_back(batch(i, count));
  }
  std::vector<double> medians;
  for (std::vector<double>& times : samples) {
    std::sort(times.begin(), times.end());
    medians.push_back(times[times.size() / 2]);
  }
  return medians;
}

}  // namespace dnnshim::tool
