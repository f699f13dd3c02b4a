#include "engines/tuned/stencil_problem.h"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <optional>
#include <tuple>

#include "core/checked.h"
#include "core/defs/window.h"
#include "engines/tuned/filter_sum.h"
#include "engines/tuned/runs.h"

namespace dnnshim::impl::tuned {
namespace {

// Offsets within one channel of one sample are 32-bit. Samples and channels are found in 64 bits.
constexpr int64_t kLongest = 1 << 29;
// The most cells that a compiled-in window, with its job's rounding, lies beyond a tensor.
constexpr int64_t kMargin = 64;

bool has_window(const Problem& p, int window, int stride) {
  for (const int axis : {1, 2}) {
    if (window_of(p).size[axis] != window || window_of(p).stride[axis] != stride ||
        std::abs(window_of(p).pad_before[axis]) > kMargin / 4 ||
        std::abs(overhang(p, axis)) > kMargin / 4) {
      return false;
    }
  }
  return true;
}

Tensor tensor_of(const Layout& layout, bool packed) {
  Layout actual = layout;
  // Staging counts rows from these, even along an axis of extent 1.
  if (packed) actual = packed_like(layout, Format::channels_first);
  const auto at = [](const Extents& values, int axis) { return static_cast<int>(values[axis]); };
  Tensor t{};
  t.n = actual.strides[0];
  t.c = actual.strides[1];
  t.d = at(actual.strides, 2);
  t.h = at(actual.strides, 3);
  t.w = at(actual.strides, 4);
  t.slices = at(layout.dims, 2);
  t.rows = at(layout.dims, 3);
  t.columns = at(layout.dims, 4);
  t.high = t.rows;
  return t;
}

void set_rows(Tensor& t, int step, int low, int high) {
  t.step = step;
  t.low = low;
  t.high = high;
}

void choose_kernel(const Problem& p, StencilProblem& s) {
#define DNNSHIM_TRY(K, S, D, unused)                                     \
  if (s.window == 0 && has_window(p, K, S) && ((D) == 3 || !is_3d(p))) { \
    std::tie(s.window, s.stride, s.axes) = std::tuple(K, S, D);          \
  }
  if (pools(p)) {
    DNNSHIM_POOL_WINDOWS(DNNSHIM_TRY, )
  } else {
    DNNSHIM_FILTERS(DNNSHIM_TRY, )
  }
#undef DNNSHIM_TRY
  const bool forward = p.pass == Pass::fwd;
  s.source = p.pass == Pass::dx ? kY : kX;
  if (p.pass != Pass::dw) s.result = p.result_slot();
  if (p.op == Op::avgpool) s.stencil = forward ? Stencil::average : Stencil::average_dx;
  if (p.op == Op::maxpool) s.stencil = forward ? Stencil::maximum : Stencil::maximum_dx;
  if (p.op == Op::conv) {
    s.stencil = p.pass == Pass::dw         ? Stencil::filter_dw
                : forward || s.stride == 1 ? Stencil::filter
                                           : Stencil::filter_dx;
  }
  if (s.stencil == Stencil::maximum_dx && s.window > 0) s.second = kX;
  if (s.stencil == Stencil::filter_dw) s.second = kY;
}

void set_filter(const Problem& p, StencilProblem& s) {
  StencilArgs& a = s.args;
  const bool as_forward = p.pass == Pass::dx && s.stencil == Stencil::filter;
  if (as_forward) {
    a.h.pad_before = s.window - 1 - a.h.pad_before;
    a.w.pad_before = s.window - 1 - a.w.pad_before;
  }
  const Operand taps = taps_of(p[kW], conv_of(p).flip != as_forward, s.first_tap);
  a.filter_c = taps.c;
  a.filter_h = taps.along[1];
  a.filter_w = taps.along[2];
  a.bias_c = p[kBias].strides[1];
}

// Counts the units, and says which rows of each tensor a unit needs.
void set_units(StencilProblem& s) {
  StencilArgs& a = s.args;
  const bool backwards = s.stencil == Stencil::average_dx || s.stencil == Stencil::maximum_dx ||
                         s.stencil == Stencil::filter_dx;
  Tensor& counted = s.stencil == Stencil::filter_dw ? a.second : a.result;
  a.units = counted.rows;
  s.units_across = counted.columns;
  a.source.depth = !backwards ? Depth::window : Depth::readers;
  if (s.stencil == Stencil::maximum_dx) a.second.depth = Depth::readers_windows;
  if (a.source.slices == 1 && counted.slices == 1) a.source.depth = a.second.depth = Depth::same;
  if (s.window == 0) return;

  const int shared = s.window - s.stride;
  if (!backwards) {
    set_rows(a.source, s.stride, -a.h.pad_before, shared - a.h.pad_before);
    return set_rows(counted, 1, 0, 0);
  }
  a.origin_h = static_cast<int>(floor_div(a.h.pad_before, s.stride));
  a.origin_w = static_cast<int>(floor_div(a.w.pad_before, s.stride));
  a.phase_h = a.h.pad_before - a.origin_h * s.stride;
  a.phase_w = a.w.pad_before - a.origin_w * s.stride;
  a.units = static_cast<int>(ceil_div(counted.rows + a.phase_h, s.stride));
  s.units_across = static_cast<int>(ceil_div(counted.columns + a.phase_w, s.stride));
  const int earlier = (s.window - 1) / s.stride;
  set_rows(a.source, 1, a.origin_h - earlier, a.origin_h);
  set_rows(a.second, s.stride, -earlier * s.stride - a.phase_h, shared - a.phase_h);
  set_rows(a.result, s.stride, -a.phase_h, -a.phase_h);
}

// A thread's job runs down rows, so pooling along one axis takes its channels as those.
Problem with_rows(Problem p) {
  if (!pools(p) || is_3d(p) || p.input().dims[3] != 1 || p[kY].dims[3] != 1 ||
      window_of(p).size[1] != 1 || window_of(p).pad_before[1] != 0 ||
      nearest_format(p.input()) == Format::channels_last) {
    return p;
  }
  window_of(p).stride[1] = 1;
  for (Layout& tensor : p.tensors) {
    std::swap(tensor.dims[1], tensor.dims[3]);
    std::swap(tensor.strides[1], tensor.strides[3]);
  }
  return p;
}

std::optional<StencilProblem> convert(const Problem& p) {
  const bool depthwise = p.op == Op::conv && conv_of(p).groups == p[kX].dims[1] &&
                         conv_of(p).groups == p[kY].dims[1] && !is_3d(p);
  if ((!depthwise && !pools(p)) || !has_narrow_windows(p)) return {};
  StencilProblem s{};
  s.type = p.type();
  choose_kernel(p, s);
  if (depthwise && s.window == 0) return {};

  StencilArgs& a = s.args;
  const std::pair<Slot, Tensor*> roles[] = {
      {s.source, &a.source}, {s.second, &a.second}, {s.result, &a.result}};
  s.packed = true;
  s.pairs = pools(p) || s.window <= kWidestPaired;
  for (const auto& [slot, tensor] : roles) {
    if (slot == kSlotCount) continue;
    s.packed = s.packed && is_packed(p[slot], Format::channels_first);
    s.pairs = s.pairs && has_packs(p[slot], 1, 2);
  }
  s.pairs = s.pairs && !s.packed;
  s.channels_last = nearest_format(p.input()) == Format::channels_last;
  for (const auto& [slot, tensor] : roles) {
    if (slot != kSlotCount) *tensor = tensor_of(p[slot], s.packed);
  }
  a.d = windows_along(p, 0);
  a.h = windows_along(p, 1);
  a.w = windows_along(p, 2);
  if (depthwise) set_filter(p, s);
  set_units(s);
  a.samples = narrow(p[kY].dims[0]);
  a.channels = Divisor::of(p[kY].dims[1]);
  a.slices = Divisor::of(std::max(a.result.slices, 1));
  a.floor = p.relu ? 0 : -INFINITY;
  a.blends = p.relu || p.scaling.beta != 0 || (pools(p) && p.scaling.alpha != 1);
  a.skip_nan = pools(p) && pool_of(p).skip_nan;
  return s;
}

}  // namespace

bool has_narrow_windows(const Problem& p) {
  const WindowParams& window = window_of(p);
  if (window.dilation != Axes{1, 1, 1} ||
      p.input().count() / p[kY].dims[0] / p[kY].dims[1] > kLongest)
    return false;
  for (int axis = 0; axis < kMaxSpatial; ++axis) {
    const int64_t numbers[] = {window.stride[axis], window.size[axis], window.pad_after[axis],
                               std::abs(window.pad_before[axis]), p[kY].dims[2 + axis]};
    if (*std::max_element(std::begin(numbers), std::end(numbers)) > kLongest / 4 ||
        p[kY].dims[2 + axis] * window.stride[axis] > kLongest / 4) {
      return false;
    }
  }
  for (const Layout& tensor : p.tensors) {
    double span = 0;
    for (int axis = 2; axis < tensor.rank; ++axis) {
      if (tensor.dims[axis] > kLongest / 4) return false;
      span += static_cast<double>(tensor.dims[axis] + (axis == 2 ? 0 : kMargin)) *
              std::abs(static_cast<double>(tensor.strides[axis]));
    }
    if (span * static_cast<double>(size_of(tensor.type)) > 2 * kLongest ||
        tensor.dims[0] > kLongest || tensor.dims[1] > kLongest)
      return false;
  }
  return true;
}

Windows windows_along(const Problem& p, int i) {
  const WindowParams& window = window_of(p);
  const int input = narrow(p.input().dims[2 + i]);
  const int before = narrow(window.pad_before[i]);
  return {input,
          narrow(p[kY].dims[2 + i]),
          narrow(window.size[i]),
          before,
          Divisor::of(window.stride[i]),
          pools(p) && pool_of(p).count_pad ? Span{-before, input + narrow(window.pad_after[i])}
                                           : Span{0, input}};
}

std::vector<StencilProblem> as_stencils(const Problem& problem) {
  Problem p = with_rows(problem);
  std::optional<StencilProblem> s = convert(p);
  if (!s) return {};
  if (s->stencil != Stencil::maximum_dx || s->window > 0) return {*s};

  p[kW] = packed(Type::f32, kMaxRank, p[kY].dims, nearest_format(p[kY]));
  p.pass = Pass::fwd;
  p.scaling = {};
  std::optional<StencilProblem> winners = convert(p);
  if (!winners) return {};
  winners->stencil = Stencil::winners;
  winners->args.result = {};
  winners->args.second = tensor_of(p[kW], false);
  winners->args.second.rows = 0;  // never staged
  s->args.second = winners->args.second;
  s->winner_bytes = winners->winner_bytes = p[kW].bytes();
  return {*winners, *s};
}

}  // namespace dnnshim::impl::tuned
