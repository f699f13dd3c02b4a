// The parts of a network-sized problem's line that several ops have.
#pragma once

#include "tool/dice.h"

namespace dnnshim::tool {

class RandomLayer : public Dice {
 public:
  RandomLayer(Random& source, impl::Op kind) : Dice(source, kind), axes(pick({1, 2, 2, 2, 2, 3})) {}

  int64_t channels();
  // The same extent on each spatial axis.
  std::string cube(int64_t extent) const;
  void add_input(int64_t channel_count);

  const int axes;  // the spatial ones
};

}  // namespace dnnshim::tool
