// Convolution, and its transpose.
#include "ops/selection.h"
#include "runtime/cudnn_convolution.h"
#include "tool/ops/window.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

// A deconv is a convolution that has y on the input's side.
class ConvFormula final : public WindowFormula {
 public:
  ConvFormula(const Problem& p, const Inputs& inputs, Slot input, Slot output)
      : WindowFormula(p, inputs, input, output),
        conv_(conv_of(p)),
        input_slot_(input),
        output_slot_(output) {}

  Expected operator()(int slot, const Cell& at) const override {
    const Input &x = in_[input_slot_], &w = in_[kW], &y = in_[output_slot_];
    const int64_t inputs = input_[1] / conv_.groups, filters = output_[1] / conv_.groups;
    Sum sum;
    if (slot == output_slot_) {
      each_cell({1, inputs, taps_[2], taps_[3], taps_[4]}, [&](const Cell& tap) {
        Cell i{at[0], at[1] / filters * inputs + tap[1]};
        if (input_of(at, tap, i)) sum.add(x(i) * w(weight(at[1], tap)));
      });
    } else if (slot == input_slot_) {
      each_cell({filters, 1, taps_[2], taps_[3], taps_[4]}, [&](Cell tap) {
        Cell o{at[0], at[1] / inputs * filters + tap[0]};
        tap[1] = at[1] % inputs;
        if (output_of(at, tap, o)) sum.add(y(o) * w(weight(o[1], tap)));
      });
    } else {
      const Cell tap = weight(at[0], at);
      const int64_t channel = at[0] / filters * inputs + at[1];
      each_cell({output_[0], 1, output_[2], output_[3], output_[4]}, [&](Cell o) {
        Cell i{o[0], channel};
        o[1] = at[0];
        if (input_of(o, tap, i)) sum.add(x(i) * y(o));
      });
    }
    return sum.done();
  }

 private:
  // tap[1] is the channel within the group. Flipping twice undoes it, so this also maps back.
  Cell weight(int64_t filter, const Cell& tap) const {
    Cell cell = tap;
    cell[0] = filter;
    for (int a = 2; a < kMaxRank && conv_.flip; ++a) cell[a] = taps_[a] - 1 - tap[a];
    return cell;
  }

  const ConvParams& conv_;
  Slot input_slot_, output_slot_;
};

