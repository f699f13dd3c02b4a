/* cuDNN's own steps, with one signature for every version. To port a call, change the prefix from
 * cudnn to dnnshim (CUDNN_ to DNNSHIM_) and make arrays and outputs of sizes int64_t.
 *
 * As in cuDNN, alpha and beta point to a double for double data and to a float otherwise.
 * docs/wrappers.md lists what differs. dnnshim/port.h has all of the wrappers, and answers a
 * program's questions about cuDNN's version. */
#ifndef DNNSHIM_WRAPPERS_H
#define DNNSHIM_WRAPPERS_H

#include "dnnshim/handle.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dnnshimTensorStruct* dnnshimTensorDescriptor_t;
typedef struct dnnshimFilterStruct* dnnshimFilterDescriptor_t;
typedef struct dnnshimConvolutionStruct* dnnshimConvolutionDescriptor_t;
typedef struct dnnshimPoolingStruct* dnnshimPoolingDescriptor_t;

typedef enum {
  DNNSHIM_CONVOLUTION = 0,
  DNNSHIM_CROSS_CORRELATION = 1,
  DNNSHIM_CONVOLUTION_MODE_END = DNNSHIM_ENUM_END
} dnnshimConvolutionMode_t;

/* The two TENSOR_OP values allow TF32 on float data. Half types use tensor cores in any case. */
typedef enum {
  DNNSHIM_DEFAULT_MATH = 0,
  DNNSHIM_TENSOR_OP_MATH = 1,
  DNNSHIM_TENSOR_OP_MATH_ALLOW_CONVERSION = 2,
  DNNSHIM_FMA_MATH = 3,
  DNNSHIM_MATH_END = DNNSHIM_ENUM_END
} dnnshimMathType_t;

typedef enum {
  DNNSHIM_POOLING_MAX = 0,
  DNNSHIM_POOLING_AVERAGE_COUNT_INCLUDE_PADDING = 1,
  DNNSHIM_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING = 2,
  DNNSHIM_POOLING_MAX_DETERMINISTIC = 3,
  DNNSHIM_POOLING_END = DNNSHIM_ENUM_END
} dnnshimPoolingMode_t;

typedef enum {
  DNNSHIM_NOT_PROPAGATE_NAN = 0,
  DNNSHIM_PROPAGATE_NAN = 1,
  DNNSHIM_NAN_END = DNNSHIM_ENUM_END
} dnnshimNanPropagation_t;

/* SPATIAL_PERSISTENT means SPATIAL. */
typedef enum {
  DNNSHIM_BATCHNORM_PER_ACTIVATION = 0,
  DNNSHIM_BATCHNORM_SPATIAL = 1,
  DNNSHIM_BATCHNORM_SPATIAL_PERSISTENT = 2,
  DNNSHIM_BATCHNORM_END = DNNSHIM_ENUM_END
} dnnshimBatchNormMode_t;
#define DNNSHIM_BN_MIN_EPSILON 0.0

typedef enum {
  DNNSHIM_NON_DETERMINISTIC = 0,
  DNNSHIM_DETERMINISTIC = 1,
  DNNSHIM_DETERMINISM_END = DNNSHIM_ENUM_END
} dnnshimDeterminism_t;

/* An algorithm is a value from one of the queries below, which stands for the best plan under the
 * limit that was given, or one of cuDNN's names. A name is a hint: the best plan runs, and is
 * deterministic if the named algorithm is. Number 0 reports no workspace and borrows what it
 * needs. */
typedef int32_t dnnshimConvolutionAlgo_t;
enum {
  DNNSHIM_CONVOLUTION_FWD_ALGO_IMPLICIT_GEMM = 0,
  DNNSHIM_CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM = 1,
  DNNSHIM_CONVOLUTION_FWD_ALGO_GEMM = 2,
  DNNSHIM_CONVOLUTION_FWD_ALGO_DIRECT = 3,
  DNNSHIM_CONVOLUTION_FWD_ALGO_FFT = 4,
  DNNSHIM_CONVOLUTION_FWD_ALGO_FFT_TILING = 5,
  DNNSHIM_CONVOLUTION_FWD_ALGO_WINOGRAD = 6,
  DNNSHIM_CONVOLUTION_FWD_ALGO_WINOGRAD_NONFUSED = 7,
  DNNSHIM_CONVOLUTION_FWD_ALGO_COUNT = 8,
  DNNSHIM_CONVOLUTION_BWD_DATA_ALGO_0 = 0,
  DNNSHIM_CONVOLUTION_BWD_DATA_ALGO_1 = 1,
  DNNSHIM_CONVOLUTION_BWD_DATA_ALGO_FFT = 2,
  DNNSHIM_CONVOLUTION_BWD_DATA_ALGO_FFT_TILING = 3,
  DNNSHIM_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD = 4,
  DNNSHIM_CONVOLUTION_BWD_DATA_ALGO_WINOGRAD_NONFUSED = 5,
  DNNSHIM_CONVOLUTION_BWD_DATA_ALGO_COUNT = 6,
  DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_0 = 0,
  DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_1 = 1,
  DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_FFT = 2,
  DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_3 = 3,
  DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD = 4,
  DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_WINOGRAD_NONFUSED = 5,
  DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_FFT_TILING = 6,
  DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_COUNT = 7
};

