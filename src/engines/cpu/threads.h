// The threads of one context. They start at its first large op and end with it.
#pragma once

#include <cstdint>
#include <memory>

namespace dnnshim::impl::host {

class Threads {
 public:
  explicit Threads(int most);
  ~Threads();

  // How many threads are worth waking for work of about this many processor cycles.
  int workers_for(double cycles) const;

  // Calls body(task, worker) once for each task, in no set order, and returns after the last.
  // `worker` is below `workers`, and no two calls that run at once have the same one.
  template <class Body>
  void run(int64_t tasks, int workers, const Body& body) {
    const Function call = [](const void* closure, int64_t task, int worker) {
      (*static_cast<const Body*>(closure))(task, worker);
    };
    dispatch(tasks, workers, call, &body);
  }

  // Calls body(first, last) on ranges that together cover `count` items.
  template <class Body>
  void run_ranges(int64_t count, double cycles, const Body& body) {
    const int workers = workers_for(cycles);
    const int64_t size = count / (workers > 1 ? int64_t{8} * workers : 1) + 1;
    run((count + size - 1) / size, workers, [&](int64_t task, int) {
      body(task * size, count - task * size < size ? count : (task + 1) * size);
    });
  }

 private:
  using Function = void (*)(const void* closure, int64_t task, int worker);
  class Crew;

  void dispatch(int64_t tasks, int workers, Function function, const void* closure);
  void abandon_inherited_crew();

  int most_;
  std::unique_ptr<Crew> crew_;
};

}  // namespace dnnshim::impl::host
