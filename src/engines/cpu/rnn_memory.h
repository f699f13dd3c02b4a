// Where the CPU's recurrent passes keep things. Inside, sequences are always packed, longest first,
// and in the type of the sums.
#pragma once

#include <numeric>

#include "core/checked.h"
#include "runtime/memory.h"
#include "runtime/rnn_call.h"

namespace dnnshim::impl::host {

// Between the caller's layout and the packed one.
class Packing {
 public:
  explicit Packing(const RnnShape& shape)
      : batches(shape.sequences.batches()),
        starts(batches.size()),
        sequences_(shape.sequences),
        type_(shape.network.type),
        fill_(shape.fill),
        order_(sequences_.batch()) {
    for (size_t t = 1; t < batches.size(); ++t) starts[t] = starts[t - 1] + batches[t - 1];
    std::iota(order_.begin(), order_.end(), 0);
    std::stable_sort(order_.begin(), order_.end(), [&](int64_t a, int64_t b) {
      return sequences_.lengths[a] > sequences_.lengths[b];
    });
  }

  template <class Real>
  void read_rows(const void* from, int64_t width, Real* to) const {
    each_row([&](int64_t theirs, int64_t ours) {
      for (int64_t j = 0; ours >= 0 && j < width; ++j)
        to[ours * width + j] = load<Real>(from, type_, theirs * width + j);
    });
  }

  template <class Real>
  void write_rows(const Real* from, int64_t width, void* to) const {
    each_row([&](int64_t theirs, int64_t ours) {
      for (int64_t j = 0; j < width; ++j)
        store<double>(to, type_, theirs * width + j, ours >= 0 ? from[ours * width + j] : fill_);
    });
  }

  template <class Real>
  void read_state(const void* from, int64_t pseudo_layer, int64_t width, Real* to) const {
    for (int64_t i = 0; i < sequences_.batch(); ++i) {
      const int64_t at = (pseudo_layer * sequences_.batch() + order_[i]) * width;
      for (int64_t j = 0; j < width; ++j)
        to[i * width + j] = from != nullptr ? load<Real>(from, type_, at + j) : 0;
    }
  }

  template <class Real>
  void write_state(const Real* from, int64_t pseudo_layer, int64_t width, void* to) const {
    for (int64_t i = 0; to != nullptr && i < sequences_.batch(); ++i) {
      const int64_t at = (pseudo_layer * sequences_.batch() + order_[i]) * width;
      const bool empty = sequences_.lengths[order_[i]] == 0;
      for (int64_t j = 0; j < width; ++j)
        store<double>(to, type_, at + j, empty ? fill_ : from[i * width + j]);
    }
  }

  // Of each step: how many rows it has, and the first of them.
  std::vector<int64_t> batches, starts;

 private:
  // Our row is -1 for the caller's padding.
  template <class Visit>
  void each_row(const Visit& visit) const {
    const Sequences& s = sequences_;
    for (int64_t i = 0; i < s.batch(); ++i) {
      const int64_t sample = order_[i], length = s.lengths[sample];
      const bool packed = s.layout == SequenceLayout::packed;
      for (int64_t t = 0; t < (packed ? length : s.steps); ++t) {
        const int64_t ours = t < length ? starts[t] + i : -1;
        const bool by_step = s.layout == SequenceLayout::time_major;
        visit(packed ? ours : by_step ? t * s.batch() + sample : sample * s.steps + t, ours);
      }
    }
  }

  const Sequences& sequences_;
  Type type_;
  double fill_;
  std::vector<int64_t> order_;
};

// Cuts a buffer into matrices. Without one, it only adds up their sizes.
template <class Real>
class Carver {
 public:
  Carver(void* buffer, size_t bytes) : base_(Workspace(buffer, bytes).data) {}

