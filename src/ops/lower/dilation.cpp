// Outputs a whole number of dilations apart read from one comb of input cells, and on that comb
// the window is dense. Unlike a filter spread out with zeros, this wastes no work and never
// multiplies a NaN that the true window skips.
#include <algorithm>
#include <numeric>

#include "ops/lower/window_pieces.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return !caps.dilation && window_of(p).dilation != Axes{1, 1, 1};
}

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  const Problem& p = whole.problem;
  const WindowParams& window = window_of(p);
  int axis = 0;
  while (window.dilation[axis] == 1) ++axis;
  const int64_t outputs = p[kY].dims[2 + axis];
  const int64_t period =
      window.dilation[axis] / std::gcd(window.dilation[axis], window.stride[axis]);
  check_piece_count(std::min(period, outputs));
  std::vector<Call> phases;
  for (int64_t phase = 0; phase < std::min(period, outputs); ++phase) {
    phases.push_back(window_piece(whole, axis, phase, ceil_div(outputs - phase, period), period,
                                  window.dilation[axis]));
  }
  add_pieces(whole, std::move(phases), window_overlap(p), program);
}

}  // namespace

const Rewrite kDilation{
    "dilation by phases", {Op::conv, Op::avgpool, Op::maxpool}, applies, expand};

}  // namespace dnnshim::impl
