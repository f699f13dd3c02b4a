// Dropout as cuDNN's callers know it, with states on the device. Those are what recurrent networks
// need, and then a counter that gives each of our own masks its seed.
#pragma once

#include "ops/context.h"

namespace dnnshim::impl {

// Bytes that hold a seed, wherever they begin.
constexpr size_t kSeedRoom = 16;
inline void* seed_in(void* room) {
  return static_cast<char*>(room) + -reinterpret_cast<uintptr_t>(room) % sizeof(int64_t);
}

size_t dropout_bytes(Context& context);
void set_dropout(Context& context, Dropout& dropout, const DropoutSetting& setting);
// Writes the next seed to the request's seed tensor, and runs it.
void run_dropout(Context& context, const Dropout& dropout, const Request& request);

}  // namespace dnnshim::impl
