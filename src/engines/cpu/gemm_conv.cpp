// Each pass of a convolution as products of the filters, the data and the output's gradient.
#include <numeric>

#include "core/checked.h"
#include "engines/cpu/padded.h"
#include "engines/cpu/product.h"

namespace dnnshim::impl::host {
namespace {

// Along one axis, the cells of the result that use the same taps. Number j of them, which is cell
// first + j * step, meets tap first_tap + t * tap_step at start + j * advance + t * reach in the
// tensor that the window slides over.
struct Phase {
  int64_t cells, first, step;
  int64_t taps, first_tap, tap_step;
  int64_t start, advance, reach;
};
using Phases = std::array<std::vector<Phase>, kMaxSpatial>;

// The data's gradient has a phase for each remainder of the stride; the other passes have one.
Phases phases_of(const Problem& p) {
  const ConvParams& conv = conv_of(p);
  constexpr int64_t kMostPhases = 4096;
  Phases all;
  int64_t combinations = 1;
  for (int i = 0; i < kMaxSpatial; ++i) {
    const int64_t stride = conv.stride[i], dilation = conv.dilation[i], cells = p[kX].dims[2 + i];
    if (p.pass != Pass::dx) {
      all[i] = {
          {p[kY].dims[2 + i], 0, 1, conv.size[i], 0, 1, -conv.pad_before[i], stride, dilation}};
      continue;
    }
    combinations *= std::min(stride, cells);
    if (combinations > kMostPhases) refuse("the strides leave more than ", kMostPhases, " phases");
    const int64_t common = std::gcd(stride, dilation), period = stride / common;
    for (int64_t first = 0; first < std::min(stride, cells); ++first) {
      const int64_t from_pad = first + conv.pad_before[i], tried = std::min(period, conv.size[i]);
      int64_t tap = 0;
      while (tap < tried && (from_pad - tap * dilation) % stride != 0) ++tap;
      const int64_t taps = tap < tried ? ceil_div(conv.size[i] - tap, period) : 0;
      all[i].push_back({ceil_div(cells - first, stride), first, stride, taps, taps > 0 ? tap : 0,
                        period, taps > 0 ? (from_pad - tap * dilation) / stride : 0, 1,
                        -dilation / common});
    }
  }
  return all;
}

std::array<Range, kMaxSpatial> cells_touched(const Phases& phases) {
  std::array<Range, kMaxSpatial> touched{};
  for (int i = 0; i < kMaxSpatial; ++i) {
    for (const Phase& phase : phases[i]) {
      if (phase.taps == 0) continue;
      const int64_t window = (phase.taps - 1) * phase.reach;
      const int64_t last = phase.start + (phase.cells - 1) * phase.advance;
      touched[i].first = std::min(touched[i].first, phase.start + std::min<int64_t>(window, 0));
      touched[i].last = std::max(touched[i].last, last + std::max<int64_t>(window, 0) + 1);
    }
  }
  return touched;
}

// The stride of a mode with one index is never used, and may overflow.
int64_t scaled(int64_t extent, int64_t step, int64_t stride) {
  return extent > 1 ? step * stride : 0;
}

class GemmConv : public Step {
 public:
  GemmConv(Cpu& cpu, const Problem& p, const Phases& phases)
      : cpu_(cpu),
        p_(p),
        slid_(p.pass == Pass::dx ? kY : kX),
        other_(p.pass == Pass::dx ? kX : kY),
        padded_(p[slid_], cells_touched(phases)),
        round_(p[kY].dims[0]) {
    // A large batch is padded a few samples at a time, unless a half type would have to hold a
    // sum between the rounds.
    constexpr int64_t kMostPadded = 64 << 20;
    if (padded_.needed() && !(p.pass == Pass::dw && is_half(p.type()))) {
      round_ = std::clamp<int64_t>(kMostPadded / padded_.sample_bytes(), 1, round_);
    }
    if (multiply_overflows(round_, padded_.sample_bytes(), padded_bytes_) ||
        padded_bytes_ > kMaxBytes) {
      refuse("its padded input would be too large");
    }
    padded_bytes_ = round_up(padded_bytes_, kMemoryAlignment);
    full_ = prepare(phases, round_);
    if (p[kY].dims[0] % round_ != 0) last_ = prepare(phases, p[kY].dims[0] % round_);
  }

