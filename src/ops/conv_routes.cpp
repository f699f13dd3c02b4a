// Which of cuDNN's interfaces a convolution takes first, and by which detour, as measured.
#include "ops/lower/rewrites.h"
#include "ops/routes.h"

namespace dnnshim::impl {
namespace {

// Past this size, what a route saves on the GPU outweighs what it costs on the host.
constexpr int64_t kLarge = 32 << 20;

// With too few input channels to fill a tensor core's vector, the classic call is up to twice as
// fast as the graph API's first choice.
bool classic_comes_first(const Problem& p) {
  return (p.pass == Pass::fwd || p.policy.half_sums) && !p.has_epilogue() && is_half(p.type()) &&
         conv_of(p).groups == 1 && p[kX].dims[1] <= 4 && p[kY].bytes() >= kLarge;
}

// cuDNN's channels-last kernels want 4 channels in a group. With fewer they are up to 7 times as
// slow as its channels-first ones, but for a few windows:
// https://github.com/pytorch/pytorch/issues/170138
bool suits_channels_last(const Problem& p) { return conv_of(p).groups == 1 || p[kW].dims[1] >= 4; }

// A graph has alpha and beta built in, so other values than 0 and 1 take a second pass over the
// result. In float16 the first pass could overflow where alpha would have prevented it.
bool graph_may_overflow(const Problem& p) {
  return p.type() == Type::f16 && is_any(p.scaling.alpha);
}
bool graph_scales_slowly(const Problem& p) {
  return has_any(p.scaling) && p[p.result_slot()].bytes() >= kLarge / 2;
}

// The fused call takes about 60 µs on the host, which is longer than three passes over a small
// result.
bool fusing_pays(const Problem& p) {
  return fuses_residual(p) && (p[kY].bytes() >= kLarge / 2 || !is_half(p.type()));
}

// In exact math, the graph API's heuristics alone take as long as cuDNN's Find. Only it can fuse.
bool graph_is_too_dear(const Problem& p) {
  return p.policy.quick && p.has_exact_math() && !p.has_epilogue();
}

// The classic calls run the graph API's kernels at more cost on the host, but for the transforms
// that win in exact math.
void leave_out_long_shots(const Backend& backend, const Problem& p, std::vector<Route>& routes) {
  for (auto route = routes.begin() + 1; route != routes.end(); ++route) {
    if (routes[0].engine == &backend.own() ||
        (route->engine->kind() == EngineKind::cudnn_classic && !p.has_exact_math()) ||
        (route->engine->kind() == EngineKind::cudnn_graph && graph_is_too_dear(p)) ||
        route->detour == Detour::both ||
        (route->detour == Detour::channels_last &&
         (!suits_channels_last(p) || is_thin_strided(p)))) {
      route->timed = false;
    }
  }
}

bool is_graph(const Route& route) { return route.engine->kind() == EngineKind::cudnn_graph; }

void add_detours(const Problem& p, std::vector<Route>& routes) {
  if (!is_graph(routes[0]) || p.has_exact_math() || p.has_wide_result()) return;
  const auto add = [&](Detour detour) {
    routes.push_back({routes[0].engine, detour, true, Caution::unfused});
  };
  const bool channels_first = !is_packed(p[kY], Format::channels_last);
  if (is_thin_strided(p)) add(Detour::space_to_depth);
  if (is_thin_strided(p) && channels_first) add(Detour::both);
  if (channels_first) add(Detour::channels_last);
}

// Each promotion overrides those before it.
void order(const Backend& backend, const Problem& p, Merit own, std::vector<Route>& routes) {
  const auto promote = [&](EngineKind kind, Detour detour) {
    std::stable_partition(routes.begin(), routes.end(), [&](const Route& route) {
      return route.engine->kind() == kind && route.detour == detour;
    });
  };
  const bool large = p[kY].bytes() >= kLarge / 2;
  if (large && (p.pass != Pass::fwd || p.tf32))
    promote(EngineKind::cudnn_graph, Detour::space_to_depth);
  if (classic_comes_first(p)) promote(EngineKind::cudnn_classic, Detour::none);
  // cuDNN would transpose such half tensors too, with slower kernels than ours.
  if (large && is_half(p.type()) && suits_channels_last(p) &&
      (conv_of(p).size != Axes{1, 1, 1} || p.has_epilogue())) {
    promote(EngineKind::cudnn_graph, p[kX].dims[1] > 4 ? Detour::channels_last : Detour::both);
  }
  if (graph_may_overflow(p) || graph_scales_slowly(p) || graph_is_too_dear(p) || fusing_pays(p))
    promote(EngineKind::cudnn_classic, Detour::none);
  if (own == Merit::wins) promote(backend.own().kind(), Detour::none);
}

void arrange(const Backend& backend, const Problem& p, Merit own, std::vector<Route>& routes) {
  for (Route& route : routes) route.timed = route.engine != &backend.own() || own != Merit::usual;
  add_detours(p, routes);
  order(backend, p, own, routes);
  for (Route& route : routes) {
    if (!is_graph(route)) continue;
    if (graph_may_overflow(p)) route.timed = false;
    // A quick search tunes only the graph route that wins with its first choice.
    route.races_untuned = p.policy.quick;
  }
  if (p.policy.quick) leave_out_long_shots(backend, p, routes);
}

}  // namespace

void arrange_conv_routes(const Backend& backend, const Problem& p, Merit own,
                         std::vector<Route>& routes) {
  const std::optional<Folding> folding = folding_of(p);
  std::vector<Route> folded;
  for (const Route& route : routes) {
    if (!folding || route.engine == &backend.own()) continue;
    folded.push_back(route);
    folded.back().most_caution = std::min(route.most_caution, Caution::unfused);
  }
  arrange(backend, p, own, routes);
  if (!folding || folded.empty()) return;
  arrange(backend, folding->problem, Merit::usual, folded);
  for (Route& route : folded) route.folds = true;
  const bool first = own != Merit::wins && !folding->copies;
  // A quick search keeps to the form that comes first.
  for (Route& route : first ? routes : folded) route.timed = route.timed && !p.policy.quick;
  const auto is_own = [&](const Route& route) { return route.engine == &backend.own(); };
  const auto behind =
      own == Merit::wins ? routes.end() : std::find_if(routes.begin(), routes.end(), is_own);
  routes.insert(first ? routes.begin() : behind, folded.begin(), folded.end());
}

}  // namespace dnnshim::impl
