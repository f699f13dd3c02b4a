#include "runtime/rule.h"

#include <iterator>

namespace dnnshim::impl {
namespace {

// The columns of the table. `scripts/sweep` measures one.
//   0   Any other GPU. cuDNN's own choice stands, unless ours is sure to win. The rows that
//       choose between two kernels of our own follow the measured column.
//   90  Measured with cuDNN 9.19 on an NVIDIA H100 80GB HBM3, and on an H200 for 1x1 windows,
//       folding, octets and batch norm. The sweep does not reach second_pass_bytes, the thin rows,
//       screened_products, fft_tiling_products or own_multiplier; they are from chosen problems.
constexpr int kArchitectures[] = {0, 90};

constexpr struct {
  Threshold threshold;
  int64_t values[std::size(kArchitectures)];
} kTable[] = {
#define DNNSHIM_ROW(name, ...) {{#name, &Rule::name}, {__VA_ARGS__}},
    // clang-format off
    DNNSHIM_ROW(half_transposed_bytes,       kNever,  0)
    DNNSHIM_ROW(tf32_transposed_bytes,       kNever,  1 << 20)
    DNNSHIM_ROW(tf32_strided_bytes,          kNever,  1 << 25)
    DNNSHIM_ROW(ragged_product_bytes,        kNever,  3 << 20)
    DNNSHIM_ROW(ragged_product_channels,     kNever,  160)
    DNNSHIM_ROW(ragged_gradient_channels,    kNever,  96)
    DNNSHIM_ROW(half_space_to_depth_bytes,   kNever,  3 << 19)
    DNNSHIM_ROW(tf32_space_to_depth_bytes,   kNever,  1 << 26)
    DNNSHIM_ROW(classic_first_layer_bytes,   kNever,  1 << 25)
    DNNSHIM_ROW(half_folded_bytes,           kNever,  0)
    DNNSHIM_ROW(float_folded_bytes,          kNever,  3 << 25)
    DNNSHIM_ROW(first_layer_folded_bytes,    kNever,  0)
    DNNSHIM_ROW(tensor_core_joined_bytes,    kNever,  kNever)
    DNNSHIM_ROW(exact_joined_bytes,          kNever,  0)
    DNNSHIM_ROW(gradient_folded_bytes,       kNever,  0)
    DNNSHIM_ROW(winograd_products,           kNever,  1 << 27)
    DNNSHIM_ROW(winograd_channels,           kNever,  32)
    DNNSHIM_ROW(fft_channel_pairs,           0,       3 << 13)
    DNNSHIM_ROW(fft_tiling_products,         kNever,  3 << 29)
    DNNSHIM_ROW(screened_products,           kNever,  1 << 24)
    DNNSHIM_ROW(second_pass_bytes,           1 << 24, 1 << 24)
    DNNSHIM_ROW(own_gradient_terms,          kNever,  192)
    DNNSHIM_ROW(cudnn_gradient_weights,      0,       1 << 19)
    DNNSHIM_ROW(octet_group_elements,        kNever,  0)
    DNNSHIM_ROW(octet_filling_bytes,         1 << 23, 1 << 23)
    DNNSHIM_ROW(thin_source_bytes,           kNever,  1 << 29)
    DNNSHIM_ROW(thin_filters,                0,       4)
    DNNSHIM_ROW(own_depthwise_elements,      1 << 20, 0)
    DNNSHIM_ROW(own_multiplier,              0,       8)
    DNNSHIM_ROW(band_elements,               0,       0)
    DNNSHIM_ROW(band_compiled_taps,          kNever,  25)
    DNNSHIM_ROW(tile_products,               3 << 20, 3 << 20)
    DNNSHIM_ROW(tile_ragged_taps,            8,       8)
    DNNSHIM_ROW(tile_phase_cells,            8,       8)
    DNNSHIM_ROW(own_pool_taps,               25,      0)
    DNNSHIM_ROW(separable_overlap,           4,       4)
    DNNSHIM_ROW(separable_gradient_overlap,  3,       3)
    DNNSHIM_ROW(whole_channel_bytes,         1 << 18, 1 << 18)
    DNNSHIM_ROW(whole_channel_bytes_if_half, 3 << 16, 3 << 16)
    DNNSHIM_ROW(whole_channel_bytes_if_few,  1 << 15, 3 << 15)
    DNNSHIM_ROW(whole_ragged_bytes,          1 << 23, 1 << 23)
    DNNSHIM_ROW(small_block_bytes,           3 << 15, 3 << 15)
    DNNSHIM_ROW(resident_bytes,              0,       3 << 26)
    DNNSHIM_ROW(strip_rows,                  256,     896)
    DNNSHIM_ROW(thread_rows,                 16,      16)
// clang-format on
#undef DNNSHIM_ROW
};
static_assert(std::size(kTable) * sizeof(int64_t) == sizeof(Rule), "a threshold has no row");

}  // namespace

std::vector<Threshold> thresholds() {
  std::vector<Threshold> all;
  for (const auto& row : kTable) all.push_back(row.threshold);
  return all;
}

Rule rule_for(int architecture) {
  size_t column = std::size(kArchitectures) - 1;
  while (column > 0 && kArchitectures[column] != architecture) --column;
  Rule rule{};
  for (const auto& row : kTable) rule.*row.threshold.value = row.values[column];
  return rule;
}

}  // namespace dnnshim::impl
