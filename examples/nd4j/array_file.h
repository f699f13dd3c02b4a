// Arrays on the device, from and to NumPy files.
#pragma once

#include <optional>

#include "dnnshim/nd4j.hpp"

namespace nd4j_example {

// Packed in C order.
class DeviceArray {
 public:
  DeviceArray(const dnnshim::Handle& handle, dnnshimDataType_t type,
              const dnnshim::nd4j::Ints& extents);
  // In the file's own type, unless another is given.
  static DeviceArray load(const dnnshim::Handle& handle, const std::string& path,
                          std::optional<dnnshimDataType_t> type);

  void* data() const { return words_.data(); }
  dnnshimDataType_t type() const { return type_; }
  const dnnshim::nd4j::ShapeInfo& shape() const { return shape_; }
  // What its file holds.
  std::string file_bytes() const;

 private:
  dnnshimDataType_t type_;
  dnnshim::nd4j::ShapeInfo shape_;
  size_t count_;
  dnnshim::Array<double> words_;  // memory for any type
};

// "f32", "f64", "f16" or "bf16".
dnnshimDataType_t type_named(const std::string& name);

}  // namespace nd4j_example
