// Plans the bilinear sampler's kernels.
#include "core/checked.h"
#include "engines/tuned/sampler_args.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

Planes planes_of(const Layout& t) {
  return {nullptr, narrow(t.strides[0]), narrow(t.strides[1]), narrow(t.strides[3]),
          narrow(t.strides[4])};
}

StepPtr build_sampler(const Problem& p, Gpu& gpu) {
  constexpr int64_t kShare = 8;
  const Slot image = p.input_slot();
  const Extents& out = p[kY].dims;
  // The grid's gradient is a sum over all the channels.
  const int64_t share = p.pass == Pass::dw ? out[1] : kShare;
  const int64_t threads = out[0] * out[3] * out[4] * ceil_div(out[1], share);
  const SamplerArgs args{planes_of(p[image]),
                         planes_of(p[kW]),
                         planes_of(p[kY]),
                         planes_of(p[kDz]),
                         Divisor::of(out[4]),
                         Divisor::of(out[3]),
                         Divisor::of(out[0]),
                         narrow(threads),
                         narrow(out[1]),
                         narrow(share),
                         narrow(p[image].dims[3]),
                         narrow(p[image].dims[4]),
                         grid_of(p).align_corners,
                         1,
                         0};
  const char* const kernel = p.pass == Pass::fwd  ? "sample_"
                             : p.pass == Pass::dx ? "scatter_"
                                                  : "grid_gradient_";
  const Launch launch = gpu.prepare(Family::layers, cat(kernel, name_of(p[kY].type)),
                                    {nullptr, ceil_div(threads, kSamplerThreads), kSamplerThreads});
  return make_step("cuda (tuned sampler)", 0,
                   [=, &gpu](const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     SamplerArgs bound = args;
                     bound.image.data = data[image];
                     bound.grid.data = data[kW];
                     bound.samples.data = data[kY];
                     bound.grid_gradient.data = data[kDz];
                     bound.alpha = static_cast<float>(scalars.scaling.alpha);
                     bound.beta = static_cast<float>(scalars.scaling.beta);
                     gpu.launch(launch, &bound, stream);
                   });
}

}  // namespace

std::vector<Candidate> sampler_candidates(const Problem& p, Gpu& gpu) {
  if (!has_narrow_offsets(p) || (p.pass == Pass::dx && p.policy.deterministic)) return {};
  return {{"tuned", [p, &gpu] { return build_sampler(p, gpu); }}};
}

}  // namespace dnnshim::impl::tuned
