// Local response normalisation, across channels; and divisive normalisation, within each one.
#include "core/line_reader.h"
#include "core/line_writer.h"
#include "core/normalise.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kForward[] = {kInput, kOutput};
constexpr Role kGradient[] = {kInput, kOutputGradient, kInputGradient};
constexpr Signature kAcross[] = {{Pass::fwd, kForward}, {Pass::dx, kGradient}};

// What each window's squares are taken about. Its gradient is scaled as dx is.
constexpr Role kMeans{Operand::z, kZ, Use::read, Kind::data, Need::extra};
constexpr Role kCentredForward[] = {kInput, kMeans, kOutput};
constexpr Role kCentredGradient[] = {
    kInput,
    kMeans,
    kOutputGradient,
    kInputGradient,
    {Operand::dz, kDz, Use::param_gradient, Kind::data, Need::extra}};
constexpr Signature kWithin[] = {{Pass::fwd, kCentredForward}, {Pass::dx, kCentredGradient}};

class Lrn final : public Definition {
 public:
  constexpr Lrn(const char* op, const Signature (&passes)[2], bool spatial)
      : Definition(op, spatial ? 3 : 2, passes), spatial_(spatial) {}

  Parameters parameters() const override { return LrnParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    LrnParams& own = lrn_of(p);
    line.axes("window", count(p), &own.size[first()], "5");
    own.scale = line.real("scale", own.scale);
    own.power = line.real("power", own.power);
    own.k = line.real("k", own.k);
    own.flip = line.flag("flip");
    if (spatial_) line.optional_tensors(p);
    if (line.present[kDz]) p.param_scaling = p.scaling;
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    const LrnParams &own = lrn_of(p), usual;
    line.add("window", extents_text(&own.size[first()], count(p)));
    line.add("scale", cat(own.scale), cat(usual.scale));
    line.add("power", cat(own.power), cat(usual.power));
    line.add("k", cat(own.k), cat(usual.k));
    line.add_if(own.flip, "flip=1");
    line.optional_tensors(p);
  }

  void check_parameters(const Problem& p) const override {
    const LrnParams& own = lrn_of(p);
    for (const int64_t cells : own.size) {
      if (cells < 1 || cells > INT32_MAX)
        reject("the window is ", cells, "; it must be from 1 to ", INT32_MAX);
    }
    if (!std::isfinite(own.scale) || !std::isfinite(own.power) || !std::isfinite(own.k))
      reject("the constants are ", own.scale, ", ", own.power, " and ", own.k,
             "; all must be finite");
  }
  void check_tensors(const Problem& p) const override {
    if (p.has(kDz) && !p.has(kZ)) reject("dz was given without z, the means whose gradient it is");
  }

  void normalise(Problem& p, int spatial) const override {
    align_right(lrn_of(p).size, 2, spatial, 1);
  }

  AxisUses axes(const Problem& /*problem*/) const override {
    AxisUses uses = all(spatial_ ? AxisUse::own : AxisUse::free);
    uses[0] = AxisUse::free;
    uses[1] = spatial_ ? AxisUse::free : AxisUse::own;
    return uses;
  }

  // The gradient goes over the window of each cell in a window.
  double terms(const Problem& p) const override {
    double cells = 1;
    for (int i = 0; i < p[kY].rank; ++i)
      cells *= static_cast<double>(std::min(lrn_of(p).size[i], p[kY].dims[i]));
    return p.pass == Pass::dx ? cells * cells : cells;
  }

 private:
  // The axes that have a window.
  int first() const { return spatial_ ? 2 : 1; }
  int count(const Problem& p) const { return spatial_ ? std::max(p.spatial(), 1) : 1; }

  bool spatial_;
};

constexpr Lrn kLrn("lrn", kAcross, false), kDivnorm("divnorm", kWithin, true);

}  // namespace

const Definition* const defs::lrn = &kLrn;
const Definition* const defs::divnorm = &kDivnorm;

}  // namespace dnnshim::impl
