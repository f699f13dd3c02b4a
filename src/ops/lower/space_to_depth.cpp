// A strided convolution of very few channels, such as a network's first layer, leaves most of a
// tensor core idle. With the cells of each stride moved into channels, in the input and the filter
// alike, it becomes one of stride 1 that fills it.
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return !caps.thin_strided && is_thin_strided(p);
}

// Cells of the folded tensor along one axis, which all hold the same phases of the stride.
struct Box {
  int64_t cell, cells, phase, phases;
};

// For an axis whose index i has the position i + shift.
std::vector<Box> boxes(int64_t extent, int64_t shift, int64_t stride, int64_t folded) {
  std::vector<Box> all;
  const int64_t end = std::min(extent + shift, folded * stride);
  for (int64_t at = std::max<int64_t>(shift, 0); at < end;) {
    const int64_t phases = std::min(stride - at % stride, end - at);
    all.push_back({at / stride, phases == stride ? (end - at) / stride : 1, at % stride, phases});
    at += all.back().cells * phases;
  }
  return all;
}

// Calls pair(cells of `original`, the same cells of `folded`) on as few views as it can, since each
// copy writes a part of every vector. The free depth axis takes the phases down.
template <class Pair>
void each_box(const Axes& stride, const Value& original, const Value& folded, const Axes& shift,
              const Pair& pair) {
  const Layout& shape = original.layout;
  const int64_t channels = shape.dims[1];
  const bool adjacent = shape.strides[4] == channels * shape.strides[1];
  for (const Box& down : boxes(shape.dims[3], shift[1], stride[1], folded.layout.dims[3])) {
    for (const Box& across : boxes(shape.dims[4], shift[2], stride[2], folded.layout.dims[4])) {
      const int64_t together = adjacent ? across.phases : 1;
      for (int64_t phase = across.phase; phase < across.phase + across.phases; phase += together) {
        Value from =
            original.slice(3, down.cell * stride[1] + down.phase - shift[1], down.cells, stride[1])
                .slice(4, across.cell * stride[2] + phase - shift[2], across.cells, stride[2]);
        Value to = folded.slice(1, (down.phase * stride[2] + phase) * channels, together * channels)
                       .slice(3, down.cell, down.cells)
                       .slice(4, across.cell, across.cells);
        from.layout.dims[1] = together * channels;
        from.layout.dims[2] = to.layout.dims[2] = down.phases;
        from.layout.strides[2] = shape.strides[3];
        to.layout.strides[2] = stride[2] * channels * folded.layout.strides[1];
        pair(from, to);
      }
    }
  }
}

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const Problem& p = whole.problem;
  if (p.pass == Pass::dx && p.has_epilogue()) return kEpilogue.expand(whole, caps, program);
  Call folded = whole;
  Problem& q = folded.problem;
  Layout x = p[kX];
  Layout w = p[kW];
  x.dims[1] = w.dims[1] =
      round_up(x.dims[1] * p.stride[1] * p.stride[2], kFullAlignment / size_of(p.type()));
  Value filter = whole.get(kW);
  Axes w_shift{};
  Axes x_shift = p.pad_before;
  for (const int axis : {1, 2}) {
    q.window[axis] = w.dims[2 + axis] = ceil_div(p.window[axis], p.stride[axis]);
    // Spare taps go in front if that lets x begin with a whole stride.
    const int64_t spare = round_up(p.pad_before[axis], p.stride[axis]) - p.pad_before[axis];
    if (p.window[axis] + spare <= q.window[axis] * p.stride[axis]) w_shift[axis] = spare;
    x_shift[axis] += w_shift[axis];
    x.dims[2 + axis] = p[kY].dims[2 + axis] + q.window[axis] - 1;
    if (p.flip) filter = filter.slice(2 + axis, p.window[axis] - 1, p.window[axis], -1);
  }
  q.stride = {1, 1, 1};
  q.pad_before = {};
  q.flip = false;
  if (p.pass != Pass::fwd) q.scaling.beta = 0;
  const Format format = caps.channels_first ? nearest_format(p[kY]) : Format::channels_last;
  folded.set(kX, program.temporary(x, p.type(), format));
  folded.set(kW, program.temporary(w, p.type(), format));

  const auto over = [&](Slot slot, const auto& pair) {
    each_box(p.stride, slot == kW ? filter : whole.get(kX), folded.get(slot),
             slot == kW ? w_shift : x_shift, pair);
  };
  for (const Slot slot : {kW, kX}) {
    if (slot == p.result_slot()) continue;
    program.fill(folded.get(slot), 0);
    over(slot, [&](const Value& from, const Value& to) { program.copy(from, to); });
  }
  program.compute(folded);
  if (p.pass == Pass::fwd) return;
  int64_t reached = 0;
  over(p.result_slot(), [&](const Value& to, const Value&) { reached += to.layout.count(); });
  const bool reaches_all = reached == whole.result().layout.count();
  if (!reaches_all) program.scale(whole.result(), p.scaling.beta);
  over(p.result_slot(), [&](const Value& to, const Value& from) {
    program.copy(from, to, {1, reaches_all ? p.scaling.beta : 1});
  });
}

}  // namespace

bool is_thin_strided(const Problem& p) {
  return p.is_conv() && p.groups == 1 && p[kX].dims[1] <= 4 && !is_3d(p) &&
         p.dilation == Axes{1, 1, 1} && p.stride[1] <= std::min<int64_t>(p.window[1], 4) &&
         p.stride[2] <= std::min<int64_t>(p.window[2], 4) && p.stride[1] * p.stride[2] > 1;
}

const Rewrite kSpaceToDepth{"space to depth", applies, expand};

}  // namespace dnnshim::impl
