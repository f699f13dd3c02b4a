// The CUDA driver, opened at run time. We link no CUDA runtime, so any driver will do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace dnnshim::impl {

// member, symbol, whether every driver from CUDA 7 on has it, parameters
#define DNNSHIM_DRIVER_CALLS(X)                                                                   \
  X(init, cuInit, true, (unsigned))                                                               \
  X(get_version, cuDriverGetVersion, true, (int*))                                                \
  X(error_name, cuGetErrorName, true, (int, const char**))                                        \
  X(device_count, cuDeviceGetCount, true, (int*))                                                 \
  X(device_get, cuDeviceGet, true, (int*, int))                                                   \
  X(device_name, cuDeviceGetName, true, (char*, int, int))                                        \
  X(device_attribute, cuDeviceGetAttribute, true, (int*, int, int))                               \
  X(primary_retain, cuDevicePrimaryCtxRetain, true, (void**, int))                                \
  X(context_current, cuCtxGetCurrent, true, (void**))                                             \
  X(context_device, cuCtxGetDevice, true, (int*))                                                 \
  X(context_push, cuCtxPushCurrent_v2, true, (void*))                                             \
  X(context_pop, cuCtxPopCurrent_v2, true, (void**))                                              \
  X(context_synchronize, cuCtxSynchronize, true, ())                                              \
  X(allocate, cuMemAlloc_v2, true, (void**, size_t))                                              \
  X(release, cuMemFree_v2, true, (void*))                                                         \
  X(memory_info, cuMemGetInfo_v2, true, (size_t*, size_t*))                                       \
  X(pointer_attribute, cuPointerGetAttribute, true, (void*, int, const void*))                    \
  X(upload, cuMemcpyHtoDAsync_v2, true, (void*, const void*, size_t, void*))                      \
  X(download, cuMemcpyDtoHAsync_v2, true, (void*, const void*, size_t, void*))                    \
  X(copy, cuMemcpyDtoDAsync_v2, true, (void*, const void*, size_t, void*))                        \
  X(set_bytes, cuMemsetD8Async, true, (void*, unsigned char, size_t, void*))                      \
  X(set_words, cuMemsetD32Async, true, (void*, unsigned, size_t, void*))                          \
  X(stream_synchronize, cuStreamSynchronize, true, (void*))                                       \
  X(stream_create, cuStreamCreate, true, (void**, unsigned))                                      \
  X(stream_wait, cuStreamWaitEvent, true, (void*, void*, unsigned))                               \
  X(pool_create, cuMemPoolCreate, false, (void**, const void*))                                   \
  X(pool_destroy, cuMemPoolDestroy, false, (void*))                                               \
  X(pool_attribute, cuMemPoolSetAttribute, false, (void*, int, void*))                            \
  X(pool_trim, cuMemPoolTrimTo, false, (void*, size_t))                                           \
  X(pool_allocate, cuMemAllocFromPoolAsync, false, (void**, size_t, void*, void*))                \
  X(pool_release, cuMemFreeAsync, false, (void*, void*))                                          \
  X(capture_info, cuStreamGetCaptureInfo_v2, false,                                               \
    (void*, int*, uint64_t*, void**, void* const**, size_t*))                                     \
  X(capture_info_with_edges, cuStreamGetCaptureInfo_v3, false,                                    \
    (void*, int*, uint64_t*, void**, void* const**, const void**, size_t*))                       \
  X(node_dependencies, cuGraphNodeGetDependencies, false, (void*, void**, size_t*))               \
  X(node_dependencies_with_edges, cuGraphNodeGetDependencies_v2, false,                           \
    (void*, void**, void*, size_t*))                                                              \
  X(object_create, cuUserObjectCreate, false,                                                     \
    (void**, void*, void (*)(void*), unsigned, unsigned))                                         \
  X(object_release, cuUserObjectRelease, false, (void*, unsigned))                                \
  X(graph_retain, cuGraphRetainUserObject, false, (void*, void*, unsigned, unsigned))             \
  X(stream_capturing, cuStreamIsCapturing, false, (void*, int*))                                  \
  X(exchange_capture_mode, cuThreadExchangeStreamCaptureMode, false, (int*))                      \
  X(event_create, cuEventCreate, true, (void**, unsigned))                                        \
  X(event_destroy, cuEventDestroy_v2, true, (void*))                                              \
  X(event_record, cuEventRecord, true, (void*, void*))                                            \
  X(event_query, cuEventQuery, true, (void*))                                                     \
  X(event_synchronize, cuEventSynchronize, true, (void*))                                         \
  X(event_elapsed, cuEventElapsedTime, true, (float*, void*, void*))                              \
  X(module_load, cuModuleLoadData, true, (void**, const void*))                                   \
  X(module_function, cuModuleGetFunction, true, (void**, void*, const char*))                     \
  X(function_attribute, cuFuncGetAttribute, false, (int*, int, void*))                            \
  X(function_limit, cuFuncSetAttribute, false, (void*, int, int))                                 \
  X(launch_cooperative, cuLaunchCooperativeKernel, false,                                         \
    (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**)) \
  X(launch_with, cuLaunchKernelEx, false, (const void*, void*, void**, void**))                   \
  X(launch, cuLaunchKernel, true,                                                                 \
    (void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, void*, void**,  \
     void**))

// Device pointers are 64-bit integers to the driver, and are passed as void* is.
static_assert(sizeof(void*) == 8, "dnnshim needs a 64-bit system");

struct GpuInfo {
  std::string name;
  int architecture = 0;  // compute capability times ten
  bool reads_pageable_memory = false;
  int multiprocessors = 1;
  // The most for a block of a cooperative launch, or 0 if there are no such launches.
  int cooperative_shared_bytes = 0;
  bool has_pools = false;
};

class Driver {
 public:
  // Never throws for lack of a driver or a GPU: gpu_count is then 0 and `absence` says why.
  static const Driver& get();

  void check(int result, const char* doing) const;
  GpuInfo describe(int index) const;

  int gpu_count = 0;
  int version = 0;  // the newest CUDA that it runs, as major * 1000 + minor * 10
  std::string absence;

// NOLINTNEXTLINE(bugprone-macro-parentheses): declares a member
#define DNNSHIM_MEMBER(member, symbol, always, parameters) int(*member) parameters = nullptr;
  DNNSHIM_DRIVER_CALLS(DNNSHIM_MEMBER)
#undef DNNSHIM_MEMBER

 private:
  Driver();
  std::string text_of(int result) const;
};

std::string cuda_version_text(int version);

}  // namespace dnnshim::impl
