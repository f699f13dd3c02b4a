// Pooling over regions of interest. A row of w is one region: the number of its sample, then the
// column and row of its first cell, and those of its last.
#include "core/line_reader.h"
#include "core/line_writer.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr int64_t kRegionValues = 5;

constexpr Role kRegions{Operand::w,          kW, Use::read, Kind::shaped, Need::required,
                        Typing::same_or_wide};
constexpr Role kForward[] = {kInput, kRegions, kOutput};
constexpr Role kGradient[] = {kInput, kRegions, kOutputGradient, kInputGradient};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kGradient}};

class RoiPool : public Definition {
 public:
  using Definition::Definition;

  Parameters parameters() const override { return RoiParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    p[kY] = line.shape("out", "4x3x7x7", p.type());
    const int rank = p[kX].rank == kMaxRank ? kMaxRank : 2;  // as normalising leaves it
    p[kW] = packed(p.type(), rank, {p[kY].dims[0], kRegionValues, 1, 1, 1}, Format::channels_first);
    roi_of(p) = {line.real("scale", 1), line.choice("fn", {"max", "mean"}) == 1};
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    line.add("out", shape_text(p[kY]));
    line.add("scale", cat(roi_of(p).scale), "1");
    line.add_if(roi_of(p).average, "fn=mean");
  }

  void check_parameters(const Problem& p) const override {
    const Layout &x = p[kX], &w = p[kW];
    if (x.rank == kMaxRank && x.dims[2] != 1)
      reject("x has shape ", shape_text(x), "; it must be NxCxHxW");
    check_size(w, "w");
    if (w.rank < 2 || w.dims[1] != kRegionValues || w.count() != w.dims[0] * kRegionValues)
      reject("w has shape ", shape_text(w), "; it must be Kx5, with a row for each region");
    if (!std::isfinite(roi_of(p).scale))
      reject("the scale is ", roi_of(p).scale, "; it must be finite");
  }
  bool keeps_shape() const override { return false; }
  Extents output_dims(const Problem& p) const override {
    if (!p.has(kY)) reject("the height and width of a region's result are the caller's choice");
    Extents dims = p[kY].dims;
    dims[0] = p[kW].dims[0];
    dims[1] = p[kX].dims[1];
    if (p[kX].rank == kMaxRank) dims[2] = 1;
    return dims;
  }

  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::own); }
  double terms(const Problem& p) const override {
    const auto per_channel = [&](Slot slot, int64_t parts) {
      return static_cast<double>(p[slot].count()) /
             static_cast<double>(std::max<int64_t>(p[slot].dims[1] * parts, 1));
    };
    return p.pass == Pass::fwd ? per_channel(kX, p[kX].dims[0]) : per_channel(kY, 1);
  }
  bool sums(const Problem& p) const override { return p.pass == Pass::dx; }

 protected:
  ~RoiPool() = default;
};

class Gathering final : public RoiPool {
 public:
  constexpr Gathering() : RoiPool("roipool", 4, kPasses) {}
};

// The gradient, added to dx from each element of dy in turn.
constexpr Signature kSpreadPasses[] = {{Pass::dx, kGradient}};

class Spread final : public RoiPool {
 public:
  constexpr Spread() : RoiPool("spread", 4, kSpreadPasses) {}

  AxisUses axes(const Problem& /*problem*/) const override {
    return {AxisUse::whole, AxisUse::own, AxisUse::whole, AxisUse::whole, AxisUse::whole};
  }
};

constexpr Gathering kRoiPool;
constexpr Spread kSpread;

}  // namespace

const Definition* const defs::roipool = &kRoiPool;
const Definition* const defs::spread = &kSpread;

}  // namespace dnnshim::impl
