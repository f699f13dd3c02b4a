#pragma once

#include "engines/tuned/lanes.cuh"
#include "engines/tuned/teams_args.h"

namespace dnnshim::impl::tuned {

// Calls store(owner, which of its sums, total). It takes over the start of shared memory.
template <class Real, int kSums, class Store>
DNNSHIM_SHARED void add_up_teams(const float (&sums)[kSums], const Teams& teams,
                                 const Store& store) {
  auto* const shared = in_shared<float>(0);
  const int pitch = block_size() + 1;
  __syncthreads();
  DNNSHIM_UNROLL
  for (int i = 0; i < kSums; ++i) shared[i * pitch + thread_index()] = sums[i];
  __syncthreads();
  const int adders = 1 << teams.adder_bits;
  const int adder = thread_index() & (adders - 1);
  DNNSHIM_ROLLED
  for (int first = 0; first < teams.owners * kSums * adders; first += block_size()) {
    const int output = (first + thread_index()) >> teams.adder_bits;
    const int owner = output / kSums;
    const int members = owner < teams.owners ? teams.members : 0;
    const int start = output % kSums * pitch + owner * teams.owner_step;
    Real total = 0;
    DNNSHIM_BY_EIGHT
    for (int member = adder; member < members; member += adders)
      total += shared[start + member * teams.member_step];
    for (int distance = adders / 2; distance > 0; distance /= 2) total += exchange(total, distance);
    if (adder == 0 && members > 0) store(owner, output % kSums, total);
  }
}

}  // namespace dnnshim::impl::tuned
