#include "core/problem.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kForward[] = {kInput, in_place(kOutput, kX)};
constexpr Role kGradient[] = {kInput, kOutputGradient, in_place(kInputGradient, kX, kY)};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kGradient}};

class Relu final : public Definition {
 public:
  constexpr Relu() : Definition("relu", 1, kPasses) {}

  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::free); }
};

constexpr Relu kRelu;

}  // namespace

const Definition* const defs::relu = &kRelu;

}  // namespace dnnshim::impl
