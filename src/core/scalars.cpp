#include "core/scalars.h"

#include "core/error.h"

namespace dnnshim::impl {

Scalars class_of(const Scalars& s) {
  const auto of = [](const Scaling& pair) {
    return Scaling{factor_class(pair.alpha), factor_class(pair.beta)};
  };
  return {of(s.scaling), of(s.param_scaling), eps_class(s.eps), kAnyValue, {}};
}

Scalars example_of(const Scalars& scalars) {
  Scalars s = scalars;
  for (double* value :
       {&s.scaling.alpha, &s.scaling.beta, &s.param_scaling.alpha, &s.param_scaling.beta, &s.eps}) {
    if (is_any(*value)) *value = 0.5;
  }
  // The default, since only a training line may name another.
  if (is_any(s.momentum)) s.momentum = Scalars().momentum;
  return s;
}

void check_eps(double eps) {
  if (eps < 0) reject("eps is ", eps, "; it must not be negative");
}

void check_probability(double probability) {
  if (!(probability >= 0 && probability <= 1))
    reject("the probability of dropping is ", probability, "; it must be from 0 to 1");
}

void check_scalars(const Scalars& s) {
  for (const Scaling& scaling : {s.scaling, s.param_scaling}) {
    if (!std::isfinite(scaling.alpha)) reject("alpha is ", scaling.alpha, "; it must be finite");
    if (!std::isfinite(scaling.beta)) reject("beta is ", scaling.beta, "; it must be finite");
  }
  for (const double gain : {s.own.x_gain, s.own.z_gain}) {
    if (!std::isfinite(gain)) reject("a gain is ", gain, "; it must be finite");
  }
  check_probability(s.own.probability);
  if (!std::isfinite(s.eps)) reject("eps is ", s.eps, "; it must be finite");
  check_eps(s.eps);
  if (!(s.momentum >= 0 && s.momentum <= 1)) {
    reject("momentum is ", s.momentum, "; it must be from 0 to 1");
  }
}

}  // namespace dnnshim::impl
