// Batch norm.
#include "dropin/descriptors.h"
#include "dropin/handle.h"
#include "runtime/features.h"

using namespace dnnshim::dropin;

namespace {

// cuDNN 4's running statistic is 1 / sqrt(epsilon + variance).
bool keeps_inverse_deviation() { return dialect() < since::kRunningVariance; }

// Room for one per-channel tensor, until the end of the call.
class SpareStatistic {
 public:
  SpareStatistic(Context& context, void* descriptor)
      : scope_(context.device()),
        loan_(context.borrow(span_bytes(tensor_of(computable(descriptor), "the statistics")))) {}
  void* data() const { return Workspace(loan_).data; }

 private:
  DeviceScope scope_;
  Loan loan_;
};

void blend(Context& context, void* descriptor, const void* from, void* to, Scaling scaling,
           Function function) {
  WrappedOp call(DNNSHIM_OP_COPY, DNNSHIM_PASS_FORWARD);
  call.set(DNNSHIM_X, computable(descriptor), from);
  call.set(DNNSHIM_Y, computable(descriptor), to);
  Request request = call.request(context.policy);
  request.problem.scaling = scaling;
  copy_of(request.problem).function = function;
  request.problem.eps = 0;
  context.run(request);
}

// For the Ex calls. Those that fuse an addition or an activation are passed on.
void no_workspace(void* handle, int operations, void* x, size_t* bytes) {
  need(bytes, "sizeInBytes") = 0;
  handle_of(handle);
  if (operations != 0) throw PassOn();
  computable(x);
}

}  // namespace

int ours_DeriveBNTensorDescriptor(void* derivedBnDesc, void* xDesc, int mode) {
  return entry(__func__, [&] {
    dnnshimTensorStruct x = shape_of<Tensor>(xDesc);
    if (as<Tensor>(xDesc).tensor.type == DNNSHIM_DATA_DOUBLE) x.tensor.type = DNNSHIM_DATA_DOUBLE;
    Tensor& derived = to_change<Tensor>(derivedBnDesc);
    check(dnnshimDeriveBNTensorDescriptor(&derived, &x, static_cast<dnnshimBatchNormMode_t>(mode)));
    derived.vectorised = false;
  });
}

int ours_BatchNormalizationForwardInference(void* handle, int mode, const void* alpha,
                                            const void* beta, void* xDesc, const void* x,
                                            void* yDesc, void* y, void* bnScaleBiasMeanVarDesc,
                                            const void* bnScale, const void* bnBias,
                                            const void* estimatedMean,
                                            const void* estimatedVariance, double epsilon) {
  return entry(__func__, [&] {
    Lease lease(handle);
    std::optional<SpareStatistic> spare;
    if (keeps_inverse_deviation()) {
      void* const with_epsilon = spare.emplace(lease.context(), bnScaleBiasMeanVarDesc).data();
      blend(lease.context(), bnScaleBiasMeanVarDesc, estimatedVariance, with_epsilon, {},
            Function::from_invstd);
      estimatedVariance = with_epsilon;
      epsilon = 0;
    }
    check(dnnshimBatchNormalizationForwardInference(
        lease, static_cast<dnnshimBatchNormMode_t>(mode), alpha, beta, computable(xDesc), x,
        computable(yDesc), y, computable(bnScaleBiasMeanVarDesc), bnScale, bnBias, estimatedMean,
        estimatedVariance, epsilon));
  });
}

int ours_BatchNormalizationForwardTraining(void* handle, int mode, const void* alpha,
                                           const void* beta, void* xDesc, const void* x,
                                           void* yDesc, void* y, void* bnScaleBiasMeanVarDesc,
                                           const void* bnScale, const void* bnBias,
                                           double exponentialAverageFactor, void* resultRunningMean,
                                           void* resultRunningVariance, double epsilon,
                                           void* resultSaveMean, void* resultSaveInvVariance) {
  return entry(__func__, [&] {
    void* const params = bnScaleBiasMeanVarDesc;
    const double factor = exponentialAverageFactor;
    const bool inverse = keeps_inverse_deviation() && resultRunningVariance != nullptr;
    Lease lease(handle);
    std::optional<SpareStatistic> spare;
    void* const invstd = inverse && resultSaveInvVariance == nullptr
                             ? spare.emplace(lease.context(), params).data()
                             : resultSaveInvVariance;
    check(dnnshimBatchNormalizationForwardTraining(
        lease, static_cast<dnnshimBatchNormMode_t>(mode), alpha, beta, computable(xDesc), x,
        computable(yDesc), y, computable(params), bnScale, bnBias, factor, resultRunningMean,
        inverse ? nullptr : resultRunningVariance, epsilon, resultSaveMean, invstd));
    if (inverse)
      blend(lease.context(), params, invstd, resultRunningVariance, {factor, 1 - factor},
            Function::identity);
  });
}

