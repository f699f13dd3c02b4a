#pragma once

#include "core/random_bits.h"

namespace dnnshim::impl {

// Seeded numbers that are the same on every standard library.
class Random {
 public:
  explicit Random(uint64_t seed) : seed_(seed) {}
  uint64_t next() { return random_bits(seed_, ++drawn_); }
  int64_t between(int64_t least, int64_t most) {
    return least + static_cast<int64_t>(next() % static_cast<uint64_t>(most - least + 1));
  }
  double unit() { return static_cast<double>(next() >> 11) / 9007199254740992.0; }
  bool chance(double probability) { return unit() < probability; }

 private:
  uint64_t seed_, drawn_ = 0;
};

}  // namespace dnnshim::impl
