#include "ops/verify/samples.h"

#include <algorithm>
#include <cmath>
#include <optional>

#include "core/error.h"
#include "core/random.h"
#include "engines/plain/bind.h"
#include "engines/plain/loops.h"
#include "engines/plain/table.h"
#include "ops/verify/pattern.h"

namespace dnnshim::impl {
namespace {

// Wide enough for any order of summing, and for FFT and small Winograd tiles. In exact float32 it
// is still too narrow for TF32.
double tolerance(const Problem& p, int slot, double terms, double value) {
  double relative = 0;
  for (const Type type : {p.type(), p[slot].type}) {
    relative = std::max(relative, roundoff(type) * (is_half(type) ? 8 : 1024));
  }
  if (p.tf32 && p.type() == Type::f32) relative = 16 * roundoff(Type::f16);
  if (p.policy.half_sums && is_half(p.type())) relative *= 4;
  // Tensor cores truncate as they add, so their error grows faster than a random walk's.
  const double growth = 2 * std::sqrt(terms) + (p.has_exact_math() ? 0 : terms / 4);
  relative += growth * roundoff(wide_type(p.type()));
  // The terms are at most 1 and of either sign.
  return relative * (std::abs(value) + std::sqrt(terms));
}

class Sampler {
 public:
  explicit Sampler(const Problem& p) : p_(p), real_(kernel_args(p)), args_(real_) {
    Pointers data{};
    for (int slot = 0; slot < kSlotCount; ++slot) {
      if (!p.has(slot)) continue;
      const Pattern& pattern = patterns_[slot].emplace(p, slot);
      if (p.writes(slot)) {
        args_.t[slot] = {nullptr, Type::f64, {}};
        data[slot] = &outputs_[slot];
      } else {
        replicas_[slot] = pattern.replica();
        const Extents& s = replicas_[slot].strides;
        args_.t[slot].stride = {s[0], s[1], s[2], s[3], s[4]};
        data[slot] = replicas_[slot].data;
      }
    }
    args_ = impl::bind(args_, data, example_of(p));
  }

  template <class Kernel>
  std::vector<Sample> of(MapKernel<Kernel> /*kernel*/) {
    const double work = p_.op->work(p_);
    for (int64_t i = 0; i < affordable(work); ++i) {
      const Index index = pick(args_.outer, i);
      take(index, p_.op->sums(p_) ? terms_of(p_) : 1, {p_.result_slot()},
           [&] { Kernel::template at<double>(args_, index); });
    }
    return samples_;
  }

  template <class Kernel>
  std::vector<Sample> of(ReductionKernel<Kernel> /*kernel*/) {
    constexpr int kCellsEach = 6;
    const auto terms = static_cast<double>(count_of(args_.inner));
    std::vector<int> published;
    for (int slot = 0; slot < kSlotCount; ++slot) {
      if (p_.writes(slot) && !(Kernel::kRevisits && slot == p_.result_slot()))
        published.push_back(slot);
    }
    const int64_t count = std::min(affordable(terms), Kernel::kRevisits ? 16 : kMostSamples);
    for (int64_t i = 0; i < count; ++i) {
      const Index outer = pick(args_.outer, i);
      Sums sums{};
      take(outer, p_.op->sums(p_) ? terms : 1, published,
           [&] { sums = reduce_one<Kernel>(args_, outer); });
      for (int j = 0; Kernel::kRevisits && j < kCellsEach; ++j) {
        const Index inner = pick(args_.inner, j);
        take(merged(outer, inner), 1, {p_.result_slot()},
             [&] { Kernel::apply(args_, outer, inner, sums); });
      }
    }
    return samples_;
  }

 private:
  static constexpr int64_t kMostSamples = 96;

  int64_t affordable(double terms_each) const {
    constexpr double kTerms = 1 << 19;
    const auto count =
        static_cast<int64_t>(std::clamp(kTerms / terms_each, 3.0, 1.0 * kMostSamples));
    return std::min(count, 3 * std::min(count_of(args_.outer), kMostSamples));
  }

  // The last cell, the first, and then any, with many on the edges where kernels go wrong.
  Index pick(const Index& extents, int64_t number) {
    const auto along = [&](int64_t extent) {
      const int64_t kind = number < 2 ? number : random_.between(0, 5);
      return kind == 0 ? extent - 1 : kind == 1 ? 0 : random_.between(0, extent - 1);
    };
    return {along(extents.n), along(extents.c), along(extents.d), along(extents.h),
            along(extents.w)};
  }

  // Keeps what `work` makes of these outputs at the index.
  template <class Work>
  void take(const Index& i, double terms, const std::vector<int>& slots, const Work& work) {
    for (const int slot : slots) outputs_[slot] = patterns_[slot]->at(real_.t[slot].offset(i));
    work();
    for (const int slot : slots) {
      const double value = outputs_[slot];
      // Near the end of float16's range, a sound plan may overflow.
      if (!(std::abs(value) < (p_[slot].type == Type::f16 ? 0x1p14 : 0x1p100))) continue;
      samples_.push_back({slot,
                          {i.n, i.c, i.d, i.h, i.w},
                          real_.t[slot].offset(i),
                          value,
                          tolerance(p_, slot, terms, value)});
    }
  }

  const Problem& p_;
  const KernelArgs real_;
  KernelArgs args_;  // on the replicas, with one cell for each output
  std::array<std::optional<Pattern>, kSlotCount> patterns_;
  std::array<Pattern::Replica, kSlotCount> replicas_;
  std::array<double, kSlotCount> outputs_{};
  Random random_{1};
  std::vector<Sample> samples_;
};

}  // namespace

std::vector<Sample> expected_samples(const Problem& p) {
  return with_plain_kernel(p, [&](auto kernel) { return Sampler(p).of(kernel); });
}

}  // namespace dnnshim::impl
