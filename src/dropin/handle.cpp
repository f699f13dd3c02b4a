#include "dropin/handle.h"

#include <deque>
#include <map>

#include "dropin/installed.h"
#include "runtime/cuda_device.h"
#include "runtime/system.h"

namespace dnnshim::dropin {

// A context serves one thread at a time, so there are as many as there were calls at once.
class Pool {
 public:
  Pool(const Settings& settings, std::shared_ptr<Context> first)
      : settings_(settings), first_(first->backend()), device_(first_.shared_device()) {
    const CudnnHandle* const native = first->backend().cudnn();
    cudnn_ = native != nullptr ? &native->cudnn : nullptr;
    idle_.push_back({std::move(first), ""});
  }

  Device& device() const { return *device_; }
  std::unique_ptr<Tenant> new_tenant() const { return std::make_unique<Tenant>(first_); }

  void take(std::list<dnnshimContext>& into) {
    const std::lock_guard<std::mutex> lock(mutex_);
    if (idle_.empty()) idle_.push_back({Context::open(settings_, device_, cudnn_), ""});
    into.splice(into.begin(), idle_, idle_.begin());
  }
  void give_back(std::list<dnnshimContext>& from) {
    const std::lock_guard<std::mutex> lock(mutex_);
    idle_.splice(idle_.begin(), from);
  }

 private:
  Settings settings_;
  Backend& first_;
  std::shared_ptr<Device> device_;
  const Cudnn* cudnn_ = nullptr;
  std::mutex mutex_;
  std::list<dnnshimContext> idle_;
};

namespace {

struct Registry {
  std::mutex mutex;
  std::map<const Device*, std::weak_ptr<Pool>> pools;  // the CPU's is under null
  // Garbage collectors call handles after destroying them, so their memory is kept, and reused.
  std::deque<Handle> handles;
  std::deque<Handle*> destroyed;
};

Registry& registry() {
  static auto* const registry = new Registry();
  return *registry;
}

std::shared_ptr<Pool> current_pool() {
  Settings settings = Settings::from_environment();
  // The program asked for cuDNN, so the CPU is never a default.
  if (settings.device.kind == DeviceChoice::any) settings.device.kind = DeviceChoice::cuda;
  const bool cpu = settings.device.kind == DeviceChoice::cpu;
  const std::shared_ptr<Device> gpu = cpu ? nullptr : CudaDevice::open(settings.device.index);

  Registry& all = registry();
  const std::lock_guard<std::mutex> lock(all.mutex);
  std::shared_ptr<Pool> pool = all.pools[gpu.get()].lock();
  if (pool == nullptr) {
    settings.note(cat("the drop-in answers as cuDNN ", version_text(dialect())));
    all.pools[gpu.get()] = pool = std::make_shared<Pool>(settings, Context::open(settings));
  }
  return pool;
}

Handle* create() {
  constexpr size_t kKeptUnused = 64;
  std::shared_ptr<Pool> pool = current_pool();
  std::unique_ptr<Tenant> tenant = pool->new_tenant();
  Registry& all = registry();
  const std::lock_guard<std::mutex> lock(all.mutex);
  const bool reuse = all.destroyed.size() > kKeptUnused;
  Handle* const handle = reuse ? all.destroyed.front() : &all.handles.emplace_back();
  if (reuse) all.destroyed.pop_front();
  const int on_gpu = pool->device().is_gpu() ? 1 : 0;
  *handle = {{DropInMark::kMagic, ours_GetStream, ours_SetStream, on_gpu},
             std::move(pool),
             std::move(tenant)};
  return handle;
}

void destroy(Handle& handle) {
  // With the CUDA context gone, or cuDNN shutting down, nothing may be freed.
  if (system::exiting() || !handle.device().alive()) return;
  handle.device().native_handles().forget(&handle);
  handle.pool.reset();
  handle.tenant.reset();
  const std::lock_guard<std::mutex> lock(registry().mutex);
  registry().destroyed.push_back(&handle);
}

bool is_foreign(void* handle) { return handle != nullptr && DropInMark::of(handle) == nullptr; }

Handle& stand_in_for(void* foreign) {
  if (on_cpu()) reject("the handle is not one that cudnnCreate gave");
  void* stream = nullptr;
  installed().call(installed().GetStream, foreign, &stream);
  thread_local Handle handle;
  handle.pool = current_pool();
  handle.stream = static_cast<Stream>(stream);
  return handle;
}

}  // namespace

Device& Handle::device() const { return pool->device(); }

Handle& handle_of(void* handle) {
  if (is_foreign(handle)) return stand_in_for(handle);
  Handle& own = need(static_cast<Handle*>(handle), "the handle");
  if (own.get_stream != ours_GetStream) {
    reject("the handle is from the drop-in of another dnnshim release; create one with this one");
  }
  if (own.pool == nullptr) reject("the handle has been destroyed");
  return own;
}

Lease::Lease(const Handle& handle) : pool_(*handle.pool) {
  pool_.take(taken_);
  context().set_stream(handle.stream);
  if (CudnnHandle* const cudnn = context().backend().cudnn()) cudnn->work_for(&handle);
}

Lease::~Lease() { pool_.give_back(taken_); }

}  // namespace dnnshim::dropin

using namespace dnnshim::dropin;

int ours_Create(void** handle) {
  return entry(__func__, [&] {
    need(handle, "the place for the handle") = nullptr;
    *handle = create();
  });
}

int ours_Destroy(void* handle) {
  return entry(__func__, [&] {
    if (is_foreign(handle)) return installed().call(installed().Destroy, handle);
    if (handle != nullptr) destroy(handle_of(handle));
  });
}

int ours_SetStream(void* handle, void* streamId) {
  return entry(__func__, [&] {
    handle_of(handle).stream = static_cast<Stream>(streamId);
    if (is_foreign(handle)) installed().call(installed().SetStream, handle, streamId);
  });
}

int ours_GetStream(void* handle, void** streamId) {
  return entry(__func__, [&] { need(streamId, "streamId") = handle_of(handle).stream; });
}

// Only the persistent batch norm has run-time errors, and we do not use it.
int ours_QueryRuntimeError(void* handle, int* rstatus, int /*mode*/, void* /*tag*/) {
  return entry(__func__, [&] {
    handle_of(handle);
    need(rstatus, "rstatus") = 0;
  });
}
