// Convolution and bias. A workspace that is null, short or stale is made up for with scratch
// memory.
#include "dropin/advice.h"
#include "dropin/handle.h"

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
    call.set(DNNSHIM_B, computable(biasDesc), bias);
    call.scale(alpha1, alpha2);
    const int mode = as<Activation>(activationDesc).mode;
    if (mode != dnn::ACTIVATION_RELU && mode != dnn::ACTIVATION_IDENTITY) throw PassOn();
    if (mode == dnn::ACTIVATION_RELU) call.op.flags |= DNNSHIM_FLAG_RELU;
    Lease lease(handle);
    const Request request = call.commit(lease.context(), algo);
    if (call.op.beta != 0 && z != y) {
      // Checked first, so that a refusal leaves y as it was.
      const PlanPtr plan = lease.context().prepare_to_run(request.problem);
      plan->footprints.check_present(request.data);
      plan->footprints.check_overlap(request.data, request.aliasable);
      const Type type = request.problem.type();
      check(dnnshimTransformTensor(lease, Scalar(1, type).get(), computable(zDesc), z,
                                   Scalar(0, type).get(), computable(yDesc), y));
    }
    lease.context().run(request, {workSpace, workSpaceSizeInBytes});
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
