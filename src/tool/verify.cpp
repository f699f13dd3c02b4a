#include "tool/verify.h"

#include <cmath>

#include "core/problem_line.h"
#include "ops/planner.h"
#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

bool can_be_exact(const Problem& p) {
  const auto harmless = [](double factor) {
    return factor == 0 || std::abs(factor) == 0.5 || std::abs(factor) == 1 || std::abs(factor) == 2;
  };
  return harness_of(p.op).is_exact_on_integers() && harmless(p.scaling.alpha) &&
         harmless(p.scaling.beta) && std::max(p.input().span(), p[kY].span()) <= kPeriod;
}

// Poisoned, off the usual alignment, and followed by a guard.
class TightWorkspace {
 public:
  TightWorkspace(Context& context, size_t bytes)
      : context_(context),
        bytes_(bytes),
        memory_(context.device(), kOffset + bytes + sizeof(Guard)) {
    context.device().set_bytes(memory_.data(), 0xff, memory_.size(), context.stream());
  }
  Workspace get() const { return {memory_.data() + kOffset, bytes_}; }
  bool intact() const {
    Guard guard{};
    context_.device().download(guard.data(), memory_.data() + kOffset + bytes_, sizeof guard,
                               context_.stream());
    return std::all_of(guard.begin(), guard.end(), [](unsigned char byte) { return byte == 0xff; });
  }

 private:
  using Guard = std::array<unsigned char, 512>;
  static constexpr size_t kOffset = 4;
  Context& context_;
  size_t bytes_;
  Memory memory_;
};

std::string run_once(Context& context, const Problem& p, const PlanPtr& plan, Values values) {
  const Inputs inputs = make_inputs(p, values);
  Operands operands(context, p);
  operands.write(inputs);
  const TightWorkspace workspace(context, plan->workspace_size());
  context.run(plan, {p, operands.pointers()}, workspace.get());
  if (!workspace.intact()) return "memory past the workspace was changed";
  return first_difference(p, inputs, operands, {values, summary_of(plan->step()).transforms});
}

}  // namespace

void check_feasible(const Problem& p, Device& device) {
  check_memory(p, device);
  constexpr double kMostTerms = 1e10;
  if (p.op->work(p) > kMostTerms) {
    reject("'", problem_line(p), "' is too large for the reference, which adds up at most ",
           kMostTerms, " terms for one output");
  }
  harness_of(p.op).check_feasible(p);
}

std::string first_failure(Context& context, const Problem& p, const PlanPtr& plan) {
  const std::string failure = run_once(context, p, plan, Values::real);
  const bool again = failure.empty() && can_be_exact(p);
  return again ? run_once(context, p, plan, Values::integer) : failure;
}

Verdict verify(Context& context, const Problem& p) {
  Verdict verdict;
  try {
    const PlanPtr plan = context.prepare(p);
    verdict.failure = first_failure(context, p, plan);
    if (static_cast<int64_t>(plan->workspace_size()) > p.workspace_limit()) {
      verdict.failure =
          cat("its workspace of ", plan->workspace_size(), " bytes is over the limit");
    }
    verdict.engine = summary_text(plan->step());
  } catch (const Error& error) {
    // After a fault the GPU answers nothing else, so there is no use in going on.
    if (error.status() == Status::execution_failed) {
      fail(error.status(), "'", problem_line(p), "' failed: ", error.what());
    }
    if (error.status() == Status::alloc_failed) throw;
    verdict.failure = error.what();
  }
  return verdict;
}

}  // namespace dnnshim::tool
