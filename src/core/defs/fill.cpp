// y = alpha + beta * y.
#include "core/problem.h"

namespace dnnshim::impl {
namespace {

constexpr Role kForward[] = {roles::kOutput};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}};

class Fill final : public Definition {
 public:
  constexpr Fill() : Definition("fill", 1, kPasses) {}

  bool moves_data() const override { return true; }
  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::free); }
};

constexpr Fill kFill;

}  // namespace

const Definition* const defs::fill = &kFill;

}  // namespace dnnshim::impl
