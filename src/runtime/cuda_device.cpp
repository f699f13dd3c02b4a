#include "runtime/cuda_device.h"

#include "core/error.h"
#include "runtime/memory_pool.h"

namespace dnnshim::impl {
namespace {

constexpr int kOutOfMemory = 2;
constexpr int kMemoryType = 2;
constexpr int kBufferId = 7;
constexpr int kRelaxedCapture = 2;
constexpr int kPushed = 0x100;

struct Registry {
  std::mutex mutex;
  std::map<void*, std::shared_ptr<CudaDevice>> devices;
  std::vector<std::shared_ptr<CudaDevice>> dead;  // their cuDNN handles cannot be destroyed

  void bury_the_dead() {
    for (auto entry = devices.begin(); entry != devices.end();) {
      const std::shared_ptr<CudaDevice> device = entry->second;
      if (device->alive()) {
        ++entry;
        continue;
      }
      dead.push_back(device);
      for (const bool in_capture : {false, true}) device->lender(in_capture).abandon();
      entry = devices.erase(entry);
    }
  }
};

class Event {
 public:
  explicit Event(const Driver& driver) : driver_(driver) {
    driver.check(driver.event_create(&event_, 0), "creating an event");
  }
  ~Event() { driver_.event_destroy(event_); }
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  void* get() const { return event_; }

