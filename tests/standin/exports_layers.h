// Part of exports.cpp: pooling, batch norm, tensor arithmetic and activations.
#pragma once

#include "entry.h"
#include "operations.h"

// NOLINTBEGIN(misc-definitions-in-headers)
namespace standin {

STANDIN_EXPORT int cudnnPoolingForward(Handle* handle, Pooling* pool, const void* alpha, Tensor* x,
                                       const void* x_data, const void* beta, Tensor* y,
                                       void* y_data) {
  return call(__func__, handle, [&] {
    pool_forward(usable(pool), {alpha, beta}, {x, x_data}, {y, y_data});
  });
}

STANDIN_EXPORT int cudnnPoolingBackward(Handle* handle, Pooling* pool, const void* alpha, Tensor* y,
                                        const void* y_data, Tensor* dy, const void* dy_data,
                                        Tensor* x, const void* x_data, const void* beta, Tensor* dx,
                                        void* dx_data) {
  return call(__func__, handle, [&] {
    pool_backward(usable(pool), {alpha, beta}, {y, y_data}, {dy, dy_data}, {x, x_data},
                  {dx, dx_data});
  });
}

STANDIN_EXPORT int cudnnBatchNormalizationForwardInference(
    Handle* handle, int mode, const void* alpha, const void* beta, Tensor* x, const void* x_data,
    Tensor* y, void* y_data, Tensor* parameters, const void* scale, const void* shift,
    const void* mean, const void* spread, double epsilon) {
  return call(__func__, handle, [&] {
    norm_inference({mode, parameters, scale, epsilon}, {alpha, beta}, {x, x_data}, {y, y_data},
                   shift, mean, spread);
  });
}

STANDIN_EXPORT int cudnnBatchNormalizationForwardTraining(
    Handle* handle, int mode, const void* alpha, const void* beta, Tensor* x, const void* x_data,
    Tensor* y, void* y_data, Tensor* parameters, const void* scale, const void* shift,
    double factor, void* running_mean, void* running_spread, double epsilon, void* saved_mean,
    void* saved_inverse) {
  return call(__func__, handle, [&] {
    norm_training({mode, parameters, scale, epsilon}, {alpha, beta}, {x, x_data}, {y, y_data},
                  shift, factor, {running_mean, running_spread}, {saved_mean, saved_inverse});
  });
}

STANDIN_EXPORT int cudnnBatchNormalizationBackward(
    Handle* handle, int mode, const void* alpha, const void* beta, const void* parameter_alpha,
    const void* parameter_beta, Tensor* x, const void* x_data, Tensor* dy, const void* dy_data,
    Tensor* dx, void* dx_data, Tensor* parameters, const void* scale, void* dscale, void* dshift,
    double epsilon, const void* saved_mean, const void* saved_inverse) {
  return call(__func__, handle, [&] {
    norm_backward({mode, parameters, scale, epsilon}, {alpha, beta},
                  {parameter_alpha, parameter_beta}, {x, x_data}, {dy, dy_data}, {dx, dx_data},
                  dscale, dshift, saved_mean, saved_inverse);
  });
}

STANDIN_EXPORT int cudnnAddTensor(Handle* handle, const void* alpha, Tensor* a, const void* a_data,
                                  const void* beta, Tensor* c, void* c_data) {
  return call(__func__, handle, [&] { add_tensor({alpha, beta}, {a, a_data}, {c, c_data}); });
}

STANDIN_EXPORT int cudnnTransformTensor(Handle* handle, const void* alpha, Tensor* x,
                                        const void* x_data, const void* beta, Tensor* y,
                                        void* y_data) {
  return call(__func__, handle, [&] { transform_tensor({alpha, beta}, {x, x_data}, {y, y_data}); });
}

STANDIN_EXPORT int cudnnSetTensor(Handle* handle, Tensor* y, void* y_data, const void* value) {
  return call(__func__, handle, [&] { fill_tensor({y, y_data}, value); });
}

STANDIN_EXPORT int cudnnScaleTensor(Handle* handle, Tensor* y, void* y_data, const void* alpha) {
  return call(__func__, handle, [&] { scale_tensor({y, y_data}, alpha); });
}

#if STANDIN_MAJOR == 4
inline Activation by_mode(int mode) {
  Activation activation;
  set_activation(activation, mode, kIgnoreNan);
  return activation;
}

STANDIN_EXPORT int cudnnActivationForward(Handle* handle, int mode, const void* alpha, Tensor* x,
                                          const void* x_data, const void* beta, Tensor* y,
                                          void* y_data) {
  return call(__func__, handle, [&] {
    activate_forward(by_mode(mode), {alpha, beta}, {x, x_data}, {y, y_data});
  });
}

STANDIN_EXPORT int cudnnActivationBackward(Handle* handle, int mode, const void* alpha, Tensor* y,
                                           const void* y_data, Tensor* dy, const void* dy_data,
                                           Tensor* x, const void* x_data, const void* beta,
                                           Tensor* dx, void* dx_data) {
  return call(__func__, handle, [&] {
    activate_backward(by_mode(mode), {alpha, beta}, {y, y_data}, {dy, dy_data}, {x, x_data},
                      {dx, dx_data});
  });
}
#else
STANDIN_EXPORT int cudnnActivationForward(Handle* handle, Activation* activation, const void* alpha,
                                          Tensor* x, const void* x_data, const void* beta,
                                          Tensor* y, void* y_data) {
  return call(__func__, handle, [&] {
    activate_forward(usable(activation), {alpha, beta}, {x, x_data}, {y, y_data});
  });
}

STANDIN_EXPORT int cudnnActivationBackward(Handle* handle, Activation* activation,
                                           const void* alpha, Tensor* y, const void* y_data,
                                           Tensor* dy, const void* dy_data, Tensor* x,
                                           const void* x_data, const void* beta, Tensor* dx,
                                           void* dx_data) {
  return call(__func__, handle, [&] {
    activate_backward(usable(activation), {alpha, beta}, {y, y_data}, {dy, dy_data}, {x, x_data},
                      {dx, dx_data});
  });
}
#endif

STANDIN_EXPORT int cudnnSoftmaxForward(Handle* handle, int algorithm, int mode, const void* alpha,
                                       Tensor* x, const void* x_data, const void* beta, Tensor* y,
                                       void* y_data) {
  return call(__func__, handle, [&] {
    softmax_forward(algorithm, mode, {alpha, beta}, {x, x_data}, {y, y_data});
  });
}

STANDIN_EXPORT int cudnnSoftmaxBackward(Handle* handle, int algorithm, int mode, const void* alpha,
                                        Tensor* y, const void* y_data, Tensor* dy,
                                        const void* dy_data, const void* beta, Tensor* dx,
                                        void* dx_data) {
  return call(__func__, handle, [&] {
    softmax_backward(algorithm, mode, {alpha, beta}, {y, y_data}, {dy, dy_data}, {dx, dx_data});
  });
}

#if STANDIN_MAJOR <= 5
STANDIN_EXPORT int cudnnActivationForward_v4(Handle* handle, Activation* activation,
                                             const void* alpha, Tensor* x, const void* x_data,
                                             const void* beta, Tensor* y, void* y_data) {
  return call(__func__, handle, [&] {
    activate_forward(usable(activation), {alpha, beta}, {x, x_data}, {y, y_data});
  });
}

STANDIN_EXPORT int cudnnActivationBackward_v4(Handle* handle, Activation* activation,
                                              const void* alpha, Tensor* y, const void* y_data,
                                              Tensor* dy, const void* dy_data, Tensor* x,
                                              const void* x_data, const void* beta, Tensor* dx,
                                              void* dx_data) {
  return call(__func__, handle, [&] {
    activate_backward(usable(activation), {alpha, beta}, {y, y_data}, {dy, dy_data}, {x, x_data},
                      {dx, dx_data});
  });
}
#endif

}  // namespace standin
// NOLINTEND(misc-definitions-in-headers)
