// Elementwise arithmetic, and reductions.
#include "api/decode/fields.h"

namespace dnnshim::impl::decode {

void elementwise(Fields& fields, Problem& p) {
  fields.tensors_joined({});
  elementwise_of(p).skip_nan = fields.flag(DNNSHIM_FLAG_SKIP_NAN);
  const auto* const params = fields.params<dnnshimElementwiseParams_t>();
  if (params == nullptr) return;
  elementwise_of(p).function = static_cast<Arithmetic>(
      checked_choice("the function", params->function, DNNSHIM_OP_TENSOR_NOT));
  p.own.x_gain = params->xGain;
  p.own.z_gain = params->zGain;
}

void reduce(Fields& fields, Problem& p) {
  fields.tensors_joined({});
  reduce_of(p).skip_nan = fields.flag(DNNSHIM_FLAG_SKIP_NAN);
  const auto* const params = fields.params<dnnshimReduceParams_t>();
  if (params == nullptr) return;
  reduce_of(p).function = static_cast<Reducer>(
      checked_choice("the function", params->function, DNNSHIM_REDUCE_TENSOR_MUL_NO_ZEROS));
}

}  // namespace dnnshim::impl::decode
