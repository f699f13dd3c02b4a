// Tensor arithmetic, and reductions.
#include <algorithm>
#include <cmath>

#include "launches.h"
#include "layout.h"
#include "operations.h"
#include "values.h"

namespace standin {
namespace {

// `narrow` with the extents of `wide`, repeating along its axes of extent 1.
Tensor repeated(Tensor narrow, const Tensor& wide) {
  for (int i = 0; i < narrow.rank; ++i) {
    if (narrow.extent[i] != 1) continue;
    narrow.extent[i] = wide.extent[i];
    narrow.stride[i] = 0;
  }
  check_alike(narrow, wide);
  return narrow;
}

// Whether `next` replaces `best` as the largest.
bool is_larger(double next, double best, int nan) {
  if (std::isnan(next) || std::isnan(best))
    return nan == kPropagateNan ? !std::isnan(best) : !std::isnan(next);
  return next > best;
}

}  // namespace

void operate(const Operator& op, const void* a_gain, const Input& a, const void* b_gain,
             const Input& b, const void* beta, const Output& c) {
  const Tensor& target = usable(c.tensor);
  check_image(target);
  check_alike(usable(a.tensor), target);
  bad_param_if(b.data == c.data && a.data != c.data, "only the first input may be the output");
  const Tensor second = repeated(usable(b.tensor), target);
  Values values = load(a);
  const Values others = load({&second, b.data});
  for (size_t i = 0; i < values.size(); ++i) {
    const double x = values[i] * scalar(a_gain, target.type),
                 z = others[i] * scalar(b_gain, target.type);
    const double results[] = {
        x + z,        x * z, is_larger(-z, -x, op.nan) ? z : x, is_larger(z, x, op.nan) ? z : x,
        std::sqrt(x), 1 - x};
    values[i] = results[op.op];
  }
  store(values, 1, scalar(beta, target.type), c);
}

size_t reduction_workspace(const Tensor& a, const Tensor& c) {
  check_image(a);
  repeated(c, a);
  bad_param_if(element_count(a) == element_count(c), "no axis is reduced");
  return element_count(c) * 16;
}

void reduce(const Operator& op, const Workspace& indices, const Workspace& workspace,
            const Blend& blend, const Input& a, const Output& c) {
  bad_param_if(workspace.bytes < reduction_workspace(usable(a.tensor), usable(c.tensor)),
               "the workspace is too small");
  scribble(workspace.data, workspace.bytes);
  Tensor numbered = *c.tensor;
  pack(numbered, kChannelsFirst);
  const std::vector<int64_t> targets = offsets(repeated(numbered, *a.tensor));
  const Values values = load(a);
  std::vector<Values> rows(element_count(numbered));
  for (size_t i = 0; i < values.size(); ++i) rows[targets[i]].push_back(values[i]);
  const bool writes_indices = op.has_indices && op.op >= 2 && op.op <= 4;
  bad_param_if(writes_indices && indices.bytes < rows.size() * 4,
               "the indices have too little room");
  if (writes_indices) touch(indices.data, true);
  Values results;
  for (const Values& row : rows) {
    const auto key = [&](size_t i) {
      return op.op == 2 ? -row[i] : op.op == 4 ? std::abs(row[i]) : row[i];
    };
    double sum = 0, product = 1, nonzero = 1, magnitudes = 0, squares = 0;
    size_t best = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      sum += row[i];
      product *= row[i];
      nonzero *= row[i] == 0 ? 1 : row[i];
      magnitudes += std::abs(row[i]);
      squares += row[i] * row[i];
      if (is_larger(key(i), key(best), op.nan)) best = i;
    }
    if (writes_indices)
      static_cast<uint32_t*>(indices.data)[results.size()] = static_cast<uint32_t>(best);
    const double all[] = {sum,        product,
                          row[best],  row[best],
                          key(best),  sum / static_cast<double>(row.size()),
                          magnitudes, std::sqrt(squares),
                          nonzero};
    results.push_back(all[op.op]);
  }
  store(results, blend, c);
}

}  // namespace standin
