#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class DropoutFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    const Cell extents = extents_of(p_[kY]);
    uint64_t number = 0;
    for (int a = 0; a < kMaxRank; ++a) number = number * extents[a] + at[a];
    const auto more = static_cast<uint64_t>(static_cast<int64_t>(in_[kZ].at_or({}, 0)));
    const uint64_t bits = random_bits(random_bits(Random(p_.own.seed).next(), more), number);
    const double probability = p_.own.probability;
    const bool kept = static_cast<double>(bits >> 32) >= std::floor(std::ldexp(probability, 32));
    return exactly(kept ? in_[slot == kY ? kX : kY](at) / (1 - probability) : 0);
  }
};

class DropoutHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<DropoutFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }

  std::vector<const char*> built_in_lines() const override { return {"x=3x8x5x5 p=0.3"}; }
  Odds odds() const override { return {2, 1}; }
  void draw(RandomLine& line) const override {
    Harness::draw(line);
    line.maybe(0.7, "p", line.pick({"0", "0.1", "0.75", "1"}));
    line.maybe(0.7, "key", line.random.between(-9, 99));
    line.maybe(0.3, "with", "seed");
  }
  void draw_layer(RandomLayer& layer) const override { layer.add_input(layer.channels()); }

  // Its masks are others, so its results cannot be compared.
  bool direct_is_comparable() const override { return false; }
  void add_direct(DirectCalls& d) const override {
    const Cudnn& c = d.cudnn;
    size_t states = 0, bytes = 0;
    c.call(c.DropoutGetStatesSize, d.native(), &states);
    c.call(c.DropoutGetReserveSpaceSize, d.y, &bytes);
    void* const dropout =
        d.keep(create_native(c, c.CreateDropoutDescriptor, c.DestroyDropoutDescriptor));
    c.call(c.SetDropoutDescriptor, dropout, d.native(), static_cast<float>(d.p.own.probability),
           d.allocate(states), states, 1ULL);
    // The gradient's speed depends on the mask, so it gets a real one.
    void *const reserve = d.allocate(bytes), *const spare = d.allocate(d.p[kY].bytes());
    c.call(c.DropoutForward, d.native(), dropout, d.y, spare, d.y, spare, reserve, bytes);
    d.add(0, [&d, dropout, bytes, reserve](void* native, const Pointers& t, char*) {
      const bool forward = d.p.pass == Pass::fwd;
      d.cudnn.call(forward ? d.cudnn.DropoutForward : d.cudnn.DropoutBackward, native, dropout, d.y,
                   t[forward ? kX : kY], d.y, t[d.p.result_slot()], reserve, bytes);
    });
  }
};

}  // namespace

const Harness& ops::dropout() {
  static const DropoutHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
