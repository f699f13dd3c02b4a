// The CTC calls that no wrapper takes as they are.
#include "api/ctc_request.h"
#include "dropin/wrapping.h"
#include "runtime/features.h"

using namespace dnnshim::dropin;

namespace {

dnnshimCTCLossDescriptor_t loss(void* descriptor) {
  return static_cast<dnnshimCTCLossDescriptor_t>(descriptor);
}

CtcCall on_host(void* descriptor, int algorithm, void* probs, void* gradients, const int* labels,
                const int* label_lengths, const int* input_lengths) {
  CtcCall call =
      ctc_call(loss(descriptor), algorithm, Wrapping::tensor(probs), Wrapping::tensor(gradients));
  call.labels = labels;
  call.label_lengths = label_lengths;
  call.input_lengths = input_lengths;
  return call;
}

}  // namespace

int ours_CreateCTCLossDescriptor(void** ctcLossDesc) {
  const int status = create_descriptor<dnnshimCTCLossStruct>(__func__, ctcLossDesc);
  if (status != 0) return status;
  dnnshimCTCLossStruct& own = *loss(*ctcLossDesc);
  own.faults = CtcFaults::kept;
  if (dialect() < since::kCtcModes) own.meaning = own.plain_meaning = CtcMeaning::through_softmax;
  return 0;
}

int ours_SetCTCLossDescriptor_v9(void* ctcLossDesc, int compType, int normMode, int ctcGradMode,
                                 int maxLabelLength) {
  return ours_SetCTCLossDescriptor_v8(ctcLossDesc, compType, normMode, ctcGradMode, maxLabelLength);
}

int ours_GetCTCLossDescriptor(void* ctcLossDesc, int* compType) {
  return ours_GetCTCLossDescriptor_v8(ctcLossDesc, compType, nullptr, nullptr, nullptr);
}

int ours_GetCTCLossDescriptorEx(void* ctcLossDesc, int* compType, int* normMode, int* gradMode) {
  return ours_GetCTCLossDescriptor_v8(ctcLossDesc, compType, normMode, gradMode, nullptr);
}

int ours_GetCTCLossDescriptor_v9(void* ctcLossDesc, int* compType, int* normMode, int* ctcGradMode,
                                 int* maxLabelLength) {
  return ours_GetCTCLossDescriptor_v8(ctcLossDesc, compType, normMode, ctcGradMode, maxLabelLength);
}

int ours_GetCTCLossWorkspaceSize(void* handle, void* probsDesc, void* gradientsDesc,
                                 const int* labels, const int* labelLengths,
                                 const int* inputLengths, int algo, void* ctcLossDesc,
                                 size_t* sizeInBytes) {
  return entry(__func__, [&] {
    const CtcCall call =
        on_host(ctcLossDesc, algo, probsDesc, gradientsDesc, labels, labelLengths, inputLengths);
    need(sizeInBytes, "sizeInBytes") = ctc_workspace(Lease(handle).context(), call);
  });
}

int ours_CTCLoss(void* handle, void* probsDesc, const void* probs, const int* hostLabels,
                 const int* hostLabelLengths, const int* hostInputLengths, void* costs,
                 void* gradientsDesc, void* gradients, int algo, void* ctcLossDesc, void* workspace,
                 size_t workSpaceSizeInBytes) {
  return entry(__func__, [&] {
    const CtcCall call = on_host(ctcLossDesc, algo, probsDesc, gradientsDesc, hostLabels,
                                 hostLabelLengths, hostInputLengths);
    run_ctc(Lease(handle), loss(ctcLossDesc), call, probs, costs, gradients, workspace,
            workSpaceSizeInBytes);
  });
}
