// Arguments of the filter gradient in a half type, for groups of at most 8 channels.
//
// An octet is 8 neighbouring channels of one cell. A block brings a box of dy's cells, and the box
// of x that they read, into shared memory as octets. A warp multiplies one octet of x by the same
// of dy on tensor cores, two taps at a time, and keeps the products that lie within a group.
#pragma once

#include "engines/tuned/divisor.h"
#include "engines/tuned/operand_args.h"

namespace dnnshim::impl::tuned {

constexpr int kOctet = 8;
constexpr int kOctetBytes = 16;
constexpr int kCellsAtOnce = 16;

// The pairs of taps that a kernel has sums for.
#define DNNSHIM_TAP_PAIRS(X) X(2) X(5) X(8) X(13) X(16)

// The blocks that a multiprocessor has registers for.
DNNSHIM_SHARED constexpr int group_gradient_blocks(int pairs) {
  return pairs <= 5 ? 4 : pairs <= 8 ? 3 : 2;
}

struct GroupGradientArgs {
  struct Box {
    Operand tensor;
    int extent[3];
    Divisor cells[3];
    int step[3], pad[3];  // box i along an axis starts at cell i * step - pad
    int count;            // of cells; dy's is rounded up to kCellsAtOnce
    int shared_at;        // in bytes, like the others of that name
    bool packed;          // an octet is one aligned vector
  } x, dy;
  float* partials;  // by part, filter, channel and tap

  Divisor size[3];
  int tap_bytes[3], cell_bytes[3];  // from one tap, or one of dy's cells, to the next in x's box
  int pitch;                        // the bytes of a cell
  int zeros_at;                     // an octet of them, past x
  int places_at;                    // of each of dy's cells, where its window starts

  Divisor boxes[3], slabs;  // a slab is the octets of one block
  Divisor octets;           // in a slab
  int box_count, parts;
  int channels, group_bits, taps;
};

}  // namespace dnnshim::impl::tuned
