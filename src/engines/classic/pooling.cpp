#include "engines/classic/classic.h"
#include "runtime/cudnn_windows.h"

namespace dnnshim::impl::classic {
namespace {

int pooling_mode(const CudnnHandle& handle, const Problem& p) {
  const PoolParams& pool = pool_of(p);
  if (p.op == Op::avgpool) {
    return pool.count_pad ? dnn::POOLING_AVERAGE_COUNT_INCLUDE_PADDING
                          : dnn::POOLING_AVERAGE_COUNT_EXCLUDE_PADDING;
  }
  if (p.pass == Pass::fwd) return dnn::POOLING_MAX;
  if (classic_capabilities(handle.level, p).deterministic_max_pool) {
    return dnn::POOLING_MAX_DETERMINISTIC;
  }
  for (int i = 0; i < kMaxSpatial; ++i) {
    // https://github.com/microsoft/CNTK/issues/1690
    if (pool.size[i] > pool.stride[i] && (p.policy.deterministic || is_half(p.type()))) {
      refuse("this cuDNN adds up the gradients of overlapping windows in no fixed order");
    }
  }
  return dnn::POOLING_MAX;
}

}  // namespace

StepPtr pooling(CudnnHandle& handle, const Problem& p) {
  const Cudnn& cudnn = handle.cudnn;
  const Format format = common_format(p);
  Native pool = make_pooling(cudnn, p, pooling_mode(handle, p));
  Native x = make_tensor(cudnn, p.type(), native_shape(p.input(), format, is_3d(p)));
  Native y = make_tensor(cudnn, p.type(), native_shape(p[kY], format, is_3d(p)));
  const bool backward = p.pass == Pass::dx;
  // The maximum's gradient needs the true y. Callers pass stale ones, or dy, so we recompute it.
  const bool recompute = backward && p.op == Op::maxpool;
  return make_step(title(backward ? "cudnnPoolingBackward" : "cudnnPoolingForward"),
                   recompute ? p[kY].bytes() : 0,
                   [=, &handle, &cudnn, pool = std::move(pool), x = std::move(x), y = std::move(y),
                    type = p.type()](const Pointers& data, const Scalars& scalars, char* workspace,
                                     Stream stream) {
                     const Factors given(scalars.scaling, type);
                     const auto forward = [&](const Factors& s, void* out) {
                       cudnn.call(cudnn.PoolingForward, handle.on(stream), pool.get(),
                                  s.alpha.get(), x.get(), data[kX], s.beta.get(), y.get(), out);
                     };
                     if (!backward) return forward(given, data[kY]);
                     if (recompute) forward(Factors({}, type), workspace);
                     // An average reads neither x nor y, but older versions refuse null.
                     cudnn.call(cudnn.PoolingBackward, handle.on(stream), pool.get(),
                                given.alpha.get(), y.get(), recompute ? workspace : data[kY],
                                y.get(), data[kY], x.get(), recompute ? data[kX] : data[kDx],
                                given.beta.get(), x.get(), data[kDx]);
                   });
}

}  // namespace dnnshim::impl::classic
