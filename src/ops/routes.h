// The ways that a problem can go, in the order that we expect to be fastest.
#pragma once

#include "ops/selection.h"

namespace dnnshim::impl {

// Rewrites that the engine does not need, but may run faster after.
enum class Detour { none, space_to_depth, channels_last, both };

// cuDNN takes less than its documents say, and less on some GPUs than on others. When it refuses,
// we ask again for less.
enum class Caution { none, unfused, float_channels_first, dense_unpadded };

struct Route {
  Engine* engine;
  Detour detour = Detour::none;
  bool timed = false;  // tuning compares it with the others that are
  Caution most_caution = Caution::none;
  bool races_untuned = false;  // it enters that comparison with its first candidate
  bool folds = false;          // into 2D, before its detour
  Preference preference = Preference::none;

  std::string name() const;
  // The engine's, less what the detour and the caution take away.
  Capabilities capabilities(const Problem& problem, Caution caution) const;
};

// For a normalised problem, and empty if no engine serves it. DNNSHIM_ENGINES, if set, gives the
// order instead.
std::vector<Route> routes_for(const Backend& backend, const Problem& problem);

// Adds a convolution's detours to the engines' routes, and orders them.
void arrange_conv_routes(const Backend& backend, const Problem& problem, Merit own,
                         std::vector<Route>& routes);

}  // namespace dnnshim::impl
