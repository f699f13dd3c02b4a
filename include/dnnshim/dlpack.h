/** @file
 * Between dnnshimTensor_t and DLPack's DLTensor, without a copy. Neither owns the memory.
 *
 * DLPack's header is the caller's, of release 0.3 or later. If it is not `<dlpack/dlpack.h>`,
 * include it before this one. */
#ifndef DNNSHIM_DLPACK_H
#define DNNSHIM_DLPACK_H

#if !defined(DLPACK_VERSION) && !defined(DLPACK_MAJOR_VERSION)
#include <dlpack/dlpack.h>
#endif

#include "dnnshim/ops.h"

#ifdef __cplusplus
extern "C" {
#endif

/** Views a DLTensor as a tensor. Rejects a tensor that is not on the handle's device; pinned and
 * managed memory are on every one. Axes keep their order, and a scalar becomes a vector of one
 * element. */
DNNSHIM_API dnnshimStatus_t dnnshimTensorFromDLPack(dnnshimHandle_t handle, const DLTensor* from,
                                                    dnnshimTensor_t* to);

/** Views a tensor as a DLTensor. The result names the handle's device. Its shape and strides point
 * into `from`, which must therefore outlive it. */
DNNSHIM_API dnnshimStatus_t dnnshimTensorToDLPack(dnnshimHandle_t handle,
                                                  const dnnshimTensor_t* from, DLTensor* to);

#ifdef __cplusplus
}
#endif

#endif
