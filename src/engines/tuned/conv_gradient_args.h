// Arguments of the filter gradient of a dense convolution in exact float32, with channels first.
//
// It is dy, as filters x terms, times x, as terms x columns. A term is a sample and a result cell,
// and a column is a channel and a tap. Filters are small and terms are many, so blocks share the
// terms as well as the result.
#pragma once

#include "engines/tuned/divisor.h"
#include "engines/tuned/operand_args.h"

namespace dnnshim::impl::tuned {

constexpr int kGradientThreads = 128;
constexpr int kGradientColumns = 64;
constexpr int kGradientTerms = 32;                  // that are copied at once
constexpr int kGradientPitch = kGradientTerms + 4;  // so that neighbouring rows meet other banks

// The filters in a block's tile.
#define DNNSHIM_GRADIENT_TILES(X) X(32) X(48) X(64)

struct ConvGradientArgs {
  Operand x, dy;
  float* partials;  // by part, filter and column
  struct Axis {
    int input, stride, pad;
    Divisor output, size, dilation;
    int first_bit;  // each of an axis's taps has one bit of a mask
  } axes[3];
  int filters, columns, terms, terms_per_part;
  Divisor filter_tiles, column_tiles;
};

DNNSHIM_SHARED constexpr int gradient_stage_floats(int filters) {
  return (filters + kGradientColumns) * kGradientPitch;
}

}  // namespace dnnshim::impl::tuned
