#include "engines/classic/classic.h"
#include "runtime/features.h"

namespace dnnshim::impl::classic {

StepPtr activation_call(CudnnHandle& handle, const Problem& p, const ActivationParams& params) {
  const Cudnn& cudnn = handle.cudnn;
  const bool forward = p.pass == Pass::fwd;
  return make_step(
      title(forward ? "cudnnActivationForward" : "cudnnActivationBackward"), 0,
      [&handle, &cudnn, forward, type = p.type(), known = p.has(kZ) ? kZ : kX,
       all = flat_tensor(cudnn, p[kY], common_format(p)),
       activation = make_activation(cudnn, params)](const Pointers& data, const Scalars& scalars,
                                                    char*, Stream stream) {
        const Factors s(scalars.scaling, type);
        void* const t = all.get();
        if (forward) {
          cudnn.call(cudnn.ActivationForward ? cudnn.ActivationForward : cudnn.ActivationForward_v4,
                     handle.on(stream), activation.get(), s.alpha.get(), t, data[kX], s.beta.get(),
                     t, data[kY]);
        } else {
          // It wants both x and y, and reads one.
          cudnn.call(
              cudnn.ActivationBackward ? cudnn.ActivationBackward : cudnn.ActivationBackward_v4,
              handle.on(stream), activation.get(), s.alpha.get(), t, data[known], t, data[kY], t,
              data[known], s.beta.get(), t, data[kDx]);
        }
      });
}

StepPtr relu(CudnnHandle& handle, const Problem& p) {
  return activation_call(handle, p, {Nonlinearity::relu});
}

StepPtr activation(CudnnHandle& handle, const Problem& p) {
  using F = Nonlinearity;
  const F f = activation_of(p).function;
  if (f == F::identity || f == F::leaky || f == F::gelu) refuse("cuDNN lacks this activation");
  if (f == F::elu) refuse("cuDNN's ELU loses digits near 0");
  if (f == F::silu) require_release(handle.level, since::kSwish, "SiLU");
  if (p.pass == Pass::dx) {
    if (f == F::clipped) refuse("cuDNN takes the other slope at this activation's kink");
    if ((f == F::sigmoid || f == F::tanh) && !p.has(kZ)) refuse("cuDNN needs y for this gradient");
  }
  return activation_call(handle, p, activation_of(p));
}

}  // namespace dnnshim::impl::classic
