#pragma once

#include "engines/tuned/access.cuh"
#include "engines/tuned/fold_args.h"

namespace dnnshim::impl::tuned {

template <class T>
DNNSHIM_SHARED void fold(const FoldArgs& a) {
  constexpr int kLanes = 16 / sizeof(T);
  int sample = block_index() * kBlockThreads + thread_index();
  if (sample >= a.count) return;
  const int first = a.vectors.peel(sample) * kLanes;
  const int across = a.across.peel(sample);
  const int down = a.down.peel(sample);
  const int row = down * a.stride_h.value - a.pad_h;
  const int column = across * a.stride_w.value - a.pad_w;
  char* const corner = advanced(settled(static_cast<T*>(a.x.data) + sample * a.x.n),
                                row * a.x.h + column * a.x.w, sizeof(T));
  Floats<kLanes> values;
  DNNSHIM_UNROLL
  for (int i = 0; i < kLanes; ++i) {
    const FoldArgs::Source source = a.sources[first + i];
    Pack<T, 1> value{};
    load_if(source.down >= 0 && within(row + source.down, a.x.rows) &&
                within(column + source.across, a.x.columns),
            advanced(corner, source.offset, sizeof(T)), value);
    values[i] = value.floats()[0];
  }
  T* const to =
      static_cast<T*>(a.y.data) + sample * a.y.n + (first * a.y.c + down * a.y.h + across * a.y.w);
  if (a.y.c == 1) return Pack<T, kLanes>::of(values).put(to);
  DNNSHIM_UNROLL
  for (int i = 0; i < kLanes; ++i) Pack<T, 1>::of({values[i]}).put(to + int64_t{i} * a.y.c);
}

template <class T>
DNNSHIM_SHARED void unfold(const FoldArgs& a) {
  int sample = block_index() * kBlockThreads + thread_index();
  if (sample >= a.count) return;
  const int column = a.across.peel(sample);
  const int row = a.down.peel(sample);
  int down = row + a.pad_h;
  int across = column + a.pad_w;
  const int phase = a.stride_h.peel(down) * a.stride_w.value + a.stride_w.peel(across);
  const bool exists = down < a.y.rows && across < a.y.columns;
  char* const from = settled(static_cast<T*>(a.y.data) + sample * a.y.n);
  T* const to = static_cast<T*>(a.x.data) + sample * a.x.n + (row * a.x.h + column * a.x.w);
  for (int c = 0; c < a.channels; ++c) {
    const int offset = (phase * a.channels + c) * a.y.c + down * a.y.h + across * a.y.w;
    Pack<T, 1> gradient{};
    load_if(exists, advanced(from, offset, sizeof(T)), gradient);
    T* const cell = to + int64_t{c} * a.x.c;
    if (a.beta != 0) gradient = Pack<T, 1>::of({gradient.floats()[0] + a.beta * widen(*cell)});
    gradient.put(cell);
  }
}

}  // namespace dnnshim::impl::tuned
