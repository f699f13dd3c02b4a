#include "runtime/cudnn_ctc.h"

#include "runtime/features.h"

namespace dnnshim::impl {
namespace {

Native describe(const Cudnn& cudnn, const Layout& layout) {
  if (!layout.present()) return {nullptr, nullptr};
  return make_tensor(cudnn, layout.type, {layout.rank, layout.dims, layout.strides});
}

}  // namespace

void require_ctc(const CudnnLevel& level, const CtcCall& call) {
  if (is_half(call.input.type))
    refuse("no cuDNN has CTC loss in ", name_of(call.input.type), "; convert to float");
  if (call.input.type == Type::f64) require_release(level, since::kCtcDouble, "CTC loss in double");
  if (call.meaning == CtcMeaning::probabilities && call.gradient.present())
    require_release(level, since::kCtcModes, "CTC's gradient with respect to probabilities");
  require_release(level, since::kCtc, "CTC loss");
}

bool has_ctc_meaning(const CudnnLevel& level, CtcMeaning meaning) {
  return (meaning == CtcMeaning::through_softmax) == (level.loaded < since::kCtcModes);
}

bool takes_device_labels(const CudnnLevel& level) { return level.offered >= since::kGraphApi; }

NativeCtc::NativeCtc(const Cudnn& cudnn, const CtcCall& call)
    : cudnn_(cudnn),
      call_(call),
      algorithm_(call.deterministic ? dnn::CTC_LOSS_ALGO_DETERMINISTIC
                                    : dnn::CTC_LOSS_ALGO_NON_DETERMINISTIC),
      loss_(create_native(cudnn, cudnn.CreateCTCLossDescriptor, cudnn.DestroyCTCLossDescriptor)),
      input_(describe(cudnn, call.input)),
      gradient_(describe(cudnn, call.gradient)) {
  const int type = native_type(call.input.type);
  const int normalisation = call.meaning == CtcMeaning::activations
                                ? dnn::LOSS_NORMALIZATION_SOFTMAX
                                : dnn::LOSS_NORMALIZATION_NONE;
  const int unfit = call.skips_unfit ? 1 : 0;
  if (call.labels_on_device) {
    cudnn.call(cudnn.SetCTCLossDescriptor_v8, loss_.get(), type, normalisation, unfit,
               call.longest_label);
  } else if (cudnn.version() >= since::kCtcModes) {
    cudnn.call(cudnn.SetCTCLossDescriptorEx, loss_.get(), type, normalisation, unfit);
  } else {
    cudnn.call(cudnn.SetCTCLossDescriptor, loss_.get(), type);
  }
}

size_t NativeCtc::workspace(void* handle) const {
  size_t bytes = 0;
  if (call_.labels_on_device) {
    cudnn_.call(cudnn_.GetCTCLossWorkspaceSize_v8, handle, algorithm_, loss_.get(), input_.get(),
                gradient_.get(), &bytes);
  } else {
    cudnn_.call(cudnn_.GetCTCLossWorkspaceSize, handle, input_.get(), gradient_.get(), call_.labels,
                call_.label_lengths, call_.input_lengths, algorithm_, loss_.get(), &bytes);
  }
  return bytes;
}

void NativeCtc::run(void* handle) const {
  const CtcCall& c = call_;
  if (c.labels_on_device) {
    return cudnn_.call(cudnn_.CTCLoss_v8, handle, algorithm_, loss_.get(), input_.get(),
                       c.input_data, c.labels, c.label_lengths, c.input_lengths, c.costs,
                       gradient_.get(), c.gradient_data, c.workspace_bytes, c.workspace);
  }
  const auto on_host = [&](const auto& function) {
    cudnn_.call(function, handle, input_.get(), c.input_data, c.labels, c.label_lengths,
                c.input_lengths, c.costs, gradient_.get(), c.gradient_data, algorithm_, loss_.get(),
                c.workspace, c.workspace_bytes);
  };
  cudnn_.CTCLoss ? on_host(cudnn_.CTCLoss) : on_host(cudnn_.CTCLoss_7);
}

}  // namespace dnnshim::impl
