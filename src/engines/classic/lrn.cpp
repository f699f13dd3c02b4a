// Local response and divisive normalisation.
#include "core/checked.h"
#include "engines/classic/classic.h"
#include "runtime/features.h"

namespace dnnshim::impl::classic {
namespace {

Native make_lrn(const Cudnn& cudnn, const LrnParams& own, int64_t size) {
  if (size > 16 || own.k < 1e-5 || own.power < 0.01)
    refuse("cuDNN takes a window up to 16, k from 1e-5 and a power from 0.01");
  if (size % 2 == 0 && !own.flip) refuse("cuDNN's even windows reach further ahead than behind");
  Native lrn = create_native(cudnn, cudnn.CreateLRNDescriptor, cudnn.DestroyLRNDescriptor);
  cudnn.call(cudnn.SetLRNDescriptor, lrn.get(), static_cast<unsigned>(size), own.scale, own.power,
             own.k);
  return lrn;
}

}  // namespace

StepPtr lrn(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  const bool forward = p.pass == Pass::fwd;
  // Networks have a scale near 1e-4, at which the loss does not show.
  if (!forward && !is_half(p.type()) && lrn_of(p).scale > 1e-3 * lrn_of(p).k)
    refuse("cuDNN's gradient loses digits at so large a scale");
  const bool needs_y = !forward && handle.level.offered < since::kLrnIgnoresOutput;
  return make_step(
      title(forward ? "cudnnLRNCrossChannelForward" : "cudnnLRNCrossChannelBackward"),
      needs_y ? p[kY].bytes() : 0,
      [&handle, &cudnn, forward, needs_y, type = p.type(),
       all = flat_tensor(cudnn, p[kY], Format::channels_first),
       window = make_lrn(cudnn, lrn_of(p), lrn_of(p).size[1])](
          const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
        const Factors s(scalars.scaling, type), first(forward ? scalars.scaling : Scaling(), type);
        void* const t = all.get();
        void* const y = forward ? data[kY] : needs_y ? workspace : data[kX];
        if (forward || needs_y) {
          cudnn.call(cudnn.LRNCrossChannelForward, handle.on(stream), window.get(),
                     dnn::LRN_CROSS_CHANNEL_DIM1, first.alpha.get(), t, data[kX], first.beta.get(),
                     t, y);
        }
        if (forward) return;
        cudnn.call(cudnn.LRNCrossChannelBackward, handle.on(stream), window.get(),
                   dnn::LRN_CROSS_CHANNEL_DIM1, s.alpha.get(), t, y, t, data[kY], t, data[kX],
                   s.beta.get(), t, data[kDx]);
      });
}

StepPtr divnorm(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  const bool forward = p.pass == Pass::fwd;
  const auto& size = lrn_of(p).size;
  const bool three_d = has_depth(p) || size[2] > 1;
  if (size[3] != size[4] || (three_d && size[2] != size[4]))
    refuse("cuDNN's windows have equal sides");
  if (p.has(kZ) && !p.scaling.is_default()) refuse("with means, cuDNN scales its result wrongly");
  if (!forward && size[4] % 2 == 0) refuse("cuDNN's gradient is wrong for even windows");
  if (!forward && p.has(kZ) != p.has(kDz)) refuse("cuDNN gives the gradient of any means");
  const int64_t temporary = round_up(p[kY].bytes(), kMemoryAlignment);
  return make_step(
      title(forward ? "cudnnDivisiveNormalizationForward" : "cudnnDivisiveNormalizationBackward"),
      2 * temporary,
      [&handle, &cudnn, forward, temporary, type = p.type(),
       all = whole_tensor(cudnn, p, kY, three_d), window = make_lrn(cudnn, lrn_of(p), size[4])](
          const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
        const Factors s(scalars.scaling, type);
        void* const t = all.get();
        if (forward) {
          cudnn.call(cudnn.DivisiveNormalizationForward, handle.on(stream), window.get(),
                     dnn::DIVNORM_PRECOMPUTED_MEANS, s.alpha.get(), t, data[kX], data[kZ],
                     workspace, workspace + temporary, s.beta.get(), t, data[kY]);
        } else {
          cudnn.call(cudnn.DivisiveNormalizationBackward, handle.on(stream), window.get(),
                     dnn::DIVNORM_PRECOMPUTED_MEANS, s.alpha.get(), t, data[kX], data[kZ], data[kY],
                     workspace, workspace + temporary, s.beta.get(), t, data[kDx], data[kDz]);
        }
      });
}

}  // namespace dnnshim::impl::classic
