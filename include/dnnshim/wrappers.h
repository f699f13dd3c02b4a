/** @file
 * cuDNN's own steps, with one signature for every version. To port a call, change the prefix from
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

/** A tensor's type, extents and strides. */
typedef struct dnnshimTensorStruct* dnnshimTensorDescriptor_t;
/** A filter's type, format and extents. */
typedef struct dnnshimFilterStruct* dnnshimFilterDescriptor_t;
/** A convolution's padding, strides, dilation, groups and math type. */
typedef struct dnnshimConvolutionStruct* dnnshimConvolutionDescriptor_t;
/** A pooling's mode, window, padding and strides. */
typedef struct dnnshimPoolingStruct* dnnshimPoolingDescriptor_t;

/** Whether the filter is flipped. CROSS_CORRELATION does not flip it. */
typedef enum {
  DNNSHIM_CONVOLUTION = 0,
  DNNSHIM_CROSS_CORRELATION = 1,
  DNNSHIM_CONVOLUTION_MODE_END = DNNSHIM_ENUM_END
} dnnshimConvolutionMode_t;

/** Whether tensor cores may round. The two TENSOR_OP values allow TF32 on float data. Half types
 * use tensor cores in any case. */
typedef enum {
  DNNSHIM_DEFAULT_MATH = 0,
  DNNSHIM_TENSOR_OP_MATH = 1,
  DNNSHIM_TENSOR_OP_MATH_ALLOW_CONVERSION = 2,
  DNNSHIM_FMA_MATH = 3,
  DNNSHIM_MATH_END = DNNSHIM_ENUM_END
} dnnshimMathType_t;

/** What pooling takes of a window. */
typedef enum {
  DNNSHIM_POOLING_MAX = 0,
  DNNSHIM_POOLING_AVERAGE_COUNT_INCLUDE_PADDING = 1,
  DNNSHIM_POOLING_AVERAGE_COUNT_EXCLUDE_PADDING = 2,
  DNNSHIM_POOLING_MAX_DETERMINISTIC = 3,
  DNNSHIM_POOLING_END = DNNSHIM_ENUM_END
} dnnshimPoolingMode_t;

/** Whether a minimum or a maximum passes NaN on. */
typedef enum {
  DNNSHIM_NOT_PROPAGATE_NAN = 0,
  DNNSHIM_PROPAGATE_NAN = 1,
  DNNSHIM_NAN_END = DNNSHIM_ENUM_END
} dnnshimNanPropagation_t;

/** Whether statistics are kept for each cell or each channel. SPATIAL_PERSISTENT means SPATIAL. */
typedef enum {
  DNNSHIM_BATCHNORM_PER_ACTIVATION = 0,
  DNNSHIM_BATCHNORM_SPATIAL = 1,
  DNNSHIM_BATCHNORM_SPATIAL_PERSISTENT = 2,
  DNNSHIM_BATCHNORM_END = DNNSHIM_ENUM_END
} dnnshimBatchNormMode_t;
/** The least epsilon of batch norm. */
#define DNNSHIM_BN_MIN_EPSILON 0.0

/** Whether results repeat bit for bit. */
typedef enum {
  DNNSHIM_NON_DETERMINISTIC = 0,
  DNNSHIM_DETERMINISTIC = 1,
  DNNSHIM_DETERMINISM_END = DNNSHIM_ENUM_END
} dnnshimDeterminism_t;

/** An algorithm is a value from one of the queries below, which stands for the best plan under the
 * limit that was given, or one of cuDNN's names. A name is a hint: the best plan runs, and is
 * deterministic if the named algorithm is. Number 0 reports no workspace and borrows what it
 * needs. */
typedef int32_t dnnshimConvolutionAlgo_t;
/** cuDNN's names for algorithms. */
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

/** How much workspace the algorithm from a query may need. */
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

