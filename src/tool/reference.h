// What each op means, in float64, one output at a time. It works on problems as users state them
// and shares no arithmetic with the engines or with lowering.
#pragma once

#include <cmath>
#include <memory>

#include "tool/inputs.h"

namespace dnnshim::tool {

struct Expected {
  double value = 0;
  // For the tolerance: how large the numbers on the way to the value are, and by what factor the
  // rounding errors of the sums grow.
  double size = 0;
  double growth = 1;
};

inline Expected exactly(double value) { return {value, std::abs(value)}; }

struct Sum {
  double total = 0, squares = 0, terms = 0;

  void add(double term) {
    total += term;
    squares += term * term;
    terms += 1;
  }
  Expected done() const { return {total, std::sqrt(squares) + std::abs(total), std::sqrt(terms)}; }
};

// An op proper, without alpha, beta or what is fused to it.
class Formula {
 public:
  Formula(const impl::Problem& problem, const Inputs& inputs) : p_(problem), in_(inputs) {}
  virtual ~Formula() = default;
  // Safe to call from several threads.
  virtual Expected operator()(int slot, const Cell& at) const = 0;

 protected:
  const impl::Problem& p_;
  const Inputs& in_;
};

class Reference final : public Formula {
 public:
  Reference(const impl::Problem& problem, const Inputs& inputs);
  Expected operator()(int slot, const Cell& at) const override;

 private:
  std::unique_ptr<Formula> formula_;
};

}  // namespace dnnshim::tool
