// Batch norm per activation is the ordinary kind on N x (C * cells).
#include "ops/lower/rewrites.h"
#include "ops/lower/staging.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return batchnorm_of(p).per_activation && !caps.per_activation;
}

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  constexpr Format kFormat = Format::channels_first;
  Staging staging(whole, program);
  for (int slot = 0; slot < kSlotCount; ++slot) {
    const Layout& tensor = whole.problem[slot];
    if (!tensor.present()) continue;
    if (!is_packed(tensor, kFormat)) {
      staging.stage(slot, program.temporary(tensor, tensor.type, kFormat));
    }
    Layout& flat = staging.call.problem[slot];
    flat.dims = {tensor.dims[0], tensor.count() / tensor.dims[0], 1, 1, 1};
    flat.strides = {flat.dims[1], 1, 0, 0, 0};
  }
  batchnorm_of(staging.call.problem).per_activation = false;
  staging.finish();
}

}  // namespace

const Rewrite kFlatten{"cells as channels", {Op::batchnorm}, applies, expand};

}  // namespace dnnshim::impl
