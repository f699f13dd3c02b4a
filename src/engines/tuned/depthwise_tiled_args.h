// Arguments of the depthwise kernels for channels-first tensors.
//
// A block copies a tile of one channel into shared memory as float, with its padding. On the way it
// sorts the columns by their remainder after the stride or the dilation, their phase, which makes
// any filter a list of dense chunks. A job is a patch of results that lie in one phase.
#pragma once

#include "engines/tuned/depthwise_args.h"

namespace dnnshim::impl::tuned {

constexpr int kTilePack = 4;  // the elements that one instruction moves
constexpr int kMostChunks = 64;

// Patch rows and columns, and the most taps across a chunk. A patch of one row is an odd number of
// packs, so that neighbouring threads read different banks.
#define DNNSHIM_TILED_FILTERS(X) X(4, 4, 5) X(4, 4, 9) X(1, 12, 17)
// The same for a filter gradient, whose chunks have a fixed number of taps down and across.
#define DNNSHIM_TILED_GRADIENTS(X) \
  X(4, 4, 3, 3) X(4, 4, 5, 5) X(4, 4, 4, 8) X(1, 12, 1, 5) X(1, 12, 1, 9) X(1, 12, 1, 16)

// One tensor's tile. Along an axis, tile t holds `length` cells from origin + t * advance.
struct TileSide {
  int extent[3], origin[3], advance[3], length[3];
  int pitch[3];  // in shared memory; the last is from one phase of the columns to the next
  int sample_pitch;
  Divisor phases;   // of the columns
  Divisor across;   // the threads that share a row while it is copied
  int down;         // and the rows that are copied at once
  int cells, rows;  // where the tile and its table of rows begin, in bytes
  bool packs;       // rows are whole, aligned packs
};

struct TileChunk {
  int16_t source;  // from the job's first cell
  int16_t down, across;
  int16_t weight;  // its first tap: in shared memory, or for a filter gradient in the filter
};

struct TiledArgs {
  DepthwiseArgs all;
  TileSide source, result;
  Type type;
  Divisor tiles[3], channels;
  int samples, sample_step;  // in a tile, and from one of a block's tiles to the next

  // A job is a patch and a phase along each axis.
  Divisor patches[3], phases[3];
  int jobs;             // for each sample
  int jobs_at;          // their table, in bytes
  int patch_source[3];  // how far the next patch is in the source's tile
  int phase_source[3];  // and the next phase
  int phase_list[3];    // which instead has other chunks, in a strided data gradient
  int source_row;       // from one row of a patch to the next
  bool stores_directly;

  // Taps are kept by slice, row, phase of the stride, and column.
  Divisor weight_columns, weight_phases, weight_rows;
  int filter_columns, weights, weights_at;
  int weight_row;  // from one row of a chunk to the next
  Teams teams;
  Divisor members;

  uint8_t lists[kMostChunks + 1];  // where each list of chunks begins
  TileChunk chunks[kMostChunks];
};

struct alignas(16) TileJob {
  int source, result;
  int16_t first_chunk, last_chunk;
  int16_t rows, columns;  // that lie before the result's end
};

struct alignas(8) TileRow {
  int in_tensor;
  int in_tile;  // in bytes
};

}  // namespace dnnshim::impl::tuned
