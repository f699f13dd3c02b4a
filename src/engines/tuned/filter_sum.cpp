#include "engines/tuned/filter_sum.h"

#include <cmath>

namespace dnnshim::impl::tuned {

Operand taps_of(const Layout& filter, bool flipped, int64_t& first_tap) {
  Operand taps{nullptr, 0, filter.strides[0], {}};
  first_tap = 0;
  for (int axis = 0; axis < kMaxSpatial; ++axis) {
    const int64_t stride = filter.strides[2 + axis];
    taps.along[axis] = narrow(flipped ? -stride : stride);
    if (flipped) first_tap += (filter.dims[2 + axis] - 1) * stride * size_of(filter.type);
  }
  return taps;
}

bool has_narrow_reach(const Problem& p) {
  const ConvParams& conv = conv_of(p);
  double reach = 0;
  for (int i = 0; i < kMaxSpatial; ++i) {
    reach +=
        (std::abs(static_cast<double>(conv.pad_before[i])) + static_cast<double>(conv.reach(i)) +
         static_cast<double>(p[kY].dims[2 + i]) * static_cast<double>(conv.stride[i])) *
        (std::abs(static_cast<double>(p[kX].strides[2 + i])) + 1);
  }
  return has_narrow_offsets(p) && reach < 1 << 30 && p[kW].count() < 1 << 27;
}

FilterSum::FilterSum(const Problem& p, int64_t parts, Gpu& gpu) : gpu_(&gpu) {
  const Operand taps = taps_of(p[kW], conv_of(p).flip, first_tap_);
  args_.filter = {
      nullptr, p.type(), {taps.c, p[kW].strides[1], taps.along[0], taps.along[1], taps.along[2]}};
  args_.parts = narrow(parts);
  args_.weights = narrow(p[kW].count());
  for (int i = 0; i < kMaxSpatial; ++i) args_.window[i] = Divisor::of(conv_of(p).size[i]);
  args_.channels = Divisor::of(p[kW].dims[1]);
  // At least a sector of weights, and about four parts for each thread.
  args_.weight_bits = 3;
  while (1 << args_.weight_bits < kBlockThreads &&
         parts << args_.weight_bits <= int64_t{2} * kBlockThreads)
    ++args_.weight_bits;
  launch_ = gpu.prepare(Family::depthwise, "filter_sum",
                        {nullptr, ceil_div(args_.weights, 1 << args_.weight_bits), kBlockThreads});
}

void FilterSum::run(const Pointers& data, const Scalars& scalars, const char* workspace,
                    Stream stream) const {
  if (gpu_ == nullptr) return;
  FilterSumArgs bound = args_;
  bound.filter.data = static_cast<char*>(data[kW]) + first_tap_;
  bound.partials = reinterpret_cast<const float*>(workspace);
  bound.alpha = scalars.scaling.alpha;
  bound.beta = scalars.scaling.beta;
  gpu_->launch(launch_, &bound, stream);
}

}  // namespace dnnshim::impl::tuned
