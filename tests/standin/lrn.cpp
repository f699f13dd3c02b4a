#include <algorithm>
#include <cmath>

#include "layout.h"
#include "operations.h"
#include "tape.h"
#include "values.h"

namespace standin {
namespace {

// The numbers of the elements in the window of element `centre`.
std::vector<size_t> window_of(const Lrn& lrn, bool across, const Tensor& x, size_t centre) {
  std::vector<size_t> members{centre};
  size_t step = 1;
  for (int axis = x.rank - 1; axis > 0; step *= x.extent[axis--]) {
    if ((axis == 1) != across) continue;
    const auto own = static_cast<int>(centre / step % x.extent[axis]);
    std::vector<size_t> wider;
    for (int i = std::max(own - (lrn.size - 1) / 2, 0);
         i <= own + lrn.size / 2 && i < x.extent[axis]; ++i) {
      for (const size_t member : members) wider.push_back(member + (i - own) * step);
    }
    members = wider;
  }
  return members;
}

}  // namespace

void normalise(const Lrn& lrn, bool across, const Blend& blend, const Input& x, const void* means,
               const void* dy, const Output& result, void* dmeans) {
  check_alike(usable(x.tensor), usable(result.tensor));
  check_image(*x.tensor);
  unsupported_if(!lies_as(*x.tensor, kChannelsFirst), "the channels are not first");
  bad_param_if(dy != nullptr && (means == nullptr) != (dmeans == nullptr),
               "the means and their gradient come together");
  const auto read = [&](const void* data) {
    return data != nullptr ? load({x.tensor, data}) : Values(element_count(*x.tensor));
  };
  Tape tape;
  std::vector<Var> inputs, centres;
  for (const double value : load(x)) inputs.push_back(tape.input(value));
  for (const double value : read(means)) centres.push_back(tape.input(value));
  const double scale = lrn.alpha / std::pow(lrn.size, across ? 1 : x.tensor->rank - 2);
  Values y = read(dy);
  Var loss;
  for (size_t i = 0; i < y.size(); ++i) {
    Var base{lrn.k};
    for (const size_t member : window_of(lrn, across, *x.tensor, i)) {
      const Var distance = tape.subtract(inputs[member], centres[i]);
      base = tape.add(base, tape.multiply({scale}, tape.multiply(distance, distance)));
    }
    const Var output = tape.multiply(inputs[i], tape.power(base, -lrn.beta));
    loss = tape.add(loss, tape.multiply(output, {y[i]}));
    y[i] = output.value;
  }
  if (dy == nullptr) return store(y, blend, result);
  const std::vector<double> by = tape.gradient(loss);
  const auto give = [&](const std::vector<Var>& of, void* data) {
    std::transform(of.begin(), of.end(), y.begin(), [&](Var one) { return by[one.node]; });
    if (data != nullptr) store(y, blend, {result.tensor, data});
  };
  give(inputs, result.data);
  give(centres, dmeans);
}

}  // namespace standin
