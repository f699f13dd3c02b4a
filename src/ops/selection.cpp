#include "ops/selection.h"

#include <algorithm>
#include <deque>

#include "ops/verify/verifier.h"

namespace dnnshim::impl {
namespace {

// Builds candidates in order, passing over those that refuse or need too much workspace.
class Queue {
 public:
  explicit Queue(const std::vector<Candidate>& all) : left_(all.begin(), all.end()) {}

  // The step is null when none is left.
  Entrant next(int64_t limit, bool last_resorts = true) {
    while (!left_.empty()) {
      if (left_.front().more && (last_resorts || !left_.front().last_resort)) {
        list(0);
        continue;
      }
      const Candidate candidate = std::move(left_.front());
      left_.pop_front();
      if (std::count(excluded_.begin(), excluded_.end(), candidate.name) > 0) continue;
      StepPtr step;
      if (last_resorts || !candidate.last_resort) unless_refused([&] { step = candidate.build(); });
      if (step == nullptr) continue;
      if (step->workspace() <= limit)
        return {candidate.name, std::move(step), candidate.is_reference};
      least_workspace_ = std::min(least_workspace_, step->workspace());
    }
    return {};
  }

  bool prefer(const std::string& name) {
    for (std::ptrdiff_t i = 0; !name.empty() && static_cast<size_t>(i) < left_.size();) {
      if (left_[i].more) {
        list(i);
      } else if (left_[i++].name == name) {
        std::rotate(left_.begin(), left_.begin() + i - 1, left_.begin() + i);
        return true;
      }
    }
    return false;
  }
  void exclude(const std::vector<std::string>& names) { excluded_ = names; }
  void append(const std::vector<Candidate>& more) {
    left_.insert(left_.end(), more.begin(), more.end());
  }

  [[noreturn]] void explain(int64_t limit) const {
    if (least_workspace_ != INT64_MAX) throw ShortOfWorkspace(least_workspace_, limit);
    if (!excluded_.empty()) refuse("no candidate passed its check");
    refuse(first_refusal_.empty() ? "it has no candidate" : first_refusal_);
  }

 private:
  template <class Work>
  void unless_refused(const Work& work) {
    try {
      work();
    } catch (const Error& error) {
      if (!is_refusal(error)) throw;
      if (first_refusal_.empty()) first_refusal_ = error.what();
    }
  }

  // Puts the candidates that an entry stands for in its place.
  void list(std::ptrdiff_t place) {
    std::vector<Candidate> more;
    unless_refused([&] { more = left_[place].more(); });
    left_.insert(left_.erase(left_.begin() + place), more.begin(), more.end());
  }

  std::deque<Candidate> left_;
  std::vector<std::string> excluded_;
  std::string first_refusal_;
  int64_t least_workspace_ = INT64_MAX;
};

// Running it writes nothing that it reads.
bool is_repeatable(const Problem& p) {
  const Span<Role> roles = roles_of(p);
  return std::none_of(roles.begin(), roles.end(), [&](const Role& role) {
    return p.writes(role.slot) && (p.reads(role.slot) || role.overwrites.any());
  });
}

// Lowering for cuDNN 4 puts another tensor in the place of one, and only that cuDNN knows of it.
bool has_required_tensors(const Problem& p) {
  const Span<Role> roles = roles_of(p);
  return std::all_of(roles.begin(), roles.end(), [&](const Role& role) {
    return role.need != Need::required || p.has(role.slot);
  });
}

// Much of cuDNN cannot be asked whether it takes a problem, only told to run it.
class OnTrial : public Step {
 public:
  OnTrial(Backend& backend, const Problem& problem, StepPtr step, Queue rest)
      : backend_(backend),
        step_(std::move(step)),
        workspace_(step_->workspace()),
        spares_(std::make_unique<Spares>(Spares{problem, std::move(rest)})) {}

  void run(const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) override {
    for (;;) {
      try {
        step_->run(data, scalars, workspace, stream);
        spares_.reset();
        return;
      } catch (const Error& error) {
        if (spares_ == nullptr || !can_retry(error) || !replace()) throw;
        backend_.settings().note(cat("  the next candidate takes over, since ", error.what()));
      }
    }
  }
  int64_t workspace() const override { return workspace_; }
  void describe(Summary& summary) const override { step_->describe(summary); }

 private:
  struct Spares {
    Problem problem;
    Queue queue;
    bool own_added = false;
  };

