// From a call of one of libnd4j's ops to the problems that compute it.
#pragma once

#include "api/nd4j/invocation.h"
#include "ops/routine.h"

namespace dnnshim::impl::nd4j {

// Sets `key` to the words that the caller passed, so that a repeated call need not be read again.
// Rejects lists of the wrong length.
void write_key(const Arguments& arguments, Context& context, std::string& key);

// Rejects arguments that are wrong. An array's slot is its index among inputs, then outputs.
RoutinePtr make_routine(const Arguments& arguments, Context& context, const std::string& key);

}  // namespace dnnshim::impl::nd4j
