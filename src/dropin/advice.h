// cuDNN's algorithm numbers cannot carry a plan. What a query asked for is therefore remembered by
// the convolution's shapes. Once a number has run on them it keeps its meaning, so that a repeated
// call gives the same bits, and a later query that asks for more is given another.
#pragma once

#include "api/algorithm.h"
#include "api/conv_call.h"
#include "dropin/descriptors.h"

namespace dnnshim::dropin {

struct Shapes {
  Pass pass;
  void *x, *w, *y, *convolution;
};

// What a query asks for.
struct Wish {
  int64_t workspace_limit = kDefaultWorkspace;
  bool timed = false;
};

// A convolution with the dialect's defaults, and its algorithm numbers.
class DialectConv : public ConvCall {
 public:
  explicit DialectConv(const Shapes& shapes, const ConvData& data = {});

  // What the number stands for now.
  Request preview(const Context& context, int algorithm) const {
    return meaning(context, algorithm, false);
  }
  // The same, and from now on.
  Request commit(const Context& context, int algorithm) const {
    return meaning(context, algorithm, true);
  }
  // Gives the wish to the numbers that have not run, and returns the best one for it.
  int advise(Context& context, const Wish& wish) const;

 private:
  Request meaning(const Context& context, int algorithm, bool runs) const;
};

// All but 0, which is the one without workspace, in the order that we advise them.
const std::vector<int>& numbers_with_workspace(Pass pass);

// What we report for a number that has this plan.
size_t workspace_of(const Plan& plan, int algorithm);

}  // namespace dnnshim::dropin
