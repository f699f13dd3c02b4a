#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class CopyFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int /*slot*/, const Cell& at) const override { return exactly(in_[kX](at)); }
};

class CopyHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<CopyFormula>(p, inputs);
  }
  std::vector<const char*> built_in_lines() const override { return {}; }
  Odds odds() const override { return {3, 0}; }
  void draw(RandomLine& line) const override {
    line.add_input(line.channels());
    line.maybe(0.5, "y.type", line.type());
  }
};

}  // namespace

const Harness& ops::copy() {
  static const CopyHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
