#include "core/error.h"
#include "core/line_reader.h"
#include "core/line_writer.h"

namespace dnnshim::impl {
namespace {

using namespace roles;
using O = Operand;

constexpr Role channel(Operand operand, Slot slot, Use use, Need need) {
  return {operand, slot, use, Kind::per_channel, need, Typing::wide};
}
constexpr Role kGain = channel(O::scale, kScale, Use::read, Need::usual);
constexpr Role kOffset = channel(O::shift, kShift, Use::read, Need::usual);

constexpr Role kInference[] = {
    kInput, kGain, kOffset, channel(O::mean, kMean, Use::read, Need::required),
    channel(O::var, kVar, Use::read, Need::required), in_place(kOutput, kX),
    // What cuDNN 4 takes in place of the variance.
    channel(O::invstd, kInvStd, Use::read, Need::internal)};
constexpr Role kTraining[] = {kInput,
                              kGain,
                              kOffset,
                              in_place(kOutput, kX),
                              channel(O::mean, kMean, Use::written, Need::usual),
                              channel(O::var, kVar, Use::written, Need::usual),
                              channel(O::invstd, kInvStd, Use::written, Need::extra),
                              channel(O::running_mean, kRunningMean, Use::updated, Need::extra),
                              channel(O::running_var, kRunningVar, Use::updated, Need::extra)};
constexpr Role kBackward[] = {
    kInput, kOutputGradient, kGain, channel(O::mean, kMean, Use::read, Need::extra),
    channel(O::var, kVar, Use::read, Need::extra),
    channel(O::invstd, kInvStd, Use::read, Need::extra), in_place(kInputGradient, kX, kY),
    channel(O::dscale, kDScale, Use::param_gradient, Need::usual),
    channel(O::dshift, kDShift, Use::param_gradient, Need::usual),
    // The means over all processes of dy, and of dy times the normalised x.
    channel(O::z, kZ, Use::read, Need::internal), channel(O::dz, kDz, Use::read, Need::internal)};
constexpr Signature kPasses[] = {{Pass::infer, kInference, Fusion::relu},
                                 {Pass::train, kTraining, Fusion::relu},
                                 {Pass::bwd, kBackward}};

class BatchNorm final : public Definition {
 public:
  constexpr BatchNorm() : Definition("batchnorm", 2, kPasses) {}

  Parameters parameters() const override { return BatchNormParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    p.eps = line.real("eps", p.eps);
    batchnorm_of(p).per_activation = line.choice("mode", {"spatial", "activation"}) == 1;
    if (p.pass == Pass::train) p.momentum = line.real("momentum", p.momentum);
    if (p.pass != Pass::infer) batchnorm_of(p).across = line.flag("across");
    line.optional_tensors(p);
    if (p.pass != Pass::bwd) return;
    batchnorm_of(p).frozen = line.flag("frozen");
    batchnorm_of(p).batch_centre = line.choice("centre", {"given", "batch"}) == 1;
    p.param_scaling = {line.real("palpha", p.scaling.alpha), line.real("pbeta", p.scaling.beta)};
  }

  void write_keys(const Problem& p, LineWriter& line) const override {
    line.add("eps", cat(p.eps), cat(Scalars().eps));
    line.add("momentum", cat(p.momentum), cat(Scalars().momentum));
    line.add_if(batchnorm_of(p).per_activation, "mode=activation");
    line.add_if(batchnorm_of(p).across, "across=1");
    line.optional_tensors(p);
    if (p.pass != Pass::bwd) return;
    line.add_if(batchnorm_of(p).frozen, "frozen=1");
    line.add_if(batchnorm_of(p).batch_centre, "centre=batch");
    line.add("palpha", cat(p.param_scaling.alpha), cat(p.scaling.alpha));
    line.add("pbeta", cat(p.param_scaling.beta), cat(p.scaling.beta));
  }

  Extents per_channel_dims(const Problem& p) const override {
    if (!batchnorm_of(p).per_activation) return Definition::per_channel_dims(p);
    Extents dims = p[kY].dims;
    dims[0] = 1;
    return dims;
  }

  void check_tensors(const Problem& p) const override {
    if (p.pass != Pass::bwd) return;
    const BatchNormParams& norm = batchnorm_of(p);
    if (norm.frozen) {
      if (p.has(kMean) && p.has(kVar) && !p.has(kInvStd)) return;
      reject(
          "a frozen batch norm's gradient takes the mean and var of its inference, and no invstd");
    }
    if (p.has(kVar)) reject("var was given, which only a frozen batch norm's gradient takes");
    if (p.has(kMean) != p.has(kInvStd)) {
      reject("only one of mean and invstd was given; pass both, or neither to recompute them");
    }
    if (norm.across && !p.has(kMean))
      reject("across processes, the gradient needs the mean and invstd that training saved");
  }

  // Frozen statistics need nothing from other processes.
  void tidy(Problem& p) const override {
    if (batchnorm_of(p).frozen) batchnorm_of(p).across = false;
  }

  AxisUses axes(const Problem& p) const override {
    if (p.pass == Pass::infer) return all(AxisUse::free);
    AxisUses uses = all(batchnorm_of(p).per_activation ? AxisUse::free : AxisUse::whole);
    uses[0] = AxisUse::whole;
    uses[1] = AxisUse::free;
    return uses;
  }

  bool sums(const Problem& p) const override { return p.pass == Pass::bwd; }
  bool must_be_positive(const Problem& /*problem*/, int slot) const override {
    return slot == kVar || slot == kInvStd || slot == kRunningVar;
  }
};

constexpr BatchNorm kBatchNorm;

}  // namespace

const Definition* const defs::batchnorm = &kBatchNorm;

}  // namespace dnnshim::impl
