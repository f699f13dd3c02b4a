#include "api/decode/fields.h"

namespace dnnshim::impl::decode {

void batchnorm(Fields& fields, Problem& p) {
  fields.tensors_by_channel();
  batchnorm_of(p).per_activation = fields.flag(DNNSHIM_FLAG_PER_ACTIVATION);
  check_eps(p.eps = fields.epsilon());
  if (p.has(kRunningMean) || p.has(kRunningVar)) p.momentum = fields.momentum();
  if (p.pass == Pass::bwd) p.param_scaling = fields.param_scaling();
}

}  // namespace dnnshim::impl::decode