typedef enum {
  DNNSHIM_CONVOLUTION_FWD_NO_WORKSPACE = 0,
  DNNSHIM_CONVOLUTION_FWD_PREFER_FASTEST = 1,
  DNNSHIM_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT = 2,
  DNNSHIM_CONVOLUTION_BWD_DATA_NO_WORKSPACE = 0,
  DNNSHIM_CONVOLUTION_BWD_DATA_PREFER_FASTEST = 1,
  DNNSHIM_CONVOLUTION_BWD_DATA_SPECIFY_WORKSPACE_LIMIT = 2,
  DNNSHIM_CONVOLUTION_BWD_FILTER_NO_WORKSPACE = 0,
  DNNSHIM_CONVOLUTION_BWD_FILTER_PREFER_FASTEST = 1,
  DNNSHIM_CONVOLUTION_BWD_FILTER_SPECIFY_WORKSPACE_LIMIT = 2,
  DNNSHIM_PREFERENCE_END = DNNSHIM_ENUM_END
} dnnshimConvolutionPreference_t;

typedef struct {
  dnnshimConvolutionAlgo_t algo;
  dnnshimStatus_t status;
  float time; /* milliseconds from Find; -1 from the _v7 queries, which time nothing */
  size_t memory;
  dnnshimDeterminism_t determinism; /* DETERMINISTIC only if that is promised */
  dnnshimMathType_t mathType;
  int reserved[3];
} dnnshimConvolutionAlgoPerf_t;

/* cuDNN has these three types once for each pass. */
typedef dnnshimConvolutionAlgo_t dnnshimConvolutionFwdAlgo_t;
typedef dnnshimConvolutionPreference_t dnnshimConvolutionFwdPreference_t;
typedef dnnshimConvolutionAlgoPerf_t dnnshimConvolutionFwdAlgoPerf_t;
typedef dnnshimConvolutionAlgo_t dnnshimConvolutionBwdDataAlgo_t;
typedef dnnshimConvolutionPreference_t dnnshimConvolutionBwdDataPreference_t;
typedef dnnshimConvolutionAlgoPerf_t dnnshimConvolutionBwdDataAlgoPerf_t;
typedef dnnshimConvolutionAlgo_t dnnshimConvolutionBwdFilterAlgo_t;
typedef dnnshimConvolutionPreference_t dnnshimConvolutionBwdFilterPreference_t;
typedef dnnshimConvolutionAlgoPerf_t dnnshimConvolutionBwdFilterAlgoPerf_t;

