// Convolution, and its transpose.
#include "core/checked.h"
#include "core/defs/window.h"
#include "core/line_reader.h"
#include "core/line_writer.h"
#include "core/validate.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kFilter{Operand::w, kW, Use::read, Kind::filter};
constexpr Role fused_bias(Need need) {
  return {Operand::b, kBias, Use::added, Kind::per_channel, need, Typing::same_or_wide};
}

constexpr Role residual(Need need) { return {Operand::z, kZ, Use::residual, Kind::data, need}; }

constexpr Role kForward[] = {kInput, kFilter, fused_bias(Need::extra), residual(Need::extra),
                             in_place(kOutput, kZ)};
// A deconv's bias and residual come along when it is normalised to this pass.
constexpr Role kDataGradient[] = {kOutputGradient,
                                  kFilter,
                                  {Operand::dx, kX, Use::result},
                                  fused_bias(Need::internal),
                                  residual(Need::internal)};
constexpr Role kFilterGradient[] = {
    kInput,
    kOutputGradient,
    {Operand::dw, kW, Use::result, Kind::filter, Need::required, Typing::same_or_wide}};
constexpr Signature kPasses[] = {
    {Pass::fwd, kForward, Fusion::relu}, {Pass::dx, kDataGradient}, {Pass::dw, kFilterGradient}};

double ratio(int64_t all, int64_t parts) {
  return static_cast<double>(all) / static_cast<double>(std::max<int64_t>(parts, 1));
}

class Convolution final : public Windowed {
 public:
  constexpr Convolution(const char* op, bool transposed)
      : Windowed(op, kPasses), transposed_(transposed) {}

  Parameters parameters() const override { return ConvParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    ConvParams& conv = conv_of(p);
    p[kW] = line.shape("w", "4x3x3x3", p.type());
    for (int i = 2; i < p[kW].rank; ++i) conv.size[i - 2] = p[kW].dims[i];
    check_input(p);
    conv.groups = line.integer("groups", 1);
    conv.flip = line.flag("flip");
    p.tf32 = line.choice("math", {"exact", "tf32"}) == 1;
    if (transposed_) line.axes("outpad", p.spatial(), conv.outpad.data());
    read_steps(line, p, transposed_ ? pad_same_transposed : pad_same);
    line.present[kBias] = line.flag("bias");
    if (line.present[kBias] && p.pass != Pass::fwd) {
      reject("bias=1 goes with pass=fwd; its gradient is the op 'bias' with pass=db");
    }
    line.present[kZ] = p.pass == Pass::fwd && line.flag("residual");
  }

  void write_keys(const Problem& p, LineWriter& line) const override {
    const ConvParams& conv = conv_of(p);
    line.add("w", shape_text(p[kW]));
    line.add("stride", axes_text(p, conv.stride), "1");
    line.add("pad", pad_text(p), "0");
    line.add("outpad", axes_text(p, conv.outpad), "0");
    line.add("dilation", axes_text(p, conv.dilation), "1");
    line.add("groups", cat(conv.groups), "1");
    line.add_if(conv.flip, "flip=1");
    line.add_if(p.tf32, "math=tf32");
    line.add_if(p.has(kBias), "bias=1");
    line.add_if(p.has(kZ), "residual=1");
  }

  void check_parameters(const Problem& p) const override {
    const ConvParams& conv = conv_of(p);
    const int rank = p.input().rank;
    if (p[kW].rank != rank) reject("w has rank ", p[kW].rank, ", but x has rank ", rank);
    check_size(p[kW], "w");
    if (conv.groups < 1) reject("groups is ", conv.groups, "; it must be at least 1");
    check_steps(p, "a window extent of w");
    for (const int64_t cells : conv.outpad) check_step("outpad", cells, 0);
  }

  Extents output_dims(const Problem& p) const override {
    Extents dims = p.input().dims;
    dims[1] = output_channels(p);
    for (int axis = 0; axis < p.spatial(); ++axis) {
      dims[2 + axis] =
          transposed_ ? transposed_extent(p, axis) : window_count(p, axis, "the filter");
    }
    return dims;
  }

  // A deconv becomes the convolution that has x and y exchanged.
  void normalise(Problem& p, int spatial) const override {
    Windowed::normalise(p, spatial);
    conv_of(p).outpad = {};
    if (!transposed_) return;
    p.op = Op::conv;
    std::swap(p[kX], p[kY]);
    if (p.pass != Pass::dw) p.pass = p.pass == Pass::fwd ? Pass::dx : Pass::fwd;
  }
  Slot normal_slot(Slot slot) const override {
    return !transposed_ ? slot : slot == kX ? kY : slot == kY ? kX : slot;
  }

