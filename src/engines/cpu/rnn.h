// Recurrent networks on the CPU: a matrix product over all steps for the inputs, and one for each
// step for the states.
#pragma once

#include "engines/cpu/steps.h"
#include "runtime/rnn_call.h"

namespace dnnshim::impl::host {

// Dropout's states are those of one Random.
constexpr size_t kDropoutBytes = sizeof(uint64_t);

RnnSpaces rnn_spaces(const RnnShape& shape, bool training);
void run_rnn(Cpu& cpu, const RnnShape& shape, RnnPass pass, const RnnData& data);

}  // namespace dnnshim::impl::host
