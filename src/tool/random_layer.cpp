// Heuristics pick other kernels for large tensors than for those of random_problem().
#include "tool/random_layer.h"

#include <algorithm>

#include "core/error.h"
#include "core/problem_line.h"
#include "tool/harness.h"
#include "tool/random_problem.h"

namespace dnnshim::tool {

using namespace impl;

int64_t RandomLayer::channels() {
  return random.chance(0.2) ? random.between(1, 100)
                            : pick({16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 1024});
}

std::string RandomLayer::cube(int64_t extent) const {
  return join(std::vector<std::string>(axes, cat(extent)), "x");
}

void RandomLayer::add_input(int64_t channel_count) {
  const int64_t batch = random.chance(0.3) ? random.between(1, 64) : pick({1, 2, 8, 16, 32, 64});
  add("x", cat(batch, "x", channel_count));
  if (axes == 2 && random.chance(0.6)) {
    text += cat("x", cube(pick({7, 14, 28, 56, 112, 224})));
    return;
  }
  for (int i = 0; i < axes; ++i)
    text += cat("x", random.between(4, axes == 1 ? 4000 : axes == 2 ? 340 : 48));
}

namespace {

// Not always a valid one.
std::string draw_layer(Random& random) {
  RandomLayer layer(random, draw_op(random, &Harness::Odds::layer));
  harness_of(layer.op).draw_layer(layer);
  layer.add("type", layer.pick({"f32", "f32", "f16", "f16", "bf16"}));
  layer.maybe(0.5, "layout", "nhwc");
  layer.maybe(0.1, "beta", 1);
  layer.maybe(0.1, "deterministic", 1);
  return layer.text;
}

bool is_network_sized(const Problem& p) {
  const int64_t largest = std::max({p.input().count(), p[kY].count(), p[kW].count()});
  const double products = static_cast<double>(p[p.result_slot()].count()) * terms_of(p);
  return largest >= 1 << 16 && largest <= 1 << 24 && products <= 2e10;
}

}  // namespace

Problem random_layer(Random& random) {
  for (;;) {
    try {
      const Problem p = parse_problem(draw_layer(random));
      if (is_network_sized(p)) return p;
    } catch (const Error&) {
      continue;
    }
  }
}

}  // namespace dnnshim::tool
