// The functions of one element, for the plain and the tuned kernels.
#pragma once

#include "core/random_bits.h"
#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

template <class Real>
DNNSHIM_SHARED Real sigmoid(Real x) {
  return 1 / (1 + exp(-x));
}

// The share of a normal distribution that is below x.
template <class Real>
DNNSHIM_SHARED Real normal_share(Real x) {
  return Real(0.5) * (1 + erf(x * Real(0.70710678118654752)));
}

template <class Real>
DNNSHIM_SHARED Real activate(Nonlinearity f, bool skip_nan, Real c, Real x) {
  const Real positive = (skip_nan ? x > 0 : !(x <= 0)) ? x : 0;
  switch (f) {
    case Nonlinearity::sigmoid: return sigmoid(x);
    case Nonlinearity::relu: return positive;
    case Nonlinearity::tanh: return tanh(x);
    case Nonlinearity::clipped: return positive > c ? c : positive;
    case Nonlinearity::elu: return x > 0 ? x : c * expm1(x);
    case Nonlinearity::silu: return x * sigmoid(c * x);
    case Nonlinearity::leaky: return x > 0 ? x : c * x;
    case Nonlinearity::gelu: return x * normal_share(x);
    case Nonlinearity::identity: break;
  }
  return x;
}

// `v` is the activation's input or, with `is_output`, its output.
template <class Real>
DNNSHIM_SHARED Real activation_gradient(Nonlinearity f, bool is_output, Real c, Real v, Real dy) {
  switch (f) {
    case Nonlinearity::sigmoid: v = is_output ? v : sigmoid(v); return dy * v * (1 - v);
    case Nonlinearity::relu: return v <= 0 ? 0 : dy;
    case Nonlinearity::tanh: v = is_output ? v : tanh(v); return dy * (1 - v * v);
    case Nonlinearity::clipped: return v <= 0 || v >= c ? 0 : dy;
    case Nonlinearity::elu: return v > 0 ? dy : dy * (is_output ? v + c : c * exp(v));
    case Nonlinearity::silu: {
      const Real s = sigmoid(c * v);
      return dy * s * (1 + c * v * (1 - s));
    }
    case Nonlinearity::leaky: return v > 0 ? dy : c * dy;
    case Nonlinearity::gelu:
      return dy * (normal_share(v) + v * Real(0.39894228040143268) * exp(v * v * Real(-0.5)));
    case Nonlinearity::identity: break;
  }
  return dy;
}

// Whether a minimum or a maximum is x, given whether x is beyond z in that direction.
template <class Real>
DNNSHIM_SHARED bool is_picked(bool beyond, bool skip_nan, Real x, Real z) {
  return beyond || std::isnan(skip_nan ? z : x);
}

template <class Real>
DNNSHIM_SHARED Real calculate(Arithmetic f, bool skip_nan, Real x, Real z) {
  switch (f) {
    case Arithmetic::add: return x + z;
    case Arithmetic::mul: return x * z;
    case Arithmetic::min: return is_picked(x < z, skip_nan, x, z) ? x : z;
    case Arithmetic::max: return is_picked(x > z, skip_nan, x, z) ? x : z;
    case Arithmetic::sqrt: return sqrt(x);
    case Arithmetic::complement: break;
  }
  return 1 - x;
}

// With respect to x. Equals share the gradient of a minimum or a maximum.
DNNSHIM_SHARED double arithmetic_gradient(Arithmetic f, bool skip_nan, double x, double z,
                                          double dy) {
  switch (f) {
    case Arithmetic::add: return dy;
    case Arithmetic::mul: return dy * z;
    case Arithmetic::min: return x == z ? dy / 2 : is_picked(x < z, skip_nan, x, z) ? dy : 0;
    case Arithmetic::max: return x == z ? dy / 2 : is_picked(x > z, skip_nan, x, z) ? dy : 0;
    case Arithmetic::sqrt: return dy / (2 * sqrt(x));
    case Arithmetic::complement: break;
  }
  return -dy;
}

// Mixed, so that neighbouring seeds give unrelated masks.
DNNSHIM_SHARED uint64_t dropout_key(const Elementary& f, const View& seed) {
  const int64_t more = seed.data != nullptr ? load_integer(seed.data, seed.type, 0) : 0;
  return random_bits(random_bits(f.seed, 1), uint64_t(more));
}

// `number` counts the elements in the order of their axes, whatever the layout.
DNNSHIM_SHARED bool is_dropped(const Elementary& f, uint64_t key, int64_t number) {
  return random_bits(key, uint64_t(number)) >> 32 < f.threshold;
}

}  // namespace impl
}  // namespace dnnshim
