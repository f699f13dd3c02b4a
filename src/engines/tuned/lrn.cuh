#pragma once

#include "engines/tuned/lanes.cuh"
#include "engines/tuned/lrn_args.h"

namespace dnnshim::impl::tuned {

// For windows that reach at most kReach channels to either side. Each window is summed by itself,
// since a running sum loses digits.
template <class T, int kReach>
class LocalResponse {
 public:
  static DNNSHIM_SHARED void forward(const LrnArgs& a) {
    if (index() >= a.threads) return;
    const LocalResponse own(a);
    const auto x = own.read<kReach>(a, a.input, kLrnInput);
    DNNSHIM_UNROLL
    for (int i = 0; i < kLrnSpan; ++i)
      own.write(a, i, x[i + kReach] * gain(a, base(a, x, i + kReach)));
  }

  static DNNSHIM_SHARED void backward(const LrnArgs& a) {
    if (index() >= a.threads) return;
    const LocalResponse own(a);
    const auto x = own.read<2 * kReach>(a, a.input, kLrnInput);
    auto direct = own.read<kReach>(a, a.gradient, kLrnGradient);
    Floats<kLrnSpan + 2 * kReach> pull;
    DNNSHIM_UNROLL
    for (int i = 0; i < kLrnSpan + 2 * kReach; ++i) {
      const float sum = base(a, x, i + kReach);
      direct[i] *= gain(a, sum);
      pull[i] = __fdividef(direct[i] * x[i + kReach], sum);
    }
    DNNSHIM_UNROLL
    for (int i = 0; i < kLrnSpan; ++i) {
      float pulls = 0;
      DNNSHIM_UNROLL
      for (int j = -kReach; j <= kReach; ++j)
        add_product_if(j >= -a.ahead && j <= a.behind, pull[i + kReach + j], 1, pulls);
      own.write(a, i, direct[i + kReach] - 2 * a.scale * a.power * x[i + 2 * kReach] * pulls);
    }
  }

 private:
  static DNNSHIM_SHARED int index() { return block_index() * kLrnThreads + thread_index(); }

  DNNSHIM_SHARED explicit LocalResponse(const LrnArgs& a) {
    int rest = index();
    DNNSHIM_UNROLL
    for (int axis = 0; axis < kMaxRank; ++axis) {
      if (axis == a.rank) break;
      const int i = a.axes[axis].extent.peel(rest);
      DNNSHIM_UNROLL
      for (int k = 0; k < kLrnWalkers; ++k) places_[k] += i * a.axes[axis].strides[k];
    }
  }

  template <int kHalo>
  DNNSHIM_SHARED Floats<kLrnSpan + 2 * kHalo> read(const LrnArgs& a, const void* tensor,
                                                   LrnWalker k) const {
    Floats<kLrnSpan + 2 * kHalo> values;
    DNNSHIM_UNROLL
    for (int i = -kHalo; i < kLrnSpan + kHalo; ++i) {
      const bool exists = within(places_[kLrnChannel] + i, a.channels);
      values[i + kHalo] = widen(
          exists ? static_cast<const T*>(tensor)[places_[k] + i * a.channel_strides[k]] : T{});
    }
    return values;
  }
  DNNSHIM_SHARED void write(const LrnArgs& a, int i, float value) const {
    if (places_[kLrnChannel] + i >= a.channels) return;
    store_blended(
        static_cast<T*>(a.result) + (places_[kLrnResult] + i * a.channel_strides[kLrnResult]),
        Floats<1>{{value}}, a.alpha, a.beta);
  }

  template <int kCount>
  static DNNSHIM_SHARED float base(const LrnArgs& a, const Floats<kCount>& x, int at) {
    float squares = 0;
    DNNSHIM_UNROLL
    for (int j = -kReach; j <= kReach; ++j)
      add_product_if(j >= -a.behind && j <= a.ahead, x[at + j], x[at + j], squares);
    return a.k + a.scale * squares;
  }
  static DNNSHIM_SHARED float gain(const LrnArgs& a, float base) {
    return exp2f(-a.power * log2f(base));
  }

  int places_[kLrnWalkers] = {};
};

}  // namespace dnnshim::impl::tuned
