/* What the parts of the client share. It is written as cuDNN programs are, with version tests. */
#ifndef CLIENT_H
#define CLIENT_H

#include <cudnn.h>
#include <stddef.h>

#define EXPECT(condition) expect((condition) != 0, #condition, __FILE__, __LINE__)
#define OK(call) EXPECT((call) == CUDNN_STATUS_SUCCESS)
#define EXPECT_VALUES(data, ...)                                   \
  do {                                                             \
    const float wanted[] = {__VA_ARGS__};                          \
    EXPECT(holds(data, wanted, sizeof wanted / sizeof wanted[0])); \
  } while (0)
#define FLOATS(...) \
  floats((const float[]){__VA_ARGS__}, sizeof(float[]){__VA_ARGS__} / sizeof(float))

extern const float kOne, kZero;

void expect(int right, const char* what, const char* file, int line);
/* Waits for the device first. */
int holds(const float* data, const float* wanted, size_t count);

/* Memory that both the host and the device can use. These last until the program ends. */
float* floats(const float* values, size_t count);
float* garbage(size_t count);
cudnnTensorDescriptor_t tensor(int n, int c, int h, int w);

void convolution_habits(cudnnHandle_t handle);
void pooling_habits(cudnnHandle_t handle);
void batchnorm_habits(cudnnHandle_t handle);
void arithmetic_calls(cudnnHandle_t handle, int has_kernels);
void passed_calls(cudnnHandle_t handle);

#endif
