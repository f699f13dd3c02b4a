// The default rule: the thresholds by which a problem takes one of its ways when nothing is timed.
#pragma once

#include <cstdint>
#include <vector>

namespace dnnshim::impl {

// As a least value, one that no problem reaches.
constexpr int64_t kNever = INT64_MAX;

struct Rule {
  // Dense convolution. Each is the least value for which the way is taken. Bytes are x's and y's.
  int64_t half_transposed_bytes;  // we move the channels last, which cuDNN would do more slowly
  int64_t tf32_transposed_bytes;
  int64_t tf32_strided_bytes;       // the same for a 1x1 window with a stride
  int64_t ragged_product_bytes;     // or with planes that are not whole vectors
  int64_t ragged_product_channels;  // and then the fewer of channels and filters
  int64_t ragged_gradient_channels;
  int64_t half_space_to_depth_bytes;  // for a strided first layer
  int64_t tf32_space_to_depth_bytes;
  int64_t classic_first_layer_bytes;  // in a half type, the classic call and not the graph API
  int64_t half_folded_bytes;          // a 3D window that is flat in depth is run in 2D
  int64_t float_folded_bytes;
  int64_t first_layer_folded_bytes;
  int64_t tensor_core_joined_bytes;  // one that is flat on two neighbouring axes
  int64_t exact_joined_bytes;
  int64_t gradient_folded_bytes;  // an exact filter gradient, in either way
  int64_t winograd_products;  // exact 3x3: multiplications, and the fewer of channels and filters
  int64_t winograd_channels;
  int64_t fft_channel_pairs;       // the heuristic's choice of FFT is followed
  int64_t fft_tiling_products;     // exact, with a window of 5x5 or more
  int64_t screened_products;       // a suggestion of cuDNN that looks slow is passed over
  int64_t second_pass_bytes;       // of a result: a classic call saves a pass over it
  int64_t own_gradient_terms;      // our exact filter gradient: the terms of each weight
  int64_t cudnn_gradient_weights;  // but cuDNN's, for this many weights in two dimensions
  int64_t octet_group_elements;    // our half filter gradient, for narrow groups
  int64_t octet_filling_bytes;     // and with all the blocks that the GPU holds
  int64_t thin_source_bytes;       // our kernel for a last layer, whose x is too dear to transpose
  int64_t thin_filters;            // and the most filters for that

  // Depthwise convolution whose window is not compiled in, or is wide. Also least values.
  int64_t own_depthwise_elements;
  int64_t own_multiplier;      // the most filters for each channel
  int64_t band_elements;       // tensor cores
  int64_t band_compiled_taps;  // and even where the window is compiled in
  int64_t tile_products;       // tiles rather than runs
  int64_t tile_ragged_taps;    // if rows are not whole packs
  int64_t tile_phase_cells;    // along each dilated axis, in one phase

  // Pooling whose window is not compiled in. An overlap is how many windows hold a cell.
  int64_t own_pool_taps;
  int64_t separable_overlap;
  int64_t separable_gradient_overlap;  // with channels last

  // Batch norm. These are the most that one launch takes.
  int64_t whole_channel_bytes;
  int64_t whole_channel_bytes_if_half;  // if the channels leave half of the GPU idle
  int64_t whole_channel_bytes_if_few;   // or two thirds
  int64_t whole_ragged_bytes;           // of the tensor, if its planes are only a few vectors
  int64_t small_block_bytes;  // of a channel, for small blocks; a gradient may have twice that
  int64_t resident_bytes;     // of x and dy, for a cooperative launch
  int64_t strip_rows;
  int64_t thread_rows;  // a thread for each channel
};

struct Threshold {
  const char* name;
  int64_t Rule::*value;
};
std::vector<Threshold> thresholds();

// 90 for sm_90.
Rule rule_for(int architecture);

}  // namespace dnnshim::impl
