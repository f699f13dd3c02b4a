// cuDNN has far more kernels for two spatial axes than for three. Where the window is one cell
// along an axis, that axis can join its neighbour, if the window is flat there too, or else the
// batch.
#include "core/defs/window.h"
#include "ops/lower/rewrites.h"
#include "ops/lower/staging.h"

namespace dnnshim::impl {
namespace {

bool is_flat(const Problem& p, int axis) {
  const ConvParams& conv = conv_of(p);
  return conv.size[axis] == 1 && conv.pad_before[axis] == 0 &&
         (conv.stride[axis] == 1 || p[kX].dims[2 + axis] == 1) &&
         p[kX].dims[2 + axis] == p[kY].dims[2 + axis];
}

// Tensor axes: `inner` becomes part of `outer`.
struct Join {
  int outer, inner;
};

std::optional<Join> join_of(const Problem& p) {
  if (!is_3d(p)) return {};
  for (const int axis : {1, 0}) {
    if (is_flat(p, axis) && is_flat(p, axis + 1)) return Join{2 + axis, 3 + axis};
  }
  for (const int axis : {0, 1, 2}) {
    if (is_flat(p, axis)) return Join{0, 2 + axis};
  }
  return {};
}

// Moves the earlier spatial axes into the place of one that is gone.
template <class Values>
void close_up(Values& values, int first, int gone, int64_t filler) {
  for (int axis = gone; axis > first; --axis) values[axis] = values[axis - 1];
  values[first] = filler;
}

bool continues(const Layout& t, const Join& join) {
  return t.dims[join.outer] == 1 || t.dims[join.inner] == 1 ||
         t.strides[join.outer] == t.strides[join.inner] * t.dims[join.inner];
}

Layout joined(Layout t, const Join& join) {
  if (t.dims[join.inner] > 1) t.strides[join.outer] = t.strides[join.inner];
  t.dims[join.outer] *= t.dims[join.inner];
  close_up(t.dims, 2, join.inner, 1);
  close_up(t.strides, 2, join.inner, 0);
  return t;
}

// With the extents of `t`, and packed once it is joined.
Layout joinable(Layout t, const Join& join, Format format) {
  const Layout flat = packed_like(joined(t, join), format);
  t.alignment = flat.alignment;
  for (int axis = 0; axis < kMaxRank; ++axis)
    t.strides[axis] = flat.strides[axis >= 2 && axis < join.inner ? axis + 1 : axis];
  t.strides[join.inner] = t.strides[join.outer];
  t.strides[join.outer] *= t.dims[join.inner];
  return t;
}

Problem joined(Problem p, const Join& join) {
  for (const Slot slot : {kX, kY, kZ, kW}) {
    if (p.has(slot)) p[slot] = joined(p[slot], join);
  }
  ConvParams& conv = conv_of(p);
  for (Axes* values : {&conv.size, &conv.stride, &conv.dilation})
    close_up(*values, 0, join.inner - 2, 1);
  close_up(conv.pad_before, 0, join.inner - 2, 0);
  if (join.outer > 0) conv.stride[join.inner - 2] = 1;
  return p;
}

bool applies(const Problem& p, const Capabilities& caps) { return !caps.flat_axis && join_of(p); }

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const Problem& p = whole.problem;
  const Join join = join_of(p).value_or(Join{});
  const Format format = caps.channels_first ? nearest_format(p[kY]) : Format::channels_last;
  Staging staging(whole, program);
  for (const Slot slot : {kX, kY, kZ}) {
    if (p.has(slot) && !continues(p[slot], join))
      staging.stage(slot, program.temporary(joinable(p[slot], join, format)));
  }
  staging.call.problem = joined(staging.call.problem, join);
  staging.finish();
}

}  // namespace

std::optional<Folding> folding_of(const Problem& p) {
  const std::optional<Join> join = join_of(p);
  if (!join) return {};
  Folding folding{p, join->outer == 0};
  for (const Slot slot : {kX, kY, kZ}) {
    if (!p.has(slot) || continues(p[slot], *join)) continue;
    folding.problem[slot] = joinable(p[slot], *join, nearest_format(p[kY]));
  }
  folding.problem = joined(folding.problem, *join);
  tidy(folding.problem);
  return folding;
}

const Rewrite kFlatAxis{"folding into 2D", {Op::conv}, applies, expand};

}  // namespace dnnshim::impl
