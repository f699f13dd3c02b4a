#include "runtime/errata.h"

#include <algorithm>

#include "core/defs/window.h"
#include "runtime/cudnn_library.h"

namespace dnnshim::impl {
namespace {

constexpr int kFirst = make_version(4);
constexpr int kOpen = kNoCeiling;
constexpr const char* kTensorFlowRules = "https://github.com/openxla/xla, in cuda_dnn.cc";

void lower(int64_t& limit, int64_t value) { limit = std::min(limit, value); }

int64_t batch(const Problem& p) { return p.input().dims[0]; }
int64_t largest(const Problem& p) { return std::max(p[kX].count(), p[kY].count()); }
bool is_half_3d(const Problem& p) { return is_half(p.type()) && is_3d(p); }
bool is_strided_and_dilated(const Problem& p) {
  return conv_of(p).stride != Axes{1, 1, 1} && conv_of(p).dilation != Axes{1, 1, 1};
}
// A fused graph has engines of its own, under the same numbers.
bool is_unfused_forward(const Problem& p) { return p.pass == Pass::fwd && !p.has_epilogue(); }

template <int kNumber>
void avoid_engine(Capabilities& caps) {
  caps.avoided.engines.set(kNumber);
}

constexpr Erratum kErrata[] = {
    {Op::conv, Api::both, kFirst, make_version(7, 6),
     [](const Problem& p) { return is_3d(p) && largest(p) * size_of(p.type()) > INT32_MAX; },
     [](Capabilities& caps) { lower(caps.max_bytes, INT32_MAX); },
     "large 3D convolutions fault, so they are split",
     "https://github.com/pytorch/pytorch/issues/17930"},

    {Op::conv, Api::both, make_version(7), make_version(8, 0, 5),
     [](const Problem& p) {
       return is_half_3d(p) && p[kX].dims[1] % 8 == 0 && p[kY].dims[1] % 8 == 0;
     },
     [](Capabilities& caps) { caps.f16 = caps.bf16 = false; },
     "3D half convolutions on tensor cores are wrong, so they run in float32",
     "https://github.com/pytorch/pytorch/issues/40275"},

    {Op::conv, Api::classic, make_version(7, 6), make_version(8),
     [](const Problem& p) {
       return p.pass == Pass::dx && is_half(p.type()) && p.scaling.beta != 0 &&
              conv_of(p).groups > 1 && p[kW].dims[1] == 1;
     },
     [](Capabilities& caps) { caps.f16 = caps.bf16 = false; },
     "a half depthwise data gradient with a beta crashes, so it runs in float32",
     "on 7.6.5: conv x=2x28x56x56 w=28x1x1x1 groups=28 beta=1 type=f16 pass=dx"},

    {Op::conv,
     Api::both,
     make_version(8),
     make_version(9),
     [](const Problem& p) {
       return p.pass == Pass::dx && conv_of(p).groups > 1 && conv_of(p).size == Axes{2, 2, 2} &&
              conv_of(p).stride == conv_of(p).size &&
              nearest_format(p[kX]) == Format::channels_last;
     },
     [](Capabilities& caps) { caps.groups = false; },
     "a 2x2x2 data gradient with channels last fails with groups, so each runs alone",
     "on 8.0.5: deconv x=1x4x3x4x3 w=4x2x2x2x2 stride=2 groups=2 type=f16 layout=nhwc",
     {80}},

    {Op::conv,
     Api::both,
     make_version(8),
     kOpen,
     [](const Problem& p) {
       return p.pass == Pass::dx && !p.has_exact_math() && is_strided_and_dilated(p);
     },
     [](Capabilities& caps) { caps.dilation = false; },
     "a strided data gradient on tensor cores can hang if it is dilated, so it runs by phases",
     "on 9.14: conv x=16x69x28x28 w=512x69x3x3 stride=4 pad=2 dilation=2 type=f16 pass=dx tune=1",
     {90}},

    {Op::conv, Api::both, make_version(9, 8), make_version(9, 15),
     [](const Problem& p) { return is_half_3d(p) && largest(p) > 1 << 27; },
     [](Capabilities& caps) { lower(caps.max_elements, 1 << 27); },
     "large 3D half convolutions are wrong, so they are split",
     "https://github.com/pytorch/pytorch/issues/163539"},

    {Op::conv, Api::graph, make_version(9), kOpen,
     [](const Problem& p) { return p.pass != Pass::fwd && !pads_equally(p); },
     [](Capabilities& caps) { caps.unequal_padding = false; },
     "some graph engines get gradients wrong under unequal padding, so it is written out",
     "on 9.14 and 9.19: conv x=1x4x9 w=4x4x3 pad=0:1 pass=dw"},

    {Op::conv, Api::graph, make_version(8), kOpen,
     [](const Problem& p) {
       return p.pass == Pass::dw && conv_of(p).stride == Axes{1, 1, 1};
     },
     avoid_engine<17>,
     "one filter gradient engine loses digits as Winograd does without saying so, and is not used",
     "on 9.14 and 9.19: conv x=2x4x18x19 w=4x4x5x5 layout=nhwc pass=dw"},

    {Op::conv, Api::graph, make_version(9), kOpen,
     [](const Problem& p) { return p.pass == Pass::dw && is_half(p.type()); }, avoid_engine<47>,
     "one engine sums filter gradients in the half type, and is not used",
     "on 9.14 and 9.19: conv x=54x3x39x337 w=64x3x3x3 stride=4 pass=dw type=bf16"},

    {Op::conv, Api::graph, make_version(9), kOpen,
     [](const Problem& p) {
       return p.pass == Pass::dw && is_half(p.type()) && conv_of(p).groups > 1;
     },
     avoid_engine<61>, "another does so with groups, and is not used",
     "on 9.14 and 9.19: conv x=16x64x500 w=64x1x3 groups=64 pad=1 type=f16 pass=dw"},

    {Op::conv, Api::graph, make_version(8, 3), kOpen,
     [](const Problem& p) { return p.has_epilogue(); }, avoid_engine<0>,
     "the general fused engine is tens of times slower than two passes, and is not used",
     "on 9.14: conv x=64x64x56x56 w=64x64x3x3 pad=1 type=f16 bias=1 act=relu"},

    {Op::conv, Api::graph, make_version(8), kOpen, is_unfused_forward, avoid_engine<42>,
     "TensorFlow blocks forms of one forward engine, which is not used", kTensorFlowRules},

    {Op::conv, Api::graph, make_version(8, 7), make_version(8, 9),
     [](const Problem& p) { return p.has_epilogue(); }, avoid_engine<34>,
     "TensorFlow blocks one fused engine, which is not used", kTensorFlowRules},

    {Op::conv,
     Api::graph,
     make_version(9),
     make_version(9, 1),
     [](const Problem& p) { return p.has_epilogue() && p.type() == Type::f32; },
     avoid_engine<14>,
     "TensorFlow blocks one fused float32 engine on Volta, which is not used",
     "https://github.com/openxla/xla, in hlo_algorithm_denylist.cc",
     {70, 70}},

    {Op::conv, Api::graph, make_version(9, 8), make_version(9, 15),
     [](const Problem& p) { return is_unfused_forward(p) && is_3d(p); }, avoid_engine<23>,
     "one 3D forward engine is wrong, and is not used",
     "https://github.com/pytorch/pytorch/issues/163539"},

    {Op::conv, Api::graph, make_version(8), kOpen,
     [](const Problem& p) { return p.pass == Pass::dx && is_3d(p); }, avoid_engine<23>,
     "one 3D data gradient engine is inaccurate, and is not used",
     "https://github.com/pytorch/pytorch/pull/171747"},

    {Op::conv,
     Api::graph,
     make_version(9, 23, 1),
     make_version(9, 24),
     is_unfused_forward,
     avoid_engine<5>,
     "one forward engine varies between runs without saying so, and is not used",
     "https://github.com/pytorch/pytorch/issues/188288",
     {86, 86}},

    {Op::conv,
     Api::graph,
     make_version(9, 23),
     kOpen,
     is_unfused_forward,
     avoid_engine<58>,
     "one forward engine can fault, and is not used",
     "https://github.com/pytorch/pytorch/pull/190112",
     {120, 120}},

    {Op::conv,
     Api::graph,
     make_version(9, 23),
     kOpen,
     [](const Problem& p) { return p.pass != Pass::fwd; },
     avoid_engine<63>,
     "one gradient engine can fault, and is not used",
     "https://github.com/pytorch/pytorch/pull/190112",
     {120, 120}},

    {Op::conv, Api::classic, kFirst, make_version(7),
     [](const Problem& p) { return p.pass == Pass::fwd && batch(p) > 65536; },
     [](Capabilities& caps) {
       caps.avoided.algorithms.set(dnn::CONVOLUTION_FWD_ALGO_IMPLICIT_PRECOMP_GEMM);
     },
     "the precomputed GEMM is wrong on a batch over 65,536, and is not used",
     "https://github.com/Theano/Theano/pull/6045"},

    {Op::conv, Api::classic, kFirst, kOpen,
     [](const Problem& p) {
       if (p.pass != Pass::dw || !is_half(p.type()) || p.policy.half_sums) return false;
       const bool depthwise = conv_of(p).groups > 1 && p[kX].dims[1] == conv_of(p).groups &&
                              p[kY].dims[1] == conv_of(p).groups;
       return depthwise || p[kY].count() > 8192 * p[kY].dims[1];
     },
     [](Capabilities& caps) { caps.f16 = caps.bf16 = false; },
     "the classic call adds up long and depthwise filter gradients in half, so they run in float32",
     "on 9.14: conv x=64x3x224x224 w=64x3x7x7 stride=2 pad=3 type=f16 pass=dw"},

    {Op::conv, Api::both, kFirst, kOpen, [](const Problem& p) { return is_half(p.type()); },
     [](Capabilities& caps) { caps.avoided.fft = caps.avoided.winograd = true; },
     "Winograd and FFT lose digits in half types, so they are not used",
     "https://github.com/opencv/opencv/pull/17685"},

    {Op::avgpool, Api::classic, kFirst, kOpen,
     [](const Problem& p) { return p.pass == Pass::dx && is_3d(p) && p.input().count() > 1 << 28; },
     [](Capabilities& caps) { lower(caps.max_elements, 1 << 28); },
     "a large 3D gradient is left unwritten with no error, so it is split",
     "on 9.19: avgpool x=1x1x650x1300x1300 window=3 stride=2 pad=1 type=f16 pass=dx"},

    {Op::batchnorm, Api::both, kFirst, make_version(5, 1, 10),
     [](const Problem& p) { return p.pass == Pass::infer && batch(p) > 1024; },
     [](Capabilities& caps) { lower(caps.max_batch, 1024); },
     "inference refuses a batch over 1,024, so it is split",
     "https://github.com/chainer/chainer/issues/2414"},

    {Op::batchnorm, Api::both, kFirst, kOpen,
     [](const Problem& p) { return p.pass == Pass::infer && batch(p) > 65535; },
     [](Capabilities& caps) { lower(caps.max_batch, 65535); },
     "inference refuses a batch over 65,535, so it is split",
     "https://github.com/pytorch/pytorch/issues/19911"},

    {Op::batchnorm, Api::both, kFirst, kOpen,
     [](const Problem& p) { return p.pass != Pass::infer && batch(p) > 131070; },
     [](Capabilities& caps) { lower(caps.max_batch, 131070); },
     "training can refuse a batch over 131,070, so the batch becomes a spatial axis",
     "https://github.com/pytorch/pytorch/issues/2917"},
};

}  // namespace

std::vector<const Erratum*> all_errata() {
  std::vector<const Erratum*> all;
  for (const Erratum& erratum : kErrata) all.push_back(&erratum);
  return all;
}

std::vector<const Erratum*> errata_for(const CudnnLevel& level, const Problem& problem) {
  std::vector<const Erratum*> found;
  for (const Erratum& erratum : kErrata) {
    const auto covers = [&](int version) {
      return erratum.since <= version && version < erratum.until;
    };
    if (erratum.op == problem.op && (covers(level.loaded) || covers(level.offered)) &&
        erratum.gpus.oldest <= level.architecture && level.architecture <= erratum.gpus.newest &&
        erratum.applies(problem)) {
      found.push_back(&erratum);
    }
  }
  return found;
}

void apply_errata(Api api, const CudnnLevel& level, const Problem& problem, Capabilities& caps) {
  for (const Erratum* erratum : errata_for(level, problem)) {
    if (erratum->api == Api::both || erratum->api == api) erratum->remedy(caps);
  }
}

}  // namespace dnnshim::impl
