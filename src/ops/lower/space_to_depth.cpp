// A strided convolution of very few channels, such as a network's first layer, leaves most of a
// tensor core idle. With the cells of each stride moved into channels, in the input and the filter
// alike, it becomes one of stride 1 that fills it.
#include "core/defs/window.h"
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return !caps.thin_strided && is_thin_strided(p);
}

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const Problem& p = whole.problem;
  const ConvParams& conv = conv_of(p);
  if (p.pass == Pass::dx && p.has_epilogue()) return kEpilogue.expand(whole, caps, program);
  Call folded = whole;
  Problem& q = folded.problem;
  Layout x = p[kX];
  Layout w = p[kW];
  x.dims[1] = w.dims[1] =
      round_up(x.dims[1] * conv.stride[1] * conv.stride[2], kFullAlignment / size_of(p.type()));
  Value filter = whole.get(kW);
  for (const int axis : {1, 2}) {
    conv_of(q).size[axis] = w.dims[2 + axis] = ceil_div(conv.size[axis], conv.stride[axis]);
    x.dims[2 + axis] = p[kY].dims[2 + axis] + conv_of(q).size[axis] - 1;
    if (conv.flip) filter = filter.slice(2 + axis, conv.size[axis] - 1, conv.size[axis], -1);
  }
  conv_of(q).stride = {1, 1, 1};
  conv_of(q).pad_before = {};
  conv_of(q).flip = false;
  if (p.pass != Pass::fwd) folded.terms.scaling.beta = 0;
  const Format format = caps.channels_first ? nearest_format(p[kY]) : Format::channels_last;
  folded.set(kX, program.temporary(x, p.type(), format));
  folded.set(kW, program.temporary(w, p.type(), format));

  const auto move = [&](Slot slot) {
    const bool back = slot == p.result_slot();
    Call call =
        Call::unary(Op::fold, {}, folded.get(slot), {1, back ? whole.terms.scaling.beta : 0});
    call.set(back ? kDx : kX, slot == kW ? filter : whole.get(kX));
    call.problem.pass = back ? Pass::dx : Pass::fwd;
    window_of(call.problem).stride = conv.stride;
    if (slot == kX) window_of(call.problem).pad_before = conv.pad_before;
    program.move(call);
  };
  if (p.pass != Pass::dw) move(kW);
  if (p.pass != Pass::dx) move(kX);
  program.compute(folded);
  if (p.pass != Pass::fwd) move(p.result_slot());
}

}  // namespace

bool is_thin_strided(const Problem& p) {
  const ConvParams& conv = conv_of(p);
  return conv.groups == 1 && p[kX].dims[1] <= 4 && !is_3d(p) && conv.dilation == Axes{1, 1, 1} &&
         conv.stride[1] <= std::min<int64_t>(conv.size[1], 4) &&
         conv.stride[2] <= std::min<int64_t>(conv.size[2], 4) &&
         conv.stride[1] * conv.stride[2] > 1;
}

const Rewrite kSpaceToDepth{"space to depth", {Op::conv}, applies, expand};

}  // namespace dnnshim::impl
