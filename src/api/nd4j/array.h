// libnd4j's arrays, and the shape-info buffers that describe them.
#pragma once

#include <string>
#include <vector>

#include "ops/lower/program.h"

namespace dnnshim::impl::nd4j {

using Shape = std::vector<int64_t>;

// Like a Value, but of any rank and with its axes in the caller's order.
struct Array {
  std::string name;  // for sentences, as in "w (input 1)"
  Type type = Type::f32;
  char order = 'c';
  bool long_scalar = false;  // rank 0, in the six words that later releases of libnd4j give it
  Shape dims;
  Shape strides;
  Place place;
  int alignment = kFullAlignment;

  int rank() const { return static_cast<int>(dims.size()); }
  int64_t count() const;
  std::string shape() const;
};

// The length of a buffer; 0 if it is null or its rank is impossible.
size_t word_count(const int64_t* shape_info);
Array read_shape_info(const int64_t* shape_info, std::string name);
void write_shape_info(const Array& array, int64_t* shape_info);

// Rejects a size past the limit.
Array packed_array(std::string name, Type type, char order, Shape dims);
// True if each axis steps over everything that the axes with smaller strides reach.
bool has_distinct_elements(const Array& array);

}  // namespace dnnshim::impl::nd4j
