#include "core/problem_line.h"
#include "core/validate.h"
#include "tool/harness.h"
#include "tool/parallel.h"

namespace dnnshim::tool {

using namespace impl;

void add_direct_batchnorm(DirectCalls& d);

namespace {

Layout channel_layout(const Problem& p) { return per_channel_layout(p, p.role(kScale)); }

class BatchNormFormula final : public Formula {
 public:
  BatchNormFormula(const Problem& p, const Inputs& inputs)
      : Formula(p, inputs), channel_index_(channel_layout(p)) {
    std::vector<Cell> cells;
    each_cell(extents_of(channel_layout(p)), [&](const Cell& cell) { cells.push_back(cell); });
    channels_.resize(cells.size());
    parallel_for(cells.size(), p[kX].count(), [&](size_t i) { channels_[i] = channel(cells[i]); });
  }

  Expected operator()(int slot, const Cell& at) const override {
    const Channel& c = channels_[channel_index_(at)];
    const auto statistic = [&](double value, double size) {
      return Expected{value, size, c.growth};
    };
    const auto running = [&](double value, double size) {
      const double old = in_[slot](at);
      if (c.count == 0) return exactly(old);
      return statistic((1 - p_.momentum) * old + p_.momentum * value, std::abs(old) + size);
    };
    const double unbiased = c.count > 1 ? c.variance * c.count / (c.count - 1) : c.variance;
    switch (slot) {
      case kMean: return statistic(c.mean, std::abs(c.mean) + std::sqrt(c.variance));
      case kVar: return statistic(c.variance, c.variance + p_.eps);
      case kInvStd: return statistic(c.invstd, c.invstd);
      case kRunningMean: return running(c.mean, std::abs(c.mean) + std::sqrt(c.variance));
      case kRunningVar: return running(unbiased, unbiased + p_.eps);
      case kDShift: return c.dshift;
      case kDScale: return c.dscale;
      default: break;
    }
    const double scale = in_[kScale].at_or(at, 1), shift = in_[kShift].at_or(at, 0);
    const double normal = (in_[kX](at) - c.mean) * c.invstd;
    const double spread = std::abs(normal) + 1;
    if (slot == kY)
      return statistic(scale * normal + shift, std::abs(scale) * spread + std::abs(shift));
    const double dy = in_[kY](at);
    if (batchnorm_of(p_).frozen) return exactly(scale * c.invstd * dy);
    return statistic(
        scale * c.invstd * (dy - (c.dshift.value + normal * c.dscale.value) / c.count),
        std::abs(scale) * c.invstd * (std::abs(dy) + spread * c.dscale.size / c.count));
  }

 private:
  struct Channel {
    double count, mean, variance, invstd, growth;
    Expected dshift, dscale;
  };

  Channel channel(const Cell& at) const {
    const Input &x = in_[kX], &dy = in_[kY];
    if (p_.pass == Pass::infer) {
      return {1, in_[kMean](at), 0, 1 / std::sqrt(in_[kVar](at) + p_.eps), 1, {}, {}};
    }
    Cell members = extents_of(p_[kX]);
    for (int a = 1; a < (batchnorm_of(p_).per_activation ? kMaxRank : 2); ++a) members[a] = 1;
    const auto each_member = [&](const auto& visit) {
      each_cell(members, [&](const Cell& m) {
        visit(Cell{m[0], at[1], at[2] + m[2], at[3] + m[3], at[4] + m[4]});
      });
    };
    Channel c{
        static_cast<double>(members[0] * members[2] * members[3] * members[4]), 0, 0, 0, 1, {}, {}};
    if (c.count == 0) return c;
    double total = 0, squares = 0;
    each_member([&](const Cell& i) { total += x(i); });
    c.mean = total / c.count;
    each_member([&](const Cell& i) { squares += (x(i) - c.mean) * (x(i) - c.mean); });
    c.variance = squares / c.count;
    c.invstd = 1 / std::sqrt(c.variance + p_.eps);
    // Data far from zero for its spread magnifies every rounding error.
    c.growth = std::sqrt(std::min(c.count, 1e6)) * (1 + c.mean * c.mean * c.invstd * c.invstd);
    if (p_.pass == Pass::train) return c;

    const double given = in_[kMean].at_or(at, c.mean);
    if (!batchnorm_of(p_).batch_centre) c.mean = given;
    c.invstd = in_[kInvStd].at_or(at, c.invstd);
    if (batchnorm_of(p_).frozen) c.invstd = 1 / std::sqrt(in_[kVar](at) + p_.eps);
    Sum dshift, dscale;
    each_member([&](const Cell& i) {
      dshift.add(dy(i));
      dscale.add(dy(i) * (x(i) - given) * c.invstd);
    });
    c.dshift = dshift.done();
    c.dscale = {dscale.total, dscale.done().size + c.dshift.size, c.growth};
    return c;
  }

  Placement channel_index_;
  std::vector<Channel> channels_;
};

class BatchNormHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<BatchNormFormula>(p, inputs);
  }
  void check_feasible(const Problem& p) const override {
    constexpr int64_t kMostCells = 100000000000, kMostChannels = 1 << 24;
    if (p[kX].count() <= kMostCells && channel_layout(p).count() <= kMostChannels) return;
    reject("'", problem_line(p), "' is too large for the reference, which takes at most ",
           kMostCells, " elements in ", kMostChannels, " batch norm channels");
  }

  int per_channel_rank(const Problem& p) const override {
    return batchnorm_of(p).per_activation ? p[kX].rank : 2;
  }

  // There is little to do on data that is already centred.
  double centre(int slot) const override { return slot == kX ? 0.5 : 0; }
  bool is_exact_on_integers() const override { return false; }

  std::vector<const char*> built_in_lines() const override { return {"x=4x8x6x7"}; }
  Odds odds() const override { return {16, 10}; }

  void draw(RandomLine& line) const override {
    line.add_input(line.channels());
    line.maybe(0.3, "eps", line.pick({"1e-3", "1e-6", "0.5"}));
    line.maybe(0.2, "mode", "activation");
    const Pass pass = line.add_pass();
    if (pass == Pass::bwd) {
      line.maybe(0.6, "with", line.pick({"mean,invstd", "mean,invstd", "mean,var frozen=1"}));
      line.maybe(0.2, "without", line.pick({"scale", "dscale", "scale,dscale,dshift"}));
      line.maybe(0.3, "pbeta", line.pick({"0", "1"}));
    } else if (pass == Pass::train) {
      line.maybe(0.6, "with",
                 line.pick({"running_mean,running_var", "invstd,running_mean,running_var", "invstd",
                            "running_var"}));
      line.maybe(0.6, "without", line.pick({"var", "var", "mean,var", "scale,shift", "mean"}));
      line.maybe(0.3, "momentum", line.pick({"0", "0.25", "1"}));
    } else {
      line.maybe(0.2, "without", line.pick({"scale", "shift", "scale,shift"}));
    }
  }

  void draw_layer(RandomLayer& layer) const override {
    layer.add_input(layer.channels());
    layer.add("pass", layer.pick({"infer", "train", "bwd"}));
  }

  // The statistics take a pass of their own.
  int passes_over_data(const Problem& p) const override { return p.pass == Pass::infer ? 1 : 2; }
  void add_direct(DirectCalls& calls) const override {
    if (!batchnorm_of(calls.p).frozen) add_direct_batchnorm(calls);
  }
};

}  // namespace

const Harness& ops::batchnorm() {
  static const BatchNormHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
