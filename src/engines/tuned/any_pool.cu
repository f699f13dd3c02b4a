// The entry points of pooling with any window, and of the reductions.
#include "engines/tuned/line.cuh"
#include "engines/tuned/pool_direct.cuh"
#include "engines/tuned/pool_disjoint.cuh"
#include "engines/tuned/pool_separable.cuh"

namespace dnnshim::impl::tuned {

#define DNNSHIM_SEPARABLE(name, maximum, Real, lanes)                                       \
  DNNSHIM_KERNEL(separable_##name##_##Real##_##lanes, (kBlockThreads, 4), SeparableArgs,    \
                 SeparablePool<Real, lanes, maximum>::forward)                              \
  DNNSHIM_KERNEL(separable_##name##_dx_##Real##_##lanes, (kBlockThreads, 4), SeparableArgs, \
                 SeparablePool<Real, lanes, maximum>::backward)
#define DNNSHIM_SEPARABLE_KERNELS(Real, lanes) \
  DNNSHIM_SEPARABLE(average, false, Real, lanes) DNNSHIM_SEPARABLE(maximum, true, Real, lanes)
DNNSHIM_SEPARABLE_KERNELS(f32, 1)
DNNSHIM_SEPARABLE_KERNELS(f32, 4)
DNNSHIM_SEPARABLE_KERNELS(f64, 1)
DNNSHIM_SEPARABLE_KERNELS(f64, 2)

DNNSHIM_KERNEL(avgpool_by_thread, (kBlockThreads), WindowArgs, pool_by_thread<false>)
DNNSHIM_KERNEL(maxpool_by_thread, (kBlockThreads), WindowArgs, pool_by_thread<true>)
#define DNNSHIM_DISJOINT(T)                                                                      \
  DNNSHIM_KERNEL(maxpool_disjoint_##T, (kBlockThreads), DisjointArgs, disjoint_max_gradient<T>)  \
  DNNSHIM_KERNEL(maxpool_packed_2_##T, (kBlockThreads), DisjointArgs, packed_max_gradient<T, 2>) \
  DNNSHIM_KERNEL(maxpool_packed_4_##T, (kBlockThreads), DisjointArgs, packed_max_gradient<T, 4>)
DNNSHIM_EACH_TYPE(DNNSHIM_DISJOINT)

#define DNNSHIM_LINES(job, Kind, pass, T)                            \
  DNNSHIM_KERNEL(line_##job##_single_##T, (kBlockThreads), LineArgs, \
                 Lines<Kind, T, 1, false>::pass)                     \
  DNNSHIM_KERNEL(line_##job##_along_##T, (kBlockThreads), LineArgs,  \
                 Lines<Kind, T, 16 / sizeof(T), true>::pass)         \
  DNNSHIM_KERNEL(line_##job##_across_##T, (kBlockThreads), LineArgs, \
                 Lines<Kind, T, 16 / sizeof(T), false>::pass)
#define DNNSHIM_LINE_KERNELS(T)                   \
  DNNSHIM_LINES(sum, LineSum, forward, T)         \
  DNNSHIM_LINES(maximum, LineMaximum, forward, T) \
  DNNSHIM_LINES(winner, LineWinner, backward, T)
DNNSHIM_EACH_TYPE(DNNSHIM_LINE_KERNELS)
DNNSHIM_LINE_KERNELS(f64)

}  // namespace dnnshim::impl::tuned
