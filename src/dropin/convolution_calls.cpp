// Convolution and bias. A workspace that is null, short or stale is made up for with scratch
// memory.
#include "dropin/advice.h"
#include "dropin/wrapping.h"

using namespace dnnshim::dropin;

namespace {

void run(void* handle, const DialectConv& call, int algorithm, Workspace workspace) {
  const Lease lease(handle);
  lease.context().run(call.commit(lease.context(), algorithm), workspace);
}

}  // namespace

int ours_ConvolutionForward(void* handle, const void* alpha, void* xDesc, const void* x,
                            void* wDesc, const void* w, void* convDesc, int algo, void* workSpace,
                            size_t workSpaceSizeInBytes, const void* beta, void* yDesc, void* y) {
  return entry(__func__, [&] {
    DialectConv call({Pass::fwd, xDesc, wDesc, yDesc, convDesc}, {x, w, y});
    call.scale(alpha, beta);
    run(handle, call, algo, {workSpace, workSpaceSizeInBytes});
  });
}

int ours_ConvolutionBackwardData(void* handle, const void* alpha, void* wDesc, const void* w,
                                 void* dyDesc, const void* dy, void* convDesc, int algo,
                                 void* workSpace, size_t workSpaceSizeInBytes, const void* beta,
                                 void* dxDesc, void* dx) {
  return entry(__func__, [&] {
    DialectConv call({Pass::dx, dxDesc, wDesc, dyDesc, convDesc}, {dx, w, dy});
    call.scale(alpha, beta);
    run(handle, call, algo, {workSpace, workSpaceSizeInBytes});
  });
}

int ours_ConvolutionBackwardFilter(void* handle, const void* alpha, void* xDesc, const void* x,
                                   void* dyDesc, const void* dy, void* convDesc, int algo,
                                   void* workSpace, size_t workSpaceSizeInBytes, const void* beta,
                                   void* dwDesc, void* dw) {
  return entry(__func__, [&] {
    DialectConv call({Pass::dw, xDesc, dwDesc, dyDesc, convDesc}, {x, dw, dy});
    call.scale(alpha, beta);
    run(handle, call, algo, {workSpace, workSpaceSizeInBytes});
  });
}

int ours_ConvolutionBiasActivationForward(void* handle, const void* alpha1, void* xDesc,
                                          const void* x, void* wDesc, const void* w, void* convDesc,
                                          int algo, void* workSpace, size_t workSpaceSizeInBytes,
                                          const void* alpha2, void* zDesc, const void* z,
                                          void* biasDesc, const void* bias, void* activationDesc,
                                          void* yDesc, void* y) {
  return entry(__func__, [&] {
    DialectConv call({Pass::fwd, xDesc, wDesc, yDesc, convDesc}, {x, w, y});
    call.scale(alpha1, alpha2);
    const Activation& activation = as<Activation>(activationDesc);
    call.fuse(Wrapping::plain_tensor(zDesc), z, computable(biasDesc), bias, activation);
    Lease lease(handle);
    lease.context().run(call.commit(lease.context(), algo), {workSpace, workSpaceSizeInBytes});
    ConvCall::activate(lease, &activation, computable(yDesc), y);
  });
}

int ours_ConvolutionBackwardBias(void* handle, const void* alpha, void* dyDesc, const void* dy,
                                 const void* beta, void* dbDesc, void* db) {
  return entry(__func__, [&] {
    check(dnnshimConvolutionBackwardBias(Lease(handle), alpha, computable(dyDesc), dy, beta,
                                         computable(dbDesc), db));
  });
}

int ours_AddTensor(void* handle, const void* alpha, void* aDesc, const void* A, const void* beta,
                   void* cDesc, void* C) {
  return entry(__func__, [&] {
    check(dnnshimAddTensor(Lease(handle), alpha, computable(aDesc), A, beta, computable(cDesc), C));
  });
}
