#include "engines/graph/conv_screen.h"

#include <algorithm>

namespace dnnshim::impl::graph {
namespace {

bool both_are(const Problem& p, Format format) {
  return is_packed(p[kX], format) && is_packed(p[kY], format);
}

// With few weights, only a sum that is split among blocks fills the GPU. Each part of it takes a
// float for each weight.
std::optional<Screen> split_sum(const Problem& p, int64_t terms) {
  constexpr int64_t kMostWeights = 1 << 16, kTermsInPart = 2048, kLeastParts = 4, kEnoughParts = 16;
  constexpr int64_t kEnoughBytes = 1 << 20;  // more weights have more tiles, and need fewer parts
  if (!is_half(p.type()) || conv_of(p).groups != 1 || !both_are(p, Format::channels_last) ||
      p[kW].count() > kMostWeights || terms < kLeastParts * kTermsInPart) {
    return {};
  }
  Screen screen;
  const int64_t parts = std::min(terms / kTermsInPart, kEnoughParts);
  screen.least_workspace = std::min(parts * p[kW].count() * 4, kEnoughBytes);
  return screen;
}

// The layout suits tensor cores as it is, so a suggestion should use them, and copy no tensors.
std::optional<Screen> in_place_products(const Problem& p) {
  constexpr int64_t kVector = 8, kLeastChannels = 16;
  const ConvParams& conv = conv_of(p);
  const int64_t filters = p[kW].dims[0] / conv.groups, channels = p[kW].dims[1];
  if (std::min(filters, channels) < kLeastChannels || filters % kVector != 0 ||
      channels % kVector != 0) {
    return {};
  }
  Screen screen;
  screen.fast_products = true;
  if (both_are(p, Format::channels_last)) return screen;
  if (!both_are(p, Format::channels_first) || conv.groups != 1 || conv.size != Axes{1, 1, 1} ||
      conv.stride != Axes{1, 1, 1} ||
      p[kX].dims[2] * p[kX].dims[3] * p[kX].dims[4] % kVector != 0) {
    return {};
  }
  screen.most_workspace = p[kX].bytes() + p[kY].bytes() - 1;
  return screen;
}

}  // namespace

std::optional<Screen> screen_for(const Problem& p, const Rule& rule) {
  if (p.policy.tune || p.op != Op::conv || p.has_epilogue() || p.has_exact_math() ||
      p[kW].count() == 0) {
    return {};
  }
  const int64_t terms = p[kY].count() / p[kY].dims[1];
  if (terms < rule.screened_products / p[kW].count() || rule.screened_products == kNever) return {};
  return p.pass == Pass::dw ? split_sum(p, terms) : in_place_products(p);
}

}  // namespace dnnshim::impl::graph
