#include "ops/routes.h"

#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

// One pass of our own kernel beats a rewrite's several.
void arrange_routes(const Backend& backend, const Problem& p, Merit own,
                    std::vector<Route>& routes) {
  const auto is_own = [&](const Route& route) { return route.engine == &backend.own(); };
  const auto gives_way = [&](const Route& route) {
    return is_own(route) || route.engine->yields(p) ||
           next_rewrite(p, route.engine->capabilities(p)) != nullptr;
  };
  for (Route& route : routes) route.timed = own == Merit::competes;
  if (own != Merit::wins && !std::all_of(routes.begin(), routes.end(), gives_way)) return;
  std::stable_partition(routes.begin(), routes.end(), is_own);
  // A quick search takes our word for it.
  for (Route& route : routes) route.timed = route.timed && !p.policy.quick;
}

// For an op whose plain kernel is so far behind cuDNN's that copies cost less.
void plain_comes_last(const Backend& backend, const Problem& p, Merit own,
                      std::vector<Route>& routes) {
  if (own == Merit::wins) arrange_routes(backend, p, own, routes);
}

// With indices, cuDNN takes 40 times as long as our plain kernel.
void arrange_reduction(const Backend& backend, const Problem& p, Merit own,
                       std::vector<Route>& routes) {
  plain_comes_last(backend, p, p.has(kDz) ? Merit::wins : own, routes);
}

// The ops that have rules of their own.
constexpr struct {
  Op op;
  decltype(arrange_routes)* arrange;
} kArrangers[] = {
    {Op::conv, arrange_conv_routes}, {Op::lrn, plain_comes_last}, {Op::reduce, arrange_reduction}};

// An engine that builds a graph for each attempt soon hands over, if another of cuDNN's can take
// it.
Caution most_caution(const Backend& backend, const Engine& engine, const Problem& p) {
  if (&engine == &backend.own() || p.op->moves_data()) return Caution::none;
  const auto takes_over = [&](const Engine* other) {
    return other != &engine && other != &backend.own() && other->serves(p);
  };
  const std::vector<Engine*>& all = backend.engines();
  return engine.builds_in_scaling() && std::any_of(all.begin(), all.end(), takes_over)
             ? Caution::unfused
             : Caution::dense_unpadded;
}

}  // namespace

std::string Route::name() const {
  const char* const detours[] = {"", " by space to depth", " by channels last",
                                 " by space to depth and channels last"};
  const char* const preferences[] = {"", " by Winograd", " without transforms", " by FFT tiles"};
  return cat(name_of(engine->kind()), folds ? " in 2D" : "", detours[static_cast<int>(detour)],
             preferences[static_cast<int>(preference)]);
}

Capabilities Route::capabilities(const Problem& p, Caution caution) const {
  Capabilities caps = engine->capabilities(p);
  if (folds) caps.flat_axis = false;
  if (detour == Detour::space_to_depth || detour == Detour::both) caps.thin_strided = false;
  if (detour == Detour::channels_last || detour == Detour::both) caps.channels_first = false;
  if (caution >= Caution::unfused) {
    caps.epilogue = caps.residual = caps.unequal_padding = caps.channel_slices = false;
    caps.scaling = !engine->builds_in_scaling();
    caps.alignment = kFullAlignment;
  }
  if (caution >= Caution::float_channels_first) caps.channels_last = caps.f16 = caps.bf16 = false;
  if (caution >= Caution::dense_unpadded) caps.groups = caps.dilation = caps.padding = false;
  return caps;
}

std::vector<Route> routes_for(const Backend& backend, const Problem& p) {
  std::vector<Route> routes;
  for (Engine* engine : backend.engines()) {
    if (engine->serves(p))
      routes.push_back({engine, Detour::none, false, most_caution(backend, *engine, p)});
  }
  if (routes.empty() || !backend.settings().engines.empty()) return routes;
  const auto* const row = row_for_op(kArrangers, p);
  (row != nullptr ? row->arrange : arrange_routes)(backend, p, backend.own().merit(p), routes);
  return routes;
}

}  // namespace dnnshim::impl
