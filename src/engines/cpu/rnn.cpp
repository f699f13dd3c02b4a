#include "engines/cpu/rnn.h"

#include <cstring>

#include "core/random.h"
#include "engines/cpu/product.h"
#include "engines/cpu/rnn_cells.h"
#include "engines/cpu/rnn_memory.h"

namespace dnnshim::impl::host {
namespace {

struct View {
  const void* data;
  Type type;
  int64_t row_stride, column_stride;

  View transposed() const { return {data, type, column_stride, row_stride}; }
};

template <class Real>
class Passes {
 public:
  Passes(Cpu& cpu, const RnnShape& shape, const RnnData& data, bool training)
      : cpu_(cpu),
        n_(shape.network),
        dropout_(shape.dropout.get()),
        d_(data),
        rows_(shape.sequences.rows()),
        gate_width_(n_.gates() * n_.hidden),
        cells_(n_),
        packing_(shape),
        s_(shape, data.workspace, data.sizes.workspace) {
    if (training) reserve_.emplace(shape, data.reserve, data.sizes.reserve);
  }

  void forward() {
    packing_.read_rows(d_.x, n_.input, s_.above);
    for (int64_t layer = 0; layer < n_.layers; ++layer) {
      std::swap(s_.below, s_.above);
      if (reserve_) keep_input(layer);
      for (int direction = 0; direction < n_.directions(); ++direction) advance(layer, direction);
    }
    packing_.write_rows(s_.above, n_.y_width(), d_.y);
    if (reserve_) *reserve_->stage = kAfterForward;
  }

  void data_gradient() {
    if (*reserve_->stage != kAfterForward && *reserve_->stage != kAfterData)
      reject("reserveSpace does not hold a forward pass; run one in training mode first");
    packing_.read_rows(d_.dy, n_.y_width(), s_.above);
    for (int64_t layer = n_.layers - 1; layer >= 0; --layer) {
      std::fill_n(s_.below, rows_ * n_.input_width(layer), Real{0});
      for (int direction = 0; direction < n_.directions(); ++direction) retreat(layer, direction);
      const Real* const factors = reserve_->at(layer, 0).factors;
      for (int64_t i = 0; layer > 0 && i < rows_ * n_.y_width(); ++i) s_.below[i] *= factors[i];
      std::swap(s_.below, s_.above);
    }
    packing_.write_rows(s_.above, n_.input, d_.dx);
    *reserve_->stage = kAfterData;
  }

  void weight_gradient() {
    if (*reserve_->stage != kAfterData)
      reject("reserveSpace does not hold the data gradient's pass; run that one first");
    if (d_.clears_dw) std::memset(d_.dw, 0, weight_bytes(n_));
    const Real one = 1;
    const View ones{&one, kReal, 0, 0};
    for (int64_t pseudo_layer = 0; pseudo_layer < n_.pseudo_layers(); ++pseudo_layer) {
      const auto kept = reserve_->at(pseudo_layer / n_.directions(),
                                     static_cast<int>(pseudo_layer % n_.directions()));
      const LayerWeights w = weights_of(n_, pseudo_layer);
      const auto add = [&](const WeightPart& part, const Real* gradient, const View& input) {
        if (!part.present()) return;
        multiply(matrix(gradient, part.rows).transposed(), input, part.rows, rows_, part.columns,
                 weights(d_.dw, part), 1);
      };
      add(w.input, kept.trace.d_input, matrix(kept.input, w.input.columns));
      add(w.recurrent, kept.trace.d_state, matrix(kept.trace.h_before, n_.output));
      add(w.projection, kept.trace.d_projected, matrix(kept.trace.unprojected, n_.hidden));
      add(w.input_bias, kept.trace.d_input, ones);
      add(w.recurrent_bias, kept.trace.d_state, ones);
    }
  }

 private:
  static constexpr Type kReal = sizeof(Real) == sizeof(double) ? Type::f64 : Type::f32;
  // Unlikely in memory that nothing has written.
  static constexpr Real kAfterForward = 7340033, kAfterData = 7340034;

  static View matrix(const Real* data, int64_t columns) { return {data, kReal, columns, 1}; }
  View weights(const void* all, const WeightPart& part) const {
    return {static_cast<const char*>(all) + part.offset * size_of(n_.type), n_.type, part.columns,
            1};
  }

