// Plans float64 pooling with a thread for each window.
#include "core/checked.h"
#include "engines/tuned/pool_direct_args.h"
#include "engines/tuned/stencil_problem.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

StepPtr build_by_thread(const Problem& p, Gpu& gpu) {
  const bool channels_last = nearest_format(p[kX]) == Format::channels_last;
  WindowArgs a{};
  a.x = operand_of(p[kX]);
  a.y = operand_of(p[kY]);
  for (int i = 0; i < kMaxSpatial; ++i) {
    a.axes[i] = windows_along(p, i);
    a.outputs[i] = Divisor::of(a.axes[i].output);
  }
  (channels_last ? a.inner : a.outer) = Divisor::of(p[kY].dims[1]);
  a.count = narrow(p[kY].count());
  a.skip_nan = pool_of(p).skip_nan;
  const Launch launch = gpu.prepare(Family::any_pool, cat(name_of(p.op), "_by_thread"),
                                    {nullptr, ceil_div(a.count, kBlockThreads), kBlockThreads});
  return make_step(cat("cuda (tuned ", name_of(p.op), ", direct)"), 0,
                   [=, &gpu](const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     WindowArgs bound = a;
                     bound.x.data = data[kX];
                     bound.y.data = data[kY];
                     bound.alpha = scalars.scaling.alpha;
                     bound.beta = scalars.scaling.beta;
                     gpu.launch(launch, &bound, stream);
                   });
}

}  // namespace

std::vector<Candidate> double_pool_candidates(const Problem& p, Gpu& gpu) {
  if (p.pass != Pass::fwd || !has_narrow_windows(p) || p[kY].count() > INT32_MAX - kBlockThreads)
    return {};
  return {{"direct", [p, &gpu] { return build_by_thread(p, gpu); }}};
}

}  // namespace dnnshim::impl::tuned
