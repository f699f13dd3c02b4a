// Batch statistics cannot be taken from a part of the batch, so a batch that is too large becomes
// a spatial axis of a single sample.
#include "ops/lower/rewrites.h"
#include "ops/lower/staging.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) { return p[kX].dims[0] > caps.max_batch; }

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  const Extents& dims = whole.problem[kX].dims;
  const int64_t cells = dims[2] * dims[3] * dims[4];
  Layout by_channel = packed_like(whole.problem[kX], Format::channels_first);
  by_channel.strides[0] = cells;
  by_channel.strides[1] = dims[0] * cells;

  Staging staging(whole, program);
  for (const Slot slot : {kX, kY, kDx}) {
    if (!whole.problem.has(slot)) continue;
    staging.stage(slot, program.temporary(by_channel));
    staging.call.problem[slot] = packed(
        by_channel.type, kMaxRank, {1, dims[1], 1, 1, dims[0] * cells}, Format::channels_first);
  }
  staging.finish();
}

}  // namespace

const Rewrite kFoldBatch{"batch as an axis", {Op::batchnorm}, applies, expand};

}  // namespace dnnshim::impl