  // result = left right + beta result + the bias, in each row.
  void multiply(const View& left, const View& right, int64_t rows, int64_t depth, int64_t columns,
                const View& result, double beta, const WeightPart& bias = {}) {
    if (rows == 0) return;
    Product product;
    product.rows[3] = {rows, {left.row_stride, 0, result.row_stride, 0}};
    product.columns[3] = {columns, {0, right.column_stride, result.column_stride, 1}};
    product.depth[3] = {depth, {left.column_stride, right.row_stride, 0, 0}};
    product.types = {left.type, right.type, result.type, n_.type};
    const PreparedProduct prepared(cpu_, product, kMaxBytes);
    panels_.resize(std::max<size_t>(panels_.size(), prepared.workspace() + kMemoryAlignment));
    const void* const addend = bias.present() ? weights(d_.w, bias).data : nullptr;
    prepared.run({const_cast<void*>(left.data), const_cast<void*>(right.data),
                  const_cast<void*>(result.data), const_cast<void*>(addend)},
                 {1, beta}, Workspace(panels_.data(), panels_.size()).data);
  }

  template <class Body>
  void each_sequence(int64_t batch, const Body& body) {
    constexpr double kCyclesForGate = 40;
    cpu_.threads.run_ranges(batch, kCyclesForGate * static_cast<double>(batch * gate_width_),
                            [&](int64_t first, int64_t last) {
                              for (int64_t i = first; i < last; ++i) body(i);
                            });
  }

  CellRow<Real> cell_row(const Trace<Real>& trace, int64_t row) const {
    const Real* const before = n_.cell == RnnCell::lstm ? trace.c_before : trace.h_before;
    return {trace.gates + row * gate_width_, before + row * n_.hidden,
            trace.inner + (n_.gates() > 1 ? row * n_.hidden : 0)};
  }

  // Dropout acts between layers, so on each input but the first.
  void keep_input(int64_t layer) {
    const auto kept = reserve_->at(layer, 0);
    const int64_t count = rows_ * n_.input_width(layer);
    if (layer > 0 && dropout_ == nullptr) std::fill_n(kept.factors, count, Real{1});
    if (layer > 0 && dropout_ != nullptr) {
      uint64_t state = 0;
      std::memcpy(&state, dropout_->states, kDropoutBytes);
      Random random(state);
      const Real chance = dropout_->probability;
      for (int64_t i = 0; i < count; ++i) {
        kept.factors[i] = random.chance(chance) ? 0 : 1 / (1 - chance);
        s_.below[i] *= kept.factors[i];
      }
      state = random.next();
      std::memcpy(dropout_->states, &state, kDropoutBytes);
    }
    std::copy_n(s_.below, count, kept.input);
  }

  void sum_inputs(const LayerWeights& w, Real* gates) {
    if (w.input.present()) {
      return multiply(matrix(s_.below, w.input.columns), weights(d_.w, w.input).transposed(), rows_,
                      w.input.columns, gate_width_, matrix(gates, gate_width_), 0, w.input_bias);
    }
    for (int64_t j = 0; j < gate_width_; ++j) {
      const Real bias =
          w.input_bias.present() ? load<Real>(d_.w, n_.type, w.input_bias.offset + j) : 0;
      for (int64_t row = 0; row < rows_; ++row)
        gates[row * gate_width_ + j] = s_.below[row * n_.hidden + j % n_.hidden] + bias;
    }
  }

  // A sequence's state rests in its row of h until its steps begin, and after they end.
  void advance(int64_t layer, int direction) {
    const int64_t pseudo_layer = layer * n_.directions() + direction;
    const int64_t hidden = n_.hidden, output = n_.output;
    const bool lstm = n_.cell == RnnCell::lstm;
    const LayerWeights w = weights_of(n_, pseudo_layer);
    const Trace<Real> trace = reserve_ ? reserve_->at(layer, direction).trace : *s_.trace;
    sum_inputs(w, trace.gates);
    packing_.read_state(d_.hx, pseudo_layer, output, s_.h);
    if (lstm) packing_.read_state(d_.cx, pseudo_layer, hidden, s_.c);

    const size_t steps = packing_.batches.size();
    for (size_t count = 0; count < steps; ++count) {
      const size_t t = direction == 0 ? count : steps - 1 - count;
      const int64_t batch = packing_.batches[t], first = packing_.starts[t];
      std::copy_n(s_.h, batch * output, trace.h_before + first * output);
      if (lstm) std::copy_n(s_.c, batch * hidden, trace.c_before + first * hidden);
      multiply(matrix(s_.h, output), weights(d_.w, w.recurrent).transposed(), batch, output,
               gate_width_, matrix(s_.sums, gate_width_), 0, w.recurrent_bias);
      Real* const h = n_.projects() ? trace.unprojected + first * hidden : s_.h;
      each_sequence(batch, [&](int64_t i) {
        cells_.forward(cell_row(trace, first + i), s_.sums + i * gate_width_, h + i * hidden);
      });
      if (lstm) std::copy_n(trace.inner + first * hidden, batch * hidden, s_.c);
      if (n_.projects()) {
        multiply(matrix(h, hidden), weights(d_.w, w.projection).transposed(), batch, hidden, output,
                 matrix(s_.h, output), 0);
      }
      for (int64_t i = 0; i < batch; ++i) {
        std::copy_n(s_.h + i * output, output,
                    s_.above + (first + i) * n_.y_width() + direction * output);
      }
    }
    packing_.write_state(s_.h, pseudo_layer, output, d_.hy);
    if (lstm) packing_.write_state(s_.c, pseudo_layer, hidden, d_.cy);
  }

