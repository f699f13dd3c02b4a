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

  auto key() const { return std::tie(per_activation, batch_centre); }
};

struct CopyParams {
  Function function = Function::identity;

  auto key() const { return std::tie(function); }
};

struct SoftmaxParams {
  int64_t axis = 1;

  auto key() const { return std::tie(axis); }
};

using Parameters = std::variant<NoParams, WindowParams, ConvParams, PoolParams, BatchNormParams,
                                CopyParams, SoftmaxParams>;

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
auto window_of(P& problem) -> decltype(std::get<WindowParams>(problem.params)) {
  if (auto* conv = std::get_if<ConvParams>(&problem.params)) return *conv;
  if (auto* pool = std::get_if<PoolParams>(&problem.params)) return *pool;
  return std::get<WindowParams>(problem.params);
}

}  // namespace dnnshim::impl
