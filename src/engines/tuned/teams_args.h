#pragma once

#include <cstdint>

namespace dnnshim::impl::tuned {

// How a block's threads share its sums. An owner is a set of sums, and its threads are
// owner * owner_step + member * member_step.
struct Teams {
  int owners, owner_step, members, member_step;
  int adder_bits;  // 2^adder_bits threads add up one sum

  // An owner's threads are neighbours, or else those of one member are.
  static Teams of(int owners, int sums, int threads, bool members_adjoin) {
    const int members = threads / owners;
    Teams teams{owners, members_adjoin ? members : 1, members, members_adjoin ? 1 : owners, 0};
    while (teams.adder_bits < 5 && 2 << teams.adder_bits <= members &&
           (owners * sums * 2) << teams.adder_bits <= threads) {
      ++teams.adder_bits;
    }
    return teams;
  }
  static constexpr int shared_bytes(int sums, int threads) { return sums * (threads + 1) * 4; }
};

}  // namespace dnnshim::impl::tuned
