#include "runtime/cudnn_convolution.h"

#include <algorithm>

#include "core/checked.h"
#include "runtime/cudnn_windows.h"

namespace dnnshim::impl {
namespace {

// cudnnConvolution*AlgoPerf_t from cuDNN 7 on. It was half this size before 6, but only calls
// that arrived in 7 fill it here.
struct Performance {
  int algorithm;
  int status;
  float time;
  size_t memory;
  int rest[5];
};
static_assert(sizeof(Performance) == 48);

template <class T>
const T& of_pass(Pass pass, const T& forward, const T& data, const T& filter) {
  return pass == Pass::fwd ? forward : pass == Pass::dx ? data : filter;
}

Native describe(const Cudnn& cudnn, const Problem& p, Slot slot) {
  const Format format = common_format(p);
  const NativeShape shape = native_shape(p[slot], format, is_3d(p));
  return slot == kW ? make_filter(cudnn, p.type(), shape, format)
                    : make_tensor(cudnn, p.type(), shape);
}

}  // namespace

ClassicConvolution::ClassicConvolution(CudnnHandle& handle, const Problem& p)
    : handle_(handle),
      pass_(p.pass),
      type_(p.type()),
      x_(describe(handle.cudnn, p, kX)),
      w_(describe(handle.cudnn, p, kW)),
      y_(describe(handle.cudnn, p, kY)),
      convolution_(make_convolution(handle, p)) {
  using Order = std::array<Slot, 3>;
  slots_ = of_pass(pass_, Order{kX, kW, kY}, Order{kW, kY, kX}, Order{kX, kY, kW});
  for (int i = 0; i < 3; ++i) descriptors_[i] = slots_[i] == kX ? x() : slots_[i] == kW ? w() : y();
}

std::vector<int> ClassicConvolution::advice(int64_t workspace_limit) const {
  const Cudnn& c = handle_.cudnn;
  const auto [a, b, out] = descriptors_;
  const auto& ranking =
      of_pass(pass_, c.GetConvolutionForwardAlgorithm_v7, c.GetConvolutionBackwardDataAlgorithm_v7,
              c.GetConvolutionBackwardFilterAlgorithm_v7);
  if (!ranking) {
    static_assert(dnn::CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT ==
                  dnn::CONVOLUTION_BWD_DATA_SPECIFY_WORKSPACE_LIMIT);
    static_assert(dnn::CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT ==
                  dnn::CONVOLUTION_BWD_FILTER_SPECIFY_WORKSPACE_LIMIT);
    int number = 0;
    c.call(of_pass(pass_, c.GetConvolutionForwardAlgorithm, c.GetConvolutionBackwardDataAlgorithm,
                   c.GetConvolutionBackwardFilterAlgorithm),
           handle_.get(), a, b, convolution(), out, dnn::CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT,
           static_cast<size_t>(workspace_limit), &number);
    return {number};
  }
  constexpr int kMostResults = 32;
  Performance results[kMostResults] = {};
  int count = 0;
  c.call(ranking, handle_.get(), a, b, convolution(), out, kMostResults, &count, results);
  std::vector<int> numbers;
  for (int i = 0; i < std::min(count, kMostResults); ++i) {
    if (results[i].status == 0) numbers.push_back(results[i].algorithm);
  }
  return numbers;
}

std::vector<const Algorithm*> ClassicConvolution::algorithms() const {
  return algorithms_of(pass_, handle_.level.offered);
}

std::vector<const Algorithm*> ClassicConvolution::ranked(int64_t workspace_limit) const {
  std::vector<int> advised;
  try {
    advised = advice(workspace_limit);
  } catch (const Error& error) {
    // Without advice, the workspace query still says which algorithms can run.
    if (error.status() != Status::not_supported) throw;
  }
  std::vector<const Algorithm*> all = algorithms();
  const auto rank = [&](const Algorithm* algorithm) {
    return std::pair(std::find(advised.begin(), advised.end(), algorithm->number), algorithm);
  };
  std::sort(all.begin(), all.end(),
            [&](const Algorithm* a, const Algorithm* b) { return rank(a) < rank(b); });
  return all;
}

int64_t ClassicConvolution::workspace(const Algorithm& algorithm) const {
  // Asked here and not taken from the advice, which may assume another math type:
  // https://github.com/sony/nnabla-ext-cuda/pull/118
  const Cudnn& c = handle_.cudnn;
  const auto [a, b, out] = descriptors_;
  size_t bytes = 0;
  c.call(of_pass(pass_, c.GetConvolutionForwardWorkspaceSize,
                 c.GetConvolutionBackwardDataWorkspaceSize,
                 c.GetConvolutionBackwardFilterWorkspaceSize),
         handle_.get(), a, b, convolution(), out, algorithm.number, &bytes);
  return static_cast<int64_t>(std::min<size_t>(bytes, kMaxBytes));
}

void ClassicConvolution::run(const Algorithm& algorithm, const Pointers& data,
                             const Scaling& scaling, void* workspace, int64_t bytes,
                             Stream stream) const {
  const Cudnn& c = handle_.cudnn;
  const auto [a, b, out] = descriptors_;
  const Factors s(scaling, type_);
  c.call(
      of_pass(pass_, c.ConvolutionForward, c.ConvolutionBackwardData, c.ConvolutionBackwardFilter),
      handle_.on(stream), s.alpha.get(), a, data[slots_[0]], b, data[slots_[1]], convolution(),
      algorithm.number, workspace, static_cast<size_t>(bytes), s.beta.get(), out, data[slots_[2]]);
}

void ClassicConvolution::run_fused(const Algorithm& algorithm, const Pointers& data,
                                   const Scaling& scaling, void* bias, void* activation,
                                   void* workspace, int64_t bytes, Stream stream) const {
  const Cudnn& c = handle_.cudnn;
  const Factors s(scaling, type_);
  c.call(c.ConvolutionBiasActivationForward, handle_.on(stream), s.alpha.get(), x(), data[kX], w(),
         data[kW], convolution(), algorithm.number, workspace, static_cast<size_t>(bytes),
         s.beta.get(), y(), data[data[kZ] != nullptr ? kZ : kY], bias, data[kBias], activation, y(),
         data[kY]);
}

}  // namespace dnnshim::impl
