// Vectorised sweeps over packed tensors, seen as outer x channels x inner. Channels first has the
// samples outside and the cells inside; channels last has both outside.
#pragma once

#include <array>
#include <limits>
#include <optional>
#include <utility>

#include "core/checked.h"
#include "engines/cpu/simd.h"
#include "engines/cpu/steps.h"
#include "engines/plain/kernel_args.h"

namespace dnnshim::impl::host {

// A tile's per-channel values are kept on the stack.
constexpr int64_t kTileChannels = 512;

struct Tile {
  Range outer, channels;
};

struct Planes {
  int64_t outer, channels, inner;

  Planes(const Layout& layout, Format format)
      : outer(layout.dims[0]),
        channels(layout.dims[1]),
        inner(layout.dims[2] * layout.dims[3] * layout.dims[4]) {
    if (format == Format::channels_last) outer *= std::exchange(inner, 1);
  }

  // Empty unless all the data is float32 or all is float64, packed in one format.
  static std::optional<Planes> of(const Problem& p) {
    if (is_half(p.type()) || (p.op == Op::batchnorm && batchnorm_of(p).per_activation))
      return std::nullopt;
    for (const Format format : {Format::channels_first, Format::channels_last}) {
      const auto fits = [&](Slot slot) {
        return !p.has(slot) || (p[slot].type == p.type() && is_packed(p[slot], format));
      };
      if (fits(kX) && fits(kY) && fits(kDx)) return Planes(p[kY], format);
    }
    return std::nullopt;
  }

  int64_t count() const { return outer * channels * inner; }
  // Enough channels for a long run of memory.
  int64_t block() const { return std::min(kTileChannels, ceil_div(1024, inner)); }
  int64_t blocks() const { return ceil_div(channels, block()); }
  // How many pieces the outer axis is cut in, so that there are enough tiles for many threads.
  int64_t parts() const {
    return std::max<int64_t>(std::min({32 / blocks(), outer * inner / 256, outer}), 1);
  }
  int64_t tiles() const { return parts() * blocks(); }
  Tile tile(int64_t index) const {
    const int64_t part = index / blocks(), first = index % blocks() * block();
    return {{outer * part / parts(), outer * (part + 1) / parts()},
            {first, std::min(first + block(), channels)}};
  }
};

inline Index channel_index(int64_t channel) { return {0, channel, 0, 0, 0}; }

// Writes alpha * value + beta * the old value, then the bias, then the activation.
template <class Real>
class Writer {
 public:
  Writer(void* data, double alpha, double beta, bool relu)
      : data_(static_cast<Real*>(data)),
        alpha_(static_cast<Real>(alpha)),
        beta_(static_cast<Real>(beta)),
        floor_(relu ? 0 : -std::numeric_limits<Real>::infinity()) {}

  template <class V>
  DNNSHIM_INLINED void operator()(int64_t at, V value, const V& bias = -V{}) const {
    value = value * alpha_;
    if (beta_ != 0) value += load_lanes<V>(data_ + at) * beta_;
    value += bias;
    const V floor = splat<V>(floor_);
    store_lanes(data_ + at, V(value < floor ? floor : value));
  }

 private:
  Real* data_;
  Real alpha_, beta_, floor_;
};

// Calls body(a vector of zeros, i) for each vector from `first` to `last`, then for single cells.
template <class Real, class Body>
DNNSHIM_INLINED inline void for_each_vector(int64_t first, int64_t last, const Body& body) {
  for (; first + kLanes<Real> <= last; first += kLanes<Real>) {
    body(Vector<Real, kLanes<Real>>{}, first);
  }
  for (; first < last; ++first) body(Real{}, first);
}

// Calls body(offset, k) over a tile, where k holds vectors of the values that factors(channel)
// gives as an array. The body is copied, so that what it holds can stay in registers.
template <class Real, class Factors, class Body>
void sweep(const Planes& planes, const Tile& tile, const Factors& factors, const Body body) {
  constexpr size_t kCount = std::tuple_size<decltype(factors(0))>::value;
  const int64_t width = tile.channels.size(), inner = planes.inner;
  Real table[kCount][kTileChannels];
  for (int64_t c = 0; c < width; ++c) {
    const auto values = factors(tile.channels.first + c);
    for (size_t i = 0; i < kCount; ++i) table[i][c] = static_cast<Real>(values[i]);
  }
  for (int64_t o = tile.outer.first; o < tile.outer.last; ++o) {
    const int64_t start = (o * planes.channels + tile.channels.first) * inner;
    if (inner == 1) {
      for_each_vector<Real>(0, width, [&](auto zeros, int64_t c) {
        decltype(zeros) k[kCount];
        for (size_t i = 0; i < kCount; ++i) k[i] = load_lanes<decltype(zeros)>(table[i] + c);
        body(start + c, k);
      });
      continue;
    }
    for (int64_t c = 0; c < width; ++c) {
      for_each_vector<Real>(start + c * inner, start + (c + 1) * inner,
                            [&](auto zeros, int64_t at) {
                              decltype(zeros) k[kCount];
                              for (size_t i = 0; i < kCount; ++i)
                                k[i] = splat<decltype(zeros)>(table[i][c]);
                              body(at, k);
                            });
    }
  }
}

template <class Real, class Factors, class Body>
void sweep(Cpu& cpu, const Planes& planes, const Factors& factors, const Body& body) {
  cpu.threads.run(
      planes.tiles(), cpu.threads.workers_for(static_cast<double>(planes.count())),
      [&](int64_t index, int) { sweep<Real>(planes, planes.tile(index), factors, body); });
}

// Reads the cells that go with a body's factors.
template <class V, size_t kCount, class Real>
DNNSHIM_INLINED inline V like(const V (&)[kCount], const Real* from) {
  return load_lanes<V>(from);
}

}  // namespace dnnshim::impl::host