  void run(const Pointers& data, const Scalars& scalars, char* workspace,
           Stream /*stream*/) override {
    const int64_t batch = p_[kY].dims[0];
    const auto moved = [](void* address, Type type, int64_t cells) {
      return static_cast<void*>(static_cast<char*>(address) + cells * size_of(type));
    };
    for (int64_t n = 0; n < batch; n += round_) {
      void* const slid = padded_.fill(cpu_, moved(data[slid_], p_.type(), n * p_[slid_].strides[0]),
                                      std::min(round_, batch - n), workspace);
      Scaling scaling = scalars.scaling;
      if (p_.pass == Pass::dw && n > 0) scaling.beta = 1;
      for (const Piece& piece : n + round_ <= batch ? full_ : last_) {
        std::array<void*, kMatrices> at{};
        at[filters()] = moved(data[kW], p_.type(), piece.filters_at);
        at[kRight] = moved(slid, padded_.layout().type, piece.slid_at);
        at[other()] = moved(data[other_], p_.type(), n * p_[other_].strides[0] + piece.other_at);
        at[kAddend] = p_.has(kBias) ? data[kBias] : nullptr;
        piece.product.run(at, scaling, workspace + padded_bytes_);
      }
    }
  }

  int64_t workspace() const override { return padded_bytes_ + product_bytes_; }
  void describe(Summary& summary) const override { Summary::add(summary.engines, "cpu (gemm)"); }

 private:
  const ConvParams& conv() const { return conv_of(p_); }

  struct Piece {
    PreparedProduct product;
    int64_t filters_at, slid_at, other_at;
  };

  // The tensor that the window slides over is always the right matrix.
  Matrix filters() const { return p_.pass == Pass::dw ? kResult : kLeft; }
  Matrix other() const { return p_.pass == Pass::dw ? kLeft : kResult; }

  Mode mode(int64_t extent, int64_t in_filters, int64_t in_slid, int64_t in_other,
            int64_t in_bias = 0) const {
    Mode made{extent, {}};
    made.strides[filters()] = in_filters;
    made.strides[kRight] = in_slid;
    made.strides[other()] = in_other;
    made.strides[kAddend] = in_bias;
    return made;
  }

  std::vector<Piece> prepare(const Phases& phases, int64_t samples) {
    std::vector<Piece> pieces;
    for (const Phase& d : phases[0]) {
      for (const Phase& h : phases[1]) {
        for (const Phase& w : phases[2]) {
          pieces.push_back(piece({d, h, w}, samples));
          product_bytes_ = std::max(product_bytes_, pieces.back().product.workspace());
        }
      }
    }
    return pieces;
  }

  Piece piece(const std::array<Phase, kMaxSpatial>& phases, int64_t samples) const {
    const Extents &f = p_[kW].strides, &s = padded_.layout().strides, &o = p_[other_].strides;
    const int64_t read = p_[slid_].dims[1] / conv().groups,
                  made = p_[other_].dims[1] / conv().groups;
    const int64_t bias = p_[kBias].strides[1];
    const bool dx = p_.pass == Pass::dx;
    const Modes channels{mode(made, f[dx ? 1 : 0], 0, o[1], bias)};
    Modes cells{mode(samples, 0, s[0], o[0])}, taps{mode(read, f[dx ? 0 : 1], s[1], 0)};
    int64_t filters_at = 0, slid_at = 0, other_at = 0;
    for (int i = 0; i < kMaxSpatial; ++i) {
      const Phase& a = phases[i];
      const int64_t tap_step = conv().flip ? -a.tap_step : a.tap_step;
      cells[1 + i] =
          mode(a.cells, 0, scaled(a.cells, a.advance, s[2 + i]), scaled(a.cells, a.step, o[2 + i]));
      taps[1 + i] =
          mode(a.taps, scaled(a.taps, tap_step, f[2 + i]), scaled(a.taps, a.reach, s[2 + i]), 0);
      filters_at += (conv().flip ? conv().size[i] - 1 - a.first_tap : a.first_tap) * f[2 + i];
      slid_at += a.start * s[2 + i];
      other_at += a.first * o[2 + i];
    }
    const bool dw = p_.pass == Pass::dw;
    Product product{mode(conv().groups, p_[kY].dims[1] / conv().groups * f[0], read * s[1],
                         made * o[1], made * bias),
                    channels,
                    dw ? taps : cells,
                    dw ? cells : taps,
                    {p_.type(), padded_.layout().type, p_.type(), p_[kBias].type},

                    p_.relu};
    return {{cpu_, product, p_.workspace_limit() - padded_bytes_}, filters_at, slid_at, other_at};
  }

  Cpu& cpu_;
  const Problem p_;
  const Slot slid_, other_;
  const Padded padded_;
  int64_t round_;  // samples
  int64_t padded_bytes_ = 0, product_bytes_ = 0;
  std::vector<Piece> full_, last_;
};

}  // namespace

StepPtr make_gemm_conv(Cpu& cpu, const Problem& p) {
  return std::make_shared<GemmConv>(cpu, p, phases_of(p));
}

}  // namespace dnnshim::impl::host
