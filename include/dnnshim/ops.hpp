/// @file
/// Describing ops. Nothing here computes: hand the result to Handle::run or to a Plan.
/// @code
/// handle.run(dnnshim::conv(x, w, y, dnnshim::Options().stride(2).pad(1)).bias(b).relu());
/// @endcode
/// Inputs come first, then outputs. dnnshim/ops.h gives the meaning of each tensor and option.
#ifndef DNNSHIM_OPS_HPP
#define DNNSHIM_OPS_HPP

#include "dnnshim/tensor.hpp"

#if defined(__GNUC__)
#define DNNSHIM_MUST_USE __attribute__((warn_unused_result))
#else
#define DNNSHIM_MUST_USE
#endif

// Release 0.1.0's Op was smaller. With another name for the linker, code built on each keeps to its
// own inline functions.
#if defined(__GNUC__)
#define DNNSHIM_OP_TAG __attribute__((abi_tag("params")))
#else
#define DNNSHIM_OP_TAG
#endif

namespace dnnshim {

/// What the passes of one layer have in common. A per-axis value is one number or one per axis.
class Options {
 public:
  /// Pooling's window. A convolution takes its own from w.
  Options& window(const Dims& values) { return set(window_, values); }
  /// The step between windows: 1 by default, and for pooling the window.
  Options& stride(const Dims& values) { return set(stride_, values); }
  /// The step between a window's cells.
  Options& dilation(const Dims& values) { return set(dilation_, values); }
  /// The same padding at both ends of an axis.
  Options& pad(const Dims& both_ends) { return pad_ends(both_ends, both_ends); }
  /// Different padding at the two ends.
  Options& pad_ends(const Dims& before, const Dims& after) {
    return flag(DNNSHIM_FLAG_PAD_SAME, false).set(pad_before_, before).set(pad_after_, after);
  }
  /// Pads so that the output is input / stride, rounded up, or input * stride for deconv.
  Options& pad_same() { return flag(DNNSHIM_FLAG_PAD_SAME, true); }
  /// Cells added at the end of a deconv's output.
  Options& output_pad(const Dims& values) { return set(output_pad_, values); }
  /// The number of groups of a convolution.
  Options& groups(Int count) { return set(groups_, count.value()); }
  /// True convolution, not cross-correlation; or a mirrored normalisation window.
  Options& flip(bool on = true) { return flag(DNNSHIM_FLAG_FLIP, on); }
  /// A float convolution may round its inputs to TF32.
  Options& tf32(bool on = true) { return flag(DNNSHIM_FLAG_TF32, on); }
  /// Pooling rounds the output's extents up.
  Options& ceil(bool on = true) { return flag(DNNSHIM_FLAG_CEIL, on); }
  /// An average's divisor counts the padding.
  Options& count_pad(bool on = true) { return flag(DNNSHIM_FLAG_COUNT_PAD, on); }
  /// A minimum or a maximum ignores NaN, as does a ReLU activation.
  Options& skip_nan(bool on = true) { return flag(DNNSHIM_FLAG_SKIP_NAN, on); }
  /// Batch norm has statistics for each cell, not for each channel.
  Options& per_activation(bool on = true) { return flag(DNNSHIM_FLAG_PER_ACTIVATION, on); }
  /// Batch norm's backward pass is the gradient of inference.
  Options& frozen(bool on = true) { return flag(DNNSHIM_FLAG_FROZEN, on); }
  /// A grid's -1 and 1 are cells' centres, not their edges.
  Options& align_corners(bool on = true) { return flag(DNNSHIM_FLAG_ALIGN_CORNERS, on); }
  /// What batch norm adds to the variance; 1e-5 by default.
  Options& epsilon(double value) { return set(epsilon_, value); }
  /// The batch's weight in the running statistics; 0.1 by default.
  Options& momentum(double value) { return set(momentum_, value); }

