// The memory that a call's arrays take up, for the checks that depend on their addresses.
#pragma once

#include "api/nd4j/invocation.h"
#include "runtime/device.h"

namespace dnnshim::impl::nd4j {

class Footprints {
 public:
  // Rejects an address that is not aligned to its element.
  explicit Footprints(const Invocation& call);

  // Rejects outputs that certainly overlap another array and, if `required`, null addresses.
  void check(const Pointers& data, bool required) const;
  // Rejects the first array that the device cannot read.
  void check_reachable(const Pointers& data, const Device& device) const;

 private:
  struct Footprint {
    std::string name;
    int place;
    int64_t begin, end;  // bytes from the array's address
    bool written, dense;
    int may_replace;  // the place of the input that it may be written over, or -1
  };
  void add(const Array& array, bool written, int may_replace);

  std::vector<Footprint> all_;  // of the arrays that have elements, inputs first
};

}  // namespace dnnshim::impl::nd4j