/* Tensors, of rank 1 to DNNSHIM_DIM_MAX. A setter that fails leaves its descriptor as it was. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateTensorDescriptor(dnnshimTensorDescriptor_t* desc);
DNNSHIM_API dnnshimStatus_t dnnshimDestroyTensorDescriptor(dnnshimTensorDescriptor_t desc);
DNNSHIM_API dnnshimStatus_t dnnshimSetTensor4dDescriptor(dnnshimTensorDescriptor_t desc,
                                                         dnnshimTensorFormat_t format,
                                                         dnnshimDataType_t type, int64_t n,
                                                         int64_t c, int64_t h, int64_t w);
DNNSHIM_API dnnshimStatus_t dnnshimSetTensor4dDescriptorEx(dnnshimTensorDescriptor_t desc,
                                                           dnnshimDataType_t type, int64_t n,
                                                           int64_t c, int64_t h, int64_t w,
                                                           int64_t nStride, int64_t cStride,
                                                           int64_t hStride, int64_t wStride);
DNNSHIM_API dnnshimStatus_t dnnshimSetTensorNdDescriptor(dnnshimTensorDescriptor_t desc,
                                                         dnnshimDataType_t type, int rank,
                                                         const int64_t* dims,
                                                         const int64_t* strides);
DNNSHIM_API dnnshimStatus_t dnnshimSetTensorNdDescriptorEx(dnnshimTensorDescriptor_t desc,
                                                           dnnshimTensorFormat_t format,
                                                           dnnshimDataType_t type, int rank,
                                                           const int64_t* dims);
DNNSHIM_API dnnshimStatus_t dnnshimGetTensor4dDescriptor(dnnshimTensorDescriptor_t desc,
                                                         dnnshimDataType_t* type, int64_t* n,
                                                         int64_t* c, int64_t* h, int64_t* w,
                                                         int64_t* nStride, int64_t* cStride,
                                                         int64_t* hStride, int64_t* wStride);
DNNSHIM_API dnnshimStatus_t dnnshimGetTensorNdDescriptor(dnnshimTensorDescriptor_t desc,
                                                         int capacity, dnnshimDataType_t* type,
                                                         int* rank, int64_t* dims,
                                                         int64_t* strides);
DNNSHIM_API dnnshimStatus_t dnnshimGetTensorSizeInBytes(dnnshimTensorDescriptor_t desc,
                                                        size_t* bytes);
DNNSHIM_API dnnshimStatus_t dnnshimTransformTensor(dnnshimHandle_t handle, const void* alpha,
                                                   dnnshimTensorDescriptor_t xDesc, const void* x,
                                                   const void* beta,
                                                   dnnshimTensorDescriptor_t yDesc, void* y);
/* Axes of `a` with extent 1 are repeated to match c. */
DNNSHIM_API dnnshimStatus_t dnnshimAddTensor(dnnshimHandle_t handle, const void* alpha,
                                             dnnshimTensorDescriptor_t aDesc, const void* a,
                                             const void* beta, dnnshimTensorDescriptor_t cDesc,
                                             void* c);

/* Filters. Extents are K, C / groups, then the window, in either format. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateFilterDescriptor(dnnshimFilterDescriptor_t* desc);
DNNSHIM_API dnnshimStatus_t dnnshimDestroyFilterDescriptor(dnnshimFilterDescriptor_t desc);
DNNSHIM_API dnnshimStatus_t dnnshimSetFilter4dDescriptor(dnnshimFilterDescriptor_t desc,
                                                         dnnshimDataType_t type,
                                                         dnnshimTensorFormat_t format, int64_t k,
                                                         int64_t c, int64_t h, int64_t w);
DNNSHIM_API dnnshimStatus_t dnnshimSetFilterNdDescriptor(dnnshimFilterDescriptor_t desc,
                                                         dnnshimDataType_t type,
                                                         dnnshimTensorFormat_t format, int rank,
                                                         const int64_t* dims);
DNNSHIM_API dnnshimStatus_t dnnshimGetFilter4dDescriptor(dnnshimFilterDescriptor_t desc,
                                                         dnnshimDataType_t* type,
                                                         dnnshimTensorFormat_t* format, int64_t* k,
                                                         int64_t* c, int64_t* h, int64_t* w);
DNNSHIM_API dnnshimStatus_t dnnshimGetFilterNdDescriptor(dnnshimFilterDescriptor_t desc,
                                                         int capacity, dnnshimDataType_t* type,
                                                         dnnshimTensorFormat_t* format, int* rank,
                                                         int64_t* dims);

/* Convolution, over 1 to 3 axes. Whatever `computeType` says, sums are in float, or in double for
 * double data. */
DNNSHIM_API dnnshimStatus_t
dnnshimCreateConvolutionDescriptor(dnnshimConvolutionDescriptor_t* desc);
DNNSHIM_API dnnshimStatus_t
dnnshimDestroyConvolutionDescriptor(dnnshimConvolutionDescriptor_t desc);
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolution2dDescriptor(dnnshimConvolutionDescriptor_t desc,
                                                              int64_t padH, int64_t padW,
                                                              int64_t strideH, int64_t strideW,
                                                              int64_t dilationH, int64_t dilationW,
                                                              dnnshimConvolutionMode_t mode,
                                                              dnnshimDataType_t computeType);
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolutionNdDescriptor(
    dnnshimConvolutionDescriptor_t desc, int axes, const int64_t* pad, const int64_t* stride,
    const int64_t* dilation, dnnshimConvolutionMode_t mode, dnnshimDataType_t computeType);
