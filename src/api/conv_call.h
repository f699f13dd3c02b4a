#pragma once

#include "api/layer_descriptors.h"

namespace dnnshim::impl {

// The descriptors of one pass. x, w and y stand for their gradients too.
struct ConvShapes {
  Pass pass;
  const dnnshimTensorStruct* x;
  const dnnshimFilterStruct* w;
  const dnnshimTensorStruct* y;
  const dnnshimConvolutionStruct* convolution;
};

// Null in a query, which plans for aligned tensors.
struct ConvData {
  const void *x = nullptr, *w = nullptr, *y = nullptr;
};

// A convolution in cuDNN's terms, from the wrappers or the drop-in.
class ConvCall : public WrappedOp {
 public:
  explicit ConvCall(const ConvShapes& s, const ConvData& data = {})
      : WrappedOp(DNNSHIM_OP_CONV, static_cast<dnnshimPass_t>(s.pass)),
        x(set(s.pass == Pass::dx ? DNNSHIM_DX : DNNSHIM_X, s.x, data.x)),
        w(set(s.pass == Pass::dw ? DNNSHIM_DW : DNNSHIM_W, s.w, data.w)),
        y(set(y_operand(), s.y, data.y)) {
    need(s.convolution, "the convolution descriptor").apply(x.rank, op);
    // The one overlap that cuDNN refuses.
    if (s.pass == Pass::fwd) aliasable.reset(kX);
  }

  void scale(const void* alpha, const void* beta) { WrappedOp::scale(y_operand(), alpha, beta); }
  // After scale(). Of the activations only ReLU is fused, so activate() must follow the run.
  void fuse(const dnnshimTensorStruct* zDesc, const void* z, const dnnshimTensorStruct* biasDesc,
            const void* bias, const dnnshimActivationStruct& activation) {
    set(DNNSHIM_B, biasDesc, bias);
    if (op.beta != 0 && z != y.data) set(DNNSHIM_Z, zDesc, z);
    if (activation.mode == DNNSHIM_ACTIVATION_RELU) op.flags |= DNNSHIM_FLAG_RELU;
  }
  static void activate(dnnshimHandle_t handle, const dnnshimActivationStruct* activation,
                       const dnnshimTensorStruct* yDesc, void* y) {
    if (activation->mode == DNNSHIM_ACTIVATION_RELU ||
        activation->mode == DNNSHIM_ACTIVATION_IDENTITY)
      return;
    WrappedOp call(DNNSHIM_OP_ACTIVATION, DNNSHIM_PASS_FORWARD);
    const dnnshimActivationParams_t params = activation->params();
    call.op.params = &params;
    for (const dnnshimOperand_t operand : {DNNSHIM_X, DNNSHIM_Y}) call.set(operand, yDesc, y);
    call.skip_nan(activation->nan);
    call.run(handle);
  }

  const dnnshimTensor_t &x, &w, &y;

 private:
  dnnshimOperand_t y_operand() const {
    return op.pass == DNNSHIM_PASS_FORWARD ? DNNSHIM_Y : DNNSHIM_DY;
  }
};

}  // namespace dnnshim::impl
