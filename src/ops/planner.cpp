#include "ops/planner.h"

#include <iterator>
#include <map>
#include <unordered_map>

#include "core/problem_line.h"
#include "ops/lower/rewrites.h"
#include "ops/routes.h"
#include "ops/selection.h"
#include "ops/sequence.h"
#include "ops/timing.h"
#include "ops/verify/verifier.h"
#include "runtime/errata.h"

namespace dnnshim::impl {
namespace {

struct Attempt {
  const Route& route;
  Caution caution;
  int64_t max_elements;
  std::unordered_map<Problem, StepPtr, ProblemHash> steps;  // equal pieces share one

  Capabilities capabilities(const Problem& p) const {
    Capabilities caps = route.capabilities(p, caution);
    caps.max_elements = std::min(caps.max_elements, max_elements);
    return caps;
  }
};

class Planner {
 public:
  Planner(Backend& backend, Testbed& testbed) : backend_(backend), testbed_(testbed) {}

  StepPtr first_of(const std::vector<Route>& routes, const Problem& p,
                   std::vector<std::string>& losses) {
    for (const Route& route : routes) {
      try {
        return along(route, p);
      } catch (const Error& error) {
        if (!is_refusal(error)) throw;
        losses.push_back(cat(route.name(), " lost: ", error.what()));
      }
    }
    return nullptr;
  }

 private:
  // Tries more caution after a refusal, and smaller pieces when the workspace was too small.
  StepPtr along(const Route& route, const Problem& p) {
    const Engine& engine = *route.engine;
    constexpr int64_t kLeastPiece = 1 << 14;  // smaller ones run faster on our own kernels
    constexpr int64_t kMostHalvings = 8;
    int64_t largest = 0;
    for (const Layout& tensor : p.tensors) largest = std::max(largest, tensor.count());
    largest = std::min(largest, size_limit(engine.capabilities(p), p.type()));

    std::exception_ptr first;
    for (int caution = 0; caution <= static_cast<int>(route.most_caution); ++caution) {
      for (int halvings = 0; halvings <= kMostHalvings; ++halvings) {
        if (halvings > 0 && largest >> halvings < kLeastPiece) break;
        try {
          Attempt attempt{route,
                          static_cast<Caution>(caution),
                          halvings == 0 ? INT64_MAX : largest >> halvings,
                          {}};
          return lower(attempt, p, 0);
        } catch (const ShortOfWorkspace&) {
          if (!first) first = std::current_exception();
        } catch (const Error& error) {
          if (!is_refusal(error)) throw;
          if (!first) first = std::current_exception();
          break;
        }
      }
    }
    std::rethrow_exception(first);
  }

  StepPtr lower(Attempt& attempt, const Problem& p, int depth) {
    constexpr int kMaxDepth = 64;
    if (depth > kMaxDepth) fail(Status::internal_error, "lowering does not end");
    const auto known = attempt.steps.find(p);
    if (known != attempt.steps.end()) return known->second;
    const Capabilities caps = attempt.capabilities(p);
    const Rewrite* const rewrite = next_rewrite(p, caps);
    if (rewrite == nullptr) return attempt.steps[p] = select(attempt.route, p);

    Program program;
    rewrite->expand(Call::whole(p), caps, program);
    Policy policy = p.policy;
    policy.workspace_limit -= program.temporary_bytes();
    if (policy.workspace_limit < 0) {
      throw ShortOfWorkspace(program.temporary_bytes(), p.policy.workspace_limit);
    }
    const auto sequence = std::make_shared<Sequence>(rewrite->name, program.temporary_bytes());
    for (const Program::Entry& entry : program.entries()) {
      if (entry.step != nullptr) {
        sequence->add(entry, entry.step);
        continue;
      }
      Problem part = entry.call.given(p);
      part.policy = policy;
      tidy(part);
      sequence->add(entry, entry.moves_data ? mover(part) : lower(attempt, part, depth + 1));
    }
    return attempt.steps[p] = sequence;
  }

