#include "api/decode/window.h"

namespace dnnshim::impl::decode {
namespace {

void convolution(Fields& fields, Problem& p, bool transposed) {
  fields.tensors();
  const dnnshimOp_t& op = fields.window();
  ConvParams& params = conv_of(p);
  steps(op, p, transposed);
  for (int i = 0; i < p.spatial(); ++i) {
    params.size[i] = p[kW].dims[2 + i];
    params.outpad[i] = op.outputPad[i];
    if (op.window[i] != 0 && op.window[i] != params.size[i]) {
      reject("window is ", op.window[i], " where w has ", params.size[i], "; leave it unset");
    }
  }
  params.groups = fields.groups();
  params.flip = fields.flag(DNNSHIM_FLAG_FLIP);
  p.tf32 = fields.flag(DNNSHIM_FLAG_TF32);
  if (fields.flag(DNNSHIM_FLAG_PAD_SAME)) (transposed ? pad_same_transposed : pad_same)(p);
}

}  // namespace

void conv(Fields& fields, Problem& p) { convolution(fields, p, false); }
void deconv(Fields& fields, Problem& p) { convolution(fields, p, true); }

}  // namespace dnnshim::impl::decode
