#include "engines/cpu/threads.h"

#include <algorithm>
#include <atomic>
#include <cfenv>
#include <exception>
#include <system_error>
#include <vector>

#include "runtime/system.h"

namespace dnnshim::impl::host {

// A helper joins a job by taking a ticket. The caller works too, and takes back the tickets that
// are left, so it never waits for a helper that was slow to wake.
class Threads::Crew {
 public:
  ~Crew() {
    stopping_ = true;
    for (size_t i = 0; i < helpers_.size(); ++i) tickets_.give();
    for (std::thread& helper : helpers_) helper.join();
  }

  void run(int64_t tasks, int workers, Function function, const void* closure) {
    const int helpers = hire(workers - 1);
    function_ = function;
    closure_ = closure;
    tasks_ = tasks;
    next_task_ = 0;
    next_worker_ = 1;
    std::fegetenv(&rounding_);
    for (int i = 0; i < helpers; ++i) tickets_.give();
    work(0);
    int joined = helpers;
    while (joined > 0 && tickets_.try_take()) --joined;
    for (; joined > 0; --joined) finished_.take();
    if (failed_.exchange(false)) std::rethrow_exception(failure_);
  }

  const int64_t process = system::process_id();
  Crew* next_abandoned = nullptr;

 private:
  int hire(int wanted) {
    helpers_.reserve(wanted);
    try {
      while (static_cast<int>(helpers_.size()) < wanted) {
        helpers_.push_back(system::start_thread([this] { serve(); }));
      }
    } catch (const std::system_error&) {
      return static_cast<int>(helpers_.size());  // fewer threads give the same answer
    }
    return wanted;
  }

  void serve() {
    for (tickets_.take(); !stopping_; tickets_.take()) {
      std::fesetenv(&rounding_);
      work(next_worker_++);
      finished_.give();
    }
  }

  void work(int worker) {
    try {
      for (int64_t task = next_task_++; task < tasks_; task = next_task_++) {
        function_(closure_, task, worker);
      }
    } catch (const std::exception&) {
      if (!failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  std::vector<std::thread> helpers_;
  system::Semaphore tickets_, finished_;
  bool stopping_ = false;

  Function function_ = nullptr;
  const void* closure_ = nullptr;
  int64_t tasks_ = 0;
  std::fenv_t rounding_{};  // the caller's, or the result would depend on who ran a task
  std::atomic<int64_t> next_task_{0};
  std::atomic<int> next_worker_{0};
  std::atomic<bool> failed_{false};
  std::exception_ptr failure_;
};

Threads::Threads(int most) : most_(most) {}

Threads::~Threads() { abandon_inherited_crew(); }

int Threads::workers_for(double cycles) const {
  constexpr double kLeastShare = 1e5;
  return static_cast<int>(std::clamp<double>(cycles / kLeastShare, 1, most_));
}

// The child of a fork has none of the threads, so it can neither use them nor join them.
void Threads::abandon_inherited_crew() {
  if (crew_ == nullptr || crew_->process == system::process_id()) return;
  // Kept reachable, or leak checkers would report it in the caller's program.
  static std::atomic<Crew*> abandoned{nullptr};
  Crew* const inherited = crew_.release();
  inherited->next_abandoned = abandoned.exchange(inherited);
}

void Threads::dispatch(int64_t tasks, int workers, Function function, const void* closure) {
  if (workers < 2 || tasks < 2) {
    for (int64_t task = 0; task < tasks; ++task) function(closure, task, 0);
    return;
  }
  abandon_inherited_crew();
  if (crew_ == nullptr) crew_ = std::make_unique<Crew>();
  crew_->run(tasks, static_cast<int>(std::min<int64_t>(workers, tasks)), function, closure);
}

}  // namespace dnnshim::impl::host
