// A convolution whose padding the engine cannot express runs without any, on a copy of the input
// that has the zeros written out and the unread cells cut off.
#include <algorithm>

#include "core/defs/window.h"
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

bool takes(const Problem& p, const Capabilities& caps, int axis) {
  if (caps.any_extents) return true;
  if (!caps.padding) return conv_of(p).pad_before[axis] == 0 && pads_equally(p, axis);
  return pads_equally(p, axis) ||
         (caps.unequal_padding && formula_holds(p, axis, std::max<int64_t>(overhang(p, axis), 0)));
}

bool applies(const Problem& p, const Capabilities& caps) {
  return !(takes(p, caps, 0) && takes(p, caps, 1) && takes(p, caps, 2));
}

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const Problem& p = whole.problem;
  if (p.pass == Pass::dx && p.has_epilogue()) return kEpilogue.expand(whole, caps, program);
  Call unpadded = whole;
  Layout shape = p[kX];
  for (int axis = 0; axis < kMaxSpatial; ++axis) {
    if (takes(p, caps, axis)) continue;
    shape.dims[2 + axis] += conv_of(p).pad_before[axis] + overhang(p, axis);
    conv_of(unpadded.problem).pad_before[axis] = 0;
  }
  const Format format = caps.channels_last ? nearest_format(p[kX]) : Format::channels_first;
  const Value padded = program.temporary(shape, p.type(), format);
  unpadded.set(kX, padded);

  // The cells that both have.
  Value in_original = whole.get(kX);
  Value in_padded = padded;
  for (int axis = 0; axis < kMaxSpatial; ++axis) {
    const int64_t shift = conv_of(p).pad_before[axis] - conv_of(unpadded.problem).pad_before[axis];
    const int64_t first = std::max<int64_t>(-shift, 0);
    const int64_t end = std::min(p[kX].dims[2 + axis], shape.dims[2 + axis] - shift);
    const int64_t count = std::max<int64_t>(end - first, 0);
    in_original = in_original.slice(2 + axis, first, count);
    in_padded = in_padded.slice(2 + axis, first + shift, count);
  }

  if (p.pass != Pass::dx) {
    if (in_padded.layout.dims != shape.dims) program.fill(padded, 0);
    program.copy(in_original, in_padded);
    program.compute(unpadded);
    return;
  }
  unpadded.terms.scaling.beta = 0;
  program.compute(unpadded);
  const bool reaches_all = in_original.layout.dims == p[kX].dims;
  if (!reaches_all) program.scale(whole.get(kX), whole.terms.scaling.beta);
  program.copy(in_padded, in_original, {1, reaches_all ? whole.terms.scaling.beta : 1});
}

}  // namespace

const Rewrite kPadding{"explicit padding", {Op::conv}, applies, expand};

}  // namespace dnnshim::impl
