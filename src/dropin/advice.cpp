#include "dropin/advice.h"

#include <unordered_map>

#include "runtime/features.h"
#include "runtime/system.h"

namespace dnnshim::dropin {
namespace {

struct Queries {
  std::mutex mutex;
  std::unordered_map<Problem, Policy, ProblemHash> policies;
};

Queries& queries() {
  static auto* const all = new Queries();
  return *all;
}

// Less what a query does not know of, or what callers change after it.
Problem key_of(Problem p) {
  p.scaling = {};
  p.relu = p.tf32 = false;
  p[kBias] = Layout();
  for (Layout& tensor : p.tensors) tensor.alignment = kFullAlignment;
  return p;
}

bool allows_tf32(dnnshimMathType_t math) {
  static const bool forbidden = system::environment("NVIDIA_TF32_OVERRIDE") == "0";
  if (forbidden) return false;
  return dialect() >= since::kTf32ByDefault ? math != DNNSHIM_FMA_MATH
                                            : math == DNNSHIM_TENSOR_OP_MATH_ALLOW_CONVERSION;
}

}  // namespace

ConvCall::ConvCall(const Shapes& s, const void* x, const void* w, const void* y)
    : WrappedOp(DNNSHIM_OP_CONV, static_cast<dnnshimPass_t>(s.pass)) {
  const int rank = set(s.pass == Pass::dx ? DNNSHIM_DX : DNNSHIM_X, plain(s.x), x).rank;
  set(s.pass == Pass::dw ? DNNSHIM_DW : DNNSHIM_W, plain<Filter>(s.w), w);
  set(y_operand(), plain(s.y), y);
  const Convolution& convolution = as<Convolution>(s.convolution);
  convolution.apply(rank, op);
  op.flags &= ~uint64_t{DNNSHIM_FLAG_TF32};
  if (allows_tf32(convolution.math)) op.flags |= DNNSHIM_FLAG_TF32;
}

Request ConvCall::request(int algorithm) const {
  Request request = translate(op, {});
  Problem& p = request.problem;
  const Problem key = key_of(p);
  {
    const std::lock_guard<std::mutex> lock(queries().mutex);
    const auto found = queries().policies.find(key);
    if (found != queries().policies.end()) p.policy = found->second;
  }
  p.policy.deterministic = names_deterministic(p.pass, algorithm);
  // As in the call that this one replaces. Insisting on float32 can cost half as much time again.
  p.policy.half_sums = p.pass == Pass::dw && is_half(p.type());
  return request;
}

void ConvCall::remember(int64_t workspace_limit, bool tune) const {
  constexpr size_t kMostShapes = 16384;
  const Problem key = key_of(translate(op, {}).problem);
  const std::lock_guard<std::mutex> lock(queries().mutex);
  if (queries().policies.size() == kMostShapes) queries().policies.clear();
  Policy& policy = queries().policies[key];
  policy.workspace_limit = workspace_limit;
  policy.tune = policy.tune || tune;
}

int advised_algorithm(Pass pass) {
  return pass == Pass::dw ? DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_3 : 1;
}

}  // namespace dnnshim::dropin