/** An entry in a list of algorithms. */
typedef struct {
  dnnshimConvolutionAlgo_t algo; /**< the value to pass to the convolution */
  dnnshimStatus_t status;        /**< SUCCESS if it can run */
  float time;    /**< milliseconds from Find; -1 from the _v7 queries, which time nothing */
  size_t memory; /**< its workspace, in bytes */
  dnnshimDeterminism_t determinism; /**< DETERMINISTIC only if that is promised */
  dnnshimMathType_t mathType;       /**< its math type */
  int reserved[3];                  /**< unused */
} dnnshimConvolutionAlgoPerf_t;

/** @name cuDNN's names of the last three types, for each pass
 * @{ */

/** A forward algorithm. */
typedef dnnshimConvolutionAlgo_t dnnshimConvolutionFwdAlgo_t;
/** A forward preference. */
typedef dnnshimConvolutionPreference_t dnnshimConvolutionFwdPreference_t;
/** An entry in a forward list. */
typedef dnnshimConvolutionAlgoPerf_t dnnshimConvolutionFwdAlgoPerf_t;
/** A data gradient's algorithm. */
typedef dnnshimConvolutionAlgo_t dnnshimConvolutionBwdDataAlgo_t;
/** A data gradient's preference. */
typedef dnnshimConvolutionPreference_t dnnshimConvolutionBwdDataPreference_t;
/** An entry in a data gradient's list. */
typedef dnnshimConvolutionAlgoPerf_t dnnshimConvolutionBwdDataAlgoPerf_t;
/** A filter gradient's algorithm. */
typedef dnnshimConvolutionAlgo_t dnnshimConvolutionBwdFilterAlgo_t;
/** A filter gradient's preference. */
typedef dnnshimConvolutionPreference_t dnnshimConvolutionBwdFilterPreference_t;
/** An entry in a filter gradient's list. */
typedef dnnshimConvolutionAlgoPerf_t dnnshimConvolutionBwdFilterAlgoPerf_t;
/** @} */

/** @name Tensors
 * The rank is 1 to DNNSHIM_DIM_MAX. A setter that fails leaves its descriptor as it was.
 * @{ */

/** Creates a tensor descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateTensorDescriptor(dnnshimTensorDescriptor_t* desc);
/** Destroys a tensor descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyTensorDescriptor(dnnshimTensorDescriptor_t desc);
/** Describes a packed tensor of rank 4. */
DNNSHIM_API dnnshimStatus_t dnnshimSetTensor4dDescriptor(dnnshimTensorDescriptor_t desc,
                                                         dnnshimTensorFormat_t format,
                                                         dnnshimDataType_t type, int64_t n,
                                                         int64_t c, int64_t h, int64_t w);
/** Describes a tensor of rank 4 with the given strides. */
DNNSHIM_API dnnshimStatus_t dnnshimSetTensor4dDescriptorEx(dnnshimTensorDescriptor_t desc,
                                                           dnnshimDataType_t type, int64_t n,
                                                           int64_t c, int64_t h, int64_t w,
                                                           int64_t nStride, int64_t cStride,
                                                           int64_t hStride, int64_t wStride);
/** Describes a tensor of any rank with the given strides. */
DNNSHIM_API dnnshimStatus_t dnnshimSetTensorNdDescriptor(dnnshimTensorDescriptor_t desc,
                                                         dnnshimDataType_t type, int rank,
                                                         const int64_t* dims,
                                                         const int64_t* strides);
/** Describes a packed tensor of any rank. */
DNNSHIM_API dnnshimStatus_t dnnshimSetTensorNdDescriptorEx(dnnshimTensorDescriptor_t desc,
                                                           dnnshimTensorFormat_t format,
                                                           dnnshimDataType_t type, int rank,
                                                           const int64_t* dims);
/** Reads back a tensor of rank 4. */
DNNSHIM_API dnnshimStatus_t dnnshimGetTensor4dDescriptor(dnnshimTensorDescriptor_t desc,
                                                         dnnshimDataType_t* type, int64_t* n,
                                                         int64_t* c, int64_t* h, int64_t* w,
                                                         int64_t* nStride, int64_t* cStride,
                                                         int64_t* hStride, int64_t* wStride);
