// Ops that compute each cell from the same cell of their inputs.
#include "engines/cpu/planes.h"
#include "engines/plain/bind.h"

namespace dnnshim::impl::host {
namespace {

// For ops that treat every channel alike.
template <class Real, class Body>
void sweep_flat(Cpu& cpu, const Planes& planes, const Body& body) {
  cpu.threads.run_ranges(planes.count(), static_cast<double>(planes.count()),
                         [&](int64_t first, int64_t last) {
                           const Body local = body;
                           for_each_vector<Real>(first, last, local);
                         });
}

template <Pointwise kWhich, class Real>
void run(Cpu& cpu, const Planes& planes, const KernelArgs& a) {
  [[maybe_unused]] const auto* const x = static_cast<const Real*>(a.t[kX].data);
  const bool backward = a.t[kDx].data != nullptr;
  const Writer<Real> put(a.t[backward ? kDx : kY].data, a.alpha, a.beta, a.relu);
  if constexpr (kWhich == Pointwise::normalise) {
    const auto factors = [&](int64_t channel) {
      const Index c = channel_index(channel);
      return std::array{a.t[kMean].get<double>(c),
                        a.t[kScale].get_or(c, 1.0) / sqrt(a.t[kVar].get<double>(c) + a.eps),
                        a.t[kShift].get_or(c, 0.0)};
    };
    sweep<Real>(cpu, planes, factors, [=](int64_t at, const auto& k) {
      put(at, (like(k, x + at) - k[0]) * k[1] + k[2]);
    });
  } else if constexpr (kWhich == Pointwise::add_bias) {
    sweep<Real>(
        cpu, planes, [&](int64_t c) { return std::array{a.t[kBias].get<Real>(channel_index(c))}; },
        [=](int64_t at, const auto& k) { put(at, like(k, x + at) + k[0]); });
  } else if constexpr (kWhich == Pointwise::relu) {
    const auto* const passed = backward ? static_cast<const Real*>(a.t[kY].data) : x;
    sweep_flat<Real>(cpu, planes, [=](auto zeros, int64_t at) {
      using V = decltype(zeros);
      put(at, V(load_lanes<V>(x + at) <= zeros ? zeros : load_lanes<V>(passed + at)));
    });
  } else if constexpr (kWhich == Pointwise::copy) {
    sweep_flat<Real>(cpu, planes,
                     [=](auto zeros, int64_t at) { put(at, load_lanes<decltype(zeros)>(x + at)); });
  } else {
    static_assert(kWhich == Pointwise::fill);
    sweep_flat<Real>(cpu, planes, [=](auto zeros, int64_t at) { put(at, zeros + 1); });
  }
}

}  // namespace

template <Pointwise kWhich>
StepPtr make_pointwise(Cpu& cpu, const Problem& p) {
  const std::optional<Planes> planes = Planes::of(p);
  const KernelArgs args = kernel_args(p);
  if (!planes || args.function != Function::identity) return nullptr;
  return make_step("cpu (pointwise)", 0,
                   [&cpu, planes = *planes, args,
                    typed = needs_double(p) ? run<kWhich, double> : run<kWhich, float>](
                       const Pointers& data, const Scalars& scalars, char*, Stream) {
                     typed(cpu, planes, bind(args, data, scalars));
                   });
}

template StepPtr make_pointwise<Pointwise::normalise>(Cpu&, const Problem&);
template StepPtr make_pointwise<Pointwise::add_bias>(Cpu&, const Problem&);
template StepPtr make_pointwise<Pointwise::relu>(Cpu&, const Problem&);
template StepPtr make_pointwise<Pointwise::copy>(Cpu&, const Problem&);
template StepPtr make_pointwise<Pointwise::fill>(Cpu&, const Problem&);

}  // namespace dnnshim::impl::host
