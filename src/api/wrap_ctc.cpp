// The wrappers for CTC loss.
#include "api/ctc_request.h"
#include "api/rnn_descriptors.h"
#include "core/checked.h"

namespace dnnshim::impl {
namespace {

Layout layout_of(dnnshimTensorDescriptor_t desc, const char* name) {
  const dnnshimTensor_t& tensor = need(desc, name).tensor;
  const auto is_one = [](int64_t extent) { return extent == 1; };
  if (tensor.rank < 3 || !std::all_of(tensor.dims + 3, tensor.dims + tensor.rank, is_one) ||
      *std::min_element(tensor.dims, tensor.dims + 3) < 1) {
    reject(name,
           tensor.rank == 0 ? " has not been set"
                            : cat(" is ", extents_text(tensor.dims, tensor.rank)),
           "; it must be steps x samples x classes, each at least 1");
  }
  Layout layout;
  layout.type = type_from(tensor.type);
  layout.rank = 3;
  std::copy_n(tensor.dims, 3, layout.dims.begin());
  std::copy_n(tensor.strides, 3, layout.strides.begin());
  return layout;
}

// The wrappers' 64-bit labels, as cuDNN's.
class HostLabels {
 public:
  HostLabels(CtcCall& call, const int64_t* labels, const int64_t* label_lengths,
             const int64_t* input_lengths) {
    call.label_lengths = take(label_lengths, call.batch(), "labelLengths");
    call.input_lengths = take(input_lengths, call.batch(), "inputLengths");
    int64_t total = 0;
    for (int64_t i = 0; i < call.batch(); ++i) total += std::max(call.label_lengths[i], 0);
    call.labels = take(labels, total, "labels");
  }

 private:
  const int32_t* take(const int64_t* values, int64_t count, const char* name) {
    if (count > 0) need(values, name);
    std::vector<int32_t>& own = arrays_.emplace_back(count + 1);
    for (int64_t i = 0; i < count; ++i) {
      if (values[i] < INT_MIN || values[i] > INT_MAX)
        reject(name, "[", i, "] is ", values[i], "; the most is ", INT_MAX);
      own[i] = static_cast<int32_t>(values[i]);
    }
    return own.data();
  }

  std::list<std::vector<int32_t>> arrays_;
};

void set(dnnshimCTCLossDescriptor_t desc, dnnshimDataType_t type, int normalisation, int gradient,
         int64_t longest_label) {
  dnnshimCTCLossStruct made = need(desc, "ctcLossDesc");
  made.compute_type = public_type(type_from(type));
  made.meaning = checked_choice("normMode", normalisation, DNNSHIM_LOSS_NORMALIZATION_SOFTMAX) != 0
                     ? CtcMeaning::activations
                     : CtcMeaning::probabilities;
  made.skips_unfit = checked_choice("gradMode", gradient, 1) != 0;
  if (longest_label < 0) reject("maxLabelLength is ", longest_label, "; it must not be negative");
  made.longest_label = narrow(longest_label);
  *desc = made;
}

}  // namespace

CtcCall ctc_call(dnnshimCTCLossDescriptor_t desc, int algorithm, dnnshimTensorDescriptor_t probs,
                 dnnshimTensorDescriptor_t gradients) {
  CtcCall call;
  call.meaning = need(desc, "ctcLossDesc").meaning;
  call.skips_unfit = desc->skips_unfit;
  call.longest_label = desc->longest_label;
  call.deterministic =
      checked_choice("algo", algorithm, DNNSHIM_CTC_LOSS_ALGO_NON_DETERMINISTIC) == 0;
  call.input = layout_of(probs, "probsDesc");
  if (gradients == nullptr) return call;
  call.gradient = layout_of(gradients, "gradientsDesc");
  if (call.gradient.dims != call.input.dims || call.gradient.type != call.input.type) {
    reject("gradientsDesc is ", shape_text(call.gradient), " in ", name_of(call.gradient.type),
           ", and must be like probsDesc: ", shape_text(call.input), " in ",
           name_of(call.input.type));
  }
  if (may_overlap_itself(call.gradient)) reject("gradientsDesc has strides that overlap");
  return call;
}

void run_ctc(dnnshimHandle_t handle, dnnshimCTCLossDescriptor_t desc, CtcCall call,
             const void* probs, void* costs, void* gradients, void* workspace, size_t bytes) {
  if (gradients != nullptr && !call.gradient.present()) reject("gradientsDesc is null");
  if (gradients == nullptr) call.gradient = Layout();
  call.input_data = probs;
  call.costs = costs;
  call.gradient_data = gradients;
  call.workspace = workspace;
  call.workspace_bytes = bytes;
  run_ctc(context_of(handle), call, desc->faults);
}

}  // namespace dnnshim::impl

using namespace dnnshim::impl;

dnnshimStatus_t dnnshimCreateCTCLossDescriptor(dnnshimCTCLossDescriptor_t* ctcLossDesc) {
  return create(__func__, ctcLossDesc);
}

dnnshimStatus_t dnnshimDestroyCTCLossDescriptor(dnnshimCTCLossDescriptor_t ctcLossDesc) {
  return destroy(ctcLossDesc);
}

