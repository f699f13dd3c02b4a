// Pooling with a channel in each lane, since all channels have the same windows. Cells are visited
// in the plain kernels' order, so ties, NaN and rounding come out as theirs do.
#include <limits>

#include "core/checked.h"
#include "engines/cpu/simd.h"
#include "engines/cpu/steps.h"
#include "engines/plain/bind.h"
#include "engines/plain/pool_kernels.h"

namespace dnnshim::impl::host {
namespace {

// kAdjacent: neighbouring channels are neighbours in memory.
template <class Real, int kWidth, bool kAdjacent>
class Pooling {
 public:
  // The channels of one sample, whose number is a multiple of kWidth.
  static void run(const KernelArgs& a, Op op, int64_t n, Range channels) {
    if (channels.size() == 0) return;
    const Pooling pooling(a, n, channels);
    if (a.t[kDx].data == nullptr) return op == Op::maxpool ? pooling.maximum() : pooling.average();
    pooling.clear_gradient();
    return op == Op::maxpool ? pooling.maximum_gradient() : pooling.average_gradient();
  }

 private:
  using V = Vector<Real, kWidth>;
  using Offset = std::conditional_t<sizeof(Real) == 4, int32_t, int64_t>;
  using Offsets = Vector<Offset, kWidth>;

  struct Plane {
    Real* data;
    Index stride;

    int64_t offset(int64_t d, int64_t h, int64_t w) const {
      return d * stride.d + h * stride.h + w * stride.w;
    }
    V get(int64_t c, int64_t at) const {
      const Real* const from = data + c * stride.c + at;
      if constexpr (kAdjacent) {
        return load_lanes<V>(from);
      } else if constexpr (kWidth == 2) {
        return V{from[0], from[stride.c]};
      } else {
        return V{from[0], from[stride.c], from[2 * stride.c], from[3 * stride.c]};
      }
    }
    void set(int64_t c, int64_t at, const V& values) const {
      if constexpr (kAdjacent) {
        store_lanes(data + c * stride.c + at, values);
      } else {
        for (int lane = 0; lane < kWidth; ++lane) data[(c + lane) * stride.c + at] = values[lane];
      }
    }
  };

  struct Window {
    Index output;
    Range d, h, w;  // its taps that land on real cells
  };

  Pooling(const KernelArgs& a, int64_t n, Range channels)
      : a_(a), channels_(channels), x_(plane(kX, n)), y_(plane(kY, n)), dx_(plane(kDx, n)) {}

  Plane plane(Slot slot, int64_t n) const {
    const View& view = a_.t[slot];
    auto* const data = static_cast<Real*>(view.data);
    return {data == nullptr ? data : data + n * view.stride.n, view.stride};
  }

  // Calls visit(window, its offset in y, first channel of a vector).
  template <class Visit>
  DNNSHIM_INLINED void for_each_window(const Visit& visit) const {
    Window window{};
    Index& o = window.output;
    for (o.d = 0; o.d < a_.d.output; ++o.d) {
      window.d = a_.d.taps(o.d);
      for (o.h = 0; o.h < a_.h.output; ++o.h) {
        window.h = a_.h.taps(o.h);
        for (o.w = 0; o.w < a_.w.output; ++o.w) {
          window.w = a_.w.taps(o.w);
          const int64_t at = y_.offset(o.d, o.h, o.w);
          for (int64_t c = channels_.first; c < channels_.last; c += kWidth) visit(window, at, c);
        }
      }
    }
  }

  template <class Visit>
  DNNSHIM_INLINED void for_each_cell(const Window& window, const Plane& in,
                                     const Visit& visit) const {
    const Index& o = window.output;
    for (int64_t d = window.d.first; d < window.d.last; ++d) {
      for (int64_t h = window.h.first; h < window.h.last; ++h) {
        for (int64_t w = window.w.first; w < window.w.last; ++w) {
          visit(in.offset(a_.d.cell(o.d, d), a_.h.cell(o.h, h), a_.w.cell(o.w, w)));
        }
      }
    }
  }

  static V lowest() { return splat<V>(-std::numeric_limits<Real>::infinity()); }
  // The lanes that hold NaN.
  static auto unordered(const V& values) { return !(values >= lowest()); }

  void maximum() const {
    const bool skip_nan = a_.skip_nan;
    for_each_window([&](const Window& window, int64_t out, int64_t c) {
      V best = lowest(), nan = best;
      for_each_cell(window, x_, [&](int64_t at) {
        const V value = x_.get(c, at);
        best = value > best ? value : best;
        nan = unordered(value) ? value : nan;
      });
      y_.set(c, out, skip_nan ? best : V(unordered(nan) ? nan : best));
    });
  }

