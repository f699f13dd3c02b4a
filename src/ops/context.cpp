#include "ops/context.h"

#include <atomic>

#include "core/checked.h"
#include "core/problem_line.h"
#include "core/validate.h"
#include "ops/planner.h"
#include "ops/selection.h"
#include "ops/sequence.h"
#include "runtime/system.h"

namespace dnnshim::impl {

// Once the CUDA context is gone, or cuDNN has begun its own teardown at exit, a call to free
// something crashes (https://github.com/pytorch/pytorch/pull/169153). The objects are then left.
bool Context::can_clean_up() {
  if (!device().is_gpu() && backend_.cudnn() == nullptr) return true;
  return !system::exiting() && device().alive();
}

void Context::close(Context* context) noexcept {
  if (!context->can_clean_up()) {
    // Kept reachable, or leak checkers would report it in the caller's program.
    static std::atomic<Context*> abandoned{nullptr};
    context->next_abandoned_ = abandoned.exchange(context);
    return;
  }
  try {
    const std::shared_ptr<Device> device = context->backend_.shared_device();
    const DeviceScope scope(*device);
    delete context;
  } catch (const std::exception&) {
    return;  // the CUDA context went away just now
  }
}

void Context::release(PlanPtr& plan) noexcept {
  try {
    if (!can_clean_up()) return kept_.push_back(std::move(plan));
    const DeviceScope scope(device());
    plan.reset();
  } catch (const std::exception&) {
    return;
  }
}

Stream Context::stream() {
  if (partner_ != nullptr) {
    void* stream = nullptr;
    if (partner_->get_stream(partner_, &stream) != 0) reject("the cuDNN handle has been destroyed");
    return static_cast<Stream>(stream);
  }
  CudnnHandle* const cudnn = backend_.cudnn();
  if (cudnn != nullptr && cudnn->shared()) stream_ = cudnn->shared_stream();
  return stream_;
}

void Context::set_stream(Stream stream) {
  if (partner_ != nullptr && partner_->set_stream(partner_, stream) != 0)
    reject("the cuDNN handle has been destroyed");
  CudnnHandle* const cudnn = backend_.cudnn();
  if (cudnn != nullptr && cudnn->shared()) {
    const DeviceScope scope(device());
    cudnn->shared_stream();
    cudnn->on(stream);
  }
  stream_ = stream;
}

void Context::set_allocator(const Allocator& allocator) {
  const DeviceScope scope(device());
  backend_.set_allocator(allocator);
}

void Context::set_tuning_file(const std::string& path) {
  backend_.tuning().use_file(path, backend_.settings());
  if (path.empty()) return;
  policy.tune = true;
  if (cache_.size() == 0) return;
  // Planning them again brings their winners into the file.
  const DeviceScope scope(device());
  cache_.clear();
}

void Context::set_cache_capacity(size_t plans) {
  const DeviceScope scope(device());
  cache_.set_capacity(plans);
}

template <class Work>
auto Context::on_testbed(const Problem& problem, bool may_wait, const Offer* offer,
                         const Work& work) {
  Testbed testbed;
  testbed.stream = stream();
  testbed.in_capture = device().capturing(testbed.stream);
  testbed.may_wait = may_wait;
  std::optional<Request> tensors;
  const auto reaches = [&](void* data) { return data == nullptr || device().reaches(data); };
  if (offer != nullptr && std::all_of(offer->data.begin(), offer->data.end(), reaches)) {
    testbed.tensors = &tensors.emplace(Request{normalise(problem), offer->data});
    testbed.workspace = offer->workspace;
  }
  auto result = work(testbed);
  if (testbed.used) {
    synchronize();
    if (may_wait) backend_.lender(false).trim(false);
  }
  return result;
}

PlanPtr Context::prepare(const Problem& problem, const Offer* offer) {
  const Scope scope(*this);
  return find_or_plan(problem, true, offer);
}

PlanPtr Context::prepare_to_run(const Problem& problem) {
  const Scope scope(*this);
  return find_or_plan(problem, false);
}

PlanPtr Context::prepare_to_run(const Problem& problem, std::string_view key,
                                const std::function<RoutinePtr()>& make) {
  if (PlanPtr plan = cache_.find(problem, key)) return plan;
  const RoutinePtr routine = make();
  const Scope scope(*this);
  return plan_routine(problem, routine);
}

PlanPtr Context::prepare_and_check(const Request& request) {
  PlanPtr plan = prepare_to_run(request.problem);
  plan->footprints.check_present(request.data);
  check(*plan, request.data);
  return plan;
}

void Context::check(Plan& plan, const Pointers& data) {
  plan.footprints.check_overlap(data, {});
  const DeviceScope scope(device());
  if (!device().capturing(stream())) plan.footprints.check_reachable(data, device());
}

void Context::run(const PlanPtr& plan, const Request& request, Workspace workspace) {
  Scope scope(*this);
  execute(plan, request, workspace, scope);
}

void Context::run(const Request& request, Workspace workspace) {
  Scope scope(*this);
  execute(find_or_plan(request.problem, false), request, workspace, scope);
}

Loan Context::borrow(int64_t bytes) {
  Stream on = stream();
  Lender& lender = backend_.lender(device().capturing(on));
  Loan loan(lender, bytes + kMemoryAlignment, on, Urgency::required);
  if (loan) return loan;
  const std::string wanted = bytes_text(static_cast<double>(bytes));
  if (&lender == &backend_.lender(false) && &lender != &device().lender(false)) {
    fail(Status::alloc_failed, "out of memory: the caller's allocator did not give ", wanted,
         "; a lower workspace limit asks for less");
  }
  // This reports an earlier fault, if that is the real cause.
  const auto free = static_cast<double>(device().free_memory());
  fail(Status::alloc_failed, "out of memory: ", wanted, " was asked of the ", device().name(),
       ", which has ", bytes_text(free), " free; a lower workspace limit asks for less");
}

void Context::synchronize() {
  const DeviceScope scope(device());
  device().synchronize(stream());
  backend_.lender(false).shrink();
}

double Context::microseconds(Plan& plan, const Offer* offer, double rival) {
  if (plan.microseconds > 0) return plan.microseconds;
  Problem p = normalise(plan.problem());
  p.policy.quick = true;
  plan.microseconds = backend_.rough_times().find(p, plan.step());
  if (plan.microseconds > 0) return plan.microseconds;
  const Scope scope(*this);
  return plan.microseconds = on_testbed(plan.problem(), true, offer, [&](Testbed& testbed) {
           try {
             return testbed.in_capture ? 0
                                       : Stopwatch(backend_, p, testbed).time(plan.step(), rival);
           } catch (const Error& error) {
             if (error.status() != Status::alloc_failed) throw;
             backend_.settings().note(cat("  the plan could not be timed: ", error.what()));
             return 0.0;
           }
         });
}

PlanPtr Context::find_or_plan(const Problem& problem, bool may_wait, const Offer* offer) {
  if (PlanPtr plan = cache_.find(problem, {})) return plan;
  validate(problem);
  const auto find_step = [&](Testbed& testbed) {
    return plan_step(backend_, problem, Plan::budget_within(problem.workspace_limit()), testbed);
  };
  // Unless candidates must run, the stream is left alone: at a query it may be one that is gone.
  const bool runs = problem.policy.tune || backend_.settings().verify;
  Testbed unused;
  PlanPtr plan = std::make_shared<Plan>(
      problem, nullptr, runs ? on_testbed(problem, may_wait, offer, find_step) : find_step(unused));
  cache_.add(plan);
  if (backend_.cudnn() != nullptr) system::watch_for_exit();
  return plan;
}

PlanPtr Context::plan_routine(const Problem& problem, const RoutinePtr& routine) {
  if (PlanPtr plan = cache_.find(problem, routine->key)) return plan;
  const int64_t temporaries = routine->program.temporary_bytes();
  Policy shared = problem.policy;
  if (temporaries > 0 && shared.workspace_limit != kDefaultWorkspace) {
    const int64_t needed = temporaries + kMemoryAlignment;
    if (needed > shared.workspace_limit) {
      refuse("it needs ", needed, " bytes of scratch memory, and the handle's workspace limit is ",
             shared.workspace_limit);
    }
    shared.workspace_limit -= needed;
  }
  const auto sequence = std::make_shared<Sequence>(routine->name, temporaries);
  for (const Program::Entry& entry : routine->program.entries()) {
    Problem part = entry.call.given({});
    part.policy = shared;
    sequence->add(entry, find_or_plan(part, false)->shared_step());
  }
  PlanPtr plan = std::make_shared<Plan>(problem, routine, sequence);
  cache_.add(plan);
  return plan;
}

// Null if there is none.
PlanPtr Context::plan_within(const Plan& plan, int64_t bytes) {
  Problem frugal = plan.problem();
  frugal.policy.workspace_limit = bytes;
  frugal.policy.tune = frugal.policy.quick = false;
  try {
    return plan.routine() != nullptr ? plan_routine(frugal, plan.routine())
                                     : find_or_plan(frugal, false);
  } catch (const Error& error) {
    if (!is_refusal(error)) throw;
    return nullptr;
  }
}

// Borrows what the plan needs, or else puts one in its place that needs less.
Loan Context::find_workspace(PlanPtr& plan, const Request& request, int64_t given,
                             const Scope& scope) {
  if (request.must_repeat) return borrow(plan->step().workspace());
  Lender& lender = backend_.lender(*scope.in_capture);
  const auto most = static_cast<int64_t>(std::min<size_t>(lender.most(), kMaxBytes));
  PlanPtr wanted = plan;
  if (static_cast<int64_t>(plan->workspace_size()) > most) wanted = plan_within(*plan, most);
  if (wanted != nullptr) {
    const bool needs_more = wanted->step().workspace() > given;
    Loan loan = needs_more ? Loan(lender, wanted->workspace_size(), scope.stream, Urgency::optional)
                           : Loan();
    if (loan || !needs_more) {
      plan = wanted;
      return loan;
    }
  }
  // A routine cannot do without its temporaries.
  const RoutinePtr& routine = plan->routine();
  const int64_t least =
      std::max(given, routine != nullptr ? routine->program.temporary_bytes() : 0);
  const PlanPtr frugal = plan_within(*plan, least == 0 ? 0 : least + kMemoryAlignment);
  if (frugal == nullptr) return borrow(plan->step().workspace());
  if (backend_.settings().log) {
    backend_.settings().note(cat("no memory to borrow for '",
                                 routine != nullptr ? routine->name : problem_line(request.problem),
                                 "', which wants ",
                                 bytes_text(static_cast<double>(plan->workspace_size())),
                                 ", so it runs on ", summary_text(frugal->step())));
  }
  plan = frugal;
  return least > given ? borrow(least) : Loan();
}

// Points `data` at copies of those tensors.
Loan Context::copy_inputs(const Problem& p, SlotSet slots, Pointers& data, Stream on) {
  const auto bytes_of = [&](int slot) { return p[slot].span() * size_of(p[slot].type); };
  const auto room_for = [&](int slot) {
    return slots[slot] ? round_up(bytes_of(slot), kMemoryAlignment) + kMemoryAlignment : 0;
  };
  int64_t total = 0;
  for (int slot = 0; slot < kSlotCount; ++slot) total += room_for(slot);
  Loan loan = borrow(total);
  char* next = Workspace(loan).data;
  for (int slot = 0; slot < kSlotCount; next += room_for(slot++)) {
    if (!slots[slot]) continue;
    const int64_t below = -p[slot].span_begin() * size_of(p[slot].type);
    const char* const lowest = static_cast<char*>(data[slot]) - below;
    char* const copy = next + reinterpret_cast<uintptr_t>(lowest) % kFullAlignment;
    device().copy(copy, lowest, bytes_of(slot), on);
    data[slot] = copy + below;
  }
  return loan;
}

void Context::execute(PlanPtr plan, const Request& request, Workspace workspace, Scope& scope) {
  Pointers data = request.data;
  plan->footprints.check_present(data);
  const SlotSet overwritten = plan->footprints.check_overlap(data, request.aliasable);
  scope.begin_work(*this);
  // Memory that a graph allocates does not exist until the graph runs.
  if (!*scope.in_capture) plan->footprints.check_reachable(data, device());

  Loan copies, scratch;
  if (overwritten.any()) copies = copy_inputs(request.problem, overwritten, data, scope.stream);
  if (plan->step().workspace() > workspace.size) {
    scratch = find_workspace(plan, request, workspace.size, scope);
    if (scratch) workspace = Workspace(scratch);
  }
  if (*scope.in_capture && plan->must_outlive_graphs && !plan->kept_for_good &&
      !device().keep_for_graph(scope.stream, plan)) {
    kept_.push_back(plan);
    plan->kept_for_good = true;
  }
  plan->step().run(data, request.problem, workspace.data, scope.stream);
  if (!plan->has_run && backend_.cudnn() != nullptr) system::watch_for_exit();
  plan->has_run = true;
}

}  // namespace dnnshim::impl
