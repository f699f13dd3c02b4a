// The ops that have nothing but tensors.
#include "api/decode/fields.h"

namespace dnnshim::impl::decode {

void bias(Fields& fields, Problem& /*problem*/) { fields.tensors_by_channel(); }
void relu(Fields& fields, Problem& /*problem*/) { fields.tensors_by_channel(); }
void copy(Fields& fields, Problem& /*problem*/) { fields.tensors_by_channel(); }
void fill(Fields& fields, Problem& /*problem*/) { fields.tensors_joined({}); }

}  // namespace dnnshim::impl::decode
