/// @file
/// Atomic adds, shuffles and votes with one spelling for every CUDA toolkit and architecture.
/// Header-only, C++98, and independent of the dnnshim library. Outside CUDA code it is empty.
/// @code
/// dnnshim::atomic_add(&sums[i], value);
/// value += dnnshim::shfl_down(dnnshim::kFullWarp, value, 16);
/// @endcode
/// Define DNNSHIM_FORCE_CAS to take the compare-and-swap paths on any GPU.
#ifndef DNNSHIM_CUDA_COMPAT_H_
#define DNNSHIM_CUDA_COMPAT_H_

#if defined(__CUDACC__) && defined(__cplusplus)

// Old programs include CUDA's headers from inside extern "C".
extern "C++" {

#include <cuda_runtime.h>

#include "cuda/atomics.h"
#include "cuda/warp.h"

#if DNNSHIM_HAS_HALF
#include <cuda_fp16.h>

#include "cuda/half_atomics.h"
#endif

#if DNNSHIM_HAS_BFLOAT16
#include <cuda_bf16.h>

#include "cuda/bfloat16_atomics.h"
#endif

}  // extern "C++"

#endif  // CUDA code
#endif  // DNNSHIM_CUDA_COMPAT_H_
