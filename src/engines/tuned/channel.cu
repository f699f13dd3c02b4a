// The entry points of batch norm, bias and ReLU.
#include "engines/tuned/channel_conclusion.cuh"
#include "engines/tuned/channel_strip.cuh"
#include "engines/tuned/resident.cuh"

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

#define DNNSHIM_WHOLE(sums, Kernel, blocks, T)                                            \
  DNNSHIM_KERNEL(whole##sums##_planes_##T, (kMostChannelThreads, blocks), ConclusionArgs, \
                 Conclusion<Kernel>::whole<T>)
#define DNNSHIM_CONCLUSIONS(sums, Kernel, blocks)                                               \
  DNNSHIM_KERNEL(conclude##sums, (kBlockThreads), ConclusionArgs, Conclusion<Kernel>::of_parts) \
  DNNSHIM_WHOLE(sums, Kernel, blocks, f32)                                                      \
  DNNSHIM_WHOLE(sums, Kernel, blocks, f16) DNNSHIM_WHOLE(sums, Kernel, blocks, bf16)
DNNSHIM_CONCLUSIONS(1, BiasGradient, 2)
DNNSHIM_CONCLUSIONS(2, BatchNormTraining, 2)
DNNSHIM_CONCLUSIONS(4, BatchNormGradient, 1)

#define DNNSHIM_ONE_LAUNCH(sums, Kernel, T)                                                       \
  DNNSHIM_KERNEL(resident##sums##_##T, (kResidentThreads, 1), ConclusionArgs,                     \
                 Resident<Kernel, T>::run)                                                        \
  DNNSHIM_KERNEL(strips##sums##_##T, (kBlockThreads, 2), StripArgs, ChannelStrip<Kernel, T>::run) \
  DNNSHIM_KERNEL(threads##sums##_##T, (kBlockThreads, 4), StripArgs, channel_by_thread<Kernel, T>)
#define DNNSHIM_ONE_LAUNCH_KERNELS(T) \
  DNNSHIM_ONE_LAUNCH(2, BatchNormTraining, T) DNNSHIM_ONE_LAUNCH(4, BatchNormGradient, T)
DNNSHIM_EACH_TYPE(DNNSHIM_ONE_LAUNCH_KERNELS)

}  // namespace dnnshim::impl::tuned
