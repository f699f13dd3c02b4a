// The data gradient of the sampler, or of region pooling, as additions to dx, each from one element
// of dy.
#include "ops/lower/rewrites.h"
#include "runtime/device.h"

namespace dnnshim::impl {
namespace {

// Half types are added up in a float temporary, a few samples at a time. This is how many.
int64_t samples_at_once(const Problem& p) {
  const Layout& dx = p[kDx];
  const int64_t room = p.workspace_limit() / kMemoryAlignment * kMemoryAlignment;
  return std::min(dx.dims[0], room / size_of(Type::f32) / (dx.count() / dx.dims[0]));
}

bool applies(const Problem& p, const Capabilities& /*caps*/) {
  // Any region may be in any sample, so those cannot be taken apart.
  const int64_t pieces = p.op == Op::roipool ? 1 : Program::kMaxPieces;
  return p.pass == Pass::dx &&
         (!is_half(p.type()) || samples_at_once(p) * pieces >= p[kDx].dims[0]);
}

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  const Problem& p = whole.problem;
  Call scatter = whole;
  scatter.problem.op = p.op == Op::roipool ? Op::spread : Op::scatter;
  if (!is_half(p.type())) {
    program.scale(whole.result(), whole.terms.scaling.beta);
    scatter.terms.scaling.beta = 1;
    return program.compute(scatter);
  }
  scatter.terms.scaling = {1, 1};
  const int64_t batch = p[kDx].dims[0], each = samples_at_once(p);
  const Value sums =
      program.temporary(whole.result().slice(0, 0, each).layout, Type::f32, nearest_format(p[kDx]));
  for (int64_t first = 0; first < batch; first += each) {
    const int64_t count = std::min(each, batch - first);
    Call piece = scatter;
    if (each < batch) {
      for (const Slot slot : {kW, kY}) piece.slice(slot, 0, first, count);
    }
    piece.set(kDx, sums.slice(0, 0, count));
    program.fill(piece.result(), 0);
    program.compute(piece);
    program.copy(piece.result(), whole.result().slice(0, first, count), whole.terms.scaling);
  }
}

}  // namespace

const Rewrite kScatter{"scattering", {Op::gridsample, Op::roipool}, applies, expand};

}  // namespace dnnshim::impl
