#include "tool/inputs.h"

#include <algorithm>
#include <cmath>

#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

// The share of an integer input that is not zero.
double density(const Problem& p, int slot) {
  if (p.writes(slot) || p.is_per_channel(slot)) return 1;
  return harness_of(p.op).density(p, slot,
                                  (is_half(p.type()) ? 6 : 1e5) / std::max(terms_of(p), 1.0));
}

double rounded(double value, Type type) {
  if (is_integer(type)) return std::floor(value * 1000);
  if (type == Type::f16) return from_f16(to_f16(static_cast<float>(value)));
  if (type == Type::bf16) return from_bf16(to_bf16(static_cast<float>(value)));
  return type == Type::f32 ? static_cast<float>(value) : value;
}

}  // namespace

Inputs make_inputs(const Problem& p, Values kind) {
  Inputs inputs;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    inputs[slot].place = Placement(p[slot]);
    if (!p.reads(slot)) continue;
    const bool positive = p.op->must_be_positive(p, slot);
    const double share = density(p, slot);
    const double centre = harness_of(p.op).centre(slot);
    Random random(ProblemHash()(p) + slot);
    inputs[slot].values.resize(std::min(p[slot].span(), kPeriod));
    for (double& value : inputs[slot].values) {
      if (kind == Values::integer) {
        value = random.chance(share) ? static_cast<double>(random.between(-2, 2)) : 0;
      } else {
        value =
            rounded(positive ? 0.25 + random.unit() : centre + 2 * random.unit() - 1, p[slot].type);
      }
    }
  }
  return inputs;
}

}  // namespace dnnshim::tool
