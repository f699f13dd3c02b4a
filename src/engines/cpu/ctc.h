// CTC loss on the CPU: the forward and backward recursions, on logarithms in double.
#pragma once

#include "engines/cpu/steps.h"
#include "runtime/ctc_call.h"

namespace dnnshim::impl::host {

size_t ctc_workspace(const CtcCall& call);
void run_ctc(Cpu& cpu, const CtcCall& call);

}  // namespace dnnshim::impl::host
