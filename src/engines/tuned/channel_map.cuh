// One affine function per channel, applied to every element. Blocks go from the tensor's end to its
// start, since the end is what the kernel before has left in the cache.
#pragma once

#include "engines/tuned/access.cuh"
#include "engines/tuned/channel_args.h"

namespace dnnshim::impl::tuned {

template <class T, bool kGradient>
struct ChannelMap {
  static constexpr int kLanes = kVectorBytes / sizeof(T);
  using Vector = Pack<T, kLanes>;

  static DNNSHIM_SHARED Coefficients coefficients(const ChannelArgs& a, int c) {
    if (kGradient || a.stored != nullptr) return a.stored[c];
    // Adding -0 keeps the sign of a zero.
    Coefficients k{0, a.alpha, -0.0F, 0};
    if (a.var != nullptr) {
      k.centre = a.mean[c];
      k.gain *= (a.scale != nullptr ? a.scale[c] : 1) * rsqrtf(a.var[c] + a.eps);
      if (a.shift != nullptr) k.offset = a.alpha * a.shift[c];
    } else if (a.bias != nullptr) {
      k.offset = a.alpha * widen(static_cast<const T*>(a.bias)[c]);
    }
    return k;
  }

  // Writes the lanes from `first` up to `last`.
  template <int kCount, class Lookup>
  static DNNSHIM_SHARED void apply(const ChannelArgs& a, int64_t at, const Pack<T, kCount>& x,
                                   const Pack<T, kCount>& dy, const Lookup& of_lane, int first = 0,
                                   int last = kCount) {
    T* const out = static_cast<T*>(a.out) + at;
    Floats<kCount> values = x.floats();
    DNNSHIM_UNROLL
    for (int i = 0; i < kCount; ++i) {
      const Coefficients k = of_lane(i);
      const float offset = kGradient ? dy.floats()[i] + k.offset : k.offset;
      values[i] = (values[i] - k.centre) * k.gain + offset;
      if (kGradient) values[i] *= k.dy_gain;
    }
    if (a.beta != 0) {
      const Floats<kCount> old = Pack<T, kCount>::at(out).floats();
      DNNSHIM_UNROLL
      for (int i = 0; i < kCount; ++i) values[i] += a.beta * old[i];
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kCount && !kGradient; ++i) values[i] = strict_max(values[i], a.floor);
    if (last - first == kCount)
      return CacheHint(a.fleeting).store(out, Pack<T, kCount>::of(values));
    DNNSHIM_UNROLL
    for (int i = 0; i < kCount; ++i) {
      store_if(i >= first && i < last, reinterpret_cast<char*>(out + i),
               Pack<T, 1>::of({values[i]}));
    }
  }

  // Loads all of them before it stores any: the output may be an input.
  template <class Visit>
  static DNNSHIM_SHARED void over_vectors(const ChannelArgs& a, int64_t first, int64_t step,
                                          const Visit& visit) {
    Vector x[kVectorsAtOnce];
    Vector dy[kVectorsAtOnce];
    DNNSHIM_UNROLL
    for (int i = 0; i < kVectorsAtOnce; ++i) {
      const int64_t at = (first + i * step) * kLanes;
      const bool mine = first + i * step < a.vectors;
      const CacheHint hint(false);
      x[i] = hint.load<T, kLanes>(mine, static_cast<const T*>(a.x) + at);
      dy[i] = kGradient ? hint.load<T, kLanes>(mine, static_cast<const T*>(a.dy) + at) : Vector{};
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kVectorsAtOnce; ++i) {
      if (first + i * step < a.vectors) visit(i, (first + i * step) * kLanes, x[i], dy[i]);
    }
  }

  static DNNSHIM_SHARED void tail(const ChannelArgs& a) {
    const int64_t at = a.vectors * kLanes + thread_index();
    if (block_index() != 0 || at >= a.count) return;
    const Coefficients k = coefficients(a, static_cast<int>(at / a.inner.value % a.channels.value));
    const auto x = Pack<T, 1>::at(static_cast<const T*>(a.x) + at);
    apply(a, at, x, kGradient ? Pack<T, 1>::at(static_cast<const T*>(a.dy) + at) : x,
          [&](int) { return k; });
  }

  static DNNSHIM_SHARED int from_the_end() { return static_cast<int>(gridDim.x - 1 - blockIdx.x); }

  static DNNSHIM_SHARED void planes(const ChannelArgs& a) {
    const int64_t first = int64_t{from_the_end()} * kVectorsAtOnce * kBlockThreads + thread_index();
    int channel = 0;
    int cell = 0;
    if (a.count <= INT32_MAX) {
      int rest = static_cast<int>(least(first, a.vectors) * kLanes);
      cell = a.inner.peel(rest);
      channel = a.channels.peel(rest);
    } else {
      cell = static_cast<int>(first * kLanes % a.inner.value);
      channel = static_cast<int>(first * kLanes / a.inner.value % a.channels.value);
    }
    over_vectors(
        a, first, kBlockThreads, [&](int i, int64_t at, const Vector& x, const Vector& dy) {
          int rest = cell + i * kBlockThreads * kLanes;
          const int left = a.inner.value - a.inner.peel(rest);
          rest += channel;
          const int c = a.channels.peel(rest);
          const Coefficients own = coefficients(a, c);
          if (left >= kLanes) return apply(a, at, x, dy, [&](int) { return own; });
          const Coefficients next = coefficients(a, c + 1 == a.channels.value ? 0 : c + 1);
          apply(a, at, x, dy, [&](int lane) {
            const bool early = lane < left;
            return Coefficients{early ? own.centre : next.centre, early ? own.gain : next.gain,
                                early ? own.offset : next.offset,
                                early ? own.dy_gain : next.dy_gain};
          });
        });
    tail(a);
  }

  static DNNSHIM_SHARED void columns(const ChannelArgs& a) {
    __shared__ Coefficients shared[kLanes][kWidestMap + 1];
    int part = from_the_end();
    const int left = a.tiles.peel(part) * a.width.value;
    if (thread_index() < a.width.value * kLanes) {
      int rest = a.inner.divide(left * kLanes + thread_index());
      shared[thread_index() % kLanes][thread_index() / kLanes] =
          coefficients(a, a.channels.peel(rest));
    }
    __syncthreads();
    int down = thread_index();
    const int across = a.width.peel(down);
    if (down < a.height && left + across < a.period) {
      Coefficients own[kLanes];
      DNNSHIM_UNROLL
      for (int i = 0; i < kLanes; ++i) own[i] = shared[i][across];
      const int64_t step = int64_t{a.height} * a.period;
      int64_t first = int64_t{part} * a.steps * kVectorsAtOnce * step + int64_t{down} * a.period;
      DNNSHIM_ROLLED
      for (int i = 0; i < a.steps; ++i, first += kVectorsAtOnce * step) {
        over_vectors(a, first + left + across, step,
                     [&](int, int64_t at, const Vector& x, const Vector& dy) {
                       apply(a, at, x, dy, [&](int lane) { return own[lane]; });
                     });
      }
    }
    tail(a);
  }
};

}  // namespace dnnshim::impl::tuned
