// Arguments of the depthwise kernels that take any strides, and suit channels last.
//
// Neighbouring threads take neighbouring channels, 8 bytes of them where they can. A job is a run
// of results along the last of `axes`, spaced so that their windows share cells.
#pragma once

#include "engines/tuned/depthwise_args.h"

namespace dnnshim::impl::tuned {

constexpr int kRunLength = 8;
constexpr int kRunBytes = 8;
// The taps along a run that are taken at once.
constexpr int kShortChunk = 3, kMiddleChunk = 5, kLongChunk = 8;

// Of a row of weights in shared memory, so that the threads which store a channel's taps meet
// different banks.
DNNSHIM_SHARED constexpr int padded_width(int width) { return width | 1; }

struct DirectArgs {
  DepthwiseArgs all;  // with its strides in the order of `axes`
  FilterAxis axes[3];
  // Result i of a run, with tap j of a class, reads source_step * (i + j) cells further on. A run's
  // results lie `phases` apart, and the taps of a class `classes` apart.
  Divisor phases, classes;
  int source_step;
  int lift;  // cells that are added to a place before it is divided, so that it is not negative

  Divisor outer, middle, runs;  // with the phases and the samples, they number the jobs
  int jobs, jobs_per_block;
  Divisor tiles, width;  // blocks and threads across the channels
  int slots;             // the jobs that a block works on at once

  Divisor window[3], taps;
  int tap_step[3];  // in a filter gradient's partial sums

  // A filter gradient's thread keeps one chunk. A block has `owned` of them, for each channel.
  Divisor chunks_in_class, live_classes, chunk_tiles;
  int owned;
  Teams teams;
  Divisor inner_team;  // the owners or the members, whichever are neighbours
};

}  // namespace dnnshim::impl::tuned
