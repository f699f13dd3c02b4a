// Weights in a safetensors file: a length, a JSON header, then the tensors' bytes.
#pragma once

#include "dnnshim/dnnshim.hpp"
#include "json.h"

namespace resnet {

class Safetensors {
 public:
  explicit Safetensors(const std::string& path);

  const File& file() const { return file_; }
  bool has(const std::string& name) const { return header_.contains(name); }
  dnnshim::Dims shape_of(const std::string& name) const;
  // As float32 on the device, whichever floating type is stored. It must have this shape.
  dnnshim::Array<float> load(const dnnshim::Handle& handle, const std::string& name,
                             const dnnshim::Dims& shape) const;

 private:
  const Json& field(const std::string& name, const char* key) const;
  std::vector<int64_t> numbers(const std::string& name, const char* key) const;

  File file_;
  Json header_;
  std::string data_;
};

}  // namespace resnet
