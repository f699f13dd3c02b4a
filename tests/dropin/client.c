/* A cuDNN program with the habits of real ones, built for each dialect.
 *   client cpu        on host memory
 *   client stand-in   on the stand-ins for the driver and for cuDNN
 *   client gpu        exits with 77 if there is none */
#include "client.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const float kOne = 1, kZero = 0;

enum { kArenaFloats = 1 << 22, kMostTensors = 96 };
static int failures;
static float* arena;
static size_t used;
static int (*wait_for_device)(void);
static int (*reset_device)(int);
static cudnnTensorDescriptor_t tensors[kMostTensors];
static int tensor_count;

void expect(int right, const char* what, const char* file, int line) {
  if (right) return;
  printf("%s:%d: failed: %s\n", file, line, what);
  ++failures;
}

int holds(const float* data, const float* wanted, size_t count) {
  if (wait_for_device != NULL) wait_for_device();
  for (size_t i = 0; i < count; ++i) {
    if (fabsf(data[i] - wanted[i]) <= 1e-4F) continue;
    printf("element %zu is %g, not %g\n", i, data[i], wanted[i]);
    return 0;
  }
  return 1;
}

float* garbage(size_t count) {
  float* const data = arena + used;
  used += (count + 63) / 64 * 64;
  if (used > kArenaFloats) abort();
  for (size_t i = 0; i < count; ++i) data[i] = NAN;
  return data;
}

float* floats(const float* values, size_t count) {
  return memcpy(garbage(count), values, count * sizeof(float));
}

cudnnTensorDescriptor_t tensor(int n, int c, int h, int w) {
  if (tensor_count == kMostTensors) abort();
  cudnnTensorDescriptor_t* const made = &tensors[tensor_count++];
  OK(cudnnCreateTensorDescriptor(made));
  OK(cudnnSetTensor4dDescriptor(*made, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, n, c, h, w));
  return *made;
}

/* Through the driver, so that this builds without a toolkit. Pinned memory is visible to a GPU. */
static int open_device(const char* allocator) {
  void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  int (*init)(unsigned);
  int (*retain)(void**, int);
  int (*push)(void*);
  int (*allocate)(float**, size_t);
  void* context = NULL;
  if (driver == NULL) return 0;
  *(void**)&init = dlsym(driver, "cuInit");
  *(void**)&retain = dlsym(driver, "cuDevicePrimaryCtxRetain");
  *(void**)&push = dlsym(driver, "cuCtxPushCurrent_v2");
  *(void**)&allocate = dlsym(driver, allocator);
  *(void**)&wait_for_device = dlsym(driver, "cuCtxSynchronize");
  *(void**)&reset_device = dlsym(driver, "cuDevicePrimaryCtxReset");
  used = 0;
  return init(0) == 0 && retain(&context, 0) == 0 && push(context) == 0 &&
         allocate(&arena, kArenaFloats * sizeof(float)) == 0;
}

static void version_habits(void) {
  EXPECT(cudnnGetVersion() == CUDNN_VERSION);
  EXPECT(strcmp(cudnnGetErrorString(CUDNN_STATUS_NOT_SUPPORTED), "CUDNN_STATUS_NOT_SUPPORTED") ==
         0);
#if CUDNN_MAJOR >= 6
  int minor = -1;
  OK(cudnnGetProperty(MINOR_VERSION, &minor));
  EXPECT(minor == CUDNN_MINOR);
#endif
}

static void descriptor_habits(void) {
  cudnnTensorDescriptor_t desc = tensor(1, 1, 1, 1);
  cudnnDataType_t type;
  int v[8];
  OK(cudnnSetTensor4dDescriptor(desc, CUDNN_TENSOR_NHWC, CUDNN_DATA_HALF, 2, 3, 4, 5));
  EXPECT(cudnnSetTensor4dDescriptor(desc, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 2, 0, 4, 5) ==
         CUDNN_STATUS_BAD_PARAM);
  OK(cudnnGetTensor4dDescriptor(desc, &type, v, v + 1, v + 2, v + 3, v + 4, v + 5, v + 6, v + 7));
  EXPECT(type == CUDNN_DATA_HALF && memcmp(v, (int[]){2, 3, 4, 5, 60, 1, 15, 3}, sizeof v) == 0);
  /* Darknet's recurrent layers set descriptors that they never created. */
  EXPECT(cudnnSetTensor4dDescriptor(NULL, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, 1, 1, 1, 1) ==
         CUDNN_STATUS_BAD_PARAM);
  OK(cudnnDestroyTensorDescriptor(NULL));
}

static void handle_habits(void) {
  static cudnnHandle_t handles[1536]; /* Caffe's, for one layer of 512 groups */
  for (int i = 0; i < 1536; ++i) OK(cudnnCreate(&handles[i]));
  for (int i = 0; i < 1536; ++i) OK(cudnnDestroy(handles[i]));
  /* A garbage collector may get to a handle before its users. */
  EXPECT(cudnnSetStream(handles[0], NULL) == CUDNN_STATUS_BAD_PARAM);
}

/* MatConvNet resets the GPU under a live handle, abandons it, and makes another. */
static void reset_habit(const char* allocator) {
  cudnnHandle_t abandoned;
  cudnnHandle_t handle;
  OK(cudnnCreate(&abandoned));
  convolution_habits(abandoned);
  EXPECT(reset_device(0) == 0 && open_device(allocator));
  OK(cudnnCreate(&handle));
  convolution_habits(handle);
  OK(cudnnDestroy(handle));
}

int main(int argc, char** argv) {
  static float host_memory[kArenaFloats] __attribute__((aligned(256)));
  const char* const mode = argc > 1 ? argv[1] : "cpu";
  const int gpu = strcmp(mode, "gpu") == 0;
  const char* const allocator = gpu ? "cuMemAllocHost_v2" : "cuMemAlloc_v2";
  arena = host_memory;
  if (strcmp(mode, "cpu") != 0 && !open_device(allocator)) {
    puts("there is no GPU");
    return gpu ? 77 : 1;
  }
  cudnnHandle_t handle;
  OK(cudnnCreate(&handle));
  version_habits();
  descriptor_habits();
  handle_habits();
  convolution_habits(handle);
  pooling_habits(handle);
  batchnorm_habits(handle);
  arithmetic_calls(handle, gpu || arena == host_memory);
  if (gpu) passed_calls(handle);
  OK(cudnnDestroy(handle));
  if (arena != host_memory) {
    used = 0;
    reset_habit(allocator);
  }
  while (tensor_count > 0) OK(cudnnDestroyTensorDescriptor(tensors[--tensor_count]));
  printf("cuDNN %zu: %d checks failed\n", cudnnGetVersion(), failures);
  return failures != 0;
}
