// Splitting along the axes that the op's definition leaves free, or sums over.
#include <cstdlib>

#include "ops/lower/cuts.h"

namespace dnnshim::impl {
namespace {

// A tensor can be repacked, and so has its count, but not by the op that does the repacking.
int64_t measure(const Problem& p, int slot) {
  const Layout& tensor = p[slot];
  if (!p.op->moves_data()) return tensor.count();
  int64_t size = tensor.span();
  for (int i = 0; i < tensor.rank; ++i) {
    size = std::max(size, tensor.dims[i] * std::abs(tensor.strides[i]));
  }
  return size;
}

bool applies(const Problem& p, const Capabilities& caps) { return is_too_large(p, caps, measure); }

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const Problem& p = whole.problem;
  const AxisUses uses = p.op->axes(p);
  std::vector<Cut> cuts;
  for (const int axis : memory_order(p)) {
    const bool sums = uses[axis] == AxisUse::summed;
    if (sums || uses[axis] == AxisUse::free) cuts.push_back(common_cut(whole, axis, sums));
  }
  split(whole, cuts, caps, measure, program);
}

}  // namespace

const Rewrite kSplit{"splitting", {}, applies, expand};

}  // namespace dnnshim::impl
