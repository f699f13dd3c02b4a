// The plain kernels' GPU entry points. No CUB and no CUDA headers, so any toolkit builds them.
#include "engines/plain/kernel_list.h"
#include "engines/plain/loops.h"

namespace dnnshim {
namespace impl {

template <class Int>
DNNSHIM_SHARED int64_t peel(Int& flat, int64_t extent) {
  if (extent == 1) return 0;
  const Int rest = flat / Int(extent);
  const Int index = flat - rest * Int(extent);
  flat = rest;
  return index;
}

template <class Int>
DNNSHIM_SHARED Index unravel_as(Int flat, const Index& extents, bool channels_last) {
  Index i;
  if (channels_last) i.c = peel(flat, extents.c);
  i.w = peel(flat, extents.w);
  i.h = peel(flat, extents.h);
  i.d = peel(flat, extents.d);
  if (!channels_last) i.c = peel(flat, extents.c);
  i.n = flat;
  return i;
}

// Dividing in 32 bits is several times faster.
DNNSHIM_SHARED Index unravel(int64_t flat, const Index& extents, bool channels_last = false) {
  return count_of(extents) <= 0xffffffffLL ? unravel_as(uint32_t(flat), extents, channels_last)
                                           : unravel_as(flat, extents, channels_last);
}

template <class Kernel, class Real>
DNNSHIM_SHARED void map(const KernelArgs& a) {
  const int64_t count = count_of(a.outer);
  const int64_t step = int64_t(gridDim.x) * kBlockThreads;
  for (int64_t i = int64_t(blockIdx.x) * kBlockThreads + threadIdx.x; i < count; i += step) {
    Kernel::template at<Real>(a, unravel(i, a.outer, a.channels_last));
  }
}

template <class Kernel>
DNNSHIM_SHARED void merge(const KernelArgs& a, Sums other, Sums& sums) {
  if (Kernel::kCombines) return Kernel::combine(a, other, sums);
  if (Kernel::kRaisesPivot) {
    Kernel::raise_pivot(a, other.pivot, sums);
    Kernel::raise_pivot(a, sums.pivot, other);
  }
  for (int s = 0; s < Kernel::kSums; ++s) sums.of[s] += other.of[s];
}

// Leaves the block's totals with every thread. The order is fixed, so results repeat.
template <class Kernel>
DNNSHIM_SHARED void add_across_block(const KernelArgs& a, Sums& sums) {
  __shared__ Sums shared[kBlockThreads];
  shared[threadIdx.x] = sums;
  __syncthreads();
  for (int half = kBlockThreads / 2; half > 0; half /= 2) {
    if (int(threadIdx.x) < half) merge<Kernel>(a, shared[threadIdx.x + half], shared[threadIdx.x]);
    __syncthreads();
  }
  sums = shared[0];
  __syncthreads();
}

// One block's share of one output's terms. Neighbouring blocks take neighbouring channels, which
// lets the cache serve channels-last data.
struct Share {
  DNNSHIM_SHARED Share(const KernelArgs& a, int64_t job)
      : part(job / count_of(a.outer)),
        output(job % count_of(a.outer)),
        outer(unravel(output, a.outer)),
        first(part * kBlockThreads + threadIdx.x),
        step(a.parts * kBlockThreads) {}
  int64_t part, output;
  Index outer;
  int64_t first, step;
};

template <class Kernel>
DNNSHIM_SHARED Sums gather(const KernelArgs& a, const Share& share) {
  Sums sums{Kernel::pivot(a, share.outer), {0, 0, 0, 0}};
  for (int64_t i = share.first; i < count_of(a.inner); i += share.step) {
    Kernel::add(a, share.outer, unravel(i, a.inner), sums);
  }
  add_across_block<Kernel>(a, sums);
  return sums;
}

// With several parts, this kernel runs first and leaves each part's sums in the workspace.
template <class Kernel>
DNNSHIM_SHARED void gather_parts(const KernelArgs& a) {
  for (int64_t job = blockIdx.x; job < count_of(a.outer) * a.parts; job += gridDim.x) {
    const Share share(a, job);
    const Sums sums = gather<Kernel>(a, share);
    if (threadIdx.x == 0) a.partials[share.output * a.parts + share.part] = sums;
  }
}

template <class Kernel>
DNNSHIM_SHARED Sums add_parts(const KernelArgs& a, const Share& share) {
  const Sums* const parts = a.partials + share.output * a.parts;
  Sums sums{parts[0].pivot, {0, 0, 0, 0}};
  for (int64_t part = threadIdx.x; part < a.parts; part += kBlockThreads) {
    merge<Kernel>(a, parts[part], sums);
  }
  add_across_block<Kernel>(a, sums);
  return sums;
}

template <class Kernel>
DNNSHIM_SHARED void reduce(const KernelArgs& a) {
  const int64_t jobs = count_of(a.outer) * (Kernel::kRevisits ? a.parts : 1);
  for (int64_t job = blockIdx.x; job < jobs; job += gridDim.x) {
    const Share share(a, job);
    const Sums result = Kernel::conclude(
        a, share.outer, a.parts > 1 ? add_parts<Kernel>(a, share) : gather<Kernel>(a, share));
    if (share.first == 0) Kernel::publish(a, share.outer, result);
    for (int64_t i = share.first; Kernel::kRevisits && i < count_of(a.inner); i += share.step) {
      Kernel::apply(a, share.outer, unravel(i, a.inner), result);
    }
  }
}

template <class Kernel>
DNNSHIM_SHARED void reduce_by_thread(const KernelArgs& a) {
  const int64_t count = Kernel::kByThreadToo ? count_of(a.outer) : 0;
  const int64_t step = int64_t(gridDim.x) * kBlockThreads;
  for (int64_t i = int64_t(blockIdx.x) * kBlockThreads + threadIdx.x; i < count; i += step) {
    reduce_and_apply<Kernel>(a, unravel(i, a.outer, a.channels_last));
  }
}

#define DNNSHIM_ENTRY(name, body) \
  extern "C" __global__ void __launch_bounds__(kBlockThreads) name(const KernelArgs a) { body(a); }
#define DNNSHIM_MAP(Kernel, op, pass)               \
  DNNSHIM_ENTRY(Kernel##_f32, (map<Kernel, float>)) \
  DNNSHIM_ENTRY(Kernel##_f64, (map<Kernel, double>))
#define DNNSHIM_REDUCTION(Kernel, op, pass)           \
  DNNSHIM_ENTRY(Kernel##_parts, gather_parts<Kernel>) \
  DNNSHIM_ENTRY(Kernel##_reduce, reduce<Kernel>)      \
  DNNSHIM_ENTRY(Kernel##_by_thread, reduce_by_thread<Kernel>)

DNNSHIM_MAP_KERNELS(DNNSHIM_MAP)
DNNSHIM_REDUCTION_KERNELS(DNNSHIM_REDUCTION)

}  // namespace impl
}  // namespace dnnshim
