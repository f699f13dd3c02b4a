#pragma once

#include "engines/plain/grid_kernels.h"
#include "engines/tuned/lanes.cuh"
#include "engines/tuned/sampler_args.h"

namespace dnnshim::impl::tuned {

// A thread finds its four cells once, for all of its channels.
template <class T>
class Sampler {
 public:
  static DNNSHIM_SHARED void sample(const SamplerArgs& a) {
    if (index() >= a.threads) return;
    const Sampler s(a);
    DNNSHIM_BY_EIGHT
    for (int c = s.first_; c < s.last_; ++c) {
      const Floats<4> x = s.corners(a, c);
      float sum = 0;
      DNNSHIM_UNROLL
      for (int k = 0; k < 4; ++k) sum += s.weight(k) * x[k];
      store_blended(s.at(a.samples, c), Floats<1>{{sum}}, a.alpha, a.beta);
    }
  }

  // Adds to an image of floats.
  static DNNSHIM_SHARED void scatter(const SamplerArgs& a) {
    if (index() >= a.threads) return;
    const Sampler s(a);
    DNNSHIM_BY_EIGHT
    for (int c = s.first_; c < s.last_; ++c) {
      const float dy = a.alpha * widen(*s.at(a.samples, c));
      DNNSHIM_UNROLL
      for (int k = 0; k < 4; ++k) {
        if (s.exists(k))
          add_to(static_cast<float*>(a.image.data) + s.cell(a, c, k), s.weight(k) * dy);
      }
    }
  }

  static DNNSHIM_SHARED void grid_gradient(const SamplerArgs& a) {
    if (index() >= a.threads) return;
    const Sampler s(a);
    float sums[2] = {};
    DNNSHIM_BY_EIGHT
    for (int c = s.first_; c < s.last_; ++c) {
      const Floats<4> x = s.corners(a, c);
      const float dy = widen(*s.at(a.samples, c));
      sums[0] += dy * (s.down_.weight(0) * (x[1] - x[0]) + s.down_.weight(1) * (x[3] - x[2]));
      sums[1] += dy * (s.across_.weight(0) * (x[2] - x[0]) + s.across_.weight(1) * (x[3] - x[1]));
    }
    store_blended(s.at(a.grid_gradient, 0), Floats<1>{{sums[0] * s.across_.step}}, a.alpha, a.beta);
    store_blended(s.at(a.grid_gradient, 1), Floats<1>{{sums[1] * s.down_.step}}, a.alpha, a.beta);
  }

 private:
  static DNNSHIM_SHARED int index() { return block_index() * kSamplerThreads + thread_index(); }

  DNNSHIM_SHARED explicit Sampler(const SamplerArgs& a)
      : rest_(index()),
        column_(a.columns.peel(rest_)),
        row_(a.rows.peel(rest_)),
        sample_(a.batch.peel(rest_)),
        first_(rest_ * a.share),
        last_(least(first_ + a.share, a.channels)),
        across_(widen(*at(a.grid, 0)), a.width, a.align_corners),
        down_(widen(*at(a.grid, 1)), a.height, a.align_corners) {}

  DNNSHIM_SHARED T* at(const Planes& t, int channel) const {
    return static_cast<T*>(t.data) +
           (sample_ * t.sample + channel * t.channel + row_ * t.row + column_ * t.column);
  }
  DNNSHIM_SHARED bool exists(int k) const { return down_.exists(k / 2) && across_.exists(k % 2); }
  DNNSHIM_SHARED float weight(int k) const { return down_.weight(k / 2) * across_.weight(k % 2); }
  DNNSHIM_SHARED int cell(const SamplerArgs& a, int channel, int k) const {
    return sample_ * a.image.sample + channel * a.image.channel +
           (down_.low + k / 2) * a.image.row + (across_.low + k % 2) * a.image.column;
  }
  DNNSHIM_SHARED Floats<4> corners(const SamplerArgs& a, int channel) const {
    Floats<4> x;
    DNNSHIM_UNROLL
    for (int k = 0; k < 4; ++k)
      x[k] = widen(exists(k) ? static_cast<const T*>(a.image.data)[cell(a, channel, k)] : T{});
    return x;
  }

  int rest_, column_, row_, sample_, first_, last_;
  Between<float, int> across_, down_;
};

}  // namespace dnnshim::impl::tuned
