// Arguments of the kernels that work per channel: batch norm, bias and ReLU.
//
// They see a packed tensor as outer x channels x inner, and move it in aligned vectors of 16 bytes
// whatever its extents are. The few elements after the last whole vector are handled singly.
//
//   planes   for a long inner axis. A vector holds at most two channels.
//   columns  otherwise. The tensor is cut into rows that are whole vectors and whole periods of the
//            channels, so each lane of a thread that walks down a column keeps its channel.
//   strips   a block has all the rows of a few such columns, in one launch.
//   threads  a thread has all the rows of one channel.
//   resident columns of whole vectors with no inner axis, in one launch.
#pragma once

#include "engines/plain/kernel_args.h"
#include "engines/tuned/divisor.h"
#include "engines/tuned/teams_args.h"

namespace dnnshim::impl::tuned {

constexpr int kVectorBytes = 16;
constexpr int kVectorsAtOnce = 4;  // the loads that a thread keeps in flight, per tensor
constexpr int kWidestMap = 32;     // in vectors
constexpr int kWidestSum = 16;
constexpr int kMostChannelThreads = 512;

// A block of the resident kernel: its threads, its tile, the steps in its ring, and the shared
// memory in front of its data.
constexpr int kResidentThreads = 512;
constexpr int kResidentChannels = 32;
DNNSHIM_SHARED constexpr int ring_steps(int tensors) { return tensors > 1 ? 4 : 8; }
DNNSHIM_SHARED constexpr int scratch_bytes(int sums) { return kResidentThreads * sums * 8; }

// out = (x - centre) * gain + offset
// A gradient then adds dy and multiplies by dy_gain.
struct alignas(16) Coefficients {
  float centre, gain, offset, dy_gain;
};

struct ChannelArgs {
  const void* x;
  const void* dy;
  void* out;
  // A map takes its coefficients from the first of these three that is not null, or has none.
  Coefficients* stored;
  const float* var;
  const void* bias;
  const float *mean, *scale, *shift;
  double* partials;  // by channel, entry and sum

  int64_t count, vectors;
  Divisor inner, channels;
  int parts;    // the blocks that share a column or a channel
  int entries;  // the partial sums of a channel
  int steps;    // how many times a thread loads kVectorsAtOnce vectors

  // Columns: the vectors in a row, the blocks across it, and a block's threads across and down.
  int period;
  Divisor tiles, width;
  int height;

  int kept;  // the first steps of a resident block, which stay in shared memory

  // Planes: the most vectors that one plane touches, and those of all of a channel's planes.
  Divisor plane_slots;
  int slots;

  bool fleeting;  // a block that has a channel to itself lets the cache drop what it is done with
  float alpha, beta, eps;
  float floor;  // 0 for a ReLU, or else -inf
};

// For the kernels that turn sums into statistics, by the plain kernels' formulas.
struct ConclusionArgs {
  ChannelArgs channel;
  KernelArgs reduction;
  int64_t tail;  // the first element that no vector holds
};

struct StripArgs {
  ConclusionArgs all;
  Teams teams;
  int pivot_rows[3];
  int totals_at, pivots_at;  // in shared memory, in bytes
};

}  // namespace dnnshim::impl::tuned
