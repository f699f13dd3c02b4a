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
  bool is_whole = false;     // it holds extents, lengths or labels, which the host reads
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
Array read_shape_info(const int64_t* shape_info, std::string name, bool is_whole);
void write_shape_info(const Array& array, int64_t* shape_info);

// Rejects a size past the limit.
Array packed_array(std::string name, Type type, char order, Shape dims);
// The offsets of its lowest element, and of the place just past its highest. It must have some.
std::pair<int64_t, int64_t> span_of(const Array& array);
void check_alignment(const Array& array);
// True if each axis steps over everything that the axes with smaller strides reach.
bool has_distinct_elements(const Array& array);

}  // namespace dnnshim::impl::nd4j
