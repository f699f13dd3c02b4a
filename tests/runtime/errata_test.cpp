// Each erratum takes its capability away where the fault is, and nowhere else.
#include "runtime/errata.h"

#include <set>

#include "core/problem_line.h"
#include "support/checks.h"

namespace dnnshim::test {
namespace {

using namespace impl;

struct Place {
  int version;
  int architecture = 90;
};

struct Case {
  Api api;
  std::string line;
  std::function<bool(const Capabilities&)> is_remedied;
  std::vector<Place> faulty, sound;
  std::string sound_line;  // a neighbour that the fault spares
};

auto avoids(int engine) {
  return [engine](const Capabilities& caps) { return caps.avoided.engines[engine]; };
}
bool runs_in_float(const Capabilities& caps) { return !caps.f16 && !caps.bf16; }
auto limits(int64_t Capabilities::*limit, int64_t most) {
  return [=](const Capabilities& caps) { return caps.*limit == most; };
}

std::vector<Case> cases() {
  const std::string small = "conv x=2x8x9x9 w=8x8x3x3", fused = small + " bias=1 act=relu";
  const std::string cube = "conv x=2x8x9x9x9 w=8x8x3x3x3";
  const std::string grouped = "conv x=2x8x9x9 w=8x2x3x3 groups=4 pass=dw";
  const std::string doubling = "deconv x=1x4x3x4x3 w=4x2x2x2x2 stride=2 groups=2 type=f16";
  const std::string stem = "conv x=64x3x224x224 w=64x3x7x7 stride=2 pad=3 type=f16 pass=dw";
  const std::string pool = " window=3 stride=2 pad=1 type=f16 pass=dx";
  const std::string depthwise = "conv x=2x28x56x56 w=28x1x1x1 groups=28 type=f16 pass=dx";
  const Api classic = Api::classic, graph = Api::graph;
  // clang-format off
  return {
      {classic, "conv x=2x16x256x256x256 w=16x16x3x3x3", limits(&Capabilities::max_bytes, INT32_MAX),
       {{40007}, {70500}}, {{70600}}, cube},
      {classic, cube + " type=f16", runs_in_float,
       {{70001}, {80004}}, {{60021}, {80005}}, "conv x=2x4x9x9x9 w=8x4x3x3x3 type=f16"},
      {classic, depthwise + " beta=1", runs_in_float, {{70605}}, {{70500}, {80005}}, depthwise},
      {classic, doubling + " layout=nhwc", [](const Capabilities& caps) { return !caps.groups; },
       {{80005, 80}, {80907}}, {{80005, 75}, {90000}}, doubling},
      {graph, small + " stride=4 dilation=2 type=f16 pass=dx", [](const Capabilities& caps) { return !caps.dilation; },
       {{80907}, {91400}}, {{91400, 80}}, small + " dilation=2 type=f16 pass=dx"},
      {graph, "conv x=1x16x256x256x256 w=16x16x3x3x3 type=f16", limits(&Capabilities::max_elements, 1 << 27),
       {{90800}, {91400}}, {{90701}, {91500}}, cube + " type=f16"},
      {graph, small + " pad=0:1 pass=dw", [](const Capabilities& caps) { return !caps.unequal_padding; },
       {{90000}, {92900}}, {}, small + " pad=0:1"},
      {graph, small + " pass=dw", avoids(17), {{80005}, {92900}}, {}, small + " stride=2 pass=dw"},
      {graph, "conv x=54x3x39x337 w=64x3x3x3 stride=4 pass=dw type=bf16", avoids(47),
       {{90000}, {92900}}, {}, small + " pass=dw"},
      {graph, grouped + " type=f16", avoids(61), {{90000}, {92900}}, {}, small + " pass=dw type=f16"},
      {graph, fused, avoids(0), {{80300}, {92900}}, {}, small},
      {graph, small, avoids(42), {{80005}, {92900}}, {}, fused},
      {graph, fused, avoids(34), {{80700}, {80801}}, {{80600}, {80900}}, small},
      {graph, fused, avoids(14), {{90000, 70}}, {{90000, 75}, {90100, 70}}, fused + " type=f16"},
      {graph, cube, avoids(23), {{90800}, {91400}}, {{90701}, {91500}}, small},
      {graph, cube + " pass=dx", avoids(23), {{80005}, {92900}}, {}, small + " pass=dx"},
      {graph, "conv x=8x96x56x56 w=96x1x3x3 groups=96", avoids(5),
       {{92301, 86}}, {{92301, 80}, {92301, 90}, {92300, 86}, {92400, 86}}, small + " pass=dx"},
      {graph, small, avoids(58), {{92300, 120}, {92900, 120}}, {{92200, 120}, {92900, 100}}, fused},
      {graph, small + " pass=dx", avoids(63), {{92300, 120}}, {{92200, 120}, {92900, 100}}, small},
      {classic, "conv x=65537x4x32x32 w=1x4x16x16 stride=3",
       [](const Capabilities& caps) { return caps.avoided.algorithms[1]; },
       {{50110}, {60021}}, {{70001}}, "conv x=65536x4x32x32 w=1x4x16x16 stride=3"},
      {classic, stem, runs_in_float, {{40007}, {92900}}, {}, stem + " halfsums=1"},
      {graph, small + " type=f16",
       [](const Capabilities& caps) { return caps.avoided.fft && caps.avoided.winograd; },
       {{80005}, {92900}}, {}, small},
      {classic, "avgpool x=1x1x650x1300x1300" + pool, limits(&Capabilities::max_elements, 1 << 28),
       {{40007}, {92900}}, {}, "avgpool x=1x1x65x130x130" + pool},
      {classic, "batchnorm x=1025x4 pass=infer", limits(&Capabilities::max_batch, 1024),
       {{40007}, {50105}}, {{50110}}, "batchnorm x=1024x4 pass=infer"},
      {classic, "batchnorm x=65536x4 pass=infer", limits(&Capabilities::max_batch, 65535),
       {{50110}, {92900}}, {}, "batchnorm x=65536x4 pass=train"},
      {classic, "batchnorm x=131071x4 pass=train", limits(&Capabilities::max_batch, 131070),
       {{40007}, {92900}}, {}, "batchnorm x=131070x4 pass=train"},
  };
  // clang-format on
}

CudnnLevel level_at(const Place& place) {
  return {place.version, place.version, place.architecture};
}

bool is_remedied(const Case& each, const std::string& line, const Place& place) {
  const auto capabilities = each.api == Api::graph ? graph_capabilities : classic_capabilities;
  return each.is_remedied(capabilities(level_at(place), normalise(parse_problem(line))));
}

TEST(Errata, ApplyWhereTheFaultIsAndNotBeside) {
  for (const Case& each : cases()) {
    for (const Place& place : each.faulty) {
      EXPECT_TRUE(is_remedied(each, each.line, place)) << each.line << " on " << place.version;
    }
    for (const Place& place : each.sound) {
      EXPECT_FALSE(is_remedied(each, each.line, place)) << each.line << " on " << place.version;
    }
    EXPECT_FALSE(is_remedied(each, each.sound_line, each.faulty.back())) << each.sound_line;
  }
}

// So a new row cannot come without a case that fails when the row goes.
TEST(Errata, EachIsTheOnlyRemedyOfSomeCase) {
  std::set<const Erratum*> needed;
  for (const Case& each : cases()) {
    const Problem p = normalise(parse_problem(each.line));
    std::vector<const Erratum*> remedies;
    for (const Erratum* erratum : errata_for(level_at(each.faulty.back()), p)) {
      Capabilities caps;
      erratum->remedy(caps);
      if (each.is_remedied(caps)) remedies.push_back(erratum);
    }
    if (remedies.size() == 1) needed.insert(remedies[0]);
  }
  for (const Erratum* erratum : all_errata())
    EXPECT_EQ(needed.count(erratum), 1U) << erratum->summary;
}

TEST(Capabilities, Bfloat16NeedsAmpere) {
  const Problem p = normalise(parse_problem("conv x=2x8x9x9 w=8x8x3x3 type=bf16"));
  for (const auto capabilities : {graph_capabilities, classic_capabilities}) {
    EXPECT_FALSE(capabilities(level_at({80907, 75}), p).bf16);
    EXPECT_TRUE(capabilities(level_at({80907, 80}), p).bf16);
  }
}

TEST(Blocklist, TakesNamesAsPeopleTypeThem) {
  const Blocklist list = parse_blocklist(" FFT,dw: Engine 47 ,,fwd:precomputed_gemm,algorithm3,");
  const auto& [forward, data, filter] = list.by_pass;
  EXPECT_TRUE(forward.fft && data.fft && filter.fft && !forward.winograd);
  EXPECT_TRUE(filter.engines[47] && filter.engines.count() == 1 && forward.engines.none());
  EXPECT_EQ(forward.algorithms.to_ulong(), 0b1010U);
  EXPECT_EQ(data.algorithms.to_ulong(), 0b1000U);
  EXPECT_EQ(list.text, parse_blocklist("algorithm 3,fwd:precomputed gemm,dw:engine47,fft").text);
  for (const char* bad : {"47", "engine", "engine 256", "engine -1", "algorithm 8", "dw:gemm",
                          "db:fft", "fft winograd"}) {
    EXPECT_THROWS(parse_blocklist(bad), BAD_PARAM, "DNNSHIM_BLOCK", bad, "engine N");
  }
}

}  // namespace
}  // namespace dnnshim::test
