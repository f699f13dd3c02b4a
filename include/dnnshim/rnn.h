/* Recurrent networks, in the calls of cuDNN 8 and 9 and in the older ones, on every cuDNN from 5
 * and on the CPU. Port a call as dnnshim/wrappers.h says. Both families work on one descriptor.
 * docs/rnn.md has the layouts, and what differs. */
#ifndef DNNSHIM_RNN_H
#define DNNSHIM_RNN_H

#include "dnnshim/dropout.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dnnshimRNNStruct* dnnshimRNNDescriptor_t;
typedef struct dnnshimRNNDataStruct* dnnshimRNNDataDescriptor_t;

typedef enum {
  DNNSHIM_RNN_RELU = 0,
  DNNSHIM_RNN_TANH = 1,
  DNNSHIM_LSTM = 2,
  DNNSHIM_GRU = 3,
  DNNSHIM_RNN_MODE_END = DNNSHIM_ENUM_END
} dnnshimRNNMode_t;

/* A hint: the standard algorithm runs wherever cuDNN refuses a persistent one. */
typedef enum {
  DNNSHIM_RNN_ALGO_STANDARD = 0,
  DNNSHIM_RNN_ALGO_PERSIST_STATIC = 1,
  DNNSHIM_RNN_ALGO_PERSIST_DYNAMIC = 2,
  DNNSHIM_RNN_ALGO_PERSIST_STATIC_SMALL_H = 3,
  DNNSHIM_RNN_ALGO_END = DNNSHIM_ENUM_END
} dnnshimRNNAlgo_t;

typedef enum {
  DNNSHIM_RNN_NO_BIAS = 0,
  DNNSHIM_RNN_SINGLE_INP_BIAS = 1,
  DNNSHIM_RNN_DOUBLE_BIAS = 2,
  DNNSHIM_RNN_SINGLE_REC_BIAS = 3,
  DNNSHIM_RNN_BIAS_END = DNNSHIM_ENUM_END
} dnnshimRNNBiasMode_t;

typedef enum {
  DNNSHIM_UNIDIRECTIONAL = 0,
  DNNSHIM_BIDIRECTIONAL = 1,
  DNNSHIM_DIRECTION_END = DNNSHIM_ENUM_END
} dnnshimDirectionMode_t;

typedef enum {
  DNNSHIM_LINEAR_INPUT = 0,
  DNNSHIM_SKIP_INPUT = 1,
  DNNSHIM_RNN_INPUT_END = DNNSHIM_ENUM_END
} dnnshimRNNInputMode_t;

typedef enum {
  DNNSHIM_RNN_CLIP_NONE = 0,
  DNNSHIM_RNN_CLIP_MINMAX = 1,
  DNNSHIM_RNN_CLIP_END = DNNSHIM_ENUM_END
} dnnshimRNNClipMode_t;

typedef enum {
  DNNSHIM_RNN_DATA_LAYOUT_SEQ_MAJOR_UNPACKED = 0,
  DNNSHIM_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED = 1,
  DNNSHIM_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED = 2,
  DNNSHIM_RNN_DATA_LAYOUT_END = DNNSHIM_ENUM_END
} dnnshimRNNDataLayout_t;

typedef enum {
  DNNSHIM_FWD_MODE_INFERENCE = 0,
  DNNSHIM_FWD_MODE_TRAINING = 1,
  DNNSHIM_FWD_MODE_END = DNNSHIM_ENUM_END
} dnnshimForwardMode_t;

typedef enum {
  DNNSHIM_WGRAD_MODE_ADD = 0,
  DNNSHIM_WGRAD_MODE_SET = 1,
  DNNSHIM_WGRAD_MODE_END = DNNSHIM_ENUM_END
} dnnshimWgradMode_t;

/* With ENABLED, sizes that were asked for full sequences also do for padded ones. */
typedef unsigned dnnshimRNNPaddingMode_t;
#define DNNSHIM_RNN_PADDED_IO_DISABLED 0U
#define DNNSHIM_RNN_PADDED_IO_ENABLED 1U

