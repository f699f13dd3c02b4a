// The filter gradient of narrow groups, on tensor cores.
#pragma once

#include "engines/tuned/access.cuh"
#include "engines/tuned/conv_group_gradient_args.h"
#include "engines/tuned/matrix.cuh"

namespace dnnshim::impl::tuned {

template <class T, int kPairs>
class GroupGradient {
 public:
  static DNNSHIM_SHARED void run(const GroupGradientArgs& a) {
    launch_dependents();
    int part = block_index();
    const int first_channel = a.slabs.peel(part) * a.octets.value * kOctet;
    int team = thread_index() / 32;
    const int octet = a.octets.peel(team), teams = a.octets.divide(block_size() / 32);
    int taps[kPairs];
    DNNSHIM_UNROLL
    for (int pair = 0; pair < kPairs; ++pair)
      taps[pair] = tap_offset(a, 2 * pair + thread_index() / 8 % 2) + octet * kOctetBytes;
    if (thread_index() == 0) Octet{}.put(in_shared<T>(a.zeros_at));

    float sums[kPairs][4] = {};
    DNNSHIM_ROLLED
    for (int box = part; box < a.box_count; box += a.parts) {
      int at[4] = {box};
      DNNSHIM_UNROLL
      for (int i = 2; i >= 0; --i) at[i + 1] = a.boxes[i].peel(at[0]);
      fetch<false>(a, a.x, at, first_channel, 32 * teams);
      fetch<true>(a, a.dy, at, first_channel, 32 * teams);
      finish_copies();
      DNNSHIM_ROLLED
      for (int cell = team * kCellsAtOnce; cell < a.dy.count; cell += teams * kCellsAtOnce)
        add(a, cell + thread_index() % 8 + thread_index() / 16 % 2 * 8, octet, taps, sums);
      __syncthreads();
    }
    publish(a, sums, part, first_channel, teams);
  }

 private:
  using Octet = Pack<T, kOctet>;
  using Box = GroupGradientArgs::Box;
  // Past the zeros, whatever tap is added.
  static constexpr int kNowhere = 1 << 29;

  static DNNSHIM_SHARED int tap_offset(const GroupGradientArgs& a, int tap) {
    int offset = tap < a.taps ? 0 : kNowhere;
    DNNSHIM_UNROLL
    for (int i = 2; i >= 0; --i) offset += a.size[i].peel(tap) * a.tap_bytes[i];
    return offset;
  }

  struct Cell {
    char* address;
    bool exists;
  };

  // `at` is the sample, and the box's number along each axis.
  template <bool kIsDy>
  static DNNSHIM_SHARED void fetch(const GroupGradientArgs& a, const Box& box, const int (&at)[4],
                                   int first_channel, int step) {
    // Neighbouring threads read neighbouring memory.
    int first = box.packed ? thread_index() : thread_index() / 32;
    const int octet = a.octets.peel(first);
    if (!box.packed) first = first * 32 + thread_index() % 32;
    const int channel = first_channel + octet * kOctet, channels = a.channels - channel;
    T* const base =
        static_cast<T*>(box.tensor.data) + at[0] * box.tensor.n + channel * box.tensor.c;

    const auto locate = [&](int number) {
      int rest = number, window = a.x.shared_at;
      int64_t offset = 0;
      bool exists = true;
      DNNSHIM_UNROLL
      for (int i = 2; i >= 0; --i) {
        const int inside = i > 0 ? box.cells[i].peel(rest) : rest;
        const int cell = at[i + 1] * box.step[i] - box.pad[i] + inside;
        exists = exists & within(cell, box.extent[i]);
        offset += int64_t{cell} * box.tensor.along[i];
        window += inside * a.cell_bytes[i];
      }
      exists = exists & (rest < box.cells[0].value);
      // A missing cell of dy reads no x, since 0 times an infinity would be NaN.
      if (kIsDy && octet == 0 && number < box.count)
        in_shared<int>(a.places_at)[number] = exists ? window : kNowhere;
      return Cell{reinterpret_cast<char*>(base + offset), exists};
    };
    const auto place = [&](int number) {
      return in_shared<T>(box.shared_at + number * a.pitch + octet * kOctetBytes);
    };

    if (box.packed) {
      DNNSHIM_BY_TWO
      for (int number = first; number < box.count; number += step) {
        const Cell cell = locate(number);
        start_copy_or_clear(cell.exists && channels > 0, place(number), cell.address);
      }
      return;
    }
    constexpr int kAtOnce = 2;
    DNNSHIM_ROLLED
    for (int number = first; number < box.count; number += kAtOnce * step) {
      Pack<T, 1> values[kAtOnce][kOctet] = {};
      DNNSHIM_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        const Cell cell = locate(number + i * step);
        DNNSHIM_UNROLL
        for (int c = 0; c < kOctet; ++c) {
          load_if(cell.exists & (c < channels),
                  advanced(cell.address, static_cast<int>(box.tensor.c), c * 2), values[i][c]);
        }
      }
      DNNSHIM_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        Octet whole;
        DNNSHIM_UNROLL
        for (int c = 0; c < kOctet; c += 2)
          whole.word[c / 2] = uint32_t{values[i][c + 1].word[0]} << 16 | values[i][c].word[0];
        if (number + i * step < box.count) whole.put(place(number + i * step));
      }
    }
  }

  // Each thread names one cell, for one tap of each pair.
  static DNNSHIM_SHARED void add(const GroupGradientArgs& a, int cell, int octet,
                                 const int (&taps)[kPairs], float (&sums)[kPairs][4]) {
    const int window = in_shared<int>(a.places_at)[cell];
    uint32_t dy[4];
    load_transposed(in_shared<char>(a.dy.shared_at + cell * a.pitch + octet * kOctetBytes), dy);
    DNNSHIM_UNROLL
    for (int pair = 0; pair < kPairs; ++pair) {
      uint32_t x[4];
      load_transposed(in_shared<char>(least(window + taps[pair], a.zeros_at)), x);
      add_matrix_product(x, Pack<T, 4>{{dy[0], dy[2]}}, sums[pair]);
    }
  }

  // Through shared memory, which adds up the teams and puts the weights in order.
  static DNNSHIM_SHARED void publish(const GroupGradientArgs& a, const float (&sums)[kPairs][4],
                                     int part, int first_channel, int teams) {
    const int of_filter = a.taps << a.group_bits, of_warp = kOctet * of_filter;
    const int channel = thread_index() % 32 / 4, group = channel >> a.group_bits;
    float* const shared = in_shared<float>(0);
    const int own = thread_index() / 32 * of_warp + (channel - (group << a.group_bits)) * a.taps;
    DNNSHIM_UNROLL
    for (int i = 0; i < kPairs * 4; ++i) {
      const int filter = thread_index() % 4 * 2 + i % 2, tap = i / 2;
      if (filter >> a.group_bits == group && tap < a.taps)
        shared[own + filter * of_filter + tap] = sums[i / 4][i % 4];
    }
    __syncthreads();
    float* const to = a.partials + (int64_t{part} * a.channels + first_channel) * of_filter;
    const int filters = least(a.octets.value * kOctet, a.channels - first_channel);
    DNNSHIM_ROLLED
    for (int weight = thread_index(); weight < filters * of_filter; weight += block_size()) {
      float total = 0;
      for (int team = 0; team < teams; ++team)
        total += shared[team * a.octets.value * of_warp + weight];
      to[weight] = total;
    }
  }
};

}  // namespace dnnshim::impl::tuned
