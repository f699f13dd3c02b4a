// Ops that sum over each channel: batch norm's training and gradient, and the bias's gradient.
// The sums are in double and their order follows from the shape alone. What becomes of them is
// the plain kernels' business.
#include "engines/cpu/planes.h"
#include "engines/plain/batchnorm_kernels.h"
#include "engines/plain/bind.h"
#include "engines/plain/pointwise_kernels.h"

namespace dnnshim::impl::host {
namespace {

template <class Kernel, class Real>
class ChannelSums {
 public:
  static void run(Cpu& cpu, const Planes& planes, const KernelArgs& args, Sums* partials) {
    const ChannelSums op(planes, args, cpu.avx2);
    const int workers = cpu.threads.workers_for(2 * static_cast<double>(planes.count()));
    if (planes.parts() == 1) {
      // The second sweep then finds the tile in the cache.
      cpu.threads.run(planes.tiles(), workers, [&](int64_t index, int) {
        Sums sums[kTileChannels];
        op.add_up(planes.tile(index), sums);
        op.finish(planes.tile(index), sums);
      });
      return;
    }
    cpu.threads.run(planes.tiles(), workers, [&](int64_t index, int) {
      const Tile tile = planes.tile(index);
      op.add_up(tile, partials + index / planes.blocks() * planes.channels + tile.channels.first);
    });
    const int64_t tiles = Kernel::kRevisits ? planes.tiles() : planes.blocks();
    cpu.threads.run(tiles, workers, [&](int64_t index, int) {
      // Last in, first out, while the cache still has them.
      const Tile tile = planes.tile(tiles - 1 - index);
      const Sums* part = partials + tile.channels.first;
      Sums sums[kTileChannels];
      std::copy_n(part, tile.channels.size(), sums);
      for (int64_t left = planes.parts() - 1; left > 0; --left) {
        part += planes.channels;
        for (int64_t c = 0; c < tile.channels.size(); ++c) {
          for (int i = 0; i < kSums; ++i) sums[c].of[i] += part[c].of[i];
        }
      }
      op.finish(tile, sums);
    });
  }

 private:
  static constexpr int kSums = Kernel::kSums;
  static constexpr int64_t kRows = 4;  // that are added at a time when channels are last
  static constexpr bool kTrains = std::is_same_v<Kernel, BatchNormTraining>;
  static constexpr bool kIsBias = std::is_same_v<Kernel, BiasGradient>;

  ChannelSums(const Planes& planes, const KernelArgs& args, bool avx2)
      : planes_(planes),
        a_(args),
        x_(static_cast<const Real*>(args.t[kX].data)),
        dy_(static_cast<const Real*>(args.t[kY].data)),
        avx2_(avx2) {}

  double pivot(int64_t channel) const {
    const Index c = channel_index(channel);
    // Sums in double have digits to spare for float data, so any one cell is close enough.
    if (kIsBias || sizeof(Real) == sizeof(double)) return Kernel::pivot(a_, c);
    const auto first = a_.t[kX].get<double>(c);
    return kTrains ? first : a_.t[kMean].get_or(c, first);
  }

  template <class V>
  DNNSHIM_INLINED static V widened(const Real* from) {
    if constexpr (sizeof(V) == 4 * sizeof(double)) {
      return V{from[0], from[1], from[2], from[3]};
    } else if constexpr (sizeof(V) == 2 * sizeof(double)) {
      return V{from[0], from[1]};
    } else {
      return from[0];
    }
  }

  template <class V>
  DNNSHIM_INLINED void add(int64_t at, const V& pivot, V (&sums)[kSums]) const {
    if constexpr (kIsBias) {
      sums[0] += widened<V>(dy_ + at);
    } else {
      const V x = widened<V>(x_ + at) - pivot;
      sums[0] += x;
      sums[1] += x * x;
      if constexpr (!kTrains) {
        const V dy = widened<V>(dy_ + at);
        sums[2] += dy;
        sums[3] += dy * x;
      }
    }
  }

  using Table = double[kSums + 1][kTileChannels];  // the sums, then the pivots

  // One vector of neighbouring channels, down a few rows.
  template <class V>
  DNNSHIM_INLINED void add_across(int64_t at, int64_t rows, int64_t c, Table& table) const {
    V sums[kSums];
    for (int i = 0; i < kSums; ++i) sums[i] = load_lanes<V>(table[i] + c);
    const V pivot = load_lanes<V>(table[kSums] + c);
    for (int64_t row = 0; row < rows; ++row, at += planes_.channels) {
      add(at, pivot, sums);
      // The processor does not foresee a walk down the rows.
      if (!kIsBias) fetch_soon(x_ + at, kRows * planes_.channels);
      if (!kTrains) fetch_soon(dy_ + at, kRows * planes_.channels);
    }
    for (int i = 0; i < kSums; ++i) store_lanes(table[i] + c, sums[i]);
  }

