// A grouped convolution becomes one convolution for each group.
#include "ops/lower/window_pieces.h"

namespace dnnshim::impl {
namespace {

bool applies(const Problem& p, const Capabilities& caps) {
  return conv_of(p).groups > 1 && !caps.groups;
}

void expand(const Call& whole, const Capabilities& /*caps*/, Program& program) {
  check_piece_count(conv_of(whole.problem).groups);
  for (int64_t group = 0; group < conv_of(whole.problem).groups; ++group) {
    program.compute(group_piece(whole, group, 1));
  }
}

}  // namespace

const Rewrite kGroups{"loop over groups", {Op::conv}, applies, expand};

}  // namespace dnnshim::impl