  // Remembers refusals, since a more cautious attempt often asks the same again.
  StepPtr select(const Route& route, const Problem& p) {
    std::exception_ptr& refusal = refusals_[{route.engine, route.preference}][p];
    if (refusal) std::rethrow_exception(refusal);
    try {
      return select_step(backend_, *route.engine, p, testbed_, route.preference);
    } catch (const Error&) {
      refusal = std::current_exception();
      throw;
    }
  }

  StepPtr mover(const Problem& p) {
    const auto known = movers_.find(p);
    if (known != movers_.end()) return known->second;
    std::vector<std::string> losses;
    std::vector<Route> routes;
    for (Engine* engine : backend_.movers()) routes.push_back({engine});
    StepPtr step = first_of(routes, p, losses);
    if (step == nullptr) refuse("its data cannot be moved (", join(losses, "; "), ")");
    return movers_[p] = step;
  }

  template <class T>
  using ByProblem = std::unordered_map<Problem, T, ProblemHash>;

  Backend& backend_;
  Testbed& testbed_;
  ByProblem<StepPtr> movers_;
  std::map<std::pair<Engine*, Preference>, ByProblem<std::exception_ptr>> refusals_;
};

// Chooses the route of a whole problem.
class Router {
 public:
  Router(Backend& backend, const Problem& p, Testbed& testbed)
      : backend_(backend),
        p_(p),
        testbed_(testbed),
        planner_(backend, testbed),
        verifier_(backend, p, testbed) {}

  // Null if none can run it.
  StepPtr choose() {
    const std::vector<Route> routes = routes_for(backend_, p_);
    if (StepPtr step = p_.policy.tune ? fastest(routes) : nullptr) return step;
    losses.clear();
    for (const Route& route : routes) {
      if (StepPtr step = checked(route)) return step;
    }
    return nullptr;
  }

  std::vector<std::string> losses;

 private:
  Entrant build(const Route& route, const Problem& p) {
    // Our own kernels are not rewritten, so their check as candidates is the whole of it.
    return {route.name(), planner_.first_of({route}, p, losses), route.engine == &backend_.own()};
  }

  StepPtr checked(const Route& route) {
    const Entrant entrant = build(route, p_);
    if (entrant.step == nullptr) return nullptr;
    if (verifier_.may_run(entrant)) return entrant.step;
    losses.push_back(cat(route.name(), " lost: it did not pass its check"));
    return nullptr;
  }

  // Each of cuDNN's two interfaces reaches kernels that the other does not, and so does each
  // detour. Null if there is nothing to compare, or no way to.
  StepPtr fastest(const std::vector<Route>& routes) {
    const char* const name = "routes";
    std::vector<Route> rivals;
    std::copy_if(routes.begin(), routes.end(), std::back_inserter(rivals),
                 [](const Route& route) { return route.timed; });
    if (rivals.size() < 2) return nullptr;
    const auto along = [&](const std::string& winner) -> StepPtr {
      for (const Route& route : rivals) {
        if (route.name() == winner) return checked(route);
      }
      return nullptr;
    };
    const std::string known = backend_.tuning().find(name, p_);
    if (StepPtr step = along(known); step != nullptr || known == kUntimed) return step;

    Entrant winner;
    const std::string settled =
        settle(backend_, name, p_, known, testbed_, [&] { return (winner = race(rivals)).name; });
    return settled == winner.name && !p_.policy.quick ? winner.step : along(settled);
  }

  Entrant race(const std::vector<Route>& rivals) {
    std::vector<Entrant> entrants;
    for (const Route& route : rivals) {
      Problem trial = p_;
      trial.policy.tune = !route.races_untuned;
      if (Entrant entrant = build(route, trial); entrant.step != nullptr)
        entrants.push_back(std::move(entrant));
    }
    Contest contest(backend_, p_, testbed_);
    for (const Entrant& entrant : entrants) contest.enter(entrant);
    return contest.winner([&](const Entrant& best) { return verifier_.may_win(best); });
  }