  // The same way back, with gradients in h and c. It adds to the gradient of the layer's input.
  void retreat(int64_t layer, int direction) {
    const int64_t pseudo_layer = layer * n_.directions() + direction;
    const int64_t hidden = n_.hidden, output = n_.output;
    const bool lstm = n_.cell == RnnCell::lstm;
    const LayerWeights w = weights_of(n_, pseudo_layer);
    const Trace<Real> trace = reserve_->at(layer, direction).trace;
    packing_.read_state(d_.dhy, pseudo_layer, output, s_.h);
    if (lstm) packing_.read_state(d_.dcy, pseudo_layer, hidden, s_.c);

    const size_t steps = packing_.batches.size();
    for (size_t count = 0; count < steps; ++count) {
      const size_t t = direction == 0 ? steps - 1 - count : count;
      const int64_t batch = packing_.batches[t], first = packing_.starts[t];
      for (int64_t i = 0; i < batch; ++i) {
        const Real* const dy = s_.above + (first + i) * n_.y_width() + direction * output;
        for (int64_t j = 0; j < output; ++j) s_.h[i * output + j] += dy[j];
      }
      if (n_.projects()) {
        std::copy_n(s_.h, batch * output, trace.d_projected + first * output);
        multiply(matrix(s_.h, output), weights(d_.w, w.projection), batch, output, hidden,
                 matrix(s_.sums, hidden), 0);
      }
      const Real* const dh = n_.projects() ? s_.sums : s_.h;
      each_sequence(batch, [&](int64_t i) {
        const int64_t at = (first + i) * gate_width_;
        cells_.backward(cell_row(trace, first + i), dh + i * hidden,
                        (lstm ? s_.c : s_.h) + i * hidden, trace.d_input + at, trace.d_state + at);
      });
      multiply(matrix(trace.d_state + first * gate_width_, gate_width_), weights(d_.w, w.recurrent),
               batch, gate_width_, output, matrix(s_.h, output), lstm ? 0 : 1);
    }
    packing_.write_state(s_.h, pseudo_layer, output, d_.dhx);
    if (lstm) packing_.write_state(s_.c, pseudo_layer, hidden, d_.dcx);

    if (w.input.present()) {
      return multiply(matrix(trace.d_input, gate_width_), weights(d_.w, w.input), rows_,
                      gate_width_, w.input.columns, matrix(s_.below, w.input.columns), 1);
    }
    for (int64_t i = 0; i < rows_ * gate_width_; ++i)
      s_.below[i / gate_width_ * hidden + i % hidden] += trace.d_input[i];
  }

  Cpu& cpu_;
  const Network& n_;
  const Dropout* dropout_;
  const RnnData& d_;
  const int64_t rows_, gate_width_;
  const Cells<Real> cells_;
  const Packing packing_;
  Scratch<Real> s_;
  std::optional<Reserve<Real>> reserve_;
  std::vector<char> panels_;
};

template <class Real>
RnnSpaces spaces_as(const RnnShape& shape, bool training) {
  return {Scratch<Real>(shape, nullptr, 0).needed,
          training ? Reserve<Real>(shape, nullptr, 0).needed() : 0};
}

template <class Real>
void run_as(Cpu& cpu, const RnnShape& shape, RnnPass pass, const RnnData& data) {
  Passes<Real> passes(cpu, shape, data, pass != RnnPass::infer);
  if (pass == RnnPass::data) return passes.data_gradient();
  if (pass == RnnPass::weights) return passes.weight_gradient();
  passes.forward();
}

}  // namespace

RnnSpaces rnn_spaces(const RnnShape& shape, bool training) {
  return (shape.network.type == Type::f64 ? spaces_as<double> : spaces_as<float>)(shape, training);
}

void run_rnn(Cpu& cpu, const RnnShape& shape, RnnPass pass, const RnnData& data) {
  if (pass == RnnPass::train && shape.dropout && shape.dropout->cudnn != nullptr)
    reject("dropoutDesc was set with a handle of a GPU; set it with this one");
  (shape.network.type == Type::f64 ? run_as<double> : run_as<float>)(cpu, shape, pass, data);
}

}  // namespace dnnshim::impl::host
