/* Wrappers for dropout, by itself or between the layers of a recurrent network. Port a call as
 * dnnshim/wrappers.h says. */
#ifndef DNNSHIM_DROPOUT_H
#define DNNSHIM_DROPOUT_H

#include "dnnshim/wrappers.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct dnnshimDropoutStruct* dnnshimDropoutDescriptor_t;

/* The states are the caller's, on the handle's device. Set seeds them,
 * Restore takes them as they are, and null keeps those that the descriptor has. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateDropoutDescriptor(dnnshimDropoutDescriptor_t* dropoutDesc);
DNNSHIM_API dnnshimStatus_t dnnshimDestroyDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc);
DNNSHIM_API dnnshimStatus_t dnnshimDropoutGetStatesSize(dnnshimHandle_t handle, size_t* bytes);
DNNSHIM_API dnnshimStatus_t dnnshimSetDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                                        dnnshimHandle_t handle, float dropout,
                                                        void* states, size_t bytes,
                                                        unsigned long long seed);
DNNSHIM_API dnnshimStatus_t dnnshimRestoreDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                                            dnnshimHandle_t handle, float dropout,
                                                            void* states, size_t bytes,
                                                            unsigned long long seed);
DNNSHIM_API dnnshimStatus_t dnnshimGetDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                                        dnnshimHandle_t handle, float* dropout,
                                                        void** states, unsigned long long* seed);

/* Each forward call draws a new mask, also when a CUDA graph runs again. The masks of a seed are
 * the same on every device and version. The reserve holds only what the mask was drawn from. */
DNNSHIM_API dnnshimStatus_t dnnshimDropoutGetReserveSpaceSize(dnnshimTensorDescriptor_t xDesc,
                                                              size_t* bytes);
DNNSHIM_API dnnshimStatus_t dnnshimDropoutForward(dnnshimHandle_t handle,
                                                  dnnshimDropoutDescriptor_t dropoutDesc,
                                                  dnnshimTensorDescriptor_t xDesc, const void* x,
                                                  dnnshimTensorDescriptor_t yDesc, void* y,
                                                  void* reserve, size_t reserveBytes);
DNNSHIM_API dnnshimStatus_t dnnshimDropoutBackward(dnnshimHandle_t handle,
                                                   dnnshimDropoutDescriptor_t dropoutDesc,
                                                   dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                                   dnnshimTensorDescriptor_t dxDesc, void* dx,
                                                   void* reserve, size_t reserveBytes);

#ifdef __cplusplus
}
#endif

#endif