  /// Writes the options into a C op whose tensors have this rank.
  void apply(int rank, dnnshimOp_t& op) const {
    op.flags |= flags_;
    op.groups = groups_;
    op.epsilon = epsilon_;
    op.momentum = momentum_;
    const int axes = rank - 2;
    if (axes < 1 || axes > DNNSHIM_MAX_SPATIAL) return;
    if (window_.size() > 0) window_.spread(axes, op.window, "window");
    if (stride_.size() > 0) stride_.spread(axes, op.stride, "stride");
    if (dilation_.size() > 0) dilation_.spread(axes, op.dilation, "dilation");
    if (pad_before_.size() > 0) pad_before_.spread(axes, op.padBefore, "pad");
    if (pad_after_.size() > 0) pad_after_.spread(axes, op.padAfter, "pad");
    if (output_pad_.size() > 0) output_pad_.spread(axes, op.outputPad, "output_pad");
  }

 private:
  template <class T>
  Options& set(T& member, const T& value) {
    member = value;
    return *this;
  }
  Options& flag(uint64_t bit, bool on) { return set(flags_, on ? flags_ | bit : flags_ & ~bit); }

  Dims window_, stride_, dilation_, pad_before_, pad_after_, output_pad_;
  int64_t groups_ = 1;
  uint64_t flags_ = 0;
  double epsilon_ = 1e-5;
  double momentum_ = 0.1;
};

/// One pass of an op, with its tensors.
class DNNSHIM_OP_TAG Op {
 public:
  /// Tensors, each with its place in the op.
  using Operands = std::initializer_list<std::pair<dnnshimOperand_t, const Tensor*>>;

  /// Any pass of any op. Functions such as conv() are the usual way to make one.
  Op(dnnshimOpKind_t kind, dnnshimPass_t pass, Operands operands,
     const Options& options = Options()) {
    dnnshimInitOp(&op_, kind, pass);
    for (const auto& operand : operands) with(operand.first, *operand.second);
    if (operands.size() > 0) options.apply(operands.begin()->second->rank(), op_);
  }

  /// Adds or replaces a tensor.
  Op& with(dnnshimOperand_t operand, const Tensor& tensor) & {
    const auto index = static_cast<unsigned>(operand);
    if (index >= DNNSHIM_MAX_OPERANDS) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM, "operand " + std::to_string(index) + " is unknown");
    }
    tensors_[index] = tensor;
    return *this;
  }
  /// Keeps a copy of the op's own struct of parameters.
  template <class Params>
  Op& params(const Params& values) & {
    static_assert(sizeof values <= sizeof params_, "this is not a struct of parameters");
    memcpy(params_, &values, sizeof values);
    has_params_ = true;
    return *this;
  }
  /// The output becomes alpha * result + beta * output.
  Op& blend(double alpha, double beta) & {
    op_.alpha = alpha;
    op_.beta = beta;
    return *this;
  }
  /// As blend(), for batch norm's dscale and dshift.
  Op& blend_params(double alpha, double beta) & {
    op_.paramAlpha = alpha;
    op_.paramBeta = beta;
    return *this;
  }
  /// A convolution adds b, which has a value for each output channel.
  Op& bias(const Tensor& b) & { return with(DNNSHIM_B, b); }
  /// Ends a forward conv, deconv, batch norm or bias with a ReLU.
  Op& relu() & {
    op_.flags |= DNNSHIM_FLAG_RELU;
    return *this;
  }
  /// A convolution adds factor * z before its bias. The factor is the beta of blend().
  Op& residual(const Tensor& z, double factor = 1) & {
    return with(DNNSHIM_Z, z).blend(op_.alpha, factor);
  }
  /// Batch norm's batch is spread over the processes of this all-reduce.
  Op& across(const dnnshimAllReduce_t& all_reduce) & {
    return params(dnnshimBatchNormParams_t{sizeof(dnnshimBatchNormParams_t), all_reduce});
  }
  /// The batch's statistics. Training writes them, and the backward pass uses them in place of
  /// recomputing them.
  Op& saved(const Tensor& mean, const Tensor& invstd) & {
    return with(DNNSHIM_MEAN, mean).with(DNNSHIM_INVSTD, invstd);
  }
  /// The running statistics, which training updates.
  Op& running(const Tensor& mean, const Tensor& var) & {
    return with(DNNSHIM_RUNNING_MEAN, mean).with(DNNSHIM_RUNNING_VAR, var);
  }

  /// As with(), on a temporary, which does nothing unless it is run.
  DNNSHIM_MUST_USE Op with(dnnshimOperand_t operand, const Tensor& tensor) && {
    return with(operand, tensor);
  }
  /// As params(), on a temporary.
  template <class Params>
  DNNSHIM_MUST_USE Op params(const Params& values) && {
    return params(values);
  }
  /// As blend(), on a temporary.
  DNNSHIM_MUST_USE Op blend(double alpha, double beta) && { return blend(alpha, beta); }
  /// As blend_params(), on a temporary.
  DNNSHIM_MUST_USE Op blend_params(double alpha, double beta) && {
    return blend_params(alpha, beta);
  }
  /// As bias(), on a temporary.
  DNNSHIM_MUST_USE Op bias(const Tensor& b) && { return bias(b); }
  /// As relu(), on a temporary.
  DNNSHIM_MUST_USE Op relu() && { return relu(); }
  /// As residual(), on a temporary.
  DNNSHIM_MUST_USE Op residual(const Tensor& z, double factor = 1) && {
    return residual(z, factor);
  }
  /// As across(), on a temporary.
  DNNSHIM_MUST_USE Op across(const dnnshimAllReduce_t& all_reduce) && { return across(all_reduce); }
  /// As saved(), on a temporary.
  DNNSHIM_MUST_USE Op saved(const Tensor& mean, const Tensor& invstd) && {
    return saved(mean, invstd);
  }
  /// As running(), on a temporary.
  DNNSHIM_MUST_USE Op running(const Tensor& mean, const Tensor& var) && {
    return running(mean, var);
  }

  /// The C struct, which points into this object.
  dnnshimOp_t c() const {
    dnnshimOp_t op = op_;
    if (has_params_) op.params = params_;
    for (int i = 0; i < DNNSHIM_MAX_OPERANDS; ++i) {
      if (tensors_[i].rank() != 0 || tensors_[i].data() != nullptr)
        op.tensors[i] = &tensors_[i].c();
    }
    return op;
  }

 private:
  dnnshimOp_t op_;
  Tensor tensors_[DNNSHIM_MAX_OPERANDS];
  int64_t params_[24] = {};
  bool has_params_ = false;
};

