// One step of one sequence through each kind of cell, and back. Gates are in cuDNN's order: i, f,
// g, o for an LSTM and r, z, n for a GRU.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/rnn.h"

namespace dnnshim::impl::host {

// What a step leaves for its gradient.
template <class Real>
struct CellRow {
  Real* gates;         // the input's sums at first, and then the activations
  const Real* before;  // an LSTM's c, or the others' h
  Real* inner;         // an LSTM's new c, or the state's sum in a GRU's n
};

template <class Real>
class Cells {
 public:
  // cuDNN keeps the bounds as floats.
  explicit Cells(const Network& n)
      : cell_(n.cell),
        width_(n.hidden),
        clips_(n.clips()),
        keeps_nan_(n.clip.propagates_nan),
        low_(static_cast<float>(n.clip.low)),
        high_(static_cast<float>(n.clip.high)) {}

  // `sums` are the state's part of each gate.
  void forward(const CellRow<Real>& row, const Real* sums, Real* h) const {
    const int64_t w = width_;
    Real* const g = row.gates;
    for (int64_t j = 0; j < w; ++j) {
      const auto sum = [&](int gate) { return g[gate * w + j] + sums[gate * w + j]; };
      if (cell_ == RnnCell::lstm) {
        for (const int gate : {0, 1, 3}) g[gate * w + j] = sigmoid(sum(gate));
        g[2 * w + j] = std::tanh(sum(2));
        row.inner[j] = g[w + j] * clipped(row.before[j]) + g[j] * g[2 * w + j];
        h[j] = g[3 * w + j] * std::tanh(clipped(row.inner[j]));
      } else if (cell_ == RnnCell::gru) {
        for (const int gate : {0, 1}) g[gate * w + j] = sigmoid(sum(gate));
        row.inner[j] = sums[2 * w + j];
        g[2 * w + j] = std::tanh(g[2 * w + j] + g[j] * row.inner[j]);
        h[j] = (1 - g[w + j]) * g[2 * w + j] + g[w + j] * row.before[j];
      } else {
        h[j] = g[j] = cell_ == RnnCell::tanh ? std::tanh(sum(0)) : std::max<Real>(sum(0), 0);
      }
    }
  }

  // Gives the gradients of the input's sums and of the state's, which differ only in a GRU.
  // `carried` is an LSTM's dc, in and out. For the others it becomes what reaches the earlier h
  // past the matrix, and may be `dh` itself.
  void backward(const CellRow<Real>& row, const Real* dh, Real* carried, Real* d_input,
                Real* d_state) const {
    const int64_t w = width_;
    const Real* const g = row.gates;
    for (int64_t j = 0; j < w; ++j) {
      const Real d = dh[j];
      if (cell_ == RnnCell::lstm) {
        const Real i = g[j], f = g[w + j], n = g[2 * w + j], o = g[3 * w + j];
        const Real squashed = std::tanh(clipped(row.inner[j]));
        const Real dc = carried[j] + (passes(row.inner[j]) ? d * o * (1 - squashed * squashed) : 0);
        d_input[j] = dc * n * i * (1 - i);
        d_input[w + j] = dc * clipped(row.before[j]) * f * (1 - f);
        d_input[2 * w + j] = dc * i * (1 - n * n);
        d_input[3 * w + j] = d * squashed * o * (1 - o);
        carried[j] = passes(row.before[j]) ? dc * f : 0;
      } else if (cell_ == RnnCell::gru) {
        const Real r = g[j], z = g[w + j], n = g[2 * w + j];
        const Real dn = d * (1 - z) * (1 - n * n);
        d_state[j] = d_input[j] = dn * row.inner[j] * r * (1 - r);
        d_state[w + j] = d_input[w + j] = d * (row.before[j] - n) * z * (1 - z);
        d_input[2 * w + j] = dn;
        d_state[2 * w + j] = dn * r;
        carried[j] = d * z;
      } else {
        d_input[j] = cell_ == RnnCell::tanh ? d * (1 - g[j] * g[j]) : g[j] > 0 ? d : 0;
        carried[j] = 0;
      }
    }
  }

 private:
  static Real sigmoid(Real sum) { return 1 / (1 + std::exp(-sum)); }
  bool passes(Real c) const { return !clips_ || (c >= low_ && c <= high_); }
  Real clipped(Real c) const {
    return passes(c) || (keeps_nan_ && std::isnan(c)) ? c : c > high_ ? high_ : low_;
  }

  RnnCell cell_;
  int64_t width_;
  bool clips_, keeps_nan_;
  Real low_, high_;
};

}  // namespace dnnshim::impl::host
