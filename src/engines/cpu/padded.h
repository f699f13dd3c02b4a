// A copy of some samples with zeros around them, so that a window never has to ask where it is.
#pragma once

#include "engines/cpu/steps.h"
#include "engines/plain/kernel_args.h"

namespace dnnshim::impl::host {

class Padded {
 public:
  // `touched` has the cells that will be read on each spatial axis. Refuses absurd sizes.
  Padded(const Layout& source, const std::array<Range, kMaxSpatial>& touched);

  // False if every cell is real. The source then stands for the copy.
  bool needed() const { return needed_; }
  int64_t sample_bytes() const { return needed_ ? copy_.strides[0] * size_of(copy_.type) : 0; }
  const Layout& layout() const { return copy_; }

  // Returns the address of the first real cell.
  void* fill(Cpu& cpu, void* source, int64_t samples, char* space) const;

 private:
  template <class Real>
  void fill_lines(const void* source, Real* copy, int64_t first, int64_t last) const;

  Layout source_, copy_;
  Extents margin_{};
  std::array<int, kMaxRank> order_{0, 1, 2, 3, 4};  // of the copy's axes in memory
  bool needed_ = false;
};

}  // namespace dnnshim::impl::host