/// Convolution. w is K, C / groups, then the window.
DNNSHIM_MUST_USE inline Op conv(const Tensor& x, const Tensor& w, const Tensor& y,
                                const Options& options = Options()) {
  return Op(DNNSHIM_OP_CONV, DNNSHIM_PASS_FORWARD,
            {{DNNSHIM_X, &x}, {DNNSHIM_W, &w}, {DNNSHIM_Y, &y}}, options);
}
/// The gradient of conv() with respect to x.
DNNSHIM_MUST_USE inline Op conv_dx(const Tensor& dy, const Tensor& w, const Tensor& dx,
                                   const Options& options = Options()) {
  return Op(DNNSHIM_OP_CONV, DNNSHIM_PASS_DX,
            {{DNNSHIM_DY, &dy}, {DNNSHIM_W, &w}, {DNNSHIM_DX, &dx}}, options);
}
/// The gradient of conv() with respect to w.
DNNSHIM_MUST_USE inline Op conv_dw(const Tensor& x, const Tensor& dy, const Tensor& dw,
                                   const Options& options = Options()) {
  return Op(DNNSHIM_OP_CONV, DNNSHIM_PASS_DW,
            {{DNNSHIM_X, &x}, {DNNSHIM_DY, &dy}, {DNNSHIM_DW, &dw}}, options);
}

