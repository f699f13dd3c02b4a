/// @file
/// Filling, arithmetic and reductions, as dnnshim/ops.hpp describes ops.
/// @code
/// handle.run(dnnshim::elementwise(w, dw, w, {DNNSHIM_OP_TENSOR_ADD, 1, -rate}));
/// handle.run(dnnshim::reduce(x, best, DNNSHIM_REDUCE_TENSOR_MAX).with(DNNSHIM_INDICES, where));
/// @endcode
#ifndef DNNSHIM_TENSOR_OPS_HPP
#define DNNSHIM_TENSOR_OPS_HPP

#include "dnnshim/ops.hpp"

namespace dnnshim {

/// Sets every element of y.
DNNSHIM_MUST_USE inline Op fill(const Tensor& y, double value) {
  return Op(DNNSHIM_OP_FILL, DNNSHIM_PASS_FORWARD, {{DNNSHIM_Y, &y}}).blend(value, 0);
}
/// Multiplies y in place.
DNNSHIM_MUST_USE inline Op scale(const Tensor& y, double factor) {
  return fill(y, 0).blend(0, factor);
}

/// What elementwise() computes.
struct ElementwiseFunction {
  /// function(x_gain * x, z_gain * z).
  ElementwiseFunction(dnnshimOpTensorOp_t function, double x_gain = 1, double z_gain = 1)
      : c{sizeof c, function, x_gain, z_gain} {}

  dnnshimElementwiseParams_t c;  ///< the C struct
};

/// y = f(x, z), where inputs repeat along their axes of extent 1. z is Tensor() for a function of
/// one input.
DNNSHIM_MUST_USE inline Op elementwise(const Tensor& x, const Tensor& z, const Tensor& y,
                                       const ElementwiseFunction& f,
                                       const Options& options = Options()) {
  return Op(DNNSHIM_OP_ELEMENTWISE, DNNSHIM_PASS_FORWARD,
            {{DNNSHIM_X, &x}, {DNNSHIM_Z, &z}, {DNNSHIM_Y, &y}}, options)
      .params(f.c);
}
/// The gradient of elementwise(). dx has x's shape. For z's gradient, exchange x and z, and their
/// gains.
DNNSHIM_MUST_USE inline Op elementwise_dx(const Tensor& x, const Tensor& z, const Tensor& dy,
                                          const Tensor& dx, const ElementwiseFunction& f,
                                          const Options& options = Options()) {
  return Op(DNNSHIM_OP_ELEMENTWISE, DNNSHIM_PASS_DX,
            {{DNNSHIM_X, &x}, {DNNSHIM_Z, &z}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}}, options)
      .params(f.c);
}

/// Reduces x. y has x's extents, with 1 on the axes to reduce.
DNNSHIM_MUST_USE inline Op reduce(const Tensor& x, const Tensor& y, dnnshimReduceTensorOp_t f,
                                  const Options& options = Options()) {
  return Op(DNNSHIM_OP_REDUCE, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}}, options)
      .params(dnnshimReduceParams_t{sizeof(dnnshimReduceParams_t), f});
}
/// The gradient of reduce(). For ADD and AVG, x may be Tensor(). The first of equal extremes takes
/// the gradient.
DNNSHIM_MUST_USE inline Op reduce_dx(const Tensor& x, const Tensor& dy, const Tensor& dx,
                                     dnnshimReduceTensorOp_t f,
                                     const Options& options = Options()) {
  return Op(DNNSHIM_OP_REDUCE, DNNSHIM_PASS_DX,
            {{DNNSHIM_X, &x}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}}, options)
      .params(dnnshimReduceParams_t{sizeof(dnnshimReduceParams_t), f});
}

}  // namespace dnnshim

#endif
