/* Calls that go on to the installed cuDNN. */
#include <string.h>

#include "client.h"

#if CUDNN_MAJOR >= 6
/* Ops have no int8, so the whole convolution is the installed library's. */
static void int8_convolution(cudnnHandle_t handle) {
  cudnnTensorDescriptor_t x = tensor(1, 1, 1, 1), y = tensor(1, 1, 1, 1);
  cudnnFilterDescriptor_t w;
  cudnnConvolutionDescriptor_t conv;
  cudnnConvolutionFwdAlgoPerf_t results[8];
  int count = 0;
  float *in = garbage(1), *weights = garbage(4), *out = garbage(1);
  memcpy(in, (char[]){1, 2, 3, 4}, 4);
  memcpy(weights, (char[]){1, 0, 0, 0, 1, 1, 0, 0, 1, 1, 1, 0, 1, 1, 1, 1}, 16);
  OK(cudnnSetTensor4dDescriptor(x, CUDNN_TENSOR_NHWC, CUDNN_DATA_INT8, 1, 4, 1, 1));
  OK(cudnnSetTensor4dDescriptor(y, CUDNN_TENSOR_NHWC, CUDNN_DATA_INT8, 1, 4, 1, 1));
  OK(cudnnCreateFilterDescriptor(&w));
  OK(cudnnSetFilter4dDescriptor(w, CUDNN_DATA_INT8, CUDNN_TENSOR_NHWC, 4, 4, 1, 1));
  OK(cudnnCreateConvolutionDescriptor(&conv));
  OK(cudnnSetConvolution2dDescriptor(conv, 0, 0, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION,
                                     CUDNN_DATA_INT32));
  OK(cudnnFindConvolutionForwardAlgorithm(handle, x, w, conv, y, 8, &count, results));
  EXPECT(count > 1 && results[count - 1].status == CUDNN_STATUS_NOT_SUPPORTED);
  OK(cudnnConvolutionForward(handle, &kOne, x, in, w, weights, conv, results[0].algo,
                             garbage(1 << 14), sizeof(float) << 14, &kZero, y, out));
  EXPECT(holds(out, out, 0) && memcmp(out, (char[]){1, 3, 6, 10}, 4) == 0);
  OK(cudnnDestroyFilterDescriptor(w));
  OK(cudnnDestroyConvolutionDescriptor(conv));
}
#endif

#if CUDNN_MAJOR >= 8
static void backend(cudnnHandle_t handle) {
  cudnnBackendDescriptor_t graph;
  OK(cudnnBackendCreateDescriptor(CUDNN_BACKEND_OPERATIONGRAPH_DESCRIPTOR, &graph));
  OK(cudnnBackendSetAttribute(graph, CUDNN_ATTR_OPERATIONGRAPH_HANDLE, CUDNN_TYPE_HANDLE, 1,
                              &handle));
  EXPECT(cudnnBackendFinalize(graph) == CUDNN_STATUS_BAD_PARAM);
  OK(cudnnBackendDestroyDescriptor(graph));
}
#endif

void passed_calls(cudnnHandle_t handle) {
  (void)handle;
#if CUDNN_MAJOR >= 6
  int8_convolution(handle);
#endif
#if CUDNN_MAJOR >= 8
  backend(handle);
#endif
}
