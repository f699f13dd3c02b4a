/** @file
 * Wrappers that fill, scale, combine and reduce tensors. Port a call as dnnshim/wrappers.h
 * says. */
#ifndef DNNSHIM_ARITHMETIC_H
#define DNNSHIM_ARITHMETIC_H

#include "dnnshim/ops.h"
#include "dnnshim/wrappers.h"

#ifdef __cplusplus
extern "C" {
#endif

/** How dnnshimOpTensor combines its inputs. */
typedef struct dnnshimOpTensorStruct* dnnshimOpTensorDescriptor_t;
/** What dnnshimReduceTensor computes. */
typedef struct dnnshimReduceTensorStruct* dnnshimReduceTensorDescriptor_t;

/** Whether a reduction also writes the place of each extreme. */
typedef enum {
  DNNSHIM_REDUCE_TENSOR_NO_INDICES = 0,
  DNNSHIM_REDUCE_TENSOR_FLATTENED_INDICES = 1,
  DNNSHIM_REDUCE_TENSOR_INDICES_END = DNNSHIM_ENUM_END
} dnnshimReduceTensorIndices_t;

/** The width of those indices. The last two mean 32 bits, as all four do in cuDNN. */
typedef enum {
  DNNSHIM_32BIT_INDICES = 0,
  DNNSHIM_64BIT_INDICES = 1,
  DNNSHIM_16BIT_INDICES = 2,
  DNNSHIM_8BIT_INDICES = 3,
  DNNSHIM_INDICES_END = DNNSHIM_ENUM_END
} dnnshimIndicesType_t;

/** Fills y. `value` points to an element of y's own type. */
DNNSHIM_API dnnshimStatus_t dnnshimSetTensor(dnnshimHandle_t handle,
                                             dnnshimTensorDescriptor_t yDesc, void* y,
                                             const void* value);
/** Multiplies y by `alpha`, which points to a float or a double. */
DNNSHIM_API dnnshimStatus_t dnnshimScaleTensor(dnnshimHandle_t handle,
                                               dnnshimTensorDescriptor_t yDesc, void* y,
                                               const void* alpha);

/** @name Combining two tensors
 * The compute type changes nothing.
 * @{ */

/** Creates an OpTensor descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateOpTensorDescriptor(dnnshimOpTensorDescriptor_t* desc);
/** Destroys an OpTensor descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyOpTensorDescriptor(dnnshimOpTensorDescriptor_t desc);
/** Sets the function. */
DNNSHIM_API dnnshimStatus_t dnnshimSetOpTensorDescriptor(dnnshimOpTensorDescriptor_t desc,
                                                         dnnshimOpTensorOp_t op,
                                                         dnnshimDataType_t computeType,
                                                         dnnshimNanPropagation_t nan);
/** Reads back what was set. */
DNNSHIM_API dnnshimStatus_t dnnshimGetOpTensorDescriptor(dnnshimOpTensorDescriptor_t desc,
                                                         dnnshimOpTensorOp_t* op,
                                                         dnnshimDataType_t* computeType,
                                                         dnnshimNanPropagation_t* nan);
/** c = op(alpha1 * a, alpha2 * b) + beta * c. a and b repeat along their axes of extent 1. */
DNNSHIM_API dnnshimStatus_t dnnshimOpTensor(dnnshimHandle_t handle,
                                            dnnshimOpTensorDescriptor_t desc, const void* alpha1,
                                            dnnshimTensorDescriptor_t aDesc, const void* a,
                                            const void* alpha2, dnnshimTensorDescriptor_t bDesc,
                                            const void* b, const void* beta,
                                            dnnshimTensorDescriptor_t cDesc, void* c);
/** @} */

/** @name Reductions
 * The compute type changes nothing. Only MIN, MAX and AMAX write indices, which are packed.
 * @{ */

/** Creates a reduction descriptor. */
DNNSHIM_API dnnshimStatus_t
dnnshimCreateReduceTensorDescriptor(dnnshimReduceTensorDescriptor_t* desc);
/** Destroys a reduction descriptor. */
DNNSHIM_API dnnshimStatus_t
dnnshimDestroyReduceTensorDescriptor(dnnshimReduceTensorDescriptor_t desc);
/** Sets the function, and whether it writes indices. */
DNNSHIM_API dnnshimStatus_t dnnshimSetReduceTensorDescriptor(dnnshimReduceTensorDescriptor_t desc,
                                                             dnnshimReduceTensorOp_t op,
                                                             dnnshimDataType_t computeType,
                                                             dnnshimNanPropagation_t nan,
                                                             dnnshimReduceTensorIndices_t indices,
                                                             dnnshimIndicesType_t indicesType);
/** Reads back what was set. */
DNNSHIM_API dnnshimStatus_t dnnshimGetReduceTensorDescriptor(dnnshimReduceTensorDescriptor_t desc,
                                                             dnnshimReduceTensorOp_t* op,
                                                             dnnshimDataType_t* computeType,
                                                             dnnshimNanPropagation_t* nan,
                                                             dnnshimReduceTensorIndices_t* indices,
                                                             dnnshimIndicesType_t* indicesType);
/** The memory that the indices take. */
DNNSHIM_API dnnshimStatus_t dnnshimGetReductionIndicesSize(dnnshimHandle_t handle,
                                                           dnnshimReduceTensorDescriptor_t desc,
                                                           dnnshimTensorDescriptor_t aDesc,
                                                           dnnshimTensorDescriptor_t cDesc,
                                                           size_t* bytes);
/** The workspace that the reduction wants. */
DNNSHIM_API dnnshimStatus_t dnnshimGetReductionWorkspaceSize(dnnshimHandle_t handle,
                                                             dnnshimReduceTensorDescriptor_t desc,
                                                             dnnshimTensorDescriptor_t aDesc,
                                                             dnnshimTensorDescriptor_t cDesc,
                                                             size_t* bytes);
/** Reduces `a` along the axes on which c has extent 1. A null or short workspace is fine. */
DNNSHIM_API dnnshimStatus_t dnnshimReduceTensor(dnnshimHandle_t handle,
                                                dnnshimReduceTensorDescriptor_t desc, void* indices,
                                                size_t indicesBytes, void* workspace,
                                                size_t workspaceBytes, const void* alpha,
                                                dnnshimTensorDescriptor_t aDesc, const void* a,
                                                const void* beta, dnnshimTensorDescriptor_t cDesc,
                                                void* c);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
