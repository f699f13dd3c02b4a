#pragma once

#include "core/checked.h"
#include "engines/tuned/filter_sum_args.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {

// Strides from the first tap, which is the last in memory if the filter is flipped. `first_tap`
// gets its place, in bytes.
Operand taps_of(const Layout& filter, bool flipped, int64_t& first_tap);

// Whether an int can count a filter gradient's weights, and the offset of any cell that a window
// covers, padding included.
bool has_narrow_reach(const Problem& problem);

// The launch that adds up the parts of a filter gradient, which lie in the workspace.
class FilterSum {
 public:
  FilterSum() = default;
  FilterSum(const Problem& problem, int64_t parts, Gpu& gpu);
  // Does nothing if there is no sum.
  void run(const Pointers& data, const Scalars& scalars, const char* workspace,
           Stream stream) const;
  int64_t workspace() const { return int64_t{args_.parts} * args_.weights * 4; }

 private:
  Gpu* gpu_ = nullptr;
  Launch launch_;
  FilterSumArgs args_{};
  int64_t first_tap_ = 0;
};

}  // namespace dnnshim::impl::tuned
