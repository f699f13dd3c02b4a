// Bias, and the data movers of a build that has no kernels.
#include "engines/classic/classic.h"

namespace dnnshim::impl::classic {
namespace {

// Any positive strides. An axis with stride 0 gets extent 1, for cuDNN to broadcast.
Native strided_tensor(const Cudnn& cudnn, const Layout& layout, bool three_d) {
  NativeShape shape;
  for (int i = 0; i < kMaxRank; ++i) {
    if (layout.strides[i] < 0) refuse("cuDNN takes no negative strides");
    if (!three_d && i == 2) continue;
    shape.dims[shape.rank] = layout.strides[i] == 0 ? 1 : layout.dims[i];
    shape.strides[shape.rank++] = layout.strides[i];
  }
  // cuDNN judges a layout by all of its strides: https://github.com/pytorch/pytorch/issues/3512
  int64_t inner = 1;
  for (int i = shape.rank - 1; i >= 0; --i) {
    if (shape.dims[i] == 1) shape.strides[i] = std::min<int64_t>(inner, INT32_MAX);
    inner = std::max(inner, shape.dims[i] * shape.strides[i]);
  }
  return make_tensor(cudnn, layout.type, shape);
}

bool repeats_elements(const Layout& layout) {
  for (int i = 0; i < kMaxRank; ++i) {
    if (layout.dims[i] > 1 && layout.strides[i] == 0) return true;
  }
  return false;
}

}  // namespace

StepPtr bias_gradient(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  return make_step(
      title("cudnnConvolutionBackwardBias"), 0,
      [&handle, &cudnn, type = p.type(), dy = flat_tensor(cudnn, p[kY], common_format(p)),
       db = flat_tensor(cudnn, p[kBias], Format::channels_first)](
          const Pointers& data, const Scalars& scalars, char*, Stream stream) {
        const Factors s(scalars.scaling, type);
        cudnn.call(cudnn.ConvolutionBackwardBias, handle.on(stream), s.alpha.get(), dy.get(),
                   data[kY], s.beta.get(), db.get(), data[kBias]);
      });
}

StepPtr copy(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  if (p[kX].type != p[kY].type || copy_of(p).function != Function::identity) {
    refuse("cuDNN's tensor calls do not convert values");
  }
  const auto& call = repeats_elements(p[kX]) ? cudnn.AddTensor : cudnn.TransformTensor;
  return make_step(
      title(call.name), 0,
      [&handle, &cudnn, &call, type = p.type(), x = strided_tensor(cudnn, p[kX], has_depth(p)),
       y = strided_tensor(cudnn, p[kY], has_depth(p))](const Pointers& data, const Scalars& scalars,
                                                       char*, Stream stream) {
        const Factors s(scalars.scaling, type);
        const double factor = scalars.scaling.alpha + scalars.scaling.beta;
        if (data[kX] != data[kY]) {
          cudnn.call(call, handle.on(stream), s.alpha.get(), x.get(), data[kX], s.beta.get(),
                     y.get(), data[kY]);
        } else if (factor != 1) {  // cuDNN does not transform in place
          cudnn.call(cudnn.ScaleTensor, handle.on(stream), y.get(), data[kY],
                     Scalar(factor, type).get());
        }
      });
}

StepPtr fill(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  const bool scales = p.scaling.beta != 0;
  if (scales && p.scaling.alpha != 0) refuse("cuDNN cannot add a constant");
  // Zero has the same bits in every type.
  if (p.scaling.alpha != 0 && is_half(p.type()))
    refuse("cuDNN is given only zero to fill halves with");

  const auto& call = scales ? cudnn.ScaleTensor : cudnn.SetTensor;
  return make_step(title(call.name), 0,
                   [&handle, &cudnn, &call, scales, type = p.type(),
                    y = strided_tensor(cudnn, p[kY], has_depth(p))](
                       const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     const Scalar value(scales ? scalars.scaling.beta : scalars.scaling.alpha,
                                        type);
                     cudnn.call(call, handle.on(stream), y.get(), data[kY], value.get());
                   });
}

}  // namespace dnnshim::impl::classic
