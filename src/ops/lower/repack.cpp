// Tensors whose strides, alignment or type the engine does not take are copied to ones that it
// does. The same copy applies alpha and beta for an engine that cannot.
#include "ops/lower/rewrites.h"
#include "ops/lower/staging.h"

namespace dnnshim::impl {
namespace {

bool needs_scaling(const Problem& p, const Capabilities& caps) {
  return !caps.scaling && !p.scaling.is_default();
}

bool needs_copy(const Problem& p, int slot, const Capabilities& caps, Format format) {
  const Layout& tensor = p[slot];
  if (!tensor.present()) return false;
  if (!caps.takes(tensor.type) || (tensor.type == p.type() && tensor.alignment < caps.alignment)) {
    return true;
  }
  if (slot == p.result_slot() && needs_scaling(p, caps)) return true;
  if (caps.any_strides || is_packed(tensor, p.format_of(slot, format))) return false;
  const bool addressable = tensor.dims[0] * tensor.strides[0] <= size_limit(caps, tensor.type);
  return !(caps.channel_slices && p.role(slot).kind != Kind::filter &&
           has_packed_samples(tensor, format) && addressable);
}

int64_t bytes_to_copy(const Problem& p, const Capabilities& caps, Format format) {
  int64_t bytes = 0;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (needs_copy(p, slot, caps, format)) bytes += p[slot].bytes();
  }
  return bytes;
}

Format best_format(const Problem& p, const Capabilities& caps) {
  if (!caps.channels_first) return Format::channels_last;
  const bool last = caps.channels_last && bytes_to_copy(p, caps, Format::channels_last) <
                                              bytes_to_copy(p, caps, Format::channels_first);
  return last ? Format::channels_last : Format::channels_first;
}

bool applies(const Problem& p, const Capabilities& caps) {
  return !p.op->moves_data() && bytes_to_copy(p, caps, best_format(p, caps)) > 0;
}

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const Problem& p = whole.problem;
  const Format format = best_format(p, caps);
  Staging staging(whole, program);
  if (needs_scaling(p, caps)) staging.call.terms.scaling = {};
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!needs_copy(p, slot, caps, format)) continue;
    if (is_integer(p[slot].type)) refuse("its indices are not packed");
    const Type type = caps.takes(p[slot].type) ? p[slot].type : Type::f32;
    staging.stage(slot, program.temporary(p[slot], type, p.format_of(slot, format)));
  }
  staging.finish(needs_scaling(p, caps) ? whole.terms.scaling : Blend());
}

}  // namespace

const Rewrite kRepack{"repacking", {}, applies, expand};

}  // namespace dnnshim::impl
