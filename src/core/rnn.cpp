#include "core/rnn.h"

#include <algorithm>
#include <numeric>

#include "core/checked.h"

namespace dnnshim::impl {
namespace {

bool has_input_bias(const Network& n) {
  return n.biases == Biases::input || n.biases == Biases::both;
}

bool has_recurrent_bias(const Network& n) {
  return n.biases == Biases::recurrent || n.biases == Biases::both;
}

int64_t matrices_before(const Network& n, int64_t pseudo_layer) {
  const int64_t in_first_layer = std::min<int64_t>(pseudo_layer, n.directions());
  const int64_t columns = in_first_layer * (n.skips_input ? 0 : n.input) +
                          (pseudo_layer - in_first_layer) * n.y_width() + pseudo_layer * n.output;
  return n.gates() * n.hidden * columns + (n.projects() ? pseudo_layer * n.output * n.hidden : 0);
}

int64_t biases_before(const Network& n, int64_t pseudo_layer) {
  const int each = (has_input_bias(n) ? 1 : 0) + (has_recurrent_bias(n) ? 1 : 0);
  return pseudo_layer * each * n.gates() * n.hidden;
}

}  // namespace

int64_t checked_size(std::initializer_list<int64_t> factors, const char* name) {
  int64_t product = 1;
  for (const int64_t factor : factors) {
    if (multiply_overflows(product, factor, product) || product > kMaxBytes)
      reject(name, " would take more than ", bytes_text(static_cast<double>(kMaxBytes)));
  }
  return product;
}

void validate(const Network& n) {
  if (n.hidden < 1) reject("hiddenSize is ", n.hidden, "; it must be at least 1");
  if (n.layers < 1) reject("numLayers is ", n.layers, "; it must be at least 1");
  if (n.output < 1 || n.output > n.hidden) {
    reject("projSize is ", n.output, "; it must be from 1 to hiddenSize, ", n.hidden,
           ", which means no projection");
  }
  if (n.projects() && n.cell != RnnCell::lstm) {
    reject("projSize is ", n.output, ", but only an LSTM has a projection; give hiddenSize, ",
           n.hidden);
  }
  if (n.skips_input && n.input != 0 && n.input != n.hidden) {
    reject("the input size is ", n.input, ", but a skipped input must have hiddenSize, ", n.hidden);
  }
  constexpr int64_t kBytesAtMost = 512;  // of all gates, directions and parts, for a row and column
  checked_size({kBytesAtMost, n.layers, n.hidden, std::max(n.input, n.hidden)}, "the weights");
}

LayerWeights weights_of(const Network& n, int64_t pseudo_layer) {
  const int64_t layer = pseudo_layer / n.directions(), gate_rows = n.gates() * n.hidden;
  int64_t next = matrices_before(n, pseudo_layer);
  const auto take = [&](bool present, int64_t rows, int64_t columns) {
    const WeightPart part = present ? WeightPart{next, rows, columns} : WeightPart();
    next += part.count();
    return part;
  };
  LayerWeights parts;
  parts.input = take(layer > 0 || !n.skips_input, gate_rows, n.input_width(layer));
  parts.recurrent = take(true, gate_rows, n.output);
  parts.projection = take(n.projects(), n.output, n.hidden);
  next = matrices_before(n, n.pseudo_layers()) + biases_before(n, pseudo_layer);
  parts.input_bias = take(has_input_bias(n), gate_rows, 1);
  parts.recurrent_bias = take(has_recurrent_bias(n), gate_rows, 1);
  return parts;
}

int64_t weight_count(const Network& n) {
  return matrices_before(n, n.pseudo_layers()) + biases_before(n, n.pseudo_layers());
}

bool Sequences::is_full() const {
  return std::all_of(lengths.begin(), lengths.end(), [&](int64_t one) { return one == steps; });
}

std::vector<int64_t> Sequences::batches() const {
  std::vector<int64_t> reaching(*std::max_element(lengths.begin(), lengths.end()));
  for (const int64_t length : lengths) {
    if (length > 0) ++reaching[length - 1];
  }
  std::partial_sum(reaching.rbegin(), reaching.rend(), reaching.rbegin());
  return reaching;
}

int64_t Sequences::rows() const {
  return std::accumulate(lengths.begin(), lengths.end(), int64_t{0});
}

}  // namespace dnnshim::impl
