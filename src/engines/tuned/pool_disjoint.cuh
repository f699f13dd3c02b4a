// Max pooling's gradient where the windows lie side by side, so that a thread can take a window and
// write all of its cells.
#pragma once

#include "engines/tuned/pool_direct_args.h"
#include "engines/tuned/real.cuh"

namespace dnnshim::impl::tuned {

// The first of equal maxima wins, and a NaN beats all unless it is to be skipped.
DNNSHIM_SHARED bool beats(float value, float best, bool first, bool skip_nan) {
  return is_nan(value) ? !skip_nan : value > best || first;
}

template <class T>
DNNSHIM_SHARED T blended(const DisjointArgs& a, float gradient, const T& old) {
  return rounded<T>(a.beta != 0 ? gradient + a.beta * widen(old) : gradient);
}

// For tensors that are one row of windows. A thread takes a vector of cells, and `count` is theirs.
template <class T, int kWidth>
DNNSHIM_SHARED void packed_max_gradient(const DisjointArgs& all) {
  constexpr int kWindows = kDisjointBytes / sizeof(T) / kWidth;
  using Cells = Lanes<T, kWindows * kWidth>;
  const WindowArgs& a = all.windows;
  const int index = block_index() * kBlockThreads + thread_index();
  if (index >= a.count) return;
  const Cells x = static_cast<const Cells*>(a.x.data)[index];
  const auto dy = static_cast<const Lanes<T, kWindows>*>(a.y.data)[index];
  Cells& result = static_cast<Cells*>(all.dx.data)[index];
  Cells dx = all.beta != 0 ? result : x;
  DNNSHIM_UNROLL
  for (int window = 0; window < kWindows; ++window) {
    float best = 0;
    int winner = -1;
    DNNSHIM_UNROLL
    for (int i = window * kWidth; i < (window + 1) * kWidth; ++i) {
      if (beats(widen(x[i]), best, winner < 0, a.skip_nan)) best = widen(x[i]), winner = i;
    }
    DNNSHIM_UNROLL
    for (int i = window * kWidth; i < (window + 1) * kWidth; ++i)
      dx[i] = blended(all, i == winner ? all.alpha * widen(dy[window]) : 0, dx[i]);
  }
  result = dx;
}

template <class T>
DNNSHIM_SHARED void disjoint_max_gradient(const DisjointArgs& all) {
  const WindowArgs& a = all.windows;
  int sample = block_index() * kBlockThreads + thread_index();
  if (sample >= a.count) return;
  int offset = 0;
  Span cells[3];
  int ends[3];  // the last window also clears the cells that none covers
  DNNSHIM_UNROLL
  for (int i = 2; i >= 0; --i) {
    const int window = a.outputs[i].peel(sample);
    cells[i] = a.axes[i].cells(window);
    ends[i] = window + 1 == a.axes[i].output ? a.axes[i].input : cells[i].last;
    offset += window * a.y.along[i];
  }
  const int channel = a.outer.peel(sample);
  const auto start = [&](const Operand& t) {
    return static_cast<T*>(t.data) + sample * t.n + channel * t.c;
  };
  const T dy = start(a.y)[offset];

  const T* const x = start(a.x) + cells[2].first * a.x.along[2];
  const int width = cells[2].size();
  float best = 0;
  int winner[3] = {-1, -1, -1};
  DNNSHIM_ROLLED
  for (int slice = cells[0].first; slice < cells[0].last; ++slice) {
    DNNSHIM_ROLLED
    for (int row = cells[1].first; row < cells[1].last; ++row) {
      const int at = slice * a.x.along[0] + row * a.x.along[1];
      float values[kWidestDisjoint];
      DNNSHIM_UNROLL
      for (int i = 0; i < kWidestDisjoint; ++i)
        values[i] = i < width ? widen(x[at + i * a.x.along[2]]) : 0;
      DNNSHIM_UNROLL
      for (int i = 0; i < kWidestDisjoint; ++i) {
        if (i >= width || !beats(values[i], best, winner[0] < 0, a.skip_nan)) continue;
        best = values[i];
        winner[0] = slice, winner[1] = row, winner[2] = cells[2].first + i;
      }
    }
  }

  T* const dx = start(all.dx);
  const float gradient = all.alpha * widen(dy);
  DNNSHIM_ROLLED
  for (int slice = cells[0].first; slice < ends[0]; ++slice) {
    DNNSHIM_ROLLED
    for (int row = cells[1].first; row < ends[1]; ++row) {
      const int chosen = slice == winner[0] && row == winner[1] ? winner[2] : -1;
      int at = slice * all.dx.along[0] + row * all.dx.along[1] + cells[2].first * all.dx.along[2];
      DNNSHIM_ROLLED
      for (int column = cells[2].first; column < ends[2]; ++column, at += all.dx.along[2]) {
        dx[at] = blended(all, column == chosen ? gradient : 0, dx[at]);
      }
    }
  }
}

}  // namespace dnnshim::impl::tuned
