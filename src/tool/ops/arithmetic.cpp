// Elementwise arithmetic, and reductions.
#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

// Visits the cells of `wide` that `at`, in `narrow`, stands for.
template <class Visit>
void over_repeats(const Layout& wide, const Layout& narrow, const Cell& at, const Visit& visit) {
  Cell extents = extents_of(wide), first{};
  for (int a = 0; a < kMaxRank; ++a) {
    const bool repeats = extents_of(narrow)[a] != extents[a];
    extents[a] = repeats ? extents[a] : 1;
    first[a] = repeats ? 0 : at[a];
  }
  each_cell(extents, [&](const Cell& i) {
    visit(
        Cell{first[0] + i[0], first[1] + i[1], first[2] + i[2], first[3] + i[3], first[4] + i[4]});
  });
}

// Two shapes, of which the second has 1 on some axes.
std::pair<std::string, std::string> draw_shapes(RandomLine& line, double ones) {
  std::vector<std::string> whole, part;
  for (int64_t a = line.random.between(1, kMaxRank); a > 0; --a) {
    whole.push_back(cat(line.random.chance(0.01) ? 0 : line.random.between(1, a == 1 ? 12 : 4)));
    part.push_back(line.random.chance(ones) ? "1" : whole.back());
  }
  return {join(whole, "x"), join(part, "x")};
}

class ElementwiseFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    if (slot == kY) return {of(at).value, of(at).size};
    Sum sum;
    over_repeats(p_[kY], p_[kX], at,
                 [&](const Cell& i) { sum.add(in_[kY](i) * p_.own.x_gain * of(i).slope); });
    return sum.done();
  }

 private:
  struct Point {
    double value, slope, size;
  };

  Point of(const Cell& at) const {
    const double x = p_.own.x_gain * in_[kX](at), z = p_.own.z_gain * in_[kZ].at_or(at, 0),
                 both = std::abs(x) + std::abs(z);
    const double tie = x == z ? 0.5 : 0;
    switch (elementwise_of(p_).function) {
      case Arithmetic::add: return {x + z, 1, both};
      case Arithmetic::mul: return {x * z, z, std::abs(x * z)};
      case Arithmetic::min: return {std::min(x, z), x < z ? 1 : tie, both};
      case Arithmetic::max: return {std::max(x, z), x > z ? 1 : tie, both};
      case Arithmetic::sqrt: return {std::sqrt(x), 0.5 / std::sqrt(x), std::sqrt(x)};
      case Arithmetic::complement: break;
    }
    return {1 - x, -1, 1 + both};
  }
};

class ElementwiseHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<ElementwiseFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }

  std::vector<const char*> built_in_lines() const override {
    return {"x=3x8x5x5 z=1x8x1x1 fn=mul"};
  }
  Odds odds() const override { return {4, 0}; }
  void draw(RandomLine& line) const override {
    auto [x, z] = draw_shapes(line, line.pick({0.0, 0.5}));
    if (line.random.chance(0.3)) std::swap(x, z);
    line.add("x", x);
    const bool binary = line.random.chance(0.8);
    line.add("fn", binary ? line.pick({"add", "mul", "min", "max"}) : line.pick({"sqrt", "not"}));
    line.maybe(0.4, "xgain", line.pick({"0.5", "3"}));
    if (binary) line.add("z", z);
    if (binary) line.maybe(0.4, "zgain", line.pick({"-1", "0.3"}));
    line.add_pass();
  }

  void add_direct(DirectCalls& d) const override { d.add_classic(); }
};

class ReduceFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    const Row row = row_of(at);
    if (slot == kDz) return {row.best_number, 0};
    const double growth = multiplies() ? row.sum.terms : row.sum.done().growth;
    if (slot == kY) {
      const double value = value_of(row), size = f_ == Reducer::sum ? row.sum.done().size
                                                 : f_ == Reducer::mean
                                                     ? row.sum.done().size / row.sum.terms
                                                     : std::abs(value);
      // A product may be subnormal.
      return {value, size + (multiplies() ? 1e-30 : 0), growth};
    }
    const double value = in_[kY](at) * slope(row, at);
    return {value, std::abs(value) + (multiplies() ? 1e-30 : 0), growth};
  }

 private:
  struct Row {
    Sum sum;
    double magnitudes = 0, product = 1, others = 1, best = 0, best_number = 0;
    Cell best_cell{};
  };

  bool multiplies() const { return f_ == Reducer::prod || f_ == Reducer::prod_nonzero; }

  Row row_of(const Cell& at) const {
    Row row;
    over_repeats(p_.input(), p_[kY], at, [&](const Cell& i) {
      const double x = in_[kX].at_or(i, 0), key = f_ == Reducer::min    ? -x
                                                  : f_ == Reducer::amax ? std::abs(x)
                                                                        : x;
      if (row.sum.terms == 0 || key > row.best)
        std::tie(row.best, row.best_number, row.best_cell) = std::tuple(key, row.sum.terms, i);
      const double factor = x == 0 && f_ == Reducer::prod_nonzero ? 1 : x;
      row.product *= factor;
      row.others *= i == at ? 1 : factor;
      row.magnitudes += std::abs(x);
      row.sum.add(x);
    });
    return row;
  }

  double value_of(const Row& row) const {
    if (reduce_of(p_).picks()) return f_ == Reducer::min ? -row.best : row.best;
    if (multiplies()) return row.product;
    if (f_ == Reducer::norm1) return row.magnitudes;
    if (f_ == Reducer::norm2) return std::sqrt(row.sum.squares);
    return f_ == Reducer::mean ? row.sum.total / row.sum.terms : row.sum.total;
  }

  double slope(const Row& row, const Cell& at) const {
    const double x = in_[kX].at_or(at, 0), sign = x == 0 ? 0 : x / std::abs(x);
    if (reduce_of(p_).picks()) return at != row.best_cell ? 0 : f_ == Reducer::amax ? sign : 1;
    if (multiplies()) return x == 0 && f_ == Reducer::prod_nonzero ? 0 : row.others;
    if (f_ == Reducer::norm1) return sign;
    if (f_ == Reducer::norm2) return x == 0 ? 0 : x / value_of(row);
    return f_ == Reducer::mean ? 1 / row.sum.terms : 1;
  }

  Reducer f_ = reduce_of(p_).function;
};

class ReduceHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<ReduceFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }

  std::vector<const char*> built_in_lines() const override {
    return {"x=3x8x5x5 out=1x8x1x5 fn=norm2"};
  }
  Odds odds() const override { return {4, 0}; }
  void draw(RandomLine& line) const override {
    const auto [x, y] = draw_shapes(line, 0.5);
    line.add("x", x);
    line.add("out", y);
    const bool picks = line.random.chance(0.4);
    line.add("fn", picks ? line.pick({"min", "max", "amax"})
                         : line.pick({"sum", "prod", "mean", "norm1", "norm2", "prod_nonzero"}));
    if (line.add_pass() == Pass::dx) return line.maybe(0.2, "without", "x");
    if (picks) line.maybe(0.7, "with", line.pick({"indices", "indices indices.type=i32"}));
  }

  void add_direct(DirectCalls& d) const override { d.add_classic(); }
};

}  // namespace

const Harness& ops::elementwise() {
  static const ElementwiseHarness harness;
  return harness;
}

const Harness& ops::reduce() {
  static const ReduceHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