/** Reads back a tensor. The arrays have room for `capacity` axes. */
DNNSHIM_API dnnshimStatus_t dnnshimGetTensorNdDescriptor(dnnshimTensorDescriptor_t desc,
                                                         int capacity, dnnshimDataType_t* type,
                                                         int* rank, int64_t* dims,
                                                         int64_t* strides);
/** The memory that the tensor spans. */
DNNSHIM_API dnnshimStatus_t dnnshimGetTensorSizeInBytes(dnnshimTensorDescriptor_t desc,
                                                        size_t* bytes);
/** y = alpha * x + beta * y, between any two layouts. */
DNNSHIM_API dnnshimStatus_t dnnshimTransformTensor(dnnshimHandle_t handle, const void* alpha,
                                                   dnnshimTensorDescriptor_t xDesc, const void* x,
                                                   const void* beta,
                                                   dnnshimTensorDescriptor_t yDesc, void* y);
/** c = alpha * a + beta * c. Axes of `a` with extent 1 are repeated to match c. */
DNNSHIM_API dnnshimStatus_t dnnshimAddTensor(dnnshimHandle_t handle, const void* alpha,
                                             dnnshimTensorDescriptor_t aDesc, const void* a,
                                             const void* beta, dnnshimTensorDescriptor_t cDesc,
                                             void* c);
/** @} */

/** @name Filters
 * Extents are K, C / groups, then the window, in either format.
 * @{ */

/** Creates a filter descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateFilterDescriptor(dnnshimFilterDescriptor_t* desc);
/** Destroys a filter descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyFilterDescriptor(dnnshimFilterDescriptor_t desc);
/** Describes a filter of rank 4. */
DNNSHIM_API dnnshimStatus_t dnnshimSetFilter4dDescriptor(dnnshimFilterDescriptor_t desc,
                                                         dnnshimDataType_t type,
                                                         dnnshimTensorFormat_t format, int64_t k,
                                                         int64_t c, int64_t h, int64_t w);
/** Describes a filter of any rank. */
DNNSHIM_API dnnshimStatus_t dnnshimSetFilterNdDescriptor(dnnshimFilterDescriptor_t desc,
                                                         dnnshimDataType_t type,
                                                         dnnshimTensorFormat_t format, int rank,
                                                         const int64_t* dims);
/** Reads back a filter of rank 4. */
DNNSHIM_API dnnshimStatus_t dnnshimGetFilter4dDescriptor(dnnshimFilterDescriptor_t desc,
                                                         dnnshimDataType_t* type,
                                                         dnnshimTensorFormat_t* format, int64_t* k,
                                                         int64_t* c, int64_t* h, int64_t* w);
/** Reads back a filter. `dims` has room for `capacity` axes. */
DNNSHIM_API dnnshimStatus_t dnnshimGetFilterNdDescriptor(dnnshimFilterDescriptor_t desc,
                                                         int capacity, dnnshimDataType_t* type,
                                                         dnnshimTensorFormat_t* format, int* rank,
                                                         int64_t* dims);
/** @} */

/** @name Describing a convolution
 * It has 1 to 3 axes. Whatever `computeType` says, sums are in float, or in double for double
 * data.
 * @{ */

/** Creates a convolution descriptor. */
DNNSHIM_API dnnshimStatus_t
dnnshimCreateConvolutionDescriptor(dnnshimConvolutionDescriptor_t* desc);
/** Destroys a convolution descriptor. */
DNNSHIM_API dnnshimStatus_t
dnnshimDestroyConvolutionDescriptor(dnnshimConvolutionDescriptor_t desc);
/** Describes a convolution over two axes. */
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolution2dDescriptor(dnnshimConvolutionDescriptor_t desc,
                                                              int64_t padH, int64_t padW,
                                                              int64_t strideH, int64_t strideW,
                                                              int64_t dilationH, int64_t dilationW,
                                                              dnnshimConvolutionMode_t mode,
                                                              dnnshimDataType_t computeType);
/** Describes a convolution, with a value for each axis in each array. */
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolutionNdDescriptor(
    dnnshimConvolutionDescriptor_t desc, int axes, const int64_t* pad, const int64_t* stride,
    const int64_t* dilation, dnnshimConvolutionMode_t mode, dnnshimDataType_t computeType);
