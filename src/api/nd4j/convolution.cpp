// The ops that are made of convolutions.
#include "api/nd4j/families.h"
#include "api/nd4j/filter_layer.h"

namespace dnnshim::impl::nd4j {
namespace {

int64_t weight_format(const Invocation& call) {
  return call.integer(call.op.kind == Kind::pointwise ? 1 : 4 * call.op.spatial + 2, "wFormat", 0,
                      2);
}

FilterLayer windowed_layer(const Invocation& call, Kind kind, const Shape& x, const Array* b) {
  const WeightAxes axes(call.inputs[1], call.op.spatial, weight_format(call));
  return {kind, Window(call, x, axes.window_extents), call.inputs[1], axes, b};
}

FilterLayer pointwise_layer(const Invocation& call, const Window& window, const Array& w,
                            const Array* b) {
  return {Kind::conv, window, w, WeightAxes(w, 2, weight_format(call)), b};
}

// One layer or, in sconv2d, a depthwise one and then a pointwise one. The last has the bias.
class Convolution : public RoutineFamily {
 public:
  explicit Convolution(const Invocation& call) : call_(call) {
    const Kind kind = call.op.kind;
    check_rank(call.x(), call.op.spatial + 2);
    const bool has_two =
        kind == Kind::separable &&
        (call.operands() == 4 || (call.operands() == 3 && call.inputs[2].rank() == 4));
    const Array* const b =
        call.operands() == (has_two ? 4 : 3) ? &call.inputs[call.operands() - 1] : nullptr;
    if (kind == Kind::pointwise) {
      const bool channels_last =
          call.integer(0, "format", 0, 1, "0 (channels first) or 1 (channels last)") == 1;
      layers_.push_back(pointwise_layer(call, {call.x().dims, channels_last}, call.inputs[1], b));
      return;
    }
    layers_.push_back(windowed_layer(call, kind == Kind::separable ? Kind::depthwise : kind,
                                     call.x().dims, has_two ? nullptr : b));
    if (!has_two) return;
    layers_.push_back(pointwise_layer(
        call, {layers_[0].output_shape(), layers_[0].window.channels_last()}, call.inputs[2], b));
  }

  std::vector<Array> output_shapes() const override {
    const Array& w = call_.inputs[1];
    const Shape y = layers_.back().output_shape();
    // Only conv1d's result takes the order of the weights.
    if (call_.op.spatial == 1 && !call_.op.backward)
      return {packed_array("y (output 0)", w.type, w.order, y)};
    return call_.outputs_for(w.type, y);
  }

  void build(Builder& builder) const override {
    const FilterLayer &first = layers_.front(), &last = layers_.back();
    const Value x = first.window.data(call_.x());
    const bool has_two = layers_.size() == 2;
    const Value middle = has_two ? between(builder) : x;
    if (has_two) first.forward(builder, x, middle);
    const Value result = first.window.data(call_.outputs[0]);
    if (!call_.op.backward) return last.forward(builder, middle, result);

    const Value dy = last.window.data(call_.dy());
    const Array& db = call_.outputs.back();
    last.weight_gradients(builder, middle, dy, call_.outputs[layers_.size()], db);
    last.data_gradient(builder, dy, has_two ? middle : result);
    if (!has_two) return;
    first.weight_gradients(builder, x, middle, call_.outputs[1], db);
    first.data_gradient(builder, middle, result);
  }

 private:
  Value between(Builder& builder) const {
    const Window& window = layers_[0].window;
    const Type type = call_.x().type;
    const Layout like =
        window.data(packed_array("the depthwise result", type, 'c', layers_[0].output_shape()))
            .layout;
    return builder.program.temporary(
        like, type, window.channels_last() ? Format::channels_last : Format::channels_first);
  }

  const Invocation& call_;
  std::vector<FilterLayer> layers_;
};

// deconv2d_tf and conv2d_input_bp.
class InputGradient : public RoutineFamily {
 public:
  explicit InputGradient(const Invocation& call)
      : call_(call),
        dx_(result_of(call)),
        layer_(windowed_layer(call, Kind::conv, dx_.dims, nullptr)) {
    check_shape(call.dy(), layer_.output_shape());
  }

  std::vector<Array> output_shapes() const override { return {dx_}; }
  void build(Builder& builder) const override {
    layer_.data_gradient(builder, layer_.window.data(call_.dy()),
                         layer_.window.data(call_.outputs[0]));
  }

 private:
  static Array result_of(const Invocation& call) {
    check_shape(call.inputs[0], {4});
    return packed_array("dx (output 0)", call.inputs[1].type, call.dy().order,
                        call.whole_numbers(call.inputs[0], 0, int64_t{1} << 53));
  }

  const Invocation& call_;
  Array dx_;
  FilterLayer layer_;
};

}  // namespace

std::unique_ptr<RoutineFamily> make_convolution(const Invocation& call) {
  if (call.op.kind == Kind::conv_input) return std::make_unique<InputGradient>(call);
  return std::make_unique<Convolution>(call);
}

}  // namespace dnnshim::impl::nd4j
