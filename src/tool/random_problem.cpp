#include "tool/random_problem.h"

#include <numeric>

#include "core/error.h"
#include "core/problem_line.h"
#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

// Not always a valid one.
std::string draw_line(Random& random) {
  RandomLine line(random, draw_op(random, &Harness::Odds::line));
  harness_of(line.op).draw(line);
  line.add("type", line.type());
  line.maybe(0.4, "layout", "nhwc");
  line.maybe(0.25, "alpha", line.pick({"0.5", "2", "-1", "0.3"}));
  line.maybe(0.3, "beta", line.pick({"1", "1", "-0.5", "2", "0.7"}));
  line.maybe(0.15, "deterministic", 1);
  line.maybe(0.1, "workspace", line.pick({0, 2048, 16384}));
  return line.text;
}

// Axes in any order, with gaps, some running backwards and, in an input, some repeated.
void scramble(Random& random, bool is_output, Layout& tensor) {
  if (random.chance(0.3)) {
    tensor.strides[0] = tensor.strides[0] * 2 + random.between(0, 3);
    return;
  }
  std::array<int, kMaxRank> order{};
  std::iota(order.begin(), order.end(), 0);
  for (int i = tensor.rank - 1; i > 0; --i) std::swap(order[i], order[random.between(0, i)]);
  int64_t step = random.between(1, 2);
  for (int i = 0; i < tensor.rank; ++i) {
    const int axis = order[i];
    tensor.strides[axis] = random.chance(0.1)                  ? -step
                           : !is_output && random.chance(0.05) ? 0
                                                               : step;
    step = step * std::max<int64_t>(tensor.dims[axis], 1) + random.between(0, 1);
  }
}

}  // namespace

Problem random_problem(Random& random) {
  constexpr double kMostWork = 2e5;
  for (;;) {
    Problem p;
    try {
      p = parse_problem(draw_line(random));
    } catch (const Error&) {
      continue;
    }
    if (static_cast<double>(p[p.result_slot()].count()) * terms_of(p) > kMostWork) continue;
    const bool odd_strides = random.chance(0.3);
    const bool unaligned = random.chance(0.2);
    int64_t largest = 1;
    for (int slot = 0; slot < kSlotCount; ++slot) {
      if (!p.has(slot)) continue;
      largest = std::max(largest, p[slot].count());
      if (odd_strides && random.chance(0.5)) scramble(random, p.writes(slot), p[slot]);
      if (unaligned && random.chance(0.5))
        p[slot].alignment = static_cast<int>(size_of(p[slot].type));
    }
    if (random.chance(0.35)) p.policy.split = std::max<int64_t>(largest / random.between(2, 12), 8);
    // Through its line, so that the line alone repeats a failure.
    return parse_problem(problem_line(p));
  }
}

}  // namespace dnnshim::tool
