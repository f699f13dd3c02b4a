// Local response and divisive normalisation.
#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class LrnFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    const Input& x = in_[kX];
    const double growth = std::sqrt(p_.op->terms(p_));
    if (slot == kY) return {x(at) * gain(at), std::abs(x(at) * gain(at)), growth};
    // How y at one cell changes with a member of its window, or against its mean.
    Sum sum;
    const auto add_pull = [&](const Cell& centre, const Cell& member, double sign) {
      sum.add(sign * in_[kY](centre) * x(centre) * -own_.power *
              std::pow(base(centre), -own_.power - 1) * own_.scale / cells() * 2 *
              (x(member) - in_[kZ].at_or(centre, 0)));
    };
    if (slot == kDz) {
      in_window(at, false, [&](const Cell& member) { add_pull(at, member, -1); });
    } else {
      sum.add(in_[kY](at) * gain(at));
      in_window(at, true, [&](const Cell& centre) { add_pull(centre, at, 1); });
    }
    // A distance from the mean may be the difference of larger terms.
    const double beside = p_.has(kZ) ? std::abs(own_.scale) : 0;
    return {sum.total, sum.done().size + beside, growth};
  }

 private:
  double cells() const {
    double count = 1;
    for (const int64_t size : own_.size) count *= static_cast<double>(size);
    return count;
  }

  template <class Visit>
  void in_window(const Cell& centre, bool mirrored, const Visit& visit) const {
    const Cell extents = extents_of(p_[kY]);
    Cell first{}, counts{};
    for (int a = 0; a < kMaxRank; ++a) {
      const int64_t start =
          centre[a] - (own_.flip != mirrored ? own_.size[a] - 1 : own_.size[a]) / 2;
      first[a] = std::max<int64_t>(start, 0);
      counts[a] = std::min(start + own_.size[a], extents[a]) - first[a];
    }
    each_cell(counts, [&](Cell cell) {
      for (int a = 0; a < kMaxRank; ++a) cell[a] += first[a];
      visit(cell);
    });
  }

  double base(const Cell& centre) const {
    double squares = 0;
    in_window(centre, false, [&](const Cell& i) {
      squares += std::pow(in_[kX](i) - in_[kZ].at_or(centre, 0), 2);
    });
    return own_.k + own_.scale * squares / cells();
  }
  double gain(const Cell& centre) const { return std::pow(base(centre), -own_.power); }

  const LrnParams& own_ = lrn_of(p_);
};

class LrnHarness final : public Harness {
 public:
  explicit LrnHarness(bool spatial) : spatial_(spatial) {}

  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<LrnFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }

  std::vector<const char*> built_in_lines() const override {
    return {"x=2x8x5x5 window=3 scale=0.5"};
  }
  Odds odds() const override { return {2, spatial_ ? 0 : 1}; }
  void draw(RandomLine& line) const override {
    line.add_input(line.channels());
    line.add("window", spatial_ && line.random.chance(0.3) ? line.per_axis(1, 3)
                                                           : cat(line.random.between(1, 5)));
    line.add("scale", line.pick({"0.5", "2", "1e-4"}));
    line.maybe(0.5, "power", line.pick({"0.5", "1.25"}));
    line.maybe(0.5, "k", "2");
    line.maybe(0.5, "flip", 1);
    const bool forward = line.add_pass() == Pass::fwd;
    if (spatial_) line.maybe(0.6, "with", forward || line.random.chance(0.2) ? "z" : "z,dz");
  }
  void draw_layer(RandomLayer& layer) const override {
    layer.add_input(layer.channels());
    layer.add("window", "5 scale=0.5");
    layer.add("pass", layer.pick({"fwd", "dx"}));
  }

  void add_direct(DirectCalls& d) const override { d.add_classic(); }

 private:
  bool spatial_;
};

}  // namespace

const Harness& ops::lrn() {
  static const LrnHarness harness(false);
  return harness;
}

const Harness& ops::divnorm() {
  static const LrnHarness harness(true);
  return harness;
}

}  // namespace dnnshim::tool
