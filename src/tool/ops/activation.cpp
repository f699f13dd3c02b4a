#include "engines/classic/classic.h"
#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class ActivationFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    if (slot == kY) {
      const double x = in_[kX](at), y = of(x).value;
      // GELU's two terms cancel below 0.
      return {y, std::abs(own_.function == Nonlinearity::gelu ? x : y)};
    }
    const double dy = in_[kY](at),
                 slope = p_.has(kZ) ? slope_at_output(in_[kZ](at)) : of(in_[kX](at)).slope;
    return {dy * slope, std::abs(dy) * std::max(std::abs(slope), 1.0)};
  }

 private:
  struct Point {
    double value, slope;
  };

  static Point logistic(double x) {
    return {(1 + std::tanh(x / 2)) / 2, std::pow(2 * std::cosh(x / 2), -2)};
  }

  Point of(double x) const {
    const double c = own_.coefficient;
    const Point same{x, 1};
    switch (own_.function) {
      case Nonlinearity::sigmoid: return logistic(x);
      case Nonlinearity::relu: return x > 0 ? same : Point{0, 0};
      case Nonlinearity::tanh: return {std::tanh(x), std::pow(std::cosh(x), -2)};
      case Nonlinearity::clipped: return x > 0 && x < c ? same : Point{x > 0 ? c : 0, 0};
      case Nonlinearity::elu: return x > 0 ? same : Point{c * std::expm1(x), c * std::exp(x)};
      case Nonlinearity::silu:
        return {x * logistic(c * x).value, logistic(c * x).value + c * x * logistic(c * x).slope};
      case Nonlinearity::leaky: return x > 0 ? same : Point{c * x, c};
      case Nonlinearity::gelu: {
        const double below = std::erfc(-x / std::sqrt(2.0)) / 2;
        return {x * below, below + x * std::exp(-x * x / 2) / std::sqrt(2 * M_PI)};
      }
      case Nonlinearity::identity: break;
    }
    return same;
  }

  double slope_at_output(double y) const {
    if (own_.function == Nonlinearity::sigmoid) return y - y * y;
    if (own_.function == Nonlinearity::tanh) return (1 - y) * (1 + y);
    return own_.function == Nonlinearity::elu && y <= 0 ? y + own_.coefficient : of(y).slope;
  }

  const ActivationParams& own_ = activation_of(p_);
};

class ActivationHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<ActivationFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }

  std::vector<const char*> built_in_lines() const override { return {"x=3x8x5x5 fn=silu"}; }
  Odds odds() const override { return {4, 2}; }
  void draw(RandomLine& line) const override {
    line.add_input(line.channels());
    line.add("fn", line.pick({"sigmoid", "relu", "tanh", "clipped coef=0.5", "elu", "elu coef=2",
                              "identity", "silu", "silu coef=1.5", "leaky", "gelu"}));
    if (line.add_pass() == Pass::dx) line.maybe(0.5, "from", "y");
  }
  void draw_layer(RandomLayer& layer) const override {
    layer.add_input(layer.channels());
    layer.add("fn", layer.pick({"sigmoid", "tanh", "clipped", "elu", "silu", "leaky", "gelu"}));
    layer.add("pass", layer.pick({"fwd", "dx"}));
  }

  void add_direct(DirectCalls& d) const override {
    const ActivationParams& own = activation_of(d.p);
    if (own.function <= Nonlinearity::silu && own.function != Nonlinearity::identity)
      d.add(classic::activation_call(d.handle, d.p, own));
  }
};

}  // namespace

const Harness& ops::activation() {
  static const ActivationHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
