// A residual is copied into the result, where beta then finds it.
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

// No other rewrite knows of a residual, so it stays only where none is needed.
bool applies(const Problem& p, const Capabilities& caps) {
  if (!p.has_residual()) return false;
  if (!caps.residual || !same_strides(p[kZ], p[kY]) || p[kZ].alignment < caps.alignment)
    return true;
  Problem without = p;
  without[kZ] = Layout();
  return next_rewrite(without, caps) != nullptr;
}

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  Call proper = whole;
  proper.drop(kZ);
  if (!whole.terms.scaling.beta.is(0)) program.copy(whole.get(kZ), whole.result());
  program.compute(proper);
}

}  // namespace

const Rewrite kResidual{"copying the residual", {Op::conv}, applies, expand};

}  // namespace dnnshim::impl
