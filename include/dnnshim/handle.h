/** @file
 * Statuses, element types, handles and device memory.
 *
 * No function aborts, throws or prints. One that rejects its arguments has changed nothing, and
 * dnnshimGetLastError says why. A handle and its plans are for one thread at a time; give each
 * thread its own. */
#ifndef DNNSHIM_HANDLE_H
#define DNNSHIM_HANDLE_H

#include <stddef.h>
#include <stdint.h>

#define DNNSHIM_MAJOR 0 /**< the release's first number */
#define DNNSHIM_MINOR 2 /**< its second */
#define DNNSHIM_PATCH 0 /**< its third */
/** The release as one number. */
#define DNNSHIM_VERSION (DNNSHIM_MAJOR * 10000 + DNNSHIM_MINOR * 100 + DNNSHIM_PATCH)

#if defined(__GNUC__)
#define DNNSHIM_API __attribute__((visibility("default")))
#else
#define DNNSHIM_API
#endif

/** Every enum ends with this value, which keeps it 32 bits wide and lets it hold any argument. */
#define DNNSHIM_ENUM_END 0x7fffffff

#ifdef __cplusplus
extern "C" {
#endif

/** The result of a call. The numbers are the same on every cuDNN. */
typedef enum {
  DNNSHIM_STATUS_SUCCESS = 0,
  DNNSHIM_STATUS_NOT_INITIALIZED = 1, /**< no usable GPU or cuDNN, or the CUDA context is gone */
  DNNSHIM_STATUS_ALLOC_FAILED = 2,
  DNNSHIM_STATUS_BAD_PARAM = 3,
  DNNSHIM_STATUS_INTERNAL_ERROR = 4,
  DNNSHIM_STATUS_ARCH_MISMATCH = 6, /**< this cuDNN cannot run on this GPU */
  DNNSHIM_STATUS_EXECUTION_FAILED = 8,
  DNNSHIM_STATUS_NOT_SUPPORTED = 9,     /**< valid, but no allowed engine can run it */
  DNNSHIM_STATUS_VERSION_MISMATCH = 14, /**< mixed cuDNN files, or a driver that is too old */
  DNNSHIM_STATUS_END = DNNSHIM_ENUM_END
} dnnshimStatus_t;

/** The type of a tensor's elements. */
typedef enum {
  DNNSHIM_DATA_FLOAT = 0,
  DNNSHIM_DATA_DOUBLE = 1,
  DNNSHIM_DATA_HALF = 2,
  DNNSHIM_DATA_INT32 = 4, /**< it and INT64 are only for indices and seeds */
  DNNSHIM_DATA_BFLOAT16 = 9,
  DNNSHIM_DATA_INT64 = 10,
  DNNSHIM_DATA_END = DNNSHIM_ENUM_END
} dnnshimDataType_t;

/** Channels first or last, at any rank. Extents are always given as N, C, then spatial axes. */
typedef enum {
  DNNSHIM_TENSOR_NCHW = 0,
  DNNSHIM_TENSOR_NHWC = 1,
  DNNSHIM_TENSOR_END = DNNSHIM_ENUM_END
} dnnshimTensorFormat_t;

/** The highest rank of a tensor. */
#define DNNSHIM_DIM_MAX 8

/** A device, with a stream, settings and a cache of plans. */
typedef struct dnnshimContext* dnnshimHandle_t;
typedef struct CUstream_st* dnnshimStream_t;       /**< the same type as cudaStream_t */
typedef struct cudnnContext* dnnshimCudnnHandle_t; /**< the same type as cudnnHandle_t */

/** The DNNSHIM_VERSION of the library that is running. */
DNNSHIM_API size_t dnnshimGetVersion(void);
/** The status's name. */
DNNSHIM_API const char* dnnshimGetErrorString(dnnshimStatus_t status);
/** A sentence on this thread's last failure, valid until its next one. Never null. */
DNNSHIM_API const char* dnnshimGetLastError(void);

/** Creates a handle on the device that DNNSHIM_DEVICE names; without that, on the thread's current
 * GPU, the first GPU, or the CPU if there is no GPU. Handles are cheap. */
DNNSHIM_API dnnshimStatus_t dnnshimCreate(dnnshimHandle_t* handle);
/** Creates a handle on a named device. `device` is "cpu", "cuda" or "cuda:N"; a GPU's may end with
 * ",nocudnn" to prefer our own kernels. Null or "" behaves as dnnshimCreate. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateOnDevice(dnnshimHandle_t* handle, const char* device);
/** Creates a handle that works through the caller's cuDNN handle. That must belong to the current
 * CUDA context and outlive the result. The two share a stream from then on, whichever of them it
 * is set on. A handle of the drop-in works too. */
DNNSHIM_API dnnshimStatus_t dnnshimCreateFromCudnn(dnnshimHandle_t* handle,
                                                   dnnshimCudnnHandle_t cudnn);
/** The native handle, for direct cuDNN calls on the same stream. Do not destroy it. */
DNNSHIM_API dnnshimStatus_t dnnshimGetCudnnHandle(dnnshimHandle_t handle,
                                                  dnnshimCudnnHandle_t* cudnn);
/** Destroys a handle. Accepts null. Plans that are still alive keep working. */
DNNSHIM_API dnnshimStatus_t dnnshimDestroy(dnnshimHandle_t handle);

/** Sets the stream on which later calls queue their work. */
DNNSHIM_API dnnshimStatus_t dnnshimSetStream(dnnshimHandle_t handle, dnnshimStream_t stream);
/** The handle's stream. */
DNNSHIM_API dnnshimStatus_t dnnshimGetStream(dnnshimHandle_t handle, dnnshimStream_t* stream);
/** Waits for the handle's stream. */
DNNSHIM_API dnnshimStatus_t dnnshimSynchronize(dnnshimHandle_t handle);

/** A handle's device and its cuDNN. The strings last as long as the handle. */
typedef struct {
  int isGpu;             /**< 0 on the CPU */
  int cudnnVersion;      /**< major * 10000 + minor * 100 + patch on every major; 0 without cuDNN */
  const char* name;      /**< the device's name */
  const char* cudnnPath; /**< cuDNN's file, or "" without cuDNN */
} dnnshimDeviceInfo_t;
/** Describes the handle's device. */
DNNSHIM_API dnnshimStatus_t dnnshimGetDeviceInfo(dnnshimHandle_t handle, dnnshimDeviceInfo_t* info);

/** A handle's settings. They apply to the calls and the plans that come after them. */
typedef enum {
  /** The most extra memory that a call may use, in bytes. The default, -1, is a tenth of the call's
   * tensors or 1 GiB, whichever is larger. */
  DNNSHIM_SETTING_WORKSPACE_LIMIT = 0,
  /** 1: use only engines whose results repeat bit for bit. */
  DNNSHIM_SETTING_DETERMINISTIC = 1,
  /** 1: time the candidates on scratch memory the first time that a problem is seen. */
  DNNSHIM_SETTING_TUNE = 2,
  /** 1: allow cuDNN engines that compile a kernel at run time, which can take seconds. */
  DNNSHIM_SETTING_RUNTIME_COMPILATION = 3,
  /** How many plans the handle keeps for one-call ops and wrappers; 1024 by default. */
  DNNSHIM_SETTING_PLAN_CACHE_SIZE = 4,
  DNNSHIM_SETTING_END = DNNSHIM_ENUM_END
} dnnshimSetting_t;
/** Changes a setting. */
DNNSHIM_API dnnshimStatus_t dnnshimSetSetting(dnnshimHandle_t handle, dnnshimSetting_t setting,
                                              int64_t value);
/** Reads a setting. */
DNNSHIM_API dnnshimStatus_t dnnshimGetSetting(dnnshimHandle_t handle, dnnshimSetting_t setting,
                                              int64_t* value);

/** Keeps the winners of timing in this file, for later runs, and turns DNNSHIM_SETTING_TUNE on.
 * Processes may share one. A file that cannot be read or written is passed over, and DNNSHIM_LOG
 * says why. Null or "" means none, and leaves the setting as it is. The default is what
 * DNNSHIM_TUNING_FILE names. */
DNNSHIM_API dnnshimStatus_t dnnshimSetTuningFile(dnnshimHandle_t handle, const char* path);

/** Where a handle gets scratch memory. Neither function is called during a capture. */
typedef struct {
  /** Returns device memory that is ready for use on `stream`, or null. */
  void* (*allocate)(void* user, size_t bytes, dnnshimStream_t stream);
  /** Is called once the device has finished with the memory. */
  void (*release)(void* user, void* memory, size_t bytes);
  void* user; /**< passed to both */
} dnnshimAllocator_t;
/** Sets where the handle gets scratch memory. Null restores the device's own. Memory goes back to
 * the allocator that gave it. */
DNNSHIM_API dnnshimStatus_t dnnshimSetAllocator(dnnshimHandle_t handle,
                                                const dnnshimAllocator_t* allocator);

/** @name Device memory
 * Memory on the handle's device, for programs that link no CUDA runtime. Memory from cudaMalloc
 * works as well. The copies are ordered on the handle's stream and wait for it.
 * @{ */

/** Allocates memory on the handle's device. */
DNNSHIM_API dnnshimStatus_t dnnshimMalloc(dnnshimHandle_t handle, void** memory, size_t bytes);
/** Frees what dnnshimMalloc gave. */
DNNSHIM_API dnnshimStatus_t dnnshimFree(dnnshimHandle_t handle, void* memory);
/** Copies from the host to the device. */
DNNSHIM_API dnnshimStatus_t dnnshimUpload(dnnshimHandle_t handle, void* device, const void* host,
                                          size_t bytes);
/** Copies from the device to the host. */
DNNSHIM_API dnnshimStatus_t dnnshimDownload(dnnshimHandle_t handle, void* host, const void* device,
                                            size_t bytes);
/** @} */

#ifdef __cplusplus
}
#endif

#endif
