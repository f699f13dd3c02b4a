#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

const Harness& harness_of(Op op) {
#define DNNSHIM_FIND(name, unused) \
  if (op == Op::name) return ops::name();
  DNNSHIM_PUBLIC_OPS(DNNSHIM_FIND)
#undef DNNSHIM_FIND
  fail(Status::internal_error, "the tool has nothing for ", name_of(op));
}

Op draw_op(Random& random, int Harness::Odds::*odds) {
  std::vector<Op> lots;
  for (const Op op : kPublicOps) lots.insert(lots.end(), harness_of(op).odds().*odds, op);
  return lots[random.between(0, static_cast<int64_t>(lots.size()) - 1)];
}

}  // namespace dnnshim::tool
