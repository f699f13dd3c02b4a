// The spatial transformer.
#include "engines/classic/classic.h"
#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

// A plane's axes are the last two.
int64_t& along(Cell& cell, const Layout& tensor, int coordinate) {
  return cell[tensor.rank - 1 - coordinate];
}
double length(const Layout& tensor, int coordinate) {
  return static_cast<double>(tensor.dims[tensor.rank - 1 - coordinate]);
}

// Visits the plane of `tensor` that has the sample and the channel of `at`.
template <class Visit>
void over_plane(const Layout& tensor, const Cell& at, const Visit& visit) {
  Cell extents = extents_of(tensor);
  extents[0] = extents[1] = 1;
  each_cell(extents, [&](const Cell& i) { visit(Cell{at[0], at[1], i[2], i[3], i[4]}); });
}

class AffineFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    Sum sum;
    const int last = p_.input().rank - 1;
    if (slot == kDx) {
      over_plane(p_[kY], at, [&](const Cell& cell) {
        sum.add(in_[kY](cell) * base(cell, static_cast<int>(at[last])));
      });
    } else {
      Cell entry{at[0], at[1]};
      for (; entry[last] < 3; ++entry[last])
        sum.add(in_[kX](entry) * base(at, static_cast<int>(entry[last])));
    }
    // A coordinate near 0 has the error of those near 1.
    return {sum.total, sum.done().size + 1, sum.done().growth};
  }

 private:
  double base(Cell cell, int column) const {
    if (column == 2) return 1;
    const double cells = length(p_[kY], column),
                 i = static_cast<double>(along(cell, p_[kY], column));
    if (cells == 1) return grid_of(p_).unit_at_start ? -1 : 0;
    return -1 + 2 * (grid_of(p_).align_corners ? i / (cells - 1) : (i + 0.5) / cells);
  }
};

class SampleFormula final : public Formula {
 public:
  using Formula::Formula;

  Expected operator()(int slot, const Cell& at) const override {
    Sum sum, reach;
    const auto add = [&](double value, double weight, double most) {
      sum.add(value * weight);
      reach.add(std::abs(value * most));
    };
    if (slot == kY) {
      corners(at, [&](const Cell& i, const Corner& c) {
        add(in_[kX](i), c.weight[0] * c.weight[1], 1);
      });
    } else if (slot == kDx) {
      over_plane(p_[kY], at, [&](const Cell& o) {
        corners(o, [&](const Cell& i, const Corner& c) {
          if (i == at) add(in_[kY](o), c.weight[0] * c.weight[1], 1);
        });
      });
    } else {
      const auto own = static_cast<size_t>(at[1]);
      for (Cell o{at[0], 0, at[2], at[3], at[4]}; o[1] < p_[kY].dims[1]; ++o[1]) {
        corners(o, [&](const Cell& i, const Corner& c) {
          add(in_[kX](i) * in_[kY](o), c.slope[own] * c.weight[1 - own], c.slope[own]);
        });
      }
    }
    // A weight has the rounding error of a place, which is as large as x.
    return {sum.total, reach.done().size,
            length(p_.input(), 0) + length(p_.input(), 1) + sum.done().growth};
  }

 private:
  struct Corner {
    std::array<double, 2> weight, slope;  // by coordinate
  };

  template <class Visit>
  void corners(const Cell& output, const Visit& visit) const {
    const Layout& x = p_.input();
    for (int corner = 0; corner < 4; ++corner) {
      Cell i = output;
      Corner c{};
      bool inside = true;
      for (int k = 0; k < 2; ++k) {
        const double cells = length(x, k), span = grid_of(p_).align_corners ? cells - 1 : cells;
        const double place =
            (in_[kW]({output[0], k, output[2], output[3], output[4]}) + 1) / 2 * span -
            (span - cells + 1) / 2;
        const int side = corner >> k & 1;
        const double cell = std::floor(place) + side;
        inside = inside && cell >= 0 && cell < cells;
        along(i, x, k) = static_cast<int64_t>(cell);
        c.weight[k] = 1 - std::abs(place - cell);
        c.slope[k] = (side - 0.5) * span;
      }
      if (inside) visit(i, c);
    }
  }
};

class AffineHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<AffineFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }

  std::vector<const char*> built_in_lines() const override {
    return {"x=3x2x3 out=3x2x5x6 corners=1"};
  }
  Odds odds() const override { return {1, 0}; }
  void draw(RandomLine& line) const override {
    const int64_t batch = line.random.between(0, 4), height = line.random.between(1, 9),
                  width = line.random.between(1, 9);
    line.add("x", cat(batch, "x2x3 out=", batch, "x2x", height, "x", width));
    line.maybe(0.6, "corners", 1);
    line.maybe(0.3, "unit", "start");
    line.add_pass();
  }

  void add_direct(DirectCalls& d) const override { d.add_classic(); }
};

class SampleHarness final : public Harness {
 public:
  std::unique_ptr<Formula> formula(const Problem& p, const Inputs& inputs) const override {
    return std::make_unique<SampleFormula>(p, inputs);
  }
  bool is_exact_on_integers() const override { return false; }
  // So that some places are outside x.
  double centre(int slot) const override { return slot == kW ? 0.25 : 0; }

  std::vector<const char*> built_in_lines() const override {
    return {"x=2x3x7x5 w=2x2x4x6 corners=1"};
  }
  Odds odds() const override { return {3, 0}; }
  void draw(RandomLine& line) const override {
    const int64_t batch = line.random.between(1, 3), channels = line.channels();
    for (const char* tensor : {"x", "w"}) {
      const int64_t height = line.random.between(line.random.chance(0.05) ? 0 : 1, 8),
                    width = line.random.between(1, 8);
      line.add(tensor, cat(batch, "x", *tensor == 'x' ? channels : 2, "x", height, "x", width));
    }
    line.maybe(0.6, "corners", 1);
    line.add_pass();
  }

  // cuDNN has one call for both gradients, which is the peer of each.
  void add_direct(DirectCalls& d) const override {
    if (d.p.pass == Pass::fwd) return d.add_classic();
    void* const transformer = d.keep(classic::make_transformer(d.handle, d.p));
    const int64_t bytes = std::max(d.p.input().bytes(), d.p[kW].bytes());
    d.add(0, [&d, transformer, spare = d.allocate(bytes), x = d.allocate(bytes)](
                 void* native, const Pointers& t, char*) {
      const auto given = [&](Slot slot, void* other) {
        return t[slot] != nullptr ? t[slot] : other;
      };
      const void *const alpha = d.factors.alpha.get(), *const beta = d.factors.beta.get();
      d.cudnn.call(d.cudnn.SpatialTfSamplerBackward, native, transformer, alpha, d.x, given(kX, x),
                   beta, d.x, given(kDx, spare), alpha, d.y, t[kY], t[kW], beta, given(kDz, spare));
    });
  }
};

}  // namespace

const Harness& ops::affinegrid() {
  static const AffineHarness harness;
  return harness;
}

const Harness& ops::gridsample() {
  static const SampleHarness harness;
  return harness;
}

}  // namespace dnnshim::tool
