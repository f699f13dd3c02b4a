// Pooling in float64 with a thread for each window, which leaves what windows share to the cache.
#pragma once

#include "engines/tuned/pool_direct_args.h"
#include "engines/tuned/real.cuh"

namespace dnnshim::impl::tuned {

template <bool kMaximum>
DNNSHIM_SHARED void pool_by_thread(const WindowArgs& a) {
  constexpr int kAtOnce = 3;  // rows, and columns
  int sample = block_index() * kBlockThreads + thread_index();
  if (sample >= a.count) return;
  int channel = a.inner.peel(sample), offset = 0;
  Span cells[3];
  double divisor = 1;
  DNNSHIM_UNROLL
  for (int i = 2; i >= 0; --i) {
    const int window = a.outputs[i].peel(sample);
    cells[i] = a.axes[i].cells(window);
    divisor *= a.axes[i].divisor(window);
    offset += window * a.y.along[i];
  }
  channel += a.outer.peel(sample);
  const double* const x = static_cast<const double*>(a.x.data) + sample * a.x.n + channel * a.x.c;
  const double blank = kMaximum ? minus_infinity() : 0;
  double total = blank;
  DNNSHIM_ROLLED
  for (int slice = cells[0].first; slice < cells[0].last; ++slice) {
    DNNSHIM_ROLLED
    for (int top = cells[1].first; top < cells[1].last; top += kAtOnce) {
      DNNSHIM_ROLLED
      for (int left = cells[2].first; left < cells[2].last; left += kAtOnce) {
        double values[kAtOnce * kAtOnce];
        DNNSHIM_UNROLL
        for (int i = 0; i < kAtOnce * kAtOnce; ++i) {
          const int row = top + i / kAtOnce, column = left + i % kAtOnce;
          const int at = slice * a.x.along[0] + row * a.x.along[1] + column * a.x.along[2];
          values[i] = row < cells[1].last && column < cells[2].last ? x[at] : blank;
        }
        DNNSHIM_UNROLL
        for (const double value : values) {
          if (!kMaximum) total += value;
          if (kMaximum && (value > total || (value != value && !a.skip_nan))) total = value;
        }
      }
    }
  }
  double& result = static_cast<double*>(a.y.data)[sample * a.y.n + channel * a.y.c + offset];
  total = a.alpha * (kMaximum ? total : total / divisor);
  result = a.beta != 0 ? total + a.beta * result : total;
}

}  // namespace dnnshim::impl::tuned
