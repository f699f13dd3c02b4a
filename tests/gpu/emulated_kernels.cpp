// The tuned kernels as host functions, with CUDA's built-in names supplied by the emulator.
#include <cmath>

#include "emulator.h"

#define threadIdx emulator::thread
#define blockIdx emulator::block
#define blockDim emulator::threads
#define gridDim emulator::blocks
#define __shared__ static
#define __syncthreads emulator::wait_for_block
#define __shfl_xor_sync(lanes, value, distance) emulator::exchange_in_warp(value, distance)
#define __fdividef(a, b) ((a) * (1 / (b)))
#define rsqrtf(value) (1 / std::sqrt(value))
#define wait_for_grid emulator::wait_for_all_blocks
#define gather_in_warp emulator::gather_in_warp
#define dynamic_shared emulator::shared_memory
#define DNNSHIM_KERNEL(name, bounds, Args, ...)                                   \
  extern "C" __attribute__((visibility("default"))) void name(const void* args) { \
    __VA_ARGS__(*static_cast<const Args*>(args));                                 \
  }

#include "engines/tuned/any_depthwise.cu"
#include "engines/tuned/any_pool.cu"
#include "engines/tuned/channel.cu"
#include "engines/tuned/copy.cu"
#include "engines/tuned/depthwise.cu"
#include "engines/tuned/layers.cu"
#include "engines/tuned/pool.cu"
