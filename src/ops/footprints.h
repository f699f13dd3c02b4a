// The memory that a call's tensors take up, for the checks that depend on their addresses.
#pragma once

#include <string>
#include <vector>

#include "core/problem.h"
#include "runtime/device.h"

namespace dnnshim::impl {

class Footprints {
 public:
  struct Footprint {
    std::string name;
    int slot;
    int64_t begin, end;  // bytes from the tensor's address
    bool written;
    bool dense;          // it has each byte between those, once
    SlotSet overwrites;  // the inputs whose address it may have
  };

  Footprints() = default;
  explicit Footprints(const Problem& problem);
  // For a tensor that has elements.
  void add(Footprint footprint) { all_.push_back(std::move(footprint)); }

  // Rejects null addresses.
  void check_present(const Pointers& data) const;
  // Rejects outputs that certainly overlap another tensor, unless both are `aliasable`. Returns
  // the inputs that an output would then overwrite too soon.
  SlotSet check_overlap(const Pointers& data, SlotSet aliasable) const;
  // Rejects host memory given to a GPU. It asks the driver only about addresses that have changed.
  void check_reachable(const Pointers& data, const Device& device);

 private:
  std::vector<Footprint> all_;
  Pointers reachable_{};
};

}  // namespace dnnshim::impl
