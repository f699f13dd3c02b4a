#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class FillFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int /*slot*/, const Cell& /*at*/) const override { return exactly(1); }
};

class FillHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<FillFormula>(p, inputs);
  }
  std::vector<const char*> built_in_lines() const override { return {}; }
  Odds odds() const override { return {1, 0}; }
  void add_direct(DirectCalls& d) const override { d.add_classic(); }
};

}  // namespace

const Harness& ops::fill() {
  static const FillHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
