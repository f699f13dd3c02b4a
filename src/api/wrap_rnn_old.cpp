// The wrappers that run a network, in the forms that cuDNN 9 removed. `Described` is a descriptor
// for each step, or the Ex calls' one for all.
#include "api/rnn_request.h"

using namespace dnnshim::impl;

namespace {

template <class Descriptor, class Pointer>
struct Given {
  Descriptor desc;
  Pointer data;
};
template <class Descriptor>
using In = Given<Descriptor, const void*>;
template <class Descriptor>
using Out = Given<Descriptor, void*>;
using StateIn = In<dnnshimTensorDescriptor_t>;
using StateOut = Out<dnnshimTensorDescriptor_t>;

struct Space {
  const void* data;
  size_t bytes;
};

double fill_of(const Steps& /*steps*/) { return 0; }
double fill_of(dnnshimRNNDataDescriptor_t desc) { return desc->fill; }

// The query has no mode and no layout, so its answer does for all that may follow.
RnnSpaces most_spaces(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnn, const Steps& x) {
  RnnShape shape = RnnRequest(rnn, "xDesc", x).shape;
  RnnSpaces most;
  const auto include = [&] {
    for (const bool training : {true, false}) {
      const RnnSpaces one = rnn_spaces(context_of(handle), shape, training);
      most = {std::max(most.workspace, one.workspace), std::max(most.reserve, one.reserve)};
    }
  };
  include();
  if (!shape.network.padded) return most;
  shape.sequences.layout = SequenceLayout::time_major;
  shape.sequences.lengths.assign(shape.sequences.lengths.size(), x.count);
  include();
  return most;
}

template <class Described>
void forward(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnn, In<Described> x, StateIn hx,
             StateIn cx, In<dnnshimFilterDescriptor_t> w, Out<Described> y, StateOut hy,
             StateOut cy, Space workspace, std::optional<Space> reserve) {
  RnnRequest call(rnn, "xDesc", x.desc);
  call.like_y("yDesc", y.desc);
  check_weights(rnn, call.shape.network, "wDesc", w.desc);
  call.shape.fill = fill_of(y.desc);
  RnnData& d = call.data;
  d.x = x.data;
  d.y = y.data;
  d.w = w.data;
  d.hx = call.h("hxDesc", hx.desc, hx.data);
  d.hy = call.h("hyDesc", hy.desc, hy.data);
  d.cx = call.c("cxDesc", cx.desc, cx.data);
  d.cy = call.c("cyDesc", cy.desc, cy.data);
  const Space kept = reserve.value_or(Space{});
  call.spaces(workspace.data, workspace.bytes, kept.data, kept.bytes);
  call.run(handle, reserve ? RnnPass::train : RnnPass::infer);
}

template <class Described>
void backward_data(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnn, In<Described> y,
                   In<Described> dy, StateIn dhy, StateIn dcy, In<dnnshimFilterDescriptor_t> w,
                   StateIn hx, StateIn cx, Out<Described> dx, StateOut dhx, StateOut dcx,
                   Space workspace, Space reserve) {
  RnnRequest call(rnn, "dxDesc", dx.desc);
  call.like_y("yDesc", y.desc);
  call.like_y("dyDesc", dy.desc);
  check_weights(rnn, call.shape.network, "wDesc", w.desc);
  call.shape.fill = fill_of(dx.desc);
  RnnData& d = call.data;
  d.y = const_cast<void*>(y.data);
  d.dy = dy.data;
  d.dx = dx.data;
  d.w = w.data;
  // cuDNN reads neither of these descriptors here, so programs get away with giving none.
  const auto is_set = [](const StateIn& in) {
    return in.desc != nullptr && in.desc->tensor.rank > 0;
  };
  d.hx = is_set(hx) ? call.h("hxDesc", hx.desc, hx.data) : hx.data;
  d.cx = is_set(cx) ? call.c("cxDesc", cx.desc, cx.data) : cx.data;
  d.dhy = call.h("dhyDesc", dhy.desc, dhy.data);
  d.dhx = call.h("dhxDesc", dhx.desc, dhx.data);
  d.dcy = call.c("dcyDesc", dcy.desc, dcy.data);
  d.dcx = call.c("dcxDesc", dcx.desc, dcx.data);
  call.spaces(workspace.data, workspace.bytes, reserve.data, reserve.bytes);
  call.run(handle, RnnPass::data);
}

template <class Described>
void backward_weights(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnn, In<Described> x,
                      StateIn hx, In<Described> y, Space workspace,
                      Out<dnnshimFilterDescriptor_t> dw, Space reserve) {
  RnnRequest call(rnn, "xDesc", x.desc);
  call.like_y("yDesc", y.desc);
  check_weights(rnn, call.shape.network, "dwDesc", dw.desc);
  RnnData& d = call.data;
  d.x = x.data;
  d.y = const_cast<void*>(y.data);
  d.dw = dw.data;
  d.hx = call.h("hxDesc", hx.desc, hx.data);
  call.spaces(workspace.data, workspace.bytes, reserve.data, reserve.bytes);
  call.run(handle, RnnPass::weights);
}

}  // namespace

