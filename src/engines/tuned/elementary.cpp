// Plans the kernels of activations, arithmetic and dropout.
#include "core/checked.h"
#include "engines/plain/bind.h"
#include "engines/tuned/elementary_args.h"
#include "engines/tuned/runs.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

struct Job {
  const char* function;
  Slot first;
  Slot second;  // kSlotCount: the number of the element
};

StepPtr build_job(const Problem& p, const Job& job, Gpu& gpu) {
  const Slot result = p.result_slot();
  const bool numbers = job.second == kSlotCount;
  const std::array<Layout, kWalkers> tensors{
      p[job.first], numbers ? packed_like(p[result], Format::channels_first) : p[job.second],
      p[result]};
  std::vector<Run<kWalkers>> axes = merged_axes(tensors);
  const auto vector = narrow(kFullAlignment / size_of(p.type()));
  const auto takes_packs = [&](Walker k) {
    return (k != kOutput && axes[0].strides[k] == 0) || has_vectors(tensors[k], axes, k, 0, vector);
  };
  const int lanes =
      takes_packs(kOutput) && takes_packs(kFirstInput) && (numbers || takes_packs(kSecondInput))
          ? vector
          : 1;

  ElementaryArgs args{};
  for (const Walker k : {kFirstInput, kSecondInput})
    args.lane_strides[k] = narrow(axes[0].strides[k]);
  axes[0].group(lanes);
  const int per_block = (lanes > 1 ? kPacksAtOnce : kElementsAtOnce) * kBlockThreads;
  const int64_t count = p[result].count() / lanes;
  args.count = narrow(count);
  for (const Run<kWalkers>& axis : axes) {
    args.axes[args.rank].extent = Divisor::of(axis.extent);
    for (int k = 0; k < kWalkers; ++k)
      args.axes[args.rank].strides[k] = axis.extent > 1 ? narrow(axis.strides[k]) : 0;
    ++args.rank;
  }
  args.formula = kernel_args(p).elementary;
  args.seed.type = p[kZ].type;

  const Launch launch = gpu.prepare(
      Family::layers, cat(job.function, lanes > 1 ? "_vectors_" : "_elements_", name_of(p.type())),
      {nullptr, ceil_div(count, per_block), kBlockThreads});
  return make_step(cat("cuda (tuned ", name_of(p.op), ")"), 0,
                   [=, &gpu](const Pointers& data, const Scalars& scalars, char*, Stream stream) {
                     ElementaryArgs bound = args;
                     bound.inputs[0] = data[job.first];
                     bound.inputs[1] = numbers ? nullptr : data[job.second];
                     bound.seed.data = data[kZ];
                     bound.output = data[result];
                     bind(bound.formula, scalars.own);
                     bound.alpha = static_cast<float>(scalars.scaling.alpha);
                     bound.beta = static_cast<float>(scalars.scaling.beta);
                     gpu.launch(launch, &bound, stream);
                   });
}

std::vector<Candidate> for_job(const Problem& p, const Job& job, Gpu& gpu) {
  if (p[p.result_slot()].type != p.type() || !has_narrow_offsets(p)) return {};
  return {{"tuned", [p, job, &gpu] { return build_job(p, job, gpu); }}};
}

}  // namespace

std::vector<Candidate> activation_candidates(const Problem& p, Gpu& gpu) {
  if (p.pass == Pass::fwd) return for_job(p, {"Activating", kX, kX}, gpu);
  return for_job(p, {"Differentiating", p.has(kZ) ? kZ : kX, kY}, gpu);
}

std::vector<Candidate> arithmetic_candidates(const Problem& p, Gpu& gpu) {
  return for_job(p, {"Calculating", kX, p.has(kZ) ? kZ : kX}, gpu);
}

std::vector<Candidate> dropout_candidates(const Problem& p, Gpu& gpu) {
  return for_job(p, {"Masking", p.pass == Pass::fwd ? kX : kY, kSlotCount}, gpu);
}

}  // namespace dnnshim::impl::tuned
