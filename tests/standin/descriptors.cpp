#include "descriptors.h"

#include "layout.h"
#include "release.h"

namespace standin {
namespace {

bool outside(int value, int last) { return value < 0 || value > last; }

void check_type(int type) {
  const int last = since(8, 9) ? 14 : since(7, 6) ? 8 : since(6) ? 5 : kHalf;
  bad_param_if(outside(type, last), "this version has no such data type");
}

void copy_at_least(int least, int count, const int* from, int* to, const char* reason) {
  bad_param_if(from == nullptr, "an array is null");
  for (int i = 0; i < count; ++i) {
    bad_param_if(from[i] < least, reason);
    to[i] = from[i];
  }
}

void set_shape(Tensor& tensor, int type, int least_rank, int rank, const int* extent) {
  check_type(type);
  bad_param_if(rank < least_rank, "the rank is too low");
  unsupported_if(rank > kMaxRank, "the rank is above 8");
  tensor.type = type;
  tensor.rank = rank;
  copy_at_least(1, rank, extent, tensor.extent, "an extent is not positive");
}

void set_slide(Slide& slide, int axes, int least_pad, const int* pad, const int* stride) {
  slide.axes = axes;
  copy_at_least(least_pad, axes, pad, slide.pad, "a pad is negative");
  copy_at_least(1, axes, stride, slide.stride, "a stride is not positive");
}

void slide_output(const Slide& slide, const Tensor& x, const int* window, int* extent) {
  for (int i = 0; i < slide.axes; ++i) {
    const int64_t padded = x.extent[i + 2] + int64_t{2} * slide.pad[i];
    const int64_t reach = int64_t{window[i] - 1} * slide.dilation[i] + 1;
    bad_param_if(reach > padded, "the window is larger than the padded input");
    extent[i] = static_cast<int>((padded - reach) / slide.stride[i] + 1);
  }
}

}  // namespace

void set_tensor(Tensor& tensor, int type, int rank, const int* extent, const int* stride) {
  tensor.valid = false;
  set_shape(tensor, type, since(9) ? 2 : 3, rank, extent);
  // 7.6 and later are known to take a negative stride here. No computation takes one.
  copy_at_least(since(7, 6) ? INT32_MIN : 1, rank, stride, tensor.stride, "a stride is below 1");
  for (int i = 0; i < rank; ++i) {
    bad_param_if(stride[i] == 0 && (extent[i] > 1 || !since(8, 9)), "a stride is zero");
  }
  check_span(tensor);
  tensor.valid = true;
}

void set_filter(Filter& filter, int type, int format, int rank, const int* extent) {
  filter.valid = false;
  bad_param_if(outside(format, since(6) ? 2 : kChannelsLast), "this version has no such format");
  bad_param_if(type == kInt32 || type > kBfloat16, "no filter has this type");
  const bool vector_type = type == 5 || type == 7 || type == 8;
  bad_param_if(format > kChannelsLast && !vector_type, "the vector format needs a vector type");
  set_shape(filter, type, 3, rank, extent);
  filter.format = format;
  pack(filter, format);
  filter.valid = true;
}

void set_convolution(Convolution& conv, int axes, const int* pad, const int* stride,
                     const int* dilation, int mode, int compute_type) {
  conv.valid = false;
  bad_param_if(axes < 0, "the number of axes is negative");
  unsupported_if(axes > kMaxRank - 2, "there are too many axes");
  bad_param_if(outside(mode, kCrossCorrelation), "there is no such convolution mode");
  check_type(compute_type);
  bad_param_if(compute_type > kHalf && compute_type != kInt32, "nothing accumulates in this type");
  set_slide(conv, axes, 0, pad, stride);
  copy_at_least(1, axes, dilation, conv.dilation, "a dilation is not positive");
  for (int i = 0; i < axes; ++i) unsupported_if(dilation[i] > 1 && !since(6), "dilation needs 6");
  conv.mode = mode;
  conv.compute_type = compute_type;
  conv.valid = true;
}

void set_groups(Convolution& conv, int groups) {
  if (groups < 1) conv.valid = false;
  bad_param_if(groups < 1, "the group count is not positive");
  conv.groups = groups;
}

void set_math(Convolution& conv, int math) {
  const bool unknown = outside(math, since(8) ? kFmaMath : kTensorOpConversion);
  if (unknown) conv.valid = false;
  bad_param_if(unknown, "this version has no such math type");
  conv.math = math;
}

void set_pooling(Pooling& pool, int mode, int nan, int axes, const int* window, const int* pad,
                 const int* stride) {
  pool.valid = false;
  bad_param_if(axes < 1, "the number of axes is not positive");
  unsupported_if(axes > kMaxRank - 2, "there are too many axes");
  bad_param_if(outside(mode, since(6) ? kMaxDeterministic : kAverage),
               "this version has no such pooling mode");
  bad_param_if(outside(nan, kPropagateNan), "there is no such NaN option");
  // 7.6 and later are known to take a negative pad here. No computation takes one.
  set_slide(pool, axes, since(7, 6) ? INT32_MIN : 0, pad, stride);
  copy_at_least(1, axes, window, pool.window, "a window extent is not positive");
  for (int& dilation : pool.dilation) dilation = 1;
  pool.mode = mode;
  pool.nan = nan;
  pool.valid = true;
}

void set_activation(Activation& activation, int mode, int nan, double coefficient) {
  activation.valid = false;
  const int last = since(8, 2) ? 6 : since(7, 1) ? kIdentity : since(6) ? 4 : 3;
  bad_param_if(outside(mode, last), "this version has no such activation");
  bad_param_if(outside(nan, kPropagateNan), "there is no such NaN option");
  activation = {true, mode, nan, coefficient};
}

void convolution_output(const Convolution& conv, const Tensor& x, const Filter& w, int rank,
                        int* extent) {
  bad_param_if(rank != x.rank || rank != w.rank || rank != conv.axes + 2, "the ranks disagree");
  bad_param_if(x.extent[1] != int64_t{w.extent[1]} * conv.groups, "the channels disagree");
  slide_output(conv, x, w.extent + 2, extent + 2);
  extent[0] = x.extent[0];
  extent[1] = w.extent[0];
}

void pooling_output(const Pooling& pool, const Tensor& x, int rank, int* extent) {
  bad_param_if(rank != x.rank || rank != pool.axes + 2, "the ranks disagree");
  slide_output(pool, x, pool.window, extent + 2);
  extent[0] = x.extent[0];
  extent[1] = x.extent[1];
}

}  // namespace standin
