#include "engines/tuned/elementary.cuh"
#include "engines/tuned/sampler.cuh"

namespace dnnshim::impl::tuned {

#define DNNSHIM_ELEMENTARY(Function, T)                                    \
  DNNSHIM_KERNEL(Function##_elements_##T, (kBlockThreads), ElementaryArgs, \
                 EachElement<Function, T, 1>::run)                         \
  DNNSHIM_KERNEL(Function##_vectors_##T, (kBlockThreads), ElementaryArgs,  \
                 EachElement<Function, T, 16 / sizeof(T)>::run)
#define DNNSHIM_SAMPLER(pass, T) \
  DNNSHIM_KERNEL(pass##_##T, (kSamplerThreads), SamplerArgs, Sampler<T>::pass)
#define DNNSHIM_LAYERS(T)                \
  DNNSHIM_ELEMENTARY(Activating, T)      \
  DNNSHIM_ELEMENTARY(Differentiating, T) \
  DNNSHIM_ELEMENTARY(Calculating, T)     \
  DNNSHIM_ELEMENTARY(Masking, T)         \
  DNNSHIM_SAMPLER(sample, T) DNNSHIM_SAMPLER(scatter, T) DNNSHIM_SAMPLER(grid_gradient, T)
DNNSHIM_EACH_TYPE(DNNSHIM_LAYERS)

}  // namespace dnnshim::impl::tuned
