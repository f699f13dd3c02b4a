#include "runtime/cudnn_windows.h"
#include "tool/ops/window.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class PoolFormula final : public WindowFormula {
 public:
  PoolFormula(const Problem& p, const Inputs& inputs)
      : WindowFormula(p, inputs, p.input_slot(), kY) {}

  Expected operator()(int /*slot*/, const Cell& at) const override {
    if (p_.op == Op::maxpool && p_.pass == Pass::fwd) {
      return exactly(winner(at)[0] < 0 ? -HUGE_VAL : in_[kX](winner(at)));
    }
    Sum sum;
    const double cells = p_.pass == Pass::fwd ? divisor(at) : 0;
    each_cell(taps_, [&](const Cell& tap) {
      Cell other = at;
      if (p_.pass == Pass::fwd) {
        if (input_of(at, tap, other)) sum.add(in_[kX](other) / cells);
      } else if (output_of(at, tap, other)) {
        if (p_.op == Op::avgpool) sum.add(in_[kY](other) / divisor(other));
        if (p_.op == Op::maxpool && winner(other) == at) sum.add(in_[kY](other));
      }
    });
    return sum.done();
  }

 private:
  double divisor(const Cell& output) const {
    double cells = 0;
    each_cell(taps_, [&](const Cell& tap) {
      bool counted = true;
      for (int a = 2; a < kMaxRank; ++a) {
        const int64_t from_pad =
            output[a] * window_.stride[a - 2] + tap[a] * window_.dilation[a - 2];
        counted =
            counted && from_pad < window_.pad_before[a - 2] + input_[a] + window_.pad_after[a - 2];
      }
      Cell i{};
      if (pool_of(p_).count_pad ? counted : input_of(output, tap, i)) cells += 1;
    });
    return cells;
  }

  // The first maximum of a window; -1 for the sample if the window is all padding.
  Cell winner(const Cell& output) const {
    Cell best{-1};
    each_cell(taps_, [&](const Cell& tap) {
      Cell i = output;
      if (input_of(output, tap, i) && (best[0] < 0 || in_[kX](i) > in_[kX](best))) best = i;
    });
    return best;
  }
};

class PoolHarness final : public Harness {
 public:
  explicit PoolHarness(bool average) : average_(average) {}

  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<PoolFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return !average_; }
  // Only a gradient adds up what it reads, and it reads x only to compare.
  double density(const Problem& /*problem*/, int slot, double of_terms) const override {
    return slot == kX ? 1 : of_terms;
  }

  std::vector<const char*> built_in_lines() const override {
    return {average_ ? "x=2x8x8x9 window=3 stride=2 pad=1 ceil=1 padcount=1"
                     : "x=2x8x9x9 window=3 stride=2"};
  }
  Odds odds() const override { return {12, 7}; }

  void draw(RandomLine& line) const override {
    line.add_input(line.channels());
    line.add("window", line.per_axis(line.random.between(1, 2), 4));
    line.add_steps(line.random.between(1, 2));
    line.maybe(0.35, "ceil", 1);
    line.maybe(0.1, "out", line.per_axis(1, 5));
    line.maybe(0.4, average_ ? "padcount" : "nan", average_ ? "1" : "skip");
    line.add_pass();
  }

  void draw_layer(RandomLayer& layer) const override {
    const int window = layer.pick({2, 2, 3, 3, 5});
    layer.add_input(layer.channels());
    layer.add("window", window);
    layer.add("stride", layer.pick({1, 2, 2}));
    layer.maybe(0.5, "pad", (window - 1) / 2);
    layer.add("pass", layer.pick({"fwd", "dx"}));
  }

  bool direct_is_3d(const Problem& p) const override { return is_3d(p); }
  void add_direct(DirectCalls& d) const override {
    const Problem& p = d.p;
    if (pool_of(p).dilation != Axes{1, 1, 1} || !pads_equally(p)) return;
    const int average = pool_of(p).count_pad ? dnn::POOLING_AVERAGE_COUNT_INCLUDE_PADDING
                                             : dnn::POOLING_AVERAGE_COUNT_EXCLUDE_PADDING;
    void* const pooling = d.keep(make_pooling(d.cudnn, p, average_ ? average : dnn::POOLING_MAX));
    const auto forward = [&d, pooling](void* native, const Pointers& t, char*) {
      d.cudnn.call(d.cudnn.PoolingForward, native, pooling, d.factors.alpha.get(), d.x, t[kX],
                   d.factors.beta.get(), d.y, t[kY]);
    };
    if (p.pass == Pass::fwd) return d.add(0, forward);
    // A caller still has y from the forward pass.
    Pointers first = d.data;
    first[kY] = d.allocate(p[kY].bytes());
    if (p.has(kX)) forward(d.native(), first, nullptr);
    d.add(0, [&d, pooling, y = first[kY]](void* native, const Pointers& t, char*) {
      d.cudnn.call(d.cudnn.PoolingBackward, native, pooling, d.factors.alpha.get(), d.y, y, d.y,
                   t[kY], d.x, t[d.p.input_slot()], d.factors.beta.get(), d.x, t[kDx]);
    });
  }

 private:
  bool average_;
};

}  // namespace

const Harness& ops::avgpool() {
  static const PoolHarness harness(true);
  return harness;
}

const Harness& ops::maxpool() {
  static const PoolHarness harness(false);
  return harness;
}

}  // namespace dnnshim::tool
