#include "runtime/capabilities.h"

#include <algorithm>

#include "core/defs/window.h"
#include "runtime/cudnn_objects.h"
#include "runtime/errata.h"
#include "runtime/features.h"

namespace dnnshim::impl {
namespace {

Capabilities common_capabilities(const CudnnLevel& level, const Problem& p) {
  Capabilities caps;
  // The graph API takes 64-bit sizes, but most of its engines index with 32 bits all the same.
  caps.max_elements = std::min<int64_t>(INT32_MAX, p.policy.split);
  caps.max_bytes = UINT32_MAX;
  // Many kernels fault on less than a whole vector, whatever alignment the graph API is told of.
  caps.alignment = kFullAlignment;
  caps.empty_tensors = caps.residual = false;
  caps.bf16 = level.offered >= since::kBfloat16 &&
              (level.architecture == 0 || level.architecture >= since::kBfloat16Gpu);
  caps.any_strides = false;
  caps.channel_slices = false;
  caps.any_extents = false;
  return caps;
}

void convolution(const CudnnLevel& level, const Problem& p, Capabilities& caps) {
  caps.f16 = level.offered >= since::kHalf3d || !is_3d(p);
  caps.groups = level.offered >= since::kGroups;
  caps.dilation = level.offered >= since::kDilation;
  caps.avoided = level.blocked.by_pass.at(static_cast<size_t>(p.pass));
}

void classic_convolution(const CudnnLevel& level, const Problem& p, Capabilities& caps) {
  convolution(level, p, caps);
  // Callers have always handed these calls slices of channels, at any element.
  if (p.has_exact_math() && has_packed_samples(p[kX], Format::channels_first) &&
      has_packed_samples(p[kY], Format::channels_first)) {
    caps.alignment = 1;
  }
  caps.channel_slices = true;
  caps.unequal_padding = false;
  caps.channels_last = level.offered >= since::kChannelsLastConv;
  caps.epilogue = caps.residual = level.offered >= since::kFusedResidual && fuses_residual(p);
  if (!caps.residual) return;
  caps.channel_slices = false;
  caps.alignment = kFullAlignment;
}

void classic_pooling(const CudnnLevel& level, const Problem& /*p*/, Capabilities& caps) {
  caps.dilation = caps.unequal_padding = false;
  caps.deterministic_max_pool = level.offered >= since::kDeterministicMaxPool;
}

void classic_batchnorm(const CudnnLevel& level, const Problem& /*p*/, Capabilities& caps) {
  caps.per_activation = caps.any_statistics = false;
  caps.inverse_deviation = level.loaded < since::kRunningVariance;
  caps.min_eps = level.offered >= since::kAnyEps ? 0 : kUsualEps;
}

void classic_bias(const CudnnLevel& /*level*/, const Problem& p, Capabilities& caps) {
  caps.bias_forward = false;
  if (p.pass == Pass::db) caps.bf16 = false;
}

// These kernels move single elements.
void classic_unaligned(const CudnnLevel& /*level*/, const Problem& /*p*/, Capabilities& caps) {
  caps.alignment = 1;
}

void classic_channels_first(const CudnnLevel& level, const Problem& p, Capabilities& caps) {
  classic_unaligned(level, p, caps);
  caps.channels_last = caps.bf16 = false;
}

void classic_reduce(const CudnnLevel& level, const Problem& p, Capabilities& caps) {
  classic_unaligned(level, p, caps);
  caps.bf16 = false;
}

// How the classic calls of an op differ from the rest.
constexpr struct {
  Op op;
  void (*adjust)(const CudnnLevel&, const Problem&, Capabilities&);
} kClassic[] = {{Op::conv, classic_convolution},
                {Op::avgpool, classic_pooling},
                {Op::maxpool, classic_pooling},
                {Op::batchnorm, classic_batchnorm},
                {Op::bias, classic_bias},
                {Op::activation, classic_unaligned},
                {Op::elementwise, classic_unaligned},
                {Op::reduce, classic_reduce},
                {Op::lrn, classic_channels_first},
                {Op::divnorm, classic_channels_first},
                {Op::affinegrid, classic_channels_first},
                {Op::gridsample, classic_channels_first}};

}  // namespace

void require_release(const CudnnLevel& level, int release, const char* what) {
  if (level.offered >= release) return;
  refuse(what, " needs cuDNN ", version_text(release), " or later on a GPU, and ",
         level.loaded >= release ? "DNNSHIM_MAX_VERSION holds it back"
                                 : cat("this is ", version_text(level.loaded)),
         "; DNNSHIM_CUDNN can name another, and the CPU has it too");
}

bool offers_classic(const CudnnLevel& level) { return level.loaded < since::kClassicUnknown; }
bool offers_graph(const CudnnLevel& level) { return level.offered >= since::kGraphApi; }
bool notes_are_complete(const CudnnLevel& level) {
  return level.offered >= since::kGraphCompleteNotes;
}

bool fuses_residual(const Problem& p) {
  const int64_t lanes = kFullAlignment / size_of(p.type());
  const auto fits = [&](Slot slot) {
    return p[slot].dims[1] % lanes == 0 && is_packed(p[slot], common_format(p));
  };
  return p.pass == Pass::fwd && p.scaling.beta != 0 && p.has(kBias) && !p.has_wide_bias() &&
         p.relu && (p.type() == Type::f16 || p.type() == Type::f32) && !is_3d(p) &&
         conv_of(p).groups == 1 && conv_of(p).dilation == Axes{1, 1, 1} && fits(kX) && fits(kY);
}

Capabilities classic_capabilities(const CudnnLevel& level, const Problem& p) {
  Capabilities caps = common_capabilities(level, p);
  caps.any_strides = p.op->moves_data();
  if (caps.any_strides) caps.alignment = 1;
  caps.channels_last = level.offered >= since::kChannelsLastOthers;
  caps.epilogue = false;
  if (const auto* row = row_for_op(kClassic, p)) row->adjust(level, p, caps);
  if (p.has_wide_result()) caps.f16 = caps.bf16 = false;
  apply_errata(Api::classic, level, p, caps);
  return caps;
}

Capabilities graph_capabilities(const CudnnLevel& level, const Problem& p) {
  Capabilities caps = common_capabilities(level, p);
  convolution(level, p, caps);
  caps.unequal_padding = level.offered >= since::kGraphUnequalPadding;
  // Alpha and beta are built into a graph.
  caps.scaling = !has_any(p.scaling);
  caps.epilogue =
      level.offered >= since::kGraphEpilogue && p.pass == Pass::fwd && p.scaling.is_default();
  if (p.has_wide_result()) caps.f16 = caps.bf16 = false;
  apply_errata(Api::graph, level, p, caps);
  return caps;
}

}  // namespace dnnshim::impl
