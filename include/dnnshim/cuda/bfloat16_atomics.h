/// @file
/// Atomic adds of __nv_bfloat16. Part of cuda_compat.h, read after cuda_bf16.h.
#ifndef DNNSHIM_CUDA_BFLOAT16_ATOMICS_H_
#define DNNSHIM_CUDA_BFLOAT16_ATOMICS_H_

#include "atomics.h"

// Old programs include CUDA's headers from inside extern "C".
extern "C++" {
namespace dnnshim {

namespace cuda_detail {
template <>
DNNSHIM_DEVICE_INLINE __nv_bfloat16 sum(__nv_bfloat16 a, __nv_bfloat16 b) {
  return __float2bfloat16(__bfloat162float(a) + __bfloat162float(b));
}
}  // namespace cuda_detail

/// Adds to a bfloat16 value, from CUDA 11.
DNNSHIM_DEVICE_INLINE __nv_bfloat16 atomic_add(__nv_bfloat16* address, __nv_bfloat16 value) {
#if DNNSHIM_NATIVE_ATOMIC_BFLOAT16
  return ::atomicAdd(address, value);
#else
  return cuda_detail::add_single(address, value);
#endif
}

/// Adds to a pair of bfloat16 values.
DNNSHIM_DEVICE_INLINE __nv_bfloat162 atomic_add(__nv_bfloat162* address, __nv_bfloat162 value) {
#if DNNSHIM_NATIVE_ATOMIC_BFLOAT16
  return ::atomicAdd(address, value);
#else
  return cuda_detail::add_pair<__nv_bfloat16>(address, value);
#endif
}

}  // namespace dnnshim
}  // extern "C++"

#endif  // DNNSHIM_CUDA_BFLOAT16_ATOMICS_H_
