// The wrappers of activations.
#include "api/layer_descriptors.h"

using namespace dnnshim::impl;

namespace {

class ActivationCall : public WrappedOp {
 public:
  ActivationCall(dnnshimActivationDescriptor_t desc, dnnshimPass_t pass)
      : WrappedOp(DNNSHIM_OP_ACTIVATION, pass),
        params_(need(desc, "the activation descriptor").params()) {
    op.params = &params_;
    if (pass == DNNSHIM_PASS_FORWARD) skip_nan(desc->nan);
  }

 private:
  dnnshimActivationParams_t params_;
};

}  // namespace

dnnshimStatus_t dnnshimCreateActivationDescriptor(dnnshimActivationDescriptor_t* desc) {
  return create(__func__, desc);
}

dnnshimStatus_t dnnshimDestroyActivationDescriptor(dnnshimActivationDescriptor_t desc) {
  return destroy(desc);
}

dnnshimStatus_t dnnshimSetActivationDescriptor(dnnshimActivationDescriptor_t desc,
                                               dnnshimActivationMode_t mode,
                                               dnnshimNanPropagation_t nan, double coefficient) {
  return guarded(__func__, [&] {
    checked_choice("mode", mode, DNNSHIM_ACTIVATION_GELU);
    checked_choice("the NaN option", nan, DNNSHIM_PROPAGATE_NAN);
    auto& activation = need(desc, "the descriptor");
    activation = {mode, nan, coefficient, activation.swish_beta};
  });
}

dnnshimStatus_t dnnshimGetActivationDescriptor(dnnshimActivationDescriptor_t desc,
                                               dnnshimActivationMode_t* mode,
                                               dnnshimNanPropagation_t* nan, double* coefficient) {
  return guarded(__func__, [&] {
    const dnnshimActivationStruct& own = need(desc, "the descriptor");
    give(mode, own.mode);
    give(nan, own.nan);
    give(coefficient, own.coefficient);
  });
}

dnnshimStatus_t dnnshimSetActivationDescriptorSwishBeta(dnnshimActivationDescriptor_t desc,
                                                        double beta) {
  return guarded(__func__, [&] { need(desc, "the descriptor").swish_beta = beta; });
}

dnnshimStatus_t dnnshimGetActivationDescriptorSwishBeta(dnnshimActivationDescriptor_t desc,
                                                        double* beta) {
  return guarded(__func__, [&] { give(beta, need(desc, "the descriptor").swish_beta); });
}

dnnshimStatus_t dnnshimActivationForward(dnnshimHandle_t handle, dnnshimActivationDescriptor_t desc,
                                         const void* alpha, dnnshimTensorDescriptor_t xDesc,
                                         const void* x, const void* beta,
                                         dnnshimTensorDescriptor_t yDesc, void* y) {
  return guarded(__func__, [&] {
    ActivationCall call(desc, DNNSHIM_PASS_FORWARD);
    call.set(DNNSHIM_X, xDesc, x);
    call.set(DNNSHIM_Y, yDesc, y);
    call.scale(DNNSHIM_Y, alpha, beta);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimActivationBackward(dnnshimHandle_t handle,
                                          dnnshimActivationDescriptor_t desc, const void* alpha,
                                          dnnshimTensorDescriptor_t yDesc, const void* y,
                                          dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                          dnnshimTensorDescriptor_t xDesc, const void* x,
                                          const void* beta, dnnshimTensorDescriptor_t dxDesc,
                                          void* dx) {
  return guarded(__func__, [&] {
    ActivationCall call(desc, DNNSHIM_PASS_DX);
    if (x == nullptr || desc->mode == DNNSHIM_ACTIVATION_SIGMOID ||
        desc->mode == DNNSHIM_ACTIVATION_TANH) {
      call.set(DNNSHIM_Y, yDesc, y);
    } else {
      call.set(DNNSHIM_X, xDesc, x);
    }
    call.set(DNNSHIM_DY, dyDesc, dy);
    call.set(DNNSHIM_DX, dxDesc, dx);
    call.scale(DNNSHIM_DX, alpha, beta);
    call.run(handle);
  });
}
