// biasadd, softmax, log_softmax and lrn, which work along one axis of an array of any rank.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "api/nd4j/families.h"
#include "core/error.h"

namespace dnnshim::impl::nd4j {
namespace {

int axis_of(const Invocation& call) {
  const int rank = call.x().rank();
  if (call.op.kind == Kind::lrn) check_rank(call.x(), 4);
  if (call.op.kind == Kind::bias) {
    if (rank <= (call.boolean(0) ? 1 : 0))
      reject(call.x().name, " has rank ", rank, ", and so no axis of channels");
    return call.boolean(0) ? 1 : rank - 1;
  }
  if (call.op.kind == Kind::lrn || call.integer_count() == 0) return rank - 1;
  const int64_t given = call.integer(0, "the axis", -std::max(rank, 1), std::max(rank, 1) - 1);
  return rank == 0 ? -1 : static_cast<int>(given < 0 ? given + rank : given);
}

// The axes that lie outside `axis` in x's memory, that axis, and those inside it.
Grouping around(const Array& x, int axis) {
  const auto step = [&](int i) { return std::abs(x.strides[i]); };
  Grouping grouping(3);
  for (int i = 0; i < x.rank(); ++i)
    grouping[i == axis ? 1 : step(i) > step(axis) ? 0 : 2].push_back(i);
  for (std::vector<int>& axes : grouping)
    std::stable_sort(axes.begin(), axes.end(), [&](int a, int b) { return step(a) > step(b); });
  return grouping;
}

Call binary(Arithmetic function, const Value& x, const Value& z, const Value& y) {
  Call call = Call::unary(Op::elementwise, x, y);
  call.set(kZ, z);
  elementwise_of(call.problem).function = function;
  return call;
}

class AlongAxis : public RoutineFamily {
 public:
  explicit AlongAxis(const Invocation& call) : call_(call), x_(call.x()), axis_(axis_of(call)) {
    if (call.op.kind == Kind::bias) check_shape(call.inputs[1], {x_.dims[axis_]});
    if (call.op.kind != Kind::lrn) return;
    const int64_t window = 2 * std::min(call.integer(0, "depth", 0, INT32_MAX), x_.dims[axis_]) + 1;
    window_ = {{1, window, 1, 1, 1},
               call.real(1) * static_cast<double>(window),
               call.real(2),
               call.real(0)};
  }

  std::vector<Array> output_shapes() const override { return call_.outputs_for(x_.type, x_.dims); }

  void build(Builder& builder) const override {
    if (x_.count() == 0) {
      for (const Array& output : call_.outputs) builder.zero(output);
      return;
    }
    const Grouping grouping = around(x_, axis_);
    const bool backward = call_.op.backward, adds = call_.op.kind == Kind::bias;
    const Value x = backward && adds ? Value{} : builder.input(x_, grouping, x_.type);
    const Value dy = backward ? builder.input(call_.dy(), grouping, x_.type) : Value{};
    const Tensors t{x, dy, builder.output(call_.outputs[0], grouping, x_.type)};
    if (adds) return bias(t, builder);
    call_.op.kind == Kind::lrn ? lrn(t, builder.program) : softmax(t, builder.program);
  }

 private:
  struct Tensors {
    Value x, dy, result;
  };

  void bias(const Tensors& t, Builder& builder) const {
    const Grouping vector{{}, {0}, {}};
    if (!call_.op.backward) {
      Call add = Call::unary(Op::bias, t.x, t.result);
      add.set(kBias, builder.input(call_.inputs[1], vector, x_.type));
      return builder.program.compute(add);
    }
    Call sum = Call::of(Op::bias, Pass::db);
    sum.set(kY, t.dy);
    sum.set(kBias, builder.output(call_.outputs[1], vector, x_.type));
    builder.program.compute(sum);
    builder.program.copy(t.dy, t.result);
  }

  void softmax(const Tensors& t, Program& program) const {
    const bool is_log = call_.op.kind == Kind::log_softmax;
    if (!call_.op.backward)
      return program.compute(Call::unary(is_log ? Op::logsoftmax : Op::softmax, t.x, t.result));
    const Value y = program.temporary(t.x.layout, x_.type, Format::channels_first);
    program.compute(Call::unary(Op::softmax, t.x, y));
    if (!is_log) {
      Call gradient = Call::of(Op::softmax, Pass::dx);
      gradient.set(kX, y);
      gradient.set(kY, t.dy);
      gradient.set(kDx, t.result);
      return program.compute(gradient);
    }
    // libnd4j's is dy - sum(softmax * dy), which is not the derivative.
    const Value sums = program.temporary(y.slice(1, 0, 1).layout, x_.type, Format::channels_first);
    program.compute(binary(Arithmetic::mul, y, t.dy, y));
    program.compute(Call::unary(Op::reduce, y, sums, {-1, 0}));
    program.compute(binary(Arithmetic::add, t.dy, sums, t.result));
  }

  void lrn(const Tensors& t, Program& program) const {
    Call call = Call::of(Op::lrn, call_.op.backward ? Pass::dx : Pass::fwd);
    lrn_of(call.problem) = window_;
    call.set(kX, t.x);
    call.set(call.problem.result_slot(), t.result);
    if (!call_.op.backward) return program.compute(call);
    // libnd4j's is dy times the gradient of the outputs' sum, which is not the derivative.
    call.set(kY, program.temporary(t.x.layout, x_.type, Format::channels_first));
    program.fill(call.get(kY), 1);
    program.compute(call);
    program.compute(binary(Arithmetic::mul, t.result, t.dy, t.result));
  }

  const Invocation& call_;
  const Array& x_;
  int axis_;  // -1 for a scalar
  LrnParams window_;
};

}  // namespace

std::unique_ptr<RoutineFamily> make_along_axis(const Invocation& call) {
  return std::make_unique<AlongAxis>(call);
}

}  // namespace dnnshim::impl::nd4j
