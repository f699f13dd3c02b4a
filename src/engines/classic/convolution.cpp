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

// Transforms take many launches for each group, and FFT needs a wide window or a large batch to pay
// for its own. Timing them is most of what a quick search would cost.
bool is_long_shot(const Algorithm& algorithm, const Problem& p) {
  if (algorithm.transform == Transform::none) return false;
  const int64_t width = std::max(conv_of(p).size[1], conv_of(p).size[2]);
  const bool fft_pays = width >= 5 || (width > 1 && p[kX].dims[0] >= 16);
  return conv_of(p).groups > 4 || (algorithm.transform == Transform::fft && !fft_pays);
}

class ConvolutionStep : public Step {
 public:
  ConvolutionStep(std::shared_ptr<ClassicConvolution> calls, const Algorithm& algorithm,
                  const char* function)
      : calls_(std::move(calls)),
        algorithm_(algorithm),
        function_(function),
        bytes_(calls_->workspace(algorithm)) {}

  void fuse(const Cudnn& cudnn, const Problem& p) {
    bias_ = flat_tensor(cudnn, p[kBias], common_format(p));
    relu_ = make_activation(cudnn);
  }

  void run(const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) override {
    if (bias_)
      return calls_->run_fused(algorithm_, data, scalars.scaling, bias_.get(), relu_.get(),
                               workspace, bytes_, stream);
    calls_->run(algorithm_, data, scalars.scaling, workspace, bytes_, stream);
  }
  int64_t workspace() const override { return bytes_; }
  void describe(Summary& summary) const override {
    Summary::add(summary.engines, title(cat(function_, ", ", algorithm_.name)));
    summary.transforms |= algorithm_.transform != Transform::none;
    // cuDNN may keep a plan of its own with the descriptors.
    summary.owns_kernels = true;
  }

 private:
  std::shared_ptr<ClassicConvolution> calls_;
  const Algorithm& algorithm_;
  const char* function_;
  int64_t bytes_;
  Native bias_{nullptr, nullptr}, relu_{nullptr, nullptr};
};

}  // namespace

std::vector<Candidate> convolution(CudnnHandle& handle, const Problem& p) {
  const auto calls = std::make_shared<ClassicConvolution>(handle, p);
  const Capabilities caps = classic_capabilities(handle.level, p);
  const char* const function = p.has_epilogue()      ? "cudnnConvolutionBiasActivationForward"
                               : p.pass == Pass::fwd ? "cudnnConvolutionForward"
                               : p.pass == Pass::dx  ? "cudnnConvolutionBackwardData"
                                                     : "cudnnConvolutionBackwardFilter";
  std::vector<Candidate> candidates;
  auto order = asks_advice(p) ? calls->ranked(p.workspace_limit()) : calls->algorithms();
  // Where the heuristic picks FFT for a fused call, Winograd is faster still, if it takes the
  // window.
  if (p.has_epilogue() && !order.empty() && order[0]->transform == Transform::fft) {
    std::stable_partition(order.begin(), order.end(), [](const Algorithm* algorithm) {
      return algorithm->transform == Transform::nonfused_winograd;
    });
  }
  for (const Algorithm* algorithm : order) {
    if (!is_allowed(*algorithm, p, caps.avoided)) continue;
    candidates.emplace_back(algorithm->name, [=, &cudnn = handle.cudnn] {
      auto step = std::make_shared<ConvolutionStep>(calls, *algorithm, function);
      if (p.has_epilogue()) step->fuse(cudnn, p);
      return step;
    });
    candidates.back().last_resort = p.policy.quick && is_long_shot(*algorithm, p);
  }
  return candidates;
}

}  // namespace dnnshim::impl::classic
