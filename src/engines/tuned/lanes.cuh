// What every tuned kernel needs: element types, vectors of them, and the instructions that only
// newer GPUs have. Without nvcc, a test's emulator supplies CUDA's built-in names.
#pragma once

#include <math.h>

#include "core/element.h"

#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
#define DNNSHIM_AMPERE 1
#else
#define DNNSHIM_AMPERE 0
#endif

#ifdef __CUDACC__
#define DNNSHIM_UNROLL _Pragma("unroll")
#define DNNSHIM_ROLLED _Pragma("unroll 1")
#define DNNSHIM_BY_TWO _Pragma("unroll 2")
#define DNNSHIM_BY_FOUR _Pragma("unroll 4")
#define DNNSHIM_BY_EIGHT _Pragma("unroll 8")
// The host finds a kernel by its name, which ends with the type's.
#define DNNSHIM_KERNEL(name, bounds, Args, ...)                            \
  extern "C" __global__ void __launch_bounds__ bounds name(const Args a) { \
    grid_dependency_wait();                                                \
    __VA_ARGS__(a);                                                        \
  }
#else
#define DNNSHIM_UNROLL
#define DNNSHIM_ROLLED
#define DNNSHIM_BY_TWO
#define DNNSHIM_BY_FOUR
#define DNNSHIM_BY_EIGHT
#endif

#define DNNSHIM_EACH_TYPE(X) X(f32) X(f16) X(bf16)

namespace dnnshim::impl::tuned {

using f32 = float;
struct f16 {
  uint16_t bits;
};
struct bf16 {
  uint16_t bits;
};

// Programmatic dependent launch, from sm_90 on: a kernel starts while the one before it finishes,
// and waits for it here. The read-only loads are not used anywhere, since the compiler may move
// them in front of this.
DNNSHIM_SHARED void grid_dependency_wait() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}
// Only for a kernel that one of ours follows.
DNNSHIM_SHARED void launch_dependents() {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

DNNSHIM_SHARED int thread_index() { return static_cast<int>(threadIdx.x); }
DNNSHIM_SHARED int block_index() { return static_cast<int>(blockIdx.x); }
DNNSHIM_SHARED int block_size() { return static_cast<int>(blockDim.x); }

template <class Number>
DNNSHIM_SHARED Number least(Number a, Number b) {
  return a < b ? a : b;
}
template <class Number>
DNNSHIM_SHARED Number most(Number a, Number b) {
  return a > b ? a : b;
}
DNNSHIM_SHARED bool within(int index, int extent) {
  return static_cast<unsigned>(index) < static_cast<unsigned>(extent);
}

DNNSHIM_SHARED float minus_infinity() { return bits_float(0xff800000U); }

// NaN if either is.
DNNSHIM_SHARED float strict_max(float a, float b) {
#if DNNSHIM_AMPERE
  float result;
  asm("max.NaN.f32 %0, %1, %2;" : "=f"(result) : "f"(a), "f"(b));
  return result;
#else
  return a > b || a != a ? a : b;
#endif
}

// Predicated, since the compiler would branch round a run of these, and schedule nothing across.
DNNSHIM_SHARED void add_product_if(bool wanted, float a, float b, float& sum) {
#ifdef __CUDA_ARCH__
  asm("{ .reg .pred p; setp.ne.b32 p, %3, 0; @p fma.rn.f32 %0, %1, %2, %0; }"
      : "+f"(sum)
      : "f"(a), "f"(b), "r"(int{wanted}));
#else
  if (wanted) sum += a * b;
#endif
}

DNNSHIM_SHARED float widen(f32 value) { return value; }
DNNSHIM_SHARED float widen(f16 value) { return from_f16(value.bits); }
DNNSHIM_SHARED float widen(bf16 value) { return from_bf16(value.bits); }

// Both halves of a word in one instruction, which is also four times as fast as the one for one.
DNNSHIM_SHARED uint32_t round_pair(f16 /*type*/, float low, float high) {
#if DNNSHIM_AMPERE
  uint32_t word;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  return word;
#else
  return uint32_t{to_f16(high)} << 16 | to_f16(low);
#endif
}
DNNSHIM_SHARED uint32_t round_pair(bf16 /*type*/, float low, float high) {
#if DNNSHIM_AMPERE
  uint32_t word;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(high), "f"(low));
  return word;
#else
  return uint32_t{to_bf16(high)} << 16 | to_bf16(low);
#endif
}

template <int kLanes>
struct Floats {
  float lane[kLanes];

  static DNNSHIM_SHARED Floats all(float value) {
    Floats floats;
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes; ++i) floats.lane[i] = value;
    return floats;
  }
  DNNSHIM_SHARED float& operator[](int i) { return lane[i]; }
  DNNSHIM_SHARED float operator[](int i) const { return lane[i]; }
};

template <int kBytes>
struct WordOf {
  using type = uint32_t;
};
template <>
struct WordOf<2> {
  using type = uint16_t;
};

// Neighbouring elements as they lie in memory, moved by one instruction.
template <class T, int kLanes>
struct alignas(sizeof(T) * kLanes) Pack {
  static constexpr int kBytes = sizeof(T) * kLanes;
  using Word = typename WordOf<kBytes>::type;
  static constexpr int kWords = kBytes / sizeof(Word);
  Word word[kWords];

