// What an op has of its own. key() lists the members, which makes them part of a plan's cache key.
#pragma once

#include <array>
#include <tuple>
#include <variant>

#include "core/slot.h"

namespace dnnshim::impl {

using Axes = std::array<int64_t, kMaxSpatial>;

struct NoParams {
  static auto key() { return std::tie(); }
};

// Per spatial axis, outermost first.
struct WindowParams {
  Axes size{1, 1, 1};  // a convolution's repeats its filter's extents
  Axes stride{1, 1, 1};
  Axes dilation{1, 1, 1};
  Axes pad_before{};
  Axes pad_after{};

  // The cells that one window stretches over.
  int64_t reach(int axis) const { return (size[axis] - 1) * dilation[axis] + 1; }
  auto key() const { return std::tie(size, stride, dilation, pad_before, pad_after); }
};

struct ConvParams : WindowParams {
  Axes outpad{};
  int64_t groups = 1;
  bool flip = false;

  auto key() const { return std::tuple_cat(WindowParams::key(), std::tie(outpad, groups, flip)); }
};

struct PoolParams : WindowParams {
  bool ceil = false;
  bool any_output = false;  // there are as many windows as y has cells, as in cuDNN
  bool count_pad = false;
  bool skip_nan = false;

  auto key() const {
    return std::tuple_cat(WindowParams::key(), std::tie(ceil, any_output, count_pad, skip_nan));
  }
};

struct BatchNormParams {
  bool per_activation = false;
  // In dx, though not in dscale, x is centred on the batch's mean and not on the given one.
  bool batch_centre = false;
  bool frozen = false;  // the gradient of inference, whose statistics do not depend on x
  bool across = false;  // the batch goes on in other processes

  auto key() const { return std::tie(per_activation, batch_centre, frozen, across); }
};

struct CopyParams {
  Function function = Function::identity;

  auto key() const { return std::tie(function); }
};

struct SoftmaxParams {
  int64_t axis = 1;

  auto key() const { return std::tie(axis); }
};

struct ActivationParams {
  Nonlinearity function = Nonlinearity::sigmoid;
  double coefficient = 0;
  bool skip_nan = false;

  auto key() const { return std::tie(function, coefficient, skip_nan); }
};

// y = x * (k + scale * the window's mean of squares) ^ -power
struct LrnParams {
  std::array<int64_t, kMaxRank> size{1, 1, 1, 1, 1};  // along each axis of the data
  double scale = 1e-4, power = 0.75, k = 1;
  bool flip = false;  // an even window has its odd cell ahead of the centre, and not behind

  int64_t behind(int axis) const { return (size[axis] - (flip ? 1 : 0)) / 2; }
  auto key() const { return std::tie(size, scale, power, k, flip); }
};

struct GridParams {
  bool align_corners = false;
  bool unit_at_start = false;  // an axis of one cell has the coordinate -1, as in cuDNN, and not 0

  auto key() const { return std::tie(align_corners, unit_at_start); }
};

struct ElementwiseParams {
  Arithmetic function = Arithmetic::add;
  bool skip_nan = false;

  bool is_binary() const { return function < Arithmetic::sqrt; }
  auto key() const { return std::tie(function, skip_nan); }
};

struct ReduceParams {
  Reducer function = Reducer::sum;
  bool skip_nan = false;

  bool picks() const { return function >= Reducer::min && function <= Reducer::amax; }
  auto key() const { return std::tie(function, skip_nan); }
};

struct RoiParams {
  double scale = 1;  // from the regions' coordinates to cells
  bool average = false;

  auto key() const { return std::tie(scale, average); }
};

struct TallyParams {
  int64_t count = 0;  // this process's values in each channel

  auto key() const { return std::tie(count); }
};

using Parameters = std::variant<NoParams, WindowParams, ConvParams, PoolParams, BatchNormParams,
                                CopyParams, SoftmaxParams, ActivationParams, LrnParams, GridParams,
                                ElementwiseParams, ReduceParams, RoiParams, TallyParams>;

// A Problem's parameters. These throw if it is of another op.
template <class P>
auto& conv_of(P& problem) {
  return std::get<ConvParams>(problem.params);
}
template <class P>
auto& pool_of(P& problem) {
  return std::get<PoolParams>(problem.params);
}
template <class P>
auto& batchnorm_of(P& problem) {
  return std::get<BatchNormParams>(problem.params);
}
template <class P>
auto& copy_of(P& problem) {
  return std::get<CopyParams>(problem.params);
}
template <class P>
auto& softmax_of(P& problem) {
  return std::get<SoftmaxParams>(problem.params);
}
template <class P>
auto& activation_of(P& problem) {
  return std::get<ActivationParams>(problem.params);
}
template <class P>
auto& lrn_of(P& problem) {
  return std::get<LrnParams>(problem.params);
}
template <class P>
auto& grid_of(P& problem) {
  return std::get<GridParams>(problem.params);
}
template <class P>
auto& elementwise_of(P& problem) {
  return std::get<ElementwiseParams>(problem.params);
}
template <class P>
auto& reduce_of(P& problem) {
  return std::get<ReduceParams>(problem.params);
}
template <class P>
auto& roi_of(P& problem) {
  return std::get<RoiParams>(problem.params);
}
template <class P>
auto window_of(P& problem) -> decltype(std::get<WindowParams>(problem.params)) {
  if (auto* conv = std::get_if<ConvParams>(&problem.params)) return *conv;
  if (auto* pool = std::get_if<PoolParams>(&problem.params)) return *pool;
  return std::get<WindowParams>(problem.params);
}

}  // namespace dnnshim::impl