/* Not in cuDNN: other pads for the far ends, until the descriptor is set again. */
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolutionPadAfter(dnnshimConvolutionDescriptor_t desc,
                                                          int axes, const int64_t* pad);
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolutionGroupCount(dnnshimConvolutionDescriptor_t desc,
                                                            int64_t groups);
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolutionMathType(dnnshimConvolutionDescriptor_t desc,
                                                          dnnshimMathType_t mathType);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolution2dDescriptor(
    dnnshimConvolutionDescriptor_t desc, int64_t* padH, int64_t* padW, int64_t* strideH,
    int64_t* strideW, int64_t* dilationH, int64_t* dilationW, dnnshimConvolutionMode_t* mode,
    dnnshimDataType_t* computeType);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionNdDescriptor(dnnshimConvolutionDescriptor_t desc,
                                                              int capacity, int* axes, int64_t* pad,
                                                              int64_t* stride, int64_t* dilation,
                                                              dnnshimConvolutionMode_t* mode,
                                                              dnnshimDataType_t* computeType);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionGroupCount(dnnshimConvolutionDescriptor_t desc,
                                                            int64_t* groups);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionMathType(dnnshimConvolutionDescriptor_t desc,
                                                          dnnshimMathType_t* mathType);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolution2dForwardOutputDim(
    dnnshimConvolutionDescriptor_t desc, dnnshimTensorDescriptor_t xDesc,
    dnnshimFilterDescriptor_t wDesc, int64_t* n, int64_t* c, int64_t* h, int64_t* w);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionNdForwardOutputDim(
    dnnshimConvolutionDescriptor_t desc, dnnshimTensorDescriptor_t xDesc,
    dnnshimFilterDescriptor_t wDesc, int rank, int64_t* dims);

/* The forward pass. A null, short or unaligned workspace is fine: the handle lends what is missing.
 * The _v7 and Find queries give the best plan, then one that needs no workspace. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionForwardAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionForwardWorkspaceSize(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes);
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionForward(
    dnnshimHandle_t handle, const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* beta,
    dnnshimTensorDescriptor_t yDesc, void* y);

/* The data gradient. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardDataAlgorithm(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardDataAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionBackwardDataAlgorithm(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardDataWorkspaceSize(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes);
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionBackwardData(
    dnnshimHandle_t handle, const void* alpha, dnnshimFilterDescriptor_t wDesc, const void* w,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx);

/* The filter gradient. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardFilterAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardFilterAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionBackwardFilterAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardFilterWorkspaceSize(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes);
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionBackwardFilter(
    dnnshimHandle_t handle, const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* beta,
    dnnshimFilterDescriptor_t dwDesc, void* dw);
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionBackwardBias(
    dnnshimHandle_t handle, const void* alpha, dnnshimTensorDescriptor_t dyDesc, const void* dy,
    const void* beta, dnnshimTensorDescriptor_t dbDesc, void* db);

/* FindEx times on the tensors that it is given, and so overwrites the output. Its entries need at
 * most `workspaceBytes`. MaxCount is the length of a list. */
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionForwardAlgorithmEx(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimTensorDescriptor_t yDesc, void* y, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes);
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithmMaxCount(dnnshimHandle_t handle,
                                                                          int* count);
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionBackwardDataAlgorithmEx(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, const void* w,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimTensorDescriptor_t dxDesc, void* dx, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes);
DNNSHIM_API dnnshimStatus_t
dnnshimGetConvolutionBackwardDataAlgorithmMaxCount(dnnshimHandle_t handle, int* count);
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionBackwardFilterAlgorithmEx(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimFilterDescriptor_t dwDesc, void* dw, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes);
DNNSHIM_API dnnshimStatus_t
dnnshimGetConvolutionBackwardFilterAlgorithmMaxCount(dnnshimHandle_t handle, int* count);

/* Pooling, over 1 to 3 axes. If y has the extents of ceil mode, that is what runs. */
DNNSHIM_API dnnshimStatus_t dnnshimCreatePoolingDescriptor(dnnshimPoolingDescriptor_t* desc);
DNNSHIM_API dnnshimStatus_t dnnshimDestroyPoolingDescriptor(dnnshimPoolingDescriptor_t desc);
DNNSHIM_API dnnshimStatus_t dnnshimSetPooling2dDescriptor(
    dnnshimPoolingDescriptor_t desc, dnnshimPoolingMode_t mode, dnnshimNanPropagation_t nan,
    int64_t windowH, int64_t windowW, int64_t padH, int64_t padW, int64_t strideH, int64_t strideW);
DNNSHIM_API dnnshimStatus_t dnnshimSetPoolingNdDescriptor(dnnshimPoolingDescriptor_t desc,
                                                          dnnshimPoolingMode_t mode,
                                                          dnnshimNanPropagation_t nan, int axes,
                                                          const int64_t* window, const int64_t* pad,
                                                          const int64_t* stride);
