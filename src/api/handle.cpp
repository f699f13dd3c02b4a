// dnnshim/handle.h
#include "api/boundary.h"
#include "core/checked.h"
#include "runtime/cudnn_loader.h"
#include "runtime/system.h"

using namespace dnnshim::impl;

namespace {

void open_handle(dnnshimHandle_t* handle, const char* device) {
  dnnshimHandle_t& out = need(handle, "the place for the handle");
  Settings settings = Settings::from_environment();
  if (device != nullptr && *device != '\0') settings.device = parse_device(device, "the device");
  out = make_handle(Context::open(settings));
}

// A handle means something only to the library that made it.
std::string cudnn_of_caller(const Settings& settings) {
  std::vector<std::string> loaded = cudnn_in_process();
  loaded.erase(std::remove_if(loaded.begin(), loaded.end(), is_drop_in), loaded.end());
  if (!settings.cudnn_path.empty()) {
    const std::string named = system::real_path(named_cudnn(settings.cudnn_path).path);
    for (const std::string& path : loaded) {
      if (system::real_path(path) == named) return path;
    }
    reject("DNNSHIM_CUDNN names ", quote(named), ", which this process has not loaded, so the ",
           "handle cannot be from it; unset DNNSHIM_CUDNN");
  }
  if (loaded.size() == 1) return loaded[0];
  if (loaded.empty()) {
    reject("no cuDNN is loaded as a shared library, so the handle's cannot be found; link cuDNN ",
           "dynamically or use dnnshimCreate");
  }
  reject("this process has loaded ", join(loaded, " and "),
         "; set DNNSHIM_CUDNN to the one that made the handle");
}

CudnnHandle& cudnn_of(Context& context) {
  if (context.backend().cudnn() == nullptr) {
    refuse("this handle runs on the ", context.device().name(), " without cuDNN");
  }
  return *context.backend().cudnn();
}

std::shared_ptr<Context> through_cudnn(Settings settings, void* handle) {
  settings.device = {DeviceChoice::cuda};
  settings.cudnn_path = cudnn_of_caller(settings);
  std::shared_ptr<Context> context = Context::open(settings);
  cudnn_of(*context).adopt(handle);
  return context;
}

// The drop-in's handle is not one that cuDNN could work through, so only its stream is shared.
std::shared_ptr<Context> beside_drop_in(Settings settings, DropInMark* handle) {
  settings.device.kind = handle->on_gpu != 0 ? DeviceChoice::cuda : DeviceChoice::cpu;
  std::shared_ptr<Context> context = Context::open(settings);
  context->follow(handle);
  return context;
}

bool* switch_of(Policy& policy, dnnshimSetting_t setting) {
  switch (setting) {
    case DNNSHIM_SETTING_DETERMINISTIC: return &policy.deterministic;
    case DNNSHIM_SETTING_TUNE: return &policy.tune;
    case DNNSHIM_SETTING_RUNTIME_COMPILATION: return &policy.compile;
    default: reject("setting ", static_cast<int>(setting), " is not a DNNSHIM_SETTING_ value");
  }
}

template <class Copy>
void transfer(dnnshimHandle_t handle, void* to, const void* from, size_t bytes, Copy copy) {
  Context& context = context_of(handle);
  if (bytes == 0) return;
  if (to == nullptr || from == nullptr)
    reject("an address is null, with ", bytes, " bytes to copy");
  const DeviceScope scope(context.device());
  (context.device().*copy)(to, from, bytes, context.stream());
}

}  // namespace

size_t dnnshimGetVersion(void) { return DNNSHIM_VERSION; }

const char* dnnshimGetErrorString(dnnshimStatus_t status) {
#define DNNSHIM_CASE(name, own)                                          \
  static_assert(DNNSHIM_STATUS_##name == static_cast<int>(Status::own)); \
  if (status == DNNSHIM_STATUS_##name) return "DNNSHIM_STATUS_" #name;
  DNNSHIM_CASE(SUCCESS, success)
  DNNSHIM_CASE(NOT_INITIALIZED, not_initialized)
  DNNSHIM_CASE(ALLOC_FAILED, alloc_failed)
  DNNSHIM_CASE(BAD_PARAM, bad_param)
  DNNSHIM_CASE(INTERNAL_ERROR, internal_error)
  DNNSHIM_CASE(ARCH_MISMATCH, arch_mismatch)
  DNNSHIM_CASE(EXECUTION_FAILED, execution_failed)
  DNNSHIM_CASE(NOT_SUPPORTED, not_supported)
  DNNSHIM_CASE(VERSION_MISMATCH, version_mismatch)
#undef DNNSHIM_CASE
  return "not a dnnshim status";
}

const char* dnnshimGetLastError(void) { return last_failure(); }

dnnshimStatus_t dnnshimCreate(dnnshimHandle_t* handle) {
  return guarded(__func__, [&] { open_handle(handle, nullptr); });
}

dnnshimStatus_t dnnshimCreateOnDevice(dnnshimHandle_t* handle, const char* device) {
  return guarded(__func__, [&] { open_handle(handle, device); });
}

dnnshimStatus_t dnnshimCreateFromCudnn(dnnshimHandle_t* handle, dnnshimCudnnHandle_t cudnn) {
  return guarded(__func__, [&] {
    dnnshimHandle_t& out = need(handle, "the place for the handle");
    if (cudnn == nullptr) reject("the cuDNN handle is null");
    Settings settings = Settings::from_environment();
    DropInMark* const drop_in = DropInMark::of(cudnn);
    out = make_handle(drop_in != nullptr ? beside_drop_in(settings, drop_in)
                                         : through_cudnn(settings, cudnn));
  });
}

dnnshimStatus_t dnnshimGetCudnnHandle(dnnshimHandle_t handle, dnnshimCudnnHandle_t* cudnn) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    dnnshimCudnnHandle_t& out = need(cudnn, "the place for the cuDNN handle");
    const DeviceScope scope(context.device());
    void* const drop_in = context.partner();
    out = static_cast<dnnshimCudnnHandle_t>(
        drop_in != nullptr ? drop_in : cudnn_of(context).share(context.stream()));
  });
}

