// y = x, between any two layouts and types.
#include "core/problem.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kConverted{Operand::y, kY, Use::result, Kind::data, Need::required, Typing::any};
constexpr Role kForward[] = {kInput, in_place(kConverted, kX)};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}};

class Copy final : public Definition {
 public:
  constexpr Copy() : Definition("copy", 1, kPasses) {}

  Parameters parameters() const override { return CopyParams(); }
  bool moves_data() const override { return true; }
  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::free); }
  bool must_be_positive(const Problem& p, int /*slot*/) const override {
    return copy_of(p).function != Function::identity;
  }
};

constexpr Copy kCopy;

}  // namespace

const Definition* const defs::copy = &kCopy;

}  // namespace dnnshim::impl
