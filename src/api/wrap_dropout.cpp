// The wrappers of dropout.
#include "api/layer_descriptors.h"
#include "ops/buffers.h"
#include "ops/dropout.h"

using namespace dnnshim::impl;

namespace {

void set_dropout(dnnshimDropoutDescriptor_t desc, dnnshimHandle_t handle,
                 const DropoutSetting& setting) {
  set_dropout(context_of(handle), *need(desc, "dropoutDesc").shared, setting);
}

class DropoutCall : public WrappedOp {
 public:
  DropoutCall(dnnshimPass_t pass, dnnshimDropoutDescriptor_t desc, void* reserve, size_t bytes)
      : WrappedOp(DNNSHIM_OP_DROPOUT, pass),
        params_{sizeof params_, need(desc, "dropoutDesc").shared->probability, 0} {
    op.params = &params_;
    if (reserve == nullptr) reject("the reserve is null");
    check_room("the reserve", bytes, kSeedRoom);
    const int64_t one = 1;
    set_packed(DNNSHIM_SEED, DNNSHIM_DATA_INT64, DNNSHIM_TENSOR_NCHW, 1, &one, seed_in(reserve));
  }

 private:
  dnnshimDropoutParams_t params_;
};

}  // namespace

dnnshimStatus_t dnnshimCreateDropoutDescriptor(dnnshimDropoutDescriptor_t* dropoutDesc) {
  return create(__func__, dropoutDesc);
}

dnnshimStatus_t dnnshimDestroyDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc) {
  return destroy(dropoutDesc);
}

dnnshimStatus_t dnnshimDropoutGetStatesSize(dnnshimHandle_t handle, size_t* bytes) {
  return guarded(__func__, [&] {
    size_t& out = need(bytes, "the place for the size");
    out = dropout_bytes(context_of(handle));
  });
}

dnnshimStatus_t dnnshimSetDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                            dnnshimHandle_t handle, float dropout, void* states,
                                            size_t bytes, unsigned long long seed) {
  return guarded(__func__, [&] {
    set_dropout(dropoutDesc, handle, {dropout, states, bytes, seed, false});
  });
}

dnnshimStatus_t dnnshimRestoreDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                                dnnshimHandle_t handle, float dropout, void* states,
                                                size_t bytes, unsigned long long seed) {
  return guarded(__func__, [&] {
    set_dropout(dropoutDesc, handle, {dropout, states, bytes, seed, true});
  });
}

dnnshimStatus_t dnnshimGetDropoutDescriptor(dnnshimDropoutDescriptor_t dropoutDesc,
                                            dnnshimHandle_t /*handle*/, float* dropout,
                                            void** states, unsigned long long* seed) {
  return guarded(__func__, [&] {
    const Dropout& own = *need(dropoutDesc, "dropoutDesc").shared;
    give(dropout, own.probability);
    give(states, own.states);
    give(seed, own.seed);
  });
}

dnnshimStatus_t dnnshimDropoutGetReserveSpaceSize(dnnshimTensorDescriptor_t xDesc, size_t* bytes) {
  return guarded(__func__, [&] {
    tensor_of(xDesc, "x");
    need(bytes, "bytes") = kSeedRoom;
  });
}

dnnshimStatus_t dnnshimDropoutForward(dnnshimHandle_t handle,
                                      dnnshimDropoutDescriptor_t dropoutDesc,
                                      dnnshimTensorDescriptor_t xDesc, const void* x,
                                      dnnshimTensorDescriptor_t yDesc, void* y, void* reserve,
                                      size_t reserveBytes) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    DropoutCall call(DNNSHIM_PASS_FORWARD, dropoutDesc, reserve, reserveBytes);
    call.set(DNNSHIM_X, xDesc, x);
    call.set(DNNSHIM_Y, yDesc, y);
    run_dropout(context, *dropoutDesc->shared, call.request(context.policy));
  });
}

dnnshimStatus_t dnnshimDropoutBackward(dnnshimHandle_t handle,
                                       dnnshimDropoutDescriptor_t dropoutDesc,
                                       dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                       dnnshimTensorDescriptor_t dxDesc, void* dx, void* reserve,
                                       size_t reserveBytes) {
  return guarded(__func__, [&] {
    DropoutCall call(DNNSHIM_PASS_DX, dropoutDesc, reserve, reserveBytes);
    call.set(DNNSHIM_DY, dyDesc, dy);
    call.set(DNNSHIM_DX, dxDesc, dx);
    call.run(handle);
  });
}
