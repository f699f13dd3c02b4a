// Batch norm over any axes: those that the parameters keep become C, and the others N and space.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "api/nd4j/families.h"
#include "core/error.h"

namespace dnnshim::impl::nd4j {
namespace {

using Arrays = std::vector<const Array*>;

// Neighbours in `axes` join where they can in all the arrays.
Grouping runs_of(const std::vector<int>& axes, const Arrays& arrays) {
  Grouping runs;
  for (const int axis : axes) {
    const auto joins = [&](const Array* array) {
      return can_join(*array, runs.back().back(), axis);
    };
    if (runs.empty() || !std::all_of(arrays.begin(), arrays.end(), joins)) runs.emplace_back();
    runs.back().push_back(axis);
  }
  return runs;
}

// The axes of the data, and the format to give a copy of it.
struct Arrangement {
  Grouping grouping;
  Format format;
};

// Follows the order in which x lies in memory, so that packed data stays packed.
Arrangement arrange(const Arrays& data, const std::vector<bool>& is_kept) {
  const Array& x = *data[0];
  const auto step = [&](int axis) { return std::abs(x.strides[axis]); };
  std::vector<int> kept, summed;
  for (int axis = 0; axis < x.rank(); ++axis) {
    if (x.dims[axis] > 1) (is_kept[axis] ? kept : summed).push_back(axis);
  }
  for (std::vector<int>* axes : {&kept, &summed}) {
    std::stable_sort(axes->begin(), axes->end(), [&](int a, int b) { return step(a) > step(b); });
  }
  const bool kept_last =
      !kept.empty() && !summed.empty() && step(kept.back()) < step(summed.back());

  Grouping runs = runs_of(summed, data);
  if (runs.size() >= kMaxRank || !view_of(x, {kept})) runs = runs_of(summed, {&x});
  if (runs.size() >= kMaxRank || !view_of(x, {kept})) runs = {summed};
  // cuDNN is slow on a long batch of single cells.
  if (runs.size() == 1 && summed.size() > 1 && kept_last) {
    runs = {{summed[0]}, {summed.begin() + 1, summed.end()}};
  }
  const bool has_batch = kept_last || runs.size() > 1;
  if (!has_batch) runs.insert(runs.begin(), std::vector<int>());
  runs.insert(runs.begin() + 1, kept);
  return {runs, kept_last ? Format::channels_last : Format::channels_first};
}

class BatchNorm : public RoutineFamily {
 public:
  explicit BatchNorm(const Invocation& call)
      : call_(call), x_(call.x()), is_kept_(x_.dims.size()), eps_(call.real(0)) {
    if (!std::isfinite(eps_) || eps_ < 0) {
      reject("epsilon (real argument 0) is ", eps_, "; it must be finite and not negative");
    }
    if (x_.rank() == 0) reject(x_.name, " has rank 0; it must have an axis to keep");
    std::vector<std::string> named;
    int axis = x_.rank() - 1;
    for (size_t i = 2; i < call.integer_count(); ++i) {
      const int64_t given = call.integer(i, "an axis", -x_.rank(), x_.rank() - 1);
      axis = static_cast<int>(given < 0 ? given + x_.rank() : given);
      if (is_kept_[axis]) reject("axis ", axis, " is named again by integer argument ", i);
      is_kept_[axis] = true;
      named.push_back(cat(axis));
    }
    is_kept_[axis] = true;
    one_axis_ = named.size() < 2;

    Array wanted;
    for (int i = 0; i < x_.rank(); ++i) {
      if (is_kept_[i] || !one_axis_) wanted.dims.push_back(is_kept_[i] ? x_.dims[i] : 1);
    }
    for (size_t i = 1; i < call.operands(); ++i) {
      if (call.inputs[i].dims == wanted.dims) continue;
      reject(call.inputs[i].name, " has shape ", call.inputs[i].shape(), "; for x of shape ",
             x_.shape(), " and ",
             named.empty() ? "the default, last axis"
                           : cat(one_axis_ ? "axis " : "axes ", join(named, ", ")),
             " it must be ", wanted.shape());
    }
  }

  std::vector<Array> output_shapes() const override { return call_.outputs_for(x_.type, x_.dims); }

  void build(Builder& builder) const override {
    if (x_.count() == 0) {
      for (const Array& output : call_.outputs) builder.zero(output);
      return;
    }
    Arrays data{&x_, &call_.outputs[0]};
    if (call_.op.backward) data.push_back(&call_.dy());
    const Arrangement layout = arrange(data, is_kept_);
    Grouping vector(layout.grouping.size());
    vector[1] = one_axis_ ? std::vector<int>{0} : layout.grouping[1];

    const Type wide = wide_type(x_.type);
    Tensors t;
    t.x = builder.input(x_, layout.grouping, x_.type, layout.format);
    t.mean = builder.input(call_.inputs[1], vector, wide);
    t.variance = builder.input(call_.inputs[2], vector, wide);
    if (scaled()) t.gamma = builder.input(call_.inputs[3], vector, wide);
    t.result = builder.output(call_.outputs[0], layout.grouping, x_.type, layout.format);
    const size_t last = call_.operands() - 1;
    if (!call_.op.backward) {
      Call call = Call::unary(Op::batchnorm, t.x, t.result);
      call.terms.eps = eps_;
      call.set(kMean, t.mean);
      call.set(kVar, t.variance);
      call.set(kScale, t.gamma);
      if (shifted()) call.set(kShift, builder.input(call_.inputs[last], vector, wide));
      return builder.program.compute(call);
    }
    t.dy = builder.input(call_.dy(), layout.grouping, x_.type, layout.format);
    if (scaled()) t.dgamma = builder.output(call_.outputs[3], vector, wide);
    if (shifted()) t.dbeta = builder.output(call_.outputs[last], vector, wide);
    backward(t, builder.program);
    builder.zero(call_.outputs[1]);
    builder.zero(call_.outputs[2]);
  }

 private:
  struct Tensors {
    Value x, mean, variance, gamma, dy;
    Value result, dgamma, dbeta;
  };

  bool scaled() const { return call_.integer(0) != 0; }
  bool shifted() const { return call_.integer(1) != 0; }

  // With r = 1 / sqrt(variance + epsilon) and n values for each parameter, libnd4j's gradient is
  //   dx = gamma * r * (dy - dbeta / n - (x - the batch's mean) * r * dgamma / n).
  void backward(const Tensors& t, Program& program) const {
    Call invert =
        Call::unary(Op::copy, t.variance,
                    program.temporary(t.mean.layout, t.mean.layout.type, Format::channels_first));
    copy_of(invert.problem).function = Function::to_invstd;
    invert.terms.eps = eps_;
    program.compute(invert);

    Call gradient = Call::of(Op::batchnorm, Pass::bwd);
    gradient.terms.eps = eps_;
    batchnorm_of(gradient.problem).batch_centre = true;
    gradient.set(kX, t.x);
    gradient.set(kY, t.dy);
    gradient.set(kScale, t.gamma);
    gradient.set(kMean, t.mean);
    gradient.set(kInvStd, invert.result());
    gradient.set(kDx, t.result);
    gradient.set(kDScale, t.dgamma);
    gradient.set(kDShift, t.dbeta);
    program.compute(gradient);
  }

  const Invocation& call_;
  const Array& x_;
  std::vector<bool> is_kept_;
  double eps_;
  bool one_axis_;  // the parameters are then vectors
};

}  // namespace

std::unique_ptr<RoutineFamily> make_batchnorm(const Invocation& call) {
  return std::make_unique<BatchNorm>(call);
}

}  // namespace dnnshim::impl::nd4j
