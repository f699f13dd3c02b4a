/// @file
/// Activations, local normalisation, dropout, the spatial transformer and region pooling, as
/// dnnshim/ops.hpp describes ops.
/// @code
/// handle.run(dnnshim::activation(x, y, DNNSHIM_ACTIVATION_GELU));
/// handle.run(dnnshim::activation(x, y, {DNNSHIM_ACTIVATION_LEAKY_RELU, 0.1}));
/// @endcode
#ifndef DNNSHIM_LAYER_OPS_HPP
#define DNNSHIM_LAYER_OPS_HPP

#include "dnnshim/ops.hpp"

namespace dnnshim {

/// An activation function and its coefficient.
struct ActivationFunction {
  /// With PyTorch's usual coefficient: a ceiling of 6, a leaky slope of 0.01, and otherwise 1.
  ActivationFunction(dnnshimActivationMode_t mode)
      : ActivationFunction(mode, mode == DNNSHIM_ACTIVATION_CLIPPED_RELU ? 6
                                 : mode == DNNSHIM_ACTIVATION_LEAKY_RELU ? 0.01
                                                                         : 1) {}
  /// With a coefficient of your own.
  ActivationFunction(dnnshimActivationMode_t mode, double coefficient)
      : c{sizeof c, mode, coefficient} {}

  dnnshimActivationParams_t c;  ///< the C struct
};

/// y = f(x).
DNNSHIM_MUST_USE inline Op activation(const Tensor& x, const Tensor& y, const ActivationFunction& f,
                                      const Options& options = Options()) {
  return Op(DNNSHIM_OP_ACTIVATION, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}},
            options)
      .params(f.c);
}
/// The gradient of activation(), from its input.
DNNSHIM_MUST_USE inline Op activation_dx(const Tensor& x, const Tensor& dy, const Tensor& dx,
                                         const ActivationFunction& f) {
  return Op(DNNSHIM_OP_ACTIVATION, DNNSHIM_PASS_DX,
            {{DNNSHIM_X, &x}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}})
      .params(f.c);
}
/// The gradient of activation(), from its output. For a forward pass that ran in place. Not for
/// SWISH and GELU, whose y does not tell their slope.
DNNSHIM_MUST_USE inline Op activation_dx_from_y(const Tensor& y, const Tensor& dy, const Tensor& dx,
                                                const ActivationFunction& f) {
  return Op(DNNSHIM_OP_ACTIVATION, DNNSHIM_PASS_DX,
            {{DNNSHIM_Y, &y}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}})
      .params(f.c);
}

/// The constants of lrn() and divnorm().
struct LrnConstants {
  /// dnnshimLrnParams_t has the formula.
  LrnConstants(Int window, double scale = 1e-4, double power = 0.75, double k = 1)
      : c{sizeof c, window.value(), scale, power, k} {}

  dnnshimLrnParams_t c;  ///< the C struct
};

/// Local response normalisation, across channels.
DNNSHIM_MUST_USE inline Op lrn(const Tensor& x, const Tensor& y, const LrnConstants& constants,
                               const Options& options = Options()) {
  return Op(DNNSHIM_OP_LRN, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}}, options)
      .params(constants.c);
}
/// The gradient of lrn().
DNNSHIM_MUST_USE inline Op lrn_dx(const Tensor& x, const Tensor& dy, const Tensor& dx,
                                  const LrnConstants& constants,
                                  const Options& options = Options()) {
  return Op(DNNSHIM_OP_LRN, DNNSHIM_PASS_DX,
            {{DNNSHIM_X, &x}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}}, options)
      .params(constants.c);
}
/// Divisive normalisation, within each channel. The means may be Tensor().
DNNSHIM_MUST_USE inline Op divnorm(const Tensor& x, const Tensor& means, const Tensor& y,
                                   const LrnConstants& constants,
                                   const Options& options = Options()) {
  return Op(DNNSHIM_OP_DIVNORM, DNNSHIM_PASS_FORWARD,
            {{DNNSHIM_X, &x}, {DNNSHIM_Z, &means}, {DNNSHIM_Y, &y}}, options)
      .params(constants.c);
}
/// The gradients of divnorm(). The means and their gradient may be Tensor().
DNNSHIM_MUST_USE inline Op divnorm_dx(const Tensor& x, const Tensor& means, const Tensor& dy,
                                      const Tensor& dx, const Tensor& dmeans,
                                      const LrnConstants& constants,
                                      const Options& options = Options()) {
  return Op(DNNSHIM_OP_DIVNORM, DNNSHIM_PASS_DX,
            {{DNNSHIM_X, &x},
             {DNNSHIM_Z, &means},
             {DNNSHIM_DY, &dy},
             {DNNSHIM_DX, &dx},
             {DNNSHIM_DZ, &dmeans}},
            options)
      .params(constants.c);
}