/// Transposed convolution. w is C, K / groups, then the window.
DNNSHIM_MUST_USE inline Op deconv(const Tensor& x, const Tensor& w, const Tensor& y,
                                  const Options& options = Options()) {
  return Op(DNNSHIM_OP_DECONV, DNNSHIM_PASS_FORWARD,
            {{DNNSHIM_X, &x}, {DNNSHIM_W, &w}, {DNNSHIM_Y, &y}}, options);
}
/// The gradient of deconv() with respect to x.
DNNSHIM_MUST_USE inline Op deconv_dx(const Tensor& dy, const Tensor& w, const Tensor& dx,
                                     const Options& options = Options()) {
  return Op(DNNSHIM_OP_DECONV, DNNSHIM_PASS_DX,
            {{DNNSHIM_DY, &dy}, {DNNSHIM_W, &w}, {DNNSHIM_DX, &dx}}, options);
}
/// The gradient of deconv() with respect to w.
DNNSHIM_MUST_USE inline Op deconv_dw(const Tensor& x, const Tensor& dy, const Tensor& dw,
                                     const Options& options = Options()) {
  return Op(DNNSHIM_OP_DECONV, DNNSHIM_PASS_DW,
            {{DNNSHIM_X, &x}, {DNNSHIM_DY, &dy}, {DNNSHIM_DW, &dw}}, options);
}

/// Average pooling.
DNNSHIM_MUST_USE inline Op avgpool(const Tensor& x, const Tensor& y, const Options& options) {
  return Op(DNNSHIM_OP_AVGPOOL, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}}, options);
}
/// The gradient of avgpool().
DNNSHIM_MUST_USE inline Op avgpool_dx(const Tensor& dy, const Tensor& dx, const Options& options) {
  return Op(DNNSHIM_OP_AVGPOOL, DNNSHIM_PASS_DX, {{DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}}, options);
}
/// Max pooling.
DNNSHIM_MUST_USE inline Op maxpool(const Tensor& x, const Tensor& y, const Options& options) {
  return Op(DNNSHIM_OP_MAXPOOL, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}}, options);
}
/// The gradient of maxpool(). It finds the maxima in x again, and the first of equal ones takes it.
DNNSHIM_MUST_USE inline Op maxpool_dx(const Tensor& x, const Tensor& dy, const Tensor& dx,
                                      const Options& options) {
  return Op(DNNSHIM_OP_MAXPOOL, DNNSHIM_PASS_DX,
            {{DNNSHIM_X, &x}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}}, options);
}

/// Batch norm with the given statistics. scale and shift may be Tensor().
DNNSHIM_MUST_USE inline Op batchnorm_infer(const Tensor& x, const Tensor& scale,
                                           const Tensor& shift, const Tensor& mean,
                                           const Tensor& var, const Tensor& y,
                                           const Options& options = Options()) {
  return Op(DNNSHIM_OP_BATCHNORM, DNNSHIM_PASS_INFERENCE,
            {{DNNSHIM_X, &x},
             {DNNSHIM_SCALE, &scale},
             {DNNSHIM_SHIFT, &shift},
             {DNNSHIM_MEAN, &mean},
             {DNNSHIM_VAR, &var},
             {DNNSHIM_Y, &y}},
            options);
}
/// Batch norm with the batch's own statistics. scale and shift may be Tensor().
DNNSHIM_MUST_USE inline Op batchnorm_train(const Tensor& x, const Tensor& scale,
                                           const Tensor& shift, const Tensor& y,
                                           const Options& options = Options()) {
  return Op(DNNSHIM_OP_BATCHNORM, DNNSHIM_PASS_TRAINING,
            {{DNNSHIM_X, &x}, {DNNSHIM_SCALE, &scale}, {DNNSHIM_SHIFT, &shift}, {DNNSHIM_Y, &y}},
            options);
}
/// The gradients of batchnorm_train(). scale, dscale and dshift may be Tensor().
DNNSHIM_MUST_USE inline Op batchnorm_backward(const Tensor& x, const Tensor& dy,
                                              const Tensor& scale, const Tensor& dx,
                                              const Tensor& dscale, const Tensor& dshift,
                                              const Options& options = Options()) {
  return Op(DNNSHIM_OP_BATCHNORM, DNNSHIM_PASS_BACKWARD,
            {{DNNSHIM_X, &x},
             {DNNSHIM_DY, &dy},
             {DNNSHIM_SCALE, &scale},
             {DNNSHIM_DX, &dx},
             {DNNSHIM_DSCALE, &dscale},
             {DNNSHIM_DSHIFT, &dshift}},
            options);
}

