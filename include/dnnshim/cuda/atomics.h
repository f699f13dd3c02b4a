/// @file
/// Atomic adds of the built-in types. Part of cuda_compat.h.
#ifndef DNNSHIM_CUDA_ATOMICS_H_
#define DNNSHIM_CUDA_ATOMICS_H_

#include "features.h"

// Old programs include CUDA's headers from inside extern "C".
extern "C++" {
namespace dnnshim {

namespace cuda_detail {

// The members of __half changed in CUDA 9, so values are reached through their bytes.
template <typename To, typename From>
DNNSHIM_DEVICE_INLINE To bits_as(From from) {
  To to;
  memcpy(static_cast<void*>(&to), &from, sizeof(To));
  return to;
}

// Replaces *word by update(*word) and returns what it replaced. Bits are compared, not values,
// because a NaN never equals itself.
template <typename Word, typename Update>
DNNSHIM_DEVICE_INLINE Word update_atomically(Word* word, Update update) {
  Word seen = *static_cast<volatile Word*>(word);
  for (;;) {
    const Word found = atomicCAS(word, seen, update(seen));
    if (found == seen) return found;
    seen = found;
  }
}

struct AddDouble {
  double value;
  // A plain + could be fused with the caller's multiplication, and round unlike the hardware.
  DNNSHIM_DEVICE_INLINE unsigned long long operator()(unsigned long long word) const {
    return bits_as<unsigned long long>(__dadd_rn(bits_as<double>(word), value));
  }
};

// float has over twice the precision of either 16-bit type, so rounding twice changes nothing.
template <typename T>
DNNSHIM_DEVICE_INLINE T sum(T a, T b);

template <typename T>
DNNSHIM_DEVICE_INLINE T part_of(unsigned word, unsigned shift) {
  return bits_as<T>(static_cast<unsigned short>(word >> shift));
}

// Adds to 16 bits of a word. The other 16 are copied, since adding 0 would change -0 and NaNs.
template <typename T>
struct AddToPart {
  T value;
  unsigned shift;
  DNNSHIM_DEVICE_INLINE unsigned operator()(unsigned word) const {
    const unsigned part = bits_as<unsigned short>(sum(part_of<T>(word, shift), value));
    return (word & ~(0xffffu << shift)) | (part << shift);
  }
};

template <typename T>
struct AddToBothParts {
  unsigned values;
  DNNSHIM_DEVICE_INLINE unsigned operator()(unsigned word) const {
    const AddToPart<T> low = {part_of<T>(values, 0), 0};
    const AddToPart<T> high = {part_of<T>(values, 16), 16};
    return high(low(word));
  }
};

// Before sm_70 the narrowest compare-and-swap is 32 bits, so this works on the enclosing word.
template <typename T>
DNNSHIM_DEVICE_INLINE T add_single(T* address, T value) {
  const unsigned offset = static_cast<unsigned>(reinterpret_cast<size_t>(address) & 2);
  unsigned* word = reinterpret_cast<unsigned*>(reinterpret_cast<char*>(address) - offset);
  const AddToPart<T> add = {value, offset * 8};
  return part_of<T>(update_atomically(word, add), add.shift);
}

template <typename T, typename Pair>
DNNSHIM_DEVICE_INLINE Pair add_pair(Pair* address, Pair value) {
  const AddToBothParts<T> add = {bits_as<unsigned>(value)};
  return bits_as<Pair>(update_atomically(reinterpret_cast<unsigned*>(address), add));
}

}  // namespace cuda_detail

/// Adds `value` to *address, in global or shared memory, and returns the value from before.
DNNSHIM_DEVICE_INLINE double atomic_add(double* address, double value) {
#if DNNSHIM_NATIVE_ATOMIC_DOUBLE
  return ::atomicAdd(address, value);
#else
  const cuda_detail::AddDouble add = {value};
  return cuda_detail::bits_as<double>(
      cuda_detail::update_atomically(reinterpret_cast<unsigned long long*>(address), add));
#endif
}

/// Native everywhere, as are the integer forms. They let a template use one name for every type.
DNNSHIM_DEVICE_INLINE float atomic_add(float* address, float value) {
  return ::atomicAdd(address, value);
}
/// Adds to an int.
DNNSHIM_DEVICE_INLINE int atomic_add(int* address, int value) {
  return ::atomicAdd(address, value);
}
/// Adds to an unsigned int.
DNNSHIM_DEVICE_INLINE unsigned atomic_add(unsigned* address, unsigned value) {
  return ::atomicAdd(address, value);
}
/// Adds to an unsigned long long.
DNNSHIM_DEVICE_INLINE unsigned long long atomic_add(unsigned long long* address,
                                                    unsigned long long value) {
  return ::atomicAdd(address, value);
}

}  // namespace dnnshim
}  // extern "C++"

#endif  // DNNSHIM_CUDA_ATOMICS_H_
