// For gradients that each element of dy adds to a dx of float or double.
#pragma once

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

// On the host, one thread has a whole plane.
template <class Real>
DNNSHIM_SHARED void add_to(Real* sum, Real term) {
#ifdef __CUDA_ARCH__
  atomicAdd(sum, term);
#else
  *sum += term;
#endif
}
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 600
DNNSHIM_SHARED void add_to(double* sum, double term) {
  unsigned long long* const word = reinterpret_cast<unsigned long long*>(sum);
  for (unsigned long long seen = *word, expected = ~seen; seen != expected;) {
    expected = seen;
    seen = atomicCAS(word, expected, __double_as_longlong(__longlong_as_double(expected) + term));
  }
}
#endif

struct Scattering : Reduction {
  static const bool kRevisits = true;
  static const bool kByThreadToo = true;
  static const bool kScatters = true;
  static const int kSums = 1;

  static DNNSHIM_SHARED void add(const KernelArgs&, const Index&, const Index&, Sums&) {}
  static DNNSHIM_SHARED void publish(const KernelArgs&, const Index&, const Sums&) {}
};

}  // namespace impl
}  // namespace dnnshim