dnnshimStatus_t dnnshimGetRNNWorkspaceSize(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc,
                                           int64_t seqLength,
                                           const dnnshimTensorDescriptor_t* xDesc, size_t* bytes) {
  return guarded(__func__, [&] {
    need(bytes, "the place for the size") =
        most_spaces(handle, rnnDesc, {seqLength, xDesc}).workspace;
  });
}

dnnshimStatus_t dnnshimGetRNNTrainingReserveSize(dnnshimHandle_t handle,
                                                 dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
                                                 const dnnshimTensorDescriptor_t* xDesc,
                                                 size_t* bytes) {
  return guarded(__func__, [&] {
    need(bytes, "the place for the size") =
        most_spaces(handle, rnnDesc, {seqLength, xDesc}).reserve;
  });
}

dnnshimStatus_t dnnshimRNNForwardInference(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* xDesc, const void* x, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, dnnshimTensorDescriptor_t cxDesc, const void* cx,
    dnnshimFilterDescriptor_t wDesc, const void* w, const dnnshimTensorDescriptor_t* yDesc, void* y,
    dnnshimTensorDescriptor_t hyDesc, void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy,
    void* workSpace, size_t workSpaceSize) {
  return guarded(__func__, [&] {
    forward<Steps>(handle, rnnDesc, {{seqLength, xDesc}, x}, {hxDesc, hx}, {cxDesc, cx}, {wDesc, w},
                   {{seqLength, yDesc}, y}, {hyDesc, hy}, {cyDesc, cy}, {workSpace, workSpaceSize},
                   std::nullopt);
  });
}

dnnshimStatus_t dnnshimRNNForwardTraining(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* xDesc, const void* x, dnnshimTensorDescriptor_t hxDesc,
    const void* hx, dnnshimTensorDescriptor_t cxDesc, const void* cx,
    dnnshimFilterDescriptor_t wDesc, const void* w, const dnnshimTensorDescriptor_t* yDesc, void* y,
    dnnshimTensorDescriptor_t hyDesc, void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy,
    void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize) {
  return guarded(__func__, [&] {
    forward<Steps>(handle, rnnDesc, {{seqLength, xDesc}, x}, {hxDesc, hx}, {cxDesc, cx}, {wDesc, w},
                   {{seqLength, yDesc}, y}, {hyDesc, hy}, {cyDesc, cy}, {workSpace, workSpaceSize},
                   Space{reserveSpace, reserveSpaceSize});
  });
}

dnnshimStatus_t dnnshimRNNBackwardData(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, int64_t seqLength,
    const dnnshimTensorDescriptor_t* yDesc, const void* y, const dnnshimTensorDescriptor_t* dyDesc,
    const void* dy, dnnshimTensorDescriptor_t dhyDesc, const void* dhy,
    dnnshimTensorDescriptor_t dcyDesc, const void* dcy, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, const dnnshimTensorDescriptor_t* dxDesc,
    void* dx, dnnshimTensorDescriptor_t dhxDesc, void* dhx, dnnshimTensorDescriptor_t dcxDesc,
    void* dcx, void* workSpace, size_t workSpaceSize, void* reserveSpace, size_t reserveSpaceSize) {
  return guarded(__func__, [&] {
    backward_data<Steps>(handle, rnnDesc, {{seqLength, yDesc}, y}, {{seqLength, dyDesc}, dy},
                         {dhyDesc, dhy}, {dcyDesc, dcy}, {wDesc, w}, {hxDesc, hx}, {cxDesc, cx},
                         {{seqLength, dxDesc}, dx}, {dhxDesc, dhx}, {dcxDesc, dcx},
                         {workSpace, workSpaceSize}, {reserveSpace, reserveSpaceSize});
  });
}

dnnshimStatus_t dnnshimRNNBackwardWeights(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc,
                                          int64_t seqLength, const dnnshimTensorDescriptor_t* xDesc,
                                          const void* x, dnnshimTensorDescriptor_t hxDesc,
                                          const void* hx, const dnnshimTensorDescriptor_t* yDesc,
                                          const void* y, const void* workSpace,
                                          size_t workSpaceSize, dnnshimFilterDescriptor_t dwDesc,
                                          void* dw, const void* reserveSpace,
                                          size_t reserveSpaceSize) {
  return guarded(__func__, [&] {
    backward_weights<Steps>(handle, rnnDesc, {{seqLength, xDesc}, x}, {hxDesc, hx},
                            {{seqLength, yDesc}, y}, {workSpace, workSpaceSize}, {dwDesc, dw},
                            {reserveSpace, reserveSpaceSize});
  });
}

