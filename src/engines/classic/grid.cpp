// The spatial transformer.
#include "engines/classic/classic.h"
#include "runtime/features.h"

namespace dnnshim::impl::classic {

Native make_transformer(const CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  require_release(handle.level, since::kSpatialTransformer, "the spatial transformer");
  if (!grid_of(p).align_corners) refuse("cuDNN always aligns the corners");
  const NativeShape y = native_shape(p[kY], Format::channels_first, false);
  Native made = create_native(cudnn, cudnn.CreateSpatialTransformerDescriptor,
                              cudnn.DestroySpatialTransformerDescriptor);
  cudnn.call(cudnn.SetSpatialTransformerNdDescriptor, made.get(), dnn::SAMPLER_BILINEAR,
             native_type(p.type()), y.rank, narrowed(y.dims.data(), y.rank).data());
  return made;
}

StepPtr affinegrid(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  if (!p.scaling.is_default()) refuse("cuDNN does not scale a grid");
  if (!grid_of(p).unit_at_start && (p[kY].dims[3] == 1 || p[kY].dims[4] == 1))
    refuse("cuDNN puts a lone row or column at -1");
  const bool forward = p.pass == Pass::fwd;
  const auto& call =
      forward ? cudnn.SpatialTfGridGeneratorForward : cudnn.SpatialTfGridGeneratorBackward;
  return make_step(title(call.name), 0,
                   [&handle, &cudnn, &call, forward, transformer = make_transformer(handle, p)](
                       const Pointers& data, const Scalars&, char*, Stream stream) {
                     cudnn.call(call, handle.on(stream), transformer.get(), data[forward ? kX : kY],
                                data[forward ? kY : kDx]);
                   });
}

StepPtr gridsample(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  return make_step(title("cudnnSpatialTfSamplerForward"), 0,
                   [&handle, &cudnn, type = p.type(), transformer = make_transformer(handle, p),
                    x = flat_tensor(cudnn, p[kX], Format::channels_first),
                    y = flat_tensor(cudnn, p[kY], Format::channels_first)](
                       const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     const Factors s(scalars.scaling, type);
                     cudnn.call(cudnn.SpatialTfSamplerForward, handle.on(stream), transformer.get(),
                                s.alpha.get(), x.get(), data[kX], data[kW], s.beta.get(), y.get(),
                                data[kY]);
                   });
}

}  // namespace dnnshim::impl::classic
