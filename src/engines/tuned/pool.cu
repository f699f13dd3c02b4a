// The entry points of pooling.
#include "engines/tuned/max_pool_gradient.cuh"
#include "engines/tuned/stencil_blocks.cuh"

namespace dnnshim::impl::tuned {

#define DNNSHIM_POOL_OP(name, Op, T)                         \
  DNNSHIM_POOL_WINDOWS(DNNSHIM_SINGLE_STENCILS, name, Op, T) \
  DNNSHIM_POOL_WINDOWS(DNNSHIM_PAIRED_STENCIL, name, Op, T)
#define DNNSHIM_POOL_KERNELS(T)                         \
  DNNSHIM_POOL_OP(average, Average, T)                  \
  DNNSHIM_POOL_OP(average_dx, AverageGradient, T)       \
  DNNSHIM_POOL_OP(maximum, Maximum, T)                  \
  DNNSHIM_SINGLE_STENCILS(0, 0, 3, winners, Winners, T) \
  DNNSHIM_PAIRED_STENCIL(0, 0, 3, winners, Winners, T)  \
  DNNSHIM_POOL_OP(maximum_dx, MaximumGradient, T)
DNNSHIM_EACH_TYPE(DNNSHIM_POOL_KERNELS)

}  // namespace dnnshim::impl::tuned
