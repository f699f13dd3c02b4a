// The spatial transformer. A grid is N x 2 x H x W: the place across, and then down, that each
// output is taken from, from -1 to 1.
#include "core/line_reader.h"
#include "core/line_writer.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

// A normalised problem has further axes of extent 1, and its line must be one that can be run.
void check_plane(const Layout& tensor, const char* name, const char* form) {
  if (tensor.rank == 4 || (tensor.rank == 5 && tensor.dims[2] == 1)) return;
  reject(name, " has shape ", shape_text(tensor), "; it must be ", form);
}

void check_grid(const Layout& grid, const char* name, int64_t batch) {
  const std::string form = cat(batch, "x2xHxW, with the two coordinates as its channels");
  check_plane(grid, name, form.c_str());
  if (grid.dims[0] != batch || grid.dims[1] != 2)
    reject(name, " has shape ", shape_text(grid), "; it must be ", form);
}

double plane_cells(const Layout& tensor) {
  return static_cast<double>(tensor.dims[tensor.rank - 2]) *
         static_cast<double>(tensor.dims[tensor.rank - 1]);
}

class OnGrid : public Definition {
 public:
  using Definition::Definition;

  Parameters parameters() const override { return GridParams(); }
  bool keeps_shape() const override { return false; }

 protected:
  ~OnGrid() = default;
};

// x is the N x 2 x 3 matrices.
constexpr Role kFromMatrices[] = {kInput, {Operand::y, kY, Use::result, Kind::grid}};
constexpr Role kToMatrices[] = {{Operand::dy, kY, Use::read, Kind::grid}, kInputGradient};
constexpr Signature kGridPasses[] = {{Pass::fwd, kFromMatrices}, {Pass::dx, kToMatrices}};

class AffineGrid final : public OnGrid {
 public:
  constexpr AffineGrid() : OnGrid("affinegrid", 3, kGridPasses) {}

  void read_keys(LineReader& line, Problem& p) const override {
    p[kY] = line.grid("out", "4x2x8x8", p.type());
    grid_of(p).align_corners = line.flag("corners");
    grid_of(p).unit_at_start = line.choice("unit", {"centre", "start"}) == 1;
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    line.add("out", shape_text(p[kY]));
    line.add_if(grid_of(p).align_corners, "corners=1");
    line.add_if(grid_of(p).unit_at_start, "unit=start");
  }

  Extents output_dims(const Problem& p) const override {
    if (!p.has(kY)) reject("the height and width of a grid are the caller's choice");
    return p[kY].dims;
  }
  void check_tensors(const Problem& p) const override {
    const Layout& x = p.input();
    if (x.dims[1] != 2 || x.dims[x.rank - 1] != 3 || x.count() != x.dims[0] * 6)
      reject(operand_name(p, p.input_slot()), " has shape ", shape_text(x), "; it must be Nx2x3");
    check_grid(p[kY], operand_name(p, kY), x.dims[0]);
  }

  AxisUses axes(const Problem& p) const override {
    AxisUses uses = all(p.pass == Pass::dx ? AxisUse::weighted : AxisUse::own);
    uses[0] = AxisUse::free;
    uses[1] = AxisUse::own;
    return uses;
  }
  double terms(const Problem& p) const override {
    return p.pass == Pass::dx ? plane_cells(p[kY]) : 3;
  }
  bool sums(const Problem& /*problem*/) const override { return true; }
};

constexpr Role kGrid{Operand::w, kW, Use::read, Kind::grid};
constexpr Role kSampling[] = {kInput, kGrid, kOutput};
constexpr Role kDataGradient[] = {kOutputGradient, kGrid, kInputGradient};
constexpr Role kGridGradient[] = {
    kInput, kGrid, kOutputGradient, {Operand::dw, kDz, Use::result, Kind::grid}};
constexpr Signature kSamplePasses[] = {
    {Pass::fwd, kSampling}, {Pass::dx, kDataGradient}, {Pass::dw, kGridGradient}};

// Bilinear, with zeros outside x.
class GridSample final : public OnGrid {
 public:
  constexpr GridSample() : OnGrid("gridsample", 4, kSamplePasses) {}

  void read_keys(LineReader& line, Problem& p) const override {
    p[kDz] = p[kW] = line.grid("w", "4x2x8x8", p.type());
    grid_of(p).align_corners = line.flag("corners");
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    line.add("w", shape_text(p[kW]));
    line.add_if(grid_of(p).align_corners, "corners=1");
  }

  void check_parameters(const Problem& p) const override {
    const Layout& x = p.input();
    check_plane(x, "x", "NxCxHxW");
    check_size(p[kW], "w");
    check_grid(p[kW], "w", x.dims[0]);
    if (p[kW].rank != x.rank) reject("w has rank ", p[kW].rank, ", but x has rank ", x.rank);
  }
  Extents output_dims(const Problem& p) const override {
    Extents dims = p[kW].dims;
    dims[1] = p.input().dims[1];
    return dims;
  }
  void check_tensors(const Problem& p) const override {
    if (p.has(kDz) && (p[kDz].rank != p[kW].rank || p[kDz].dims != p[kW].dims))
      reject("dw has shape ", shape_text(p[kDz]), ", but w has ", shape_text(p[kW]));
  }

  AxisUses axes(const Problem& /*problem*/) const override {
    AxisUses uses = all(AxisUse::own);
    uses[0] = AxisUse::free;
    return uses;
  }
  double terms(const Problem& p) const override {
    return p.pass == Pass::dx ? plane_cells(p[kY])
                              : 4 * (p.pass == Pass::dw ? static_cast<double>(p[kY].dims[1]) : 1);
  }
  bool sums(const Problem& /*problem*/) const override { return true; }
};

// The sampler's data gradient, added to dx from each element of dy in turn.
constexpr Signature kScatterPasses[] = {{Pass::dx, kDataGradient}};

class Scatter final : public OnGrid {
 public:
  constexpr Scatter() : OnGrid("scatter", 4, kScatterPasses) {}

  AxisUses axes(const Problem& /*problem*/) const override {
    return {AxisUse::free, AxisUse::own, AxisUse::whole, AxisUse::whole, AxisUse::whole};
  }
  double terms(const Problem& /*problem*/) const override { return 4; }
};

constexpr AffineGrid kAffineGrid;
constexpr GridSample kGridSample;
constexpr Scatter kScatter;

}  // namespace

const Definition* const defs::affinegrid = &kAffineGrid;
const Definition* const defs::gridsample = &kGridSample;
const Definition* const defs::scatter = &kScatter;

}  // namespace dnnshim::impl