/* The network. It sees later changes to its dropout descriptor, which may be null. Without a
 * projection, projSize is hiddenSize. The setter turns clipping off. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateRNNDescriptor(dnnshimRNNDescriptor_t* rnnDesc);
DNNSHIM_API dnnshimStatus_t dnnshimDestroyRNNDescriptor(dnnshimRNNDescriptor_t rnnDesc);
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNDescriptor_v8(
    dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNAlgo_t algo, dnnshimRNNMode_t cellMode,
    dnnshimRNNBiasMode_t biasMode, dnnshimDirectionMode_t dirMode, dnnshimRNNInputMode_t inputMode,
    dnnshimDataType_t dataType, dnnshimDataType_t mathPrec, dnnshimMathType_t mathType,
    int64_t inputSize, int64_t hiddenSize, int64_t projSize, int64_t numLayers,
    dnnshimDropoutDescriptor_t dropoutDesc, uint32_t auxFlags);
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNDescriptor_v8(
    dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNAlgo_t* algo, dnnshimRNNMode_t* cellMode,
    dnnshimRNNBiasMode_t* biasMode, dnnshimDirectionMode_t* dirMode,
    dnnshimRNNInputMode_t* inputMode, dnnshimDataType_t* dataType, dnnshimDataType_t* mathPrec,
    dnnshimMathType_t* mathType, int64_t* inputSize, int64_t* hiddenSize, int64_t* projSize,
    int64_t* numLayers, dnnshimDropoutDescriptor_t* dropoutDesc, uint32_t* auxFlags);
DNNSHIM_API dnnshimStatus_t dnnshimRNNSetClip_v8(dnnshimRNNDescriptor_t rnnDesc,
                                                 dnnshimRNNClipMode_t clipMode,
                                                 dnnshimNanPropagation_t clipNanOpt, double lclip,
                                                 double rclip);
DNNSHIM_API dnnshimStatus_t dnnshimRNNGetClip_v8(dnnshimRNNDescriptor_t rnnDesc,
                                                 dnnshimRNNClipMode_t* clipMode,
                                                 dnnshimNanPropagation_t* clipNanOpt, double* lclip,
                                                 double* rclip);

/* A batch of sequences. Packed lengths must not grow. paddingFill points to a value of the data's
 * type, and null means 0. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateRNNDataDescriptor(dnnshimRNNDataDescriptor_t* dataDesc);
DNNSHIM_API dnnshimStatus_t dnnshimDestroyRNNDataDescriptor(dnnshimRNNDataDescriptor_t dataDesc);
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNDataDescriptor(
    dnnshimRNNDataDescriptor_t dataDesc, dnnshimDataType_t dataType, dnnshimRNNDataLayout_t layout,
    int64_t maxSeqLength, int64_t batchSize, int64_t vectorSize, const int64_t* seqLengthArray,
    const void* paddingFill);
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNDataDescriptor(dnnshimRNNDataDescriptor_t dataDesc,
                                                        dnnshimDataType_t* dataType,
                                                        dnnshimRNNDataLayout_t* layout,
                                                        int64_t* maxSeqLength, int64_t* batchSize,
                                                        int64_t* vectorSize, int64_t capacity,
                                                        int64_t* seqLengthArray, void* paddingFill);

/* A null weightSpace gives offsets. A part that the network lacks has a null address and rank 0. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNWeightSpaceSize(dnnshimHandle_t handle,
                                                         dnnshimRNNDescriptor_t rnnDesc,
                                                         size_t* weightSpaceSize);
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNWeightParams(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
    size_t weightSpaceSize, const void* weightSpace, int linLayerID,
    dnnshimTensorDescriptor_t mDesc, void** mAddr, dnnshimTensorDescriptor_t bDesc, void** bAddr);
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNTempSpaceSizes(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimForwardMode_t fwdMode,
    dnnshimRNNDataDescriptor_t xDesc, size_t* workSpaceSize, size_t* reserveSpaceSize);

/* Training is these three, in order, on one reserve. A null state counts as zeros, or is not
 * written. devSeqLengths may be null on every version. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNForward(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimForwardMode_t fwdMode,
    const int32_t* devSeqLengths, dnnshimRNNDataDescriptor_t xDesc, const void* x,
    dnnshimRNNDataDescriptor_t yDesc, void* y, dnnshimTensorDescriptor_t hDesc, const void* hx,
    void* hy, dnnshimTensorDescriptor_t cDesc, const void* cx, void* cy, size_t weightSpaceSize,
    const void* weightSpace, size_t workSpaceSize, void* workSpace, size_t reserveSpaceSize,
    void* reserveSpace);
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardData_v8(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, const int32_t* devSeqLengths,
    dnnshimRNNDataDescriptor_t yDesc, const void* y, const void* dy,
    dnnshimRNNDataDescriptor_t xDesc, void* dx, dnnshimTensorDescriptor_t hDesc, const void* hx,
    const void* dhy, void* dhx, dnnshimTensorDescriptor_t cDesc, const void* cx, const void* dcy,
    void* dcx, size_t weightSpaceSize, const void* weightSpace, size_t workSpaceSize,
    void* workSpace, size_t reserveSpaceSize, void* reserveSpace);
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardWeights_v8(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimWgradMode_t addGrad,
    const int32_t* devSeqLengths, dnnshimRNNDataDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t hDesc, const void* hx, dnnshimRNNDataDescriptor_t yDesc,
    const void* y, size_t weightSpaceSize, void* dweightSpace, size_t workSpaceSize,
    void* workSpace, size_t reserveSpaceSize, void* reserveSpace);

/* The calls that cuDNN 9 removed. They take the input size and the type from xDesc. The first
 * setter resets what the others set, and none of them reads its handle. */
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNDescriptor(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t hiddenSize, int64_t numLayers,
    dnnshimDropoutDescriptor_t dropoutDesc, dnnshimRNNInputMode_t inputMode,
    dnnshimDirectionMode_t direction, dnnshimRNNMode_t cellMode, dnnshimRNNAlgo_t algo,
    dnnshimDataType_t mathPrec);
