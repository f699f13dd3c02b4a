/** @file
 * libnd4j's ops for neural networks, by name and with libnd4j's meaning.
 * @code
 * const int64_t xInfo[] = {4, 1, 1, 4, 4, 16, 16, 4, 1, 8192, 1, 'c'};
 * const int64_t yInfo[] = {4, 1, 1, 2, 2, 4, 4, 2, 1, 8192, 1, 'c'};
 * const int64_t iArgs[] = {2, 2, 2, 2, 0, 0, 1, 1, 0};
 * const dnnshimNd4jArray_t in = {x, xInfo}, out = {y, yInfo};
 * dnnshimNd4jRun(handle, "maxpool2d", &in, 1, &out, 1, iArgs, 9, NULL, 0);
 * @endcode
 * Arrays in brackets are optional. k, s, p and d are the window, stride, padding and dilation,
 * with one value for each spatial axis.
 * @verbatim
 * op                          inputs              integer arguments; then real, then boolean ones
 * conv1d, conv2d, conv3dnew,  x w [b]             k s p d mode [format] [wFormat]
 * depthwise_conv2d,
 * deconv2d, deconv3d
 * sconv2d                     x w [wPoint] [b]    the same
 * deconv2d_tf,                extents w dy        the same. These have no gradient
 * conv2d_input_bp
 * pointwise_conv2d            x w [b]             [format] [wFormat]. Nor has this
 * avgpool2d, avgpool3dnew,    x                   k s p d mode divisor [format]
 * maxpool2d, maxpool3dnew
 * batchnorm                   x mean variance     applyScale applyOffset [axes...]; epsilon
 *                             [gamma] [beta]
 * biasadd                     x b                 none; none; [isNCHW]
 * softmax, log_softmax        x                   [axis]
 * lrn                         x                   depth; bias alpha beta
 * @endverbatim
 * Each has one output. Its gradient, named with _bp, takes the same arguments, has dy as one more
 * input (the last, but sconv2d_bp's second), and has an output for each of the other inputs.
 * docs/nd4j.md has lstmLayer, ctc_loss and their gradients.
 *
 * A failure's sentence names the op and the argument. BAD_PARAM means that the call is wrong, and
 * NOT_SUPPORTED that it has to run elsewhere, as with integer data. */
#ifndef DNNSHIM_ND4J_H
#define DNNSHIM_ND4J_H

#include "dnnshim/handle.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The highest rank of an array. */
#define DNNSHIM_ND4J_MAX_RANK 32
/** Enough for the shape-info buffer of any rank. */
#define DNNSHIM_ND4J_SHAPE_WORDS 68
/** The most outputs of any op but lstmLayer_bp. */
#define DNNSHIM_ND4J_MAX_OUTPUTS 5
/** The most outputs of any op. */
#define DNNSHIM_ND4J_MAX_CALL_OUTPUTS 8

/** A view of memory that it does not own. This struct never changes. */
typedef struct {
  /** The element whose indices are all 0, on the handle's device. An empty array's may be null.
   * Extents, lengths and labels are best in the host's memory: a call waits to fetch them from a
   * GPU. */
  void* data;
  /** In host memory: rank, extents, strides, flags, element-wise stride, order. */
  const int64_t* shapeInfo;
} dnnshimNd4jArray_t;

/** The names of the ops, from index 0 on; null after the last. */
DNNSHIM_API const char* dnnshimNd4jGetOpName(size_t index);

/** Makes a shape-info buffer. Writes 2 * rank + 4 words. `order` is 'c' or 'f', and with null
 * strides the array is packed. */
DNNSHIM_API dnnshimStatus_t dnnshimNd4jInitShapeInfo(int64_t* shapeInfo, dnnshimDataType_t type,
                                                     char order, size_t rank,
                                                     const int64_t* extents,
                                                     const int64_t* strides);

/** The shape-info buffers of packed outputs; it reads no array's data but extents, which must be on
 * the host. `shapeInfos` has room for `capacity` of them, and output i's starts at word i *
 * DNNSHIM_ND4J_SHAPE_WORDS. */
DNNSHIM_API dnnshimStatus_t dnnshimNd4jGetOutputShapes(const char* op,
                                                       const dnnshimNd4jArray_t* inputs,
                                                       size_t inputCount, const int64_t* iArgs,
                                                       size_t iArgCount, const double* tArgs,
                                                       size_t tArgCount, int64_t* shapeInfos,
                                                       size_t capacity, size_t* outputCount);

/** Succeeds if dnnshimNd4jRun can run this call; otherwise dnnshimGetLastError says why not. It
 * prepares the plans, which the run then finds, and writes no array. Addresses may be null, except
 * that of extents. */
DNNSHIM_API dnnshimStatus_t dnnshimNd4jCheck(dnnshimHandle_t handle, const char* op,
                                             const dnnshimNd4jArray_t* inputs, size_t inputCount,
                                             const dnnshimNd4jArray_t* outputs, size_t outputCount,
                                             const int64_t* iArgs, size_t iArgCount,
                                             const double* tArgs, size_t tArgCount);

/** Queues the op on the handle's stream. Outputs may have any strides and are never read. They must
 * not overlap other arrays, except that batch norm, biasadd and the softmaxes may write y over x,
 * or dx over dy. */
DNNSHIM_API dnnshimStatus_t dnnshimNd4jRun(dnnshimHandle_t handle, const char* op,
                                           const dnnshimNd4jArray_t* inputs, size_t inputCount,
                                           const dnnshimNd4jArray_t* outputs, size_t outputCount,
                                           const int64_t* iArgs, size_t iArgCount,
                                           const double* tArgs, size_t tArgCount);

/** A whole call, with the boolean arguments that dnnshimNd4jRun and its two queries lack. */
typedef struct {
  size_t size;                       /**< of this struct */
  const char* op;                    /**< the op's name */
  const dnnshimNd4jArray_t* inputs;  /**< in libnd4j's order */
  size_t inputCount;                 /**< their number */
  const dnnshimNd4jArray_t* outputs; /**< in libnd4j's order */
  size_t outputCount;                /**< their number */
  const int64_t* iArgs;              /**< the integer arguments */
  size_t iArgCount;                  /**< their number */
  const double* tArgs;               /**< the real arguments */
  size_t tArgCount;                  /**< their number */
  const unsigned char* bArgs;        /**< the boolean arguments; 0 is false */
  size_t bArgCount;                  /**< their number */
} dnnshimNd4jCall_t;

/** As dnnshimNd4jGetOutputShapes, for a whole call. */
DNNSHIM_API dnnshimStatus_t dnnshimNd4jGetCallOutputShapes(const dnnshimNd4jCall_t* call,
                                                           int64_t* shapeInfos, size_t capacity,
                                                           size_t* outputCount);
/** As dnnshimNd4jCheck, for a whole call. */
DNNSHIM_API dnnshimStatus_t dnnshimNd4jCheckCall(dnnshimHandle_t handle,
                                                 const dnnshimNd4jCall_t* call);
/** As dnnshimNd4jRun, for a whole call. */
DNNSHIM_API dnnshimStatus_t dnnshimNd4jRunCall(dnnshimHandle_t handle,
                                               const dnnshimNd4jCall_t* call);

#ifdef __cplusplus
}
#endif

#endif
