/* Wrappers for activations, softmax, local normalisation and the spatial transformer. Port a call
 * as dnnshim/wrappers.h says. */
#ifndef DNNSHIM_LAYERS_H
#define DNNSHIM_LAYERS_H

#include "dnnshim/ops.h"
#include "dnnshim/wrappers.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dnnshimActivationStruct* dnnshimActivationDescriptor_t;
typedef struct dnnshimLRNStruct* dnnshimLRNDescriptor_t;
typedef struct dnnshimSpatialTransformerStruct* dnnshimSpatialTransformerDescriptor_t;

/* FAST means ACCURATE. */
typedef enum {
  DNNSHIM_SOFTMAX_FAST = 0,
  DNNSHIM_SOFTMAX_ACCURATE = 1,
  DNNSHIM_SOFTMAX_LOG = 2,
  DNNSHIM_SOFTMAX_END = DNNSHIM_ENUM_END
} dnnshimSoftmaxAlgorithm_t;

typedef enum {
  DNNSHIM_SOFTMAX_MODE_INSTANCE = 0,
  DNNSHIM_SOFTMAX_MODE_CHANNEL = 1,
  DNNSHIM_SOFTMAX_MODE_END = DNNSHIM_ENUM_END
} dnnshimSoftmaxMode_t;

typedef enum {
  DNNSHIM_LRN_CROSS_CHANNEL_DIM1 = 0,
  DNNSHIM_LRN_END = DNNSHIM_ENUM_END
} dnnshimLRNMode_t;

typedef enum {
  DNNSHIM_DIVNORM_PRECOMPUTED_MEANS = 0,
  DNNSHIM_DIVNORM_END = DNNSHIM_ENUM_END
} dnnshimDivNormMode_t;

typedef enum {
  DNNSHIM_SAMPLER_BILINEAR = 0,
  DNNSHIM_SAMPLER_END = DNNSHIM_ENUM_END
} dnnshimSamplerType_t;

#define DNNSHIM_LRN_MIN_N 1
#define DNNSHIM_LRN_MAX_N 16
#define DNNSHIM_LRN_MIN_K 1e-5
#define DNNSHIM_LRN_MIN_BETA 0.01

/* Activations, whose modes are in dnnshim/ops.h. The gradients of SIGMOID and TANH read y, and the
 * others x, or y if x is null. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateActivationDescriptor(dnnshimActivationDescriptor_t* desc);
DNNSHIM_API dnnshimStatus_t dnnshimDestroyActivationDescriptor(dnnshimActivationDescriptor_t desc);
DNNSHIM_API dnnshimStatus_t dnnshimSetActivationDescriptor(dnnshimActivationDescriptor_t desc,
                                                           dnnshimActivationMode_t mode,
                                                           dnnshimNanPropagation_t nan,
                                                           double coefficient);
DNNSHIM_API dnnshimStatus_t dnnshimGetActivationDescriptor(dnnshimActivationDescriptor_t desc,
                                                           dnnshimActivationMode_t* mode,
                                                           dnnshimNanPropagation_t* nan,
                                                           double* coefficient);
DNNSHIM_API dnnshimStatus_t
dnnshimSetActivationDescriptorSwishBeta(dnnshimActivationDescriptor_t desc, double beta);
DNNSHIM_API dnnshimStatus_t
dnnshimGetActivationDescriptorSwishBeta(dnnshimActivationDescriptor_t desc, double* beta);
DNNSHIM_API dnnshimStatus_t dnnshimActivationForward(dnnshimHandle_t handle,
                                                     dnnshimActivationDescriptor_t desc,
                                                     const void* alpha,
                                                     dnnshimTensorDescriptor_t xDesc, const void* x,
                                                     const void* beta,
                                                     dnnshimTensorDescriptor_t yDesc, void* y);
DNNSHIM_API dnnshimStatus_t dnnshimActivationBackward(
    dnnshimHandle_t handle, dnnshimActivationDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t yDesc, const void* y, dnnshimTensorDescriptor_t dyDesc,
    const void* dy, dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx);
/* y = activation(alpha1 * conv(x, w) + alpha2 * z + bias), with any mode and algorithm. z may be y.
 */
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionBiasActivationForward(
    dnnshimHandle_t handle, const void* alpha1, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* alpha2,
    dnnshimTensorDescriptor_t zDesc, const void* z, dnnshimTensorDescriptor_t biasDesc,
    const void* bias, dnnshimActivationDescriptor_t activationDesc, dnnshimTensorDescriptor_t yDesc,
    void* y);

