// The wrappers for batch norm.
#include "api/descriptors.h"

using namespace dnnshim::impl;

namespace {

bool is_per_activation(dnnshimBatchNormMode_t mode) {
  if (static_cast<unsigned>(mode) > DNNSHIM_BATCHNORM_SPATIAL_PERSISTENT) {
    reject("mode ", static_cast<int>(mode), " is not a dnnshimBatchNormMode_t");
  }
  return mode == DNNSHIM_BATCHNORM_PER_ACTIVATION;
}

struct BatchNorm : WrappedOp {
  BatchNorm(dnnshimPass_t pass, dnnshimBatchNormMode_t mode, double epsilon,
            dnnshimTensorDescriptor_t desc, const void* x, const void* alpha, const void* beta)
      : WrappedOp(DNNSHIM_OP_BATCHNORM, pass) {
    if (is_per_activation(mode)) op.flags |= DNNSHIM_FLAG_PER_ACTIVATION;
    op.epsilon = epsilon;
    set(DNNSHIM_X, desc, x);
    scale(DNNSHIM_X, alpha, beta);
  }
};

}  // namespace

dnnshimStatus_t dnnshimDeriveBNTensorDescriptor(dnnshimTensorDescriptor_t derived,
                                                dnnshimTensorDescriptor_t xDesc,
                                                dnnshimBatchNormMode_t mode) {
  return guarded(__func__, [&] {
    dnnshimTensor_t x = tensor_of(xDesc, "x");
    if (x.rank < 2) reject("x has rank 1; batch norm needs at least N and C");
    x.dims[0] = 1;
    if (!is_per_activation(mode)) std::fill(x.dims + 2, x.dims + x.rank, 1);
    const dnnshimDataType_t type = x.type == DNNSHIM_DATA_DOUBLE ? x.type : DNNSHIM_DATA_FLOAT;
    need(derived, "the derived descriptor").tensor =
        packed_tensor(type, DNNSHIM_TENSOR_NCHW, x.rank, x.dims);
  });
}

dnnshimStatus_t dnnshimBatchNormalizationForwardInference(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    dnnshimTensorDescriptor_t xDesc, const void* x, dnnshimTensorDescriptor_t yDesc, void* y,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, const void* shift, const void* mean,
    const void* variance, double epsilon) {
  return guarded(__func__, [&] {
    BatchNorm call(DNNSHIM_PASS_INFERENCE, mode, epsilon, xDesc, x, alpha, beta);
    call.set(DNNSHIM_Y, yDesc, y);
    call.set(DNNSHIM_SCALE, paramDesc, scale);
    call.set(DNNSHIM_SHIFT, paramDesc, shift);
    call.set(DNNSHIM_MEAN, paramDesc, mean);
    call.set(DNNSHIM_VAR, paramDesc, variance);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimBatchNormalizationForwardTraining(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    dnnshimTensorDescriptor_t xDesc, const void* x, dnnshimTensorDescriptor_t yDesc, void* y,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, const void* shift, double momentum,
    void* runningMean, void* runningVariance, double epsilon, void* savedMean, void* savedInvStd) {
  return guarded(__func__, [&] {
    BatchNorm call(DNNSHIM_PASS_TRAINING, mode, epsilon, xDesc, x, alpha, beta);
    call.op.momentum = momentum;
    call.set(DNNSHIM_Y, yDesc, y);
    call.set(DNNSHIM_SCALE, paramDesc, scale);
    call.set(DNNSHIM_SHIFT, paramDesc, shift);
    call.set_if_given(DNNSHIM_RUNNING_MEAN, paramDesc, runningMean);
    call.set_if_given(DNNSHIM_RUNNING_VAR, paramDesc, runningVariance);
    call.set_if_given(DNNSHIM_MEAN, paramDesc, savedMean);
    call.set_if_given(DNNSHIM_INVSTD, paramDesc, savedInvStd);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimBatchNormalizationBackward(
    dnnshimHandle_t handle, dnnshimBatchNormMode_t mode, const void* alpha, const void* beta,
    const void* paramAlpha, const void* paramBeta, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimTensorDescriptor_t dxDesc, void* dx,
    dnnshimTensorDescriptor_t paramDesc, const void* scale, void* dscale, void* dshift,
    double epsilon, const void* savedMean, const void* savedInvStd) {
  return guarded(__func__, [&] {
    BatchNorm call(DNNSHIM_PASS_BACKWARD, mode, epsilon, xDesc, x, alpha, beta);
    call.op.paramAlpha = call.scalar(DNNSHIM_X, paramAlpha, "paramAlpha");
    call.op.paramBeta = call.scalar(DNNSHIM_X, paramBeta, "paramBeta");
    call.set(DNNSHIM_DY, dyDesc, dy);
    call.set(DNNSHIM_DX, dxDesc, dx);
    call.set(DNNSHIM_SCALE, paramDesc, scale);
    call.set_if_given(DNNSHIM_DSCALE, paramDesc, dscale);
    call.set_if_given(DNNSHIM_DSHIFT, paramDesc, dshift);
    call.set_if_given(DNNSHIM_MEAN, paramDesc, savedMean);
    call.set_if_given(DNNSHIM_INVSTD, paramDesc, savedInvStd);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimQueryRuntimeError(dnnshimHandle_t handle, dnnshimStatus_t* status,
                                         dnnshimErrQueryMode_t mode, void* /*tag*/) {
  return guarded(__func__, [&] {
    context_of(handle);
    checked_choice("mode", mode, DNNSHIM_ERRQUERY_BLOCKING);
    need(status, "status") = DNNSHIM_STATUS_SUCCESS;
  });
}
