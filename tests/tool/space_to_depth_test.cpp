// Only the graph engine is sent this way, and no stand-in has one, so the rewrite is run by hand.
#include <gtest/gtest.h>

#include "core/problem_line.h"
#include "ops/lower/rewrites.h"
#include "ops/selection.h"
#include "ops/sequence.h"
#include "tool/verify.h"

namespace {

using namespace dnnshim::impl;
using namespace dnnshim::tool;

TEST(SpaceToDepth, GivesTheSameAnswers) {
  Settings settings;
  settings.device.kind = DeviceChoice::cpu;
  const auto context = Context::open(settings);
  Backend& backend = context->backend();
  Random random(1);
  const auto from = [&](int64_t least, int64_t most) { return random.between(least, most); };
  const auto maybe = [&](const char* text) { return random.chance(0.5) ? text : ""; };
  for (int done = 0; done < 150;) {
    const int64_t channels = from(1, 4);
    const char* const passes[] = {" bias=1", " pass=dx", " pass=dw"};
    const Problem problem = parse_problem(
        cat("conv x=2x", channels, "x", from(7, 14), "x", from(7, 14), " w=2x", channels, "x",
            from(1, 7), "x", from(1, 7), " stride=", from(1, 4), "x", from(1, 3),
            " pad=", from(0, 3), ":", from(0, 3), "x", from(0, 4), passes[from(0, 2)],
            maybe(" layout=nhwc"), maybe(" flip=1"), maybe(" alpha=2 beta=0.5")));
    const Problem p = normalise(problem);
    if (!is_thin_strided(p)) continue;
    Capabilities caps;
    caps.channels_first = random.chance(0.5);
    Program program;
    kSpaceToDepth.expand(Call::whole(p), caps, program);
    const auto sequence = std::make_shared<Sequence>("", program.temporary_bytes());
    for (Program::Entry entry : program.entries()) {
      tidy(entry.call.problem);
      EXPECT_EQ(entry.call.problem.stride, (Axes{1, 1, 1}));
      sequence->add(entry, select_step(backend, backend.own(), entry.call.problem, nullptr));
    }
    EXPECT_EQ(first_failure(*context, std::make_shared<Plan>(problem, sequence)), "")
        << problem_line(problem);
    ++done;
  }
}

}  // namespace
