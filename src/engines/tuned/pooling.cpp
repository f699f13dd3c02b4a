// Which of the pooling kernels comes first.
#include "engines/tuned/stencil_problem.h"
#include "engines/tuned/tuned.h"

namespace dnnshim::impl::tuned {

bool is_global(const Problem& p) {
  const PoolParams& pool = pool_of(p);
  const Layout& x = p.input();
  return pool.size == Axes{x.dims[2], x.dims[3], x.dims[4]} && pool.pad_before == Axes{} &&
         pool.dilation == Axes{1, 1, 1} && p[kY].count() == x.dims[0] * x.dims[1];
}

std::vector<Candidate> pool_candidates(const Problem& p, Gpu& gpu) {
  const bool in_float = p.type() != Type::f64;
  std::vector<Candidate> all = global_pool_candidates(p, gpu);
  if (in_float && p.op == Op::avgpool) append_new(all, global_average_candidates(p, gpu));
  const std::vector<StencilProblem> stencils = as_stencils(p);
  if (in_float && !stencils.empty() && stencils[0].window > 0)
    append_new(all, stencil_candidates(p, gpu));
  append_new(all, separable_candidates(p, gpu));
  if (in_float) append_new(all, stencil_candidates(p, gpu));
  return all;
}

}  // namespace dnnshim::impl::tuned
