// Arguments of the depthwise kernels that use tensor cores, for half types with channels first.
//
// Sixteen neighbouring results of a row, a segment, are a band matrix of that row's taps times the
// cells under them. The matrix holds any padding, stride and dilation. A warp's job is 8 segments
// in each of 8 rows, which share the rows that they read.
#pragma once

#include "engines/tuned/depthwise_args.h"

namespace dnnshim::impl::tuned {

constexpr int kSegment = 16;
constexpr int kBandSegments = 8;
constexpr int kBandRows = 8;
constexpr int kBandPack = 4;  // the cells that a thread loads at once
constexpr int kBandThreads = 128;
// A filter gradient's warp multiplies a segment by this many cells, and leaves a padded matrix.
constexpr int kBandCells = 32;
constexpr int kBandMatrixBytes = kSegment * (kBandCells + 1) * 4;

struct BandArgs {
  DepthwiseArgs all;  // with one spatial axis, the samples are its rows
  FilterAxis axes[3];
  Divisor segments, phases, groups, slices;  // with the samples, they number the segments
  int count;                                 // of one channel's segments
  Divisor parts;                             // the blocks of a channel
  int per_part;                              // segments
  int advance;                               // in the source, from one segment to the next
  // Shared memory has this many pairs of weights for each row of the filter.
  Divisor table_width, filter_rows, dilation;
  int table_size;
  // A filter gradient's `parts` are warps, and so are these.
  Divisor steps, row_chunks, filter_slices;
  Divisor filter_columns;
};

}  // namespace dnnshim::impl::tuned
