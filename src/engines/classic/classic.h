// What the classic engine's steps have in common. table.cpp lists them.
#pragma once

#include "engines/engine.h"
#include "runtime/cudnn_objects.h"

namespace dnnshim::impl::classic {

// cuDNN's advice takes longer than a quick timing of all the algorithms.
inline bool asks_advice(const Problem& p) { return !(p.policy.tune && p.policy.quick); }

struct Row {
  Op op;
  Pass pass;
  // Null if a rewrite always comes first.
  std::vector<Candidate> (*candidates)(CudnnHandle& handle, const Problem& problem);
  bool yields = false;  // to our own kernels
};
// Null if there is none.
const Row* row_of(const Problem& problem);

inline std::string title(std::string_view call) { return cat("cudnn_classic (", call, ")"); }

// A packed tensor as rank 4, which every version takes, for ops that treat all cells alike.
Native flat_tensor(const Cudnn& cudnn, const Layout& layout, Format format);
// The same with all of its axes.
inline Native whole_tensor(const Cudnn& cudnn, const Problem& p, int slot, bool three_d) {
  return make_tensor(cudnn, p[slot].type, native_shape(p[slot], common_format(p), three_d));
}

Native make_transformer(const CudnnHandle& handle, const Problem& problem);
// With cuDNN's own gradient at a kink.
StepPtr activation_call(CudnnHandle& handle, const Problem& problem,
                        const ActivationParams& params);

}  // namespace dnnshim::impl::classic
