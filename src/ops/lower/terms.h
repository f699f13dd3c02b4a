// The scalars of a rewrite's parts, in terms of those that the whole is given when it runs.
#pragma once

#include "core/scalars.h"

namespace dnnshim::impl {

// A constant, or gain * one of the whole's scalars + offset.
class Term {
 public:
  enum Source { kAlpha, kBeta, kParamAlpha, kParamBeta, kEps, kMomentum, kNone };

  Term(double constant) : offset_(constant) {}  // implicit, so that rewrites can write 0 and 1
  explicit Term(Source source) : source_(source) {}

  bool is(double constant) const { return source_ == kNone && offset_ == constant; }
  double value(const Scalars& s) const {
    const double sources[] = {s.scaling.alpha,      s.scaling.beta, s.param_scaling.alpha,
                              s.param_scaling.beta, s.eps,          s.momentum};
    return source_ == kNone ? offset_ : gain_ * sources[source_] + offset_;
  }

  friend Term operator*(Term term, double factor) {
    term.gain_ *= factor;
    term.offset_ *= factor;
    return term;
  }
  friend Term operator-(double constant, Term term) {
    term = term * -1;
    term.offset_ += constant;
    return term;
  }

 private:
  Source source_ = kNone;
  double gain_ = 1;
  double offset_ = 0;
};

struct Blend {
  Term alpha = 1;
  Term beta = 0;
};

struct Terms {
  Blend scaling, param_scaling;
  Term eps = Scalars().eps;
  Term momentum = Scalars().momentum;

  // Each scalar is the whole's own. Those that its class fixes are constants.
  static Terms of_whole(const Scalars& s) {
    const auto factor = [](double value, Term::Source source) {
      return is_any(factor_class(value)) ? Term(source) : Term(value);
    };
    return {{factor(s.scaling.alpha, Term::kAlpha), factor(s.scaling.beta, Term::kBeta)},
            {factor(s.param_scaling.alpha, Term::kParamAlpha),
             factor(s.param_scaling.beta, Term::kParamBeta)},
            Term(Term::kEps),
            Term(Term::kMomentum)};
  }

  Scalars values(const Scalars& whole) const {
    return {{scaling.alpha.value(whole), scaling.beta.value(whole)},
            {param_scaling.alpha.value(whole), param_scaling.beta.value(whole)},
            eps.value(whole),
            momentum.value(whole),
            whole.own};
  }
};

}  // namespace dnnshim::impl
