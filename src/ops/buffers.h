// Checks of the buffers that a recurrent network or a CTC loss is given.
#pragma once

#include "runtime/device.h"

namespace dnnshim::impl {

struct Buffer {
  const char* name;
  const void* address;
  bool required = true;
};

inline void check_buffers(const Device& device, bool in_capture, int64_t alignment,
                          std::initializer_list<Buffer> buffers) {
  for (const auto& [name, address, required] : buffers) {
    if (address == nullptr && required) reject(name, " is null");
    if (reinterpret_cast<uintptr_t>(address) % alignment != 0)
      reject(name, " is not aligned to its elements, which have ", alignment, " bytes");
    // Memory that a graph allocates does not exist until the graph runs.
    if (address != nullptr && !in_capture && !device.reaches(address))
      reject(name, " is not in memory that the ", device.name(), " can reach");
  }
}

inline void check_room(const char* name, size_t given, size_t needed) {
  if (given < needed) {
    reject(name, " has ", given, " bytes, and this call needs ", needed,
           "; ask for its size with the same descriptors");
  }
}

}  // namespace dnnshim::impl
