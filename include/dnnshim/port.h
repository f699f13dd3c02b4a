/** @file
 * What a program that was ported by renaming includes in place of cudnn.h.
 *
 * Its `#if` ladders now ask for DNNSHIM_MAJOR or DNNSHIM_VERSION, which would be dnnshim's own.
 * From here on those, and dnnshimGetVersion, are cuDNN 8.9.7's, whose classic calls the wrappers
 * have. To take the branches of another release, define DNNSHIM_PORT_VERSION as its
 * CUDNN_VERSION. */
#ifndef DNNSHIM_PORT_H
#define DNNSHIM_PORT_H

#include "dnnshim/dnnshim.h"

#ifndef DNNSHIM_PORT_VERSION
/** The CUDNN_VERSION whose branches the program takes. */
#define DNNSHIM_PORT_VERSION 8907
#endif

/** @cond */
#undef DNNSHIM_MAJOR
#undef DNNSHIM_MINOR
#undef DNNSHIM_VERSION
/* From 9 on, a major counts 10,000 and not 1,000. */
#define DNNSHIM_PORT_UNIT (DNNSHIM_PORT_VERSION < 10000 ? 1000 : 10000)
#define DNNSHIM_MAJOR (DNNSHIM_PORT_VERSION / DNNSHIM_PORT_UNIT)
#define DNNSHIM_MINOR (DNNSHIM_PORT_VERSION % DNNSHIM_PORT_UNIT / 100)
#define DNNSHIM_PATCHLEVEL (DNNSHIM_PORT_VERSION % 100)
#define DNNSHIM_VERSION DNNSHIM_PORT_VERSION
#define dnnshimGetVersion() ((size_t)DNNSHIM_PORT_VERSION)

/* Values that programs name, though we never give or take them. */
#define DNNSHIM_STATUS_INVALID_VALUE ((dnnshimStatus_t)5)
#define DNNSHIM_STATUS_MAPPING_ERROR ((dnnshimStatus_t)7)
#define DNNSHIM_STATUS_LICENSE_ERROR ((dnnshimStatus_t)10)
#define DNNSHIM_STATUS_RUNTIME_PREREQUISITE_MISSING ((dnnshimStatus_t)11)
#define DNNSHIM_STATUS_RUNTIME_IN_PROGRESS ((dnnshimStatus_t)12)
#define DNNSHIM_STATUS_RUNTIME_FP_OVERFLOW ((dnnshimStatus_t)13)
#define DNNSHIM_DATA_INT8 ((dnnshimDataType_t)3)

/* cuDNN 4's names for the signatures that the wrappers have. */
#define dnnshimActivationBackward_v4 dnnshimActivationBackward
#define dnnshimActivationForward_v4 dnnshimActivationForward
#define dnnshimConvolutionBackwardData_v3 dnnshimConvolutionBackwardData
#define dnnshimConvolutionBackwardFilter_v3 dnnshimConvolutionBackwardFilter
#define dnnshimSetConvolutionNdDescriptor_v3 dnnshimSetConvolutionNdDescriptor
#define dnnshimSetFilter4dDescriptor_v4 dnnshimSetFilter4dDescriptor
#define dnnshimSetFilterNdDescriptor_v4 dnnshimSetFilterNdDescriptor
#define dnnshimSetPooling2dDescriptor_v4 dnnshimSetPooling2dDescriptor
#define dnnshimSetPoolingNdDescriptor_v4 dnnshimSetPoolingNdDescriptor
/** @endcond */

#endif
