#include <algorithm>
#include <cmath>

#include "layout.h"
#include "operations.h"
#include "values.h"

namespace standin {
namespace {

constexpr int kLogAlgorithm = 2, kInstanceMode = 0, kChannelMode = 1;

// Calls visit(indices) for each set of elements that add up to 1.
template <class Visit>
void each_row(int algorithm, int mode, const Tensor& tensor, const Visit& visit) {
  bad_param_if(algorithm < 0 || algorithm > kLogAlgorithm, "the algorithm is unknown");
  bad_param_if(mode != kInstanceMode && mode != kChannelMode, "the mode is unknown");
  check_image(tensor);
  const size_t sample = element_count(tensor) / tensor.extent[0];
  const size_t step = mode == kChannelMode ? spatial_count(tensor) : 1;
  std::vector<size_t> row(sample / step);
  for (size_t number = 0; number < tensor.extent[0] * step; ++number) {
    for (size_t i = 0; i < row.size(); ++i)
      row[i] = number / step * sample + number % step + i * step;
    visit(row);
  }
}

}  // namespace

void softmax_forward(int algorithm, int mode, const Blend& blend, const Input& x, const Output& y) {
  check_alike(usable(x.tensor), usable(y.tensor));
  Values values = load(x);
  each_row(algorithm, mode, *x.tensor, [&](const std::vector<size_t>& row) {
    double most = -HUGE_VAL, sum = 0;
    for (const size_t i : row) most = std::max(most, values[i]);
    for (const size_t i : row) sum += std::exp(values[i] -= most);
    for (const size_t i : row)
      values[i] =
          algorithm == kLogAlgorithm ? values[i] - std::log(sum) : std::exp(values[i]) / sum;
  });
  store(values, blend, y);
}

void softmax_backward(int algorithm, int mode, const Blend& blend, const Input& y, const Input& dy,
                      const Output& dx) {
  for (const Tensor* other : {dy.tensor, dx.tensor}) check_alike(usable(y.tensor), usable(other));
  const Values output = load(y);
  Values gradient = load(dy);
  const bool logarithmic = algorithm == kLogAlgorithm;
  each_row(algorithm, mode, *y.tensor, [&](const std::vector<size_t>& row) {
    double sum = 0;
    for (const size_t i : row) sum += logarithmic ? gradient[i] : gradient[i] *= output[i];
    for (const size_t i : row) gradient[i] -= (logarithmic ? std::exp(output[i]) : output[i]) * sum;
  });
  store(gradient, blend, dx);
}

}  // namespace standin
