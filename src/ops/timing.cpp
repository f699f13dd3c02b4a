#include "ops/timing.h"

#include <algorithm>
#include <cmath>

#include "ops/selection.h"

namespace dnnshim::impl {
namespace {

bool is_offered(const Testbed& testbed, const Problem& p, int slot) {
  if (testbed.tensors == nullptr) return false;
  const Problem& offered = testbed.tensors->problem;
  return offered[slot] == p[slot] && (offered.writes(slot) || !p.writes(slot));
}

}  // namespace

Stopwatch::Stopwatch(Backend& backend, const Problem& p, Testbed& testbed)
    : backend_(backend),
      testbed_(testbed),
      quick_(p.policy.quick),
      scalars_(example_of(p)),
      offered_(testbed.workspace) {
  testbed.used = true;
  int64_t bytes = 0;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (p.has(slot) && !is_offered(testbed, p, slot)) bytes += room_for(p[slot]);
  }
  char* next = room(bytes, tensors_).data;
  if (!tensors_) offered_ = {offered_.data + bytes, static_cast<size_t>(offered_.size - bytes)};
  // A small, normal number in every type. Zeros run faster than real data.
  constexpr unsigned char kFiller = 0x2d;
  if (bytes > 0) backend.device().set_bytes(next, kFiller, bytes, testbed.stream);
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!p.has(slot)) continue;
    if (is_offered(testbed, p, slot)) {
      data_[slot] = testbed.tensors->data[slot];
    } else {
      data_[slot] = next - p[slot].span_begin() * size_of(p[slot].type);
      next += room_for(p[slot]);
    }
  }
}

Workspace Stopwatch::room(int64_t bytes, Loan& loan) {
  if (bytes <= offered_.size) return offered_;
  if (bytes > Workspace(loan).size) {
    loan = Loan();
    loan = testbed_.borrow(backend_, bytes);
  }
  return Workspace(loan);
}

double Stopwatch::time(Step& step, double rival) {
  char* const workspace = room(step.workspace(), workspace_).data;
  const auto run = [&] { step.run(data_, scalars_, workspace, testbed_.stream); };
  const auto measure = [&](int runs) {
    // Keeps the device busy, as it is in a program, while the host prepares the first.
    run();
    return backend_.device().microseconds(testbed_.stream, [&] {
      for (int i = 0; i < runs; ++i) run();
    }) / runs;
  };
  if (quick_) {
    // The first run may load a kernel. Less the host's time, it still shows up a slow step.
    double on_host = 0;
    const double first =
        backend_.device().microseconds(testbed_.stream, [&] { on_host = host_microseconds(run); });
    if (rival > 0 && first - on_host > 1.15 * rival) return first - on_host;
    // In a long one, what the launch overlaps no longer matters.
    constexpr double kLongMicroseconds = 50;
    if (first - on_host > kLongMicroseconds) return first - on_host;
    return measure(first - on_host > kLongMicroseconds / 2 ? 1 : 2);
  }
  const double single = measure(1);
  if (rival > 0 && single > 2 * rival + 20) return single;
  constexpr double kSampleMicroseconds = 500;
  const auto runs = static_cast<int>(std::clamp(kSampleMicroseconds / (single + 1), 3.0, 16.0));
  return measure(runs);
}

template <class Work>
void Contest::unless_refused(const std::string& what, const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() == Status::alloc_failed) {
      testbed_.short_of_memory = true;
    } else if (!is_refusal(error)) {
      throw;
    }
    backend_.settings().note(cat("  ", what, " could not be timed: ", error.what()));
  }
}

void Contest::enter(Entrant entrant) {
  if (entered_++ == 0) {
    unless_refused("the problem", [&] { stopwatch_.emplace(backend_, problem_, testbed_); });
  }
  if (!stopwatch_) return;
  unless_refused(entrant.name, [&] {
    const bool quick = problem_.policy.quick;
    RoughTimes& known = backend_.rough_times();
    double time = quick ? known.find(problem_, *entrant.step, entrant.name) : 0;
    if (time == 0) time = stopwatch_->time(*entrant.step, results_.empty() ? 0 : results_[0].time);
    if (quick) known.record(problem_, *entrant.step, entrant.name, time);
    // One rough sample does not overrule the order that the entrants came in.
    const double margin = quick ? 1.03 : 1;
    const auto slower = std::find_if(results_.begin(), results_.end(), [&](const Result& other) {
      return other.time > margin * time;
    });
    results_.insert(slower, {time, entrant});
  });
}

bool Contest::is_full() const {
  if (entered_ > 0 && !stopwatch_) return true;
  if (!problem_.policy.quick) return entered_ >= 20;
  if (results_.empty()) return false;
  // cuDNN's Find takes from half a millisecond on the least problems, where the launch is all of
  // the time, down to 20 runs on the largest. The winner is nearly always among the first few.
  const double best = results_[0].time;
  return results_.size() >= (best < 15 ? 1U : 3U);
}

void Contest::time_leaders_again() {
  constexpr int kFinalRounds = 3;
  constexpr size_t kFinalists = 4;
  constexpr double kClose = 1.25;
  size_t close = std::min(results_.size(), kFinalists);
  while (close > 1 && results_[close - 1].time > kClose * results_[0].time) --close;
  for (size_t i = 0; close > 1 && i < kFinalRounds * close; ++i) {
    Result& result = results_[i % close];
    result.time = std::min(result.time, stopwatch_->time(*result.entrant.step));
  }
  std::sort(results_.begin(), results_.end(),
            [](const Result& a, const Result& b) { return a.time < b.time; });
}

Entrant Contest::winner(const std::function<bool(const Entrant&)>& is_sound) {
  if (results_.empty()) return {};
  if (!problem_.policy.quick) unless_refused("the leaders", [&] { time_leaders_again(); });
  std::vector<std::string> times;
  times.reserve(results_.size());
  for (const auto& [time, entrant] : results_)
    times.push_back(cat(entrant.name, ": ", std::round(time * 10) / 10));
  backend_.settings().note(cat("  microseconds for ", join(times, ", ")));
  stopwatch_.reset();  // checking needs the memory
  for (const Result& result : results_) {
    if (is_sound(result.entrant)) return result.entrant;
  }
  return {};
}

}  // namespace dnnshim::impl
