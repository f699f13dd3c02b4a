// Vectors of the compiler's own, which become SSE2 or NEON, and AVX2 where the processor has it.
#pragma once

#include <cstdint>
#include <cstring>
#include <type_traits>

// Wide vectors are passed only between inlined functions, so their calling convention is moot.
#pragma GCC diagnostic ignored "-Wpsabi"

#define DNNSHIM_INLINED __attribute__((always_inline))

namespace dnnshim::impl::host {

template <class T, int kCount>
struct VectorOf {
  typedef T Type __attribute__((vector_size(kCount * sizeof(T))));
};
template <class T>
struct VectorOf<T, 1> {
  using Type = T;
};
// With one lane it is the number itself, so one loop body also serves what is left over.
template <class T, int kCount>
using Vector = typename VectorOf<T, kCount>::Type;

// The lanes of the vectors that every processor has.
template <class T>
constexpr int kLanes = static_cast<int>(16 / sizeof(T));

template <class V, class T>
DNNSHIM_INLINED inline V load_lanes(const T* from) {
  V lanes;
  std::memcpy(&lanes, from, sizeof lanes);
  return lanes;
}

template <class V, class T>
DNNSHIM_INLINED inline void store_lanes(T* to, const V& lanes) {
  std::memcpy(to, &lanes, sizeof lanes);
}

// Subtracting 0, unlike adding it, keeps the sign of -0 and so compiles to nothing.
template <class V, class T>
DNNSHIM_INLINED inline V splat(T value) {
  return value - V{};
}

// The cell may lie past the end of its tensor.
template <class T>
DNNSHIM_INLINED inline void fetch_soon(const T* from, int64_t cells) {
  __builtin_prefetch(
      reinterpret_cast<void*>(reinterpret_cast<uintptr_t>(from) + cells * sizeof(T)));
}

#ifdef __x86_64__
inline bool has_avx2() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }

template <class Kernel>
__attribute__((target("avx2,fma"), flatten)) void with_avx2(const Kernel& kernel) {
  kernel(std::integral_constant<int, 32>());
}
#else
inline bool has_avx2() { return false; }
#endif

// Calls kernel(bytes of a vector). It and all that it calls with vectors must be DNNSHIM_INLINED,
// which compiles them again for AVX2.
template <class Kernel>
void with_vectors([[maybe_unused]] bool avx2, const Kernel& kernel) {
#ifdef __x86_64__
  if (avx2) return with_avx2(kernel);
#endif
  kernel(std::integral_constant<int, 16>());
}

}  // namespace dnnshim::impl::host
