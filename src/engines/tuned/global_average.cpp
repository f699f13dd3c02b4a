// An average over whole planes needs no window. Forwards it is a bias gradient with a channel for
// each plane, and backwards a copy that repeats each value.
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {
namespace {

// Runs candidates of `other`, whose slots `read` and `written` stand for those of `p`.
std::vector<Candidate> renamed(const Problem& p, const Problem& other, Slot read, Slot written,
                               Gpu& gpu) {
  const PoolParams& pool = pool_of(p);
  const auto cells = static_cast<double>(pool.size[0] * pool.size[1] * pool.size[2]);
  std::vector<Candidate> all = candidates(other, gpu);
  for (Candidate& candidate : all) {
    candidate.build = [=, from = p.pass == Pass::fwd ? kX : kY, to = p.result_slot(),
                       build = candidate.build] {
      const StepPtr step = build();
      return make_step(
          "cuda (tuned avgpool, global)", step->workspace(),
          [=](const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
            Pointers own{};
            own[read] = data[from];
            own[written] = data[to];
            Scalars mean;
            mean.scaling = {scalars.scaling.alpha / cells, scalars.scaling.beta};
            step->run(own, mean, workspace, stream);
          });
    };
  }
  return all;
}

}  // namespace

std::vector<Candidate> global_average_candidates(const Problem& p, Gpu& gpu) {
  const Layout& x = p.input();
  const int64_t planes = x.dims[0] * x.dims[1];
  const int64_t cells = x.count() / planes;
  if (!is_global(p)) return {};
  Problem other = p.pass == Pass::dx ? Problem(Op::copy, Pass::fwd) : Problem(Op::bias, Pass::db);
  other.scaling = {kAnyValue, p.scaling.beta};
  if (p.pass == Pass::dx) {
    other[kY] = p[kDx];
    other[kX] = p[kY];
    other[kX].dims = x.dims;
    return renamed(p, other, kX, kY, gpu);
  }
  constexpr int64_t kLeastCells = 256;  // that keep a warp busy
  constexpr Format kFormat = Format::channels_first;
  if (cells < kLeastCells || !is_packed(x, kFormat) || !is_packed(p[kY], kFormat)) return {};
  other[kY] = packed(x.type, kMaxRank, {1, planes, 1, 1, cells}, kFormat);
  other[kY].alignment = x.alignment;
  other[kBias] = packed(x.type, kMaxRank, {1, planes, 1, 1, 1}, kFormat);
  return renamed(p, other, kY, kBias, gpu);
}

}  // namespace dnnshim::impl::tuned
