// Pooling with unequal pads or in ceil mode. Each window that hangs over an end of the axis runs
// by itself, cut down to its real cells, so no value has to stand in for the padding.
#include <algorithm>

#include "ops/lower/window_pieces.h"

namespace dnnshim::impl {
namespace {

bool takes(const Problem& p, int axis) {
  const PoolParams& pool = pool_of(p);
  const int64_t over = overhang(p, axis);
  const bool divides_alike = !pool.count_pad || over <= pool.pad_after[axis];
  return pads_equally(p, axis) && divides_alike &&
         std::max(pool.pad_before[axis], over) < pool.size[axis];
}

bool applies(const Problem& p, const Capabilities& caps) {
  return !caps.unequal_padding && !(takes(p, 0) && takes(p, 1) && takes(p, 2));
}

Call edge_window(const Call& whole, int axis, int64_t output) {
  Call piece = window_piece(whole, axis, output, 1);
  Problem& q = piece.problem;
  const int64_t real = q.input().dims[2 + axis];
  const int64_t counted = pool_of(q).pad_before[axis] + real + pool_of(q).pad_after[axis];
  if (pool_of(q).count_pad && real > 0) {
    Term& alpha = piece.terms.scaling.alpha;
    alpha = alpha * (static_cast<double>(real) / static_cast<double>(counted));
  }
  pool_of(q).size[axis] = std::max<int64_t>(real, 1);
  pool_of(q).stride[axis] = 1;
  pool_of(q).pad_before[axis] = pool_of(q).pad_after[axis] = 0;
  return piece;
}

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  const Problem& p = whole.problem;
  const PoolParams& pool = pool_of(p);
  int axis = 0;
  while (takes(p, axis)) ++axis;
  const int64_t outputs = p[kY].dims[2 + axis];
  const int64_t leading = std::min(ceil_div(pool.pad_before[axis], pool.stride[axis]), outputs);
  const int64_t trailing =
      std::clamp<int64_t>(ceil_div(overhang(p, axis), pool.stride[axis]), 0, outputs - leading);
  const int64_t inside = outputs - leading - trailing;
  check_piece_count(leading + trailing);

  std::vector<Call> pieces;
  if (inside > 0) pieces.push_back(window_piece(whole, axis, leading, inside));
  for (int64_t i = 0; i < leading + trailing; ++i) {
    pieces.push_back(edge_window(whole, axis, i < leading ? i : i + inside));
  }
  add_pieces(whole, std::move(pieces), window_overlap(p), program);
}

}  // namespace

const Rewrite kPoolEdges{"separate edge windows", {Op::avgpool, Op::maxpool}, applies, expand};

}  // namespace dnnshim::impl
