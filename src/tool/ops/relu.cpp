#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class ReluFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    return exactly(in_[kX](at) > 0 ? in_[slot == kDx ? kY : kX](at) : 0);
  }
};

class ReluHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<ReluFormula>(p, inputs);
  }
  std::vector<const char*> built_in_lines() const override { return {"x=3x8x5x5"}; }
  Odds odds() const override { return {3, 0}; }
};

}  // namespace

const Harness& ops::relu() {
  static const ReluHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
