#include "runtime/driver.h"

#include <algorithm>

#include "core/error.h"
#include "runtime/system.h"

namespace dnnshim::impl {
namespace {

constexpr int kOutOfMemory = 2;
constexpr int kMultiprocessors = 16;
constexpr int kCapabilityMajor = 75;
constexpr int kCapabilityMinor = 76;
constexpr int kPageableMemoryAccess = 88;
constexpr int kCooperativeLaunch = 95;
constexpr int kMostSharedOnRequest = 97;
constexpr int kMemoryPools = 115;

}  // namespace

Driver::Driver() {
  std::string error;
  void* const library = system::open_library("libcuda.so.1", error);
  if (library == nullptr) {
    absence = cat("no NVIDIA driver is installed (", error, ")");
    return;
  }
  const auto bind = [&](auto& member, const char* symbol, bool always) {
    void* const address = system::find_symbol(library, symbol);
    member = reinterpret_cast<std::remove_reference_t<decltype(member)>>(address);
    if (address == nullptr && always) {
      absence = cat("the NVIDIA driver lacks ", symbol, "; install one for CUDA 7 or later");
    }
  };
#define DNNSHIM_BIND(member, symbol, always, parameters) bind(member, #symbol, always);
  DNNSHIM_DRIVER_CALLS(DNNSHIM_BIND)
#undef DNNSHIM_BIND
  if (!absence.empty()) return;

  get_version(&version);
  const int result = init(0);
  if (result != 0 || device_count(&gpu_count) != 0 || gpu_count == 0) {
    gpu_count = 0;
    absence = cat("the NVIDIA driver finds no usable GPU (", text_of(result), ")");
  }
}

const Driver& Driver::get() {
  // Never destroyed: static destructors in the host program may still come here.
  static const Driver* const driver = new Driver();
  return *driver;
}

std::string Driver::text_of(int result) const {
  const char* name = nullptr;
  return error_name(result, &name) == 0 && name != nullptr ? name : cat("CUDA error ", result);
}

void Driver::check(int result, const char* doing) const {
  if (result == 0) return;
  fail(result == kOutOfMemory ? Status::alloc_failed : Status::execution_failed,
       "the CUDA driver answered ", text_of(result), " when ", doing);
}

GpuInfo Driver::describe(int index) const {
  const char* const doing = "describing a GPU";
  int device = 0;
  int major = 0;
  int minor = 0;
  char name[256] = {};
  check(device_get(&device, index), doing);
  check(device_name(name, sizeof name - 1, device), doing);
  check(device_attribute(&major, kCapabilityMajor, device), doing);
  check(device_attribute(&minor, kCapabilityMinor, device), doing);
  int pageable = 0;
  if (version >= 8000) device_attribute(&pageable, kPageableMemoryAccess, device);
  int multiprocessors = 0;
  check(device_attribute(&multiprocessors, kMultiprocessors, device), doing);
  int cooperative = 0;
  int shared_bytes = 0;
  if (launch_cooperative != nullptr && function_limit != nullptr) {
    device_attribute(&cooperative, kCooperativeLaunch, device);
  }
  if (cooperative != 0) device_attribute(&shared_bytes, kMostSharedOnRequest, device);
  int pools = 0;
  if (pool_create != nullptr) device_attribute(&pools, kMemoryPools, device);
  return {name,         major * 10 + minor, pageable != 0, std::max(multiprocessors, 1),
          shared_bytes, pools != 0};
}

std::string cuda_version_text(int version) { return cat(version / 1000, ".", version % 1000 / 10); }

}  // namespace dnnshim::impl
