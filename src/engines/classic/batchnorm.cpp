#include "engines/classic/classic.h"

namespace dnnshim::impl::classic {
namespace {

// The persistent mode is faster but can overflow to wrong, finite values:
// https://github.com/PaddlePaddle/Paddle/pull/16243
constexpr int kMode = dnn::BATCHNORM_SPATIAL;

class BatchNorm : public Step {
 public:
  BatchNorm(CudnnHandle& handle, const Problem& p)
      : handle_(handle),
        data_(flat_tensor(handle.cudnn, p[kX], common_format(p))),
        channels_(flat_tensor(handle.cudnn, p[kScale], Format::channels_first)),
        pass_(p.pass),
        type_(p.type()),
        spread_(p.has(kVar) ? kVar : kInvStd) {}

  void run(const Pointers& t, const Scalars& scalars, char* /*workspace*/, Stream stream) override {
    const Cudnn& cudnn = handle_.cudnn;
    void* const native = handle_.on(stream);
    const Factors factors(scalars.scaling, type_), params(scalars.param_scaling, type_);
    const void* const alpha = factors.alpha.get();
    const void* const beta = factors.beta.get();
    void* const data = data_.get();
    if (pass_ == Pass::infer) {
      cudnn.call(cudnn.BatchNormalizationForwardInference, native, kMode, alpha, beta, data, t[kX],
                 data, t[kY], channels_.get(), t[kScale], t[kShift], t[kMean], t[spread_],
                 scalars.eps);
    } else if (pass_ == Pass::train) {
      cudnn.call(cudnn.BatchNormalizationForwardTraining, native, kMode, alpha, beta, data, t[kX],
                 data, t[kY], channels_.get(), t[kScale], t[kShift], scalars.momentum,
                 t[kRunningMean], t[kRunningVar], scalars.eps, t[kMean], t[kInvStd]);
    } else {
      cudnn.call(cudnn.BatchNormalizationBackward, native, kMode, alpha, beta, params.alpha.get(),
                 params.beta.get(), data, t[kX], data, t[kY], data, t[kDx], channels_.get(),
                 t[kScale], t[kDScale], t[kDShift], scalars.eps, t[kMean], t[kInvStd]);
    }
  }

  int64_t workspace() const override { return 0; }
  void describe(Summary& summary) const override {
    Summary::add(summary.engines,
                 title(pass_ == Pass::infer   ? "cudnnBatchNormalizationForwardInference"
                       : pass_ == Pass::train ? "cudnnBatchNormalizationForwardTraining"
                                              : "cudnnBatchNormalizationBackward"));
  }

 private:
  CudnnHandle& handle_;
  Native data_;
  Native channels_;
  Pass pass_;
  Type type_;
  Slot spread_;  // lowering hands cuDNN 4 an inverse deviation in place of the variance
};

}  // namespace

StepPtr batchnorm(CudnnHandle& handle, const Problem& p) {
  if (batchnorm_of(p).batch_centre) refuse("cuDNN centres x on the mean that it is given");
  if (batchnorm_of(p).frozen) refuse("cuDNN has no gradient of a frozen batch norm");
  const double least = classic_capabilities(handle.level, p).min_eps;
  if (p.eps < least) refuse("eps is 0 or close to it, and this cuDNN takes none under ", least);
  if (p.has(kRunningVar) && p[kX].count() == p[kX].dims[1]) {
    refuse("cuDNN's running variance is NaN for one value per channel");
  }
  return std::make_shared<BatchNorm>(handle, p);
}

}  // namespace dnnshim::impl::classic
