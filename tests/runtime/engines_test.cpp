// An op that has a definition and no kernel must be refused, and never run as another.
#include <gtest/gtest.h>

#include "engines/engines.h"
#include "ops/context.h"
#include "runtime/cudnn_loader.h"
#include "support/checks.h"
#include "support/libraries.h"

namespace dnnshim::impl {
namespace {

constexpr Role kRoles[] = {roles::kInput, roles::kOutput};
constexpr Signature kPasses[] = {{Pass::fwd, kRoles}, {Pass::dx, kRoles}};

class Unwritten final : public Definition {
 public:
  constexpr Unwritten() : Definition("unwritten", 1, kPasses) {}
  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::free); }
};
constexpr Unwritten kUnwritten;
const Definition* const kDefinition = &kUnwritten;

template <class Work>
std::string refusal_of(const Work& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() == Status::not_supported) return error.what();
  }
  return "no refusal";
}

void expect_refusals(Context& context, const std::vector<EngineKind>& kinds) {
  const DeviceScope scope(context.device());
  for (const Signature& signature : kPasses) {
    Problem p(Op(&kDefinition), signature.pass);
    p[kX] = p[kY] = packed(Type::f32, kMaxRank, {2, 4, 1, 6, 6}, Format::channels_first);
    std::vector<EngineKind> asked;
    for (Engine* engine : context.backend().engines()) {
      asked.push_back(engine->kind());
      EXPECT_FALSE(engine->serves(p));
      EXPECT_EQ(refusal_of([&] { engine->candidates(p); }),
                cat("it has nothing for unwritten pass=", name_of(p.pass)));
    }
    EXPECT_EQ(asked, kinds);
    EXPECT_TRUE(
        test::mentions(refusal_of([&] { context.prepare(p); }), {"unwritten", "none has this op"}));
  }
}

TEST(Engines, AllRefuseAnOpThatHasNoKernel) {
  if (test::ran_in_child({{"LD_LIBRARY_PATH", DRIVER_DIR}})) return;
  const Cudnn* const cudnn = &open_cudnn(test::standin_path("9.2"));
  expect_refusals(*Context::open(Settings(), std::make_shared<HostDevice>(), cudnn),
                  {EngineKind::cudnn_graph, EngineKind::cudnn_classic, EngineKind::cpu});
  expect_refusals(*Context::open(Settings(), CudaDevice::open(0), nullptr), {EngineKind::cuda});
}

}  // namespace
}  // namespace dnnshim::impl
