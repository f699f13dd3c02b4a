/** @file
 * Recurrent networks, in the calls of cuDNN 8 and 9 and in the older ones, on every cuDNN from 5
 * and on the CPU. Port a call as dnnshim/wrappers.h says. Both families work on one descriptor.
 * docs/rnn.md has the layouts, and what differs. */
#ifndef DNNSHIM_RNN_H
#define DNNSHIM_RNN_H

#include "dnnshim/dropout.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A recurrent network's cell, sizes and options. */
typedef struct dnnshimRNNStruct* dnnshimRNNDescriptor_t;
/** The layout and the lengths of a batch of sequences. */
typedef struct dnnshimRNNDataStruct* dnnshimRNNDataDescriptor_t;

/** The kind of cell. */
typedef enum {
  DNNSHIM_RNN_RELU = 0,
  DNNSHIM_RNN_TANH = 1,
  DNNSHIM_LSTM = 2,
  DNNSHIM_GRU = 3,
  DNNSHIM_RNN_MODE_END = DNNSHIM_ENUM_END
} dnnshimRNNMode_t;

/** The algorithm, which is a hint. The standard one runs wherever cuDNN refuses a persistent
 * one. */
typedef enum {
  DNNSHIM_RNN_ALGO_STANDARD = 0,
  DNNSHIM_RNN_ALGO_PERSIST_STATIC = 1,
  DNNSHIM_RNN_ALGO_PERSIST_DYNAMIC = 2,
  DNNSHIM_RNN_ALGO_PERSIST_STATIC_SMALL_H = 3,
  DNNSHIM_RNN_ALGO_END = DNNSHIM_ENUM_END
} dnnshimRNNAlgo_t;

/** Which of the input and the recurrent bias a gate has. */
typedef enum {
  DNNSHIM_RNN_NO_BIAS = 0,
  DNNSHIM_RNN_SINGLE_INP_BIAS = 1,
  DNNSHIM_RNN_DOUBLE_BIAS = 2,
  DNNSHIM_RNN_SINGLE_REC_BIAS = 3,
  DNNSHIM_RNN_BIAS_END = DNNSHIM_ENUM_END
} dnnshimRNNBiasMode_t;

/** Whether each layer also reads the sequence backwards. */
typedef enum {
  DNNSHIM_UNIDIRECTIONAL = 0,
  DNNSHIM_BIDIRECTIONAL = 1,
  DNNSHIM_DIRECTION_END = DNNSHIM_ENUM_END
} dnnshimDirectionMode_t;

/** Whether the first layer multiplies its input by a matrix. */
typedef enum {
  DNNSHIM_LINEAR_INPUT = 0,
  DNNSHIM_SKIP_INPUT = 1,
  DNNSHIM_RNN_INPUT_END = DNNSHIM_ENUM_END
} dnnshimRNNInputMode_t;

/** Whether an LSTM's cell state is clipped. */
typedef enum {
  DNNSHIM_RNN_CLIP_NONE = 0,
  DNNSHIM_RNN_CLIP_MINMAX = 1,
  DNNSHIM_RNN_CLIP_END = DNNSHIM_ENUM_END
} dnnshimRNNClipMode_t;

/** The order of steps and samples in memory. Unpacked sequences are padded to one length. */
typedef enum {
  DNNSHIM_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED = 0,
  DNNSHIM_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED = 1,
  DNNSHIM_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED = 2,
  DNNSHIM_RNN_DATA_LAYOUT_END = DNNSHIM_ENUM_END
} dnnshimRNNDataLayout_t;

/** Whether a forward pass keeps what the gradients need. */
typedef enum {
  DNNSHIM_FWD_MODE_INFERENCE = 0,
  DNNSHIM_FWD_MODE_TRAINING = 1,
  DNNSHIM_FWD_MODE_END = DNNSHIM_ENUM_END
} dnnshimForwardMode_t;

/** Whether the weights' gradient is added to its buffer or replaces it. */
typedef enum {
  DNNSHIM_WGRAD_MODE_ADD = 0,
  DNNSHIM_WGRAD_MODE_SET = 1,
  DNNSHIM_WGRAD_MODE_END = DNNSHIM_ENUM_END
} dnnshimWgradMode_t;

/** Whether sequences may be padded. With ENABLED, sizes that were asked for full sequences also do
 * for padded ones. */
typedef unsigned dnnshimRNNPaddingMode_t;
#define DNNSHIM_RNN_PADDED_IO_DISABLED 0U /**< no padded sequences */
#define DNNSHIM_RNN_PADDED_IO_ENABLED 1U  /**< sequences may be padded */

