/** @file
 * Wrappers for dropout, by itself or between the layers of a recurrent network. Port a call as
 * dnnshim/wrappers.h says. */
#ifndef DNNSHIM_DROPOUT_H
#define DNNSHIM_DROPOUT_H

#include "dnnshim/wrappers.h"

#ifdef __cplusplus
extern "C" {
#endif

/** A probability of dropping, and the states that masks are drawn from. */
typedef struct dnnshimDropoutStruct* dnnshimDropoutDescriptor_t;

/** @name The descriptor
 * The states are the caller's memory, on the handle's device. Null keeps those that the descriptor
 * has.
 * @{ */

/** Creates a dropout descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateDropoutDescriptor(dnnshimDropoutDescriptor_t* dropoutDesc);
/** Destroys a dropout descriptor. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroyDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc);
/** The memory that the states take. */
DNNSHIM_API dnnshimStatus_t dnnshimDropoutGetStatesSize(dnnshimHandle_t handle, size_t* bytes);
/** Sets the probability, and seeds the states. */
DNNSHIM_API dnnshimStatus_t dnnshimSetDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                                        dnnshimHandle_t handle, float dropout,
                                                        void* states, size_t bytes,
                                                        unsigned long long seed);
/** Sets the probability, and takes the states as they are. */
DNNSHIM_API dnnshimStatus_t dnnshimRestoreDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                                            dnnshimHandle_t handle, float dropout,
                                                            void* states, size_t bytes,
                                                            unsigned long long seed);
/** Reads back what was set. */
DNNSHIM_API dnnshimStatus_t dnnshimGetDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                                        dnnshimHandle_t handle, float* dropout,
                                                        void** states, unsigned long long* seed);
/** @} */

/** @name The passes
 * @{ */

/** The size of the reserve, which holds only what the mask was drawn from. */
DNNSHIM_API dnnshimStatus_t dnnshimDropoutGetReserveSpaceSize(dnnshimTensorDescriptor_t xDesc,
                                                              size_t* bytes);
/** Drops elements of x. Each call draws a new mask, also when a CUDA graph runs again. The masks of
 * a seed are the same on every device and version. */
DNNSHIM_API dnnshimStatus_t dnnshimDropoutForward(dnnshimHandle_t handle,
                                                  dnnshimDropoutDescriptor_t dropoutDesc,
                                                  dnnshimTensorDescriptor_t xDesc, const void* x,
                                                  dnnshimTensorDescriptor_t yDesc, void* y,
                                                  void* reserve, size_t reserveBytes);
/** The gradient of the forward call that wrote this reserve. */
DNNSHIM_API dnnshimStatus_t dnnshimDropoutBackward(dnnshimHandle_t handle,
                                                   dnnshimDropoutDescriptor_t dropoutDesc,
                                                   dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                                   dnnshimTensorDescriptor_t dxDesc, void* dx,
                                                   void* reserve, size_t reserveBytes);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
