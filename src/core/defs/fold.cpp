// Space to depth: the cells of each stride move into channels.
#include "core/defs/window.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kForward[] = {kInput, kOutput};
constexpr Role kBack[] = {kOutputGradient, kInputGradient};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kBack}};

class Fold final : public Windowed {
 public:
  constexpr Fold() : Windowed("fold", kPasses) {}

  Parameters parameters() const override { return WindowParams(); }
  bool moves_data() const override { return true; }
};

constexpr Fold kFold;

}  // namespace

const Definition* const defs::fold = &kFold;

}  // namespace dnnshim::impl
