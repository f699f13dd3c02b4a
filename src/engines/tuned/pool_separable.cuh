// Pooling along one axis after another. The first of equal maxima in a window is the first in the
// first row that has one, so the passes go along columns, rows and slices, and the gradient back.
#pragma once

#include "engines/tuned/pool_separable_args.h"
#include "engines/tuned/real.cuh"

namespace dnnshim::impl::tuned {

// A Divisor that is cheap to make on the GPU, for numbers under 2^19.
class SmallDivisor {
 public:
  DNNSHIM_SHARED explicit SmallDivisor(int value)
      : value_(value),
        factor_(
            static_cast<uint32_t>(__fdividef(2147484672.0F, static_cast<float>(most(value, 1)))) +
            1) {}
  DNNSHIM_SHARED int peel(int& number) const {
    const uint32_t twice = 2U * number;
    const auto quotient = static_cast<int>(uint64_t{twice} * factor_ >> 32);
    const int rest = number - quotient * value_;
    number = quotient;
    return rest;
  }

 private:
  int value_;
  uint32_t factor_;
};

template <class Real, int kLanes, bool kMaximum>
class SeparablePool {
 public:
  static DNNSHIM_SHARED void forward(const SeparableArgs& a) {
    SeparablePool block(a);
    DNNSHIM_UNROLL
    for (int i = 0; i < 3; ++i) {
      block.windows_[i] = block.tile_[i].cut(0, a.axes[i].output);
      block.cells_[i] = cells_of(a.axes[i], block.windows_[i]);
    }
    block.fetch(a.x, block.cells_, false);
    block.each_axis(false, [&](int i, const Pass& pass) { block.pool(i, pass); });
    block.store(a.y, block.windows_, block.windows_, !kMaximum);
  }

  static DNNSHIM_SHARED void backward(const SeparableArgs& a) {
    SeparablePool block(a);
    DNNSHIM_UNROLL
    for (int i = 0; i < 3; ++i) {
      const Span own = block.tile_[i] = block.tile_[i].cut(0, a.axes[i].input);
      const Span windows{a.axes[i].over(own.first).first, a.axes[i].over(own.last - 1).last};
      const Span read = cells_of(a.axes[i], windows);
      block.windows_[i] = windows;
      block.cells_[i] = kMaximum && read.size() > 0
                            ? Span{least(own.first, read.first), most(own.last, read.last)}
                            : own;
    }
    if (kMaximum) {
      block.fetch(a.x, block.cells_, false);
      block.each_axis(false, [&](int i, const Pass& pass) {
        if (a.skip_nan) return block.template find_winners<true>(i, pass);
        block.template find_winners<false>(i, pass);
      });
    }
    // Each box goes in the buffer that holds it on the way forward.
    block.second_ = (a.pooled[0] != a.pooled[1]) != a.pooled[2];
    block.fetch(a.y, block.windows_, !kMaximum);
    block.each_axis(true, [&](int i, const Pass& pass) { block.gather(i, pass); });
    block.store(a.dx, block.cells_, block.tile_, false);
  }

 private:
  using Cell = Lanes<Real, kLanes>;
  using Winners = Lanes<uint8_t, kLanes>;
  using Box = Span[3];

  // A box as before x axis x after.
  struct Pass {
    int before, after;
    Span cells, windows;
    const Cell* from;
    Cell* to;
  };

  DNNSHIM_SHARED explicit SeparablePool(const SeparableArgs& a) : a_(a), sample_(block_index()) {
    int channel_tile = a.inner > 1 ? a.channel_tiles.peel(sample_) : 0;
    DNNSHIM_UNROLL
    for (int i = 2; i >= 0; --i) {
      const int first = a.tiles[i].peel(sample_) * a.length[i];
      tile_[i] = {first, first + a.length[i]};
    }
    if (a.inner == 1) channel_tile = a.channel_tiles.peel(sample_);
    channel_ = channel_tile * a.outer * a.inner * kLanes;
  }

  static DNNSHIM_SHARED Span cells_of(const Windows& axis, const Span& windows) {
    if (windows.size() == 0) return {0, 0};
    return Span{axis.start(windows.first), axis.whole(windows.last - 1).last}.cut(0, axis.input);
  }

  DNNSHIM_SHARED Cell* buffer(bool second) const {
    return in_shared<Cell>(second ? a_.second_buffer : 0);
  }