dnnshimStatus_t dnnshimDestroy(dnnshimHandle_t handle) {
  delete handle;
  return DNNSHIM_STATUS_SUCCESS;
}

dnnshimStatus_t dnnshimSetStream(dnnshimHandle_t handle, dnnshimStream_t stream) {
  return guarded(__func__, [&] { context_of(handle).set_stream(stream); });
}

dnnshimStatus_t dnnshimGetStream(dnnshimHandle_t handle, dnnshimStream_t* stream) {
  return guarded(__func__, [&] { need(stream, "stream") = context_of(handle).stream(); });
}

dnnshimStatus_t dnnshimSynchronize(dnnshimHandle_t handle) {
  return guarded(__func__, [&] { context_of(handle).synchronize(); });
}

dnnshimStatus_t dnnshimGetDeviceInfo(dnnshimHandle_t handle, dnnshimDeviceInfo_t* info) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    const CudnnHandle* const native = context.backend().cudnn();
    need(info, "info") = {
        context.device().is_gpu() ? 1 : 0, native != nullptr ? native->cudnn.version() : 0,
        handle->device_name.c_str(), native != nullptr ? native->cudnn.path().c_str() : ""};
  });
}

dnnshimStatus_t dnnshimSetSetting(dnnshimHandle_t handle, dnnshimSetting_t setting, int64_t value) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    if (setting == DNNSHIM_SETTING_WORKSPACE_LIMIT) {
      if (value < kDefaultWorkspace) {
        reject("the workspace limit is ", value, "; give bytes, or -1 for the default");
      }
      context.policy.workspace_limit = std::min(value, kMaxBytes);
    } else if (setting == DNNSHIM_SETTING_PLAN_CACHE_SIZE) {
      if (value < 0) reject("the plan cache size is ", value, "; it must be at least 0");
      context.set_cache_capacity(static_cast<size_t>(value));
    } else {
      bool* const flag = switch_of(context.policy, setting);
      if (value != 0 && value != 1) reject("the value is ", value, "; this setting takes 0 or 1");
      *flag = value == 1;
    }
  });
}

dnnshimStatus_t dnnshimGetSetting(dnnshimHandle_t handle, dnnshimSetting_t setting,
                                  int64_t* value) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    int64_t& out = need(value, "value");
    if (setting == DNNSHIM_SETTING_WORKSPACE_LIMIT) {
      out = context.policy.workspace_limit;
    } else if (setting == DNNSHIM_SETTING_PLAN_CACHE_SIZE) {
      out = static_cast<int64_t>(context.cache_capacity());
    } else {
      out = *switch_of(context.policy, setting) ? 1 : 0;
    }
  });
}

dnnshimStatus_t dnnshimSetTuningFile(dnnshimHandle_t handle, const char* path) {
  return guarded(__func__,
                 [&] { context_of(handle).set_tuning_file(path != nullptr ? path : ""); });
}

dnnshimStatus_t dnnshimSetAllocator(dnnshimHandle_t handle, const dnnshimAllocator_t* allocator) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    if (allocator == nullptr) return context.set_allocator({});
    if (allocator->allocate == nullptr || allocator->release == nullptr) {
      reject("the allocator has a null function; give both allocate and release");
    }
    context.set_allocator({allocator->allocate, allocator->release, allocator->user});
  });
}

dnnshimStatus_t dnnshimMalloc(dnnshimHandle_t handle, void** memory, size_t bytes) {
  return guarded(__func__, [&] {
    Device& device = context_of(handle).device();
    void*& out = need(memory, "memory");
    const DeviceScope scope(device);
    out = bytes > 0 ? device.allocate(bytes) : nullptr;
  });
}

dnnshimStatus_t dnnshimFree(dnnshimHandle_t handle, void* memory) {
  return guarded(__func__, [&] {
    Device& device = context_of(handle).device();
    // A reset has already freed it, and the address may be someone else's by now.
    if (memory == nullptr || !device.alive()) return;
    const DeviceScope scope(device);
    device.release(memory);
  });
}

dnnshimStatus_t dnnshimUpload(dnnshimHandle_t handle, void* device, const void* host,
                              size_t bytes) {
  return guarded(__func__, [&] { transfer(handle, device, host, bytes, &Device::upload); });
}

dnnshimStatus_t dnnshimDownload(dnnshimHandle_t handle, void* host, const void* device,
                                size_t bytes) {
  return guarded(__func__, [&] { transfer(handle, host, device, bytes, &Device::download); });
}
