// One convolution, depthwise convolution or deconvolution, on libnd4j's weights.
#pragma once

#include "api/nd4j/window.h"

namespace dnnshim::impl::nd4j {

// Where the weights keep their axes. conv2d's wFormat 1 is `outer`, `inner`, window.
struct WeightAxes {
  WeightAxes(const Array& w, int spatial, int64_t w_format);

  int64_t format;
  int outer;  // the output channels; depthwise's multiplier; a deconvolution's input channels
  int inner;  // the input channels; a deconvolution's output channels
  int window;
  Shape window_extents;
};

class FilterLayer {
 public:
  // Rejects weights, or a bias, that do not fit. `b` may be null.
  FilterLayer(Kind kind, Window sweeps, const Array& w, WeightAxes axes, const Array* b);

  Shape output_shape() const { return window.output_shape(output_channels()); }

  void forward(Builder& builder, const Value& x, const Value& y) const;
  void data_gradient(Builder& builder, const Value& dy, const Value& dx) const;
  // `db` is for a layer with a bias.
  void weight_gradients(Builder& builder, const Value& x, const Value& dy, const Array& dw,
                        const Array& db) const;

  const Window window;

 private:
  int64_t output_channels() const;
  Grouping filter() const;
  Grouping per_channel(const Array& vector) const;
  Call pass(Pass which, const Value& x, const Value& w, const Value& y) const;

  Kind kind_;
  const Array& w_;
  WeightAxes axes_;
  const Array* b_;
};

}  // namespace dnnshim::impl::nd4j
