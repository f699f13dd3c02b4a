#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class BiasFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    Sum sum;
    if (slot == kY) {
      sum.add(in_[kX](at));
      sum.add(in_[kBias](at));
      return sum.done();
    }
    Cell members = extents_of(p_[kY]);
    members[1] = 1;
    each_cell(members, [&](const Cell& i) { sum.add(in_[kY]({i[0], at[1], i[2], i[3], i[4]})); });
    return sum.done();
  }
};

class BiasHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<BiasFormula>(p, inputs);
  }

  std::vector<const char*> built_in_lines() const override { return {"x=3x8x5x5"}; }
  Odds odds() const override { return {5, 5}; }
  void draw_layer(RandomLayer& layer) const override {
    layer.add_input(layer.channels());
    layer.add("pass", layer.pick({"fwd", "db"}));
  }

  // That moves the same bytes.
  bool direct_is_in_place(const Problem& p) const override { return p.pass == Pass::fwd; }
  void add_direct(DirectCalls& d) const override {
    d.add(0, [&d](void* native, const Pointers& t, char*) {
      if (d.p.pass == Pass::fwd) return d.epilogue(native, t);
      d.cudnn.call(d.cudnn.ConvolutionBackwardBias, native, d.factors.alpha.get(), d.y, t[kY],
                   d.factors.beta.get(), d.bias, t[kBias]);
    });
  }
};

}  // namespace

const Harness& ops::bias() {
  static const BiasHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