#define dnnshimSetRNNDescriptor_v6 dnnshimSetRNNDescriptor
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNMatrixMathType(dnnshimRNNDescriptor_t rnnDesc,
                                                        dnnshimMathType_t mathType);
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNBiasMode(dnnshimRNNDescriptor_t rnnDesc,
                                                  dnnshimRNNBiasMode_t biasMode);
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNPaddingMode(dnnshimRNNDescriptor_t rnnDesc,
                                                     dnnshimRNNPaddingMode_t paddingMode);
DNNSHIM_API dnnshimStatus_t dnnshimSetRNNProjectionLayers(dnnshimHandle_t handle,
                                                          dnnshimRNNDescriptor_t rnnDesc,
                                                          int64_t recProjSize, int64_t outProjSize);
DNNSHIM_API dnnshimStatus_t dnnshimRNNSetClip(dnnshimHandle_t handle,
                                              dnnshimRNNDescriptor_t rnnDesc,
                                              dnnshimRNNClipMode_t clipMode,
                                              dnnshimNanPropagation_t clipNanOpt, double lclip,
                                              double rclip);

DNNSHIM_API dnnshimStatus_t dnnshimGetRNNParamsSize(dnnshimHandle_t handle,
                                                    dnnshimRNNDescriptor_t rnnDesc,
                                                    dnnshimTensorDescriptor_t xDesc, size_t* bytes,
                                                    dnnshimDataType_t dataType);
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNLinLayerMatrixParams(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
    dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc, const void* w, int linLayerID,
    dnnshimFilterDescriptor_t linLayerMatDesc, void** linLayerMat);
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNLinLayerBiasParams(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t pseudoLayer,
    dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc, const void* w, int linLayerID,
    dnnshimFilterDescriptor_t linLayerBiasDesc, void** linLayerBias);

