/** @file
 * Wrappers for activations, softmax, local normalisation and the spatial transformer. Port a call
 * as dnnshim/wrappers.h says. */
#ifndef DNNSHIM_LAYERS_H
#define DNNSHIM_LAYERS_H

#include "dnnshim/ops.h"
#include "dnnshim/wrappers.h"

#ifdef __cplusplus
extern "C" {
#endif

/** An activation function and its coefficient. */
typedef struct dnnshimActivationStruct* dnnshimActivationDescriptor_t;
/** The constants of local response or divisive normalisation. */
typedef struct dnnshimLRNStruct* dnnshimLRNDescriptor_t;
/** The type and the extents of a spatial transformer's output. */
typedef struct dnnshimSpatialTransformerStruct* dnnshimSpatialTransformerDescriptor_t;

/** Softmax or its logarithm. FAST means ACCURATE. */
typedef enum {
  DNNSHIM_SOFTMAX_FAST = 0,
  DNNSHIM_SOFTMAX_ACCURATE = 1,
  DNNSHIM_SOFTMAX_LOG = 2,
  DNNSHIM_SOFTMAX_END = DNNSHIM_ENUM_END
} dnnshimSoftmaxAlgorithm_t;

/** Whether softmax runs over a whole sample, or over the channels of each cell. */
typedef enum {
  DNNSHIM_SOFTMAX_MODE_INSTANCE = 0,
  DNNSHIM_SOFTMAX_MODE_CHANNEL = 1,
  DNNSHIM_SOFTMAX_MODE_END = DNNSHIM_ENUM_END
} dnnshimSoftmaxMode_t;

/** The one mode of local response normalisation. */
typedef enum {
  DNNSHIM_LRN_CROSS_CHANNEL_DIM1 = 0,
  DNNSHIM_LRN_END = DNNSHIM_ENUM_END
} dnnshimLRNMode_t;

/** The one mode of divisive normalisation. */
typedef enum {
  DNNSHIM_DIVNORM_PRECOMPUTED_MEANS = 0,
  DNNSHIM_DIVNORM_END = DNNSHIM_ENUM_END
} dnnshimDivNormMode_t;

/** The one way to sample. */
typedef enum {
  DNNSHIM_SAMPLER_BILINEAR = 0,
  DNNSHIM_SAMPLER_END = DNNSHIM_ENUM_END
} dnnshimSamplerType_t;

#define DNNSHIM_LRN_MIN_N 1       /**< the narrowest window */
#define DNNSHIM_LRN_MAX_N 16      /**< the widest window */
#define DNNSHIM_LRN_MIN_K 1e-5    /**< the least k */
#define DNNSHIM_LRN_MIN_BETA 0.01 /**< the least beta */

/** @name Activations
 * The modes are in dnnshim/ops.h.
 * @{ */

/** Creates an activation descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateActivationDescriptor(dnnshimActivationDescriptor_t* desc);
/** Destroys an activation descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyActivationDescriptor(dnnshimActivationDescriptor_t desc);
/** Sets the function and its coefficient. */
DNNSHIM_API dnnshimStatus_t dnnshimSetActivationDescriptor(dnnshimActivationDescriptor_t desc,
                                                           dnnshimActivationMode_t mode,
                                                           dnnshimNanPropagation_t nan,
                                                           double coefficient);
/** Reads back the function and its coefficient. */
DNNSHIM_API dnnshimStatus_t dnnshimGetActivationDescriptor(dnnshimActivationDescriptor_t desc,
                                                           dnnshimActivationMode_t* mode,
                                                           dnnshimNanPropagation_t* nan,
                                                           double* coefficient);
/** Sets what SWISH multiplies x by inside its sigmoid. */
DNNSHIM_API dnnshimStatus_t
dnnshimSetActivationDescriptorSwishBeta(dnnshimActivationDescriptor_t desc, double beta);
/** Reads back that factor of SWISH. */
DNNSHIM_API dnnshimStatus_t
dnnshimGetActivationDescriptorSwishBeta(dnnshimActivationDescriptor_t desc, double* beta);
/** y = alpha * activation(x) + beta * y. */
DNNSHIM_API dnnshimStatus_t dnnshimActivationForward(dnnshimHandle_t handle,
                                                     dnnshimActivationDescriptor_t desc,
                                                     const void* alpha,
                                                     dnnshimTensorDescriptor_t xDesc, const void* x,
                                                     const void* beta,
                                                     dnnshimTensorDescriptor_t yDesc, void* y);
/** The gradient of an activation. SIGMOID and TANH read y, and the others x, or y if x is null. */
DNNSHIM_API dnnshimStatus_t dnnshimActivationBackward(
    dnnshimHandle_t handle, dnnshimActivationDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t yDesc, const void* y, dnnshimTensorDescriptor_t dyDesc,
    const void* dy, dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx);
/** y = activation(alpha1 * conv(x, w) + alpha2 * z + bias). It takes any mode and algorithm, and z
 * may be y. */
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionBiasActivationForward(
    dnnshimHandle_t handle, const void* alpha1, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* alpha2,
    dnnshimTensorDescriptor_t zDesc, const void* z, dnnshimTensorDescriptor_t biasDesc,
    const void* bias, dnnshimActivationDescriptor_t activationDesc, dnnshimTensorDescriptor_t yDesc,
    void* y);
/** @} */

/** @name Softmax
 * In the mode INSTANCE, the tensors' samples must be packed alike.
 * @{ */

/** y = alpha * softmax(x) + beta * y. */
DNNSHIM_API dnnshimStatus_t dnnshimSoftmaxForward(dnnshimHandle_t handle,
                                                  dnnshimSoftmaxAlgorithm_t algo,
                                                  dnnshimSoftmaxMode_t mode, const void* alpha,
                                                  dnnshimTensorDescriptor_t xDesc, const void* x,
                                                  const void* beta, dnnshimTensorDescriptor_t yDesc,
                                                  void* y);
/** The gradient of softmax: dx from y and dy. */
DNNSHIM_API dnnshimStatus_t dnnshimSoftmaxBackward(dnnshimHandle_t handle,
                                                   dnnshimSoftmaxAlgorithm_t algo,
                                                   dnnshimSoftmaxMode_t mode, const void* alpha,
                                                   dnnshimTensorDescriptor_t yDesc, const void* y,
                                                   dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                                   const void* beta,
                                                   dnnshimTensorDescriptor_t dxDesc, void* dx);
/** @} */

/** @name Local response and divisive normalisation
 * y and the temporaries are never read, and the means and their gradient may be null.
 * @{ */

/** Creates a normalisation descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateLRNDescriptor(dnnshimLRNDescriptor_t* desc);
/** Destroys a normalisation descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyLRNDescriptor(dnnshimLRNDescriptor_t desc);
/** Sets the window `n` and the constants. `alpha` is the scale, and `beta` the power. */
DNNSHIM_API dnnshimStatus_t dnnshimSetLRNDescriptor(dnnshimLRNDescriptor_t desc, unsigned n,
                                                    double alpha, double beta, double k);
/** Reads back the window and the constants. */
DNNSHIM_API dnnshimStatus_t dnnshimGetLRNDescriptor(dnnshimLRNDescriptor_t desc, unsigned* n,
                                                    double* alpha, double* beta, double* k);
/** Normalises each cell by a window of channels. */
DNNSHIM_API dnnshimStatus_t dnnshimLRNCrossChannelForward(dnnshimHandle_t handle,
                                                          dnnshimLRNDescriptor_t desc,
                                                          dnnshimLRNMode_t mode, const void* alpha,
                                                          dnnshimTensorDescriptor_t xDesc,
                                                          const void* x, const void* beta,
                                                          dnnshimTensorDescriptor_t yDesc, void* y);
/** The gradient of local response normalisation. */
DNNSHIM_API dnnshimStatus_t dnnshimLRNCrossChannelBackward(
    dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc, dnnshimLRNMode_t mode, const void* alpha,
    dnnshimTensorDescriptor_t yDesc, const void* y, dnnshimTensorDescriptor_t dyDesc,
    const void* dy, dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx);
/** Normalises each cell by a spatial window in its own channel. */
DNNSHIM_API dnnshimStatus_t dnnshimDivisiveNormalizationForward(
    dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc, dnnshimDivNormMode_t mode,
    const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x, const void* means,
    void* temp, void* temp2, const void* beta, dnnshimTensorDescriptor_t yDesc, void* y);
/** The gradients of divisive normalisation: dx and dMeans. */
DNNSHIM_API dnnshimStatus_t dnnshimDivisiveNormalizationBackward(
    dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc, dnnshimDivNormMode_t mode,
    const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x, const void* means,
    const void* dy, void* temp, void* temp2, const void* beta, dnnshimTensorDescriptor_t dxDesc,
    void* dx, void* dMeans);
/** @} */

/** @name The spatial transformer
 * Corners are aligned. theta is N x 2 x 3 and a grid N x H x W x 2, both packed.
 * @{ */

/** Creates a spatial transformer descriptor. */
DNNSHIM_API dnnshimStatus_t
dnnshimCreateSpatialTransformerDescriptor(dnnshimSpatialTransformerDescriptor_t* desc);
/** Destroys a spatial transformer descriptor. */
DNNSHIM_API dnnshimStatus_t
dnnshimDestroySpatialTransformerDescriptor(dnnshimSpatialTransformerDescriptor_t desc);
/** Describes the sampler's output, whose N, C, H and W are `dims`. */
DNNSHIM_API dnnshimStatus_t dnnshimSetSpatialTransformerNdDescriptor(
    dnnshimSpatialTransformerDescriptor_t desc, dnnshimSamplerType_t sampler,
    dnnshimDataType_t type, int rank, const int64_t* dims);
/** Makes the grid of the affine maps in theta. */
DNNSHIM_API dnnshimStatus_t dnnshimSpatialTfGridGeneratorForward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* theta,
    void* grid);
/** The gradient of making a grid: dtheta from dgrid. */
DNNSHIM_API dnnshimStatus_t dnnshimSpatialTfGridGeneratorBackward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* dgrid,
    void* dtheta);
/** Samples x at the grid's places. */
DNNSHIM_API dnnshimStatus_t dnnshimSpatialTfSamplerForward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t xDesc, const void* x, const void* grid, const void* beta,
    dnnshimTensorDescriptor_t yDesc, void* y);
/** The gradients of sampling: dx and dgrid. */
DNNSHIM_API dnnshimStatus_t dnnshimSpatialTfSamplerBackward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx, const void* alphaDgrid,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, const void* grid, const void* betaDgrid,
    void* dgrid);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
