// From CTC's descriptors to a call. The wrappers and the drop-in both come through here.
#pragma once

#include "api/descriptors.h"
#include "ops/ctc.h"

struct dnnshimCTCLossStruct {
  dnnshimDataType_t compute_type = DNNSHIM_DATA_FLOAT;
  dnnshim::impl::CtcMeaning meaning = dnnshim::impl::CtcMeaning::probabilities;
  bool skips_unfit = false;
  int longest_label = 0;
  // These two are otherwise in the drop-in.
  dnnshim::impl::CtcMeaning plain_meaning = dnnshim::impl::CtcMeaning::probabilities;
  dnnshim::impl::CtcFaults faults = dnnshim::impl::CtcFaults::mended;
};

namespace dnnshim::impl {

// All but the labels and the addresses.
CtcCall ctc_call(dnnshimCTCLossDescriptor_t desc, int algorithm, dnnshimTensorDescriptor_t probs,
                 dnnshimTensorDescriptor_t gradients);
// Adds the addresses, and runs it.
void run_ctc(dnnshimHandle_t handle, dnnshimCTCLossDescriptor_t desc, CtcCall call,
             const void* probs, void* costs, void* gradients, void* workspace, size_t bytes);

}  // namespace dnnshim::impl
