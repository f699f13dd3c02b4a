#include "core/defs/named.h"

namespace dnnshim::impl {
namespace {

using namespace roles;
using F = Nonlinearity;

constexpr const char* kNames[] = {"sigmoid",  "relu", "tanh",  "clipped", "elu",
                                  "identity", "silu", "leaky", "gelu"};

constexpr Role kForward[] = {kInput, in_place(kOutput, kX)};
constexpr Role kGradient[] = {{Operand::x, kX, Use::read, Kind::data, Need::usual},
                              {Operand::y, kZ, Use::read, Kind::data, Need::extra},
                              kOutputGradient,
                              in_place(kInputGradient, kX, kY, kZ)};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kGradient}};

// 0 for a function that has none.
double usual_coefficient(F f) {
  return f == F::clipped ? 6 : f == F::leaky ? 0.01 : f == F::elu || f == F::silu ? 1 : 0;
}

class Activation final : public Definition {
 public:
  constexpr Activation() : Definition("activation", 1, kPasses) {}

  Parameters parameters() const override { return ActivationParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    ActivationParams& own = activation_of(p);
    read_function(line, kNames, own);
    const double usual = usual_coefficient(own.function);
    if (usual != 0) own.coefficient = line.real("coef", usual);
    if (p.pass != Pass::dx) return;
    line.present[kZ] = line.choice("from", {"x", "y"}) == 1;
    line.present[kX] = !line.present[kZ];
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    const ActivationParams& own = activation_of(p);
    write_function(own, kNames, line);
    const double usual = usual_coefficient(own.function);
    if (usual != 0) line.add("coef", cat(own.coefficient), cat(usual));
    line.add_if(p.has(kZ), "from=y");
  }

  void check_tensors(const Problem& p) const override {
    const ActivationParams& own = activation_of(p);
    const F f = own.function;
    const char* const function = kNames[static_cast<int>(f)];
    if (usual_coefficient(f) != 0 && std::isnan(own.coefficient))
      reject("the coefficient of ", function, " is nan; it must be a number");
    if (f == F::clipped && own.coefficient < 0)
      reject("the ceiling is ", own.coefficient, "; it must not be negative");
    if (p.pass != Pass::dx) return;
    if (p.has(kX) == p.has(kZ)) reject("an activation's gradient takes one of x and y");
    const bool folds = (f == F::leaky || f == F::elu) && own.coefficient < 0;
    if (p.has(kZ) && (folds || f == F::silu || f == F::gelu))
      reject("y does not tell the slope of this ", function,
             ", which takes some values twice; give x");
  }

  void tidy(Problem& p) const override {
    ActivationParams& own = activation_of(p);
    if (usual_coefficient(own.function) == 0) own.coefficient = 0;
    if (own.function != F::relu && own.function != F::clipped) own.skip_nan = false;
  }

  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::free); }
};

constexpr Activation kActivation;

}  // namespace

const Definition* const defs::activation = &kActivation;

}  // namespace dnnshim::impl
