// CTC loss on a context: its checks, and the ops that make up for what a cuDNN lacks or gets wrong.
#pragma once

#include "ops/context.h"

namespace dnnshim::impl {

// cuDNN leaves the gradient past an input's end unwritten, gives a class that no path uses its
// probability for a gradient, and is wrong for an empty label.
enum class CtcFaults { mended, kept };

size_t ctc_workspace(Context& context, CtcCall call);
void run_ctc(Context& context, CtcCall call, CtcFaults faults);

}  // namespace dnnshim::impl
