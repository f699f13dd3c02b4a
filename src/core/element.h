// Element types and how to read and write them. C++11, because the plain kernels include it.
#pragma once

#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define DNNSHIM_SHARED __device__ __forceinline__
#else
#define DNNSHIM_SHARED inline
#endif

namespace dnnshim {
namespace impl {

// The integers are only for indices and seeds.
enum class Type : int32_t { f32, f16, bf16, f64, i32, i64 };

DNNSHIM_SHARED uint32_t float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

DNNSHIM_SHARED float bits_float(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

DNNSHIM_SHARED float from_bf16(uint16_t bits) { return bits_float(uint32_t(bits) << 16); }

DNNSHIM_SHARED uint16_t to_bf16(float value) {
  const uint32_t bits = float_bits(value);
  if ((bits & 0x7fffffffu) > 0x7f800000u) return uint16_t((bits >> 16) | 0x40u);
  return uint16_t((bits + 0x7fffu + ((bits >> 16) & 1u)) >> 16);
}

DNNSHIM_SHARED float from_f16(uint16_t bits) {
#ifdef __CUDA_ARCH__
  float value;
  asm("{ .reg .f16 h; mov.b16 h, %1; cvt.f32.f16 %0, h; }" : "=f"(value) : "h"(bits));
  return value;
#else
  const uint32_t sign = uint32_t(bits & 0x8000u) << 16;
  const uint32_t rest = bits & 0x7fffu;
  if (rest >= 0x7c00u) return bits_float(sign | 0x7f800000u | (rest << 13));
  if (rest < 0x400u) return bits_float(sign | float_bits(float(rest) / 16777216.0f));
  return bits_float(sign | ((rest << 13) + (112u << 23)));
#endif
}

DNNSHIM_SHARED uint16_t to_f16(float value) {
#ifdef __CUDA_ARCH__
  uint16_t bits;
  asm("{ .reg .f16 h; cvt.rn.f16.f32 h, %1; mov.b16 %0, h; }" : "=h"(bits) : "f"(value));
  return bits;
#else
  const uint32_t sign = (float_bits(value) >> 16) & 0x8000u;
  const uint32_t rest = float_bits(value) & 0x7fffffffu;
  if (rest > 0x7f800000u) return uint16_t(sign | 0x7e00u);
  if (rest >= 0x477ff000u) return uint16_t(sign | 0x7c00u);
  // Adding one half leaves a subnormal result, correctly rounded, in the low bits.
  if (rest < 0x38800000u) return uint16_t(sign | (float_bits(bits_float(rest) + 0.5f) & 0x7ffu));
  return uint16_t(sign | ((rest - (112u << 23) + 0xfffu + ((rest >> 13) & 1u)) >> 13));
#endif
}

DNNSHIM_SHARED int64_t load_integer(const void* data, Type type, int64_t at) {
  return type == Type::i32 ? static_cast<const int32_t*>(data)[at]
                           : static_cast<const int64_t*>(data)[at];
}

DNNSHIM_SHARED void store_integer(void* data, Type type, int64_t at, int64_t value) {
  if (type == Type::i32) {
    static_cast<int32_t*>(data)[at] = int32_t(value);
  } else {
    static_cast<int64_t*>(data)[at] = value;
  }
}

// On a GPU these two take no integers, which would cost every kernel a branch.
template <class Real>
DNNSHIM_SHARED Real load(const void* data, Type type, int64_t at) {
  if (type == Type::f32) return Real(static_cast<const float*>(data)[at]);
  if (type == Type::f64) return Real(static_cast<const double*>(data)[at]);
#ifndef __CUDACC__
  if (type > Type::f64) return Real(load_integer(data, type, at));
#endif
  const uint16_t bits = static_cast<const uint16_t*>(data)[at];
  return Real(type == Type::f16 ? from_f16(bits) : from_bf16(bits));
}

template <class Real>
DNNSHIM_SHARED void store(void* data, Type type, int64_t at, Real value) {
  if (type == Type::f32) {
    static_cast<float*>(data)[at] = float(value);
  } else if (type == Type::f64) {
    static_cast<double*>(data)[at] = double(value);
#ifndef __CUDACC__
  } else if (type > Type::f64) {
    store_integer(data, type, at, int64_t(value));
#endif
  } else {
    static_cast<uint16_t*>(data)[at] =
        type == Type::f16 ? to_f16(float(value)) : to_bf16(float(value));
  }
}

}  // namespace impl
}  // namespace dnnshim