dnnshimStatus_t dnnshimRNNForwardInferenceEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t xDesc,
    const void* x, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimRNNDataDescriptor_t yDesc, void* y, dnnshimTensorDescriptor_t hyDesc,
    void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy, dnnshimRNNDataDescriptor_t /*kDesc*/,
    const void* /*keys*/, dnnshimRNNDataDescriptor_t /*cDesc*/, void* /*cAttn*/,
    dnnshimRNNDataDescriptor_t /*iDesc*/, void* /*iAttn*/, dnnshimRNNDataDescriptor_t /*qDesc*/,
    void* /*queries*/, void* workSpace, size_t workSpaceSize) {
  return guarded(__func__, [&] {
    forward<dnnshimRNNDataDescriptor_t>(handle, rnnDesc, {xDesc, x}, {hxDesc, hx}, {cxDesc, cx},
                                        {wDesc, w}, {yDesc, y}, {hyDesc, hy}, {cyDesc, cy},
                                        {workSpace, workSpaceSize}, std::nullopt);
  });
}

dnnshimStatus_t dnnshimRNNForwardTrainingEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t xDesc,
    const void* x, dnnshimTensorDescriptor_t hxDesc, const void* hx,
    dnnshimTensorDescriptor_t cxDesc, const void* cx, dnnshimFilterDescriptor_t wDesc,
    const void* w, dnnshimRNNDataDescriptor_t yDesc, void* y, dnnshimTensorDescriptor_t hyDesc,
    void* hy, dnnshimTensorDescriptor_t cyDesc, void* cy, dnnshimRNNDataDescriptor_t /*kDesc*/,
    const void* /*keys*/, dnnshimRNNDataDescriptor_t /*cDesc*/, void* /*cAttn*/,
    dnnshimRNNDataDescriptor_t /*iDesc*/, void* /*iAttn*/, dnnshimRNNDataDescriptor_t /*qDesc*/,
    void* /*queries*/, void* workSpace, size_t workSpaceSize, void* reserveSpace,
    size_t reserveSpaceSize) {
  return guarded(__func__, [&] {
    forward<dnnshimRNNDataDescriptor_t>(handle, rnnDesc, {xDesc, x}, {hxDesc, hx}, {cxDesc, cx},
                                        {wDesc, w}, {yDesc, y}, {hyDesc, hy}, {cyDesc, cy},
                                        {workSpace, workSpaceSize},
                                        Space{reserveSpace, reserveSpaceSize});
  });
}

dnnshimStatus_t dnnshimRNNBackwardDataEx(
    dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc, dnnshimRNNDataDescriptor_t yDesc,
    const void* y, dnnshimRNNDataDescriptor_t dyDesc, const void* dy,
    dnnshimRNNDataDescriptor_t /*dcDesc*/, const void* /*dcAttn*/,
    dnnshimTensorDescriptor_t dhyDesc, const void* dhy, dnnshimTensorDescriptor_t dcyDesc,
    const void* dcy, dnnshimFilterDescriptor_t wDesc, const void* w,
    dnnshimTensorDescriptor_t hxDesc, const void* hx, dnnshimTensorDescriptor_t cxDesc,
    const void* cx, dnnshimRNNDataDescriptor_t dxDesc, void* dx, dnnshimTensorDescriptor_t dhxDesc,
    void* dhx, dnnshimTensorDescriptor_t dcxDesc, void* dcx, dnnshimRNNDataDescriptor_t /*dkDesc*/,
    void* /*dkeys*/, void* workSpace, size_t workSpaceSize, void* reserveSpace,
    size_t reserveSpaceSize) {
  return guarded(__func__, [&] {
    backward_data<dnnshimRNNDataDescriptor_t>(
        handle, rnnDesc, {yDesc, y}, {dyDesc, dy}, {dhyDesc, dhy}, {dcyDesc, dcy}, {wDesc, w},
        {hxDesc, hx}, {cxDesc, cx}, {dxDesc, dx}, {dhxDesc, dhx}, {dcxDesc, dcx},
        {workSpace, workSpaceSize}, {reserveSpace, reserveSpaceSize});
  });
}

dnnshimStatus_t dnnshimRNNBackwardWeightsEx(dnnshimHandle_t handle, dnnshimRNNDescriptor_t rnnDesc,
                                            dnnshimRNNDataDescriptor_t xDesc, const void* x,
                                            dnnshimTensorDescriptor_t hxDesc, const void* hx,
                                            dnnshimRNNDataDescriptor_t yDesc, const void* y,
                                            void* workSpace, size_t workSpaceSize,
                                            dnnshimFilterDescriptor_t dwDesc, void* dw,
                                            void* reserveSpace, size_t reserveSpaceSize) {
  return guarded(__func__, [&] {
    backward_weights<dnnshimRNNDataDescriptor_t>(handle, rnnDesc, {xDesc, x}, {hxDesc, hx},
                                                 {yDesc, y}, {workSpace, workSpaceSize},
                                                 {dwDesc, dw}, {reserveSpace, reserveSpaceSize});
  });
}
