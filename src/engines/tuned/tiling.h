#pragma once

#include <algorithm>

#include "core/checked.h"
#include "core/parameters.h"

namespace dnnshim::impl::tuned {

// Calls fits(lengths) with tiles that cut `extents` evenly, a few hundred at the most. It returns
// false for one that is too large, which leaves out the larger ones.
template <class Fits>
void each_tile(const Axes& extents, const Fits& fits) {
  Axes tile{1, 1, 1};
  const auto along = [&](int axis, const auto& visit) {
    const int64_t all = extents[axis];
    bool any = false;
    for (tile[axis] = 1; visit();) {
      any = true;
      if (tile[axis] == all) break;
      const int64_t wanted = std::min(tile[axis] + 1 + tile[axis] / 3, all);
      tile[axis] = ceil_div(all, all / wanted);
    }
    return any;
  };
  along(0, [&] { return along(1, [&] { return along(2, [&] { return fits(tile); }); }); });
}

}  // namespace dnnshim::impl::tuned
