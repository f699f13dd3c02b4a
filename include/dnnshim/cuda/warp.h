/// @file
/// Shuffles and votes. Part of cuda_compat.h.
#ifndef DNNSHIM_CUDA_WARP_H_
#define DNNSHIM_CUDA_WARP_H_

#include "features.h"

// Old programs include CUDA's headers from inside extern "C".
extern "C++" {
namespace dnnshim {

/// The mask of all 32 lanes. In the warp functions, `mask` names the lanes that take part, and each
/// of them must make the call. Before CUDA 9 nothing waits for them, so they must also be on the
/// same branch.
const unsigned kFullWarp = 0xffffffffu;

/// The lanes of `mask` whose predicate holds.
DNNSHIM_DEVICE_INLINE unsigned ballot(unsigned mask, bool predicate) {
#if DNNSHIM_HAS_SYNC_WARP
  return __ballot_sync(mask, predicate) & mask;
#else
  return __ballot(predicate) & mask;
#endif
}

/// Whether the predicate holds in any lane of `mask`.
DNNSHIM_DEVICE_INLINE bool vote_any(unsigned mask, bool predicate) {
  return ballot(mask, predicate) != 0;
}

/// Whether the predicate holds in every lane of `mask`.
DNNSHIM_DEVICE_INLINE bool vote_all(unsigned mask, bool predicate) {
  return ballot(mask, !predicate) == 0;
}

/// The lanes that happen to be executing this call together.
DNNSHIM_DEVICE_INLINE unsigned active_mask() {
#if DNNSHIM_HAS_SYNC_WARP
  return __activemask();
#else
  return __ballot(1);
#endif
}

/// Waits for the lanes of `mask` and orders their memory accesses.
DNNSHIM_DEVICE_INLINE void sync_warp(unsigned mask = kFullWarp) {
#if DNNSHIM_HAS_SYNC_WARP
  __syncwarp(mask);
#else
  (void)mask;  // These GPUs run a warp in step.
  __threadfence_block();
#endif
}

#if DNNSHIM_HAS_SHUFFLE

#if DNNSHIM_HAS_SYNC_WARP
#define DNNSHIM_SHUFFLE_WORD(name, word, lane) __##name##_sync(mask, word, lane, width)
#else
#define DNNSHIM_SHUFFLE_WORD(name, word, lane) ((void)mask, __##name(word, lane, width))
#endif

// Toolkits differ in the types they shuffle, but all take int. So any trivially copyable value
// travels as words.
#define DNNSHIM_DEFINE_SHUFFLE(name, Lane)                                          \
  template <typename T>                                                             \
  DNNSHIM_DEVICE_INLINE T name(unsigned mask, T value, Lane lane, int width = 32) { \
    int words[(sizeof(T) + 3) / 4] = {0};                                           \
    memcpy(words, &value, sizeof(T));                                               \
    for (unsigned i = 0; i < sizeof(words) / 4; ++i) {                              \
      words[i] = DNNSHIM_SHUFFLE_WORD(name, words[i], lane);                        \
    }                                                                               \
    memcpy(static_cast<void*>(&value), words, sizeof(T));                           \
    return value;                                                                   \
  }

DNNSHIM_DEFINE_SHUFFLE(shfl, int)            ///< `value` from lane `lane`
DNNSHIM_DEFINE_SHUFFLE(shfl_up, unsigned)    ///< `value` from `lane` lanes below
DNNSHIM_DEFINE_SHUFFLE(shfl_down, unsigned)  ///< `value` from `lane` lanes above
DNNSHIM_DEFINE_SHUFFLE(shfl_xor, int)        ///< `value` from the own lane xor `lane`

#undef DNNSHIM_DEFINE_SHUFFLE
#undef DNNSHIM_SHUFFLE_WORD

#endif  // DNNSHIM_HAS_SHUFFLE

}  // namespace dnnshim
}  // extern "C++"

#endif  // DNNSHIM_CUDA_WARP_H_
