// Part of exports.cpp: descriptors and output sizes.
#pragma once

#include <algorithm>

#include "entry.h"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace standin {

STANDIN_EXPORT int cudnnCreateTensorDescriptor(Tensor** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnCreateFilterDescriptor(Filter** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnCreateConvolutionDescriptor(Convolution** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnCreatePoolingDescriptor(Pooling** d) { return create(__func__, d); }
STANDIN_EXPORT int cudnnCreateActivationDescriptor(Activation** d) { return create(__func__, d); }

STANDIN_EXPORT int cudnnDestroyTensorDescriptor(Tensor* d) { return destroy(__func__, d); }
STANDIN_EXPORT int cudnnDestroyFilterDescriptor(Filter* d) { return destroy(__func__, d); }
STANDIN_EXPORT int cudnnDestroyConvolutionDescriptor(Convolution* d) {
  return destroy(__func__, d);
}
STANDIN_EXPORT int cudnnDestroyPoolingDescriptor(Pooling* d) { return destroy(__func__, d); }
STANDIN_EXPORT int cudnnDestroyActivationDescriptor(Activation* d) { return destroy(__func__, d); }

STANDIN_EXPORT int cudnnSetTensorNdDescriptor(Tensor* d, int type, int rank, const int* extent,
                                              const int* stride) {
  return call(__func__, [&] { set_tensor(present(d), type, rank, extent, stride); });
}

STANDIN_EXPORT int cudnnSetConvolutionNdDescriptor(Convolution* d, int axes, const int* pad,
                                                   const int* stride, const int* dilation, int mode,
                                                   int compute_type) {
  return call(__func__, [&] {
    set_convolution(present(d), axes, pad, stride, dilation, mode, compute_type);
  });
}

STANDIN_EXPORT int cudnnSetActivationDescriptor(Activation* d, int mode, int nan,
                                                double coefficient) {
  return call(__func__, [&] { set_activation(present(d), mode, nan, coefficient); });
}

#if STANDIN_VERSION >= 8900
STANDIN_EXPORT int cudnnSetActivationDescriptorSwishBeta(Activation* d, double beta) {
  return call(__func__, [&] { present(d).swish_beta = beta; });
}
#endif

#if STANDIN_MAJOR == 4
STANDIN_EXPORT int cudnnSetFilterNdDescriptor(Filter* d, int type, int rank, const int* extent) {
  return call(__func__, [&] { set_filter(present(d), type, kChannelsFirst, rank, extent); });
}

STANDIN_EXPORT int cudnnSetPoolingNdDescriptor(Pooling* d, int mode, int axes, const int* window,
                                               const int* pad, const int* stride) {
  return call(__func__,
              [&] { set_pooling(present(d), mode, kIgnoreNan, axes, window, pad, stride); });
}
#else
STANDIN_EXPORT int cudnnSetFilterNdDescriptor(Filter* d, int type, int format, int rank,
                                              const int* extent) {
  return call(__func__, [&] { set_filter(present(d), type, format, rank, extent); });
}

STANDIN_EXPORT int cudnnSetPoolingNdDescriptor(Pooling* d, int mode, int nan, int axes,
                                               const int* window, const int* pad,
                                               const int* stride) {
  return call(__func__, [&] { set_pooling(present(d), mode, nan, axes, window, pad, stride); });
}
#endif

#if STANDIN_MAJOR <= 5
STANDIN_EXPORT int cudnnSetFilterNdDescriptor_v4(Filter* d, int type, int format, int rank,
                                                 const int* extent) {
  return call(__func__, [&] { set_filter(present(d), type, format, rank, extent); });
}

STANDIN_EXPORT int cudnnSetPoolingNdDescriptor_v4(Pooling* d, int mode, int nan, int axes,
                                                  const int* window, const int* pad,
                                                  const int* stride) {
  return call(__func__, [&] { set_pooling(present(d), mode, nan, axes, window, pad, stride); });
}
#endif

#if STANDIN_MAJOR >= 7
STANDIN_EXPORT int cudnnSetConvolutionGroupCount(Convolution* d, int groups) {
  return call(__func__, [&] { set_groups(present(d), groups); });
}

STANDIN_EXPORT int cudnnSetConvolutionMathType(Convolution* d, int math) {
  return call(__func__, [&] { set_math(present(d), math); });
}
#endif

STANDIN_EXPORT int cudnnGetTensorNdDescriptor(Tensor* d, int room, int* type, int* rank,
                                              int* extent, int* stride) {
  return call(__func__, [&] {
    *type = present(d).type;
    *rank = d->rank;
    std::copy_n(d->extent, std::min(room, d->rank), extent);
    std::copy_n(d->stride, std::min(room, d->rank), stride);
  });
}

// 4 has no format here, and no NaN option in the pooling's.
STANDIN_EXPORT int cudnnGetFilterNdDescriptor(Filter* d, int room, int* type,
#if STANDIN_MAJOR > 4
                                              int* format,
#endif
                                              int* rank, int* extent) {
  return call(__func__, [&] {
    *type = present(d).type;
#if STANDIN_MAJOR > 4
    *format = d->format;
#endif
    *rank = d->rank;
    std::copy_n(d->extent, std::min(room, d->rank), extent);
  });
}

STANDIN_EXPORT int cudnnGetConvolutionNdDescriptor(Convolution* d, int room, int* axes, int* pad,
                                                   int* stride, int* dilation, int* mode,
                                                   int* compute_type) {
  return call(__func__, [&] {
    *axes = present(d).axes;
    *mode = d->mode;
    *compute_type = d->compute_type;
    std::copy_n(d->pad, std::min(room, d->axes), pad);
    std::copy_n(d->stride, std::min(room, d->axes), stride);
    std::copy_n(d->dilation, std::min(room, d->axes), dilation);
  });
}

#if STANDIN_MAJOR >= 7
STANDIN_EXPORT int cudnnGetConvolutionGroupCount(Convolution* d, int* groups) {
  return call(__func__, [&] { *groups = present(d).groups; });
}

STANDIN_EXPORT int cudnnGetConvolutionMathType(Convolution* d, int* math) {
  return call(__func__, [&] { *math = present(d).math; });
}
#endif

STANDIN_EXPORT int cudnnGetPoolingNdDescriptor(Pooling* d, int room, int* mode,
#if STANDIN_MAJOR > 4
                                               int* nan,
#endif
                                               int* axes, int* window, int* pad, int* stride) {
  return call(__func__, [&] {
    *mode = present(d).mode;
#if STANDIN_MAJOR > 4
    *nan = d->nan;
#endif
    *axes = d->axes;
    std::copy_n(d->window, std::min(room, d->axes), window);
    std::copy_n(d->pad, std::min(room, d->axes), pad);
    std::copy_n(d->stride, std::min(room, d->axes), stride);
  });
}

STANDIN_EXPORT int cudnnGetConvolutionNdForwardOutputDim(Convolution* conv, Tensor* x, Filter* w,
                                                         int rank, int* extent) {
  return call(__func__, [&] {
    convolution_output(usable(conv), usable(x), usable(w), rank, &present(extent));
  });
}

STANDIN_EXPORT int cudnnGetPoolingNdForwardOutputDim(Pooling* pool, Tensor* x, int rank,
                                                     int* extent) {
  return call(__func__, [&] { pooling_output(usable(pool), usable(x), rank, &present(extent)); });
}

}  // namespace standin
// NOLINTEND(misc-definitions-in-headers)
