/// @file
/// Atomic adds of __half. Part of cuda_compat.h, read after cuda_fp16.h.
#ifndef DNNSHIM_CUDA_HALF_ATOMICS_H_
#define DNNSHIM_CUDA_HALF_ATOMICS_H_

#include "atomics.h"

// Old programs include CUDA's headers from inside extern "C".
extern "C++" {
namespace dnnshim {

namespace cuda_detail {
template <>
DNNSHIM_DEVICE_INLINE __half sum(__half a, __half b) {
  return __float2half(__half2float(a) + __half2float(b));
}
}  // namespace cuda_detail

/// Adds to a float16 value, from CUDA 7.5.
DNNSHIM_DEVICE_INLINE __half atomic_add(__half* address, __half value) {
#if DNNSHIM_NATIVE_ATOMIC_HALF
  return ::atomicAdd(address, value);
#else
  return cuda_detail::add_single(address, value);
#endif
}

/// Adds to a pair of float16 values. As with the hardware's, each element of a pair is atomic; the
/// pair as a whole may not be.
DNNSHIM_DEVICE_INLINE __half2 atomic_add(__half2* address, __half2 value) {
#if DNNSHIM_NATIVE_ATOMIC_HALF2
  return ::atomicAdd(address, value);
#else
  return cuda_detail::add_pair<__half>(address, value);
#endif
}

}  // namespace dnnshim
}  // extern "C++"

#endif  // DNNSHIM_CUDA_HALF_ATOMICS_H_