  void average() const {
    for_each_window([&](const Window& window, int64_t out, int64_t c) {
      V sum{};
      for_each_cell(window, x_, [&](int64_t at) { sum += x_.get(c, at); });
      y_.set(c, out, sum / std::max(divisor<Real>(a_, window.output), Real(1)));
    });
  }

  void clear_gradient() const {
    for (int64_t d = 0; d < a_.d.input; ++d) {
      for (int64_t h = 0; h < a_.h.input; ++h) {
        for (int64_t w = 0; w < a_.w.input; ++w) {
          for (int64_t c = channels_.first; c < channels_.last; c += kWidth) {
            dx_.set(c, dx_.offset(d, h, w), V{});
          }
        }
      }
    }
  }

  void maximum_gradient() const {
    constexpr Offset kNone = std::numeric_limits<Offset>::min();
    const Offsets none = Offsets{} + kNone, nan_wins = Offsets{} + (a_.skip_nan ? 0 : -1);
    for_each_window([&](const Window& window, int64_t out, int64_t c) {
      V best = lowest();
      Offsets where = none;
      for_each_cell(window, x_, [&](int64_t at) {
        const V value = x_.get(c, at);
        const auto better = Offsets((value > best) | (where == none));
        const Offsets wins = unordered(value) ? nan_wins : better;
        best = wins != 0 ? value : best;
        const Offsets here = Offsets{} + static_cast<Offset>(at);
        where = wins != 0 ? here : where;
      });
      Offset winners[kWidth];
      store_lanes(winners, where);
      for (int lane = 0; lane < kWidth; ++lane) {
        if (winners[lane] == kNone) continue;
        dx_.data[(c + lane) * dx_.stride.c + winners[lane]] +=
            y_.data[(c + lane) * y_.stride.c + out];
      }
    });
  }

  void average_gradient() const {
    for_each_window([&](const Window& window, int64_t out, int64_t c) {
      const V share = y_.get(c, out) / divisor<Real>(a_, window.output);
      for_each_cell(window, dx_, [&](int64_t at) { dx_.set(c, at, dx_.get(c, at) + share); });
    });
  }

  const KernelArgs& a_;
  const Range channels_;
  const Plane x_, y_, dx_;
};

template <class Real>
StepPtr make(Cpu& cpu, const Problem& p) {
  constexpr int kWidth = kLanes<Real>;
  const int64_t batch = p[kY].dims[0], channels = p[kY].dims[1];
  const bool adjacent = p.input().strides[1] == 1 && p[kY].strides[1] == 1;
  double cycles = static_cast<double>(p[kY].count());
  for (const int64_t window : pool_of(p).size) cycles *= static_cast<double>(window);
  const int workers = cpu.threads.workers_for(cycles);
  // Adjacent channels are shared out in whole cache lines.
  const int64_t block =
      adjacent ? round_up(ceil_div(channels, ceil_div(int64_t{2} * workers, batch)), 16) : kWidth;
  const auto vectors =
      adjacent ? Pooling<Real, kWidth, true>::run : Pooling<Real, kWidth, false>::run;
  return make_step("cpu (pooling)", 0,
                   [=, &cpu, op = p.op, unbound = kernel_args(p)](
                       const Pointers& data, const Scalars& scalars, char*, Stream) {
                     const KernelArgs args = bind(unbound, data, scalars);
                     const int64_t blocks = ceil_div(channels, block);
                     cpu.threads.run_ranges(batch * blocks, cycles, [&](int64_t task, int64_t end) {
                       for (; task < end; ++task) {
                         const int64_t first = task % blocks * block,
                                       last = std::min(first + block, channels);
                         const int64_t whole = last - (last - first) % kWidth;
                         vectors(args, op, task / blocks, {first, whole});
                         Pooling<Real, 1, true>::run(args, op, task / blocks, {whole, last});
                       }
                     });
                   });
}

}  // namespace

StepPtr make_pooling(Cpu& cpu, const Problem& p) {
  if (is_half(p.type()) || !p.scaling.is_default() || p.relu) return nullptr;
  // A winner is remembered by its offset, which must serve for dx too and fit a lane.
  if (p.has(kX) && p.has(kDx) && (!same_strides(p[kX], p[kDx]) || p[kX].span() > INT32_MAX)) {
    return nullptr;
  }
  return needs_double(p) ? make<double>(cpu, p) : make<float>(cpu, p);
}

}  // namespace dnnshim::impl::host
