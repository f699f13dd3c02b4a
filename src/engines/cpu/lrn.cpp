// Local response normalisation, in tiles of channels and cells that fit the stack.
#include "engines/cpu/planes.h"
#include "engines/plain/bind.h"

namespace dnnshim::impl::host {
namespace {

constexpr int64_t kCells = 32, kChannels = 64, kWidestWindow = 33;

template <class Real>
class LrnTile {
 public:
  LrnTile(const Planes& shape, const KernelArgs& a, int64_t sample, int64_t cell)
      : shape_(shape),
        a_(a),
        n_(a.neighbourhood),
        start_(sample * shape.channels * shape.inner + cell),
        cells_(std::min(kCells, shape.inner - cell)) {}

  void forward(int64_t first, int64_t last) {
    for (int64_t c = first; c < last; ++c) {
      Row gain, result;
      gains(bases(c), gain);
      for (int64_t i = 0; i < cells_; ++i) result[i] = row(kX, c)[i] * gain[i];
      put(row(kY, c), result);
    }
  }

  void backward(int64_t first, int64_t last) {
    const Range outputs = around(first, last, n_.ahead.c, n_.behind.c);
    Row direct[kChannels + kWidestWindow], pull[kChannels + kWidestWindow];
    for (int64_t c = outputs.first, at = 0; c < outputs.last; ++c, ++at) {
      const Row base = bases(c);
      gains(base, direct[at]);
      for (int64_t i = 0; i < cells_; ++i) {
        direct[at][i] *= row(kY, c)[i];
        pull[at][i] = direct[at][i] * row(kX, c)[i] / base[i];
      }
    }
    const auto factor = static_cast<Real>(2 * n_.scale * n_.power);
    for (int64_t c = first; c < last; ++c) {
      Row sum{};
      const Range own = around(c, c + 1, n_.ahead.c, n_.behind.c);
      for (int64_t o = own.first; o < own.last; ++o) {
        for (int64_t i = 0; i < cells_; ++i) sum[i] += pull[o - outputs.first][i];
      }
      for (int64_t i = 0; i < cells_; ++i)
        sum[i] = direct[c - outputs.first][i] - factor * row(kX, c)[i] * sum[i];
      put(row(kDx, c), sum);
    }
  }

 private:
  using Row = std::array<Real, kCells>;

  Real* row(Slot slot, int64_t channel) const {
    return static_cast<Real*>(a_.t[slot].data) + start_ + channel * shape_.inner;
  }
  Range around(int64_t first, int64_t last, int64_t before, int64_t after) const {
    return {std::max<int64_t>(first - before, 0), std::min(last + after, shape_.channels)};
  }

  Row bases(int64_t channel) const {
    Row sum{};
    const Range window = around(channel, channel + 1, n_.behind.c, n_.ahead.c);
    for (int64_t c = window.first; c < window.last; ++c) {
      const Real* const x = row(kX, c);
      for (int64_t i = 0; i < cells_; ++i) sum[i] += x[i] * x[i];
    }
    for (Real& base : sum) base = static_cast<Real>(n_.k) + static_cast<Real>(n_.scale) * base;
    return sum;
  }

  void gains(const Row& base, Row& gain) const {
    for (int64_t i = 0; i < cells_; ++i) {
      // The usual power is two square roots.
      const Real root = std::sqrt(base[i]);
      gain[i] = n_.power == 0.75 ? 1 / (root * std::sqrt(root))
                                 : std::pow(base[i], static_cast<Real>(-n_.power));
    }
  }

  void put(Real* out, const Row& values) const {
    const auto alpha = static_cast<Real>(a_.alpha), beta = static_cast<Real>(a_.beta);
    for (int64_t i = 0; i < cells_; ++i)
      out[i] = alpha * values[i] + (beta == 0 ? 0 : beta * out[i]);
  }

  const Planes& shape_;
  const KernelArgs& a_;
  const Neighbourhood& n_;
  int64_t start_, cells_;
};

template <class Real>
void run_lrn(Cpu& cpu, const Planes& shape, const KernelArgs& a) {
  const int64_t tiles = ceil_div(shape.inner, kCells);
  const double work = 8 * static_cast<double>(shape.outer * shape.channels * shape.inner);
  cpu.threads.run_ranges(shape.outer * tiles, work, [&](int64_t first, int64_t last) {
    for (int64_t job = first; job < last; ++job) {
      LrnTile<Real> tile(shape, a, job / tiles, job % tiles * kCells);
      for (int64_t c = 0; c < shape.channels; c += kChannels) {
        const int64_t end = std::min(c + kChannels, shape.channels);
        a.t[kDx].data != nullptr ? tile.backward(c, end) : tile.forward(c, end);
      }
    }
  });
}

}  // namespace

StepPtr make_lrn(Cpu& cpu, const Problem& p) {
  const std::optional<Planes> planes = Planes::of(p);
  if (!planes || lrn_of(p).size[1] > kWidestWindow) return nullptr;
  return make_step("cpu (lrn)", 0,
                   [&cpu, shape = *planes, args = kernel_args(p),
                    typed = needs_double(p) ? run_lrn<double> : run_lrn<float>](
                       const Pointers& data, const Scalars& scalars, char*, Stream) {
                     typed(cpu, shape, bind(args, data, scalars));
                   });
}

}  // namespace dnnshim::impl::host
