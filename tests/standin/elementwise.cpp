// The calls that need no window: tensor arithmetic, the bias gradient and activations.
#include <cmath>

#include "layout.h"
#include "operations.h"
#include "tape.h"
#include "values.h"

namespace standin {
namespace {

// Views that interleave without sharing an element do not count.
bool share_memory(const Input& x, const Output& y) {
  const auto size = static_cast<intptr_t>(element_size(x.tensor->type));
  const intptr_t shift =
      (reinterpret_cast<intptr_t>(y.data) - reinterpret_cast<intptr_t>(x.data)) / size;
  const int64_t x_span = span(*x.tensor);
  if (shift >= x_span || -shift >= span(*y.tensor)) return false;
  std::vector<char> read(x_span);
  for (const int64_t at : offsets(*x.tensor)) read[at] = 1;
  for (const int64_t at : offsets(*y.tensor)) {
    if (at + shift >= 0 && at + shift < x_span && read[at + shift] != 0) return true;
  }
  return false;
}

void check_activation(const Activation& activation, const Tensor& a, const Tensor& b) {
  bad_param_if(activation.mode == kIdentity, "the identity is only for fused calls");
  check_alike(a, b);
}

Var activated(Tape& tape, const Activation& a, Var x) {
  if (a.mode == kSigmoid) return tape.sigmoid(x);
  if (a.mode == kTanh) return tape.tanh(x);
  if (a.mode == kSwish) return tape.multiply(x, tape.sigmoid(tape.multiply({a.swish_beta}, x)));
  if (a.mode == kElu)
    return x.value >= 0 ? x : tape.multiply({a.coefficient}, tape.subtract(tape.exp(x), {1}));
  if (!(x.value > 0)) return {relu(x.value, a.nan)};
  return a.mode == kClipped ? Tape::clamp(x, 0, a.coefficient) : x;
}

}  // namespace

void add_tensor(const Blend& blend, const Input& a, const Output& c) {
  const Tensor& target = usable(c.tensor);
  check_image(target);
  check_image(usable(a.tensor));
  Tensor broadcast = *a.tensor;
  for (int i = 0; i < broadcast.rank; ++i) {
    if (broadcast.extent[i] != 1) continue;
    broadcast.extent[i] = target.extent[i];
    broadcast.stride[i] = 0;
  }
  check_alike(broadcast, target);
  store(load({&broadcast, a.data}), blend, c);
}

void transform_tensor(const Blend& blend, const Input& x, const Output& y) {
  check_alike(usable(x.tensor), usable(y.tensor));
  check_computable(*y.tensor);
  const Values values = load(x);
  bad_param_if(share_memory(x, y), "the input and the output overlap");
  store(values, blend, y);
}

void fill_tensor(const Output& y, const void* value) {
  Tensor repeated = usable(y.tensor);
  for (int& stride : repeated.stride) stride = 0;
  store(load({&repeated, value}), 1, 0, y);
}

void scale_tensor(const Output& y, const void* alpha) {
  store(load({y.tensor, y.data}), scalar(alpha, usable(y.tensor).type), 0, y);
}

void bias_backward(const Blend& blend, const Input& dy, const Output& db) {
  Tensor expected = usable(dy.tensor);
  check_image(expected);
  const size_t cells = spatial_count(expected);
  for (int i = 0; i < expected.rank; ++i) expected.extent[i] = i == 1 ? expected.extent[1] : 1;
  check_alike(expected, usable(db.tensor));
  const Values gradient = load(dy);
  Values sum(expected.extent[1]);
  for (size_t i = 0; i < gradient.size(); ++i) sum[i / cells % sum.size()] += gradient[i];
  store(sum, blend, db);
}

double relu(double value, int nan) {
  return value > 0 || (std::isnan(value) && nan == kPropagateNan) ? value : 0;
}

void activate_forward(const Activation& activation, const Blend& blend, const Input& x,
                      const Output& y) {
  check_activation(activation, usable(x.tensor), usable(y.tensor));
  Values values = load(x);
  for (double& value : values) {
    Tape tape;
    value = activated(tape, activation, {value}).value;
  }
  store(values, blend, y);
}

void activate_backward(const Activation& activation, const Blend& blend, const Input& y,
                       const Input& dy, const Input& x, const Output& dx) {
  for (const Tensor* other : {y.tensor, dy.tensor, dx.tensor}) {
    check_activation(activation, usable(x.tensor), usable(other));
  }
  bad_param_if(y.data == nullptr, "y is null");
  const Values input = load(x), output = load(y);
  Values gradient = load(dy);
  for (size_t i = 0; i < input.size(); ++i) {
    Tape tape;
    const Var from = tape.input(input[i]);
    const double slope = activation.mode == kSigmoid ? output[i] * (1 - output[i])
                         : activation.mode == kTanh
                             ? 1 - output[i] * output[i]
                             : tape.gradient(activated(tape, activation, from))[from.node];
    gradient[i] = slope == 0 ? 0 : slope * gradient[i];
  }
  store(gradient, blend, dx);
}

}  // namespace standin