/* Softmax. In the mode INSTANCE, the tensors' samples must be packed alike. */
DNNSHIM_API dnnshimStatus_t dnnshimSoftmaxForward(dnnshimHandle_t handle,
                                                  dnnshimSoftmaxAlgorithm_t algo,
                                                  dnnshimSoftmaxMode_t mode, const void* alpha,
                                                  dnnshimTensorDescriptor_t xDesc, const void* x,
                                                  const void* beta, dnnshimTensorDescriptor_t yDesc,
                                                  void* y);
DNNSHIM_API dnnshimStatus_t dnnshimSoftmaxBackward(dnnshimHandle_t handle,
                                                   dnnshimSoftmaxAlgorithm_t algo,
                                                   dnnshimSoftmaxMode_t mode, const void* alpha,
                                                   dnnshimTensorDescriptor_t yDesc, const void* y,
                                                   dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                                   const void* beta,
                                                   dnnshimTensorDescriptor_t dxDesc, void* dx);

/* Local response and divisive normalisation. y and the temporaries are never read, and the means
 * and their gradient may be null. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateLRNDescriptor(dnnshimLRNDescriptor_t* desc);
DNNSHIM_API dnnshimStatus_t dnnshimDestroyLRNDescriptor(dnnshimLRNDescriptor_t desc);
DNNSHIM_API dnnshimStatus_t dnnshimSetLRNDescriptor(dnnshimLRNDescriptor_t desc, unsigned n,
                                                    double alpha, double beta, double k);
DNNSHIM_API dnnshimStatus_t dnnshimGetLRNDescriptor(dnnshimLRNDescriptor_t desc, unsigned* n,
                                                    double* alpha, double* beta, double* k);
DNNSHIM_API dnnshimStatus_t dnnshimLRNCrossChannelForward(dnnshimHandle_t handle,
                                                          dnnshimLRNDescriptor_t desc,
                                                          dnnshimLRNMode_t mode, const void* alpha,
                                                          dnnshimTensorDescriptor_t xDesc,
                                                          const void* x, const void* beta,
                                                          dnnshimTensorDescriptor_t yDesc, void* y);
DNNSHIM_API dnnshimStatus_t dnnshimLRNCrossChannelBackward(
    dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc, dnnshimLRNMode_t mode, const void* alpha,
    dnnshimTensorDescriptor_t yDesc, const void* y, dnnshimTensorDescriptor_t dyDesc,
    const void* dy, dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx);
DNNSHIM_API dnnshimStatus_t dnnshimDivisiveNormalizationForward(
    dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc, dnnshimDivNormMode_t mode,
    const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x, const void* means,
    void* temp, void* temp2, const void* beta, dnnshimTensorDescriptor_t yDesc, void* y);
DNNSHIM_API dnnshimStatus_t dnnshimDivisiveNormalizationBackward(
    dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc, dnnshimDivNormMode_t mode,
    const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x, const void* means,
    const void* dy, void* temp, void* temp2, const void* beta, dnnshimTensorDescriptor_t dxDesc,
    void* dx, void* dMeans);

/* The spatial transformer, with aligned corners. `dims` is the N, C, H and W of the sampler's
 * output. theta is N x 2 x 3 and a grid N x H x W x 2, both packed. */
DNNSHIM_API dnnshimStatus_t
dnnshimCreateSpatialTransformerDescriptor(dnnshimSpatialTransformerDescriptor_t* desc);
DNNSHIM_API dnnshimStatus_t
dnnshimDestroySpatialTransformerDescriptor(dnnshimSpatialTransformerDescriptor_t desc);
DNNSHIM_API dnnshimStatus_t dnnshimSetSpatialTransformerNdDescriptor(
    dnnshimSpatialTransformerDescriptor_t desc, dnnshimSamplerType_t sampler,
    dnnshimDataType_t type, int rank, const int64_t* dims);
DNNSHIM_API dnnshimStatus_t dnnshimSpatialTfGridGeneratorForward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* theta,
    void* grid);
DNNSHIM_API dnnshimStatus_t dnnshimSpatialTfGridGeneratorBackward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* dgrid,
    void* dtheta);
DNNSHIM_API dnnshimStatus_t dnnshimSpatialTfSamplerForward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t xDesc, const void* x, const void* grid, const void* beta,
    dnnshimTensorDescriptor_t yDesc, void* y);
DNNSHIM_API dnnshimStatus_t dnnshimSpatialTfSamplerBackward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx, const void* alphaDgrid,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, const void* grid, const void* betaDgrid,
    void* dgrid);

#ifdef __cplusplus
}
#endif

#endif
