// The loops round the plain kernels that one thread runs, on the host or the GPU.
#pragma once

#include "engines/plain/kernel_args.h"

namespace dnnshim {
namespace impl {

template <class Visit>
DNNSHIM_SHARED void for_each_index(const Index& extents, const Visit& visit) {
  Index i{};
  for (i.n = 0; i.n < extents.n; ++i.n) {
    for (i.c = 0; i.c < extents.c; ++i.c) {
      for (i.d = 0; i.d < extents.d; ++i.d) {
        for (i.h = 0; i.h < extents.h; ++i.h) {
          for (i.w = 0; i.w < extents.w; ++i.w) visit(i);
        }
      }
    }
  }
}

// Sums and publishes one output of a reduction. Returns what apply() takes.
template <class Kernel>
DNNSHIM_SHARED Sums reduce_one(const KernelArgs& a, const Index& outer) {
  Sums sums{Kernel::pivot(a, outer), {}};
  for_each_index(a.inner, [&](const Index& inner) { Kernel::add(a, outer, inner, sums); });
  const Sums result = Kernel::conclude(a, outer, sums);
  Kernel::publish(a, outer, result);
  return result;
}

template <class Kernel>
DNNSHIM_SHARED void reduce_and_apply(const KernelArgs& a, const Index& outer) {
  const Sums result = reduce_one<Kernel>(a, outer);
  if (!Kernel::kRevisits) return;
  for_each_index(a.inner, [&](const Index& inner) { Kernel::apply(a, outer, inner, result); });
}

}  // namespace impl
}  // namespace dnnshim
