/* Activations, the other layers without weights, and tensor arithmetic. */
#include <string.h>

#include "client.h"

static void activation(cudnnHandle_t handle) {
  cudnnTensorDescriptor_t row = tensor(1, 1, 1, 3);
  float* const y = FLOATS(-1, 2, -3);
  float* const dy = FLOATS(4, 5, 6);
#if CUDNN_MAJOR == 4
  const cudnnActivationMode_t relu = CUDNN_ACTIVATION_RELU;
#else
  cudnnActivationDescriptor_t relu;
  OK(cudnnCreateActivationDescriptor(&relu));
  OK(cudnnSetActivationDescriptor(relu, CUDNN_ACTIVATION_RELU, CUDNN_PROPAGATE_NAN, 0));
#endif
  /* In place, as Caffe runs them. */
  OK(cudnnActivationForward(handle, relu, &kOne, row, y, &kZero, row, y));
  OK(cudnnActivationBackward(handle, relu, &kOne, row, y, row, dy, row, y, &kZero, row, dy));
  EXPECT_VALUES(y, 0, 2, 0);
  EXPECT_VALUES(dy, 0, 5, 0);
#if CUDNN_MAJOR > 4
  OK(cudnnDestroyActivationDescriptor(relu));
#endif
}

static void tensor_calls(cudnnHandle_t handle) {
  cudnnTensorDescriptor_t first = tensor(1, 2, 1, 2), last = tensor(1, 2, 1, 2);
  float* const y = garbage(4);
  const float three = 3;
  OK(cudnnSetTensor(handle, last, y, &three));
  OK(cudnnSetTensor4dDescriptor(last, CUDNN_TENSOR_NHWC, CUDNN_DATA_FLOAT, 1, 2, 1, 2));
  OK(cudnnTransformTensor(handle, &kOne, first, FLOATS(1, 2, 3, 4), &kOne, last, y));
  OK(cudnnScaleTensor(handle, last, y, &three));
  EXPECT_VALUES(y, 12, 18, 15, 21);
  /* On a GPU this is the installed library's status, in this dialect's numbers. */
  EXPECT(cudnnTransformTensor(handle, &kOne, tensor(1, 3, 1, 1), garbage(3), &kOne, last, y) ==
         CUDNN_STATUS_BAD_PARAM);
}

static void softmax_and_lrn(cudnnHandle_t handle) {
  cudnnTensorDescriptor_t channels = tensor(1, 4, 1, 1);
  cudnnLRNDescriptor_t lrn;
  float* const y = garbage(4);
  OK(cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_ACCURATE, CUDNN_SOFTMAX_MODE_CHANNEL, &kOne,
                         channels, FLOATS(7, 7, 7, 7), &kZero, channels, y));
  EXPECT_VALUES(y, 0.25F, 0.25F, 0.25F, 0.25F);
  OK(cudnnCreateLRNDescriptor(&lrn));
  OK(cudnnSetLRNDescriptor(lrn, 1, 1, 1, 1));
  OK(cudnnLRNCrossChannelForward(handle, lrn, CUDNN_LRN_CROSS_CHANNEL_DIM1, &kOne, channels,
                                 FLOATS(0, 1, 2, 3), &kZero, channels, y));
  EXPECT_VALUES(y, 0, 0.5F, 0.4F, 0.3F);
  /* An even window reaches ahead. */
  OK(cudnnSetLRNDescriptor(lrn, 2, 2, 1, 1));
  OK(cudnnLRNCrossChannelForward(handle, lrn, CUDNN_LRN_CROSS_CHANNEL_DIM1, &kOne, channels,
                                 FLOATS(1, 0, 2, 0), &kZero, channels, y));
  EXPECT_VALUES(y, 0.5F, 0, 0.4F, 0);
  OK(cudnnSetLRNDescriptor(lrn, 1, 1, 1, 1));
  OK(cudnnDivisiveNormalizationForward(handle, lrn, CUDNN_DIVNORM_PRECOMPUTED_MEANS, &kOne,
                                       channels, FLOATS(0, 1, 2, 3), FLOATS(0, 1, 1, 1), garbage(4),
                                       garbage(4), &kZero, channels, y));
  EXPECT_VALUES(y, 0, 1, 1, 0.6F);
  OK(cudnnSoftmaxForward(handle, CUDNN_SOFTMAX_FAST, CUDNN_SOFTMAX_MODE_INSTANCE, &kOne,
                         tensor(1, 2, 1, 2), FLOATS(7, 7, 7, 7), &kZero, tensor(1, 2, 1, 2), y));
  EXPECT_VALUES(y, 0.25F, 0.25F, 0.25F, 0.25F);
  OK(cudnnDestroyLRNDescriptor(lrn));
}