class ConvHarness final : public Harness {
 public:
  explicit ConvHarness(bool transposed) : transposed_(transposed) {}

  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<ConvFormula>(p, inputs, transposed_ ? kY : kX, transposed_ ? kX : kY);
  }
  // A term is the product of two inputs.
  double density(const Problem& /*problem*/, int /*slot*/, double of_terms) const override {
    return std::sqrt(of_terms);
  }

  std::vector<const char*> built_in_lines() const override {
    if (transposed_) return {"x=2x4x9 w=4x3x3 stride=2 pad=1 outpad=1"};
    return {"x=2x8x9x9 w=16x8x3x3 pad=1",
            "x=2x6x10x7 w=4x3x3x2 groups=2 stride=2x1 dilation=1x2 pad=0:1x2:0",
            "x=2x8x9x9 w=8x8x3x3 pad=same bias=1 act=relu pass=fwd",
            "x=1x4x5x6x7 w=8x4x3x3x2 alpha=0.5 beta=2"};
  }
  Odds odds() const override { return transposed_ ? Odds{10, 7} : Odds{40, 65}; }

  void draw(RandomLine& line) const override {
    const int64_t groups = line.random.chance(0.3) ? line.random.between(2, 4) : 1;
    const int64_t inputs = groups > 1 && line.random.chance(0.4) ? 1 : line.channels();
    const int64_t outputs = line.channels();
    line.add_input(inputs * groups);
    add_filter(line, groups, inputs, outputs, line.per_axis(1, line.axes == 3 ? 3 : 4));
    line.add_steps(3);
    if (transposed_) line.maybe(0.3, "outpad", line.per_axis(0, 1));
    line.maybe(0.2, "flip", 1);
    line.maybe(0.1, "math", "tf32");
    const Pass pass = line.add_pass();
    if (pass == Pass::dw) line.maybe(0.15, "dw.type", "f32");
    if (pass != Pass::fwd) return;
    line.maybe(0.3, "bias", 1);
    line.maybe(0.15, "residual", 1);
  }

  void draw_layer(RandomLayer& layer) const override {
    const double kind = layer.random.unit();
    const int64_t groups = kind < 0.15   ? layer.channels()
                           : kind < 0.25 ? layer.pick({2, 4, 32})
                                         : 1;
    const auto per_group = [&] {
      return kind < 0.15 ? 1 : groups > 1 ? layer.pick({4, 8, 16}) : layer.channels();
    };
    const int64_t inputs = kind > 0.88 ? layer.pick({1, 3, 3, 4}) : per_group();
    const int64_t outputs = per_group();
    const int64_t window =
        layer.axes == 1 ? layer.pick({1, 3, 5, 9, 31}) : layer.pick({1, 1, 2, 3, 3, 3, 3, 5, 7});
    const int64_t dilation = layer.pick({1, 1, 1, 1, 1, 1, 2, 4});
    layer.add_input(inputs * groups);
    add_filter(layer, groups, inputs, outputs, layer.cube(window));
    layer.add("dilation", dilation);
    layer.add("stride", layer.pick({1, 1, 1, 1, 2, 2, 4}));
    layer.maybe(0.8, "pad", layer.random.chance(0.2) ? "same" : cat(window / 2 * dilation));
    layer.maybe(0.4, "math", "tf32");
    layer.add("pass", layer.pick({"fwd", "fwd", "fwd bias=1 act=relu", "dx", "dx", "dw", "dw"}));
  }

  // Whatever cuDNN calls an algorithm, it may transform tiles.
  bool direct_may_transform() const override { return true; }
  bool direct_is_3d(const Problem& p) const override { return is_3d(p); }
  void add_direct(DirectCalls& d) const override {
    const Problem& p = d.p;
    if (!pads_equally(p) || p.has_wide_result()) return;
    const auto calls = std::make_shared<ClassicConvolution>(d.handle, p);
    for (const Algorithm* algorithm : calls->ranked(p.workspace_limit())) {
      int64_t bytes = 0;
      try {
        bytes = calls->workspace(*algorithm);
      } catch (const Error& error) {
        if (!is_refusal(error)) throw;
        continue;
      }
      if (bytes > p.workspace_limit() || (p.policy.deterministic && !algorithm->deterministic))
        continue;
      d.add(bytes, [&d, calls, algorithm, bytes](void* native, const Pointers& t, char* space) {
        if (d.p.has_residual())
          d.context.device().copy(t[d.p.result_slot()], t[kZ], d.p[kZ].bytes(), d.context.stream());
        calls->run(*algorithm, t, d.p.scaling, space, bytes, d.context.stream());
        d.epilogue(native, t);
      });
      if (!p.has(kBias) || !p.relu || p.pass != Pass::fwd) continue;
      d.add(bytes, [&d, calls, algorithm, bytes](void*, const Pointers& t, char* space) {
        calls->run_fused(*algorithm, t, d.p.scaling, d.bias, d.relu, space, bytes,
                         d.context.stream());
      });
    }
  }

 private:
  // The channels are those of one group.
  void add_filter(Dice& line, int64_t groups, int64_t inputs, int64_t outputs,
                  const std::string& window) const {
    if (transposed_) std::swap(inputs, outputs);
    line.add("w", cat(outputs * groups, "x", inputs, "x", window));
    line.add("groups", groups);
  }

  bool transposed_;
};

}  // namespace

const Harness& ops::conv() {
  static const ConvHarness harness(false);
  return harness;
}

const Harness& ops::deconv() {
  static const ConvHarness harness(true);
  return harness;
}

}  // namespace dnnshim::tool
