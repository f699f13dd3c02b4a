// Which of cuDNN's interfaces a convolution takes first, and by which detour, under the default
// rule.
#include "core/defs/window.h"
#include "ops/lower/rewrites.h"
#include "ops/routes.h"

namespace dnnshim::impl {
namespace {

int64_t data_bytes(const Problem& p) { return p[kX].bytes() + p[kY].bytes(); }
bool is_first_layer(const Problem& p) { return conv_of(p).groups == 1 && p[kX].dims[1] <= 4; }

// With too few input channels to fill a tensor core's vector, the classic call is up to twice as
// fast as the graph API's first choice.
bool classic_comes_first(const Problem& p, const Rule& rule) {
  return (p.pass == Pass::fwd || p.policy.half_sums) && !p.has_epilogue() && is_half(p.type()) &&
         is_first_layer(p) && !is_3d(p) && data_bytes(p) >= rule.classic_first_layer_bytes;
}

// cuDNN's channels-last kernels want 4 channels in a group. With fewer they are up to 7 times as
// slow as its channels-first ones, but for a few windows:
// https://github.com/pytorch/pytorch/issues/170138
bool suits_channels_last(const Problem& p) { return conv_of(p).groups == 1 || p[kW].dims[1] >= 4; }

// A 1x1 window is a product of matrices, which cuDNN runs well with channels first too, unless it
// has to gather the cells or cannot load them in whole vectors.
bool product_is_awkward(const Problem& p, const Rule& rule) {
  if (conv_of(p).stride != Axes{1, 1, 1})
    return !p.tf32 || data_bytes(p) >= rule.tf32_strided_bytes;
  constexpr int64_t kVectorBytes = 16;
  const bool gradient = p.pass == Pass::dw && !p.tf32;
  return p[kX].dims[2] * p[kX].dims[3] * p[kX].dims[4] * size_of(p.type()) % kVectorBytes != 0 &&
         data_bytes(p) >= rule.ragged_product_bytes &&
         std::min(p[kW].dims[0], p[kW].dims[1]) >=
             (gradient ? rule.ragged_gradient_channels : rule.ragged_product_channels);
}

// Tensor cores need channels last.
bool transposing_pays(const Problem& p, const Rule& rule) {
  return suits_channels_last(p) &&
         (conv_of(p).size != Axes{1, 1, 1} || (p.has_epilogue() && !p.tf32) ||
          product_is_awkward(p, rule)) &&
         (!is_first_layer(p) || (is_3d(p) && is_half(p.type()))) &&
         data_bytes(p) >= (p.tf32 ? rule.tf32_transposed_bytes : rule.half_transposed_bytes);
}

// It pads a 3x3 window to 4x4, which in TF32 costs more than it gains.
bool space_to_depth_pays(const Problem& p, const Rule& rule) {
  if (!p.tf32) return data_bytes(p) >= rule.half_space_to_depth_bytes;
  return conv_of(p).size[2] > 3 && data_bytes(p) >= rule.tf32_space_to_depth_bytes;
}

bool has_winograd(const Problem& p) {
  const ConvParams& conv = conv_of(p);
  return p.type() == Type::f32 && !p.tf32 && !is_3d(p) && conv.size == Axes{1, 3, 3} &&
         conv.stride == Axes{1, 1, 1} && conv.dilation == Axes{1, 1, 1};
}

// It takes several launches for each group.
bool winograd_pays(const Problem& p, const Rule& rule) {
  const int64_t groups = conv_of(p).groups;
  const int64_t results = p[kY].count() / groups;
  const double products = static_cast<double>(results) * 9 * static_cast<double>(p[kW].dims[1]);
  return has_winograd(p) && products >= static_cast<double>(rule.winograd_products) &&
         std::min(p[kW].dims[0] / groups, p[kW].dims[1]) >= rule.winograd_channels;
}

// The cost of an FFT does not grow with the window, as long as that fits a tile.
bool suits_fft(const Problem& p) {
  const ConvParams& conv = conv_of(p);
  const auto suits = [](int64_t side) { return side >= 5 && side <= 16; };
  return p.pass != Pass::dw && conv.groups == 1 && !is_3d(p) && suits(conv.size[1]) &&
         suits(conv.size[2]) && conv.stride == Axes{1, 1, 1} && conv.dilation == Axes{1, 1, 1};
}

// It takes launches for each tile of a plane, and only a batch repays transforming the filters.
bool fft_tiling_pays(const Problem& p, const Rule& rule) {
  constexpr int64_t kLeastSamples = 8, kLeastChannels = 16, kMostCells = 1 << 14;
  const int64_t cells = p[kY].dims[3] * p[kY].dims[4];
  return p[kY].dims[0] >= kLeastSamples && cells <= kMostCells &&
         std::min(p[kW].dims[0], p[kW].dims[1]) >= kLeastChannels &&
         is_packed(p[kX], Format::channels_first) &&
         p[kY].dims[0] * cells > rule.fft_tiling_products / p[kW].count();
}

// For a small window, cuDNN's heuristic is too fond of FFTs.
bool transforms_lose(const Problem& p, const Rule& rule) {
  if (suits_fft(p)) return false;
  return p[kW].dims[0] * p[kW].dims[1] < rule.fft_channel_pairs ||
         (conv_of(p).size == Axes{1, 1, 1} && rule.fft_channel_pairs > 0);
}

// A graph has alpha and beta built in, so other values than 0 and 1 take a second pass over the
// result. In float16 the first pass could overflow where alpha would have prevented it.
bool graph_may_overflow(const Problem& p) {
  return p.type() == Type::f16 && is_any(p.scaling.alpha);
}
bool graph_scales_slowly(const Problem& p, const Rule& rule) {
  return has_any(p.scaling) && p[p.result_slot()].bytes() >= rule.second_pass_bytes;
}

// The fused call takes about 60 µs on the host, which is longer than three passes over a small
// result.
bool fusing_pays(const Problem& p, const Rule& rule) {
  return fuses_residual(p) && (p[kY].bytes() >= rule.second_pass_bytes || !is_half(p.type()));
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
  const bool channels_first = !is_packed(p[kY], Format::channels_last) ||
                              (p[kY].dims[1] == 1 && !is_packed(p[kX], Format::channels_last));
  if (is_thin_strided(p)) add(Detour::space_to_depth);
  if (is_thin_strided(p) && channels_first) add(Detour::both);
  if (channels_first) add(Detour::channels_last);
}

// Tuning needs none of these, since it times all of an engine's candidates.
void add_preferences(const Problem& p, std::vector<Route>& routes) {
  if (p.policy.tune || p.type() != Type::f32 || p.tf32 || p.has_epilogue()) return;
  const auto add = [&](EngineKind kind, Preference preference) {
    const auto found = std::find_if(routes.begin(), routes.end(), [&](const Route& route) {
      return route.engine->kind() == kind;
    });
    if (found == routes.end()) return;
    Route route{found->engine};
    route.preference = preference;
    routes.push_back(route);
  };
  if (has_winograd(p)) return add(EngineKind::cudnn_classic, Preference::winograd);
  add(EngineKind::cudnn_graph, Preference::no_transform);
  if (suits_fft(p)) add(EngineKind::cudnn_classic, Preference::fft_tiling);
}

// Each promotion overrides those before it.
void order(const Backend& backend, const Problem& p, Merit own, std::vector<Route>& routes) {
  const Rule& rule = backend.device().rule();
  const auto promote = [&](EngineKind kind, Detour detour,
                           Preference preference = Preference::none) {
    std::stable_partition(routes.begin(), routes.end(), [&](const Route& route) {
      return route.engine->kind() == kind && route.detour == detour &&
             route.preference == preference;
    });
  };
  constexpr EngineKind kGraph = EngineKind::cudnn_graph, kClassic = EngineKind::cudnn_classic;
  if (transposing_pays(p, rule)) promote(kGraph, Detour::channels_last);
  const bool to_depth = space_to_depth_pays(p, rule);
  if (to_depth && (p.pass != Pass::fwd || p.tf32)) promote(kGraph, Detour::space_to_depth);
  if (classic_comes_first(p, rule)) promote(kClassic, Detour::none);
  if (to_depth && !p.tf32) promote(kGraph, Detour::both);
  if (transforms_lose(p, rule)) promote(kGraph, Detour::none, Preference::no_transform);
  if (winograd_pays(p, rule)) promote(kClassic, Detour::none, Preference::winograd);
  if (fft_tiling_pays(p, rule)) promote(kClassic, Detour::none, Preference::fft_tiling);
  if (graph_may_overflow(p) || graph_scales_slowly(p, rule) || graph_is_too_dear(p) ||
      fusing_pays(p, rule)) {
    promote(kClassic, Detour::none);
  }
  if (own == Merit::wins && routes[0].preference != Preference::winograd)
    promote(backend.own().kind(), Detour::none);
}

void arrange(const Backend& backend, const Problem& p, Merit own, std::vector<Route>& routes) {
  for (Route& route : routes) route.timed = route.engine != &backend.own() || own != Merit::usual;
  add_detours(p, routes);
  add_preferences(p, routes);
  order(backend, p, own, routes);
  for (Route& route : routes) {
    if (!is_graph(route)) continue;
    if (graph_may_overflow(p)) route.timed = false;
    // A quick search tunes only the graph route that wins with its first choice.
    route.races_untuned = p.policy.quick;
  }
  if (p.policy.quick) leave_out_long_shots(backend, p, routes);
}

bool folding_pays(const Problem& p, const Folding& folding, Merit own, const Rule& rule) {
  if (winograd_pays(folding.problem, rule)) return true;
  if (own == Merit::wins) return false;
  if (p.pass == Pass::dw && p.has_exact_math()) return data_bytes(p) >= rule.gradient_folded_bytes;
  if (conv_of(p).size == Axes{1, 1, 1}) return false;
  const bool half = is_half(p.type());
  if (!folding.into_batch)
    return data_bytes(p) >=
           (half || p.tf32 ? rule.tensor_core_joined_bytes : rule.exact_joined_bytes);
  if (is_first_layer(p)) return data_bytes(p) >= rule.first_layer_folded_bytes;
  return data_bytes(p) >= (half ? rule.half_folded_bytes : rule.float_folded_bytes);
}

}  // namespace

void arrange_conv_routes(const Backend& backend, const Problem& p, Merit own,
                         std::vector<Route>& routes) {
  const std::optional<Folding> folding = folding_of(p);
  std::vector<Route> folded;
  for (const Route& route : routes) {
    if (folding && route.engine != &backend.own())
      folded.push_back({route.engine, Detour::none, false, Caution::none});
  }
  arrange(backend, p, own, routes);
  if (!folding || folded.empty()) return;
  arrange(backend, folding->problem, Merit::usual, folded);
  for (Route& route : folded) route.folds = true;
  const bool first = folding_pays(p, *folding, own, backend.device().rule());
  // A quick search keeps to the form that comes first.
  for (Route& route : first ? routes : folded) route.timed = route.timed && !p.policy.quick;
  routes.insert(first ? routes.begin() : routes.end(), folded.begin(), folded.end());
}

}  // namespace dnnshim::impl
