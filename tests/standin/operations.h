// The computations, on host pointers. Each checks its arguments and throws a Refusal.
#pragma once

#include <vector>

#include "algorithms.h"
#include "descriptors.h"

namespace standin {

struct Input {
  const Tensor* tensor;
  const void* data;
};

struct Output {
  const Tensor* tensor;
  void* data;
};

struct Blend {
  const void* alpha;
  const void* beta;
};

struct Workspace {
  void* data;
  size_t bytes;
};

// Overwrites a workspace. Done before the inputs are read and after the output is written, so that
// a workspace that overlaps either shows. All ones is a NaN in every type.
void scribble(void* data, size_t bytes);

// `first` and `second` are the pass's two inputs, in cuDNN's order.
std::vector<double> products(const Problem& problem, const void* first, const void* second);
void convolve(const Problem& problem, int algorithm, const Workspace& workspace, const Blend& blend,
              const void* first, const void* second, void* result);
// Here beta scales z.
void convolve_fused(const Problem& problem, int algorithm, const Workspace& workspace,
                    const Blend& blend, const void* x, const void* w, const Input& z,
                    const Input& bias, const Activation& activation, void* y);

void pool_forward(const Pooling& pool, const Blend& blend, const Input& x, const Output& y);
void pool_backward(const Pooling& pool, const Blend& blend, const Input& y, const Input& dy,
                   const Input& x, const Output& dx);

struct Norm {
  int mode;
  const Tensor* parameters;
  const void* scale;
  double epsilon;
};

// A mean and a measure of spread; both pointers may be null.
struct Statistics {
  void* mean;
  void* spread;
};

void norm_inference(const Norm& norm, const Blend& blend, const Input& x, const Output& y,
                    const void* shift, const void* mean, const void* spread);
void norm_training(const Norm& norm, const Blend& blend, const Input& x, const Output& y,
                   const void* shift, double factor, const Statistics& running,
                   const Statistics& saved);
void norm_backward(const Norm& norm, const Blend& data_blend, const Blend& parameter_blend,
                   const Input& x, const Input& dy, const Output& dx, void* dscale, void* dshift,
                   const void* saved_mean, const void* saved_inverse);

void add_tensor(const Blend& blend, const Input& a, const Output& c);
void transform_tensor(const Blend& blend, const Input& x, const Output& y);
void fill_tensor(const Output& y, const void* value);
void scale_tensor(const Output& y, const void* alpha);
void bias_backward(const Blend& blend, const Input& dy, const Output& db);

double relu(double value, int nan);
void activate_forward(const Activation& activation, const Blend& blend, const Input& x,
                      const Output& y);
void activate_backward(const Activation& activation, const Blend& blend, const Input& y,
                       const Input& dy, const Input& x, const Output& dx);

void softmax_forward(int algorithm, int mode, const Blend& blend, const Input& x, const Output& y);
void softmax_backward(int algorithm, int mode, const Blend& blend, const Input& y, const Input& dy,
                      const Output& dx);

// Across channels, or else within each. With a null dy, the result is y and otherwise dx.
void normalise(const Lrn& lrn, bool across, const Blend& blend, const Input& x, const void* means,
               const void* dy, const Output& result, void* dmeans);

// A transformer is described by the sampler's output.
void make_grid(const Tensor& transformer, const void* theta, void* grid);
void grid_backward(const Tensor& transformer, const void* dgrid, void* dtheta);
void sample_grid(const Tensor& transformer, const Blend& blend, const Input& x, const void* grid,
                 const Output& y);

void operate(const Operator& op, const void* a_gain, const Input& a, const void* b_gain,
             const Input& b, const void* beta, const Output& c);
size_t reduction_workspace(const Tensor& a, const Tensor& c);
void reduce(const Operator& op, const Workspace& indices, const Workspace& workspace,
            const Blend& blend, const Input& a, const Output& c);

}  // namespace standin
