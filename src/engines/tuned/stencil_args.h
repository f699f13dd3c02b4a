// Arguments of the kernels that slide a window: pooling and depthwise convolution.
//
// A thread has one job: a run of rows down a narrow strip of one slice of the result. It keeps the
// rows that windows share in registers. Jobs are counted in units, which are windows; going
// backwards, a unit is the stride x stride cells at which a window starts.
//
//   staged  for packed channels-first tensors. A block's rows are one stretch of memory, which it
//           moves through shared memory in whole vectors, whatever the extents are.
//   direct  for any strides. Neighbouring threads take neighbouring channels, one or two each.
#pragma once

#include "engines/plain/kernel_args.h"
#include "engines/tuned/divisor.h"
#include "engines/tuned/lookahead_args.h"

namespace dnnshim::impl::tuned {

// The windows that are compiled in: extent and stride along both of the last two axes, and the most
// spatial axes. 0 stands for any window. With stride 1, a convolution's dx is a forward pass.
// clang-format off
#define DNNSHIM_POOL_WINDOWS(X, ...) \
  X(2, 2, 2, __VA_ARGS__) X(3, 2, 2, __VA_ARGS__) X(3, 1, 2, __VA_ARGS__) \
  X(2, 2, 3, __VA_ARGS__) X(3, 2, 3, __VA_ARGS__) X(0, 0, 3, __VA_ARGS__)
#define DNNSHIM_STRIDED_FILTERS(X, ...) X(3, 2, 2, __VA_ARGS__) X(5, 2, 2, __VA_ARGS__)
#define DNNSHIM_FILTERS(X, ...) \
  X(3, 1, 2, __VA_ARGS__) X(5, 1, 2, __VA_ARGS__) X(7, 1, 2, __VA_ARGS__) \
  DNNSHIM_STRIDED_FILTERS(X, __VA_ARGS__)
// clang-format on

enum class Stencil {
  average,
  average_dx,
  maximum,
  maximum_dx,
  filter,
  filter_dx,
  filter_dw,
  winners
};

// The units that a thread takes at once.
struct Patch {
  int rows, columns;
};

DNNSHIM_SHARED constexpr Patch patch_of(Stencil stencil, int window, int stride, bool staged) {
  if (window == 0) return {1, 1};
  if (stencil == Stencil::maximum_dx) return {1, 2};
  if (stride == 2) return {2, 2};
  if (!staged) return {4, 4};
  return window > 3 ? Patch{2, 4} : Patch{4, 2};
}

// Larger filters leave no registers for a second channel.
constexpr int kWidestPaired = 3;
// The taps that a filter gradient's block adds up in one round through shared memory.
constexpr int kTapsAtOnce = 25;

struct Span {
  int first, last;
  DNNSHIM_SHARED int size() const { return last > first ? last - first : 0; }
  DNNSHIM_SHARED Span cut(int low, int high) const {
    return {first > low ? first : low, last < high ? last : high};
  }
};

// The windows along one axis.
struct Windows {
  int input, output, size, pad_before;
  Divisor stride;
  Span counted;  // the cells that an average's divisor counts

  DNNSHIM_SHARED int start(int window) const { return window * stride.value - pad_before; }
  DNNSHIM_SHARED Span whole(int window) const { return {start(window), start(window) + size}; }
  DNNSHIM_SHARED Span cells(int window) const { return whole(window).cut(0, input); }
  // At least 1, since a window that counts no cell has a sum of 0.
  DNNSHIM_SHARED float divisor(int window) const {
    const int count = whole(window).cut(counted.first, counted.last).size();
    return static_cast<float>(count > 0 ? count : 1);
  }
  // The windows that hold a cell.
  DNNSHIM_SHARED Span over(int cell) const {
    const auto up_to = [this](int at) { return at < 0 ? 0 : stride.divide(at) + 1; };
    return Span{up_to(cell + pad_before - size), up_to(cell + pad_before)}.cut(0, output);
  }
};

// Which slices of a tensor go with one slice of the result.
enum class Depth { same, window, readers, readers_windows };

struct Tensor {
  void* data;
  int64_t n, c;  // strides
  int d, h, w;
  int slices, rows, columns;

  // Staged: units [first, last) need rows [first * step + low, last * step + high).
  int step, low, high;
  Depth depth;
  int shared_offset, blank_offset;

  DNNSHIM_SHARED Span rows_for(int first, int last) const {
    return {clamped(first * step + low, rows), clamped(last * step + high, rows)};
  }
  // Neither end ever falls as `slice` grows.
  DNNSHIM_SHARED Span slices_for(const Windows& axis, int slice) const {
    Span span{slice, slice + 1};
    if (depth == Depth::readers || depth == Depth::readers_windows) span = axis.over(slice);
    if (depth == Depth::window || depth == Depth::readers_windows) {
      span = {axis.start(span.first), axis.whole(span.last - 1).last};
    }
    if (depth == Depth::readers_windows) {
      span = {span.first < slice ? span.first : slice, span.last > slice ? span.last : slice + 1};
    }
    return {clamped(span.first, slices), clamped(span.last, slices)};
  }
  static DNNSHIM_SHARED int clamped(int index, int end) {
    return index < 0 ? 0 : index < end ? index : end;
  }
};

struct StencilArgs {
  // `second` is dy for a filter's gradient, which has no `result`. For max pooling's it is x or, if
  // the window is not compiled in, the winning cells, which a kernel of their own writes first.
  Tensor source, second, result;
  Windows d, h, w;
  // Backwards, unit u is window u + origin and starts at cell u * stride - phase.
  int origin_h, origin_w, phase_h, phase_w;

  void* filter;  // the first tap, after flipping
  int64_t filter_c;
  int filter_h, filter_w;
  const void* bias;
  int64_t bias_c;
  float* partials;  // by part, channel and tap

  int units, run;  // down one slice, and in one job
  Divisor strips, runs, slices, channels;
  // Staged: a block has `group` slices of `total`, or one of a slice's bands of `runs` runs.
  Divisor bands, groups;
  // Direct: a block has `width` x `group` threads, across channels and over `total` jobs.
  Divisor tiles, width;
  int group, total;
  // A filter gradient's thread goes on to a later sample if staged, or else to a later job.
  int samples, sample_step, job_step;
  Lookahead source_ahead, second_ahead;

  float alpha, beta;
  float floor;  // 0 for a ReLU, or else -inf
  bool blends;  // the result needs any of those three, apart from a filter's alpha
  bool skip_nan;
};

}  // namespace dnnshim::impl::tuned
