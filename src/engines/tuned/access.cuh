// Loads and stores that cost one instruction for the address and one for the condition. Written in
// C++, each would be a branch, into which the compiler moves a dozen instructions of arithmetic.
#pragma once

#include "engines/tuned/lanes.cuh"

namespace dnnshim::impl::tuned {

// Keeps the compiler from taking an address apart and working it out anew at each use.
DNNSHIM_SHARED char* settled(void* address) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+l"(address));
#endif
  return static_cast<char*>(address);
}

DNNSHIM_SHARED int settled(int offset) {
#ifdef __CUDA_ARCH__
  asm volatile("" : "+r"(offset));
#endif
  return offset;
}

DNNSHIM_SHARED char* advanced(char* address, int steps, int bytes) {
#ifdef __CUDA_ARCH__
  asm("mad.wide.s32 %0, %1, %2, %0;" : "+l"(address) : "r"(steps), "r"(bytes));
  return address;
#else
  return address + int64_t{steps} * bytes;
#endif
}

// The next of addresses that lie `elements` apart. Kept as a running sum, it takes two
// instructions.
template <class T>
DNNSHIM_SHARED T* next_at(T* address, int elements) {
  return reinterpret_cast<T*>(settled(address + elements));
}

#define DNNSHIM_IF(condition, instruction) \
  "{ .reg .pred p; setp.ne.s32 p, " condition ", 0; @p " instruction "; }"

// For memory that the kernel does not write. Leaves `pack` as it is unless `exists`.
template <class T, int kLanes>
DNNSHIM_SHARED void load_if(bool exists, const char* address, Pack<T, kLanes>& pack) {
#ifdef __CUDA_ARCH__
  const int flag = exists;
  if constexpr (sizeof pack == 2) {
    asm(DNNSHIM_IF("%2", "ld.global.b16 %0, [%1]") : "+h"(pack.word[0]) : "l"(address), "r"(flag));
  } else if constexpr (sizeof pack == 4) {
    asm(DNNSHIM_IF("%2", "ld.global.b32 %0, [%1]") : "+r"(pack.word[0]) : "l"(address), "r"(flag));
  } else if constexpr (sizeof pack == 16) {
    asm(DNNSHIM_IF("%5", "ld.global.v4.b32 {%0, %1, %2, %3}, [%4]")
        : "+r"(pack.word[0]), "+r"(pack.word[1]), "+r"(pack.word[2]), "+r"(pack.word[3])
        : "l"(address), "r"(flag));
  } else {
    asm(DNNSHIM_IF("%3", "ld.global.v2.b32 {%0, %1}, [%2]")
        : "+r"(pack.word[0]), "+r"(pack.word[1])
        : "l"(address), "r"(flag));
  }
#else
  if (exists) pack = Pack<T, kLanes>::at(reinterpret_cast<const T*>(address));
#endif
}

template <class T, int kLanes>
DNNSHIM_SHARED void store_if(bool exists, char* address, const Pack<T, kLanes>& pack) {
#ifdef __CUDA_ARCH__
  const int flag = exists;
  if constexpr (sizeof pack == 2) {
    asm volatile(DNNSHIM_IF("%2", "st.global.b16 [%1], %0")::"h"(pack.word[0]), "l"(address),
                 "r"(flag));
  } else if constexpr (sizeof pack == 4) {
    asm volatile(DNNSHIM_IF("%2", "st.global.b32 [%1], %0")::"r"(pack.word[0]), "l"(address),
                 "r"(flag));
  } else if constexpr (sizeof pack == 16) {
    asm volatile(DNNSHIM_IF("%5", "st.global.v4.b32 [%4], {%0, %1, %2, %3}")::"r"(pack.word[0]),
                 "r"(pack.word[1]), "r"(pack.word[2]), "r"(pack.word[3]), "l"(address), "r"(flag));
  } else {
    asm volatile(DNNSHIM_IF("%3", "st.global.v2.b32 [%2], {%0, %1}")::"r"(pack.word[0]),
                 "r"(pack.word[1]), "l"(address), "r"(flag));
  }
#else
  if (exists) pack.put(reinterpret_cast<T*>(address));
#endif
}

template <class T>
DNNSHIM_SHARED void store_shared_if(bool exists, char* address, const Pack<T, 1>& pack) {
#ifdef __CUDA_ARCH__
  const auto offset = static_cast<unsigned>(__cvta_generic_to_shared(address));
  const int flag = exists;
  if constexpr (sizeof pack == 2) {
    asm volatile(DNNSHIM_IF("%2", "st.shared.b16 [%1], %0")::"h"(pack.word[0]), "r"(offset),
                 "r"(flag));
  } else {
    asm volatile(DNNSHIM_IF("%2", "st.shared.b32 [%1], %0")::"r"(pack.word[0]), "r"(offset),
                 "r"(flag));
  }
#else
  if (exists) pack.put(reinterpret_cast<T*>(address));
#endif
}

// Whole vectors, which the cache drops first if they are `fleeting`.
class CacheHint {
 public:
  DNNSHIM_SHARED explicit CacheHint(bool fleeting) {
#if DNNSHIM_AMPERE
    uint64_t first;
    asm("createpolicy.fractional.L2::evict_first.b64 %0;" : "=l"(first));
    asm("createpolicy.fractional.L2::evict_normal.b64 %0;" : "=l"(policy_));
    if (fleeting) policy_ = first;
#else
    static_cast<void>(fleeting);
#endif
  }

  template <class T, int kLanes>
  DNNSHIM_SHARED Pack<T, kLanes> load(bool exists, const T* address) const {
    Pack<T, kLanes> pack{};
#if DNNSHIM_AMPERE
    asm volatile(DNNSHIM_IF("%5", "ld.global.L2::cache_hint.v4.b32 {%0, %1, %2, %3}, [%4], %6")
                 : "+r"(pack.word[0]), "+r"(pack.word[1]), "+r"(pack.word[2]), "+r"(pack.word[3])
                 : "l"(address), "r"(int{exists}), "l"(policy_));
#else
    if (exists) pack = Pack<T, kLanes>::at(address);
#endif
    return pack;
  }

  template <class T, int kLanes>
  DNNSHIM_SHARED void store(T* address, const Pack<T, kLanes>& pack) const {
#if DNNSHIM_AMPERE
    if constexpr (sizeof pack == 16) {
      asm volatile(
          "st.global.L2::cache_hint.v4.b32 [%4], {%0, %1, %2, %3}, %5;" ::"r"(pack.word[0]),
          "r"(pack.word[1]), "r"(pack.word[2]), "r"(pack.word[3]), "l"(address), "l"(policy_));
      return;
    }
#endif
    pack.put(address);
  }

#if DNNSHIM_AMPERE
 private:
  uint64_t policy_ = 0;
#endif
};

}  // namespace dnnshim::impl::tuned
