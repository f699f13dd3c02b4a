#include "api/algorithm.h"

#include "core/checked.h"

namespace dnnshim::impl {
namespace {

// Below the flags, the limit is a 21-bit count shifted left by the 6 bits above it.
constexpr int32_t kFromQuery = 1 << 30;
constexpr int32_t kTuned = 1 << 29;
constexpr int32_t kDeterministic = 1 << 28;
constexpr int32_t kDefaultLimit = 1 << 27;
constexpr int kCountBits = 21;
constexpr int kMostShift = 36;

}  // namespace

int algorithm_count(Pass pass) {
  return pass == Pass::fwd  ? DNNSHIM_CONVOLUTION_FWD_ALGO_COUNT
         : pass == Pass::dx ? DNNSHIM_CONVOLUTION_BWD_DATA_ALGO_COUNT
                            : DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_COUNT;
}

bool names_deterministic(Pass pass, int algo) {
  if (algo < 0 || algo >= algorithm_count(pass)) {
    reject("algorithm ", algo, " is unknown; use one from a query, or a name from 0 to ",
           algorithm_count(pass) - 1);
  }
  const bool varies =
      algo == 0 || (pass == Pass::dw && algo == DNNSHIM_CONVOLUTION_BWD_FILTER_ALGO_3);
  return pass == Pass::fwd || !varies;
}

Policy timed(Policy policy) {
  policy.quick = policy.quick || !policy.tune;
  policy.tune = true;
  return policy;
}

float Timings::milliseconds(Plan& plan) {
  const bool same = !engine_.empty() && plan.first_choice == engine_;
  if (!same) slowest_ = std::max(slowest_, context_.microseconds(plan, offer_, slowest_));
  engine_ = plan.first_choice;
  return static_cast<float>(slowest_ / 1000);
}

dnnshimConvolutionAlgo_t algorithm_for(const Policy& policy) {
  const int32_t flags =
      kFromQuery | (policy.tune ? kTuned : 0) | (policy.deterministic ? kDeterministic : 0);
  if (policy.workspace_limit == kDefaultWorkspace) return flags | kDefaultLimit;
  int shift = 0;
  while (policy.workspace_limit >> (shift + kCountBits) != 0) ++shift;
  return flags | shift << kCountBits | static_cast<int32_t>(policy.workspace_limit >> shift);
}

Policy policy_of(dnnshimConvolutionAlgo_t algo, Pass pass, Policy policy) {
  const int shift = algo >> kCountBits & 63;
  if (algo < kFromQuery || shift > kMostShift) {
    policy.deterministic = names_deterministic(pass, algo) || policy.deterministic;
    return policy;
  }
  if ((algo & kTuned) != 0) policy = timed(policy);
  policy.deterministic = policy.deterministic || (algo & kDeterministic) != 0;
  const int64_t limit = std::min(int64_t{algo & ((1 << kCountBits) - 1)} << shift, kMaxBytes);
  policy.workspace_limit = (algo & kDefaultLimit) != 0 ? kDefaultWorkspace : limit;
  return policy;
}

}  // namespace dnnshim::impl
