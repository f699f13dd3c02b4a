#pragma once

#include "engines/tuned/lanes.cuh"
#include "engines/tuned/lookahead_args.h"

namespace dnnshim::impl::tuned {

// Asks for the block's share of a round. Only a hint, which GPUs before sm_90 do not have.
DNNSHIM_SHARED void look_ahead([[maybe_unused]] const Lookahead& ahead,
                               [[maybe_unused]] const void* data, [[maybe_unused]] int round) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  if (thread_index() != 0) return;
  const int64_t at = (int64_t{round} * gridDim.x + block_index()) * ahead.share;
  const int64_t bytes = least(int64_t{ahead.share}, ahead.bytes - at);
  if (bytes <= 0) return;
  asm volatile(
      "cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(static_cast<const char*>(data) + at),
      "r"(static_cast<int>(bytes)));
#endif
}

}  // namespace dnnshim::impl::tuned
