/* Prints the rows and columns of the input matrix of a network from 2 to 3 values. */
#include <cudnn.h>
#include <stdio.h>

int main(void) {
  const int dims[] = {1, 2, 1}, strides[] = {2, 1, 1}, count[] = {21, 1, 1};
  int found[3] = {0}, rank = 0, status = 0;
  float weights[21];
  void* matrix = NULL;
  cudnnHandle_t handle = NULL;
  cudnnRNNDescriptor_t rnn = NULL;
  cudnnTensorDescriptor_t x = NULL;
  cudnnFilterDescriptor_t w = NULL, part = NULL;
  cudnnDataType_t type = CUDNN_DATA_FLOAT;
  cudnnTensorFormat_t format = CUDNN_TENSOR_NCHW;

  status |= cudnnCreate(&handle);
  status |= cudnnCreateRNNDescriptor(&rnn);
  status |= cudnnCreateTensorDescriptor(&x);
  status |= cudnnCreateFilterDescriptor(&w);
  status |= cudnnCreateFilterDescriptor(&part);
  status |= cudnnSetTensorNdDescriptor(x, type, 3, dims, strides);
  status |= cudnnSetFilterNdDescriptor(w, type, format, 3, count);
  status |= cudnnSetRNNDescriptor(handle, rnn, 3, 1, NULL, CUDNN_LINEAR_INPUT, CUDNN_UNIDIRECTIONAL,
                                  CUDNN_RNN_RELU, CUDNN_RNN_ALGO_STANDARD, type);
  status |= cudnnGetRNNLinLayerMatrixParams(handle, rnn, 0, x, w, weights, 0, part, &matrix);
  status |= cudnnGetFilterNdDescriptor(part, 3, &type, &format, &rank, found);
  printf("%d %d\n", found[0] * found[1], found[2]);
  return status;
}
