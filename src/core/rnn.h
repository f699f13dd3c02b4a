// A recurrent network, its weights' layout, and a batch of sequences. None is a Problem: a network
// keeps state between its passes, and its lengths change with every batch.
#pragma once

#include <initializer_list>
#include <tuple>
#include <vector>

#include "core/layout.h"

namespace dnnshim::impl {

// These three have cuDNN's values.
enum class RnnCell { relu, tanh, lstm, gru };
enum class Biases { none, input, both, recurrent };
enum class SequenceLayout { time_major, packed, batch_major };

// What float data may be rounded to in a product.
enum class Rounding { none, tf32, half };

// An LSTM's cell state is clamped wherever it is read, so cy itself is not.
struct Clip {
  bool on = false;
  bool propagates_nan = false;
  double low = 0, high = 0;
};

struct Network {
  RnnCell cell = RnnCell::relu;
  Biases biases = Biases::both;
  Type type = Type::f32;
  Rounding rounding = Rounding::none;
  int64_t input = 0, hidden = 0, layers = 0;
  int64_t output = 0;  // the width of h: the projection's, or else `hidden`
  bool bidirectional = false;
  bool skips_input = false;  // the first layer adds x to each gate as it is
  bool padded = false;       // sizes must do for padded sequences too
  int algorithm = 0;         // cuDNN's number, as a hint
  Clip clip;

  int gates() const { return cell == RnnCell::lstm ? 4 : cell == RnnCell::gru ? 3 : 1; }
  int directions() const { return bidirectional ? 2 : 1; }
  int64_t pseudo_layers() const { return layers * directions(); }
  bool projects() const { return output != hidden; }
  bool clips() const { return clip.on && cell == RnnCell::lstm; }
  int64_t y_width() const { return output * directions(); }
  int64_t input_width(int64_t layer) const { return layer == 0 ? input : y_width(); }

  auto key() const {
    return std::tie(cell, biases, type, rounding, input, hidden, layers, output, bidirectional,
                    skips_input, padded, algorithm, clip.on, clip.propagates_nan, clip.low,
                    clip.high);
  }
};

// Rejects sizes that do not fit each other, or that overflow. An input of 0 is not known yet.
void validate(const Network& network);

// A row-major matrix among the weights. A bias has one column, and an absent part no rows.
struct WeightPart {
  int64_t offset = 0, rows = 0, columns = 0;

  bool present() const { return rows > 0; }
  int64_t count() const { return rows * columns; }
};

// Each part but the projection has the rows of all gates, one gate after another.
struct LayerWeights {
  WeightPart input, recurrent, projection, input_bias, recurrent_bias;
};

// As cuDNN lays them out: every pseudo-layer's matrices, and then every one's biases.
LayerWeights weights_of(const Network& network, int64_t pseudo_layer);
int64_t weight_count(const Network& network);
inline int64_t weight_bytes(const Network& network) {
  return weight_count(network) * size_of(network.type);
}

struct Sequences {
  SequenceLayout layout = SequenceLayout::packed;
  int64_t steps = 0;  // with the padding. A packed layout has none, so this is its first length
  std::vector<int64_t> lengths;

  int64_t batch() const { return static_cast<int64_t>(lengths.size()); }
  bool is_full() const;
  // How many sequences reach each step, up to the longest one's end.
  std::vector<int64_t> batches() const;
  // The sum of the lengths.
  int64_t rows() const;

  auto key() const { return std::tie(layout, steps, lengths); }
};

// The product. Rejects one past kMaxBytes, naming what it is the size of.
int64_t checked_size(std::initializer_list<int64_t> factors, const char* name);

}  // namespace dnnshim::impl
