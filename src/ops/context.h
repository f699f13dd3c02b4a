// What a handle is: a backend, a stream, and the plans that go with them.
#pragma once

#include "ops/backend.h"
#include "ops/drop_in_mark.h"
#include "ops/plan_cache.h"
#include "ops/request.h"
#include "ops/timing.h"

namespace dnnshim::impl {

// For one thread at a time.
class Context {
 public:
  // Takes Backend's arguments.
  template <class... Arguments>
  static std::shared_ptr<Context> open(Arguments&&... arguments) {
    return {new Context(std::forward<Arguments>(arguments)...), close};
  }

  class Scope;

  Backend& backend() { return backend_; }
  Device& device() const { return backend_.device(); }

  Stream stream();
  void set_stream(Stream stream);
  void set_allocator(const Allocator& allocator);
  // An empty path means none. Any other turns tuning on.
  void set_tuning_file(const std::string& path);
  size_t cached_plans() const { return cache_.size(); }
  size_t cache_capacity() const { return cache_.capacity(); }
  void set_cache_capacity(size_t plans);

  // From then on the stream is that of the drop-in's handle.
  void follow(DropInMark* handle) { partner_ = handle; }
  DropInMark* partner() const { return partner_; }

  // What FindEx's caller offers to time on.
  struct Offer {
    Pointers data;
    Workspace workspace;
  };

  // Validates the problem and plans it, unless the cache has it.
  PlanPtr prepare(const Problem& problem, const Offer* offer = nullptr);
  // The same as part of a compute call.
  PlanPtr prepare_to_run(const Problem& problem);
  // The same for a routine, which is made only if the cache lacks its key.
  PlanPtr prepare_to_run(const Problem& problem, std::string_view key,
                         const std::function<RoutinePtr()>& make);
  // What running would check of the addresses, those that are null apart.
  void check(Plan& plan, const Pointers& data);
  // For a request that runs after another, whose outputs a mistake in it must leave as they were.
  PlanPtr prepare_and_check(const Request& request);
  void run(const PlanPtr& plan, const Request& request, Workspace workspace = {});
  void run(const Request& request, Workspace workspace = {});
  // Memory that a call cannot do without, for work on the stream. Keep it inside a DeviceScope.
  Loan borrow(int64_t bytes);
  // Waits for the stream.
  void synchronize();
  // How long the plan takes, measured once. 0 during a capture, or without memory to time it on.
  // One that is far behind `rival` runs only once.
  double microseconds(Plan& plan, const Offer* offer = nullptr, double rival = 0);
  // Lets go of a plan that may be the last owner of cuDNN objects.
  void release(PlanPtr& plan) noexcept;

  // For the layers above to copy into their problems.
  Policy policy;

 private:
  template <class... Arguments>
  explicit Context(Arguments&&... arguments) : backend_(std::forward<Arguments>(arguments)...) {
    set_tuning_file(backend_.settings().tuning_file);
  }
  static void close(Context* context) noexcept;
  bool can_clean_up();

  template <class Work>
  auto on_testbed(const Problem& problem, bool may_wait, const Offer* offer, const Work& work);
  PlanPtr find_or_plan(const Problem& problem, bool may_wait, const Offer* offer = nullptr);
  PlanPtr plan_routine(const Problem& problem, const RoutinePtr& routine);
  PlanPtr plan_within(const Plan& plan, int64_t bytes);
  Loan find_workspace(PlanPtr& plan, const Request& request, int64_t given, const Scope& scope);
  Loan copy_inputs(const Problem& problem, SlotSet slots, Pointers& data, Stream on);
  void execute(PlanPtr plan, const Request& request, Workspace workspace, Scope& scope);

  Backend backend_;
  Stream stream_ = nullptr;
  DropInMark* partner_ = nullptr;
  PlanCache cache_;
  std::vector<PlanPtr> kept_;  // those that cannot be destroyed, or whose graph may still use them
  Context* next_abandoned_ = nullptr;
};

// The length of one call: the device is current, and a native handle may be on loan.
class Context::Scope {
 public:
  explicit Scope(Context& context) : device_(context.device()), cudnn_(context.backend_.cudnn()) {}
  ~Scope() {
    if (cudnn_ != nullptr) cudnn_->rest(in_capture);
  }
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // For a call that queues work. It sets these two.
  void begin_work(Context& context) {
    stream = context.stream();
    in_capture = context.device().capturing(stream);
  }
  Stream stream = nullptr;
  std::optional<bool> in_capture;

 private:
  DeviceScope device_;
  CudnnHandle* cudnn_;
};

}  // namespace dnnshim::impl
