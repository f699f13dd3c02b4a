#include "engines/tuned/elementary.cuh"
#include "engines/tuned/lrn.cuh"
#include "engines/tuned/sampler.cuh"

namespace dnnshim::impl::tuned {

#define DNNSHIM_ELEMENTARY(Function, T)                                    \
  DNNSHIM_KERNEL(Function##_elements_##T, (kBlockThreads), ElementaryArgs, \
                 EachElement<Function, T, 1>::run)                         \
  DNNSHIM_KERNEL(Function##_vectors_##T, (kBlockThreads), ElementaryArgs,  \
                 EachElement<Function, T, 16 / sizeof(T)>::run)
#define DNNSHIM_SAMPLER(pass, T) \
  DNNSHIM_KERNEL(pass##_##T, (kSamplerThreads), SamplerArgs, Sampler<T>::pass)
#define DNNSHIM_LRN(pass, T)                                                            \
  DNNSHIM_KERNEL(lrn_##pass##_2_##T, (kLrnThreads), LrnArgs, LocalResponse<T, 2>::pass) \
  DNNSHIM_KERNEL(lrn_##pass##_4_##T, (kLrnThreads), LrnArgs, LocalResponse<T, 4>::pass)
#define DNNSHIM_LAYERS(T)                \
  DNNSHIM_ELEMENTARY(Activating, T)      \
  DNNSHIM_ELEMENTARY(Differentiating, T) \
  DNNSHIM_ELEMENTARY(Calculating, T)     \
  DNNSHIM_LRN(forward, T)                \
  DNNSHIM_LRN(backward, T)               \
  DNNSHIM_ELEMENTARY(Masking, T)         \
  DNNSHIM_SAMPLER(sample, T) DNNSHIM_SAMPLER(scatter, T) DNNSHIM_SAMPLER(grid_gradient, T)
DNNSHIM_EACH_TYPE(DNNSHIM_LAYERS)

}  // namespace dnnshim::impl::tuned
