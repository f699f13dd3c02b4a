// The wrappers that run a network, in the form of cuDNN 8 and 9.
#include "api/rnn_request.h"

using namespace dnnshim::impl;

namespace {

bool is_training(dnnshimForwardMode_t mode) {
  return checked_choice("fwdMode", mode, DNNSHIM_FWD_MODE_TRAINING) != 0;
}

RnnRequest request_for(dnnshimRNNDescriptor_t rnn, const int32_t* device_lengths,
                       dnnshimRNNDataDescriptor_t x, dnnshimRNNDataDescriptor_t y,
                       size_t weight_bytes) {
  RnnRequest call(rnn, "xDesc", x);
  call.hold_to_descriptor();
  call.like_y("yDesc", y);
  check_weights(call.shape.network, weight_bytes);
  call.data.device_lengths = device_lengths;
  return call;
}

}  // namespace

dnnshimStatus_t dnnshimGetRNNTempSpaceSizes(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc,
                                            dnnshimForwardMode_t fwdMode,
                                            dnnshimRNNDataDescriptor_t xDesc, size_t* workSpaceSize,
                                            size_t* reserveSpaceSize) {
  return guarded(__func__, [&] {
    const RnnRequest call(rnnDesc, "xDesc", xDesc);
    call.hold_to_descriptor();
    const RnnSpaces spaces = rnn_spaces(context_of(handle), call.shape, is_training(fwdMode));
    give(workSpaceSize, spaces.workspace);
    give(reserveSpaceSize, spaces.reserve);
  });
}

dnnshimStatus_t dnnshimRNNForward(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc,
                                  dnnshimForwardMode_t fwdMode, const int32_t* devSeqLengths,
                                  dnnshimRNNDataDescriptor_t xDesc, const void* x,
                                  dnnshimRNNDataDescriptor_t yDesc, void* y,
                                  dnnshimTensorDescriptor_t hDesc, const void* hx, void* hy,
                                  dnnshimTensorDescriptor_t cDesc, const void* cx, void* cy,
                                  size_t weightSpaceSize, const void* weightSpace,
                                  size_t workSpaceSize, void* workSpace, size_t reserveSpaceSize,
                                  void* reserveSpace) {
  return guarded(__func__, [&] {
    RnnRequest call = request_for(rnnDesc, devSeqLengths, xDesc, yDesc, weightSpaceSize);
    RnnData& d = call.data;
    call.shape.fill = yDesc->fill;
    d.x = x;
    d.y = y;
    d.w = weightSpace;
    d.hx = call.h("hDesc", hDesc, hx);
    d.hy = call.h("hDesc", hDesc, hy);
    d.cx = call.c("cDesc", cDesc, cx);
    d.cy = call.c("cDesc", cDesc, cy);
    call.spaces(workSpace, workSpaceSize, reserveSpace, reserveSpaceSize);
    call.run(handle, is_training(fwdMode) ? RnnPass::train : RnnPass::infer);
  });
}

dnnshimStatus_t dnnshimRNNBackwardData_v8(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, const int32_t* devSeqLengths,
    dnnshimRNNDataDescriptor_t yDesc, const void* y, const void* dy,
    dnnshimRNNDataDescriptor_t xDesc, void* dx, dnnshimTensorDescriptor_t hDesc, const void* hx,
    const void* dhy, void* dhx, dnnshimTensorDescriptor_t cDesc, const void* cx, const void* dcy,
    void* dcx, size_t weightSpaceSize, const void* weightSpace, size_t workSpaceSize,
    void* workSpace, size_t reserveSpaceSize, void* reserveSpace) {
  return guarded(__func__, [&] {
    RnnRequest call = request_for(rnnDesc, devSeqLengths, xDesc, yDesc, weightSpaceSize);
    RnnData& d = call.data;
    call.shape.fill = xDesc->fill;
    d.y = const_cast<void*>(y);
    d.dy = dy;
    d.dx = dx;
    d.w = weightSpace;
    d.hx = call.h("hDesc", hDesc, hx);
    d.dhy = call.h("hDesc", hDesc, dhy);
    d.dhx = call.h("hDesc", hDesc, dhx);
    d.cx = call.c("cDesc", cDesc, cx);
    d.dcy = call.c("cDesc", cDesc, dcy);
    d.dcx = call.c("cDesc", cDesc, dcx);
    call.spaces(workSpace, workSpaceSize, reserveSpace, reserveSpaceSize);
    call.run(handle, RnnPass::data);
  });
}

dnnshimStatus_t dnnshimRNNBackwardWeights_v8(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimWgradMode_t addGrad,
    const int32_t* devSeqLengths, dnnshimRNNDataDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t hDesc, const void* hx, dnnshimRNNDataDescriptor_t yDesc,
    const void* y, size_t weightSpaceSize, void* dweightSpace, size_t workSpaceSize,
    void* workSpace, size_t reserveSpaceSize, void* reserveSpace) {
  return guarded(__func__, [&] {
    RnnRequest call = request_for(rnnDesc, devSeqLengths, xDesc, yDesc, weightSpaceSize);
    RnnData& d = call.data;
    d.x = x;
    d.y = const_cast<void*>(y);
    d.dw = dweightSpace;
    d.hx = call.h("hDesc", hDesc, hx);
    d.clears_dw = checked_choice("addGrad", addGrad, DNNSHIM_WGRAD_MODE_SET) != 0;
    call.spaces(workSpace, workSpaceSize, reserveSpace, reserveSpaceSize);
    call.run(handle, RnnPass::weights);
  });
}
