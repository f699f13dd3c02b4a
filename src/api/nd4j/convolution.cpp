// conv2d, conv3dnew, depthwise_conv2d and deconv2d.
#include "api/nd4j/families.h"
#include "api/nd4j/window.h"
#include "core/error.h"

namespace dnnshim::impl::nd4j {
namespace {

// Where the weights keep their axes. conv2d's wFormat 1 is `outer`, `inner`, window.
struct WeightAxes {
  int outer;  // the output channels; depthwise's multiplier; deconv2d's input channels
  int inner;  // the input channels; deconv2d's output channels
  int window;
};

class Convolution : public Family {
 public:
  explicit Convolution(const Invocation& call)
      : call_(call),
        w_(call.inputs[1]),
        format_(call.integer(4 * call.op.spatial + 2, "wFormat", 0, 2)),
        axes_(weight_axes()),
        window_(call, {w_.dims.begin() + axes_.window,
                       w_.dims.begin() + axes_.window + call.op.spatial}) {
    Array wanted = w_;
    wanted.dims[kind() == Kind::deconv ? axes_.outer : axes_.inner] = window_.channels();
    for (int i = 0; i < call.op.spatial; ++i) wanted.dims[axes_.window + i] = window_.axes[i].size;
    if (wanted.dims != w_.dims) {
      reject(w_.name, " has shape ", w_.shape(), "; with wFormat ", format_, ", the window in the ",
             "integer arguments and ", window_.channels(), " channels in x it must be ",
             wanted.shape());
    }
    const Array& b = call.inputs[call.operands() - 1];
    if (biased() && (b.rank() > 2 || b.count() != output_channels())) {
      reject(b.name, " has shape ", b.shape(), "; it must have one value for each of the ",
             output_channels(), " output channels, and rank 2 at most");
    }
  }

  std::vector<Array> output_shapes() const override {
    return call_.outputs_for(w_.type, window_.output_shape(output_channels()));
  }

  void build(Builder& builder) const override {
    if (call_.op.backward) return backward(builder);
    forward(builder);
  }

 private:
  Kind kind() const { return call_.op.kind; }
  bool biased() const { return call_.operands() == 3; }

  WeightAxes weight_axes() const {
    const int spatial = call_.op.spatial;
    check_rank(call_.x(), spatial + 2);
    check_rank(w_, spatial + 2);
    if (format_ == 0) return {spatial + 1, spatial, 0};
    return format_ == 1 ? WeightAxes{0, 1, 2} : WeightAxes{0, spatial + 1, 1};
  }

  int64_t output_channels() const {
    if (kind() == Kind::depthwise) return w_.dims[axes_.inner] * w_.dims[axes_.outer];
    return w_.dims[kind() == Kind::deconv ? axes_.inner : axes_.outer];
  }

  // Depthwise output channel i * M + m comes from input channel i.
  Grouping filter() const {
    Grouping grouping = kind() == Kind::depthwise ? Grouping{{axes_.inner, axes_.outer}, {}}
                                                  : Grouping{{axes_.outer}, {axes_.inner}};
    for (int i = 0; i < call_.op.spatial; ++i) grouping.push_back({axes_.window + i});
    return grouping;
  }

  Grouping per_channel(const Array& vector) const {
    Grouping grouping(call_.op.spatial + 2);
    for (int axis = 0; axis < vector.rank(); ++axis) grouping[1].push_back(axis);
    return grouping;
  }

  Call pass(Pass which, const Value& x, const Value& w, const Value& y) const {
    const bool transposed = kind() == Kind::deconv;
    Call call = Call::of(transposed ? Op::deconv : Op::conv, which);
    window_.apply(call.problem);
    if (kind() == Kind::depthwise) conv_of(call.problem).groups = window_.channels();
    call.set(kX, transposed ? x : window_.reached(x));
    call.set(kW, w);
    call.set(kY, transposed ? window_.reached(y) : y);
    return call;
  }

  void forward(Builder& builder) const {
    if (call_.outputs[0].count() == 0) return;
    const Value y = window_.data(call_.outputs[0]);
    const Value b =
        biased() ? builder.input(call_.inputs[2], per_channel(call_.inputs[2]), w_.type) : Value{};
    const bool sums = call_.x().count() > 0;
    const bool covers_y = sums && !(kind() == Kind::deconv && window_.skips_cells());
    if (!covers_y) builder.program.fill(y, 0);
    if (sums) {
      Call call = pass(Pass::fwd, window_.data(call_.x()), builder.input(w_, filter(), w_.type), y);
      if (covers_y) call.set(kBias, b);
      builder.program.compute(call);
    }
    if (biased() && !covers_y) {
      Call add = Call::unary(Op::bias, y, y);
      add.set(kBias, b);
      builder.program.compute(add);
    }
  }

  void backward(Builder& builder) const {
    const Array& dx = call_.outputs[0];
    const Array& dw = call_.outputs[1];
    if (call_.x().count() == 0 || call_.dy().count() == 0) {
      builder.zero(dx);
      builder.zero(dw);
    } else {
      const Value dy = window_.data(call_.dy());
      if (kind() != Kind::deconv && window_.skips_cells()) builder.zero(dx);
      builder.program.compute(
          pass(Pass::dx, window_.data(dx), builder.input(w_, filter(), w_.type), dy));
      builder.program.compute(
          pass(Pass::dw, window_.data(call_.x()), builder.output(dw, filter(), w_.type), dy));
    }
    if (!biased()) return;
    const Array& db = call_.outputs[2];
    if (call_.dy().count() == 0) return builder.zero(db);
    Call sum = Call::of(Op::bias, Pass::db);
    sum.set(kY, window_.data(call_.dy()));
    sum.set(kBias, builder.output(db, per_channel(db), w_.type));
    builder.program.compute(sum);
  }

  const Invocation& call_;
  const Array& w_;
  int64_t format_;
  WeightAxes axes_;
  Window window_;
};

}  // namespace

std::unique_ptr<Family> make_convolution(const Invocation& call) {
  return std::make_unique<Convolution>(call);
}

}  // namespace dnnshim::impl::nd4j
