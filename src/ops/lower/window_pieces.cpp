#include "ops/lower/window_pieces.h"

namespace dnnshim::impl {

Call group_piece(const Call& whole, int64_t begin, int64_t count) {
  const Problem& p = whole.problem;
  Call piece = whole;
  for (const Slot slot : {kX, kW, kY, kBias}) {
    const int axis = slot == kW ? 0 : 1;
    const int64_t per_group = p[slot].dims[axis] / conv_of(p).groups;
    piece.slice(slot, axis, begin * per_group, count * per_group);
  }
  conv_of(piece.problem).groups = count;
  return piece;
}

Call window_piece(const Call& whole, int axis, int64_t first, int64_t count, int64_t output_step,
                  int64_t input_step) {
  const Problem& p = whole.problem;
  const WindowParams& window = window_of(p);
  const int64_t extent = p.input().dims[2 + axis];
  const int64_t start = first * window.stride[axis] - window.pad_before[axis];
  const int64_t end = start + (count - 1) * output_step * window.stride[axis] + window.reach(axis);
  // How many of the cells start, start + input_step, ... lie before a position.
  const auto before = [&](int64_t position) {
    return std::max<int64_t>(ceil_div(std::min(position, end) - start, input_step), 0);
  };

  Call piece = whole;
  piece.slice(kY, 2 + axis, first, count, output_step);
  for (const Slot slot : {kX, kDx}) {
    piece.slice(slot, 2 + axis, start + before(0) * input_step, before(extent) - before(0),
                input_step);
  }
  Problem& q = piece.problem;
  window_of(q).pad_before[axis] = before(0);
  window_of(q).pad_after[axis] = before(extent + window.pad_after[axis]) - before(extent);
  window_of(q).stride[axis] = output_step * window.stride[axis] / input_step;
  window_of(q).dilation[axis] = window.dilation[axis] / input_step;
  return piece;
}

}  // namespace dnnshim::impl
