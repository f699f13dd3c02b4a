#include "api/nd4j/filter_layer.h"

#include "core/error.h"

namespace dnnshim::impl::nd4j {

WeightAxes::WeightAxes(const Array& w, int spatial, int64_t w_format)
    : format(w_format),
      outer(format == 0 ? spatial + 1 : 0),
      inner(format == 0   ? spatial
            : format == 1 ? 1
                          : spatial + 1),
      window(format == 0   ? 0
             : format == 1 ? 2
                           : 1) {
  check_rank(w, spatial + 2);
  window_extents.assign(w.dims.begin() + window, w.dims.begin() + window + spatial);
}

FilterLayer::FilterLayer(Kind kind, Window sweeps, const Array& w, WeightAxes axes, const Array* b)
    : window(std::move(sweeps)), kind_(kind), w_(w), axes_(std::move(axes)), b_(b) {
  Array wanted = w;
  wanted.dims[kind == Kind::deconv ? axes_.outer : axes_.inner] = window.channels();
  for (size_t i = 0; i < window.axes.size(); ++i)
    wanted.dims[axes_.window + i] = window.axes[i].size;
  if (wanted.dims != w.dims) {
    reject(w.name, " has shape ", w.shape(), "; with wFormat ", axes_.format, ", this window and ",
           window.channels(), " channels coming in it must be ", wanted.shape());
  }
  if (b != nullptr && (b->rank() > 2 || b->count() != output_channels())) {
    reject(b->name, " has shape ", b->shape(), "; it must have one value for each of the ",
           output_channels(), " output channels, and rank 2 at most");
  }
}

int64_t FilterLayer::output_channels() const {
  if (kind_ == Kind::depthwise) return w_.dims[axes_.inner] * w_.dims[axes_.outer];
  return w_.dims[kind_ == Kind::deconv ? axes_.inner : axes_.outer];
}

// Depthwise output channel i * M + m comes from input channel i.
Grouping FilterLayer::filter() const {
  Grouping grouping = kind_ == Kind::depthwise ? Grouping{{axes_.inner, axes_.outer}, {}}
                                               : Grouping{{axes_.outer}, {axes_.inner}};
  for (int i = 0; i < w_.rank() - 2; ++i) grouping.push_back({axes_.window + i});
  return grouping;
}

Grouping FilterLayer::per_channel(const Array& vector) const {
  Grouping grouping(w_.rank());
  for (int axis = 0; axis < vector.rank(); ++axis) grouping[1].push_back(axis);
  return grouping;
}

Call FilterLayer::pass(Pass which, const Value& x, const Value& w, const Value& y) const {
  const bool transposed = kind_ == Kind::deconv;
  Call call = Call::of(transposed ? Op::deconv : Op::conv, which);
  window.apply(call.problem);
  if (kind_ == Kind::depthwise) conv_of(call.problem).groups = window.channels();
  call.set(kX, transposed ? x : window.reached(x));
  call.set(kW, w);
  call.set(kY, transposed ? window.reached(y) : y);
  return call;
}

void FilterLayer::forward(Builder& builder, const Value& x, const Value& y) const {
  if (y.layout.count() == 0) return;
  const Value b = b_ != nullptr ? builder.input(*b_, per_channel(*b_), w_.type) : Value{};
  const bool sums = x.layout.count() > 0;
  const bool covers_y = sums && !(kind_ == Kind::deconv && window.skips_cells());
  if (!covers_y) builder.program.fill(y, 0);
  if (sums) {
    Call call = pass(Pass::fwd, x, builder.input(w_, filter(), w_.type), y);
    if (covers_y) call.set(kBias, b);
    builder.program.compute(call);
  }
  if (b_ != nullptr && !covers_y) {
    Call add = Call::unary(Op::bias, y, y);
    add.set(kBias, b);
    builder.program.compute(add);
  }
}

void FilterLayer::data_gradient(Builder& builder, const Value& dy, const Value& dx) const {
  if (dx.layout.count() == 0) return;
  const bool sums = dy.layout.count() > 0;
  if (!sums || (kind_ != Kind::deconv && window.skips_cells())) builder.program.fill(dx, 0);
  if (sums) builder.program.compute(pass(Pass::dx, dx, builder.input(w_, filter(), w_.type), dy));
}

void FilterLayer::weight_gradients(Builder& builder, const Value& x, const Value& dy,
                                   const Array& dw, const Array& db) const {
  if (x.layout.count() == 0 || dy.layout.count() == 0) {
    builder.zero(dw);
  } else {
    builder.program.compute(pass(Pass::dw, x, builder.output(dw, filter(), w_.type), dy));
  }
  if (b_ == nullptr) return;
  if (dy.layout.count() == 0) return builder.zero(db);
  Call sum = Call::of(Op::bias, Pass::db);
  sum.set(kY, dy);
  sum.set(kBias, builder.output(db, per_channel(db), w_.type));
  builder.program.compute(sum);
}

}  // namespace dnnshim::impl::nd4j
