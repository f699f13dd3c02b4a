// A problem line that is being drawn at random.
#pragma once

#include "core/text.h"
#include "tool/inputs.h"

namespace dnnshim::tool {

class Dice {
 public:
  Dice(Random& source, impl::Op kind) : random(source), op(kind), text(name_of(kind)) {}

  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[random.between(0, static_cast<int64_t>(choices.size()) - 1)];
  }
  template <class T>
  void add(const char* key, const T& value) {
    text += impl::cat(" ", key, "=", value);
  }
  template <class T>
  void maybe(double probability, const char* key, const T& value) {
    if (random.chance(probability)) add(key, value);
  }

  Random& random;
  const impl::Op op;
  std::string text;
};

}  // namespace dnnshim::tool
