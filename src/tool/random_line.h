// The parts of a small problem's line that several ops have.
#pragma once

#include "tool/dice.h"

namespace dnnshim::tool {

class RandomLine : public Dice {
 public:
  RandomLine(Random& source, impl::Op kind)
      : Dice(source, kind),
        axes(random.chance(0.5) ? 2 : random.between(std::max(op->least_rank - 2, 0), 3)) {}

  const char* type() { return pick({"f32", "f32", "f16", "bf16", "f64"}); }
  // Multiples of 8 reach the tensor cores.
  int64_t channels() {
    return random.chance(0.15) ? 8 * random.between(1, 2) : random.between(1, 5);
  }

  std::string per_axis(int64_t least, int64_t most, bool two_ends = false) {
    std::vector<std::string> parts(axes);
    for (std::string& part : parts) {
      part = impl::cat(random.between(least, most));
      if (two_ends) part += impl::cat(":", random.between(least, most));
    }
    return impl::join(parts, "x");
  }

  void add_input(int64_t channel_count) {
    const int64_t batch = random.chance(0.02) ? 0 : random.between(1, 4);
    const int64_t longest[] = {0, 24, 11, 6};
    add("x",
        impl::cat(batch, "x", channel_count, axes > 0 ? "x" + per_axis(1, longest[axes]) : ""));
  }

  // Any of the op's, perhaps with what it fuses.
  impl::Pass add_pass() {
    const auto& all = op->signatures;
    const impl::Signature& chosen = all.begin()[random.between(0, all.end() - all.begin() - 1)];
    add("pass", name_of(chosen.pass));
    if (chosen.fusion == impl::Fusion::relu) maybe(0.25, "act", "relu");
    return chosen.pass;
  }

  void add_steps(int64_t widest_pad) {
    maybe(0.6, "stride", per_axis(1, 3));
    maybe(0.25, "dilation", per_axis(1, 3));
    const bool two_ends = random.chance(0.5);
    maybe(0.75, "pad", random.chance(0.2) ? "same" : per_axis(0, widest_pad, two_ends));
  }

  const int64_t axes;  // the spatial ones
};

}  // namespace dnnshim::tool