/** @name The network
 * @{ */

/** Creates a network descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateRNNDescriptor(dnnshimRNNDescriptor_t* rnnDesc);
/** Destroys a network descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyRNNDescriptor(dnnshimRNNDescriptor_t rnnDesc);
/** Describes the network, and turns clipping off. It sees later changes to its dropout descriptor,
 * which may be null. Without a projection, projSize is hiddenSize. */
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNDescriptor_v8(
    dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNAlgo_t algo, dnnshimRNNMode_t cellMode,
    dnnshimRNNBiasMode_t biasMode, dnnshimDirectionMode_t dirMode, dnnshimRNNInputMode_t inputMode,
    dnnshimDataType_t dataType, dnnshimDataType_t mathPrec, dnnshimMathType_t mathType,
    int64_t inputSize, int64_t hiddenSize, int64_t projSize, int64_t numLayers,
    dnnshimDropoutDescriptor_t dropoutDesc, uint32_t auxFlags);
/** Reads back the network. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNDescriptor_v8(
    dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNAlgo_t* algo, dnnshimRNNMode_t* cellMode,
    dnnshimRNNBiasMode_t* biasMode, dnnshimDirectionMode_t* dirMode,
    dnnshimRNNInputMode_t* inputMode, dnnshimDataType_t* dataType, dnnshimDataType_t* mathPrec,
    dnnshimMathType_t* mathType, int64_t* inputSize, int64_t* hiddenSize, int64_t* projSize,
    int64_t* numLayers, dnnshimDropoutDescriptor_t* dropoutDesc, uint32_t* auxFlags);
/** Sets the bounds of an LSTM's cell state. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNSetClip_v8(dnnshimRNNDescriptor_t rnnDesc,
                                                 dnnshimRNNClipMode_t clipMode,
                                                 dnnshimNanPropagation_t clipNanOpt, double lclip,
                                                 double rclip);
/** Reads back those bounds. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNGetClip_v8(dnnshimRNNDescriptor_t rnnDesc,
                                                 dnnshimRNNClipMode_t* clipMode,
                                                 dnnshimNanPropagation_t* clipNanOpt, double* lclip,
                                                 double* rclip);
/** @} */

/** @name A batch of sequences
 * @{ */

/** Creates a data descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateRNNDataDescriptor(dnnshimRNNDataDescriptor_t* dataDesc);
/** Destroys a data descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyRNNDataDescriptor(dnnshimRNNDataDescriptor_t dataDesc);
/** Describes a batch. Packed lengths must not grow. paddingFill points to a value of the data's
 * type, and null means 0. */
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNDataDescriptor(
    dnnshimRNNDataDescriptor_t dataDesc, dnnshimDataType_t dataType, dnnshimRNNDataLayout_t layout,
    int64_t maxSeqLength, int64_t batchSize, int64_t vectorSize, const int64_t* seqLengthArray,
    const void* paddingFill);
/** Reads back a batch. seqLengthArray has room for `capacity` lengths. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNDataDescriptor(dnnshimRNNDataDescriptor_t dataDesc,
                                                        dnnshimDataType_t* dataType,
                                                        dnnshimRNNDataLayout_t* layout,
                                                        int64_t* maxSeqLength, int64_t* batchSize,
                                                        int64_t* vectorSize, int64_t capacity,
                                                        int64_t* seqLengthArray, void* paddingFill);
/** @} */

/** @name Weights and spaces
 * @{ */

/** The memory that the weights take. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNWeightSpaceSize(dnnshimHandle_t handle,
                                                         dnnshimRNNDescriptor_t rnnDesc,
                                                         size_t* weightSpaceSize);
/** Finds one matrix and its bias among the weights. A null weightSpace gives offsets. A part that
 * the network lacks has a null address and rank 0. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNWeightParams(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
    size_t weightSpaceSize, const void* weightSpace, int linLayerID,
    dnnshimTensorDescriptor_t mDesc, void** mAddr, dnnshimTensorDescriptor_t bDesc, void** bAddr);
/** The sizes of the workspace and the reserve for a batch. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNTempSpaceSizes(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimForwardMode_t fwdMode,
    dnnshimRNNDataDescriptor_t xDesc, size_t* workSpaceSize, size_t* reserveSpaceSize);
/** @} */

/** @name The passes
 * Training is these three, in order, on one reserve. A null state counts as zeros, or is not
 * written. devSeqLengths may be null on every version.
 * @{ */

