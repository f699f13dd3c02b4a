// The numbers that programs change from call to call. A plan is made for their class, and takes
// their values when it runs.
#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

namespace dnnshim::impl {

struct Scaling {
  double alpha = 1;
  double beta = 0;
  bool is_default() const { return alpha == 1 && beta == 0; }
};

// The default epsilon, and the least that old cuDNNs take.
constexpr double kUsualEps = 1e-5;

// A caller's sum across processes.
struct AllReduce {
  // Calls `function`, and throws its failure. Null: there is no other process.
  void (*run)(const AllReduce& self, void* doubles, int64_t count, void* stream) = nullptr;
  void (*function)() = nullptr;
  void* user = nullptr;
};

// No plan depends on these, and lowering hands them on as they are.
struct OwnScalars {
  double x_gain = 1, z_gain = 1;  // of an elementwise op's inputs
  double probability = 0.5;       // of being dropped
  uint64_t seed = 0;
  AllReduce all_reduce;
};

struct Scalars {
  Scaling scaling;
  Scaling param_scaling;  // for batch norm's dscale and dshift
  double eps = kUsualEps;
  double momentum = 0.1;
  OwnScalars own;
};

// Stands for a value that is not known until the plan runs. Being NaN, it equals neither 0 nor 1,
// and it spoils the result of an engine that wrongly builds it in.
constexpr double kAnyValue = std::numeric_limits<double>::quiet_NaN();
inline bool is_any(double value) { return std::isnan(value); }
inline bool has_any(const Scaling& scaling) {
  return is_any(scaling.alpha) || is_any(scaling.beta);
}

// An alpha or a beta is 0, 1 or any value. An epsilon is too small for old cuDNNs, or any value.
inline double factor_class(double value) { return value == 0 ? 0 : value == 1 ? 1 : kAnyValue; }
inline double eps_class(double value) { return value < kUsualEps ? 0 : kAnyValue; }
Scalars class_of(const Scalars& scalars);

// Values of that class, to time a plan with.
Scalars example_of(const Scalars& scalars);

// What cuDNN checks.
void check_eps(double eps);
void check_probability(double probability);
// Those, and that all are finite and the momentum is from 0 to 1.
void check_scalars(const Scalars& scalars);

}  // namespace dnnshim::impl