/** Sets other pads for the far ends, until the descriptor is set again. Not in cuDNN. */
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolutionPadAfter(dnnshimConvolutionDescriptor_t desc,
                                                          int axes, const int64_t* pad);
/** Sets the number of groups. */
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolutionGroupCount(dnnshimConvolutionDescriptor_t desc,
                                                            int64_t groups);
/** Allows or forbids TF32. */
DNNSHIM_API dnnshimStatus_t dnnshimSetConvolutionMathType(dnnshimConvolutionDescriptor_t desc,
                                                          dnnshimMathType_t mathType);
/** Reads back a convolution over two axes. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolution2dDescriptor(
    dnnshimConvolutionDescriptor_t desc, int64_t* padH, int64_t* padW, int64_t* strideH,
    int64_t* strideW, int64_t* dilationH, int64_t* dilationW, dnnshimConvolutionMode_t* mode,
    dnnshimDataType_t* computeType);
/** Reads back a convolution. The arrays have room for `capacity` axes. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionNdDescriptor(dnnshimConvolutionDescriptor_t desc,
                                                              int capacity, int* axes, int64_t* pad,
                                                              int64_t* stride, int64_t* dilation,
                                                              dnnshimConvolutionMode_t* mode,
                                                              dnnshimDataType_t* computeType);
/** Reads back the number of groups. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionGroupCount(dnnshimConvolutionDescriptor_t desc,
                                                            int64_t* groups);
/** Reads back the math type. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionMathType(dnnshimConvolutionDescriptor_t desc,
                                                          dnnshimMathType_t* mathType);
/** The extents of y, for a convolution over two axes. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolution2dForwardOutputDim(
    dnnshimConvolutionDescriptor_t desc, dnnshimTensorDescriptor_t xDesc,
    dnnshimFilterDescriptor_t wDesc, int64_t* n, int64_t* c, int64_t* h, int64_t* w);
/** The extents of y, at any rank. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionNdForwardOutputDim(
    dnnshimConvolutionDescriptor_t desc, dnnshimTensorDescriptor_t xDesc,
    dnnshimFilterDescriptor_t wDesc, int rank, int64_t* dims);
/** @} */

/** @name Running a convolution
 * A null, short or unaligned workspace is fine: the handle lends what is missing. The _v7 and Find
 * queries give the best plan, then one that needs no workspace.
 * @{ */

/** Chooses the forward pass's algorithm under a workspace limit. cuDNN 8 removed this query. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo);
/** Lists the forward pass's algorithms, the best first, without timing them. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
/** Lists the forward pass's algorithms, the best first, by timing them. */
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionForwardAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
/** The workspace that `algo` wants for the forward pass. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionForwardWorkspaceSize(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes);
/** y = alpha * conv(x, w) + beta * y. */
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionForward(
    dnnshimHandle_t handle, const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* beta,
    dnnshimTensorDescriptor_t yDesc, void* y);

/** Chooses the data gradient's algorithm under a workspace limit. cuDNN 8 removed this query. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardDataAlgorithm(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo);
/** Lists the data gradient's algorithms, the best first, without timing them. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardDataAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
/** Lists the data gradient's algorithms, the best first, by timing them. */
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionBackwardDataAlgorithm(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
/** The workspace that `algo` wants for the data gradient. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardDataWorkspaceSize(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes);
/** The data gradient: dx from w and dy. */
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionBackwardData(
    dnnshimHandle_t handle, const void* alpha, dnnshimFilterDescriptor_t wDesc, const void* w,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx);

/** Chooses the filter gradient's algorithm under a workspace limit. cuDNN 8 removed this query. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardFilterAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo);
/** Lists the filter gradient's algorithms, the best first, without timing them. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardFilterAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
/** Lists the filter gradient's algorithms, the best first, by timing them. */
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionBackwardFilterAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results);
/** The workspace that `algo` wants for the filter gradient. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionBackwardFilterWorkspaceSize(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes);
/** The filter gradient: dw from x and dy. */
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionBackwardFilter(
    dnnshimHandle_t handle, const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* beta,
    dnnshimFilterDescriptor_t dwDesc, void* dw);
