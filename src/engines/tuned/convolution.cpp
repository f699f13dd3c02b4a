// Which of the convolution kernels comes first, and whether it comes before cuDNN's.
#include "core/defs/window.h"
#include "engines/tuned/depthwise.h"
#include "engines/tuned/stencil_problem.h"

namespace dnnshim::impl::tuned {
namespace {

// A tile costs a block some time to set up, and holds every phase of a dilation. Rows that are not
// whole packs are copied cell by cell.
bool tiles_pay(const Depthwise& d, const Rule& rule) {
  for (const FilterAxis& axis : d.axes) {
    if (axis.dilation > 1 && ceil_div(axis.result, axis.dilation) < rule.tile_phase_cells)
      return false;
  }
  const bool ragged = d.axes[2].source % 4 != 0 || d.axes[2].result % 4 != 0;
  return (!ragged || d.args.taps >= rule.tile_ragged_taps) &&
         static_cast<double>(d.problem[kY].count()) * d.args.taps >=
             static_cast<double>(rule.tile_products);
}

}  // namespace

std::vector<Candidate> conv_candidates(const Problem& p, Gpu& gpu) {
  const std::optional<Depthwise> d = as_depthwise(p);
  if (!d) {
    if (const std::optional<Depthwise> thin = as_thin(p)) return direct_candidates(*thin, gpu);
    if (p.pass != Pass::dx && multiplier_of(p) > 1) return multiplier_candidates(p, gpu);
    if (p.pass != Pass::dw) return {};
    return is_half(p.type()) ? group_gradient_candidates(p, gpu) : conv_gradient_candidates(p, gpu);
  }
  const auto compiled = deferred([p, &gpu] { return stencil_candidates(p, gpu); });
  const auto of = [&](decltype(direct_candidates)* list) {
    return deferred([list, d = *d, &gpu] { return list(d, gpu); });
  };
  // Seven eighths of its products are wasted here, so it seldom wins.
  const auto octets = deferred([p, &gpu] { return group_gradient_candidates(p, gpu); });
  if (d->channels_last) return {compiled, of(direct_candidates), octets};

  const Rule& rule = gpu.rule();
  std::vector<Candidate> all{compiled, of(tiled_candidates), of(direct_candidates)};
  if (!tiles_pay(*d, rule)) std::swap(all[1], all[2]);
  const auto place = p[kX].count() < rule.band_elements       ? all.end()
                     : d->args.taps < rule.band_compiled_taps ? all.begin() + 1
                                                              : all.begin();
  all.insert(place, of(band_candidates));
  all.push_back(octets);
  return all;
}

bool conv_beats_cudnn(const Problem& p, const Rule& rule) {
  if (!as_stencils(p).empty()) return true;
  if (as_depthwise(p)) return p[kX].count() >= rule.own_depthwise_elements;
  if (multiplier_of(p) > 1) return multiplier_of(p) <= rule.own_multiplier;
  if (p.pass != Pass::dw) {
    return p.pass == Pass::fwd && p[kW].count() > p[kW].dims[0] * p[kW].dims[1] &&
           p[kX].bytes() >= rule.thin_source_bytes && p[kY].dims[1] <= rule.thin_filters;
  }
  if (is_half(p.type())) return p[kX].count() >= rule.octet_group_elements;
  return p[kY].count() / p[kY].dims[1] >= rule.own_gradient_terms &&
         (is_3d(p) || p[kW].count() < rule.cudnn_gradient_weights);
}

}  // namespace dnnshim::impl::tuned
