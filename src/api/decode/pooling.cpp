#include "api/decode/window.h"

namespace dnnshim::impl::decode {
namespace {

PoolParams& pooling(Fields& fields, Problem& p) {
  fields.tensors();
  const dnnshimOp_t& op = fields.window();
  PoolParams& pool = pool_of(p);
  steps(op, p, false);
  for (int i = 0; i < p.spatial(); ++i) {
    pool.size[i] = op.window[i];
    if (pool.stride[i] == DNNSHIM_STRIDE_WINDOW) pool.stride[i] = pool.size[i];
  }
  pool.ceil = fields.flag(DNNSHIM_FLAG_CEIL);
  if (fields.flag(DNNSHIM_FLAG_PAD_SAME)) pad_same(p);
  return pool;
}

}  // namespace

void avgpool(Fields& fields, Problem& p) {
  pooling(fields, p).count_pad = fields.flag(DNNSHIM_FLAG_COUNT_PAD);
}
void maxpool(Fields& fields, Problem& p) {
  pooling(fields, p).skip_nan = fields.flag(DNNSHIM_FLAG_SKIP_NAN);
}

}  // namespace dnnshim::impl::decode