/* Not in cuDNN: other pads for the far ends, until the descriptor is set again. */
DNNSHIM_API dnnshimStatus_t dnnshimSetPoolingPadAfter(dnnshimPoolingDescriptor_t desc, int axes,
                                                      const int64_t* pad);
DNNSHIM_API dnnshimStatus_t dnnshimGetPooling2dDescriptor(dnnshimPoolingDescriptor_t desc,
                                                          dnnshimPoolingMode_t* mode,
                                                          dnnshimNanPropagation_t* nan,
                                                          int64_t* windowH, int64_t* windowW,
                                                          int64_t* padH, int64_t* padW,
                                                          int64_t* strideH, int64_t* strideW);
DNNSHIM_API dnnshimStatus_t dnnshimGetPoolingNdDescriptor(dnnshimPoolingDescriptor_t desc,
                                                          int capacity, dnnshimPoolingMode_t* mode,
                                                          dnnshimNanPropagation_t* nan, int* axes,
                                                          int64_t* window, int64_t* pad,
                                                          int64_t* stride);
DNNSHIM_API dnnshimStatus_t dnnshimGetPooling2dForwardOutputDim(dnnshimPoolingDescriptor_t desc,
                                                                dnnshimTensorDescriptor_t xDesc,
                                                                int64_t* n, int64_t* c, int64_t* h,
                                                                int64_t* w);
DNNSHIM_API dnnshimStatus_t dnnshimGetPoolingNdForwardOutputDim(dnnshimPoolingDescriptor_t desc,
                                                                dnnshimTensorDescriptor_t xDesc,
                                                                int rank, int64_t* dims);
DNNSHIM_API dnnshimStatus_t dnnshimPoolingForward(dnnshimHandle_t handle,
                                                  dnnshimPoolingDescriptor_t desc,
                                                  const void* alpha,
                                                  dnnshimTensorDescriptor_t xDesc, const void* x,
                                                  const void* beta, dnnshimTensorDescriptor_t yDesc,
                                                  void* y);
/* y is never read, nor is x for an average. */
DNNSHIM_API dnnshimStatus_t dnnshimPoolingBackward(
    dnnshimHandle_t handle, dnnshimPoolingDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t yDesc, const void* y, dnnshimTensorDescriptor_t dyDesc,
    const void* dy, dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx);

/* Batch norm. The running statistic is a variance on every version, and the saved one is
 * 1 / sqrt(biased variance + epsilon). Running and saved statistics may be null. */
DNNSHIM_API dnnshimStatus_t dnnshimDeriveBNTensorDescriptor(dnnshimTensorDescriptor_t derived,
                                                            dnnshimTensorDescriptor_t xDesc,
                                                            dnnshimBatchNormMode_t mode);
DNNSHIM_API dnnshimStatus_t dnnshimBatchNormalizationForwardInference(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    dnnshimTensorDescriptor_t xDesc, const void* x, dnnshimTensorDescriptor_t yDesc, void* y,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, const void* shift, const void* mean,
    const void* variance, double epsilon);
DNNSHIM_API dnnshimStatus_t dnnshimBatchNormalizationForwardTraining(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    dnnshimTensorDescriptor_t xDesc, const void* x, dnnshimTensorDescriptor_t yDesc, void* y,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, const void* shift, double momentum,
    void* runningMean, void* runningVariance, double epsilon, void* savedMean, void* savedInvStd);
DNNSHIM_API dnnshimStatus_t dnnshimBatchNormalizationBackward(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    const void* paramAlpha, const void* paramBeta, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimTensorDescriptor_t dxDesc, void* dx,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, void* dscale, void* dshift,
    double epsilon, const void* savedMean, const void* savedInvStd);

/* Only cuDNN's persistent batch norm has errors to ask about, and we never run it: `status` is
 * success. */
typedef enum {
  DNNSHIM_ERRQUERY_RAWCODE = 0,
  DNNSHIM_ERRQUERY_NONBLOCKING = 1,
  DNNSHIM_ERRQUERY_BLOCKING = 2,
  DNNSHIM_ERRQUERY_END = DNNSHIM_ENUM_END
} dnnshimErrQueryMode_t;
DNNSHIM_API dnnshimStatus_t dnnshimQueryRuntimeError(dnnshimHandle_t handle,
                                                     dnnshimStatus_t* status,
                                                     dnnshimErrQueryMode_t mode, void* tag);

#ifdef __cplusplus
}
#endif

#endif
