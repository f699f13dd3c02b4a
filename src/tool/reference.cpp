#include "tool/reference.h"

#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

Reference::Reference(const Problem& p, const Inputs& inputs)
    : Formula(p, inputs), formula_(harness_of(p.op).formula(p, inputs)) {}

Expected Reference::operator()(int slot, const Cell& at) const {
  Expected out = (*formula_)(slot, at);
  const bool is_result = slot == p_.result_slot();
  if (!is_result && p_.role(slot).use != Use::param_gradient) return out;
  const Scaling scaling = is_result ? p_.scaling : p_.param_scaling;
  const double kept = scaling.beta == 0 ? 0 : scaling.beta * in_[p_.has_residual() ? kZ : slot](at);
  const double bias = p_.has_fused_bias() ? in_[kBias](at) : 0;
  out.value = scaling.alpha * out.value + kept + bias;
  out.size = std::abs(scaling.alpha) * out.size + std::abs(kept) + std::abs(bias);
  if (p_.relu && out.value < 0) out.value = 0;
  return out;
}

}  // namespace dnnshim::tool
