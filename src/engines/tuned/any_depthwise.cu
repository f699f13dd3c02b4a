// The entry points of depthwise convolution with any window, and of the other filter gradients.
#include "engines/tuned/conv_gradient.cuh"
#include "engines/tuned/conv_group_gradient.cuh"
#include "engines/tuned/depthwise_band.cuh"
#include "engines/tuned/depthwise_band_gradient.cuh"
#include "engines/tuned/depthwise_direct.cuh"
#include "engines/tuned/depthwise_tiled.cuh"

namespace dnnshim::impl::tuned {

#define DNNSHIM_TILED(rows, columns, widest)                                             \
  DNNSHIM_KERNEL(tiled_filter_##rows##_##widest, (kBlockThreads, (widest) == 9 ? 2 : 3), \
                 TiledArgs, TiledFilter<rows, columns, widest>::run)
#define DNNSHIM_TILED_DW(rows, columns, down, across)                                    \
  DNNSHIM_KERNEL(tiled_filter_dw_##down##_##across, (kBlockThreads, (down) > 3 ? 2 : 3), \
                 TiledArgs, TiledFilterGradient<rows, columns, down, across>::run)
DNNSHIM_TILED_FILTERS(DNNSHIM_TILED)
DNNSHIM_TILED_GRADIENTS(DNNSHIM_TILED_DW)

#define DNNSHIM_DIRECT_DW(way, T, lanes, length)                                 \
  DNNSHIM_KERNEL(way##_filter_dw_##length##_##T, (kBlockThreads, 2), DirectArgs, \
                 DirectFilterGradient<T, lanes, k##length##Chunk>::run)
#define DNNSHIM_DIRECT(way, T, lanes)                                                           \
  DNNSHIM_KERNEL(way##_filter_##T, (kBlockThreads, 2), DirectArgs, DirectFilter<T, lanes>::run) \
  DNNSHIM_DIRECT_DW(way, T, lanes, Short)                                                       \
  DNNSHIM_DIRECT_DW(way, T, lanes, Middle) DNNSHIM_DIRECT_DW(way, T, lanes, Long)
#define DNNSHIM_DIRECT_KERNELS(T) \
  DNNSHIM_DIRECT(single, T, 1) DNNSHIM_DIRECT(packed, T, kRunBytes / sizeof(T))
DNNSHIM_EACH_TYPE(DNNSHIM_DIRECT_KERNELS)

#define DNNSHIM_BAND(down, T)                                                            \
  DNNSHIM_KERNEL(band_filter_##down##_##T, (kBandThreads, (down) > 3 ? 5 : 6), BandArgs, \
                 BandFilter<T, down>::run)
#define DNNSHIM_BAND_DW(down, T)                                                            \
  DNNSHIM_KERNEL(band_filter_dw_##down##_##T, (kBandThreads, (down) > 1 ? 4 : 6), BandArgs, \
                 BandFilterGradient<T, down>::run)
#define DNNSHIM_BANDS(T) \
  DNNSHIM_BAND(1, T)     \
  DNNSHIM_BAND(3, T) DNNSHIM_BAND(5, T) DNNSHIM_BAND_DW(1, T) DNNSHIM_BAND_DW(3, T)
DNNSHIM_BANDS(f16)
DNNSHIM_BANDS(bf16)

#define DNNSHIM_CONV_GRADIENT(filters)                                             \
  DNNSHIM_KERNEL(conv_gradient_##filters, (kGradientThreads, 4), ConvGradientArgs, \
                 ConvGradient<filters>::run)
DNNSHIM_GRADIENT_TILES(DNNSHIM_CONV_GRADIENT)

#define DNNSHIM_GROUP_GRADIENT(pairs, T)                                                      \
  DNNSHIM_KERNEL(group_gradient_##pairs##_##T, (kBlockThreads, group_gradient_blocks(pairs)), \
                 GroupGradientArgs, GroupGradient<T, pairs>::run)
#define DNNSHIM_GROUP_GRADIENTS(pairs) \
  DNNSHIM_GROUP_GRADIENT(pairs, f16) DNNSHIM_GROUP_GRADIENT(pairs, bf16)
DNNSHIM_TAP_PAIRS(DNNSHIM_GROUP_GRADIENTS)

}  // namespace dnnshim::impl::tuned