/** The bias gradient: db is dy summed over every axis but the channels. */
DNNSHIM_API dnnshimStatus_t dnnshimConvolutionBackwardBias(
    dnnshimHandle_t handle, const void* alpha, dnnshimTensorDescriptor_t dyDesc, const void* dy,
    const void* beta, dnnshimTensorDescriptor_t dbDesc, void* db);
/** @} */

/** @name Timing a convolution on the caller's tensors
 * FindEx overwrites the output that it is given. Its entries need at most `workspaceBytes`.
 * @{ */

/** Times the forward pass's algorithms on the caller's tensors. */
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionForwardAlgorithmEx(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimTensorDescriptor_t yDesc, void* y, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes);
/** The length of a list of the forward pass's algorithms. */
DNNSHIM_API dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithmMaxCount(dnnshimHandle_t handle,
                                                                          int* count);
/** Times the data gradient's algorithms on the caller's tensors. */
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionBackwardDataAlgorithmEx(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, const void* w,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimTensorDescriptor_t dxDesc, void* dx, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes);
/** The length of a list of the data gradient's algorithms. */
DNNSHIM_API dnnshimStatus_t
dnnshimGetConvolutionBackwardDataAlgorithmMaxCount(dnnshimHandle_t handle, int* count);
/** Times the filter gradient's algorithms on the caller's tensors. */
DNNSHIM_API dnnshimStatus_t dnnshimFindConvolutionBackwardFilterAlgorithmEx(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimFilterDescriptor_t dwDesc, void* dw, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes);
/** The length of a list of the filter gradient's algorithms. */
DNNSHIM_API dnnshimStatus_t
dnnshimGetConvolutionBackwardFilterAlgorithmMaxCount(dnnshimHandle_t handle, int* count);
/** @} */

/** @name Pooling
 * It has 1 to 3 axes. If y has the extents of ceil mode, that is what runs.
 * @{ */

/** Creates a pooling descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreatePoolingDescriptor(dnnshimPoolingDescriptor_t* desc);
/** Destroys a pooling descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyPoolingDescriptor(dnnshimPoolingDescriptor_t desc);
/** Describes pooling over two axes. */
DNNSHIM_API dnnshimStatus_t dnnshimSetPooling2dDescriptor(
    dnnshimPoolingDescriptor_t desc, dnnshimPoolingMode_t mode, dnnshimNanPropagation_t nan,
    int64_t windowH, int64_t windowW, int64_t padH, int64_t padW, int64_t strideH, int64_t strideW);
/** Describes pooling, with a value for each axis in each array. */
DNNSHIM_API dnnshimStatus_t dnnshimSetPoolingNdDescriptor(dnnshimPoolingDescriptor_t desc,
                                                          dnnshimPoolingMode_t mode,
                                                          dnnshimNanPropagation_t nan, int axes,
                                                          const int64_t* window, const int64_t* pad,
                                                          const int64_t* stride);
/** Sets other pads for the far ends, until the descriptor is set again. Not in cuDNN. */
DNNSHIM_API dnnshimStatus_t dnnshimSetPoolingPadAfter(dnnshimPoolingDescriptor_t desc, int axes,
                                                      const int64_t* pad);
/** Reads back pooling over two axes. */
DNNSHIM_API dnnshimStatus_t dnnshimGetPooling2dDescriptor(dnnshimPoolingDescriptor_t desc,
                                                          dnnshimPoolingMode_t* mode,
                                                          dnnshimNanPropagation_t* nan,
                                                          int64_t* windowH, int64_t* windowW,
                                                          int64_t* padH, int64_t* padW,
                                                          int64_t* strideH, int64_t* strideW);
