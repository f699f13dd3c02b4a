// cuDNN's own batch norm calls, for the benchmark.
#include "core/checked.h"
#include "ops/selection.h"
#include "tool/direct_calls.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

// What the calls take besides the data's descriptors.
struct Extras {
  void* channels;
  void* mean;
  void* invstd;
};

// A caller still has the mean and the inverse deviation from the forward pass.
void save_statistics(DirectCalls& d, Extras& e) {
  const Problem& p = d.p;
  const Memory y(d.context.device(), p[kX].bytes());
  e.mean = d.allocate(p[kScale].bytes());
  e.invstd = d.allocate(p[kScale].bytes());
  d.cudnn.call(
      d.cudnn.BatchNormalizationForwardTraining, d.native(),
      batchnorm_of(p).per_activation ? dnn::BATCHNORM_PER_ACTIVATION : dnn::BATCHNORM_SPATIAL,
      d.unscaled.alpha.get(), d.unscaled.beta.get(), d.x, d.data[kX], d.x, y.data(), e.channels,
      d.data[kScale], d.data[kScale], 1.0, nullptr, nullptr, p.eps, e.mean, e.invstd);
}

void* given_or(void* given, void* saved) { return given != nullptr ? given : saved; }

void add_ex(DirectCalls& d, const Extras& e) {
  const Cudnn& c = d.cudnn;
  const Problem& p = d.p;
  static constexpr int kMode = dnn::BATCHNORM_SPATIAL_PERSISTENT;
  static constexpr int kOps = dnn::BATCHNORM_OPS_BN;
  void* const x = d.x;
  size_t bytes = 0;
  size_t reserve = 0;
  try {
    void* const native = d.native();
    c.call(c.GetBatchNormalizationTrainingExReserveSpaceSize, native, kMode, kOps, nullptr, x,
           &reserve);
    if (p.pass == Pass::train) {
      c.call(c.GetBatchNormalizationForwardTrainingExWorkspaceSize, native, kMode, kOps, x, nullptr,
             x, e.channels, nullptr, &bytes);
    } else {
      c.call(c.GetBatchNormalizationBackwardExWorkspaceSize, native, kMode, kOps, x, nullptr, x,
             nullptr, x, e.channels, nullptr, &bytes);
    }
  } catch (const Error& error) {
    if (!is_refusal(error)) throw;
    return;
  }
  bytes = round_up(static_cast<int64_t>(bytes), kMemoryAlignment);
  d.add(static_cast<int64_t>(bytes + reserve),
        [&d, &c, &p, e, x, bytes, reserve](void* native, const Pointers& t, char* space) {
          const void* const alpha = d.factors.alpha.get();
          const void* const beta = d.factors.beta.get();
          if (p.pass == Pass::train) {
            c.call(c.BatchNormalizationForwardTrainingEx, native, kMode, kOps, alpha, beta, x,
                   t[kX], nullptr, nullptr, x, t[kY], e.channels, t[kScale], t[kShift], p.momentum,
                   t[kRunningMean], t[kRunningVar], p.eps, t[kMean],
                   t[p.has(kVar) ? kVar : kInvStd], nullptr, space, bytes, space + bytes, reserve);
          } else {
            c.call(c.BatchNormalizationBackwardEx, native, kMode, kOps, alpha, beta, alpha, beta, x,
                   t[kX], nullptr, nullptr, x, t[kY], nullptr, nullptr, x, t[kDx], e.channels,
                   t[kScale], nullptr, t[kDScale], t[kDShift], p.eps, given_or(t[kMean], e.mean),
                   given_or(t[kInvStd], e.invstd), nullptr, space, bytes, space + bytes, reserve);
          }
          d.epilogue(native, t);
        });
}

}  // namespace

void add_direct_batchnorm(DirectCalls& d) {
  const Cudnn& c = d.cudnn;
  const Problem& p = d.p;
  if (!p.has(kScale) || batchnorm_of(p).batch_centre) return;
  Extras e{d.describe(kScale), nullptr, nullptr};
  if (p.pass == Pass::bwd) save_statistics(d, e);
  if (p.pass != Pass::infer && !batchnorm_of(p).per_activation) add_ex(d, e);
  for (const int mode :
       {dnn::BATCHNORM_PER_ACTIVATION, dnn::BATCHNORM_SPATIAL, dnn::BATCHNORM_SPATIAL_PERSISTENT}) {
    if (batchnorm_of(p).per_activation != (mode == dnn::BATCHNORM_PER_ACTIVATION)) continue;
    d.add(0, [&d, &c, &p, e, mode](void* native, const Pointers& t, char*) {
      const void* const alpha = d.factors.alpha.get();
      const void* const beta = d.factors.beta.get();
      if (p.pass == Pass::infer) {
        c.call(c.BatchNormalizationForwardInference, native, mode, alpha, beta, d.x, t[kX], d.y,
               t[kY], e.channels, t[kScale], t[kShift], t[kMean], t[kVar], p.eps);
      } else if (p.pass == Pass::train) {
        c.call(c.BatchNormalizationForwardTraining, native, mode, alpha, beta, d.x, t[kX], d.y,
               t[kY], e.channels, t[kScale], t[kShift], p.momentum, t[kRunningMean], t[kRunningVar],
               p.eps, t[kMean], t[p.has(kVar) ? kVar : kInvStd]);
      } else {
        c.call(c.BatchNormalizationBackward, native, mode, alpha, beta, alpha, beta, d.x, t[kX],
               d.y, t[kY], d.x, t[kDx], e.channels, t[kScale], t[kDScale], t[kDShift], p.eps,
               given_or(t[kMean], e.mean), given_or(t[kInvStd], e.invstd));
      }
      d.epilogue(native, t);
    });
  }
}

}  // namespace dnnshim::tool
