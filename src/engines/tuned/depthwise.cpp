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
    double reach = 0, span = 0;
    for (int axis = 0; axis < kMaxSpatial; ++axis) {
      const auto real = [axis](const Axes& values) { return static_cast<double>(values[axis]); };
      const double cells = static_cast<double>(p[kX].dims[2 + axis]) +
                           (static_cast<double>(p[kY].dims[2 + axis]) +
                            (kMargin + real(window.size)) * real(window.dilation)) *
                               real(window.stride) +
                           std::abs(real(window.pad_before));
      if (cells > kLongest / 4) return false;
      const double stride = std::abs(static_cast<double>(tensor->strides[2 + axis]));
      reach += cells * stride;
      span += static_cast<double>(tensor->dims[2 + axis]) * stride;
    }
    if (reach >= 2 * kLongest || span >= kLongest ||
        static_cast<double>(tensor->dims[0]) > kLongest / 4)
      return false;
  }
  return static_cast<double>(p[kW].count()) < kLongest;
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

std::optional<Depthwise> as_thin(const Problem& problem) {
  constexpr int64_t kMostChannels = 8;
  const bool back = problem.pass == Pass::dx;
  const Slot source = back ? kY : kX;
  const int64_t groups = conv_of(problem).groups;
  const int64_t channels = problem[problem.result_slot()].dims[1];
  const int64_t depth = problem[source].dims[1] / groups;
  const bool dense = groups == 1 && problem.pass != Pass::dw && channels <= kMostChannels &&
                     nearest_format(problem[source]) == Format::channels_first;
  if (is_3d(problem) || !(dense || (back && multiplier_of(problem) > 1))) return {};
  Problem p = problem;
  Layout& cells = p[source];
  cells.strides[2] = cells.strides[1];
  cells.strides[1] *= dense ? 0 : depth;
  cells.dims[1] = channels;
  cells.dims[2] = depth;
  Layout& filter = p[kW];
  filter.strides[2] = filter.strides[back ? 0 : 1];
  filter.strides[0] = dense ? filter.strides[back ? 1 : 0] : depth * filter.strides[0];
  filter.dims = {channels, 1, depth, filter.dims[3], filter.dims[4]};
  conv_of(p).groups = channels;
  conv_of(p).size[0] = depth;
  std::optional<Depthwise> d = as_depthwise(p);
  if (!d) return {};
  // Channels are neither padded nor flipped.
  d->axes[0].pad = 0;
  if (d->args.filter.along[0] != filter.strides[2]) {
    d->args.filter.along[0] = narrow(filter.strides[2]);
    d->first_tap -= (depth - 1) * filter.strides[2] * size_of(filter.type);
  }
  if (dense) {
    d->channels_last = false;
    d->kind = "thin layer";
  }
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

}  // namespace dnnshim::impl::tuned