/** Computes y and the last states. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNForward(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimForwardMode_t fwdMode,
    const int32_t* devSeqLengths, dnnshimRNNDataDescriptor_t xDesc, const void* x,
    dnnshimRNNDataDescriptor_t yDesc, void* y, dnnshimTensorDescriptor_t hDesc, const void* hx,
    void* hy, dnnshimTensorDescriptor_t cDesc, const void* cx, void* cy, size_t weightSpaceSize,
    const void* weightSpace, size_t workSpaceSize, void* workSpace, size_t reserveSpaceSize,
    void* reserveSpace);
/** Computes dx and the gradients of the first states. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardData_v8(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, const int32_t* devSeqLengths,
    dnnshimRNNDataDescriptor_t yDesc, const void* y, const void* dy,
    dnnshimRNNDataDescriptor_t xDesc, void* dx, dnnshimTensorDescriptor_t hDesc, const void* hx,
    const void* dhy, void* dhx, dnnshimTensorDescriptor_t cDesc, const void* cx, const void* dcy,
    void* dcx, size_t weightSpaceSize, const void* weightSpace, size_t workSpaceSize,
    void* workSpace, size_t reserveSpaceSize, void* reserveSpace);
/** Computes the weights' gradient. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardWeights_v8(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimWgradMode_t addGrad,
    const int32_t* devSeqLengths, dnnshimRNNDataDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t hDesc, const void* hx, dnnshimRNNDataDescriptor_t yDesc,
    const void* y, size_t weightSpaceSize, void* dweightSpace, size_t workSpaceSize,
    void* workSpace, size_t reserveSpaceSize, void* reserveSpace);
/** @} */

/** @name The descriptor calls that cuDNN 9 removed
 * The old calls take the input size and the type from xDesc. No setter reads its handle.
 * @{ */

/** Describes the network, and resets what the other setters set. */
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNDescriptor(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t hiddenSize, int64_t numLayers,
    dnnshimDropoutDescriptor_t dropoutDesc, dnnshimRNNInputMode_t inputMode,
    dnnshimDirectionMode_t direction, dnnshimRNNMode_t cellMode, dnnshimRNNAlgo_t algo,
    dnnshimDataType_t mathPrec);
/** Another of cuDNN's names for dnnshimSetRNNDescriptor. */
#define dnnshimSetRNNDescriptor_v6 dnnshimSetRNNDescriptor
/** Allows or forbids TF32. */
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNMatrixMathType(dnnshimRNNDescriptor_t rnnDesc,
                                                        dnnshimMathType_t mathType);
/** Sets which biases the gates have. */
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNBiasMode(dnnshimRNNDescriptor_t rnnDesc,
                                                  dnnshimRNNBiasMode_t biasMode);
/** Sets whether sequences may be padded. */
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNPaddingMode(dnnshimRNNDescriptor_t rnnDesc,
                                                     dnnshimRNNPaddingMode_t paddingMode);
/** Sets the size of an LSTM's recurrent projection. */
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNProjectionLayers(dnnshimHandle_t handle,
                                                          dnnshimRNNDescriptor_t rnnDesc,
                                                          int64_t recProjSize, int64_t outProjSize);
/** Sets the bounds of an LSTM's cell state. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNSetClip(dnnshimHandle_t handle,
                                              dnnshimRNNDescriptor_t rnnDesc,
                                              dnnshimRNNClipMode_t clipMode,
                                              dnnshimNanPropagation_t clipNanOpt, double lclip,
                                              double rclip);

/** The memory that the weights take. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNParamsSize(dnnshimHandle_t handle,
                                                    dnnshimRNNDescriptor_t rnnDesc,
                                                    dnnshimTensorDescriptor_t xDesc, size_t* bytes,
                                                    dnnshimDataType_t dataType);
/** Finds one matrix among the weights. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNLinLayerMatrixParams(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
    dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc, const void* w, int linLayerID,
    dnnshimFilterDescriptor_t linLayerMatDesc, void** linLayerMat);
/** Finds one bias among the weights. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNLinLayerBiasParams(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
    dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc, const void* w, int linLayerID,
    dnnshimFilterDescriptor_t linLayerBiasDesc, void** linLayerBias);
/** @} */

/** @name The old passes, with a descriptor for each step
 * These take arrays of descriptors, whose batches must not grow from step to step.
 * @{ */

