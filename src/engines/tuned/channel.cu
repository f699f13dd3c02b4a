// The entry points of batch norm, bias and ReLU.
#include "engines/tuned/channel_map.cuh"
#include "engines/tuned/channel_sums.cuh"

namespace dnnshim::impl::tuned {

#define DNNSHIM_BOTH_WAYS(name, T, blocks, ...)                                                \
  DNNSHIM_KERNEL(name##_planes_##T, (kBlockThreads, blocks), ChannelArgs, __VA_ARGS__::planes) \
  DNNSHIM_KERNEL(name##_columns_##T, (kBlockThreads, blocks), ChannelArgs, __VA_ARGS__::columns)
#define DNNSHIM_CHANNEL_KERNELS(T)                           \
  DNNSHIM_BOTH_WAYS(map, T, 3, ChannelMap<T, false>)         \
  DNNSHIM_BOTH_WAYS(gradient_map, T, 2, ChannelMap<T, true>) \
  DNNSHIM_BOTH_WAYS(sum1, T, 4, ChannelSums<T, 1>)           \
  DNNSHIM_BOTH_WAYS(sum2, T, 4, ChannelSums<T, 2>)           \
  DNNSHIM_BOTH_WAYS(sum4, T, 2, ChannelSums<T, 4>)
DNNSHIM_EACH_TYPE(DNNSHIM_CHANNEL_KERNELS)

DNNSHIM_KERNEL(conclude1, (kBlockThreads), ConclusionArgs, conclude<BiasGradient, kY>)
DNNSHIM_KERNEL(conclude2, (kBlockThreads), ConclusionArgs, conclude<BatchNormTraining, kX>)
DNNSHIM_KERNEL(conclude4, (kBlockThreads), ConclusionArgs, conclude<BatchNormGradient, kX>)

}  // namespace dnnshim::impl::tuned
