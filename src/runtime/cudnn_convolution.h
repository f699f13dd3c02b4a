// cuDNN's classic convolution calls, with one signature for every pass and version.
#pragma once

#include <vector>

#include "runtime/algorithms.h"
#include "runtime/cudnn_objects.h"

namespace dnnshim::impl {

// For a normalised problem that cuDNN takes as it is.
class ClassicConvolution {
 public:
  ClassicConvolution(CudnnHandle& handle, const Problem& problem);

  // All that the version offers for the pass.
  std::vector<const Algorithm*> algorithms() const;
  // The same, with those that cuDNN expects to be fastest first.
  std::vector<const Algorithm*> ranked(int64_t workspace_limit) const;
  // Refuses if the algorithm cannot run the problem.
  int64_t workspace(const Algorithm& algorithm) const;
  // Without the bias and the activation.
  void run(const Algorithm& algorithm, const Pointers& data, const Scaling& scaling,
           void* workspace, int64_t bytes, Stream stream) const;
  // With the bias and the activation. Beta scales z, or else y.
  void run_fused(const Algorithm& algorithm, const Pointers& data, const Scaling& scaling,
                 void* bias, void* activation, void* workspace, int64_t bytes, Stream stream) const;

  void* x() const { return x_.get(); }
  void* w() const { return w_.get(); }
  void* y() const { return y_.get(); }
  void* convolution() const { return convolution_.get(); }

 private:
  std::vector<int> advice(int64_t workspace_limit) const;

  CudnnHandle& handle_;
  Pass pass_;
  Type type_;
  Native x_, w_, y_, convolution_;
  // The three tensors in the order that this pass's calls take them: input, input, output.
  std::array<Slot, 3> slots_{};
  std::array<void*, 3> descriptors_{};
};

}  // namespace dnnshim::impl
