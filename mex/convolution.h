// What vl_nnconv and vl_nnconvt have in common.
#pragma once

#include "arguments.h"

namespace dnnshim::vl {

// The cells from the first of `count` to the last, when they are `step` apart.
int64_t spread(int64_t count, int64_t step, const char* name);

class Convolution {
 public:
  Convolution(Call& call, int count, const mxArray* const* arguments, std::vector<Option> options);

  const Array& x() const { return *x_; }
  const Array& f() const { return *f_; }

  // Checks B and DZDY against the shape of Y, and computes the outputs. An empty F is the identity.
  void run(dnnshimOpKind_t kind, const Shape& y, const Options& options) const;

 private:
  Tensor filters() const;

  Call& call_;
  const Array *x_, *f_, *b_, *dy_ = nullptr;
  bool no_dx_ = false, no_df_ = false, no_db_ = false;
};

}  // namespace dnnshim::vl
