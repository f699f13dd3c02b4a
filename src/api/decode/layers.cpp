// Activations, local normalisation, dropout, the spatial transformer and regions of interest.
#include "api/decode/fields.h"

namespace dnnshim::impl::decode {
namespace {

void neighbourhood(Fields& fields, Problem& p, int first_axis, int end_axis) {
  LrnParams& own = lrn_of(p);
  const auto* const given = fields.params<dnnshimLrnParams_t>();
  const dnnshimLrnParams_t params =
      given != nullptr ? *given : dnnshimLrnParams_t{0, 5, own.scale, own.power, own.k};
  for (int axis = first_axis; axis < end_axis; ++axis) own.size[axis] = params.window;
  own = {own.size, params.scale, params.power, params.k, fields.flag(DNNSHIM_FLAG_FLIP)};
}

}  // namespace

void activation(Fields& fields, Problem& p) {
  fields.tensors_joined({});
  const auto& params =
      need(fields.params<dnnshimActivationParams_t>(), "op.params, which names the function,");
  activation_of(p) = {static_cast<Nonlinearity>(
                          checked_choice("the function", params.function, DNNSHIM_ACTIVATION_GELU)),
                      params.coefficient, fields.flag(DNNSHIM_FLAG_SKIP_NAN)};
}

void lrn(Fields& fields, Problem& p) {
  fields.tensors_by_channel();
  neighbourhood(fields, p, 1, 2);
}

void divnorm(Fields& fields, Problem& p) {
  fields.tensors();
  neighbourhood(fields, p, 2, p.input().rank);
  if (p.has(kDz)) p.param_scaling = fields.scaling();
}

void dropout(Fields& fields, Problem& p) {
  fields.tensors_joined({});
  const auto* const params = fields.params<dnnshimDropoutParams_t>();
  if (params == nullptr) return;
  check_probability(p.own.probability = params->probability);
  p.own.seed = params->seed;
}

void affinegrid(Fields& fields, Problem& p) {
  fields.tensors();
  grid_of(p).align_corners = fields.flag(DNNSHIM_FLAG_ALIGN_CORNERS);
}

void gridsample(Fields& fields, Problem& p) { affinegrid(fields, p); }

void roipool(Fields& fields, Problem& p) {
  fields.tensors();
  if (const auto* const params = fields.params<dnnshimRoiPoolParams_t>())
    roi_of(p) = {params->scale, params->average != 0};
}

}  // namespace dnnshim::impl::decode
