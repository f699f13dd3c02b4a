/* The wrappers that the drop-in does not reach, from a program that was ported by renaming. */
#include <stdio.h>

#include "dnnshim/port.h"

#if DNNSHIM_MAJOR != 8 || DNNSHIM_MINOR != 9 || DNNSHIM_PATCHLEVEL != 7 || DNNSHIM_VERSION < 8000
#error a ladder would take an old branch
#endif

static int failures;

static void expect(int holds, int line) {
  if (holds) return;
  printf("line %d; the last error is: %s\n", line, dnnshimGetLastError());
  ++failures;
}
#define EXPECT(condition) expect(condition, __LINE__)
#define OK(call) EXPECT((call) == DNNSHIM_STATUS_SUCCESS)

static const float kOne = 1, kZero = 0;

static dnnshimTensorDescriptor_t tensor(int64_t c, int64_t w) {
  dnnshimTensorDescriptor_t desc = NULL;
  OK(dnnshimCreateTensorDescriptor(&desc));
  OK(dnnshimSetTensor4dDescriptor(desc, DNNSHIM_TENSOR_NCHW, DNNSHIM_DATA_FLOAT, 1, c, 1, w));
  return desc;
}

static void fused_convolution(dnnshimHandle_t handle, dnnshimTensorDescriptor_t row,
                              dnnshimTensorDescriptor_t cell) {
  const float x[] = {1, 2, -9}, w[] = {2}, z[] = {1, 10, 1}, bias[] = {1};
  float y[3];
  int most = 0, count = 0, i;
  dnnshimConvolutionFwdAlgoPerf_t results[DNNSHIM_CONVOLUTION_FWD_ALGO_COUNT];
  dnnshimFilterDescriptor_t filter = NULL;
  dnnshimConvolutionDescriptor_t conv = NULL;
  dnnshimActivationDescriptor_t clip = NULL;
  OK(dnnshimCreateFilterDescriptor(&filter));
  OK(dnnshimCreateConvolutionDescriptor(&conv));
  OK(dnnshimCreateActivationDescriptor(&clip));
  OK(dnnshimSetFilter4dDescriptor_v4(filter, DNNSHIM_DATA_FLOAT, DNNSHIM_TENSOR_NCHW, 1, 1, 1, 1));
  OK(dnnshimSetConvolution2dDescriptor(conv, 0, 0, 1, 1, 1, 1, DNNSHIM_CROSS_CORRELATION,
                                       DNNSHIM_DATA_FLOAT));
  OK(dnnshimSetActivationDescriptor(clip, DNNSHIM_ACTIVATION_CLIPPED_RELU, DNNSHIM_PROPAGATE_NAN,
                                    6));
  OK(dnnshimGetConvolutionForwardAlgorithmMaxCount(handle, &most));
  OK(dnnshimFindConvolutionForwardAlgorithmEx(handle, row, x, filter, w, conv, row, y, most, &count,
                                              results, NULL, 0));
  EXPECT(most == DNNSHIM_CONVOLUTION_FWD_ALGO_COUNT && count == most);
  for (i = 0; i < count; ++i) EXPECT(results[i].memory == 0);
  OK(dnnshimConvolutionBiasActivationForward(handle, &kOne, row, x, filter, w, conv,
                                             count > 0 ? results[0].algo : 0, NULL, 0, &kOne, row,
                                             z, cell, bias, clip, row, y));
  EXPECT(y[0] == 4 && y[1] == 6 && y[2] == 0);
  OK(dnnshimDestroyFilterDescriptor(filter));
  OK(dnnshimDestroyConvolutionDescriptor(conv));
  OK(dnnshimDestroyActivationDescriptor(clip));
}

static void wide_indices(dnnshimHandle_t handle, dnnshimTensorDescriptor_t row,
                         dnnshimTensorDescriptor_t cell) {
  const float x[] = {1, 2, -9};
  float y = 0;
  int64_t index = -1;
  size_t bytes = 0;
  dnnshimReduceTensorDescriptor_t largest = NULL;
  OK(dnnshimCreateReduceTensorDescriptor(&largest));
  OK(dnnshimSetReduceTensorDescriptor(
      largest, DNNSHIM_REDUCE_TENSOR_AMAX, DNNSHIM_DATA_FLOAT, DNNSHIM_PROPAGATE_NAN,
      DNNSHIM_REDUCE_TENSOR_FLATTENED_INDICES, DNNSHIM_64BIT_INDICES));
  OK(dnnshimGetReductionIndicesSize(handle, largest, row, cell, &bytes));
  EXPECT(dnnshimReduceTensor(handle, largest, &index, 4, NULL, 0, &kOne, row, x, &kZero, cell,
                             &y) == DNNSHIM_STATUS_BAD_PARAM);
  OK(dnnshimReduceTensor(handle, largest, &index, bytes, NULL, 0, &kOne, row, x, &kZero, cell, &y));
  EXPECT(bytes == 8 && index == 2 && y == 9);
  OK(dnnshimDestroyReduceTensorDescriptor(largest));
}

int main(void) {
  dnnshimHandle_t handle = NULL;
  dnnshimTensorDescriptor_t row = tensor(1, 3), cell = tensor(1, 1);
  dnnshimStatus_t late = DNNSHIM_STATUS_RUNTIME_IN_PROGRESS;
  OK(dnnshimCreate(&handle));
  fused_convolution(handle, row, cell);
  wide_indices(handle, row, cell);
  OK(dnnshimQueryRuntimeError(handle, &late, DNNSHIM_ERRQUERY_RAWCODE, NULL));
  EXPECT(late == DNNSHIM_STATUS_SUCCESS && dnnshimGetVersion() == 8907);
  OK(dnnshimDestroyTensorDescriptor(row));
  OK(dnnshimDestroyTensorDescriptor(cell));
  OK(dnnshimDestroy(handle));
  return failures != 0;
}
