// The objects behind cuDNN's opaque pointers, with their setters and output size queries.
// A rejected setter leaves `valid` false: the real one leaves the descriptor half overwritten.
#pragma once

#include <cstdint>

#include "status.h"

namespace standin {

constexpr int kMaxRank = 8;

// cuDNN's enums travel as int. These are the values that mean something here.
enum DataType { kFloat = 0, kDouble = 1, kHalf = 2, kInt32 = 4, kBfloat16 = 9 };
enum Format { kChannelsFirst = 0, kChannelsLast = 1 };
enum ConvolutionMode { kFlipped = 0, kCrossCorrelation = 1 };
enum MathType { kDefaultMath = 0, kTensorOpMath = 1, kTensorOpConversion = 2, kFmaMath = 3 };
enum PoolingMode { kMax = 0, kAverageWithPadding = 1, kAverage = 2, kMaxDeterministic = 3 };
enum ActivationMode {
  kSigmoid = 0,
  kRelu = 1,
  kTanh = 2,
  kClipped = 3,
  kElu = 4,
  kIdentity = 5,
  kSwish = 6
};
enum NanOption { kIgnoreNan = 0, kPropagateNan = 1 };

struct Handle {
  void* stream = nullptr;
};

struct Tensor {
  bool valid = false;
  int type = kFloat;
  int rank = 0;
  int extent[kMaxRank] = {};
  int stride[kMaxRank] = {};
};

// Its strides follow from the format, so that filters load and store as tensors do.
struct Filter : Tensor {
  int format = kChannelsFirst;
};

// How a window slides over the spatial axes.
struct Slide {
  bool valid = false;
  int axes = 0;
  int pad[kMaxRank] = {};
  int stride[kMaxRank] = {};
  int dilation[kMaxRank] = {};
};

struct Convolution : Slide {
  int mode = kCrossCorrelation;
  int compute_type = kFloat;
  int groups = 1;
  int math = kDefaultMath;
};

struct Pooling : Slide {
  int mode = kMax;
  int nan = kIgnoreNan;
  int window[kMaxRank] = {};
};

struct Activation {
  bool valid = false;
  int mode = kRelu;
  int nan = kIgnoreNan;
  double coefficient = 0, swish_beta = 1;
};

struct Lrn {
  bool valid = false;
  int size = 0;
  double alpha = 0, beta = 0, k = 0;
};

// For tensor arithmetic, and for reductions.
struct Operator {
  bool valid = false;
  int op = 0;
  int nan = kIgnoreNan;
  bool has_indices = false;
};

template <typename T>
T& present(T* pointer) {
  if (pointer == nullptr) throw Refusal{Status::kBadParam, "a required pointer is null"};
  return *pointer;
}

template <typename T>
const T& usable(const T* descriptor) {
  bad_param_if(!present(descriptor).valid, "a descriptor is unset or its last setter failed");
  return *descriptor;
}

void set_tensor(Tensor& tensor, int type, int rank, const int* extent, const int* stride);
void set_filter(Filter& filter, int type, int format, int rank, const int* extent);
void set_convolution(Convolution& conv, int axes, const int* pad, const int* stride,
                     const int* dilation, int mode, int compute_type);
void set_groups(Convolution& conv, int groups);
void set_math(Convolution& conv, int math);
void set_pooling(Pooling& pool, int mode, int nan, int axes, const int* window, const int* pad,
                 const int* stride);
void set_activation(Activation& activation, int mode, int nan, double coefficient = 0);

void convolution_output(const Convolution& conv, const Tensor& x, const Filter& w, int rank,
                        int* extent);
void pooling_output(const Pooling& pool, const Tensor& x, int rank, int* extent);

}  // namespace standin
