#include "dropin/advice.h"

#include "core/recent.h"
#include "dropin/installed.h"
#include "runtime/features.h"
#include "runtime/system.h"

namespace dnnshim::dropin {
namespace {

struct Meaning {
  Wish wish;
  bool has_run = false;
};
using Meanings = std::array<Meaning, DNNSHIM_CONVOLUTION_FWD_ALGO_COUNT>;

struct Memo {
  std::mutex mutex;
  Recent<size_t, Meanings, 16384> by_shapes;
};

Memo& memo() {
  static auto* const all = new Memo();
  return *all;
}

// A hash of the cache key without policy, scaling, bias, activation, math mode and alignment: a
// query is not told those, or the caller sets them later. Shapes that collide only share their
// wishes.
size_t key_of(Problem p) {
  p.policy = {};
  p.scaling = {};
  p.relu = p.tf32 = false;
  p[kBias] = Layout();
  for (Layout& tensor : p.tensors) tensor.alignment = kFullAlignment;
  return ProblemHash()(p);
}

// No plan gains from more.
int64_t useful_limit(const Wish& wish) {
  constexpr int64_t kAmple = int64_t{1} << 30;
  return wish.workspace_limit == kDefaultWorkspace ? kAmple
                                                   : std::min(wish.workspace_limit, kAmple);
}

bool allows_tf32(dnnshimMathType_t math) {
  static const bool forbidden = system::environment("NVIDIA_TF32_OVERRIDE") == "0";
  if (forbidden) return false;
  return dialect() >= since::kTf32ByDefault ? math != DNNSHIM_FMA_MATH
                                            : math == DNNSHIM_TENSOR_OP_MATH_ALLOW_CONVERSION;
}

}  // namespace

DialectConv::DialectConv(const Shapes& s, const ConvData& data)
    : ConvCall({s.pass, computable(s.x), computable<Filter>(s.w), computable(s.y),
                &as<Convolution>(s.convolution)},
               data) {
  if (y.type != x.type || w.type != x.type) {
    if (!on_cpu()) throw PassOn();
    refuse("x, w and y have different types; give them one");
  }
  // From 8 on, cuDNN goes by the channels, and programs get away with setting no group count.
  if (dialect() >= since::kGraphApi && x.dims[1] % w.dims[1] == 0)
    op.groups = x.dims[1] / w.dims[1];
  op.flags &= ~uint64_t{DNNSHIM_FLAG_TF32};
  if (allows_tf32(as<Convolution>(s.convolution).math)) op.flags |= DNNSHIM_FLAG_TF32;
}

Request DialectConv::meaning(const Context& context, int algorithm, bool runs) const {
  Request call = request(context.policy);
  Problem& p = call.problem;
  if (algorithm < 0 || algorithm >= algorithm_count(p.pass)) {
    refuse("algorithm ", algorithm, " is unknown; use one from 0 to ", algorithm_count(p.pass) - 1);
  }
  const size_t key = key_of(p);
  {
    const std::lock_guard<std::mutex> lock(memo().mutex);
    Meaning& known = memo().by_shapes[key][algorithm];
    known.has_run = known.has_run || runs;
    p.policy.workspace_limit = known.wish.workspace_limit;
    if (known.wish.timed) p.policy = timed(p.policy);
  }
  p.policy.deterministic = names_deterministic(p.pass, algorithm);
  // As in the call that this one replaces. Insisting on float32 can cost half as much time again.
  p.policy.half_sums = p.pass == Pass::dw && is_half(p.type());
  return call;
}

int DialectConv::advise(Context& context, const Wish& wish) const {
  const Problem p = request({}).problem;
  const size_t key = key_of(p);
  std::unique_lock<std::mutex> lock(memo().mutex);
  const Meanings known = memo().by_shapes[key];
  lock.unlock();

  const auto fits = [&](int number) {
    if (wish.workspace_limit == kDefaultWorkspace) return true;
    const PlanPtr plan = context.prepare(preview(context, number).problem);
    return workspace_of(*plan, number) <= static_cast<size_t>(wish.workspace_limit);
  };
  const auto serves = [&](int number) {
    const Wish& had = known[number].wish;
    return !known[number].has_run || ((had.timed || !wish.timed || context.policy.tune) &&
                                      useful_limit(had) >= useful_limit(wish) && fits(number));
  };
  const std::vector<int>& numbers = numbers_with_workspace(p.pass);
  auto found = std::find_if(numbers.begin(), numbers.end(), serves);
  if (found == numbers.end()) found = std::find_if(numbers.begin(), numbers.end(), fits);
  const int best = found != numbers.end() ? *found : 0;

  lock.lock();
  Meanings& meanings = memo().by_shapes[key];
  for (int number = 0; number < algorithm_count(p.pass); ++number) {
    if (meanings[number].has_run) continue;
    Wish& own = meanings[number].wish;
    own.workspace_limit = wish.workspace_limit;
    // Timing the other kind too would double what Find costs. In exact math it is cheaper than
    // asking for advice, since both kinds choose among the same few algorithms.
    const bool alike = p.has_exact_math() ||
                       names_deterministic(p.pass, number) == names_deterministic(p.pass, best);
    own.timed = own.timed || (wish.timed && alike);
  }
  return best;
}

// Those that cuDNN itself never runs come last.
const std::vector<int>& numbers_with_workspace(Pass pass) {
  static const auto* const by_pass = new std::array<std::vector<int>, 3>{
      {{1, 2, 7, 6, 5, 4, 3}, {1, 5, 4, 3, 2}, {3, 1, 5, 6, 2, 4}}};
  return (*by_pass)[static_cast<int>(pass)];
}

// Only number 0 goes without: Darknet frees its workspace twice if a size drops to 0 on a resize.
size_t workspace_of(const Plan& plan, int algorithm) {
  if (algorithm == 0 || plan.problem().workspace_limit() < kMemoryAlignment) return 0;
  return std::max<size_t>(plan.workspace_size(), kMemoryAlignment);
}

}  // namespace dnnshim::dropin
