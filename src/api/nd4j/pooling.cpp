// Average and max pooling, in 2D and 3D.
#include <algorithm>
#include <cfloat>

#include "api/nd4j/families.h"
#include "api/nd4j/window.h"
#include "core/checked.h"

namespace dnnshim::impl::nd4j {
namespace {

double lowest(Type type) {
  switch (type) {
    case Type::f16: return from_f16(0xfbff);
    case Type::bf16: return from_bf16(0xff7f);
    case Type::f32: return -FLT_MAX;
    default: return -DBL_MAX;
  }
}

// Our maximum of nothing is minus infinity, where libnd4j's is finite.
void fill_lowest(Program& program, const Value& y) {
  const Type type = y.layout.type;
  if (!is_half(type) || y.layout.count() == 0) return program.fill(y, lowest(type));
  // Half tensors can be filled only with zero.
  const Value wide = program.temporary(y.layout, Type::f32, Format::channels_first);
  program.fill(wide, lowest(type));
  program.copy(wide, y);
}

struct Run {
  int64_t first, end;
};

// The windows of an axis that have no tap on a cell. The axis has cells.
std::vector<Run> idle_windows(const Sweep& axis) {
  constexpr int64_t kMostWindows = 4096;
  const auto first_from = [&](int64_t start) {
    return std::clamp<int64_t>(ceil_div(start + axis.before, axis.stride), 0, axis.windows);
  };
  const int64_t first = first_from(1 - axis.reach());
  const int64_t end = first_from(axis.cells);
  std::vector<Run> runs{{0, first}};
  // Only a dilation that is longer than the axis can step over all of it.
  if (axis.dilation > axis.cells && axis.size > 1) {
    if (end - first > kMostWindows) {
      refuse("a dilation of ", axis.dilation, " steps over all ", axis.cells, " cells of an axis ",
             "that has ", end - first, " windows; the most is then ", kMostWindows);
    }
    for (int64_t o = first; o < end; ++o) {
      const int64_t start = o * axis.stride - axis.before;
      if (start - floor_div(start, axis.dilation) * axis.dilation < axis.cells) continue;
      if (runs.back().end != o) runs.push_back({o, o});
      ++runs.back().end;
    }
  }
  runs.push_back({end, axis.windows});
  return runs;
}

Window checked_window(const Invocation& call) {
  check_rank(call.x(), call.op.spatial + 2);
  if (call.op.backward) check_rank(call.dy(), call.op.spatial + 2);
  return Window(call, call.x().dims, {});
}

class Pooling : public RoutineFamily {
 public:
  explicit Pooling(const Invocation& call)
      : call_(call), window_(checked_window(call)), max_(call.op.kind == Kind::maxpool) {
    count_pad_ = !max_ && call.integer(4 * call.op.spatial + 1, "divisor", 0, 1,
                                       "0 (the real cells) or 1 (the whole window)") == 1;
  }

  std::vector<Array> output_shapes() const override {
    return call_.outputs_for(call_.x().type, window_.output_shape(window_.channels()));
  }

  void build(Builder& builder) const override {
    if (call_.outputs[0].count() == 0) return;
    if (call_.op.backward) return backward(builder);
    forward(builder.program);
  }

 private:
  Call pass(Pass which, const Array& y) const {
    Call call = Call::of(max_ ? Op::maxpool : Op::avgpool, which);
    Problem& p = call.problem;
    window_.apply(p);
    pool_of(p).count_pad = count_pad_;
    pool_of(p).skip_nan = max_;
    // libnd4j lets a pad be wider than the window, and dy leave out the last windows.
    for (int i = 0; i < call_.op.spatial; ++i) {
      pool_of(p).any_output =
          pool_of(p).any_output ||
          std::max(pool_of(p).pad_before[i], pool_of(p).pad_after[i]) >= pool_of(p).reach(i) ||
          window_.axes[i].overhang() <= -pool_of(p).stride[i];
    }
    if (max_ || which == Pass::fwd) call.set(kX, window_.reached(window_.data(call_.x())));
    call.set(kY, window_.data(y));
    return call;
  }

  void forward(Program& program) const {
    const Value y = window_.data(call_.outputs[0]);
    if (call_.x().count() == 0) return max_ ? fill_lowest(program, y) : program.fill(y, 0);
    program.compute(pass(Pass::fwd, call_.outputs[0]));
    for (int i = 0; max_ && i < call_.op.spatial; ++i) {
      for (const Run& run : idle_windows(window_.axes[i])) {
        fill_lowest(program, y.slice(2 + i, run.first, run.end - run.first));
      }
    }
  }

  void backward(Builder& builder) const {
    const Array& dx = call_.outputs[0];
    if (call_.dy().count() == 0) return builder.zero(dx);
    if (window_.skips_cells()) builder.zero(dx);
    Call call = pass(Pass::dx, call_.dy());
    call.set(kDx, window_.reached(window_.data(dx)));
    builder.program.compute(call);
  }

  const Invocation& call_;
  Window window_;
  bool max_;
  bool count_pad_;
};

}  // namespace

std::unique_ptr<RoutineFamily> make_pooling(const Invocation& call) {
  return std::make_unique<Pooling>(call);
}

}  // namespace dnnshim::impl::nd4j