/// The gradients of batchnorm_infer(). scale, dscale and dshift may be Tensor().
DNNSHIM_MUST_USE inline Op batchnorm_frozen_backward(const Tensor& x, const Tensor& dy,
                                                     const Tensor& scale, const Tensor& mean,
                                                     const Tensor& var, const Tensor& dx,
                                                     const Tensor& dscale, const Tensor& dshift,
                                                     Options options = Options()) {
  return batchnorm_backward(x, dy, scale, dx, dscale, dshift, options.frozen())
      .with(DNNSHIM_MEAN, mean)
      .with(DNNSHIM_VAR, var);
}

/// Adds b, which has a value for each channel.
DNNSHIM_MUST_USE inline Op bias(const Tensor& x, const Tensor& b, const Tensor& y) {
  return Op(DNNSHIM_OP_BIAS, DNNSHIM_PASS_FORWARD,
            {{DNNSHIM_X, &x}, {DNNSHIM_B, &b}, {DNNSHIM_Y, &y}});
}
/// The gradient of a bias: dy summed over every axis but the channels.
DNNSHIM_MUST_USE inline Op bias_db(const Tensor& dy, const Tensor& db) {
  return Op(DNNSHIM_OP_BIAS, DNNSHIM_PASS_DB, {{DNNSHIM_DY, &dy}, {DNNSHIM_DB, &db}});
}

/// y = max(x, 0).
DNNSHIM_MUST_USE inline Op relu(const Tensor& x, const Tensor& y) {
  return Op(DNNSHIM_OP_RELU, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}});
}
/// The gradient of relu(). x is the ReLU's input or its output, so this also serves a fused one.
DNNSHIM_MUST_USE inline Op relu_dx(const Tensor& x, const Tensor& dy, const Tensor& dx) {
  return Op(DNNSHIM_OP_RELU, DNNSHIM_PASS_DX,
            {{DNNSHIM_X, &x}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}});
}

/// Copies between any two layouts and types. With blend(-rate, 1) it is a step of gradient descent.
DNNSHIM_MUST_USE inline Op copy(const Tensor& x, const Tensor& y) {
  return Op(DNNSHIM_OP_COPY, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}});
}

/// Softmax along an axis, of which -1 is the last.
DNNSHIM_MUST_USE inline Op softmax(const Tensor& x, const Tensor& y, Int axis) {
  return Op(DNNSHIM_OP_SOFTMAX, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}})
      .params(dnnshimSoftmaxParams_t{sizeof(dnnshimSoftmaxParams_t), axis.value()});
}
/// The gradient of softmax(), from the y of that pass.
DNNSHIM_MUST_USE inline Op softmax_dx(const Tensor& y, const Tensor& dy, const Tensor& dx,
                                      Int axis) {
  return Op(DNNSHIM_OP_SOFTMAX, DNNSHIM_PASS_DX,
            {{DNNSHIM_Y, &y}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}})
      .params(dnnshimSoftmaxParams_t{sizeof(dnnshimSoftmaxParams_t), axis.value()});
}
/// The logarithm of softmax().
DNNSHIM_MUST_USE inline Op logsoftmax(const Tensor& x, const Tensor& y, Int axis) {
  return Op(DNNSHIM_OP_LOGSOFTMAX, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}})
      .params(dnnshimSoftmaxParams_t{sizeof(dnnshimSoftmaxParams_t), axis.value()});
}
/// The gradient of logsoftmax(), from the y of that pass.
DNNSHIM_MUST_USE inline Op logsoftmax_dx(const Tensor& y, const Tensor& dy, const Tensor& dx,
                                         Int axis) {
  return Op(DNNSHIM_OP_LOGSOFTMAX, DNNSHIM_PASS_DX,
            {{DNNSHIM_Y, &y}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}})
      .params(dnnshimSoftmaxParams_t{sizeof(dnnshimSoftmaxParams_t), axis.value()});
}

/// The extents of y. For pooling, w is Tensor().
inline Dims output_dims(dnnshimOpKind_t kind, const Tensor& x, const Tensor& w,
                        const Options& options = Options()) {
  const Op op(kind, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_W, &w}}, options);
  const dnnshimOp_t described = op.c();
  int64_t dims[DNNSHIM_DIM_MAX];
  check(dnnshimGetOutputDims(&described, dims));
  return Dims(dims, dims + x.rank());
}

}  // namespace dnnshim

#endif
