// The further calls that a real cuDNN, or the CUDA runtime inside it, makes of a driver.
#include <cstdlib>
#include <cstring>

#include "state.h"

namespace standin_driver {

DRIVER_EXPORT int cuStreamCreate(Stream** stream, unsigned flags);

DRIVER_EXPORT int cuDeviceTotalMem_v2(size_t* bytes, int) { return give(bytes, size_t{16} << 30); }
DRIVER_EXPORT int cuCtxGetApiVersion(void*, unsigned* version) { return give(version, 3020U); }
DRIVER_EXPORT int cuCtxGetLimit(size_t* value) { return give(value, size_t{1024}); }

DRIVER_EXPORT int cuDeviceGetUuid(void* uuid, int gpu) {
  std::memset(uuid, gpu + 1, 16);
  return 0;
}

DRIVER_EXPORT int cuDevicePrimaryCtxGetState(int gpu, unsigned* flags, int* active) {
  const auto held = lock();
  give(flags, 0U);
  return give(active, state.contexts[gpu].active ? 1 : 0);
}

DRIVER_EXPORT int cuCtxGetStreamPriorityRange(int* least, int* greatest) {
  give(least, 0);
  return give(greatest, -1);
}

DRIVER_EXPORT int cuStreamCreateWithPriority(Stream** stream, unsigned flags, int) {
  return cuStreamCreate(stream, flags);
}
DRIVER_EXPORT int cuStreamGetPriority(void*, int* priority) { return give(priority, 0); }
DRIVER_EXPORT int cuStreamGetFlags(void*, unsigned* flags) { return give(flags, 0U); }
DRIVER_EXPORT int cuStreamGetCaptureInfo(void*, int* status) { return give(status, 0); }

DRIVER_EXPORT int cuMemHostAlloc(void** memory, size_t bytes, unsigned) {
  return give(memory, std::calloc(bytes, 1));
}
DRIVER_EXPORT int cuMemFreeHost(void* memory) {
  std::free(memory);
  return 0;
}
DRIVER_EXPORT int cuMemHostGetDevicePointer_v2(void** device, void* host, unsigned) {
  return give(device, host);
}

DRIVER_EXPORT int cuMemGetAddressRange_v2(void** start, size_t* bytes, const void* address) {
  const auto held = lock();
  const Block* const block = block_at(address);
  if (block == nullptr) return kInvalidValue;
  give(start, block->data);
  return give(bytes, block->bytes);
}

DRIVER_EXPORT int cuTexObjectCreate(uint64_t* texture) { return give(texture, 1U); }

// With no kernel running, these have nothing to do.
#define SUCCEEDS(function) \
  DRIVER_EXPORT int function() { return 0; }
SUCCEEDS(cuCtxSetLimit)
SUCCEEDS(cuDevicePrimaryCtxRelease)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
SUCCEEDS(cuFuncSetAttribute)
SUCCEEDS(cuMemcpy2DAsync_v2)
SUCCEEDS(cuMemcpyHtoD_v2)
SUCCEEDS(cuMemsetD8_v2)
SUCCEEDS(cuModuleUnload)
SUCCEEDS(cuTexObjectDestroy)
SUCCEEDS(cuTexRefSetAddress_v2)
SUCCEEDS(cuTexRefSetAddressMode)
SUCCEEDS(cuTexRefSetFilterMode)
SUCCEEDS(cuTexRefSetFlags)
SUCCEEDS(cuTexRefSetFormat)
SUCCEEDS(cuTexRefSetMaxAnisotropy)
SUCCEEDS(cuTexRefSetMipmapFilterMode)
SUCCEEDS(cuTexRefSetMipmapLevelBias)
SUCCEEDS(cuTexRefSetMipmapLevelClamp)

}  // namespace standin_driver