  // cuDNN is not told of a flat first axis, so no erratum may go by its stride.
  void tidy(Problem& p) const override {
    Windowed::tidy(p);
    if (!is_3d(p)) conv_of(p).stride[0] = 1;
  }

  void denormalise(Problem& p) const override {
    ConvParams& conv = conv_of(p);
    for (int i = 0; i < kMaxSpatial; ++i) {
      conv.pad_after[i] =
          pads_equally(p, i) ? conv.pad_before[i] : std::max<int64_t>(overhang(p, i), 0);
    }
    Axes outpad{};
    bool has_room = false;  // for another window, which a conv would take
    for (int i = 0; i < kMaxSpatial; ++i) {
      outpad[i] = conv.pad_after[i] - overhang(p, i);
      has_room = has_room || outpad[i] >= conv.stride[i];
    }
    // Only as a deconv can a data gradient have a bias, a residual or a ReLU.
    if (p.has_epilogue() || p.has(kZ) ? p.pass != Pass::dx : !has_room) return;
    conv.outpad = outpad;
    for (int i = 0; i < kMaxSpatial; ++i) {
      if (conv.size[i] == 1 && outpad[i] >= conv.stride[i]) conv.dilation[i] = outpad[i] + 1;
    }
    std::swap(p[kX], p[kY]);
    p.op = Op::deconv;
    if (p.pass != Pass::dw) p.pass = p.pass == Pass::fwd ? Pass::dx : Pass::fwd;
  }

  AxisUses axes(const Problem& p) const override {
    AxisUses uses = all(p.pass == Pass::dw ? AxisUse::summed : AxisUse::own);
    uses[1] = AxisUse::own;
    return uses;
  }

  double terms(const Problem& p) const override {
    if (p.pass != Pass::dw) return ratio(p[kW].count(), p[p.result_slot()].dims[1]);
    const Layout& strided = p[transposed_ ? kX : kY];
    return ratio(strided.count(), strided.dims[1]);
  }
  bool sums(const Problem& /*problem*/) const override { return true; }

 private:
  int64_t output_channels(const Problem& p) const {
    const Layout& w = p[kW];
    const int64_t channels = p.input().dims[1];
    const int64_t groups = conv_of(p).groups;
    if (w.dims[0] % groups != 0) {
      reject("groups is ", groups, ", which does not divide the first extent of w (", shape_text(w),
             ")");
    }
    int64_t grouped = 0;
    if (multiply_overflows(w.dims[1], groups, grouped)) reject("groups ", groups, " is too large");
    const int64_t taken = transposed_ ? w.dims[0] : grouped;
    if (taken != channels) {
      reject("x (", shape_text(p.input()), ") has ", channels, " channels, but w (", shape_text(w),
             ") with groups=", groups, " takes ", taken,
             "; extents are N, C, then spatial axes, whatever the layout");
    }
    return transposed_ ? grouped : w.dims[0];
  }

  static int64_t transposed_extent(const Problem& p, int axis) {
    const ConvParams& conv = conv_of(p);
    const int64_t input = input_extent(p, axis);
    if (conv.outpad[axis] >= std::max(conv.stride[axis], conv.dilation[axis])) {
      reject("outpad is ", conv.outpad[axis], "; it must be smaller than the stride (",
             conv.stride[axis], ") or the dilation (", conv.dilation[axis], ")");
    }
    int64_t stretched = 0;
    if (multiply_overflows(input - 1, conv.stride[axis], stretched) || stretched > kMaxBytes) {
      reject("stride ", conv.stride[axis], " on ", input, " cells makes the output too large");
    }
    const int64_t full = stretched + conv.reach(axis) + conv.outpad[axis];
    const int64_t pads = conv.pad_before[axis] + conv.pad_after[axis];
    if (pads >= full) reject("pad removes ", pads, " cells from an output that has only ", full);
    return full - pads;
  }

  bool transposed_;
};

constexpr Convolution kConv("conv", false), kDeconv("deconv", true);

}  // namespace

const Definition* const defs::conv = &kConv;
const Definition* const defs::deconv = &kDeconv;

}  // namespace dnnshim::impl
