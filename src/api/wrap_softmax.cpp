// The wrappers of softmax.
#include "api/descriptors.h"

using namespace dnnshim::impl;

namespace {

// Whether a sample has no gaps, with its channels first or last.
bool has_dense_samples(const dnnshimTensor_t& t, dnnshimTensorFormat_t format) {
  const dnnshimTensor_t dense = packed_tensor(t.type, format, t.rank, t.dims);
  for (int i = 1; i < t.rank; ++i) {
    if (t.dims[i] > 1 && t.strides[i] != dense.strides[i]) return false;
  }
  return true;
}

class SoftmaxCall : public WrappedOp {
 public:
  SoftmaxCall(dnnshimSoftmaxAlgorithm_t algo, dnnshimPass_t pass)
      : WrappedOp(checked_choice("algo", algo, DNNSHIM_SOFTMAX_LOG) == DNNSHIM_SOFTMAX_LOG
                      ? DNNSHIM_OP_LOGSOFTMAX
                      : DNNSHIM_OP_SOFTMAX,
                  pass) {}

  // The op's usual axis is the channels', so a whole sample is made into those.
  static void span(dnnshimSoftmaxMode_t mode, std::initializer_list<dnnshimTensor_t*> tensors) {
    if (checked_choice("mode", mode, DNNSHIM_SOFTMAX_MODE_CHANNEL) == DNNSHIM_SOFTMAX_MODE_CHANNEL)
      return;
    const dnnshimTensor_t first = **tensors.begin();
    const auto all_are = [&](dnnshimTensorFormat_t format) {
      return std::all_of(tensors.begin(), tensors.end(),
                         [&](const dnnshimTensor_t* t) { return has_dense_samples(*t, format); });
    };
    if (!all_are(DNNSHIM_TENSOR_NCHW) && !all_are(DNNSHIM_TENSOR_NHWC))
      refuse("a softmax over whole samples needs them packed, in one format in all tensors");
    for (dnnshimTensor_t* t : tensors) {
      if (!std::equal(t->dims, t->dims + t->rank, first.dims, first.dims + first.rank))
        reject("the tensors have shapes ", extents_text(first.dims, first.rank), " and ",
               extents_text(t->dims, t->rank), "; they must have one");
      int64_t cells = 1;
      for (int i = 1; i < t->rank; ++i) cells *= t->dims[i];
      *t = {t->data, t->type, 2, {t->dims[0], cells}, {t->strides[0], 1}};
    }
  }
};

}  // namespace

dnnshimStatus_t dnnshimSoftmaxForward(dnnshimHandle_t handle, dnnshimSoftmaxAlgorithm_t algo,
                                      dnnshimSoftmaxMode_t mode, const void* alpha,
                                      dnnshimTensorDescriptor_t xDesc, const void* x,
                                      const void* beta, dnnshimTensorDescriptor_t yDesc, void* y) {
  return guarded(__func__, [&] {
    SoftmaxCall call(algo, DNNSHIM_PASS_FORWARD);
    call.span(mode, {&call.set(DNNSHIM_X, xDesc, x), &call.set(DNNSHIM_Y, yDesc, y)});
    call.scale(DNNSHIM_Y, alpha, beta);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimSoftmaxBackward(dnnshimHandle_t handle, dnnshimSoftmaxAlgorithm_t algo,
                                       dnnshimSoftmaxMode_t mode, const void* alpha,
                                       dnnshimTensorDescriptor_t yDesc, const void* y,
                                       dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                       const void* beta, dnnshimTensorDescriptor_t dxDesc,
                                       void* dx) {
  return guarded(__func__, [&] {
    SoftmaxCall call(algo, DNNSHIM_PASS_DX);
    call.span(mode, {&call.set(DNNSHIM_Y, yDesc, y), &call.set(DNNSHIM_DY, dyDesc, dy),
                     &call.set(DNNSHIM_DX, dxDesc, dx)});
    call.scale(DNNSHIM_DX, alpha, beta);
    call.run(handle);
  });
}
