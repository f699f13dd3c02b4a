#include "runtime/cudnn_windows.h"

#include "core/checked.h"
#include "runtime/features.h"

namespace dnnshim::impl {
namespace {

// The spatial axes that cuDNN sees: the last two, or all three.
struct SpatialAxes {
  explicit SpatialAxes(const Problem& p) : count(is_3d(p) ? 3 : 2) {
    // cuDNN adds these up in int.
    for (int i = 0; i < kMaxSpatial; ++i) {
      narrow(p.input().dims[2 + i] + 2 * window_of(p).pad_before[i] + window_of(p).stride[i] +
             window_of(p).reach(i));
    }
  }
  std::array<int, kMaxRank> of(const Axes& values) const {
    return narrowed(values.data() + kMaxSpatial - count, count);
  }
  int count;
};

void set_math(const CudnnHandle& handle, const Problem& p, void* convolution) {
  const bool may_round = is_half(p.type()) || (p.type() == Type::f32 && p.tf32);
  if (may_round && handle.level.offered >= since::kTensorCores) {
    handle.cudnn.call(handle.cudnn.SetConvolutionMathType, convolution, dnn::TENSOR_OP_MATH);
  } else if (p.type() == Type::f32 && handle.level.loaded >= since::kTf32ByDefault) {
    // https://github.com/pytorch/pytorch/issues/107514
    handle.cudnn.call(handle.cudnn.SetConvolutionMathType, convolution, dnn::FMA_MATH);
  }
}

}  // namespace

Native make_convolution(const CudnnHandle& handle, const Problem& p) {
  const WindowParams& window = window_of(p);
  const Cudnn& cudnn = handle.cudnn;
  Native convolution =
      create_native(cudnn, cudnn.CreateConvolutionDescriptor, cudnn.DestroyConvolutionDescriptor);
  const SpatialAxes axes(p);
  // Summing in half is inexact, and refused before Pascal:
  // https://github.com/pytorch/pytorch/issues/520
  cudnn.call(cudnn.SetConvolutionNdDescriptor, convolution.get(), axes.count,
             axes.of(window.pad_before).data(), axes.of(window.stride).data(),
             axes.of(window.dilation).data(),
             conv_of(p).flip ? dnn::CONVOLUTION : dnn::CROSS_CORRELATION,
             native_type(wide_type(p.type())));
  if (conv_of(p).groups > 1)
    cudnn.call(cudnn.SetConvolutionGroupCount, convolution.get(), narrow(conv_of(p).groups));
  set_math(handle, p, convolution.get());
  return convolution;
}

Native make_pooling(const Cudnn& cudnn, const Problem& p, int mode) {
  Native pooling =
      create_native(cudnn, cudnn.CreatePoolingDescriptor, cudnn.DestroyPoolingDescriptor);
  const SpatialAxes axes(p);
  const auto window = axes.of(window_of(p).size);
  const auto pad = axes.of(window_of(p).pad_before);
  const auto stride = axes.of(window_of(p).stride);
  const int nan = pool_of(p).skip_nan ? dnn::NOT_PROPAGATE_NAN : dnn::PROPAGATE_NAN;
  cudnn.call(cudnn.SetPoolingNdDescriptor_v4 ? cudnn.SetPoolingNdDescriptor_v4
                                             : cudnn.SetPoolingNdDescriptor,
             pooling.get(), mode, nan, axes.count, window.data(), pad.data(), stride.data());
  return pooling;
}

}  // namespace dnnshim::impl
