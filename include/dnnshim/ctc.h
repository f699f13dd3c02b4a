/** @file
 * CTC loss, on every cuDNN from 7 and on the CPU. Port a call as dnnshim/wrappers.h says.
 *
 * probs is steps x samples x classes, and class 0 is the blank. The gradient is always the
 * derivative of each cost with respect to probs as it was given, and all of it is written. A label
 * that cannot fit its input has a cost and a gradient of 0. See docs/rnn.md. */
#ifndef DNNSHIM_CTC_H
#define DNNSHIM_CTC_H

#include "dnnshim/wrappers.h"

#ifdef __cplusplus
extern "C" {
#endif

/** The options of CTC loss. */
typedef struct dnnshimCTCLossStruct* dnnshimCTCLossDescriptor_t;

/** Whether the result must repeat bit for bit. */
typedef enum {
  DNNSHIM_CTC_LOSS_ALGO_DETERMINISTIC = 0,
  DNNSHIM_CTC_LOSS_ALGO_NON_DETERMINISTIC = 1,
  DNNSHIM_CTC_LOSS_ALGO_END = DNNSHIM_ENUM_END
} dnnshimCTCLossAlgo_t;

/** What probs holds. */
typedef enum {
  DNNSHIM_LOSS_NORMALIZATION_NONE = 0,    /**< probs holds probabilities */
  DNNSHIM_LOSS_NORMALIZATION_SOFTMAX = 1, /**< it holds the activations before a softmax */
  DNNSHIM_LOSS_NORMALIZATION_END = DNNSHIM_ENUM_END
} dnnshimLossNormalizationMode_t;

/** @name The descriptor
 * compType and gradMode are kept, and change nothing. maxLabelLength is for the _v8 calls.
 * @{ */

/** Creates a CTC descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateCTCLossDescriptor(dnnshimCTCLossDescriptor_t* ctcLossDesc);
/** Destroys a CTC descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyCTCLossDescriptor(dnnshimCTCLossDescriptor_t ctcLossDesc);
/** Sets the descriptor, in the oldest form. */
DNNSHIM_API dnnshimStatus_t dnnshimSetCTCLossDescriptor(dnnshimCTCLossDescriptor_t ctcLossDesc,
                                                        dnnshimDataType_t compType);
/** Sets the descriptor, and says what probs holds. */
DNNSHIM_API dnnshimStatus_t dnnshimSetCTCLossDescriptorEx(dnnshimCTCLossDescriptor_t ctcLossDesc,
                                                          dnnshimDataType_t compType,
                                                          dnnshimLossNormalizationMode_t normMode,
                                                          dnnshimNanPropagation_t gradMode);
/** Sets the descriptor, with the longest label too. */
DNNSHIM_API dnnshimStatus_t dnnshimSetCTCLossDescriptor_v8(dnnshimCTCLossDescriptor_t ctcLossDesc,
                                                           dnnshimDataType_t compType,
                                                           dnnshimLossNormalizationMode_t normMode,
                                                           dnnshimNanPropagation_t gradMode,
                                                           int64_t maxLabelLength);
/** Reads back what was set. */
DNNSHIM_API dnnshimStatus_t dnnshimGetCTCLossDescriptor_v8(dnnshimCTCLossDescriptor_t ctcLossDesc,
                                                           dnnshimDataType_t* compType,
                                                           dnnshimLossNormalizationMode_t* normMode,
                                                           dnnshimNanPropagation_t* gradMode,
                                                           int64_t* maxLabelLength);
/** @} */

/** @name With labels on the host
 * The labels, one after another, and the lengths are on the host. For costs alone, give null for
 * gradientsDesc and gradients.
 * @{ */

/** The workspace that dnnshimCTCLoss needs. */
DNNSHIM_API dnnshimStatus_t dnnshimGetCTCLossWorkspaceSize(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t probsDesc,
    dnnshimTensorDescriptor_t gradientsDesc, const int64_t* labels, const int64_t* labelLengths,
    const int64_t* inputLengths, dnnshimCTCLossAlgo_t algo, dnnshimCTCLossDescriptor_t ctcLossDesc,
    size_t* bytes);
/** Computes each sample's cost, and its gradient. */
DNNSHIM_API dnnshimStatus_t dnnshimCTCLoss(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t probsDesc, const void* probs,
    const int64_t* labels, const int64_t* labelLengths, const int64_t* inputLengths, void* costs,
    dnnshimTensorDescriptor_t gradientsDesc, void* gradients, dnnshimCTCLossAlgo_t algo,
    dnnshimCTCLossDescriptor_t ctcLossDesc, void* workspace, size_t workspaceSize);
/** @} */

/** @name With labels on the device
 * The labels and the lengths are on the handle's device, so a GPU's cannot be checked. No label
 * may be empty.
 * @{ */

/** The workspace that dnnshimCTCLoss_v8 needs. */
DNNSHIM_API dnnshimStatus_t dnnshimGetCTCLossWorkspaceSize_v8(
    dnnshimHandle_t handle, dnnshimCTCLossAlgo_t algo, dnnshimCTCLossDescriptor_t ctcLossDesc,
    dnnshimTensorDescriptor_t probsDesc, dnnshimTensorDescriptor_t gradientsDesc, size_t* bytes);
/** Computes each sample's cost, and its gradient. */
DNNSHIM_API dnnshimStatus_t
dnnshimCTCLoss_v8(dnnshimHandle_t handle, dnnshimCTCLossAlgo_t algo,
                  dnnshimCTCLossDescriptor_t ctcLossDesc, dnnshimTensorDescriptor_t probsDesc,
                  const void* probs, const int32_t* labels, const int32_t* labelLengths,
                  const int32_t* inputLengths, void* costs, dnnshimTensorDescriptor_t gradientsDesc,
                  void* gradients, size_t workspaceSize, void* workspace);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
