// A tensor with no elements: every sum is over nothing, and cuDNN refuses to describe it.
#include <algorithm>

#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return !caps.empty_tensors &&
         std::any_of(p.tensors.begin(), p.tensors.end(),
                     [](const Layout& t) { return t.present() && t.count() == 0; });
}

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const Problem& p = whole.problem;
  if (whole.result().layout.count() > 0) {
    if (!p.op->is_zero_on_nothing(p)) refuse("a window lies wholly in the padding");
    if (p.has_epilogue()) return kEpilogue.expand(whole, caps, program);
  }
  for (int slot = 0; slot < kSlotCount; ++slot) {
    // An empty batch says nothing about what is updated, such as running statistics.
    if (!p.writes(slot) || p.role(slot).use == Use::updated) continue;
    const Use use = p.role(slot).use;
    program.scale(whole.get(slot), use == Use::result           ? whole.terms.scaling.beta
                                   : use == Use::param_gradient ? whole.terms.param_scaling.beta
                                                                : 0);
  }
}

}  // namespace

const Rewrite kEmpty{"empty tensor", {}, applies, expand};

}  // namespace dnnshim::impl