/* These take an array with a descriptor for each step, whose batches must not grow. The weights
 * pass adds to dw. */
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNWorkspaceSize(dnnshimHandle_t handle,
                                                       dnnshimRNNDescriptor_t rnnDesc,
                                                       int64_t seqLength,
                                                       const dnnshimTensorDescriptor_t* xDesc,
                                                       size_t* bytes);
DNNSHIM_API dnnshimStatus_t dnnshimGetRNNTrainingReserveSize(dnnshimHandle_t handle,
                                                             dnnshimRNNDescriptor_t rnnDesc,
                                                             int64_t seqLength,
                                                             const dnnshimTensorDescriptor_t* xDesc,
                                                             size_t* bytes);
DNNSHIM_API dnnshimStatus_t dnnshimRNNForwardInference(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* xDesc, const void* x, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, dnnshimTensorDescriptor_t cxDesc, const void* cx,
    dnnshimFilterDescriptor_t wDesc, const void* w, const dnnshimTensorDescriptor_t* yDesc, void* y,
    dnnshimTensorDescriptor_t hyDesc, void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy,
    void* workSpace, size_t workSpaceSize);
DNNSHIM_API dnnshimStatus_t dnnshimRNNForwardTraining(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* xDesc, const void* x, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, dnnshimTensorDescriptor_t cxDesc, const void* cx,
    dnnshimFilterDescriptor_t wDesc, const void* w, const dnnshimTensorDescriptor_t* yDesc, void* y,
    dnnshimTensorDescriptor_t hyDesc, void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy,
    void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize);
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardData(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* yDesc, const void* y, const dnnshimTensorDescriptor_t* dyDesc,
    const void* dy, dnnshimTensorDescriptor_t dhyDesc, const void* dhy,
    dnnshimTensorDescriptor_t dcyDesc, const void* dcy, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, const dnnshimTensorDescriptor_t* dxDesc,
    void* dx, dnnshimTensorDescriptor_t dhxDesc, void* dhx, dnnshimTensorDescriptor_t dcxDesc,
    void* dcx, void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize);
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardWeights(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* xDesc, const void* x, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, const dnnshimTensorDescriptor_t* yDesc, const void* y, const void* workSpace,
    size_t workSpaceSize, dnnshimFilterDescriptor_t dwDesc, void* dw, const void* reserveSpace,
    size_t reserveSpaceSize);

/* The same with one descriptor for all steps. No cuDNN ever had the attention that some arguments
 * were reserved for, and they are ignored. */
DNNSHIM_API dnnshimStatus_t dnnshimRNNForwardInferenceEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t xDesc,
    const void* x, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimRNNDataDescriptor_t yDesc, void* y, dnnshimTensorDescriptor_t hyDesc,
    void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy, dnnshimRNNDataDescriptor_t kDesc,
    const void* keys, dnnshimRNNDataDescriptor_t cDesc, void* cAttn,
    dnnshimRNNDataDescriptor_t iDesc, void* iAttn, dnnshimRNNDataDescriptor_t qDesc, void* queries,
    void* workSpace, size_t workSpaceSize);
DNNSHIM_API dnnshimStatus_t dnnshimRNNForwardTrainingEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t xDesc,
    const void* x, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimRNNDataDescriptor_t yDesc, void* y, dnnshimTensorDescriptor_t hyDesc,
    void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy, dnnshimRNNDataDescriptor_t kDesc,
    const void* keys, dnnshimRNNDataDescriptor_t cDesc, void* cAttn,
    dnnshimRNNDataDescriptor_t iDesc, void* iAttn, dnnshimRNNDataDescriptor_t qDesc, void* queries,
    void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize);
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
DNNSHIM_API dnnshimStatus_t dnnshimRNNBackwardWeightsEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t xDesc,
    const void* x, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimRNNDataDescriptor_t yDesc, const void* y, void* workSpace, size_t workSpaceSize,
    dnnshimFilterDescriptor_t dwDesc, void* dw, void* reserveSpace, size_t reserveSpaceSize);

#ifdef __cplusplus
}
#endif

#endif