 private:
  const Driver& driver_;
  void* event_ = nullptr;
};

}  // namespace

std::shared_ptr<CudaDevice> CudaDevice::open(int index) {
  const Driver& driver = Driver::get();
  if (driver.gpu_count == 0) {
    fail(Status::not_initialized, "a GPU was asked for, but ", driver.absence,
         "; the device 'cpu' (DNNSHIM_DEVICE=cpu) needs none, and takes host pointers");
  }
  if (index >= driver.gpu_count) {
    reject("cuda:", index, " was asked for, but the last GPU here is cuda:", driver.gpu_count - 1);
  }
  void* context = nullptr;
  int current = -1;
  if (driver.context_current(&context) != 0 || context == nullptr ||
      driver.context_device(&current) != 0) {
    current = -1;
  }
  if (index < 0) index = std::max(current, 0);

  static auto* const registry = new Registry();
  const std::lock_guard<std::mutex> lock(registry->mutex);
  const auto known = registry->devices.find(context);
  const bool was_reset = known != registry->devices.end() && !known->second->alive();
  if (index != current || was_reset) {
    // Retained for good, as the CUDA runtime does. This also revives it after a reset.
    void* primary = nullptr;
    int device = 0;
    driver.check(driver.device_get(&device, index), "choosing a GPU");
    driver.check(driver.primary_retain(&primary, device), "opening the GPU");
    if (index != current) context = primary;
  }
  const auto found = registry->devices.find(context);
  if (found != registry->devices.end() && found->second->alive()) return found->second;
  const std::shared_ptr<CudaDevice> device(new CudaDevice(context, index));
  const DeviceScope scope(*device);
  registry->bury_the_dead();
  return registry->devices[context] = device;
}

CudaDevice::CudaDevice(void* context, int index)
    : driver_(Driver::get()), context_(context), info_(driver_.describe(index)) {
  set_rule(rule_for(info_.architecture));
  const DeviceScope scope(*this);
  driver_.check(driver_.allocate(&witness_, 1), "opening the GPU");
  driver_.check(driver_.pointer_attribute(&witness_id_, kBufferId, witness_), "opening the GPU");
  lender_ = MemoryPool::create(driver_, info_, index);
  if (lender_ == nullptr) lender_ = std::make_unique<BlockCache>(*this);
  // Graphs have their own, or what they hold would count against what uncaptured calls may keep.
  std::unique_ptr<Lender> for_graphs = MemoryPool::create(driver_, info_, index);
  graphs_have_pool_ = for_graphs != nullptr;
  if (!graphs_have_pool_) for_graphs = std::make_unique<BlockCache>(*this);
  graph_memory_ = std::make_unique<GraphMemory>(driver_, std::move(for_graphs));
}

bool CudaDevice::alive() const {
  unsigned long long id = 0;
  return driver_.pointer_attribute(&id, kBufferId, witness_) == 0 && id == witness_id_;
}

int CudaDevice::enter() {
  if (witness_ != nullptr && !alive()) {
    fail(Status::not_initialized, "the CUDA context of this handle was reset or destroyed; ",
         "destroy the handle and create another");
  }
  void* current = nullptr;
  driver_.check(driver_.context_current(&current), "asking for the current context");
  if (current != context_) driver_.check(driver_.context_push(context_), "entering the context");
  int mode = kRelaxedCapture;
  if (driver_.exchange_capture_mode != nullptr) driver_.exchange_capture_mode(&mode);
  if (graph_memory_ != nullptr) graph_memory_->reclaim();
  return mode | (current != context_ ? kPushed : 0);
}

void CudaDevice::leave(int token) noexcept {
  int mode = token & ~kPushed;
  if (driver_.exchange_capture_mode != nullptr) driver_.exchange_capture_mode(&mode);
  void* popped = nullptr;
  if ((token & kPushed) != 0) driver_.context_pop(&popped);
}

const CudaDevice::Module& CudaDevice::module_of(const void* image) {
  Module& module = modules_[image];
  if (module.handle == nullptr && (module.result == 0 || module.result == kOutOfMemory)) {
    module.result = driver_.module_load(&module.handle, image);
  }
  return module;
}

void CudaDevice::load(const void* image) {
  const std::lock_guard<std::mutex> lock(mutex_);
  module_of(image);
}

void* CudaDevice::kernel(const void* image, const char* name) {
  const std::lock_guard<std::mutex> lock(mutex_);
  const Module& module = module_of(image);
  if (module.result == kOutOfMemory) driver_.check(module.result, "loading kernels");
  if (module.result != 0) {
    refuse("the driver (CUDA ", cuda_version_text(driver_.version),
           ") cannot load dnnshim's kernels on sm_", info_.architecture, " (error ", module.result,
           "); rebuild with -DDNNSHIM_CUDA_ARCHITECTURES=", info_.architecture,
           " and a toolkit no newer than the driver");
  }
  void* function = nullptr;
  driver_.check(driver_.module_function(&function, module.handle, name), "finding a kernel");
  return function;
}

int CudaDevice::built_for(void* kernel) const {
  constexpr int kPtxVersion = 5;
  int architecture = 0;
  if (driver_.function_attribute == nullptr) return 0;
  return driver_.function_attribute(&architecture, kPtxVersion, kernel) == 0 ? architecture : 0;
}

bool CudaDevice::allows_dependent_launch(void* kernel) const {
  constexpr int kFirstToCaptureIt = 12030;
  return driver_.version >= kFirstToCaptureIt && driver_.launch_with != nullptr &&
         built_for(kernel) >= 90;
}

void CudaDevice::allow_cooperative_launch(void* kernel) const {
  constexpr int kMostDynamicShared = 8;
  if (built_for(kernel) < 80 ||
      driver_.function_limit(kernel, kMostDynamicShared, info_.cooperative_shared_bytes) != 0) {
    refuse("this kernel needs a build for sm_80 or later, and all of a block's shared memory");
  }
}

bool CudaDevice::launch_cooperative(const Launch& launch, const void* argument, Stream stream) {
  constexpr int kTooLarge = 720;
  void* arguments[] = {const_cast<void*>(argument)};
  const int result =
      driver_.launch_cooperative(launch.kernel, static_cast<unsigned>(launch.blocks), 1, 1,
                                 static_cast<unsigned>(launch.threads), 1, 1,
                                 static_cast<unsigned>(launch.shared_bytes), stream, arguments);
  if (result != kTooLarge) driver_.check(result, "launching a kernel");
  return result == 0;
}

void CudaDevice::launch(const Launch& launch, const void* argument, Stream stream) {
  void* arguments[] = {const_cast<void*>(argument)};
  const auto blocks = static_cast<unsigned>(launch.blocks);
  const auto threads = static_cast<unsigned>(launch.threads);
  const auto shared = static_cast<unsigned>(launch.shared_bytes);
  if (!launch.programmatic_dependent) {
    return driver_.check(driver_.launch(launch.kernel, blocks, 1, 1, threads, 1, 1, shared, stream,
                                        arguments, nullptr),
                         "launching a kernel");
  }
  // The driver's CUlaunchAttribute and CUlaunchConfig.
  constexpr int kProgrammaticSerialization = 6;
  const struct {
    int id;
    alignas(8) int value[16];
  } attribute{kProgrammaticSerialization, {1}};
  const struct {
    unsigned grid[3], block[3], shared;
    Stream stream;
    const void* attributes;
    unsigned attribute_count;
  } config{{blocks, 1, 1}, {threads, 1, 1}, shared, stream, &attribute, 1};
  driver_.check(driver_.launch_with(&config, launch.kernel, arguments, nullptr),
                "launching a kernel");
}

void* CudaDevice::allocate(size_t bytes) {
  void* memory = nullptr;
  if (driver_.allocate(&memory, std::max<size_t>(bytes, 1)) != 0) {
    const uint64_t free = free_memory();  // reports an earlier fault, if that is the real cause
    fail(Status::alloc_failed, "out of memory: ", bytes_text(static_cast<double>(bytes)),
         " was asked of ", name(), ", which has ", bytes_text(static_cast<double>(free)), " free");
  }
  return memory;
}

void CudaDevice::release(void* memory) noexcept { driver_.release(memory); }

uint64_t CudaDevice::free_memory() const {
  size_t free = 0;
  size_t total = 0;
  driver_.check(driver_.memory_info(&free, &total), "asking for the free memory");
  return free;
}

bool CudaDevice::reaches(const void* address) const {
  unsigned type = 0;
  return info_.reads_pageable_memory || driver_.pointer_attribute(&type, kMemoryType, address) == 0;
}

void CudaDevice::upload(void* to, const void* from, size_t bytes, Stream stream) {
  driver_.check(driver_.upload(to, from, bytes, stream), "copying to the GPU");
  synchronize(stream);
}

void CudaDevice::download(void* to, const void* from, size_t bytes, Stream stream) {
  driver_.check(driver_.download(to, from, bytes, stream), "copying from the GPU");
  synchronize(stream);
}

void CudaDevice::copy(void* to, const void* from, size_t bytes, Stream stream) {
  driver_.check(driver_.copy(to, from, bytes, stream), "copying on the GPU");
}

void CudaDevice::set_bytes(void* to, unsigned char value, size_t bytes, Stream stream) {
  driver_.check(driver_.set_bytes(to, value, bytes, stream), "filling memory");
}

void CudaDevice::set_words(int32_t* to, int32_t value, size_t count, Stream stream) {
  driver_.check(driver_.set_words(to, static_cast<unsigned>(value), count, stream),
                "filling memory");
}

void CudaDevice::synchronize(Stream stream) {
  driver_.check(driver_.stream_synchronize(stream), "waiting for the stream");
}

void CudaDevice::synchronize_all() noexcept { driver_.context_synchronize(); }

bool CudaDevice::record_event(void*& event, Stream stream) noexcept {
  constexpr unsigned kUntimed = 2;
  if (event == nullptr && driver_.event_create(&event, kUntimed) != 0) return false;
  return driver_.event_record(event, stream) == 0;
}

bool CudaDevice::event_passed(void* event) const noexcept {
  return driver_.event_query(event) == 0;
}

bool CudaDevice::wait_on_device(Stream stream, void* event) noexcept {
  return driver_.stream_wait(stream, event, 0) == 0;
}

void CudaDevice::finish_event(void* event) noexcept {
  if (event == nullptr) return;
  driver_.event_synchronize(event);
  driver_.event_destroy(event);
}

void CudaDevice::set_scratch_limit(size_t bytes) {
  lender_->set_limit(bytes);
  // A pool gives back at once what a graph leaves, and so needs no allowance of its own.
  graph_memory_->set_limit(graphs_have_pool_ ? 0 : bytes);
}

bool CudaDevice::capturing(Stream stream) const {
  int status = 0;
  return stream != nullptr && driver_.stream_capturing != nullptr &&
         driver_.stream_capturing(stream, &status) == 0 && status != 0;
}

double CudaDevice::microseconds(Stream stream, const std::function<void()>& work) {
  const Event start(driver_);
  const Event stop(driver_);
  driver_.check(driver_.event_record(start.get(), stream), "timing");
  work();
  driver_.check(driver_.event_record(stop.get(), stream), "timing");
  driver_.check(driver_.event_synchronize(stop.get()), "timing");
  float milliseconds = 0;
  driver_.check(driver_.event_elapsed(&milliseconds, start.get(), stop.get()), "timing");
  return milliseconds * 1000.0;
}

}  // namespace dnnshim::impl
