#include "engines/plain/bind.h"

namespace dnnshim::impl {
namespace {

Index index_of(const Extents& values) {
  return {values[0], values[1], values[2], values[3], values[4]};
}

void set_domain(const Problem& p, KernelArgs& args) {
  const Layout& result = p[p.result_slot()];
  const AxisUses uses = p.op->axes(p);
  Extents outer = result.dims;
  Extents inner = p[p.op->domain(p)].dims;
  for (int i = 0; i < kMaxRank; ++i) {
    if (uses[i] == AxisUse::whole) outer[i] = 1;
    if (uses[i] == AxisUse::free || uses[i] == AxisUse::own) inner[i] = 1;
  }
  args.outer = index_of(outer);
  args.inner = index_of(inner);
  args.channels_last = nearest_format(result) == Format::channels_last;
}

// Copies parameters into the arguments.
struct SetParameters {
  const Problem& p;
  KernelArgs& args;

  void operator()(const WindowParams& window) const {
    const auto axis = [&](int i) {
      return Axis{p.input().dims[2 + i], p[kY].dims[2 + i],    window.size[i],     window.stride[i],
                  window.dilation[i],    window.pad_before[i], window.pad_after[i]};
    };
    args.d = axis(0);
    args.h = axis(1);
    args.w = axis(2);
    args.group_inputs = p.input().dims[1];
    args.group_outputs = p[kY].dims[1];
  }
  void operator()(const ConvParams& conv) const {
    (*this)(static_cast<const WindowParams&>(conv));
    args.group_inputs /= conv.groups;
    args.group_outputs /= conv.groups;
    args.flip = conv.flip;
  }
  void operator()(const PoolParams& pool) const {
    (*this)(static_cast<const WindowParams&>(pool));
    args.count_pad = pool.count_pad;
    args.skip_nan = pool.skip_nan;
  }
  void operator()(const BatchNormParams& norm) const {
    args.batch_centre = norm.batch_centre;
    args.frozen = norm.frozen;
  }
  void operator()(const ActivationParams& own) const {
    args.elementary.nonlinearity = own.function;
    args.elementary.coefficient = own.coefficient;
    args.elementary.skip_nan = own.skip_nan;
    args.elementary.from_output = p.has(kZ);
  }
  void operator()(const ElementwiseParams& own) const {
    args.elementary.arithmetic = own.function;
    args.elementary.skip_nan = own.skip_nan;
  }
  void operator()(const ReduceParams& own) const {
    args.reducer = own.function;
    args.skip_nan = own.skip_nan;
  }
  void operator()(const LrnParams& own) const {
    Extents behind{}, ahead{};
    double scale = own.scale;
    for (int i = 0; i < kMaxRank; ++i) {
      behind[i] = own.behind(i);
      ahead[i] = own.size[i] - 1 - behind[i];
      scale /= static_cast<double>(own.size[i]);
    }
    args.neighbourhood = {index_of(behind), index_of(ahead), scale, own.power, own.k};
  }
  void operator()(const GridParams& own) const {
    (*this)(WindowParams());
    args.align_corners = own.align_corners;
    args.unit_at_start = own.unit_at_start;
  }
  void operator()(const RoiParams& own) const {
    (*this)(WindowParams());
    args.regions = {p[kW].dims[0], p[kX].dims[0], own.scale, own.average};
  }
  void operator()(const TallyParams& own) const { args.count = static_cast<double>(own.count); }
  void operator()(const CopyParams& copy) const { args.function = copy.function; }
  // Kernels that need no more than their domain.
  template <class Other>
  void operator()(const Other& /*parameters*/) const {}
};

}  // namespace

KernelArgs kernel_args(const Problem& p) {
  KernelArgs args{};
  for (int slot = 0; slot < kSlotCount; ++slot) {
    args.t[slot] = {nullptr, p[slot].type, index_of(p[slot].strides)};
  }
  set_domain(p, args);
  std::visit(SetParameters{p, args}, p.params);
  args.relu = p.relu;
  args.leaves_result = p.leaves_result();
  args.parts = 1;
  return args;
}

Capabilities plain_capabilities() {
  Capabilities caps;
  caps.empty_tensors = caps.residual = false;
  return caps;
}

}  // namespace dnnshim::impl
