// Batch norm's work on each channel, before and after an all-reduce. The tally is in doubles: a
// count in y, and two sums in z and dz. engines/plain/tally_kernels.h says what each pass does.
#include "core/problem.h"

namespace dnnshim::impl {
namespace {

using O = Operand;

constexpr Role own(Operand operand, Slot slot, Use use) {
  return {operand, slot, use, Kind::shaped, Need::extra, Typing::any};
}
constexpr Role kTally = own(O::y, kY, Use::result);
constexpr Role kFirst = own(O::z, kZ, Use::updated), kSecond = own(O::dz, kDz, Use::updated);
constexpr Role kOwnShift = own(O::shift, kShift, Use::read),
               kOwnScale = own(O::scale, kScale, Use::read);

constexpr Role kOfMoments[] = {own(O::mean, kMean, Use::read),
                               own(O::var, kVar, Use::read),
                               kOwnShift,
                               kTally,
                               kFirst,
                               kSecond};
constexpr Role kToStatistics[] = {kOwnShift,
                                  kTally,
                                  kFirst,
                                  kSecond,
                                  own(O::mean, kMean, Use::written),
                                  own(O::var, kVar, Use::written),
                                  own(O::invstd, kInvStd, Use::written),
                                  own(O::running_mean, kRunningMean, Use::updated),
                                  own(O::running_var, kRunningVar, Use::updated)};
constexpr Role kOfGradients[] = {kOwnShift, kOwnScale, kTally, kFirst, kSecond};
constexpr Role kToMeans[] = {kOwnShift,
                             kOwnScale,
                             kTally,
                             kFirst,
                             kSecond,
                             own(O::mean, kMean, Use::written),
                             own(O::var, kVar, Use::written),
                             own(O::dshift, kDShift, Use::param_gradient),
                             own(O::dscale, kDScale, Use::param_gradient)};
constexpr Signature kPasses[] = {{Pass::fwd, kOfMoments},
                                 {Pass::train, kToStatistics},
                                 {Pass::dx, kOfGradients},
                                 {Pass::bwd, kToMeans}};

class Tally final : public Definition {
 public:
  constexpr Tally() : Definition("tally", 1, kPasses) {}

  Parameters parameters() const override { return TallyParams(); }
  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::free); }
};

constexpr Tally kDefinition;

}  // namespace

const Definition* const defs::tally = &kDefinition;

}  // namespace dnnshim::impl
