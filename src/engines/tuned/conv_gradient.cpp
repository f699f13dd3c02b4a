// Plans the dense filter gradient in exact float32.
#include "core/defs/window.h"
#include "engines/tuned/conv_gradient_args.h"
#include "engines/tuned/filter_sum.h"

namespace dnnshim::impl::tuned {
namespace {

// The most terms that a thread adds up in float.
constexpr int64_t kMostInFloat = 1 << 12;

bool takes(const Problem& p) {
  const ConvParams& conv = conv_of(p);
  return p.pass == Pass::dw && p.type() == Type::f32 && !p.tf32 && conv.groups == 1 &&
         conv.size[0] + conv.size[1] + conv.size[2] < 32 && has_narrow_reach(p) &&
         p[kY].count() > p[kY].dims[0] * p[kY].dims[1] &&
         (p[kX].dims[1] == 1 || nearest_format(p[kX]) == Format::channels_first) &&
         (p[kY].dims[1] == 1 || nearest_format(p[kY]) == Format::channels_first);
}

// The tile that leaves the least idle. A smaller one copies more for each product.
int tile_for(int64_t filters) {
#define DNNSHIM_TILE(size) size,
  constexpr int kTiles[] = {DNNSHIM_GRADIENT_TILES(DNNSHIM_TILE)};
#undef DNNSHIM_TILE
  return *std::min_element(std::begin(kTiles), std::end(kTiles), [&](int one, int other) {
    return ceil_div(filters, one) * (one + 16) < ceil_div(filters, other) * (other + 16);
  });
}

ConvGradientArgs args_of(const Problem& p, int tile) {
  const ConvParams& conv = conv_of(p);
  ConvGradientArgs a{};
  a.x = operand_of(p[kX]);
  a.dy = operand_of(p[kY]);
  int bit = 0;
  for (int i = 0; i < kMaxSpatial; ++i) {
    a.axes[i] = {narrow(p[kX].dims[2 + i]),
                 narrow(conv.stride[i]),
                 narrow(conv.pad_before[i]),
                 Divisor::of(p[kY].dims[2 + i]),
                 Divisor::of(conv.size[i]),
                 Divisor::of(conv.dilation[i]),
                 bit};
    bit += a.axes[i].size.value;
  }
  a.filters = narrow(p[kY].dims[1]);
  a.columns = narrow(p[kW].count() / a.filters);
  a.terms = narrow(p[kY].count() / a.filters);
  a.filter_tiles = Divisor::of(ceil_div(a.filters, tile));
  a.column_tiles = Divisor::of(ceil_div(a.columns, kGradientColumns));
  return a;
}

StepPtr build_gradient(const Problem& p, const ConvGradientArgs& unbound, int tile, Gpu& gpu) {
  const int64_t parts = ceil_div(unbound.terms, unbound.terms_per_part);
  const Launch launch =
      gpu.prepare(Family::any_depthwise, cat("conv_gradient_", tile),
                  {nullptr, narrow(parts * unbound.filter_tiles.value * unbound.column_tiles.value),
                   kGradientThreads, (2 * gradient_stage_floats(tile) + 2 * kGradientColumns) * 4});
  const FilterSum sum(p, parts, gpu);
  return make_step(
      "cuda (tuned filter gradient)", sum.workspace(),
      [=, &gpu](const Pointers& data, const Scalars& scalars, char* workspace, Stream stream) {
        ConvGradientArgs a = unbound;
        a.x.data = data[kX];
        a.dy.data = data[kY];
        a.partials = reinterpret_cast<float*>(workspace);
        gpu.launch(launch, &a, stream);
        sum.run(data, scalars, workspace, stream);
      });
}

}  // namespace

std::vector<Candidate> conv_gradient_candidates(const Problem& p, Gpu& gpu) {
  if (!takes(p)) return {};
  const int tile = tile_for(p[kY].dims[1]);
  ConvGradientArgs a = args_of(p, tile);
  const int64_t tiles = int64_t{a.filter_tiles.value} * a.column_tiles.value;
  const int64_t least = ceil_div(a.terms, kMostInFloat);
  std::vector<Candidate> all;
  for (const int64_t resident : {4, 2, 8}) {
    // Whole waves, since all blocks take equally long.
    const int64_t wave = resident * gpu.multiprocessors();
    const int64_t waves =
        ceil_div(std::max<int64_t>(least, tiles > wave / 2 ? 3 : 1) * tiles, wave);
    a.terms_per_part =
        narrow(std::max<int64_t>(round_up(ceil_div(a.terms, waves * wave / tiles), kGradientTerms),
                                 int64_t{2} * kGradientTerms));
    append_new(all, {{cat("gradient in ", ceil_div(a.terms, a.terms_per_part)),
                      [p, a, tile, &gpu] { return build_gradient(p, a, tile, gpu); }}});
  }
  return all;
}

}  // namespace dnnshim::impl::tuned
