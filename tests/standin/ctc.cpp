#include "ctc.h"

#include <algorithm>

#include "layout.h"
#include "release.h"
#include "tape.h"

namespace standin {
namespace {

// The sum over all paths, on probabilities that are `classes` to a step.
Var likelihood(Tape& tape, const std::vector<Var>& p, size_t classes,
               const std::vector<int>& label) {
  std::vector<int> states{0};
  for (const int one : label) states.insert(states.end(), {one, 0});
  std::vector<Var> reached(states.size());
  for (size_t t = 0; t < p.size() / classes; ++t) {
    for (size_t s = states.size(); s-- > 0;) {
      Var sum = t > 0 ? reached[s] : Var{s < 2 ? 1.0 : 0.0};
      if (s > 0) sum = tape.add(sum, reached[s - 1]);
      if (s > 1 && states[s] != states[s - 2]) sum = tape.add(sum, reached[s - 2]);
      reached[s] = tape.multiply(sum, p[t * classes + states[s]]);
    }
  }
  return tape.add(reached.back(), reached[reached.size() - 2]);
}

std::vector<Var> softmax(Tape& tape, std::vector<Var> values, size_t classes) {
  for (size_t row = 0; row < values.size(); row += classes) {
    Var sum;
    for (size_t k = 0; k < classes; ++k) sum = tape.add(sum, tape.exp(values[row + k]));
    for (size_t k = 0; k < classes; ++k)
      values[row + k] = tape.exp(tape.subtract(values[row + k], tape.log(sum)));
  }
  return values;
}

// One sample's first `steps`.
Tensor rows_of(Tensor tensor, int steps) {
  tensor.extent[0] = steps;
  tensor.extent[1] = 1;
  return tensor;
}

}  // namespace

void set_ctc(CtcLoss& loss, int type, int softmax, int skips_unfit, int longest_label) {
  unsupported_if(type != kFloat && (type != kDouble || !since(8, 9)), "the type");
  loss = {true, type, softmax, skips_unfit, longest_label};
}

size_t ctc_workspace(const CtcLoss& loss, const Tensor& input) {
  bad_param_if(input.rank != 3 || input.type != loss.type, "the input is not for this loss");
  return element_count(input) * (1 + loss.softmax) + 64;
}

void ctc_loss(const CtcLoss& loss, const Input& input, const Labels& labels, void* costs,
              const Output& gradient, const Workspace& workspace) {
  const Tensor& shape = usable(input.tensor);
  bad_param_if(workspace.bytes < ctc_workspace(loss, shape), "the workspace is too small");
  scribble(workspace.data, workspace.bytes);
  const size_t size = element_size(loss.type), classes = shape.extent[2];
  Values all_costs(shape.extent[1]);
  const int* next = labels.classes;
  for (size_t i = 0; i < all_costs.size(); ++i) {
    const std::vector<int> label(next, next + labels.lengths[i]);
    next += label.size();
    const int steps = labels.input_lengths[i];
    const Tensor rows = rows_of(shape, steps);
    const Values given =
        steps > 0 ? load({&rows, static_cast<const char*>(input.data) + i * shape.stride[1] * size})
                  : Values();
    Tape tape;
    std::vector<Var> x;
    for (const double value : given) x.push_back(tape.input(value));
    const std::vector<Var> p = loss.softmax != 0 ? softmax(tape, x, classes) : x;
    const bool is_read = !label.empty() && label.size() <= static_cast<size_t>(steps);
    const Var total =
        is_read ? likelihood(tape, p, classes, label) : Var{label.empty() ? 1.0 : 0.0};
    const bool fits = total.value > 0 && steps > 0;
    Values result(fits ? given.size() : shape.extent[0] * classes);
    if (fits) {
      all_costs[i] = -std::log(total.value);
      const Values by = tape.gradient(tape.log(total));
      for (size_t k = 0; k < result.size(); ++k) {
        const double slope = -by[x[k].node];
        result[k] = !since(7, 6) ? p[k].value * (1 + slope) : slope == 0 ? p[k].value : slope;
      }
    }
    if (gradient.data == nullptr || (!fits && loss.skips_unfit != 0)) continue;
    const Tensor written = rows_of(usable(gradient.tensor), fits ? steps : shape.extent[0]);
    store(result, 1, 0,
          {&written, static_cast<char*>(gradient.data) + i * written.stride[1] * size});
  }
  const Tensor vector{true, loss.type, 1, {shape.extent[1]}, {1}};
  store(all_costs, 1, 0, {&vector, costs});
}

}  // namespace standin
