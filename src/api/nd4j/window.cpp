#include "api/nd4j/window.h"

#include <algorithm>

#include "core/checked.h"
#include "core/defs/window.h"

namespace dnnshim::impl::nd4j {
namespace {

enum class Mode { valid, same, causal };

// Only conv1d and conv2d pad causally. Pooling and deconvolution take any mode but 0 for SAME.
Mode read_mode(const Invocation& call, size_t index) {
  const NamedOp& op = call.op;
  if ((op.kind == Kind::conv || op.kind == Kind::conv_input) && op.spatial <= 2) {
    return static_cast<Mode>(
        call.integer(index, "mode", 0, 2, "0 (VALID), 1 (SAME) or 2 (causal)"));
  }
  const int64_t most = op.pools() || op.kind == Kind::deconv ? 2 : 1;
  return call.integer(index, "mode", 0, most, "0 (VALID) or 1 (SAME)") == 0 ? Mode::valid
                                                                            : Mode::same;
}

// Every division here rounds towards zero, as libnd4j's do. So SAME's pad can be negative, and a
// VALID window that passes the end by less than a stride is kept if it is the only one.
void count_windows(Sweep& axis, Mode mode, const std::string& label) {
  if (mode != Mode::valid) {
    axis.windows = ceil_div(axis.cells, axis.stride);
    axis.before = mode == Mode::causal ? axis.reach() - 1 : axis.overhang() / 2;
    return;
  }
  const int64_t spare = axis.cells + 2 * axis.before - axis.reach();
  axis.windows = axis.cells == 0 && spare < 0 ? 0 : spare / axis.stride + 1;
  if (axis.cells > 0 && axis.windows < 1) {
    reject("k", label, " ", axis.size, " with d", label, " ", axis.dilation, " spans ",
           axis.reach(), " cells, but x (input 0) has only ", axis.cells + 2 * axis.before,
           " on that axis with its padding; pad it more, or use mode 1 (SAME)");
  }
}

// libnd4j's pooling gradients have a window for each cell of dy, whatever the forward op gives.
void take_windows(Sweep& axis, Mode mode, const Array& dy, int64_t windows) {
  if (windows == axis.windows) return;
  if (windows > kMaxStep) {
    reject(dy.name, " has an extent of ", windows, ", where the forward op gives ", axis.windows);
  }
  axis.windows = windows;
  if (mode == Mode::valid) return;
  axis.before = 0;
  axis.before = axis.overhang() / 2;
}

void count_cells(Sweep& axis, Mode mode, const std::string& label) {
  int64_t stretched = 0;
  if (multiply_overflows(axis.windows, axis.stride, stretched) || stretched > kMaxBytes) {
    reject("s", label, " ", axis.stride, " on ", axis.windows, " cells makes y too large");
  }
  if (mode == Mode::same || axis.windows == 0) {
    axis.cells = stretched;
    axis.before = (axis.reach() - axis.stride) / 2;
    return;
  }
  const int64_t full = stretched - axis.stride + axis.reach();
  axis.cells = full - 2 * axis.before;
  if (axis.cells < 1) {
    reject("p", label, " is ", axis.before, ", which removes ", 2 * axis.before,
           " cells from a y that has only ", full, " on that axis");
  }
}

}  // namespace

Window::Window(const Shape& x, bool channels_last)
    : x_(x),
      transposed_(false),
      data_axes_(channels_last ? Grouping{{0}, {3}, {1}, {2}} : Grouping{{0}, {1}, {2}, {3}}) {
  for (const int i : {2, 3}) axes.push_back({x[data_axes_[i][0]], x[data_axes_[i][0]], 1, 1, 1, 0});
}

Window::Window(const Invocation& call, const Shape& x, const Shape& filter)
    : x_(x), transposed_(call.op.kind == Kind::deconv) {
  const int spatial = call.op.spatial;
  const auto count = static_cast<size_t>(spatial);
  const Mode mode = read_mode(call, 4 * count);
  const bool channels_last = call.integer(4 * count + (call.op.pools() ? 2 : 1), "format", 0, 1,
                                          "0 (channels first) or 1 (channels last)") == 1;
  data_axes_ = {{0}, {channels_last ? spatial + 1 : 1}};
  for (int i = 0; i < spatial; ++i) {
    data_axes_.push_back({i + (channels_last ? 1 : 2)});
    const std::string label(1, "DHW"[kMaxSpatial - spatial + i]);
    Sweep axis{};
    // A convolution may leave its window to the weights.
    axis.size = !filter.empty() && call.integer(i) <= 0 ? filter[i]
                                                        : call.integer(i, "k" + label, 1, kMaxStep);
    if (axis.size < 1 || axis.size > kMaxStep) {
      reject("w (input 1) has a window extent of ", axis.size, "; it must be from 1 to ", kMaxStep);
    }
    axis.stride = call.integer(count + i, "s" + label, 1, kMaxStep);
    if (mode == Mode::valid) axis.before = call.integer(2 * count + i, "p" + label, 0, kMaxStep);
    axis.dilation = call.integer(3 * count + i, "d" + label, 1, kMaxStep);
    (transposed_ ? axis.windows : axis.cells) = x_[data_axes_.back()[0]];
    (transposed_ ? count_cells : count_windows)(axis, mode, label);
    if (call.op.pools() && call.op.backward) {
      take_windows(axis, mode, call.dy(), call.dy().dims[data_axes_.back()[0]]);
    }
    axes.push_back(axis);
  }
}

Shape Window::output_shape(int64_t channels) const {
  Shape shape = x_;
  shape[data_axes_[1][0]] = channels;
  for (size_t i = 0; i < axes.size(); ++i) {
    shape[data_axes_[2 + i][0]] = transposed_ ? axes[i].cells : axes[i].windows;
  }
  return shape;
}

Value Window::data(const Array& array) const {
  return view_of(array, data_axes_).value_or(Value{});
}

Value Window::reached(const Value& cells) const {
  Value part = cells;
  for (size_t i = 0; i < axes.size(); ++i) {
    const Sweep& axis = axes[i];
    if (axis.before >= 0) continue;
    part = part.slice(2 + static_cast<int>(i), -axis.before, axis.cells + axis.before);
  }
  return part;
}

bool Window::skips_cells() const {
  return std::any_of(axes.begin(), axes.end(), [](const Sweep& axis) { return axis.before < 0; });
}

void Window::apply(Problem& p) const {
  for (size_t i = 0; i < axes.size(); ++i) {
    const Sweep& axis = axes[i];
    window_of(p).size[i] = axis.size;
    window_of(p).stride[i] = axis.stride;
    window_of(p).dilation[i] = axis.dilation;
    window_of(p).pad_before[i] = std::max<int64_t>(axis.before, 0);
    window_of(p).pad_after[i] = std::max<int64_t>(axis.overhang(), 0);
    if (transposed_) conv_of(p).outpad[i] = std::max<int64_t>(-axis.overhang(), 0);
  }
}

}  // namespace dnnshim::impl::nd4j
