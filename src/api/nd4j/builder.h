// Builds a Program on arrays: as views where their strides allow it, and through copies elsewhere.
#pragma once

#include <optional>

#include "api/nd4j/array.h"

namespace dnnshim::impl::nd4j {

// For each axis of a tensor, the array's axes that make it up, outermost first. None is extent 1.
using Grouping = std::vector<std::vector<int>>;

// Whether one stride steps through `outer` and, within it, `inner`.
bool can_join(const Array& array, int outer, int inner);
// Empty if the strides do not allow it.
std::optional<Value> view_of(const Array& array, const Grouping& grouping);

class Builder {
 public:
  Value input(const Array& array, const Grouping& grouping, Type type,
              Format format = Format::channels_first);
  // If this is a temporary, finish() copies it out.
  Value output(const Array& array, const Grouping& grouping, Type type,
               Format format = Format::channels_first);
  void zero(const Array& array);
  void finish();

  Program program;

 private:
  // A temporary, both as the tensor and with the array's own axes.
  std::pair<Value, Array> stand_in(const Array& array, const Grouping& grouping, Type type,
                                   Format format);
  void copy(const Array& from, const Array& to);

  std::vector<std::pair<Array, Array>> copies_out_;
};

}  // namespace dnnshim::impl::nd4j
