/** @file
 * Lets unchanged old source build with any CUDA toolkit. Force it into every file of a program:
 * @verbatim
 * nvcc -include dnnshim/cuda_legacy.h ...
 * gcc  -include dnnshim/cuda_legacy.h ...
 * @endverbatim
 * `dnnshim build` does the same and more, with no flags. Valid as C89, as C++98 and as CUDA. It
 * needs the headers beside it, and no library. */
#ifndef DNNSHIM_CUDA_LEGACY_H_
#define DNNSHIM_CUDA_LEGACY_H_

#ifdef __cplusplus
extern "C++" {

/* A build may pass the same flags to files that are compiled without CUDA's include folder. */
#if defined(__has_include)
#if __has_include(<cuda_runtime_api.h>)
#include <cuda_runtime_api.h>
#endif
#else
#include <cuda_runtime_api.h>
#endif

#include "cuda_compat.h"

} /* extern "C++" */

#ifdef __CUDACC__
#include "legacy/device.h"
#if DNNSHIM_HAS_HALF
#include "legacy/half_atomics.h"
#endif
#if DNNSHIM_HAS_BFLOAT16
#include "legacy/bfloat16_atomics.h"
#endif
#endif

#elif !defined(CUDA_ENABLE_DEPRECATED)
/* In C no header of the toolkit is read, since that would come before the file's own _GNU_SOURCE.
 * So the renames also reach the declarations in CUDA 10 to 12, which must not mark the new names
 * deprecated. */
#define CUDA_ENABLE_DEPRECATED 1
#endif /* __cplusplus */

#include "legacy/runtime.h"

#endif /* DNNSHIM_CUDA_LEGACY_H_ */