/** Reads back pooling. The arrays have room for `capacity` axes. */
DNNSHIM_API dnnshimStatus_t dnnshimGetPoolingNdDescriptor(dnnshimPoolingDescriptor_t desc,
                                                          int capacity, dnnshimPoolingMode_t* mode,
                                                          dnnshimNanPropagation_t* nan, int* axes,
                                                          int64_t* window, int64_t* pad,
                                                          int64_t* stride);
/** The extents of y, for pooling over two axes. */
DNNSHIM_API dnnshimStatus_t dnnshimGetPooling2dForwardOutputDim(dnnshimPoolingDescriptor_t desc,
                                                                dnnshimTensorDescriptor_t xDesc,
                                                                int64_t* n, int64_t* c, int64_t* h,
                                                                int64_t* w);
/** The extents of y, at any rank. */
DNNSHIM_API dnnshimStatus_t dnnshimGetPoolingNdForwardOutputDim(dnnshimPoolingDescriptor_t desc,
                                                                dnnshimTensorDescriptor_t xDesc,
                                                                int rank, int64_t* dims);
/** y = alpha * pool(x) + beta * y. */
DNNSHIM_API dnnshimStatus_t dnnshimPoolingForward(dnnshimHandle_t handle,
                                                  dnnshimPoolingDescriptor_t desc,
                                                  const void* alpha,
                                                  dnnshimTensorDescriptor_t xDesc, const void* x,
                                                  const void* beta, dnnshimTensorDescriptor_t yDesc,
                                                  void* y);
/** The gradient of pooling. y is never read, nor is x for an average. */
DNNSHIM_API dnnshimStatus_t dnnshimPoolingBackward(
    dnnshimHandle_t handle, dnnshimPoolingDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t yDesc, const void* y, dnnshimTensorDescriptor_t dyDesc,
    const void* dy, dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx);
/** @} */

/** @name Batch norm
 * The running statistic is a variance on every version, and the saved one is 1 / sqrt(biased
 * variance + epsilon). Running and saved statistics may be null.
 * @{ */

/** Describes the scale, the shift and the statistics that go with x. */
DNNSHIM_API dnnshimStatus_t dnnshimDeriveBNTensorDescriptor(dnnshimTensorDescriptor_t derived,
                                                            dnnshimTensorDescriptor_t xDesc,
                                                            dnnshimBatchNormMode_t mode);
/** Normalises x by the given mean and variance. */
DNNSHIM_API dnnshimStatus_t dnnshimBatchNormalizationForwardInference(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    dnnshimTensorDescriptor_t xDesc, const void* x, dnnshimTensorDescriptor_t yDesc, void* y,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, const void* shift, const void* mean,
    const void* variance, double epsilon);
/** Normalises x by the batch's own statistics, saves those, and updates the running ones. */
DNNSHIM_API dnnshimStatus_t dnnshimBatchNormalizationForwardTraining(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    dnnshimTensorDescriptor_t xDesc, const void* x, dnnshimTensorDescriptor_t yDesc, void* y,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, const void* shift, double momentum,
    void* runningMean, void* runningVariance, double epsilon, void* savedMean, void* savedInvStd);
/** The gradients of training: dx, dscale and dshift. */
DNNSHIM_API dnnshimStatus_t dnnshimBatchNormalizationBackward(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    const void* paramAlpha, const void* paramBeta, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimTensorDescriptor_t dxDesc, void* dx,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, void* dscale, void* dshift,
    double epsilon, const void* savedMean, const void* savedInvStd);

/** How dnnshimQueryRuntimeError asks. */
typedef enum {
  DNNSHIM_ERRQUERY_RAWCODE = 0,
  DNNSHIM_ERRQUERY_NONBLOCKING = 1,
  DNNSHIM_ERRQUERY_BLOCKING = 2,
  DNNSHIM_ERRQUERY_END = DNNSHIM_ENUM_END
} dnnshimErrQueryMode_t;
/** Sets `status` to success. Only cuDNN's persistent batch norm has errors to ask about, and we
 * never run it. */
DNNSHIM_API dnnshimStatus_t dnnshimQueryRuntimeError(dnnshimHandle_t handle,
                                                     dnnshimStatus_t* status,
                                                     dnnshimErrQueryMode_t mode, void* tag);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