  Backend& backend_;
  const Problem& p_;
  Testbed& testbed_;
  Planner planner_;
  Verifier verifier_;
};

// For an op whose normal form has its tensors in other slots.
StepPtr exchanged(Op op, const Problem& normalised, StepPtr step) {
  Program::Entry entry{Call::whole(normalised), false};
  bool moved = false;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    const Slot normal = op->normal_slot(static_cast<Slot>(slot));
    entry.call.places[normal].base = slot;
    moved = moved || normal != slot;
  }
  if (!moved) return step;
  const auto sequence = std::make_shared<Sequence>("transposing", 0);
  sequence->add(entry, std::move(step));
  return sequence;
}

}  // namespace

std::string describe(const Problem& problem, const Step& step) {
  return cat(problem_line(problem), " -> ", summary_text(step));
}

std::vector<Entrant> every_way(Backend& backend, const Problem& problem, Testbed& testbed) {
  Problem p = normalise(problem);
  p.policy.workspace_limit = problem.workspace_limit();
  std::vector<Entrant> ways;
  const auto add = [&](const std::string& name, const std::function<StepPtr()>& build) {
    try {
      if (StepPtr step = build()) ways.push_back({name, std::move(step)});
    } catch (const Error& error) {
      if (!is_refusal(error)) throw;
    }
  };
  p.policy.tune = false;
  add("default", [&] { return Router(backend, p, testbed).choose(); });
  Planner planner(backend, testbed);
  std::vector<std::string> losses;
  for (const Route& route : routes_for(backend, p)) {
    if (route.engine != &backend.own()) {
      add(route.name(), [&] { return planner.first_of({route}, p, losses); });
    } else if (next_rewrite(p, route.engine->capabilities(p)) == nullptr) {
      for (const Candidate& own : all_candidates(route.engine->candidates(p))) {
        if (!own.last_resort) add(cat(route.name(), ": ", own.name), own.build);
      }
    }
  }
  p.policy.tune = true;
  add("tuned", [&] { return Router(backend, p, testbed).choose(); });
  return ways;
}

std::string default_way(Backend& backend, const Problem& problem,
                        const std::function<bool(const std::string&)>& runs) {
  Problem p = normalise(problem);
  p.policy.workspace_limit = problem.workspace_limit();
  p.policy.tune = false;
  for (const Route& route : routes_for(backend, p)) {
    std::string way = route.name();
    const auto as_own = [&](const Candidate& own) {
      return runs(way = cat(route.name(), ": ", own.name));
    };
    if (route.engine == &backend.own() ? any_candidate(route.engine->candidates(p), as_own)
                                       : runs(way))
      return way;
  }
  return "";
}

StepPtr plan_step(Backend& backend, const Problem& problem, int64_t budget, Testbed& testbed) {
  Problem p = normalise(problem);
  p.policy.workspace_limit = budget;
  Router router(backend, p, testbed);
  StepPtr step = router.choose();
  std::vector<std::string>& losses = router.losses;
  backend.tuning().save();
  if (step == nullptr) {
    if (losses.empty()) {
      losses.emplace_back(backend.settings().engines.empty()
                              ? "none has this op"
                              : "none that DNNSHIM_ENGINES names has this op");
    }
    refuse("no engine can run '", problem_line(problem), "': ", join(losses, "; "));
  }
  step = exchanged(problem.op, p, std::move(step));
  const Settings& settings = backend.settings();
  if (!settings.log) return step;
  settings.note(describe(problem, *step));
  for (const std::string& loss : losses) settings.note("  " + loss);
  if (backend.cudnn() == nullptr) return step;
  for (const Erratum* erratum : errata_for(backend.cudnn()->level, p)) {
    settings.note(cat("  erratum: ", erratum->summary, " (", erratum->report, ")"));
  }
  return step;
}

}  // namespace dnnshim::impl
