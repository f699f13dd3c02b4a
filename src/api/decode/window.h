#pragma once

#include "api/decode/fields.h"
#include "core/defs/window.h"

namespace dnnshim::impl::decode {

// The strides, dilations and pads.
inline void steps(const dnnshimOp_t& op, Problem& p, bool has_output_pad) {
  WindowParams& window = window_of(p);
  for (int i = 0; i < p.spatial(); ++i) {
    window.stride[i] = op.stride[i];
    window.dilation[i] = op.dilation[i];
    window.pad_before[i] = op.padBefore[i];
    window.pad_after[i] = op.padAfter[i];
    if (op.outputPad[i] != 0 && !has_output_pad) {
      reject("outputPad is ", op.outputPad[i], ", but only deconv has one");
    }
  }
}

}  // namespace dnnshim::impl::decode
