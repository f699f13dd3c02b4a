#include "engines/classic/classic.h"
#include "runtime/cudnn_convolution.h"

namespace dnnshim::impl::classic {
namespace {

bool is_allowed(const Algorithm& algorithm, const Problem& p, const Avoided& avoided) {
  if (avoided.algorithms[algorithm.number]) return false;
  // The algorithms that vary between runs add up in the output, and so in its precision.
  if (!algorithm.deterministic) return !p.policy.deterministic && !is_half(p.type());
  switch (algorithm.transform) {
    case Transform::fft: return !avoided.fft;
    case Transform::winograd: return !avoided.winograd;
    // Past 3x3, its tiles are so large that float32 keeps three digits.
    case Transform::nonfused_winograd: return !avoided.winograd && conv_of(p).size == Axes{1, 3, 3};
    case Transform::none: break;
  }
  return true;
}

}  // namespace

std::vector<Candidate> convolution(CudnnHandle& handle, const Problem& p) {
  const auto calls = std::make_shared<ClassicConvolution>(handle, p);
  const Capabilities caps = classic_capabilities(handle.level, p);
  const char* const function = p.pass == Pass::fwd  ? "cudnnConvolutionForward"
                               : p.pass == Pass::dx ? "cudnnConvolutionBackwardData"
                                                    : "cudnnConvolutionBackwardFilter";
  std::vector<Candidate> candidates;
  for (const Algorithm* algorithm :
       asks_advice(p) ? calls->ranked(p.workspace_limit()) : calls->algorithms()) {
    if (!is_allowed(*algorithm, p, caps.avoided)) continue;
    candidates.push_back(
        {algorithm->name, [=] {
           const int64_t bytes = calls->workspace(*algorithm);
           return make_step(
               title(cat(function, ", ", algorithm->name)), bytes,
               [=](const Pointers& data, const Scalars& scalars, char* workspace, Stream on) {
                 calls->run(*algorithm, data, scalars.scaling, workspace, bytes, on);
               },
               algorithm->transform != Transform::none);
         }});
  }
  return candidates;
}

}  // namespace dnnshim::impl::classic