  // One plane of one channel.
  template <int kWidth>
  DNNSHIM_INLINED void add_along(int64_t at, int64_t c, Table& table) const {
    using V = Vector<double, kWidth>;
    const int64_t end = at + planes_.inner;
    const V pivot = splat<V>(table[kSums][c]);
    V even[kSums] = {}, odd[kSums] = {};
    double rest[kSums] = {};
    for (; at + int64_t{2} * kWidth <= end; at += int64_t{2} * kWidth) {
      add(at, pivot, even);
      add(at + kWidth, pivot, odd);
    }
    for (; at < end; ++at) add(at, table[kSums][c], rest);
    for (int i = 0; i < kSums; ++i) {
      const V both = even[i] + odd[i];
      for (int lane = 0; lane < kWidth; ++lane) rest[i] += both[lane];
      table[i][c] += rest[i];
    }
  }

  void add_up(const Tile& tile, Sums* out) const {
    const int64_t width = tile.channels.size();
    Table table;
    for (int64_t c = 0; c < width; ++c) {
      for (int i = 0; i < kSums; ++i) table[i][c] = 0;
      table[kSums][c] = pivot(tile.channels.first + c);
    }
    with_vectors(avx2_, [&](auto bytes) DNNSHIM_INLINED {
      constexpr int kWidth = decltype(bytes)::value / 8;
      const int64_t step = planes_.inner == 1 ? kRows : 1;
      for (int64_t o = tile.outer.first; o < tile.outer.last; o += step) {
        const int64_t start = (o * planes_.channels + tile.channels.first) * planes_.inner;
        const int64_t rows = std::min(step, tile.outer.last - o);
        int64_t c = 0;
        if (planes_.inner > 1) {
          for (; c < width; ++c) this->add_along<kWidth>(start + c * planes_.inner, c, table);
        }
        for (; c + kWidth <= width; c += kWidth) {
          this->add_across<Vector<double, kWidth>>(start + c, rows, c, table);
        }
        for (; c < width; ++c) this->add_across<double>(start + c, rows, c, table);
      }
    });
    for (int64_t c = 0; c < width; ++c) {
      out[c] = {table[kSums][c], {}};
      for (int i = 0; i < kSums; ++i) out[c].of[i] = table[i][c];
    }
  }

  void finish(const Tile& tile, Sums* sums) const {
    const int64_t first = tile.channels.first;
    for (int64_t c = 0; c < tile.channels.size(); ++c) {
      sums[c] = Kernel::conclude(a_, channel_index(first + c), sums[c]);
      if (tile.outer.first == 0) Kernel::publish(a_, channel_index(first + c), sums[c]);
    }
    if constexpr (!kIsBias) {
      if (a_.leaves_result) return;
      const Writer<Real> put(a_.t[kTrains ? kY : kDx].data, a_.alpha, a_.beta, a_.relu);
      sweep<Real>(
          planes_, tile, [&](int64_t c) { return factors(channel_index(c), sums[c - first]); },
          [put, x = x_, dy = dy_](int64_t at, const auto& k) {
            const auto line = (like(k, x + at) - k[0]) * k[1] + k[2];
            put(at, kTrains ? line : (like(k, dy + at) - line) * k[3]);
          });
    }
  }

  // A line through x as its centre, slope and offset, then the gradient's gain. What the mean
  // loses by rounding goes into the offset.
  std::array<double, 4> factors(const Index& c, const Sums& s) const {
    const double centre = static_cast<Real>(s.pivot), lost = centre - s.pivot;
    const double gain = a_.t[kScale].get_or(c, 1.0) * s.of[0];
    if (kTrains) return {centre, gain, a_.t[kShift].get_or(c, 0.0) + lost * gain, 0};
    const GradientMeans means = gradient_means(a_, c, s);
    const double slope = s.of[0] * means.dy_normal;
    return {centre, slope, means.dy + lost * slope, gain};
  }

  const Planes planes_;
  const KernelArgs& a_;
  const Real *const x_, *const dy_;
  const bool avx2_;
};

}  // namespace

template <class Reduction>
StepPtr make_channel_sums(Cpu& cpu, const Problem& p) {
  const std::optional<Planes> planes = Planes::of(p);
  if (!planes) return nullptr;
  const int64_t partials = planes->parts() > 1 ? planes->parts() * planes->channels : 0;
  const auto run =
      needs_double(p) ? ChannelSums<Reduction, double>::run : ChannelSums<Reduction, float>::run;
  return make_step("cpu (channel sums)", partials * int64_t{sizeof(Sums)},
                   [&cpu, run, planes = *planes, args = kernel_args(p)](
                       const Pointers& data, const Scalars& scalars, char* workspace, Stream) {
                     run(cpu, planes, bind(args, data, scalars),
                         reinterpret_cast<Sums*>(workspace));
                   });
}

template StepPtr make_channel_sums<BatchNormTraining>(Cpu&, const Problem&);
template StepPtr make_channel_sums<BatchNormGradient>(Cpu&, const Problem&);
template StepPtr make_channel_sums<BiasGradient>(Cpu&, const Problem&);

}  // namespace dnnshim::impl::host
