#include "engines/tuned/depthwise.h"

#include <cmath>
#include <cstdlib>

#include "core/defs/window.h"

namespace dnnshim::impl::tuned {
namespace {

// Whether offsets within one channel of one sample fit 32 bits, as far as any job reaches.
bool fits(const Problem& p) {
  constexpr double kLongest = 1 << 30;
  constexpr double kMargin = 32;  // results by which a job can pass the end
  const WindowParams& window = window_of(p);
  for (const Layout* tensor : {&p[kX], &p[kY], &p[kW]}) {
    double bytes = 0;
    for (int axis = 0; axis < kMaxSpatial; ++axis) {
      const auto real = [axis](const Axes& values) { return static_cast<double>(values[axis]); };
      const double cells = static_cast<double>(p[kX].dims[2 + axis]) +
                           (static_cast<double>(p[kY].dims[2 + axis]) +
                            (kMargin + real(window.size)) * real(window.dilation)) *
                               real(window.stride) +
                           std::abs(real(window.pad_before));
      if (cells > kLongest / 4) return false;
      bytes += cells * std::abs(static_cast<double>(tensor->strides[2 + axis])) *
               static_cast<double>(size_of(tensor->type));
    }
    if (bytes > 2 * kLongest - 1 || static_cast<double>(tensor->dims[0]) > kLongest / 4)
      return false;
  }
  return static_cast<double>(p[kW].count()) < kLongest;
}

// Strides from the first tap, which is the last in memory if the filter is flipped.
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

}  // namespace

std::optional<Depthwise> as_depthwise(const Problem& p) {
  const ConvParams& conv = conv_of(p);
  if (conv.groups != p[kX].dims[1] || conv.groups != p[kY].dims[1] || !fits(p)) return {};
  const bool back = p.pass == Pass::dx;
  Depthwise d{};
  d.problem = p;
  d.source = back ? kY : kX;
  d.result = back ? kX : kY;
  d.sums = p.pass == Pass::dw;
  d.channels_last = conv.groups > 1 && nearest_format(p[kX]) == Format::channels_last;
  for (int i = 0; i < kMaxSpatial; ++i) {
    d.axes[i] = {narrow(p[d.source].dims[2 + i]),
                 narrow(p[d.result].dims[2 + i]),
                 narrow(conv.size[i]),
                 narrow(back ? 1 : conv.stride[i]),
                 narrow(conv.dilation[i]),
                 narrow(back ? conv.reach(i) - 1 - conv.pad_before[i] : conv.pad_before[i]),
                 Divisor::of(back ? conv.stride[i] : 1)};
  }
  DepthwiseArgs& a = d.args;
  a.source = operand_of(p[d.source]);
  a.result = operand_of(p[d.result]);
  a.filter = taps_of(p[kW], conv.flip != back, d.first_tap);
  a.bias_c = p[kBias].strides[1];
  a.samples = narrow(p[kY].dims[0]);
  a.channels = narrow(conv.groups);
  a.taps = narrow(p[kW].count() / conv.groups);
  a.floor = p.relu ? 0 : -INFINITY;
  return d;
}

void Depthwise::bind(DepthwiseArgs& bound, const Pointers& data, const Scalars& scalars,
                     char* workspace) const {
  bound.source.data = data[source];
  bound.result.data = data[result];
  bound.filter.data = static_cast<char*>(data[kW]) + first_tap;
  bound.bias = data[kBias];
  bound.partials = reinterpret_cast<float*>(workspace);
  bound.alpha = static_cast<float>(scalars.scaling.alpha);
  bound.beta = static_cast<float>(scalars.scaling.beta);
}

FilterSum::FilterSum(const Problem& p, int64_t parts, Gpu& gpu) : gpu_(&gpu) {
  const Operand taps = taps_of(p[kW], conv_of(p).flip, first_tap_);
  args_.filter = {nullptr, p.type(), {taps.c, 0, taps.along[0], taps.along[1], taps.along[2]}};
  args_.parts = narrow(parts);
  args_.weights = narrow(p[kW].count());
  for (int i = 0; i < kMaxSpatial; ++i) args_.window[i] = Divisor::of(conv_of(p).size[i]);
  launch_ = gpu.prepare(Family::depthwise, "filter_sum",
                        {nullptr, ceil_div(args_.weights, kWeightsPerBlock), kBlockThreads});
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

std::vector<Candidate> depthwise_candidates(const Problem& p, Gpu& gpu) {
  std::vector<Candidate> all = stencil_candidates(p, gpu);
  const std::optional<Depthwise> d = as_depthwise(p);
  if (!d) return all;
  if (!d->channels_last) append_new(all, tiled_candidates(*d, gpu));
  append_new(all, direct_candidates(*d, gpu));
  return all;
}

}  // namespace dnnshim::impl::tuned
