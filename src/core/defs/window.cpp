#include "core/defs/window.h"

#include "core/checked.h"
#include "core/line_reader.h"
#include "core/validate.h"

namespace dnnshim::impl {
namespace {

std::string joined(const std::vector<std::string>& parts) {
  const bool uniform = std::equal(parts.begin() + 1, parts.end(), parts.begin());
  return uniform ? parts[0] : join(parts, "x");
}

template <class Total>
void share_pads(Problem& p, const Total& total_of) {
  WindowParams& window = window_of(p);
  window.pad_before = window.pad_after = {};
  check_input(p);
  for (int axis = 0; axis < p.spatial(); ++axis) {
    const int64_t total = std::max<int64_t>(total_of(axis), 0);
    window.pad_before[axis] = total / 2;
    window.pad_after[axis] = total - total / 2;
  }
}

}  // namespace

void check_step(const char* name, int64_t value, int64_t least) {
  if (value < least || value > kMaxStep) {
    reject(name, " is ", value, "; it must be from ", least, " to ", kMaxStep);
  }
}

void pad_same(Problem& p) {
  const WindowParams& window = window_of(p);
  share_pads(p, [&](int axis) {
    const int64_t input = p.input().dims[2 + axis];
    const int64_t stride = window.stride[axis];
    return (ceil_div(input, stride) - 1) * stride + window.reach(axis) - input;
  });
  if (auto* pool = std::get_if<PoolParams>(&p.params)) pool->ceil = false;
}

void pad_same_transposed(Problem& p) {
  ConvParams& conv = conv_of(p);
  share_pads(p, [&](int axis) {
    if (conv.outpad[axis] != 0) reject("outpad is ", conv.outpad[axis], "; pad=same takes none");
    const int64_t total = conv.reach(axis) - conv.stride[axis];
    conv.outpad[axis] = std::max<int64_t>(-total, 0);
    return total;
  });
}

void Windowed::normalise(Problem& p, int spatial) const {
  WindowParams& window = window_of(p);
  for (Axes* values : {&window.size, &window.stride, &window.dilation})
    align_right(*values, 0, spatial, 1);
  for (Axes* values : {&window.pad_before, &window.pad_after}) align_right(*values, 0, spatial, 0);
}

void Windowed::tidy(Problem& p) const {
  WindowParams& window = window_of(p);
  for (int i = 0; i < kMaxSpatial; ++i) {
    if (window.size[i] == 1) window.dilation[i] = 1;
  }
  window.pad_after = {};
}

void Windowed::read_steps(LineReader& line, Problem& p, void (*same)(Problem&)) {
  WindowParams& window = window_of(p);
  line.axes("stride", p.spatial(), window.stride.data());
  line.axes("dilation", p.spatial(), window.dilation.data());
  const auto pad = line.take("pad");
  if (!pad) return;
  if (*pad == "same") return same(p);
  const std::vector<std::string> parts = per_axis("pad", *pad, p.spatial());
  for (int i = 0; i < p.spatial(); ++i) {
    const size_t colon = parts[i].find(':');
    const char* const hint = "; write it as 0, 1x2, 0:1x0:1 or same";
    window.pad_before[i] = whole("pad", parts[i].substr(0, colon), hint);
    window.pad_after[i] = whole("pad", parts[i].substr(colon + 1), hint);
  }
}

std::string Windowed::axes_text(const Problem& p, const Axes& values) {
  std::vector<std::string> parts(p.spatial());
  for (int i = 0; i < p.spatial(); ++i) parts[i] = cat(values[i]);
  return joined(parts);
}

std::string Windowed::pad_text(const Problem& p) {
  const WindowParams& window = window_of(p);
  std::vector<std::string> parts(p.spatial());
  for (int i = 0; i < p.spatial(); ++i) {
    parts[i] = cat(window.pad_before[i]);
    if (window.pad_after[i] != window.pad_before[i]) parts[i] += cat(":", window.pad_after[i]);
  }
  return joined(parts);
}

void Windowed::check_steps(const Problem& p, const char* size) {
  const WindowParams& window = window_of(p);
  for (int axis = 0; axis < p.spatial(); ++axis) {
    check_step(size, window.size[axis], 1);
    check_step("stride", window.stride[axis], 1);
    check_step("dilation", window.dilation[axis], 1);
    check_step("pad", window.pad_before[axis], 0);
    check_step("pad", window.pad_after[axis], 0);
  }
}

int64_t Windowed::input_extent(const Problem& p, int axis) {
  if (p.input().dims[2 + axis] == 0) {
    reject("x has shape ", shape_text(p.input()), "; spatial extents must be at least 1");
  }
  return p.input().dims[2 + axis];
}

int64_t Windowed::window_count(const Problem& p, int axis, const char* what, bool ceil) {
  const WindowParams& window = window_of(p);
  const int64_t up_to_end = window.pad_before[axis] + input_extent(p, axis);
  const int64_t padded = up_to_end + window.pad_after[axis];
  const int64_t reach = window.reach(axis);
  const int64_t count = (ceil ? ceil_div : floor_div)(padded - reach, window.stride[axis]) + 1;
  if (count < 1) {
    reject(what, " spans ", reach, " cells on spatial axis ", axis,
           ", but the padded input has only ", padded);
  }
  // Ceil mode adds no window that starts past the input.
  return ceil && (count - 1) * window.stride[axis] >= up_to_end ? count - 1 : count;
}

}  // namespace dnnshim::impl
