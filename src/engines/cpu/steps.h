// The ways to run a problem on the CPU. Each may refuse, and the context must outlive its steps.
#pragma once

#include "engines/cpu/threads.h"
#include "engines/engine.h"

namespace dnnshim::impl::host {

// What the steps of one context share.
struct Cpu {
  Threads threads;
  bool avx2;
  CpuSettings settings{};
  bool log = false;
};

class OneDnn;

// Packed float32 convolutions.
StepPtr make_onednn_conv(Cpu& cpu, const OneDnn& library, const Problem& problem);
// Convolution as matrix products, with any strides and types.
StepPtr make_gemm_conv(Cpu& cpu, const Problem& problem);

// oneDNN if it suits the problem, and then the matrix products.
std::vector<Candidate> conv_candidates(Cpu& cpu, const Problem& problem);

// Vectorised loops for float32 and float64. They give null for what they do not take.
StepPtr make_lrn(Cpu& cpu, const Problem& problem);
StepPtr make_pooling(Cpu& cpu, const Problem& problem);
enum class Pointwise { normalise, add_bias, relu, copy, fill };
template <Pointwise kWhich>
StepPtr make_pointwise(Cpu& cpu, const Problem& problem);
// For one of the plain kernels' per-channel reductions.
template <class Reduction>
StepPtr make_channel_sums(Cpu& cpu, const Problem& problem);

// What the table has for the op, fastest first. Each may refuse.
std::vector<Candidate> fast_candidates(Cpu& cpu, const Problem& problem);

std::unique_ptr<SequenceEngine> make_sequences(Cpu& cpu);

// The plain kernels, which take everything and need no workspace.
StepPtr make_plain_loop(Cpu& cpu, const Problem& problem);

}  // namespace dnnshim::impl::host
