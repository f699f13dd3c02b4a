#include "core/defs/softmax.h"

#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class SoftmaxFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    return slot == kY ? forward(at) : gradient(at);
  }

 private:
  template <class Visit>
  void along_axis(Cell i, const Visit& visit) const {
    const int64_t axis = softmax_of(p_).axis;
    for (i[axis] = 0; i[axis] < p_[kY].dims[axis]; ++i[axis]) visit(i);
  }

  Expected forward(const Cell& at) const {
    const Input& x = in_[kX];
    double most = -HUGE_VAL;
    along_axis(at, [&](const Cell& i) { most = std::max(most, x(i)); });
    Sum sum;
    along_axis(at, [&](const Cell& i) { sum.add(std::exp(x(i) - most)); });
    const double logarithm = x(at) - most - std::log(sum.total);
    if (p_.op == Op::logsoftmax) return {logarithm, 1 - logarithm, sum.done().growth};
    return {std::exp(logarithm), std::exp(logarithm), sum.done().growth};
  }

  Expected gradient(const Cell& at) const {
    const Input &y = in_[kX], &dy = in_[kY];
    const bool logarithmic = p_.op == Op::logsoftmax;
    Sum sum;
    along_axis(at, [&](const Cell& i) { sum.add(logarithmic ? dy(i) : dy(i) * y(i)); });
    const Expected all = sum.done();
    const double own = logarithmic ? dy(at) : dy(at) * y(at);
    const double share = logarithmic ? std::exp(y(at)) : y(at);
    return {own - share * all.value, std::abs(own) + std::abs(share) * all.size, all.growth};
  }
};

class SoftmaxHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<SoftmaxFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }

  std::vector<const char*> built_in_lines() const override { return {"x=3x8x5x40 axis=3"}; }
  Odds odds() const override { return {3, 2}; }
  void draw(RandomLine& line) const override {
    Harness::draw(line);
    line.maybe(0.7, "axis", line.random.between(-1, line.axes + 1));
  }
  void draw_layer(RandomLayer& layer) const override {
    layer.add_input(layer.channels());
    layer.add("axis", layer.pick({1, -1}));
    layer.add("pass", layer.pick({"fwd", "dx"}));
  }

  void add_direct(DirectCalls& d) const override {
    void* const all =
        d.keep(make_tensor(d.cudnn, d.p.type(),
                           native_shape(around_softmax_axis(d.p), Format::channels_first, false)));
    const int algorithm = d.p.op == Op::logsoftmax ? dnn::SOFTMAX_LOG : dnn::SOFTMAX_ACCURATE;
    d.add(0, [&d, all, algorithm](void* native, const Pointers& t, char*) {
      const Factors& s = d.factors;
      if (d.p.pass == Pass::fwd) {
        d.cudnn.call(d.cudnn.SoftmaxForward, native, algorithm, dnn::SOFTMAX_MODE_CHANNEL,
                     s.alpha.get(), all, t[kX], s.beta.get(), all, t[kY]);
      } else {
        d.cudnn.call(d.cudnn.SoftmaxBackward, native, algorithm, dnn::SOFTMAX_MODE_CHANNEL,
                     s.alpha.get(), all, t[kX], all, t[kY], s.beta.get(), all, t[kDx]);
      }
    });
  }
};

}  // namespace

const Harness& ops::softmax() {
  static const SoftmaxHarness harness;
  return harness;
}

const Harness& ops::logsoftmax() { return softmax(); }

}  // namespace dnnshim::tool
