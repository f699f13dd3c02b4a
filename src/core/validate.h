// The rules that the tensors of every op keep. Each function rejects what breaks them.
#pragma once

#include "core/problem.h"

namespace dnnshim::impl {

// Checks the rank and size of the input, and the op's parameters.
void check_input(const Problem& problem);

// The extents of y, from the input, the filter and the parameters.
Extents output_dims(const Problem& problem);

// The usual type and the extents of a per-channel tensor, packed.
Layout per_channel_layout(const Problem& problem, const Role& role);

// All but the scalars, which are checked at each call.
void validate(const Problem& problem);

}  // namespace dnnshim::impl