  Real* take(int64_t rows, int64_t columns) {
    const int64_t at = skip(checked_size({rows, columns, sizeof(Real)}, "the network's spaces"));
    return base_ != nullptr ? reinterpret_cast<Real*>(base_ + at) : nullptr;
  }
  // Returns how many were taken before.
  int64_t skip(int64_t bytes) {
    const int64_t end = checked_size({taken_ + round_up(bytes, 64)}, "the network's spaces");
    return std::exchange(taken_, end);
  }
  int64_t taken() const { return taken_; }
  size_t needed() const { return taken_ + kMemoryAlignment; }

 private:
  char* base_;
  int64_t taken_ = 0;
};

// What one direction of one layer keeps, with a row for each step of each sequence.
template <class Real>
struct Trace {
  Trace(Carver<Real>& from, const Network& n, int64_t rows, bool training) {
    const bool gated = n.gates() > 1;
    gates = from.take(rows, n.gates() * n.hidden);
    h_before = from.take(rows, n.output);
    c_before = from.take(rows, n.cell == RnnCell::lstm ? n.hidden : 0);
    inner = from.take(rows, gated ? n.hidden : 0);
    unprojected = from.take(rows, n.projects() ? n.hidden : 0);
    if (!training) return;
    d_input = from.take(rows, n.gates() * n.hidden);
    d_state = n.cell == RnnCell::gru ? from.take(rows, n.gates() * n.hidden) : d_input;
    d_projected = from.take(rows, n.projects() ? n.output : 0);
  }

  Real *gates, *h_before, *c_before, *inner, *unprojected;
  Real *d_input = nullptr, *d_state = nullptr, *d_projected = nullptr;
};

// The reserve: how far it has come, and then each layer's input, dropout factors and traces.
template <class Real>
class Reserve {
 public:
  Reserve(const RnnShape& shape, void* buffer, size_t bytes)
      : n_(shape.network), rows_(shape.sequences.rows()), first_(buffer, bytes), later_(first_) {
    stage = first_.take(1, 1);
    later_ = first_;
    carve(later_, 0, 0);
    Carver<Real> one(nullptr, 0);
    carve(one, 1, 0);
    layer_bytes_ = one.taken();
  }

  struct Layer {
    Real *input, *factors;
    Trace<Real> trace;
  };
  Layer at(int64_t layer, int direction) const {
    Carver<Real> from = layer == 0 ? first_ : past(layer);
    return carve(from, layer, direction);
  }
  size_t needed() const { return past(n_.layers).needed(); }

  Real* stage;

 private:
  Carver<Real> past(int64_t layers) const {
    Carver<Real> from = later_;
    from.skip(checked_size({layers - 1, layer_bytes_}, "the reserve"));
    return from;
  }

  Layer carve(Carver<Real>& from, int64_t layer, int direction) const {
    Real* const input = from.take(rows_, n_.input_width(layer));
    Real* const factors = from.take(rows_, layer > 0 ? n_.y_width() : 0);
    const Trace<Real> onward(from, n_, rows_, true);
    const Trace<Real> back = n_.bidirectional ? Trace<Real>(from, n_, rows_, true) : onward;
    return {input, factors, direction == 0 ? onward : back};
  }

  const Network& n_;
  int64_t rows_, layer_bytes_ = 0;
  Carver<Real> first_, later_;
};

// The workspace. As in cuDNN, the size for training does for inference too.
template <class Real>
struct Scratch {
  Scratch(const RnnShape& shape, void* buffer, size_t bytes) {
    const Network& n = shape.network;
    const int64_t rows = shape.sequences.rows(), batch = shape.sequences.batch();
    Carver<Real> from(buffer, bytes);
    below = from.take(rows, std::max(n.input, n.y_width()));
    above = from.take(rows, std::max(n.input, n.y_width()));
    h = from.take(batch, n.output);
    c = from.take(batch, n.hidden);
    sums = from.take(batch, n.gates() * n.hidden);
    trace.emplace(from, n, rows, false);
    needed = from.needed();
  }

  Real *below, *above;  // a layer's input and output, or their gradients
  Real *h, *c, *sums;
  std::optional<Trace<Real>> trace;  // which inference uses for each layer in turn
  size_t needed;
};

}  // namespace dnnshim::impl::host
