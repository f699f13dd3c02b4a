// Depthwise convolution in two dimensions, with one filter for each channel.
#include "engines/tuned/filter_sum_args.h"
#include "engines/tuned/lookahead.cuh"
#include "engines/tuned/stencil_blocks.cuh"

namespace dnnshim::impl::tuned {

template <int kWindow, class Data>
struct Weights {
  using T = typename Data::Element;
  typename Data::Cell tap[kWindow][kWindow];
  typename Data::Cell bias;

  DNNSHIM_SHARED Weights(const StencilArgs& a, int channel) {
    DNNSHIM_UNROLL
    for (int lane = 0; lane < Data::kLanes; ++lane) {
      char* const filter = settled(static_cast<T*>(a.filter) + (channel + lane) * a.filter_c);
      DNNSHIM_UNROLL
      for (int i = 0; i < kWindow * kWindow; ++i) {
        const int offset = i / kWindow * a.filter_h + i % kWindow * a.filter_w;
        Pack<T, 1> weight{};
        load_if(true, advanced(filter, offset, sizeof(T)), weight);
        tap[i / kWindow][i % kWindow][lane] = weight.floats()[0];
      }
      const T* const biases = static_cast<const T*>(a.bias);
      bias[lane] = biases != nullptr ? widen(biases[(channel + lane) * a.bias_c]) : 0;
    }
  }
};

template <int kWindow, int kStride, class Data>
struct Filter {
  static constexpr Stencil kStencil = Stencil::filter;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& x, const Data&,
                                 const Data& y) {
    using Shape = Strip<kStencil, kWindow, kStride, Data>;
    const Weights<kWindow, Data> weights(a, job.channel);
    const int left = Shape::first_input(a, job);
    const auto read = [&](auto& cells, int row) { x.read(cells, 0, row, left); };
    Shape::forwards(a, job, read, [&](int oh, const auto& rows) {
      typename Data::Cell sums[Shape::kUnits] = {};
      DNNSHIM_UNROLL
      for (int tap = 0; tap < kWindow * kWindow; ++tap) {
        const int r = tap / kWindow;
        const int c = tap % kWindow;
        DNNSHIM_UNROLL
        for (int i = 0; i < Shape::kUnits * Data::kLanes; ++i) {
          const int u = i / Data::kLanes;
          const int lane = i % Data::kLanes;
          sums[u][lane] += rows[r][u * kStride + c][lane] * weights.tap[r][c][lane];
        }
      }
      y.write(a, sums, 0, oh, job.strip * Shape::kUnits, &weights.bias);
    });
  }
};

template <int kWindow, int kStride, class Data>
struct DataGradient {
  static constexpr Stencil kStencil = Stencil::filter_dx;
  static DNNSHIM_SHARED void run(const StencilArgs& a, const Job& job, const Data& dy, const Data&,
                                 const Data& dx) {
    using Shape = Strip<kStencil, kWindow, kStride, Data>;
    const Weights<kWindow, Data> weights(a, job.channel);
    const int left = Shape::first_window(a, job);
    Shape::backwards(
        a, job, dx, &weights.bias, [&](auto& cells, int row) { dy.read(cells, 0, row, left); },
        [&](float gradient, int r, int c, int lane) { return gradient * weights.tap[r][c][lane]; });
  }
};

// A thread adds up several jobs of one channel, and the block then adds up each channel's threads.
template <int kWindow, int kStride, class Data>
struct FilterGradient {
  using Shape = Strip<Stencil::filter_dw, kWindow, kStride, Data>;
  static constexpr int kTaps = kWindow * kWindow;
  float sums[Data::kLanes * kTaps] = {};

  DNNSHIM_SHARED void add(const StencilArgs& a, const Job& job, const Data& x, const Data& dy) {
    const int left = Shape::first_input(a, job);
    const auto read = [&](auto& cells, int row) { x.read(cells, 0, row, left); };
    Shape::forwards(a, job, read, [&](int oh, const auto& rows) {
      typename Data::Cell gradients[1][Shape::kUnits];
      dy.read(gradients, 0, oh, job.strip * Shape::kUnits);
      // Past the edge dy reads as 0, which times an infinite x would be NaN.
      const int units = oh < a.h.output ? a.w.output - job.strip * Shape::kUnits : 0;
      DNNSHIM_UNROLL
      for (int u = 0; u < Shape::kUnits; ++u) {
        DNNSHIM_UNROLL
        for (int i = 0; i < Data::kLanes * kTaps; ++i) {
          const int tap = i % kTaps;
          add_product_if(u < units, rows[tap / kWindow][u * kStride + tap % kWindow][i / kTaps],
                         gradients[0][u][i / kTaps], sums[i]);
        }
      }
    });
  }

