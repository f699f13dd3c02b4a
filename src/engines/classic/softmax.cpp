// cuDNN's softmax is over channels, which any axis of a packed tensor can be taken for.
#include "core/defs/softmax.h"

#include "engines/classic/classic.h"

namespace dnnshim::impl::classic {

StepPtr softmax(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  const bool forward = p.pass == Pass::fwd;
  const int algorithm = p.op == Op::logsoftmax ? dnn::SOFTMAX_LOG : dnn::SOFTMAX_ACCURATE;
  return make_step(
      title(forward ? "cudnnSoftmaxForward" : "cudnnSoftmaxBackward"), 0,
      [&handle, &cudnn, forward, algorithm, type = p.type(),
       all = flat_tensor(cudnn, around_softmax_axis(p), Format::channels_first)](
          const Pointers& data, const Scalars& scalars, char*, Stream stream) {
        const Factors s(scalars.scaling, type);
        void* const t = all.get();
        if (forward) {
          cudnn.call(cudnn.SoftmaxForward, handle.on(stream), algorithm, dnn::SOFTMAX_MODE_CHANNEL,
                     s.alpha.get(), t, data[kX], s.beta.get(), t, data[kY]);
        } else {
          cudnn.call(cudnn.SoftmaxBackward, handle.on(stream), algorithm, dnn::SOFTMAX_MODE_CHANNEL,
                     s.alpha.get(), t, data[kX], t, data[kY], s.beta.get(), t, data[kDx]);
        }
      });
}

}  // namespace dnnshim::impl::classic