  // Calls work(axis, pass) with the axes after it pooled, and those before it not.
  template <class Work>
  DNNSHIM_SHARED void each_axis(bool back, const Work& work) {
    DNNSHIM_UNROLL
    for (int step = 0; step < 3; ++step) {
      const int i = back ? step : 2 - step;
      if (!a_.pooled[i]) continue;
      Pass pass{a_.outer, a_.inner, cells_[i], windows_[i], buffer(second_), buffer(!second_)};
      DNNSHIM_UNROLL
      for (int other = 0; other < 3; ++other) {
        if (other < i) pass.before *= cells_[other].size();
        if (other > i) pass.after *= windows_[other].size();
      }
      work(i, pass);
      second_ = !second_;
      __syncthreads();
    }
  }

  // Calls visit(number, place along the axis, where its line would have place 0 in the source).
  template <class Visit>
  static DNNSHIM_SHARED void over_results(const Pass& pass, const Span& source, const Span& result,
                                          const Visit& visit) {
    const SmallDivisor after(pass.after), along(result.size());
    DNNSHIM_ROLLED
    for (int i = thread_index(); i < pass.before * result.size() * pass.after; i += block_size()) {
      int before = i;
      const int across = after.peel(before);
      const int place = result.first + along.peel(before);
      visit(i, place, [&](int at) {
        return (before * source.size() + at - source.first) * pass.after + across;
      });
    }
  }

  // Calls visit(index in the source, place) along a span.
  template <class Index, class Visit>
  static DNNSHIM_SHARED void along(const Pass& pass, const Span& span, const Index& index,
                                   const Visit& visit) {
    if (span.size() == 0) return;
    int at = index(span.first);
    DNNSHIM_BY_TWO
    for (int place = span.first; place < span.last; ++place, at += pass.after) visit(at, place);
  }

  DNNSHIM_SHARED void pool(int axis, const Pass& pass) const {
    over_results(pass, pass.cells, pass.windows, [&](int i, int window, const auto& index) {
      Cell total = Cell::all(kMaximum ? minus_infinity() : 0);
      const auto with = [&](const auto& combine) {
        along(pass, a_.axes[axis].cells(window), index, [&](int at, int) {
          const Cell cell = pass.from[at];
          DNNSHIM_UNROLL
          for (int lane = 0; lane < kLanes; ++lane) total[lane] = combine(total[lane], cell[lane]);
        });
      };
      if (!kMaximum) {
        with([](Real sum, Real value) { return sum + value; });
      } else if (a_.skip_nan) {
        with([](Real best, Real value) { return value > best ? value : best; });
      } else {
        with([](Real best, Real value) { return strict_max(best, value); });
      }
      pass.to[i] = total;
    });
  }

  // Where NaN is skipped, it also stands for a line that has no winner.
  template <bool kSkip>
  DNNSHIM_SHARED void find_winners(int axis, const Pass& pass) const {
    over_results(pass, pass.cells, pass.windows, [&](int i, int window, const auto& index) {
      const Span cells = a_.axes[axis].cells(window);
      const int start = a_.axes[axis].start(window);
      Cell best = Cell::all(kSkip ? bits_float(0x7fc00000U) : minus_infinity());
      auto winner =
          Lanes<int, kLanes>::all(kSkip || cells.size() == 0 ? start + kNoWinner : cells.first);
      along(pass, cells, index, [&](int at, int place) {
        const Cell cell = pass.from[at];
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane) {
          const Real value = cell[lane];
          const bool wins = kSkip ? !is_nan(value) && !(value <= best[lane])
                                  : is_nan(value) || value > best[lane];
          best[lane] = wins ? value : best[lane];
          winner[lane] = wins ? place : winner[lane];
        }
      });
      Winners bytes;
      DNNSHIM_UNROLL
      for (int lane = 0; lane < kLanes; ++lane)
        bytes[lane] = static_cast<uint8_t>(winner[lane] - start);
      pass.to[i] = best;
      in_shared<Winners>(a_.winners[axis])[i] = bytes;
    });
  }

  DNNSHIM_SHARED void gather(int axis, const Pass& pass) const {
    const Windows& windows = a_.axes[axis];
    over_results(pass, pass.windows, pass.cells, [&](int i, int cell, const auto& index) {
      Cell total = Cell::all(0);
      along(pass, windows.over(cell).cut(pass.windows.first, pass.windows.last), index,
            [&](int at, int window) {
              const Cell gradient = pass.from[at];
              const Winners winners =
                  kMaximum ? in_shared<Winners>(a_.winners[axis])[at] : Winners{};
              DNNSHIM_UNROLL
              for (int lane = 0; lane < kLanes; ++lane) {
                if (!kMaximum || winners[lane] == cell - windows.start(window))
                  total[lane] += gradient[lane];
              }
            });
      pass.to[i] = total;
    });
  }

