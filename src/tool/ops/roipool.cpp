#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

class RoiFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    Sum sum;
    if (slot == kY) {
      const std::vector<Cell> cells = sources(at);
      for (const Cell& i : cells) sum.add(in_[kX](i) / static_cast<double>(cells.size()));
      return sum.done();
    }
    Cell extents = extents_of(p_[kY]);
    extents[1] = 1;
    each_cell(extents, [&](Cell o) {
      o[1] = at[1];
      const std::vector<Cell> cells = sources(o);
      if (std::find(cells.begin(), cells.end(), at) != cells.end())
        sum.add(in_[kY](o) / static_cast<double>(cells.size()));
    });
    return sum.done();
  }

 private:
  double rounded(double value) const {
    return p_[kW].type == Type::f64 ? value : static_cast<float>(value);
  }

  // Coordinate 0 goes across.
  bool covers(const Cell& output, const Cell& cell, int coordinate) const {
    const int axis = p_[kY].rank - 1 - coordinate;
    const auto end = [&](int64_t value) {
      return std::round(
          rounded(in_[kW]({output[0], value + coordinate}) * rounded(roi_of(p_).scale)));
    };
    const double size =
        rounded(std::max(end(3) - end(1) + 1, 1.0) / static_cast<double>(p_[kY].dims[axis]));
    const double place = static_cast<double>(cell[axis]) - end(1),
                 tile = static_cast<double>(output[axis]);
    return place + 1 > rounded(tile * size) && place < rounded((tile + 1) * size);
  }

  // The cells whose mean is the output.
  std::vector<Cell> sources(const Cell& output) const {
    std::vector<Cell> cells;
    Cell plane = extents_of(p_[kX]);
    const double sample = std::floor(in_[kW]({output[0], 0}));
    if (sample < 0 || sample >= static_cast<double>(plane[0])) return cells;
    plane[0] = plane[1] = 1;
    each_cell(plane, [&](Cell i) {
      i[0] = static_cast<int64_t>(sample);
      i[1] = output[1];
      if (covers(output, i, 0) && covers(output, i, 1)) cells.push_back(i);
    });
    if (roi_of(p_).average || cells.empty()) return cells;
    return {*std::max_element(cells.begin(), cells.end(), [&](const Cell& a, const Cell& b) {
      return in_[kX](a) < in_[kX](b);
    })};
  }
};

class RoiHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<RoiFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }
  // Regions lie in the first two samples, and within twice the scale.
  double centre(int slot) const override { return slot == kW ? 1 : 0; }

  std::vector<const char*> built_in_lines() const override {
    return {"x=2x3x7x9 out=6x3x2x3 scale=5"};
  }
  Odds odds() const override { return {1, 0}; }
  void draw(RandomLine& line) const override {
    const int64_t channels = line.channels();
    for (const auto& [tensor, most] : {std::pair{"x", 8}, {"out", 3}}) {
      const int64_t count = line.random.between(0, 4), height = line.random.between(1, most),
                    width = line.random.between(1, most);
      line.add(tensor, cat(count, "x", channels, "x", height, "x", width));
    }
    line.add("scale", line.random.between(2, 6));
    line.maybe(0.5, "fn", "mean");
    line.add_pass();
  }
};

}  // namespace

const Harness& ops::roipool() {
  static const RoiHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
