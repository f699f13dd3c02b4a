// y = f(x_gain * x, z_gain * z), where an input repeats along its axes of extent 1.
#include "core/defs/named.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr const char* kNames[] = {"add", "mul", "min", "max", "sqrt", "not"};

constexpr Role kFirst{Operand::x, kX, Use::read, Kind::shaped};
constexpr Role kSecond{Operand::z, kZ, Use::read, Kind::shaped, Need::usual};
constexpr Role kResult{Operand::y, kY, Use::result, Kind::data, Need::required, Typing::any};
constexpr Role kForward[] = {kFirst, kSecond, in_place(kResult, kX, kZ)};
// Every function is symmetric, so z's gradient is this one with x and z exchanged.
constexpr Role kGradient[] = {kFirst, kSecond, kOutputGradient,
                              in_place({Operand::dx, kDx, Use::result, Kind::shaped}, kX, kY)};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kGradient}};

class Elementwise final : public Definition {
 public:
  constexpr Elementwise() : Definition("elementwise", 1, kPasses) {}

  Parameters parameters() const override { return ElementwiseParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    read_function(line, kNames, elementwise_of(p));
    p.own.x_gain = line.real("xgain", 1);
    line.present[kZ] = elementwise_of(p).is_binary();
    if (!line.present[kZ]) return;
    p[kZ] = line.shape("z", "1x3x1x1", p.type());
    p.own.z_gain = line.real("zgain", 1);
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    if (p.has(kZ)) line.add("z", shape_text(p[kZ]));
    write_function(elementwise_of(p), kNames, line);
    line.add("xgain", cat(p.own.x_gain), "1");
    if (p.has(kZ)) line.add("zgain", cat(p.own.z_gain), "1");
  }

  bool keeps_shape() const override { return false; }
  Extents output_dims(const Problem& p) const override {
    const ElementwiseParams& own = elementwise_of(p);
    if (p.has(kZ) != own.is_binary()) {
      reject(p.has(kZ) ? "z was given" : "z is missing", ", but ",
             kNames[static_cast<int>(own.function)],
             own.is_binary() ? " takes two inputs" : " takes only x");
    }
    const Layout &x = p[kX], &z = p.has(kZ) ? p[kZ] : x;
    Extents dims = x.dims;
    for (int i = 0; i < kMaxRank; ++i) {
      if (dims[i] == 1) dims[i] = z.dims[i];
      if (z.rank == x.rank && (z.dims[i] == dims[i] || z.dims[i] == 1)) continue;
      reject("x has shape ", shape_text(x), " and z ", shape_text(z),
             "; they need one rank, and on each axis the same extent or 1");
    }
    return dims;
  }

  void check_tensors(const Problem& p) const override {
    if (p.has(kDx) && (p[kDx].rank != p[kX].rank || p[kDx].dims != p[kX].dims))
      reject("dx has shape ", shape_text(p[kDx]), ", but x has ", shape_text(p[kX]));
  }

  void tidy(Problem& p) const override {
    ElementwiseParams& own = elementwise_of(p);
    if (own.function != Arithmetic::min && own.function != Arithmetic::max) own.skip_nan = false;
  }

  AxisUses axes(const Problem& p) const override {
    AxisUses uses = all(AxisUse::free);
    for (int i = 0; i < kMaxRank && p.pass == Pass::dx; ++i) {
      if (p[kX].dims[i] != p[kY].dims[i]) uses[i] = AxisUse::summed;
    }
    return uses;
  }
  double terms(const Problem& p) const override {
    if (p.pass == Pass::fwd) return 1;
    return static_cast<double>(p[kY].count()) /
           static_cast<double>(std::max<int64_t>(p[kX].count(), 1));
  }
  bool sums(const Problem& p) const override { return p.pass == Pass::dx; }
  bool must_be_positive(const Problem& p, int slot) const override {
    return slot == kX && elementwise_of(p).function == Arithmetic::sqrt;
  }
};

constexpr Elementwise kElementwise;

}  // namespace

const Definition* const defs::elementwise = &kElementwise;

}  // namespace dnnshim::impl