int ours_BatchNormalizationBackward(void* handle, int mode, const void* alphaDataDiff,
                                    const void* betaDataDiff, const void* alphaParamDiff,
                                    const void* betaParamDiff, void* xDesc, const void* x,
                                    void* dyDesc, const void* dy, void* dxDesc, void* dx,
                                    void* dBnScaleBiasDesc, const void* bnScale,
                                    void* dBnScaleResult, void* dBnBiasResult, double epsilon,
                                    const void* savedMean, const void* savedInvVariance) {
  return entry(__func__, [&] {
    check(dnnshimBatchNormalizationBackward(
        Lease(handle), static_cast<dnnshimBatchNormMode_t>(mode), alphaDataDiff, betaDataDiff,
        alphaParamDiff, betaParamDiff, computable(xDesc), x, computable(dyDesc), dy,
        computable(dxDesc), dx, computable(dBnScaleBiasDesc), bnScale, dBnScaleResult,
        dBnBiasResult, epsilon, savedMean, savedInvVariance));
  });
}

int ours_GetBatchNormalizationBackwardExWorkspaceSize(void* handle, int /*mode*/, int bnOps,
                                                      void* xDesc, void* /*yDesc*/,
                                                      void* /*dyDesc*/, void* /*dzDesc*/,
                                                      void* /*dxDesc*/, void* /*dBnScaleBiasDesc*/,
                                                      void* /*activationDesc*/,
                                                      size_t* sizeInBytes) {
  return entry(__func__, [&] { no_workspace(handle, bnOps, xDesc, sizeInBytes); });
}

int ours_GetBatchNormalizationForwardTrainingExWorkspaceSize(
    void* handle, int /*mode*/, int bnOps, void* xDesc, void* /*zDesc*/, void* /*yDesc*/,
    void* /*bnScaleBiasMeanVarDesc*/, void* /*activationDesc*/, size_t* sizeInBytes) {
  return entry(__func__, [&] { no_workspace(handle, bnOps, xDesc, sizeInBytes); });
}

int ours_GetBatchNormalizationTrainingExReserveSpaceSize(void* handle, int /*mode*/, int bnOps,
                                                         void* /*activationDesc*/, void* xDesc,
                                                         size_t* sizeInBytes) {
  return entry(__func__, [&] { no_workspace(handle, bnOps, xDesc, sizeInBytes); });
}

int ours_BatchNormalizationForwardTrainingEx(
    void* handle, int mode, int bnOps, const void* alpha, const void* beta, void* xDesc,
    const void* xData, void* /*zDesc*/, const void* /*zData*/, void* yDesc, void* yData,
    void* bnScaleBiasMeanVarDesc, const void* bnScale, const void* bnBias,
    double exponentialAverageFactor, void* resultRunningMean, void* resultRunningVariance,
    double epsilon, void* resultSaveMean, void* resultSaveInvVariance, void* /*activationDesc*/,
    void* /*workspace*/, size_t /*workSpaceSizeInBytes*/, void* /*reserveSpace*/,
    size_t /*reserveSpaceSizeInBytes*/) {
  if (bnOps != 0) return DNNSHIM_PASS_ON;
  return ours_BatchNormalizationForwardTraining(
      handle, mode, alpha, beta, xDesc, xData, yDesc, yData, bnScaleBiasMeanVarDesc, bnScale,
      bnBias, exponentialAverageFactor, resultRunningMean, resultRunningVariance, epsilon,
      resultSaveMean, resultSaveInvVariance);
}

int ours_BatchNormalizationBackwardEx(
    void* handle, int mode, int bnOps, const void* alphaDataDiff, const void* betaDataDiff,
    const void* alphaParamDiff, const void* betaParamDiff, void* xDesc, const void* xData,
    void* /*yDesc*/, const void* /*yData*/, void* dyDesc, const void* dyData, void* /*dzDesc*/,
    void* /*dzData*/, void* dxDesc, void* dxData, void* dBnScaleBiasDesc, const void* bnScaleData,
    const void* /*bnBiasData*/, void* dBnScaleData, void* dBnBiasData, double epsilon,
    const void* savedMean, const void* savedInvVariance, void* /*activationDesc*/,
    void* /*workSpace*/, size_t /*workSpaceSizeInBytes*/, void* /*reserveSpace*/,
    size_t /*reserveSpaceSizeInBytes*/) {
  if (bnOps != 0) return DNNSHIM_PASS_ON;
  return ours_BatchNormalizationBackward(handle, mode, alphaDataDiff, betaDataDiff, alphaParamDiff,
                                         betaParamDiff, xDesc, xData, dyDesc, dyData, dxDesc,
                                         dxData, dBnScaleBiasDesc, bnScaleData, dBnScaleData,
                                         dBnBiasData, epsilon, savedMean, savedInvVariance);
}
