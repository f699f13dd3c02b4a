// The wrappers of local response and divisive normalisation.
#include "api/layer_descriptors.h"

using namespace dnnshim::impl;

namespace {

struct LrnCall : WrappedOp {
  LrnCall(dnnshimOpKind_t kind, dnnshimPass_t pass, dnnshimLRNDescriptor_t desc, int mode)
      : WrappedOp(kind, pass) {
    checked_choice("mode", mode, 0);
    op.params = &need(desc, "the LRN descriptor").params;
    // cuDNN's even windows have their odd cell ahead.
    if (desc->params.window % 2 == 0) op.flags = DNNSHIM_FLAG_FLIP;
  }
};

}  // namespace

dnnshimStatus_t dnnshimCreateLRNDescriptor(dnnshimLRNDescriptor_t* desc) {
  return create(__func__, desc);
}

dnnshimStatus_t dnnshimDestroyLRNDescriptor(dnnshimLRNDescriptor_t desc) { return destroy(desc); }

dnnshimStatus_t dnnshimSetLRNDescriptor(dnnshimLRNDescriptor_t desc, unsigned n, double alpha,
                                        double beta, double k) {
  return guarded(__func__, [&] {
    if (n < DNNSHIM_LRN_MIN_N || n > DNNSHIM_LRN_MAX_N)
      reject("n is ", n, "; it must be from 1 to ", DNNSHIM_LRN_MAX_N);
    if (k < DNNSHIM_LRN_MIN_K) reject("k is ", k, "; it must be at least ", DNNSHIM_LRN_MIN_K);
    if (beta < DNNSHIM_LRN_MIN_BETA)
      reject("beta is ", beta, "; it must be at least ", DNNSHIM_LRN_MIN_BETA);
    need(desc, "the descriptor").params = {sizeof desc->params, n, alpha, beta, k};
  });
}

dnnshimStatus_t dnnshimGetLRNDescriptor(dnnshimLRNDescriptor_t desc, unsigned* n, double* alpha,
                                        double* beta, double* k) {
  return guarded(__func__, [&] {
    const dnnshimLrnParams_t& own = need(desc, "the descriptor").params;
    give(n, static_cast<unsigned>(own.window));
    give(alpha, own.scale);
    give(beta, own.power);
    give(k, own.k);
  });
}

dnnshimStatus_t dnnshimLRNCrossChannelForward(dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc,
                                              dnnshimLRNMode_t mode, const void* alpha,
                                              dnnshimTensorDescriptor_t xDesc, const void* x,
                                              const void* beta, dnnshimTensorDescriptor_t yDesc,
                                              void* y) {
  return guarded(__func__, [&] {
    LrnCall call(DNNSHIM_OP_LRN, DNNSHIM_PASS_FORWARD, desc, mode);
    call.set(DNNSHIM_X, xDesc, x);
    call.set(DNNSHIM_Y, yDesc, y);
    call.scale(DNNSHIM_Y, alpha, beta);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimLRNCrossChannelBackward(dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc,
                                               dnnshimLRNMode_t mode, const void* alpha,
                                               dnnshimTensorDescriptor_t /*yDesc*/,
                                               const void* /*y*/, dnnshimTensorDescriptor_t dyDesc,
                                               const void* dy, dnnshimTensorDescriptor_t xDesc,
                                               const void* x, const void* beta,
                                               dnnshimTensorDescriptor_t dxDesc, void* dx) {
  return guarded(__func__, [&] {
    LrnCall call(DNNSHIM_OP_LRN, DNNSHIM_PASS_DX, desc, mode);
    call.set(DNNSHIM_X, xDesc, x);
    call.set(DNNSHIM_DY, dyDesc, dy);
    call.set(DNNSHIM_DX, dxDesc, dx);
    call.scale(DNNSHIM_DX, alpha, beta);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimDivisiveNormalizationForward(
    dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc, dnnshimDivNormMode_t mode,
    const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x, const void* means,
    void* /*temp*/, void* /*temp2*/, const void* beta, dnnshimTensorDescriptor_t yDesc, void* y) {
  return guarded(__func__, [&] {
    LrnCall call(DNNSHIM_OP_DIVNORM, DNNSHIM_PASS_FORWARD, desc, mode);
    call.set(DNNSHIM_X, xDesc, x);
    call.set(DNNSHIM_Y, yDesc, y);
    call.set_if_given(DNNSHIM_Z, xDesc, means);
    call.scale(DNNSHIM_Y, alpha, beta);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimDivisiveNormalizationBackward(
    dnnshimHandle_t handle, dnnshimLRNDescriptor_t desc, dnnshimDivNormMode_t mode,
    const void* alpha, dnnshimTensorDescriptor_t xDesc, const void* x, const void* means,
    const void* dy, void* /*temp*/, void* /*temp2*/, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx, void* dMeans) {
  return guarded(__func__, [&] {
    LrnCall call(DNNSHIM_OP_DIVNORM, DNNSHIM_PASS_DX, desc, mode);
    call.set(DNNSHIM_X, xDesc, x);
    call.set(DNNSHIM_DX, dxDesc, dx);
    call.set(DNNSHIM_DY, xDesc, dy);
    call.set_if_given(DNNSHIM_Z, xDesc, means);
    if (means != nullptr) call.set_if_given(DNNSHIM_DZ, dxDesc, dMeans);
    call.scale(DNNSHIM_DX, alpha, beta);
    call.run(handle);
  });
}
