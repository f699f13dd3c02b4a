// A fused bias or activation becomes a second pass over the result.
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return p.has_epilogue() && !caps.epilogue;
}

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  const bool biased = whole.problem.has_fused_bias();
  Call proper = whole;
  Call after = Call::unary(biased ? Op::bias : Op::relu, whole.result(), whole.result());
  proper.problem.relu = false;
  if (biased) {
    proper.drop(kBias);
    after.set(kBias, whole.get(kBias));
    after.problem.relu = whole.problem.relu;
  }
  program.compute(proper);
  program.move(after);
}

}  // namespace

const Rewrite kEpilogue{"separate bias or activation", {}, applies, expand};

}  // namespace dnnshim::impl