/// Drops elements with this probability, and scales up the rest. Give each step a new seed. In a
/// CUDA graph, add .with(DNNSHIM_SEED, counter) and change that.
DNNSHIM_MUST_USE inline Op dropout(const Tensor& x, const Tensor& y, double probability,
                                   uint64_t seed) {
  return Op(DNNSHIM_OP_DROPOUT, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &x}, {DNNSHIM_Y, &y}})
      .params(dnnshimDropoutParams_t{sizeof(dnnshimDropoutParams_t), probability, seed});
}
/// The gradient of dropout(), given the same probability and seed.
DNNSHIM_MUST_USE inline Op dropout_dx(const Tensor& dy, const Tensor& dx, double probability,
                                      uint64_t seed) {
  return Op(DNNSHIM_OP_DROPOUT, DNNSHIM_PASS_DX, {{DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}})
      .params(dnnshimDropoutParams_t{sizeof(dnnshimDropoutParams_t), probability, seed});
}

/// Makes the grid of the affine maps in theta, which is N, 2, 3. A grid in PyTorch's or cuDNN's
/// layout is Tensor(pointer, {n, 2, h, w}, DNNSHIM_TENSOR_NHWC).
DNNSHIM_MUST_USE inline Op affine_grid(const Tensor& theta, const Tensor& grid,
                                       const Options& options = Options()) {
  return Op(DNNSHIM_OP_AFFINEGRID, DNNSHIM_PASS_FORWARD, {{DNNSHIM_X, &theta}, {DNNSHIM_Y, &grid}},
            options);
}
/// The gradient of affine_grid().
DNNSHIM_MUST_USE inline Op affine_grid_dx(const Tensor& dgrid, const Tensor& dtheta,
                                          const Options& options = Options()) {
  return Op(DNNSHIM_OP_AFFINEGRID, DNNSHIM_PASS_DX, {{DNNSHIM_DY, &dgrid}, {DNNSHIM_DX, &dtheta}},
            options);
}
/// Samples x bilinearly at the grid's places, with zeros outside x.
DNNSHIM_MUST_USE inline Op grid_sample(const Tensor& x, const Tensor& grid, const Tensor& y,
                                       const Options& options = Options()) {
  return Op(DNNSHIM_OP_GRIDSAMPLE, DNNSHIM_PASS_FORWARD,
            {{DNNSHIM_X, &x}, {DNNSHIM_W, &grid}, {DNNSHIM_Y, &y}}, options);
}
/// The gradient of grid_sample() with respect to x.
DNNSHIM_MUST_USE inline Op grid_sample_dx(const Tensor& dy, const Tensor& grid, const Tensor& dx,
                                          const Options& options = Options()) {
  return Op(DNNSHIM_OP_GRIDSAMPLE, DNNSHIM_PASS_DX,
            {{DNNSHIM_DY, &dy}, {DNNSHIM_W, &grid}, {DNNSHIM_DX, &dx}}, options);
}
/// The gradient of grid_sample() with respect to the grid.
DNNSHIM_MUST_USE inline Op grid_sample_dgrid(const Tensor& x, const Tensor& grid, const Tensor& dy,
                                             const Tensor& dgrid,
                                             const Options& options = Options()) {
  return Op(DNNSHIM_OP_GRIDSAMPLE, DNNSHIM_PASS_DW,
            {{DNNSHIM_X, &x}, {DNNSHIM_W, &grid}, {DNNSHIM_DY, &dy}, {DNNSHIM_DW, &dgrid}},
            options);
}

/// Pools regions of interest. As torchvision's roi_pool: regions is K, 5 and y is K, C, H, W.
DNNSHIM_MUST_USE inline Op roi_pool(const Tensor& x, const Tensor& regions, const Tensor& y,
                                    double scale = 1, bool average = false) {
  return Op(DNNSHIM_OP_ROIPOOL, DNNSHIM_PASS_FORWARD,
            {{DNNSHIM_X, &x}, {DNNSHIM_W, &regions}, {DNNSHIM_Y, &y}})
      .params(dnnshimRoiPoolParams_t{sizeof(dnnshimRoiPoolParams_t), scale, average ? 1 : 0});
}
/// The gradient of roi_pool().
DNNSHIM_MUST_USE inline Op roi_pool_dx(const Tensor& x, const Tensor& regions, const Tensor& dy,
                                       const Tensor& dx, double scale = 1, bool average = false) {
  return Op(DNNSHIM_OP_ROIPOOL, DNNSHIM_PASS_DX,
            {{DNNSHIM_X, &x}, {DNNSHIM_W, &regions}, {DNNSHIM_DY, &dy}, {DNNSHIM_DX, &dx}})
      .params(dnnshimRoiPoolParams_t{sizeof(dnnshimRoiPoolParams_t), scale, average ? 1 : 0});
}

}  // namespace dnnshim

#endif
