// cuDNN's first suggestion is now and then several times as slow as its next. Three kinds of such a
// suggestion can be told without timing them.
#pragma once

#include <optional>

#include "core/problem.h"
#include "runtime/rule.h"

namespace dnnshim::impl::graph {

// What a convolution's suggestion should have. Only one that has it all is taken out of its order.
struct Screen {
  int64_t least_workspace = 0;
  int64_t most_workspace = INT64_MAX;
  bool fast_products = false;  // by tensor cores or a transform

  bool takes_products(bool are_fast) const { return are_fast || !fast_products; }
  bool takes_workspace(int64_t bytes) const {
    return bytes >= least_workspace && bytes <= most_workspace;
  }
};

// Nothing if the first suggestion is as likely to be fast as any, or if tuning will time them.
std::optional<Screen> screen_for(const Problem& problem, const Rule& rule);

}  // namespace dnnshim::impl::graph
