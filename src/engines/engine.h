// An engine runs the normalised problems that its capabilities describe.
#pragma once

#include <algorithm>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/text.h"
#include "engines/sequence_engine.h"
#include "runtime/capabilities.h"
#include "runtime/device.h"
#include "runtime/settings.h"

namespace dnnshim::impl {

// What runs a problem, and the rewrites that lead there. No name is listed twice.
struct Summary {
  std::vector<std::string> engines;
  std::vector<std::string> rewrites;
  bool transforms = false;    // FFT or Winograd, which spread rounding errors over a tile
  bool owns_kernels = false;  // a CUDA graph that captured the step needs it to live on

  static void add(std::vector<std::string>& names, const std::string& name) {
    if (std::find(names.begin(), names.end(), name) == names.end()) names.push_back(name);
  }
};

// Prepared work. Running it allocates no device memory and waits for nothing.
class Step {
 public:
  virtual ~Step() = default;
  // The scalars are of the problem's class. The workspace is aligned and holds at least workspace()
  // bytes. A step that refuses has written nothing but workspace.
  virtual void run(const Pointers& data, const Scalars& scalars, char* workspace,
                   Stream stream) = 0;
  virtual int64_t workspace() const = 0;
  virtual void describe(Summary& summary) const = 0;
};
using StepPtr = std::shared_ptr<Step>;

inline Summary summary_of(const Step& step) {
  Summary summary;
  step.describe(summary);
  return summary;
}

// The engine, and the rewrites that lead to it.
inline std::string summary_text(const Step& step) {
  const Summary summary = summary_of(step);
  std::string text = summary.engines.empty() ? "nothing to compute" : join(summary.engines, " + ");
  return summary.rewrites.empty() ? text : cat(text, " after ", join(summary.rewrites, ", "));
}

// Whether another way of running the problem is worth trying after this failure.
inline bool is_refusal(const Error& error) {
  return error.status() == Status::not_supported || error.status() == Status::arch_mismatch ||
         error.status() == Status::internal_error;
}

// One way to run a problem. Building it may be slow, and may refuse or give null.
struct Candidate {
  // Not an aggregate: older GCC leaks its first members when a later one's constructor throws.
  Candidate(std::string label, std::function<StepPtr()> builder)
      : name(std::move(label)), build(std::move(builder)) {}

  std::string name;
  std::function<StepPtr()> build;
  bool last_resort = false;   // too slow, or too dear to list, to be worth timing
  bool is_reference = false;  // the plain kernel, which the others are checked against
  // If set, this is no candidate but stands for the further ones, which are dear to list.
  std::function<std::vector<Candidate>()> more;
};

// Stands for candidates that are listed only when they are reached.
inline Candidate deferred(std::function<std::vector<Candidate>()> list) {
  Candidate candidate("", nullptr);
  candidate.more = std::move(list);
  return candidate;
}

// Whether any satisfies `wanted`. The deferred ones are listed only as far as the first that does.
inline bool any_candidate(const std::vector<Candidate>& candidates,
                          const std::function<bool(const Candidate&)>& wanted) {
  return std::any_of(candidates.begin(), candidates.end(), [&](const Candidate& candidate) {
    return candidate.more ? any_candidate(candidate.more(), wanted) : wanted(candidate);
  });
}

// With the deferred ones listed.
inline std::vector<Candidate> all_candidates(const std::vector<Candidate>& candidates) {
  std::vector<Candidate> all;
  any_candidate(candidates, [&](const Candidate& candidate) {
    all.push_back(candidate);
    return false;
  });
  return all;
}

// How our own kernels compare with cuDNN's on a problem.
enum class Merit { usual, competes, wins };

class Engine {
 public:
  virtual ~Engine() = default;
  virtual EngineKind kind() const = 0;
  // Whether its table has a row for the op and pass. Without one, candidates() refuses.
  virtual bool serves(const Problem& problem) const = 0;
  virtual Capabilities capabilities(const Problem& problem) const = 0;
  virtual Merit merit(const Problem& /*problem*/) { return Merit::usual; }
  // Best first, as far as can be told without timing. May refuse.
  virtual std::vector<Candidate> candidates(const Problem& problem) = 0;
  // It runs this only when our own kernels cannot.
  virtual bool yields(const Problem& /*problem*/) const { return false; }
  // Whether its candidates are timed against each other.
  virtual bool times_candidates(const Problem& problem) const { return problem.policy.tune; }
  // Alpha and beta are fixed when a step is built, so a second pass is the safer way to apply them.
  virtual bool builds_in_scaling() const { return false; }
  // False if the candidates are few, and in no order of merit.
  virtual bool ranks(const Problem& /*problem*/) const { return true; }
  // False if it may break a promise on precision, and so is only for those who name it.
  virtual bool is_trusted() const { return true; }
  // Does now whatever would make a later call wait for the device.
  virtual void load_ahead() {}
  // Null if it has no recurrent networks of its own. The engine must outlive the result.
  virtual std::unique_ptr<SequenceEngine> make_sequences() { return nullptr; }
};

[[noreturn]] inline void refuse_op(const Problem& p) {
  refuse("it has nothing for ", name_of(p.op), " pass=", name_of(p.pass));
}

// A step made of a function, for engines whose state fits in a closure.
template <class Run>
StepPtr make_step(std::string name, int64_t workspace, Run run) {
  class Closure : public Step {
   public:
    Closure(std::string text, int64_t bytes, Run function)
        : name_(std::move(text)), bytes_(bytes), run_(std::move(function)) {}
    void run(const Pointers& data, const Scalars& scalars, char* space, Stream stream) override {
      run_(data, scalars, space, stream);
    }
    int64_t workspace() const override { return bytes_; }
    void describe(Summary& summary) const override { Summary::add(summary.engines, name_); }

   private:
    std::string name_;
    int64_t bytes_;
    Run run_;
  };
  return std::make_shared<Closure>(std::move(name), workspace, std::move(run));
}

}  // namespace dnnshim::impl
