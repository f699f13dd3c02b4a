// cuDNN's CTC calls with one signature.
#pragma once

#include "runtime/ctc_call.h"
#include "runtime/cudnn_objects.h"

namespace dnnshim::impl {

// Refuses what this cuDNN lacks, and names the release that has it.
void require_ctc(const CudnnLevel& level, const CtcCall& call);
bool has_ctc_meaning(const CudnnLevel& level, CtcMeaning meaning);
bool takes_device_labels(const CudnnLevel& level);

// For a call that cuDNN can take as it is.
class NativeCtc {
 public:
  NativeCtc(const Cudnn& cudnn, const CtcCall& call);

  size_t workspace(void* handle) const;
  void run(void* handle) const;

 private:
  const Cudnn& cudnn_;
  const CtcCall& call_;
  const int algorithm_;
  Native loss_, input_, gradient_;
};

}  // namespace dnnshim::impl
