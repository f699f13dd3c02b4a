// Plans the kernels of local response normalisation.
#include "core/checked.h"
#include "engines/tuned/lrn_args.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

int64_t reach_of(const Problem& p) { return lrn_of(p).size[1] / 2; }

StepPtr build_lrn(const Problem& p, Gpu& gpu) {
  const LrnParams& own = lrn_of(p);
  const Slot result = p.result_slot();
  const Layout& out = p[result];
  const auto strides_along = [&](int axis, int64_t step, int* strides) {
    strides[kLrnChannel] = axis == 1 ? narrow(step) : 0;
    int walker = kLrnInput;
    for (const Slot slot : {kX, kY, result})
      strides[walker++] = narrow(p[slot].strides[axis] * step);
  };
  std::array<int, kMaxRank> order{4, 3, 2, 1, 0};
  std::stable_sort(order.begin(), order.end(), [&](int a, int b) {
    return std::abs(out.strides[a]) < std::abs(out.strides[b]);
  });

  LrnArgs args{};
  args.threads = 1;
  for (const int axis : order) {
    const int64_t step = axis == 1 ? kLrnSpan : 1, extent = ceil_div(out.dims[axis], step);
    if (extent == 1) continue;
    args.axes[args.rank].extent = Divisor::of(extent);
    strides_along(axis, step, args.axes[args.rank++].strides);
    args.threads *= narrow(extent);
  }
  strides_along(1, 1, args.channel_strides);
  args.channels = narrow(out.dims[1]);
  args.behind = narrow(own.behind(1));
  args.ahead = narrow(own.size[1]) - 1 - args.behind;
  args.k = static_cast<float>(own.k);
  args.scale = static_cast<float>(own.scale / static_cast<double>(own.size[1]));
  args.power = static_cast<float>(own.power);

  const Launch launch = gpu.prepare(Family::layers,
                                    cat(p.pass == Pass::fwd ? "lrn_forward_" : "lrn_backward_",
                                        reach_of(p) <= 2 ? 2 : 4, "_", name_of(p.type())),
                                    {nullptr, ceil_div(args.threads, kLrnThreads), kLrnThreads});
  return make_step("cuda (tuned lrn)", 0,
                   [=, &gpu](const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     LrnArgs bound = args;
                     bound.input = data[kX];
                     bound.gradient = data[kY];
                     bound.result = data[result];
                     bound.alpha = static_cast<float>(scalars.scaling.alpha);
                     bound.beta = static_cast<float>(scalars.scaling.beta);
                     gpu.launch(launch, &bound, stream);
                   });
}

}  // namespace

std::vector<Candidate> lrn_candidates(const Problem& p, Gpu& gpu) {
  // The power is taken by a logarithm, so its base must be positive.
  const bool is_positive = lrn_of(p).k > 1e-30 && lrn_of(p).scale >= 0;
  if (reach_of(p) > 4 || !is_positive || !has_narrow_offsets(p)) return {};
  return {{"tuned", [p, &gpu] { return build_lrn(p, gpu); }}};
}

}  // namespace dnnshim::impl::tuned
