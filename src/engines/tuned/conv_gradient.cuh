// A dense filter gradient, as a product of matrices that are gathered into shared memory.
#pragma once

#include "engines/tuned/access.cuh"
#include "engines/tuned/conv_gradient_args.h"

namespace dnnshim::impl::tuned {

// Offsets into shared memory are small, and 64-bit products would cost instructions.
// NOLINTBEGIN(bugprone-implicit-widening-of-multiplication-result)

template <int kFilters>
class ConvGradient {
 public:
  static DNNSHIM_SHARED void run(const ConvGradientArgs& a) {
    launch_dependents();
    int part = block_index();
    const int left = a.column_tiles.peel(part) * kGradientColumns;
    const int top = a.filter_tiles.peel(part) * kFilters;
    if (thread_index() < kGradientColumns)
      columns()[thread_index()] = column_at(a, left + thread_index());
    __syncthreads();

    // Pairs of neighbouring threads share each read, which halves its cost.
    const int across = thread_index() % 2 + thread_index() % 32 / 4 * 2;
    const int down = thread_index() / 2 % 2 + thread_index() / 32 * 2;
    const int first = part * a.terms_per_part,
              last = first + least(a.terms_per_part, a.terms - first);
    float sums[kDown][kAcross] = {};
    fetch(a, top, first, last, stage(0));
    DNNSHIM_ROLLED
    for (int term = first, turn = 0; term < last; term += kGradientTerms, turn ^= 1) {
      finish_copies();
      if (term + kGradientTerms < last) fetch(a, top, term + kGradientTerms, last, stage(turn ^ 1));
      add(stage(turn) + down * kGradientPitch, stage(turn) + (kFilters + across) * kGradientPitch,
          sums);
    }
    float* to = a.partials + (int64_t{part} * a.filters + top + down) * a.columns + left + across;
    DNNSHIM_UNROLL
    for (int i = 0; i < kDown; ++i, to = next_at(to, 8 * a.columns)) {
      DNNSHIM_UNROLL
      for (int j = 0; j < kAcross; ++j) {
        store_if(top + down + i * 8 < a.filters && left + across + j * 16 < a.columns,
                 reinterpret_cast<char*>(to + j * 16), Pack<f32, 1>::of({sums[i][j]}));
      }
    }
  }

 private:
  static constexpr int kDown = kFilters / 8, kAcross = kGradientColumns / 16;
  static constexpr int kWarps = kGradientThreads / 32;
  // No term has this bit.
  static constexpr uint32_t kAbsent = 1U << 31;

  struct alignas(8) Column {
    int offset;
    uint32_t taps;
  };
  static DNNSHIM_SHARED float* stage(int which) {
    return in_shared<float>(0) + which * gradient_stage_floats(kFilters);
  }
  static DNNSHIM_SHARED Column* columns() { return reinterpret_cast<Column*>(stage(2)); }

  static DNNSHIM_SHARED Column column_at(const ConvGradientArgs& a, int number) {
    if (number >= a.columns) return {0, kAbsent};
    Column column{0, 0};
    DNNSHIM_UNROLL
    for (int i = 2; i >= 0; --i) {
      const int tap = a.axes[i].size.peel(number);
      column.offset += tap * a.axes[i].dilation.value * a.x.along[i];
      column.taps |= 1U << (a.axes[i].first_bit + tap);
    }
    column.offset += number * static_cast<int>(a.x.c);
    return column;
  }

  // Each thread of a warp has one term, and the warps take the rows in turn.
  static DNNSHIM_SHARED void fetch(const ConvGradientArgs& a, int top, int first, int last,
                                   float* stage) {
    const int warp = thread_index() / 32, term = first + thread_index() % 32;
    int sample = least(term, last - 1), in_x = 0, in_dy = 0;
    uint32_t inside = 0;
    DNNSHIM_UNROLL
    for (int i = 2; i >= 0; --i) {
      const ConvGradientArgs::Axis& axis = a.axes[i];
      const int at = axis.output.peel(sample), start = at * axis.stride - axis.pad;
      in_x += start * a.x.along[i];
      in_dy += at * a.dy.along[i];
      const auto taps_before = [&](int cell) {
        const int taps = axis.dilation.divide(most(cell - start, 0) + axis.dilation.value - 1);
        return 1U << least(taps, axis.size.value);
      };
      inside |= (taps_before(axis.input) - taps_before(0)) << axis.first_bit;
    }
    const uint32_t outside = term < last ? ~inside : ~0U;
    const int filters = term < last ? a.filters - top - warp : 0;
    char* const dy =
        settled(static_cast<float*>(a.dy.data) + sample * a.dy.n + (top + warp) * a.dy.c + in_dy);
    char* const x = settled(static_cast<float*>(a.x.data) + sample * a.x.n + in_x);
    float* const to = stage + warp * kGradientPitch + thread_index() % 32;
    // Read first, since a copy that follows a read of shared memory costs three idle instructions.
    Column own[kGradientColumns / kWarps];
    DNNSHIM_UNROLL
    for (int i = 0; i < kGradientColumns / kWarps; ++i) own[i] = columns()[warp + i * kWarps];
    DNNSHIM_UNROLL
    for (int row = 0; row < kFilters; row += kWarps) {
      start_word_copy(row < filters, to + row * kGradientPitch,
                      advanced(dy, static_cast<int>(a.dy.c), row * 4));
    }
    DNNSHIM_UNROLL
    for (int row = 0; row < kGradientColumns; row += kWarps) {
      const Column& column = own[row / kWarps];
      start_word_copy((column.taps & outside) == 0, to + (kFilters + row) * kGradientPitch,
                      advanced(x, column.offset, 4));
    }
  }

  static DNNSHIM_SHARED void add(const float* dy, const float* x, float (&sums)[kDown][kAcross]) {
    DNNSHIM_BY_TWO
    for (int term = 0; term < kGradientTerms; term += 4) {
      Floats<4> cells[kAcross];
      DNNSHIM_UNROLL
      for (int j = 0; j < kAcross; ++j)
        cells[j] = Pack<f32, 4>::at(x + j * 16 * kGradientPitch + term).floats();
      DNNSHIM_UNROLL
      for (int i = 0; i < kDown; ++i) {
        const Floats<4> gradients = Pack<f32, 4>::at(dy + i * 8 * kGradientPitch + term).floats();
        DNNSHIM_UNROLL
        for (int k = 0; k < 4 * kAcross; ++k)
          sums[i][k % kAcross] += gradients[k / kAcross] * cells[k % kAcross][k / kAcross];
      }
    }
  }
};

// NOLINTEND(bugprone-implicit-widening-of-multiplication-result)

}  // namespace dnnshim::impl::tuned
