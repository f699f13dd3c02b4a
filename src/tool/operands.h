// A problem's tensors in device memory, at the alignment that it states, between guard bytes.
#pragma once

#include <vector>

#include "ops/context.h"
#include "tool/inputs.h"

namespace dnnshim::tool {

// Rejects a problem whose tensors the device cannot hold.
void check_memory(const impl::Problem& problem, impl::Device& device);

class Operands {
 public:
  // Every byte starts as 0xff, which is NaN in every type.
  Operands(impl::Context& context, const impl::Problem& problem);

  const impl::Pointers& pointers() const { return pointers_; }

  // Writes the values from the tensor's lowest element on, over and over until it is full.
  void write(int slot, const std::vector<double>& values);
  void write(const Inputs& inputs);
  // Makes an output NaN again.
  void poison(int slot);
  // Elements counted from the lowest.
  std::vector<double> read(int slot, int64_t first, int64_t count) const;
  bool guards_intact(int slot) const;

 private:
  char* lowest(int slot) const;

  impl::Context& context_;
  impl::Device& device_;
  const impl::Problem& problem_;
  impl::DeviceScope scope_;
  std::array<impl::Memory, impl::kSlotCount> memory_;
  impl::Pointers pointers_{};
};

}  // namespace dnnshim::tool