dnnshimStatus_t dnnshimSetCTCLossDescriptor(dnnshimCTCLossDescriptor_t ctcLossDesc,
                                            dnnshimDataType_t compType) {
  return guarded(__func__, [&] {
    set(ctcLossDesc, compType, 0, 0, 0);
    ctcLossDesc->meaning = ctcLossDesc->plain_meaning;
  });
}

dnnshimStatus_t dnnshimSetCTCLossDescriptorEx(dnnshimCTCLossDescriptor_t ctcLossDesc,
                                              dnnshimDataType_t compType,
                                              dnnshimLossNormalizationMode_t normMode,
                                              dnnshimNanPropagation_t gradMode) {
  return guarded(__func__, [&] { set(ctcLossDesc, compType, normMode, gradMode, 0); });
}

dnnshimStatus_t dnnshimSetCTCLossDescriptor_v8(dnnshimCTCLossDescriptor_t ctcLossDesc,
                                               dnnshimDataType_t compType,
                                               dnnshimLossNormalizationMode_t normMode,
                                               dnnshimNanPropagation_t gradMode,
                                               int64_t maxLabelLength) {
  return guarded(__func__, [&] { set(ctcLossDesc, compType, normMode, gradMode, maxLabelLength); });
}

dnnshimStatus_t dnnshimGetCTCLossDescriptor_v8(dnnshimCTCLossDescriptor_t ctcLossDesc,
                                               dnnshimDataType_t* compType,
                                               dnnshimLossNormalizationMode_t* normMode,
                                               dnnshimNanPropagation_t* gradMode,
                                               int64_t* maxLabelLength) {
  return guarded(__func__, [&] {
    const dnnshimCTCLossStruct& own = need(ctcLossDesc, "ctcLossDesc");
    give(compType, own.compute_type);
    give(normMode, own.meaning == CtcMeaning::activations ? DNNSHIM_LOSS_NORMALIZATION_SOFTMAX
                                                          : DNNSHIM_LOSS_NORMALIZATION_NONE);
    give(gradMode, own.skips_unfit ? DNNSHIM_PROPAGATE_NAN : DNNSHIM_NOT_PROPAGATE_NAN);
    give(maxLabelLength, own.longest_label);
  });
}

dnnshimStatus_t dnnshimGetCTCLossWorkspaceSize(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t probsDesc,
    dnnshimTensorDescriptor_t gradientsDesc, const int64_t* labels, const int64_t* labelLengths,
    const int64_t* inputLengths, dnnshimCTCLossAlgo_t algo, dnnshimCTCLossDescriptor_t ctcLossDesc,
    size_t* bytes) {
  return guarded(__func__, [&] {
    CtcCall call = ctc_call(ctcLossDesc, algo, probsDesc, gradientsDesc);
    const HostLabels narrowed(call, labels, labelLengths, inputLengths);
    need(bytes, "the place for the size") = ctc_workspace(context_of(handle), call);
  });
}

dnnshimStatus_t dnnshimCTCLoss(dnnshimHandle_t handle, dnnshimTensorDescriptor_t probsDesc,
                               const void* probs, const int64_t* labels,
                               const int64_t* labelLengths, const int64_t* inputLengths,
                               void* costs, dnnshimTensorDescriptor_t gradientsDesc,
                               void* gradients, dnnshimCTCLossAlgo_t algo,
                               dnnshimCTCLossDescriptor_t ctcLossDesc, void* workspace,
                               size_t workspaceSize) {
  return guarded(__func__, [&] {
    CtcCall call = ctc_call(ctcLossDesc, algo, probsDesc, gradientsDesc);
    const HostLabels narrowed(call, labels, labelLengths, inputLengths);
    run_ctc(handle, ctcLossDesc, call, probs, costs, gradients, workspace, workspaceSize);
  });
}

dnnshimStatus_t dnnshimGetCTCLossWorkspaceSize_v8(dnnshimHandle_t handle, dnnshimCTCLossAlgo_t algo,
                                                  dnnshimCTCLossDescriptor_t ctcLossDesc,
                                                  dnnshimTensorDescriptor_t probsDesc,
                                                  dnnshimTensorDescriptor_t gradientsDesc,
                                                  size_t* bytes) {
  return guarded(__func__, [&] {
    CtcCall call = ctc_call(ctcLossDesc, algo, probsDesc, gradientsDesc);
    call.labels_on_device = true;
    need(bytes, "the place for the size") = ctc_workspace(context_of(handle), call);
  });
}

dnnshimStatus_t dnnshimCTCLoss_v8(dnnshimHandle_t handle, dnnshimCTCLossAlgo_t algo,
                                  dnnshimCTCLossDescriptor_t ctcLossDesc,
                                  dnnshimTensorDescriptor_t probsDesc, const void* probs,
                                  const int32_t* labels, const int32_t* labelLengths,
                                  const int32_t* inputLengths, void* costs,
                                  dnnshimTensorDescriptor_t gradientsDesc, void* gradients,
                                  size_t workspaceSize, void* workspace) {
  return guarded(__func__, [&] {
    CtcCall call = ctc_call(ctcLossDesc, algo, probsDesc, gradientsDesc);
    call.labels_on_device = true;
    call.labels = labels;
    call.label_lengths = labelLengths;
    call.input_lengths = inputLengths;
    run_ctc(handle, ctcLossDesc, call, probs, costs, gradients, workspace, workspaceSize);
  });
}