  // A cell of a box, in a tensor.
  struct Place {
    int at[3];
    int channel;  // of its first lane
    int64_t offset;
  };
  class Walk {
   public:
    DNNSHIM_SHARED Walk(const SeparablePool& block, const Operand& tensor, const Box& box)
        : count(block.a_.outer * box[0].size() * box[1].size() * box[2].size() * block.a_.inner),
          block_(block),
          tensor_(tensor),
          box_(box),
          inner_(block.a_.inner),
          along_{SmallDivisor(box[0].size()), SmallDivisor(box[1].size()),
                 SmallDivisor(box[2].size())} {}

    DNNSHIM_SHARED Place at(int number) const {
      Place place;
      const int inner = inner_.peel(number);
      int offset = 0;
      DNNSHIM_UNROLL
      for (int i = 2; i >= 0; --i) {
        place.at[i] = box_[i].first + along_[i].peel(number);
        offset += place.at[i] * tensor_.along[i];
      }
      place.channel = block_.channel_ + (number + inner) * kLanes;
      place.offset = block_.sample_ * tensor_.n + place.channel * tensor_.c + offset;
      return place;
    }

    const int count;

   private:
    const SeparablePool& block_;
    const Operand& tensor_;
    const Box& box_;
    SmallDivisor inner_, along_[3];
  };

  DNNSHIM_SHARED Real divisor(const Place& place) const {
    return Real{a_.axes[0].divisor(place.at[0])} * a_.axes[1].divisor(place.at[1]) *
           a_.axes[2].divisor(place.at[2]);
  }

  template <class Visit>
  DNNSHIM_SHARED void with_element(const Visit& visit) const {
    if constexpr (sizeof(Real) == 8) {
      visit(f64{});
    } else {
      with_type(a_.type, visit);
    }
  }

  DNNSHIM_SHARED void fetch(const Operand& tensor, const Box& box, bool divides) {
    constexpr int kAtOnce = kLanes > 1 ? 3 : 6;
    const Walk walk(*this, tensor, box);
    Cell* const to = buffer(second_);
    with_element([&](auto zero) {
      using T = decltype(zero);
      DNNSHIM_ROLLED
      for (int first = thread_index(); first < walk.count; first += kAtOnce * block_size()) {
        T values[kAtOnce][kLanes] = {};
        Real divisors[kAtOnce] = {};
        DNNSHIM_UNROLL
        for (int i = 0; i < kAtOnce; ++i) {
          if (first + i * block_size() >= walk.count) break;
          const Place place = walk.at(first + i * block_size());
          const T* from = static_cast<const T*>(tensor.data) + place.offset;
          DNNSHIM_UNROLL
          for (int lane = 0; lane < kLanes; ++lane, from += tensor.c) {
            if (place.channel + lane < a_.channels) values[i][lane] = *from;
          }
          divisors[i] = divides ? 1 / divisor(place) : 1;
        }
        DNNSHIM_UNROLL
        for (int i = 0; i < kAtOnce; ++i) {
          if (first + i * block_size() >= walk.count) break;
          Cell cell;
          DNNSHIM_UNROLL
          for (int lane = 0; lane < kLanes; ++lane)
            cell[lane] = widen(values[i][lane]) * divisors[i];
          to[first + i * block_size()] = cell;
        }
      }
    });
    __syncthreads();
  }

  DNNSHIM_SHARED void store(const Operand& tensor, const Box& held, const Box& box,
                            bool divides) const {
    const Walk walk(*this, tensor, box);
    const auto alpha = static_cast<Real>(a_.alpha), beta = static_cast<Real>(a_.beta);
    with_element([&](auto zero) {
      using T = decltype(zero);
      DNNSHIM_ROLLED
      for (int i = thread_index(); i < walk.count; i += block_size()) {
        const Place place = walk.at(i);
        const int group = (place.channel - channel_) / kLanes;
        int index = a_.inner > 1 ? 0 : group;
        DNNSHIM_UNROLL
        for (int axis = 0; axis < 3; ++axis)
          index = index * held[axis].size() + place.at[axis] - held[axis].first;
        const Cell cell = buffer(second_)[index * a_.inner + (a_.inner > 1 ? group : 0)];
        const Real cells = divides ? divisor(place) : 1;
        T* to = static_cast<T*>(tensor.data) + place.offset;
        DNNSHIM_UNROLL
        for (int lane = 0; lane < kLanes; ++lane, to += tensor.c) {
          if (place.channel + lane >= a_.channels) break;
          const Real value = alpha * (divides ? cell[lane] / cells : cell[lane]);
          *to = rounded<T>(beta != 0 ? value + beta * widen(*to) : value);
        }
      }
    });
  }

  const SeparableArgs& a_;
  int sample_, channel_;
  Box tile_, cells_, windows_;
  bool second_ = false;  // which buffer holds the box
};

}  // namespace dnnshim::impl::tuned
