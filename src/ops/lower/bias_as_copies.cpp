// y = x + b as a copy and a broadcast addition, which is all that cuDNN has.
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return p.pass == Pass::fwd && !caps.bias_forward;
}

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  const Blend& scaling = whole.terms.scaling;
  Value repeated = whole.get(kBias);
  repeated.layout.dims = whole.problem[kY].dims;
  program.compute(Call::unary(Op::copy, whole.get(kX), whole.get(kY), scaling));
  program.compute(Call::unary(Op::copy, repeated, whole.get(kY), {scaling.alpha, 1}));
}

}  // namespace

const Rewrite kBiasAsCopies{"copy and add", {Op::bias}, applies, expand};

}  // namespace dnnshim::impl