  static DNNSHIM_SHARED Pack at(const T* address) {
    return *reinterpret_cast<const Pack*>(address);
  }
  DNNSHIM_SHARED void put(T* address) const { *reinterpret_cast<Pack*>(address) = *this; }

  static DNNSHIM_SHARED Pack of(const Floats<kLanes>& values) {
    Pack pack;
    DNNSHIM_UNROLL
    for (int i = 0; i < kWords; ++i) {
      if constexpr (sizeof(T) == 4) {
        pack.word[i] = float_bits(values[i]);
      } else {
        const float high = kLanes > 1 ? values[(2 * i + 1) % kLanes] : 0;
        pack.word[i] = static_cast<Word>(round_pair(T{}, values[2 * i], high));
      }
    }
    return pack;
  }
  // Constants that need no rounding at run time.
  static DNNSHIM_SHARED Pack blank(bool lowest) {
    Pack pack;
    DNNSHIM_UNROLL
    for (int i = 0; i < kWords; ++i)
      pack.word[i] = static_cast<Word>(lowest ? lowest_word(T{}) : 0);
    return pack;
  }

  DNNSHIM_SHARED Floats<kLanes> floats() const {
    Floats<kLanes> values;
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes; ++i) {
      if constexpr (sizeof(T) == 4) {
        values[i] = bits_float(word[i]);
      } else {
        values[i] = widen(T{static_cast<uint16_t>(uint32_t{word[i / 2]} >> (i % 2 * 16))});
      }
    }
    return values;
  }

 private:
  static DNNSHIM_SHARED uint32_t lowest_word(f32 /*type*/) { return 0xff800000U; }
  static DNNSHIM_SHARED uint32_t lowest_word(f16 /*type*/) { return 0xfc00fc00U; }
  static DNNSHIM_SHARED uint32_t lowest_word(bf16 /*type*/) { return 0xff80ff80U; }
};

// With a beta of 0, the old values are not read.
template <class T, int kLanes>
DNNSHIM_SHARED void store_blended(T* address, Floats<kLanes> values, float alpha, float beta) {
  DNNSHIM_UNROLL
  for (int i = 0; i < kLanes; ++i) values[i] *= alpha;
  if (beta != 0) {
    const Floats<kLanes> old = Pack<T, kLanes>::at(address).floats();
    DNNSHIM_UNROLL
    for (int i = 0; i < kLanes; ++i) values[i] += beta * old[i];
  }
  Pack<T, kLanes>::of(values).put(address);
}

template <class Real>
DNNSHIM_SHARED Real exchange(Real value, int distance) {
  return static_cast<Real>(__shfl_xor_sync(0xffffffffU, value, distance));
}

// Leaves the total with every thread of the warp, in a fixed order.
DNNSHIM_SHARED double add_across_warp(double value) {
  DNNSHIM_UNROLL
  for (int distance = 16; distance > 0; distance /= 2) value += exchange(value, distance);
  return value;
}

#ifdef __CUDACC__
DNNSHIM_SHARED char* dynamic_shared() {
  extern __shared__ __align__(16) char dynamic_memory[];
  return dynamic_memory;
}
#endif

template <class T>
DNNSHIM_SHARED T* in_shared(int bytes) {
  return reinterpret_cast<T*>(dynamic_shared() + bytes);
}

// For a kernel whose arithmetic is large and the same for each type. Calls visit(T{}).
template <class Visit>
DNNSHIM_SHARED void with_type(Type type, const Visit& visit) {
  if (type == Type::f32) return visit(f32{});
  if (type == Type::f16) return visit(f16{});
  visit(bf16{});
}

// Starts copying 16 bytes into shared memory, through no register where the GPU can.
DNNSHIM_SHARED void start_copy(void* shared, const void* global) {
#if DNNSHIM_AMPERE
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(global)
               : "memory");
#else
  Pack<f32, 4>::at(static_cast<const f32*>(global)).put(static_cast<f32*>(shared));
#endif
}
// The same, but with zeros unless the source `exists`.
DNNSHIM_SHARED void start_copy_or_clear(bool exists, void* shared, const void* global) {
#if DNNSHIM_AMPERE
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(global), "r"(exists ? 16 : 0));
#else
  if (exists) return start_copy(shared, global);
  Pack<f32, 4>{}.put(static_cast<f32*>(shared));
#endif
}
// The same for one float, which is 0 unless it `exists`.
DNNSHIM_SHARED void start_word_copy(bool exists, float* shared, const void* global) {
#if DNNSHIM_AMPERE
  asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(
                   static_cast<unsigned>(__cvta_generic_to_shared(shared))),
               "l"(global), "r"(exists ? 4 : 0));
#else
  *shared = exists ? *static_cast<const float*>(global) : 0;
#endif
}
DNNSHIM_SHARED void finish_copies() {
#if DNNSHIM_AMPERE
  asm volatile("cp.async.wait_all;" ::: "memory");
#endif
  __syncthreads();
}

// A thread can wait for its own copies but for the newest groups.
DNNSHIM_SHARED void close_copy_group() {
#if DNNSHIM_AMPERE
  asm volatile("cp.async.commit_group;" ::: "memory");
#endif
}
template <int kNewest>
DNNSHIM_SHARED void await_copy_groups() {
#if DNNSHIM_AMPERE
  asm volatile("cp.async.wait_group %0;" ::"n"(kNewest) : "memory");
#endif
}

}  // namespace dnnshim::impl::tuned
