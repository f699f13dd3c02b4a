// From a channel's sums to its statistics and to the coefficients of its map.
#pragma once

#include "engines/plain/batchnorm_kernels.h"
#include "engines/plain/pointwise_kernels.h"
#include "engines/tuned/channel_map.cuh"
#include "engines/tuned/channel_sums.cuh"

namespace dnnshim::impl::tuned {

template <class Kernel>
class Conclusion {
 public:
  static constexpr int kSums = Kernel::kSums;

  // Made early, so that its loads are done when the sums are.
  DNNSHIM_SHARED Conclusion(const KernelArgs& a, int channel)
      : a_(a),
        c_{0, channel, 0, 0, 0},
        scale_(a.t[kScale].get_or(c_, 1.0F)),
        shift_(a.t[kShift].get_or(c_, 0.0F)) {}

  DNNSHIM_SHARED Coefficients finish(const Sums& sums, bool publishes = true) const {
    const Sums result = Kernel::conclude(a_, c_, sums);
    const GradientMeans means = kSums == 4 ? gradient_means(a_, c_, result) : GradientMeans{};
    const double gain = a_.alpha * scale_ * result.of[0];
    const double slope = kSums == 2 ? gain : -result.of[0] * means.dy_normal;
    const double offset = kSums == 2 ? a_.alpha * shift_ : -means.dy;
    if (publishes) Kernel::publish(a_, c_, result);
    // The offset takes over what the mean loses by being rounded.
    const auto centre = static_cast<float>(result.pivot);
    return {centre, static_cast<float>(slope),
            static_cast<float>(offset + (centre - result.pivot) * slope), static_cast<float>(gain)};
  }

  // A block for each channel, between the kernel that left partial sums and the map.
  static DNNSHIM_SHARED void of_parts(const ConclusionArgs& args) {
    const KernelArgs& a = args.reduction;
    if (kSums > 1 && !a.leaves_result) launch_dependents();
    const Conclusion conclusion(a, block_index());
    const Index& c = conclusion.c_;
    Sums sums{kSums > 1 ? a.t[kX].get<double>(c) : 0, {}};
    const int entries = args.channel.entries;
    const double* const partials = args.channel.partials + c.c * entries * kSums;
    for (int first = thread_index(); first < entries; first += block_size() * kVectorsAtOnce) {
      DNNSHIM_UNROLL
      for (int i = 0; i < kVectorsAtOnce * kSums; ++i) {
        const int64_t entry = first + i / kSums * block_size();
        sums.of[i % kSums] += entry < entries ? partials[entry * kSums + i % kSums] : 0;
      }
    }
    const int64_t at = args.tail + thread_index();
    if (at < args.channel.count && at / a.inner.w % a.outer.c == c.c) {
      Kernel::add(a, c, Index{at / a.inner.w / a.outer.c, 0, 0, 0, at % a.inner.w}, sums);
    }
    add_across_block<kSums>(sums);
    if (thread_index() == 0) args.channel.stored[c.c] = conclusion.finish(sums);
  }

  // A block does all the work of one channel, whose second pass then finds it in the cache.
  template <class T>
  static DNNSHIM_SHARED void whole(const ConclusionArgs& args) {
    using Summing = ChannelSums<T, kSums>;
    using Map = ChannelMap<T, kSums == 4>;
    constexpr int kLanes = Map::kLanes;
    const ChannelArgs& a = args.channel;
    __shared__ Coefficients shared;
    const Conclusion conclusion(args.reduction, block_index());
    const Sums sums = Summing::over_planes(a, block_index(), 0);
    if (thread_index() == 0) shared = conclusion.finish(sums);
    if (kSums == 1 || args.reduction.leaves_result) return;
    __syncthreads();
    const auto own = [k = shared](int) { return k; };
    DNNSHIM_ROLLED
    for (int step = a.steps - 1; step >= 0; --step) {
      typename Summing::Slot slots[kVectorsAtOnce];
      typename Summing::Pair pairs[kVectorsAtOnce];
      DNNSHIM_UNROLL
      for (int i = 0; i < kVectorsAtOnce; ++i) {
        const int index = (step * kVectorsAtOnce + i) * block_size() + thread_index();
        slots[i] = Summing::slot_at(a, block_index(), index);
        pairs[i] = Summing::fetch(a, slots[i].vector, slots[i].first < slots[i].last,
                                  CacheHint(a.fleeting));
      }
      DNNSHIM_UNROLL
      for (int i = 0; i < kVectorsAtOnce; ++i) {
        if (slots[i].first >= slots[i].last) continue;
        Map::apply(a, slots[i].vector * kLanes, pairs[i].x, pairs[i].dy, own, slots[i].first,
                   slots[i].last);
      }
    }
  }

 private:
  const KernelArgs& a_;
  Index c_;
  float scale_, shift_;
};

}  // namespace dnnshim::impl::tuned
