// A strided convolution of very few channels, such as a network's first layer, leaves most of a
// tensor core idle. With the cells of each stride moved into channels, in the input and the filter
// alike, it becomes one of stride 1 that fills it.
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return !caps.thin_strided && is_thin_strided(p);
}

// Calls pair(cells of `original`, the same cells in `folded`) for each phase of the stride. Cell i
// of `original` has the position i + shift, and `folded` has one cell for every stride positions.
template <class Pair>
void each_phase(const Problem& p, const Value& original, const Value& folded, const Axes& shift,
                const Pair& pair) {
  const int64_t channels = original.layout.dims[1];
  for (int64_t phase = 0; phase < p.stride[1] * p.stride[2]; ++phase) {
    Value from = original;
    Value to = folded.slice(1, phase * channels, channels);
    for (const int axis : {1, 2}) {
      const int64_t stride = p.stride[axis];
      const int64_t start = (axis == 1 ? phase / p.stride[2] : phase % p.stride[2]) - shift[axis];
      const int64_t first = std::max<int64_t>(ceil_div(-start, stride), 0);
      const int64_t end = std::min(ceil_div(original.layout.dims[2 + axis] - start, stride),
                                   folded.layout.dims[2 + axis]);
      const int64_t count = std::max<int64_t>(end - first, 0);
      from = from.slice(2 + axis, start + first * stride, count, stride);
      to = to.slice(2 + axis, first, count);
    }
    pair(from, to);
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
  for (const int axis : {1, 2}) {
    q.window[axis] = w.dims[2 + axis] = ceil_div(p.window[axis], p.stride[axis]);
    x.dims[2 + axis] = p[kY].dims[2 + axis] + q.window[axis] - 1;
    if (p.flip) filter = filter.slice(2 + axis, p.window[axis] - 1, p.window[axis], -1);
  }
  q.stride = {1, 1, 1};
  q.pad_before = {};
  q.flip = false;
  if (p.pass != Pass::fwd) q.scaling.beta = 0;
  const Format format = nearest_format(p[kY]);
  folded.set(kX, program.temporary(x, p.type(), format));
  folded.set(kW, program.temporary(w, p.type(), format));

  const auto over = [&](Slot slot, const auto& pair) {
    each_phase(p, slot == kW ? filter : whole.get(kX), folded.get(slot),
               slot == kW ? Axes{} : p.pad_before, pair);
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