  // Owner k's threads are k * owner_step + m * member_step, for m below `members`.
  DNNSHIM_SHARED void publish(float* partials, int owners, int owner_step, int members,
                              int member_step) const {
    constexpr int kSums = Data::kLanes * kTaps;
    constexpr int kAtOnce = kSums < kTapsAtOnce ? kSums : kTapsAtOnce;
    auto* const shared = reinterpret_cast<float*>(dynamic_shared());
    const int pitch = block_size() + 1;
    DNNSHIM_UNROLL
    for (int first = 0; first < kSums; first += kAtOnce) {
      __syncthreads();
      DNNSHIM_UNROLL
      for (int i = 0; i < kAtOnce; ++i) {
        if (first + i < kSums) shared[i * pitch + thread_index()] = sums[first + i];
      }
      __syncthreads();
      for (int i = thread_index(); i < owners * kAtOnce; i += block_size()) {
        if (first + i % kAtOnce >= kSums) continue;
        const float* const terms = shared + (i % kAtOnce * pitch + i / kAtOnce * owner_step);
        float total = 0;
        for (int m = 0; m < members * member_step; m += member_step) total += terms[m];
        partials[i / kAtOnce * kSums + first + i % kAtOnce] = total;
      }
    }
  }
};

template <int kWindow, int kStride, class T, int kLanes>
DNNSHIM_SHARED void direct_filter_gradient(const StencilArgs& a) {
  launch_dependents();
  DirectBlock<T, kLanes, false> block(a);
  FilterGradient<kWindow, kStride, Volume<T, kLanes, false, false>> gradient;
  DNNSHIM_ROLLED
  for (int round = 1; block.works; block.take(a, block.index + a.job_step), ++round) {
    if constexpr (sizeof(T) == 2) {
      look_ahead(a.source_ahead, a.source.data, round);
      look_ahead(a.second_ahead, a.second.data, round);
    }
    gradient.add(a, block.job, block.view(a.source), block.view(a.second));
  }
  const int64_t first = int64_t{block.part} * a.channels.value + block.first_channel;
  const int owners = least(a.width.value, (a.channels.value - block.first_channel) / kLanes);
  gradient.publish(a.partials + first * kWindow * kWindow, owners, 1, a.group, a.width.value);
}

template <int kWindow, int kStride, class T>
DNNSHIM_SHARED void staged_filter_gradient(const StencilArgs& a) {
  launch_dependents();
  using Block = StagedBlock<T, false>;
  Block block(a);
  const int64_t part = int64_t{block.sample} * a.bands.value + block.band;
  FilterGradient<kWindow, kStride, typename Block::Data> gradient;
  DNNSHIM_ROLLED
  for (; block.sample < a.samples; block.sample += a.sample_step) {
    __syncthreads();
    const auto x = block.fetch(a.source);
    const auto dy = block.fetch(a.second);
    Block::fetch_ends(x, dy);
    finish_copies();
    if (block.works) gradient.add(a, block.job, block.view(a.source, x), block.view(a.second, dy));
  }
  const int members = a.runs.value * a.strips.value;
  gradient.publish(a.partials + (part * a.channels.value + block.first_volume) * kWindow * kWindow,
                   block.last_volume - block.first_volume + 1, members, members, 1);
}

DNNSHIM_SHARED void add_filter_parts(const FilterSumArgs& a) {
  __shared__ double shared[kBlockThreads];
  const int weights = 1 << a.weight_bits;
  int weight = block_index() * weights + (thread_index() & (weights - 1));
  double total = 0;
  DNNSHIM_BY_FOUR
  for (int part = thread_index() >> a.weight_bits; part < (weight < a.weights ? a.parts : 0);
       part += kBlockThreads >> a.weight_bits) {
    total += a.partials[int64_t{part} * a.weights + weight];
  }
  shared[thread_index()] = total;
  __syncthreads();
  if (thread_index() >= weights || weight >= a.weights) return;
  DNNSHIM_BY_EIGHT
  for (int other = thread_index() + weights; other < kBlockThreads; other += weights)
    total += shared[other];
  const int across = a.window[2].peel(weight);
  const int down = a.window[1].peel(weight);
  const int deep = a.window[0].peel(weight);
  const int channel = a.channels.peel(weight);
  a.filter.put(Index{weight, channel, deep, down, across}, total, a.alpha, a.beta);
}

#define DNNSHIM_SINGLE_DW(K, S, D, T)                                                    \
  DNNSHIM_STENCIL_KERNEL(filter_dw, K, S, D, staged, T, staged_filter_gradient<K, S, T>) \
  DNNSHIM_STENCIL_KERNEL(filter_dw, K, S, D, direct, T, direct_filter_gradient<K, S, T, 1>)
#define DNNSHIM_PAIRED(S, T)                         \
  DNNSHIM_PAIRED_STENCIL(3, S, 2, filter, Filter, T) \
  DNNSHIM_STENCIL_KERNEL(filter_dw, 3, S, 2, paired, T, direct_filter_gradient<3, S, T, 2>)
#define DNNSHIM_DEPTHWISE_KERNELS(T)                                           \
  DNNSHIM_FILTERS(DNNSHIM_SINGLE_STENCILS, filter, Filter, T)                  \
  DNNSHIM_STRIDED_FILTERS(DNNSHIM_SINGLE_STENCILS, filter_dx, DataGradient, T) \
  DNNSHIM_FILTERS(DNNSHIM_SINGLE_DW, T)                                        \
  DNNSHIM_PAIRED(1, T)                                                         \
  DNNSHIM_PAIRED(2, T)                                                         \
  DNNSHIM_PAIRED_STENCIL(3, 2, 2, filter_dx, DataGradient, T)
DNNSHIM_EACH_TYPE(DNNSHIM_DEPTHWISE_KERNELS)

DNNSHIM_KERNEL(filter_sum, (kBlockThreads), FilterSumArgs, add_filter_parts)

}  // namespace dnnshim::impl::tuned
