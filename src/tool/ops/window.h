// Which cells the windows of a convolution or a pooling cover.
#pragma once

#include "core/defs/window.h"
#include "tool/harness.h"

namespace dnnshim::tool {

class WindowFormula : public Formula {
 protected:
  WindowFormula(const impl::Problem& p, const Inputs& inputs, impl::Slot input, impl::Slot output)
      : Formula(p, inputs),
        window_(window_of(p)),
        input_(extents_of(p[input])),
        output_(extents_of(p[output])),
        taps_{1, 1, window_.size[0], window_.size[1], window_.size[2]} {}

  // Sets the spatial indices of the cell that a tap of an output reads. False in the padding.
  bool input_of(const Cell& output, const Cell& tap, Cell& input) const {
    for (int a = 2; a < impl::kMaxRank; ++a) {
      input[a] = output[a] * window_.stride[a - 2] + tap[a] * window_.dilation[a - 2] -
                 window_.pad_before[a - 2];
      if (input[a] < 0 || input[a] >= input_[a]) return false;
    }
    return true;
  }

  // The other way round. False if no output reads this cell with this tap.
  bool output_of(const Cell& input, const Cell& tap, Cell& output) const {
    for (int a = 2; a < impl::kMaxRank; ++a) {
      const int64_t start = input[a] - tap[a] * window_.dilation[a - 2] + window_.pad_before[a - 2];
      output[a] = start / window_.stride[a - 2];
      if (start < 0 || start % window_.stride[a - 2] != 0 || output[a] >= output_[a]) return false;
    }
    return true;
  }

  const impl::WindowParams& window_;
  const Cell input_, output_, taps_;
};

}  // namespace dnnshim::tool