#if CUDNN_MAJOR >= 6
static void operate_and_reduce(cudnnHandle_t handle) {
  cudnnTensorDescriptor_t row = tensor(1, 1, 1, 4);
  cudnnOpTensorDescriptor_t multiply;
  cudnnReduceTensorDescriptor_t add;
  float *y = garbage(4), *sum = garbage(1), *index = garbage(1);
  const unsigned last = 3;
  size_t bytes = 0;
  OK(cudnnCreateOpTensorDescriptor(&multiply));
  OK(cudnnSetOpTensorDescriptor(multiply, CUDNN_OP_TENSOR_MUL, CUDNN_DATA_FLOAT,
                                CUDNN_PROPAGATE_NAN));
  OK(cudnnOpTensor(handle, multiply, &kOne, row, FLOATS(1, 2, 3, 4), &kOne, row, FLOATS(2, 2, 2, 3),
                   &kZero, row, y));
  OK(cudnnCreateReduceTensorDescriptor(&add));
  OK(cudnnSetReduceTensorDescriptor(add, CUDNN_REDUCE_TENSOR_ADD, CUDNN_DATA_FLOAT,
                                    CUDNN_PROPAGATE_NAN, CUDNN_REDUCE_TENSOR_NO_INDICES,
                                    CUDNN_32BIT_INDICES));
  OK(cudnnReduceTensor(handle, add, NULL, 0, garbage(4096), 4096 * sizeof(float), &kOne, row, y,
                       &kZero, tensor(1, 1, 1, 1), sum));
  EXPECT_VALUES(sum, 24);
  /* Indices have 32 bits, whatever is asked for. */
  OK(cudnnSetReduceTensorDescriptor(add, CUDNN_REDUCE_TENSOR_MAX, CUDNN_DATA_FLOAT,
                                    CUDNN_PROPAGATE_NAN, CUDNN_REDUCE_TENSOR_FLATTENED_INDICES,
                                    CUDNN_64BIT_INDICES));
  OK(cudnnGetReductionIndicesSize(handle, add, row, tensor(1, 1, 1, 1), &bytes));
  OK(cudnnReduceTensor(handle, add, index, bytes, garbage(4096), 4096 * sizeof(float), &kOne, row,
                       y, &kZero, tensor(1, 1, 1, 1), sum));
  EXPECT_VALUES(sum, 12);
  EXPECT(bytes == 4 && memcmp(index, &last, 4) == 0);
  OK(cudnnDestroyOpTensorDescriptor(multiply));
  OK(cudnnDestroyReduceTensorDescriptor(add));
}
#endif

#if CUDNN_MAJOR >= 5
static void sampler(cudnnHandle_t handle, int has_kernels) {
  cudnnSpatialTransformerDescriptor_t mirror;
  cudnnTensorDescriptor_t image = tensor(1, 1, 2, 2);
  float *grid = garbage(8), *y = garbage(4), *dgrid = garbage(8);
  OK(cudnnCreateSpatialTransformerDescriptor(&mirror));
  OK(cudnnSetSpatialTransformerNdDescriptor(mirror, CUDNN_SAMPLER_BILINEAR, CUDNN_DATA_FLOAT, 4,
                                            (int[]){1, 1, 2, 2}));
  OK(cudnnSpatialTfGridGeneratorForward(handle, mirror, FLOATS(-1, 0, 0, 0, 1, 0), grid));
  OK(cudnnSpatialTfSamplerForward(handle, mirror, &kOne, image, FLOATS(1, 2, 3, 4), grid, &kZero,
                                  image, y));
  EXPECT_VALUES(y, 2, 1, 4, 3);
  if (has_kernels) {
    OK(cudnnSpatialTfSamplerBackward(handle, mirror, &kOne, image, FLOATS(1, 2, 3, 4), &kZero,
                                     image, y, &kOne, image, FLOATS(5, 6, 7, 8), grid, &kZero,
                                     dgrid));
    EXPECT_VALUES(y, 6, 5, 8, 7);
    EXPECT_VALUES(dgrid + 2, 3, 6);
  }
  OK(cudnnDestroySpatialTransformerDescriptor(mirror));
}

static void dropout(cudnnHandle_t handle) {
  enum { kCount = 64 };
  const float two = 2;
  cudnnDropoutDescriptor_t half;
  cudnnTensorDescriptor_t row = tensor(1, 1, 1, kCount);
  float *ones = garbage(kCount), *twos = garbage(kCount), *first = garbage(kCount),
        *second = garbage(kCount), *states, *reserve;
  size_t state_bytes = 0, bytes = 0;
  OK(cudnnDropoutGetStatesSize(handle, &state_bytes));
  OK(cudnnDropoutGetReserveSpaceSize(row, &bytes));
  states = garbage((int)(state_bytes / sizeof(float) + 1));
  reserve = garbage((int)(bytes / sizeof(float) + 1));
  OK(cudnnSetTensor(handle, row, ones, &kOne));
  OK(cudnnSetTensor(handle, row, twos, &two));
  OK(cudnnCreateDropoutDescriptor(&half));
  OK(cudnnSetDropoutDescriptor(half, handle, 0.5F, states, state_bytes, 7));
  OK(cudnnDropoutForward(handle, half, row, ones, row, first, reserve, bytes));
  OK(cudnnDropoutBackward(handle, half, row, ones, row, second, reserve, bytes));
  EXPECT(holds(first, second, kCount) && !holds(first, twos, kCount));
  /* The next call has another mask, and the same seed starts again. */
  OK(cudnnDropoutForward(handle, half, row, ones, row, second, reserve, bytes));
  EXPECT(!holds(first, second, kCount));
  OK(cudnnSetDropoutDescriptor(half, handle, 0.5F, states, state_bytes, 7));
  OK(cudnnDropoutForward(handle, half, row, ones, row, second, reserve, bytes));
  EXPECT(holds(first, second, kCount));
  OK(cudnnDestroyDropoutDescriptor(half));
}
#endif

void arithmetic_calls(cudnnHandle_t handle, int has_kernels) {
  activation(handle);
  tensor_calls(handle);
  softmax_and_lrn(handle);
  (void)has_kernels;
#if CUDNN_MAJOR >= 5
  sampler(handle, has_kernels);
  if (has_kernels) dropout(handle);
#endif
#if CUDNN_MAJOR >= 6
  operate_and_reduce(handle);
#endif
}
