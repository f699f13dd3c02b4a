#include "core/defs/softmax.h"

#include "api/decode/fields.h"

namespace dnnshim::impl::decode {

void softmax(Fields& fields, Problem& p) {
  const auto* const params = fields.params<dnnshimSoftmaxParams_t>();
  const int rank = fields.rank_of(Operand::y);
  AxisSet along;
  // Otherwise the tensors are rejected.
  if (rank >= 1 && rank <= DNNSHIM_DIM_MAX) {
    along.set(params != nullptr ? softmax_axis(params->axis, rank) : usual_softmax_axis(rank));
  }
  along = fields.tensors_joined(along);
  for (int axis = 0; axis < kMaxRank; ++axis) {
    if (along[axis]) softmax_of(p).axis = axis;
  }
}

void logsoftmax(Fields& fields, Problem& p) { softmax(fields, p); }

}  // namespace dnnshim::impl::decode