  bool can_retry(const Error& error) const {
    // An internal error may come after some of the output was written.
    const bool repeatable = is_repeatable(spares_->problem);
    return is_refusal(error) && (error.status() != Status::internal_error || repeatable);
  }

  bool replace() {
    Problem& p = spares_->problem;
    Engine& own = backend_.own();
    if (!spares_->own_added && backend_.settings().allows(own.kind()) && has_required_tensors(p)) {
      spares_->own_added = true;
      p.policy.workspace_limit = workspace_;
      try {
        spares_->queue.append(own.candidates(p));
      } catch (const Error& error) {
        backend_.settings().note(cat("  ", name_of(own.kind()), " lost: ", error.what()));
      }
    }
    StepPtr next = spares_->queue.next(workspace_).step;
    if (next == nullptr) return false;
    step_ = std::move(next);
    return true;
  }

  Backend& backend_;
  StepPtr step_;
  int64_t workspace_;
  std::unique_ptr<Spares> spares_;  // until the first success
};

// Empty if none could be timed, or none was sound.
std::string fastest(Backend& backend, const Problem& p, Queue queue, bool ranked, Testbed& testbed,
                    Verifier& verifier) {
  const Entrant first = queue.next(p.workspace_limit(), false);
  Entrant entrant = queue.next(p.workspace_limit(), false);
  if (entrant.step == nullptr)
    return first.step != nullptr && verifier.may_win(first) ? first.name : "";
  Contest contest(backend, p, testbed);
  contest.enter(first);
  const auto goes_on = [&] { return !ranked || !contest.is_full(); };
  while (entrant.step != nullptr && goes_on()) {
    contest.enter(entrant);
    if (goes_on()) entrant = queue.next(p.workspace_limit(), false);
  }
  return contest.winner([&](const Entrant& best) { return verifier.may_win(best); }).name;
}

bool has_choice(const std::vector<Candidate>& candidates) {
  return std::count_if(candidates.begin(), candidates.end(),
                       [](const Candidate& c) { return !c.last_resort || c.more; }) > 1;
}

}  // namespace

std::string settle(Backend& backend, const char* contest, const Problem& p,
                   const std::string& stale, Testbed& testbed,
                   const std::function<std::string()>& time) {
  if (testbed.short_of_memory) return "";
  const std::string winner = testbed.in_capture ? kUntimed : time();
  if (winner.empty() || testbed.short_of_memory) return "";
  return backend.tuning().record(contest, p, winner, stale);
}

StepPtr select_step(Backend& backend, Engine& engine, const Problem& p, Testbed& testbed,
                    Preference preference) {
  const bool is_cudnn = &engine != &backend.own();
  const std::vector<Candidate> candidates = engine.candidates(p);
  Queue queue(candidates);
  Verifier verifier(backend, p, testbed);
  if (engine.times_candidates(p) && (is_cudnn || backend.device().is_gpu()) &&
      has_choice(candidates)) {
    const char* const contest = name_of(engine.kind());
    const auto follow = [&](const std::string& name) {
      return name == kUntimed || queue.prefer(name);
    };
    const std::string known = backend.tuning().find(contest, p);
    if (!follow(known)) {
      follow(settle(backend, contest, p, known, testbed, [&] {
        return fastest(backend, p, queue, engine.ranks(p), testbed, verifier);
      }));
    }
  }
  // cuDNN 4's batch norm means something else by its variance, so only the whole plan is checked.
  const bool comparable = !engine.capabilities(p).inverse_deviation;
  if (preference == Preference::winograd && !queue.prefer("winograd nonfused"))
    refuse("it has no Winograd algorithm for this");
  if (preference == Preference::fft_tiling && !queue.prefer("fft tiling"))
    refuse("it has no tiled FFT for this");
  const auto is_wanted = [&](const Entrant& entrant) {
    if (preference == Preference::no_transform && summary_of(*entrant.step).transforms)
      return false;
    if (preference == Preference::fft_tiling && !summary_of(*entrant.step).transforms) return false;
    return !comparable || verifier.may_run(entrant);
  };
  Entrant chosen;
  do {
    chosen = queue.next(p.workspace_limit());
  } while (chosen.step != nullptr && !is_wanted(chosen));
  queue.exclude(verifier.dropped());
  if (chosen.step == nullptr) queue.explain(p.workspace_limit());
  if (!is_cudnn) return chosen.step;
  return std::make_shared<OnTrial>(backend, p, std::move(chosen.step), std::move(queue));
}

}  // namespace dnnshim::impl
