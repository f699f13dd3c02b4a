#include <algorithm>

#include "core/problem.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kForward[] = {
    kInput,
    {Operand::b, kBias, Use::read, Kind::per_channel, Need::required, Typing::same_or_wide},
    in_place(kOutput, kX)};
constexpr Role kGradient[] = {
    kOutputGradient,
    {Operand::db, kBias, Use::result, Kind::per_channel, Need::required, Typing::same_or_wide}};
constexpr Signature kPasses[] = {{Pass::fwd, kForward, Fusion::relu}, {Pass::db, kGradient}};

class Bias final : public Definition {
 public:
  constexpr Bias() : Definition("bias", 2, kPasses) {}

  AxisUses axes(const Problem& p) const override {
    AxisUses uses = all(p.pass == Pass::db ? AxisUse::summed : AxisUse::free);
    uses[1] = AxisUse::free;
    return uses;
  }

  double terms(const Problem& p) const override {
    if (p.pass != Pass::db) return 1;
    return static_cast<double>(p[kY].count()) /
           static_cast<double>(std::max<int64_t>(p[kY].dims[1], 1));
  }
  bool sums(const Problem& p) const override { return p.pass == Pass::db; }
};

constexpr Bias kDefinition;

}  // namespace

const Definition* const defs::bias = &kDefinition;

}  // namespace dnnshim::impl
