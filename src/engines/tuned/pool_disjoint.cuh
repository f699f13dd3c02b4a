// Max pooling's gradient where the windows lie side by side, so that a thread can take a window and
// write all of its cells.
#pragma once

#include "engines/tuned/pool_direct_args.h"
#include "engines/tuned/real.cuh"

namespace dnnshim::impl::tuned {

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
        const bool wins = is_nan(values[i]) ? !a.skip_nan : values[i] > best || winner[0] < 0;
        if (i >= width || !wins) continue;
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
        const float value = column == chosen ? gradient : 0;
        dx[at] = rounded<T>(all.beta != 0 ? value + all.beta * widen(dx[at]) : value);
      }
    }
  }
}

}  // namespace dnnshim::impl::tuned
