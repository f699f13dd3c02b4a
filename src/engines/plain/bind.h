// From a Problem to the plain kernels' arguments.
#pragma once

#include "core/problem.h"
#include "engines/plain/kernel_args.h"
#include "runtime/capabilities.h"

namespace dnnshim::impl {

// For a normalised problem. The addresses and the scalars are left for bind().
KernelArgs kernel_args(const Problem& problem);

inline void bind(Elementary& formula, const OwnScalars& own) {
  formula.x_gain = own.x_gain;
  formula.z_gain = own.z_gain;
  formula.kept_gain = own.probability < 1 ? 1 / (1 - own.probability) : 0;
  formula.threshold = static_cast<uint64_t>(own.probability * 0x1p32);
  formula.seed = own.seed;
}

inline KernelArgs bind(KernelArgs args, const Pointers& data, const Scalars& scalars) {
  for (int slot = 0; slot < kSlotCount; ++slot) args.t[slot].data = data[slot];
  args.alpha = scalars.scaling.alpha;
  args.beta = scalars.scaling.beta;
  args.param_alpha = scalars.param_scaling.alpha;
  args.param_beta = scalars.param_scaling.beta;
  args.eps = scalars.eps;
  args.momentum = scalars.momentum;
  bind(args.elementary, scalars.own);
  return args;
}

// Whether a map must compute in double.
inline bool needs_double(const Problem& problem) {
  return problem.type() == Type::f64 || problem[problem.result_slot()].type == Type::f64;
}

// Everything but empty tensors, which a reduction cannot take its pivot from, and a residual, which
// our faster code lacks.
Capabilities plain_capabilities();

}  // namespace dnnshim::impl