/** The size of the workspace. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNWorkspaceSize(dnnshimHandle_t handle,
                                                       dnnshimRNNDescriptor_t rnnDesc,
                                                       int64_t seqLength,
                                                       const dnnshimTensorDescriptor_t* xDesc,
                                                       size_t* bytes);
/** The size of the reserve. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNTrainingReserveSize(dnnshimHandle_t handle,
                                                             dnnshimRNNDescriptor_t rnnDesc,
                                                             int64_t seqLength,
                                                             const dnnshimTensorDescriptor_t* xDesc,
                                                             size_t* bytes);
/** Computes y and the last states. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNForwardInference(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* xDesc, const void* x, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, dnnshimTensorDescriptor_t cxDesc, const void* cx,
    dnnshimFilterDescriptor_t wDesc, const void* w, const dnnshimTensorDescriptor_t* yDesc, void* y,
    dnnshimTensorDescriptor_t hyDesc, void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy,
    void* workSpace, size_t workSpaceSize);
/** Computes y and the last states, and fills the reserve. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNForwardTraining(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* xDesc, const void* x, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, dnnshimTensorDescriptor_t cxDesc, const void* cx,
    dnnshimFilterDescriptor_t wDesc, const void* w, const dnnshimTensorDescriptor_t* yDesc, void* y,
    dnnshimTensorDescriptor_t hyDesc, void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy,
    void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize);
/** Computes dx and the gradients of the first states. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardData(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* yDesc, const void* y, const dnnshimTensorDescriptor_t* dyDesc,
    const void* dy, dnnshimTensorDescriptor_t dhyDesc, const void* dhy,
    dnnshimTensorDescriptor_t dcyDesc, const void* dcy, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, const dnnshimTensorDescriptor_t* dxDesc,
    void* dx, dnnshimTensorDescriptor_t dhxDesc, void* dhx, dnnshimTensorDescriptor_t dcxDesc,
    void* dcx, void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize);
/** Adds the weights' gradient to dw. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardWeights(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* xDesc, const void* x, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, const dnnshimTensorDescriptor_t* yDesc, const void* y, const void* workSpace,
    size_t workSpaceSize, dnnshimFilterDescriptor_t dwDesc, void* dw, const void* reserveSpace,
    size_t reserveSpaceSize);
/** @} */

/** @name The old passes, with one descriptor for all steps
 * No cuDNN ever had the attention that some arguments were reserved for, and they are ignored.
 * @{ */

/** Computes y and the last states. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNForwardInferenceEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t xDesc,
    const void* x, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimRNNDataDescriptor_t yDesc, void* y, dnnshimTensorDescriptor_t hyDesc,
    void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy, dnnshimRNNDataDescriptor_t kDesc,
    const void* keys, dnnshimRNNDataDescriptor_t cDesc, void* cAttn,
    dnnshimRNNDataDescriptor_t iDesc, void* iAttn, dnnshimRNNDataDescriptor_t qDesc, void* queries,
    void* workSpace, size_t workSpaceSize);
/** Computes y and the last states, and fills the reserve. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNForwardTrainingEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t xDesc,
    const void* x, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimRNNDataDescriptor_t yDesc, void* y, dnnshimTensorDescriptor_t hyDesc,
    void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy, dnnshimRNNDataDescriptor_t kDesc,
    const void* keys, dnnshimRNNDataDescriptor_t cDesc, void* cAttn,
    dnnshimRNNDataDescriptor_t iDesc, void* iAttn, dnnshimRNNDataDescriptor_t qDesc, void* queries,
    void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize);
/** Computes dx and the gradients of the first states. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardDataEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t yDesc,
    const void* y, dnnshimRNNDataDescriptor_t dyDesc, const void* dy,
    dnnshimRNNDataDescriptor_t dcDesc, const void* dcAttn, dnnshimTensorDescriptor_t dhyDesc,
    const void* dhy, dnnshimTensorDescriptor_t dcyDesc, const void* dcy,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, dnnshimTensorDescriptor_t cxDesc, const void* cx,
    dnnshimRNNDataDescriptor_t dxDesc, void* dx, dnnshimTensorDescriptor_t dhxDesc, void* dhx,
    dnnshimTensorDescriptor_t dcxDesc, void* dcx, dnnshimRNNDataDescriptor_t dkDesc, void* dkeys,
    void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize);
/** Adds the weights' gradient to dw. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardWeightsEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t xDesc,
    const void* x, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimRNNDataDescriptor_t yDesc, const void* y, void* workSpace, size_t workSpaceSize,
    dnnshimFilterDescriptor_t dwDesc, void* dw, void* reserveSpace, size_t reserveSpaceSize);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
