// A reduction along the axes on which y has extent 1.
#include "core/defs/named.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr const char* kNames[] = {"sum",  "prod",  "min",   "max",         "amax",
                                  "mean", "norm1", "norm2", "prod_nonzero"};

constexpr Role kForward[] = {
    kInput,
    {Operand::y, kY, Use::result, Kind::shaped, Need::required, Typing::any},
    {Operand::indices, kDz, Use::written, Kind::shaped, Need::extra, Typing::integer}};
constexpr Role kGradient[] = {{Operand::x, kX, Use::read, Kind::data, Need::usual},
                              {Operand::dy, kY, Use::read, Kind::shaped},
                              in_place(kInputGradient, kX)};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kGradient}};

class Reduce final : public Definition {
 public:
  constexpr Reduce() : Definition("reduce", 1, kPasses) {}

  Parameters parameters() const override { return ReduceParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    p[kY] = line.shape("out", "1x3x1x1", p.type());
    read_function(line, kNames, reduce_of(p));
    line.optional_tensors(p);
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    line.add("out", shape_text(p[kY]));
    write_function(reduce_of(p), kNames, line);
    line.optional_tensors(p);
  }

  bool keeps_shape() const override { return false; }
  Extents output_dims(const Problem& p) const override {
    if (!p.has(kY)) reject("y says which axes are reduced: it has x's extents, with 1 on those");
    return p[kY].dims;
  }

  void check_tensors(const Problem& p) const override {
    const ReduceParams& own = reduce_of(p);
    const char* const function = kNames[static_cast<int>(own.function)];
    const Layout &x = p.input(), &y = p[kY], &indices = p[kDz];
    for (int i = 0; i < kMaxRank; ++i) {
      if (y.rank == x.rank && (y.dims[i] == x.dims[i] || y.dims[i] == 1)) continue;
      reject(operand_name(p, kY), " has shape ", shape_text(y), "; it must be that of x, ",
             shape_text(x), ", with 1 on the axes to reduce");
    }
    if (!p.has(kX) && own.function != Reducer::sum && own.function != Reducer::mean)
      reject("x is missing; the gradient of ", function, " needs it");
    const bool has_zero = own.function == Reducer::sum || own.function == Reducer::norm1 ||
                          own.function == Reducer::norm2;
    if (p.pass == Pass::fwd && x.count() == 0 && y.count() > 0 && !has_zero)
      reject("x has shape ", shape_text(x), ", and only sums and norms are defined over nothing");
    if (!indices.present()) return;
    if (!own.picks())
      reject("indices were given, but ", function, " has none; min, max and amax do");
    if (indices.rank != y.rank || indices.dims != y.dims)
      reject("indices has shape ", shape_text(indices), ", but y has ", shape_text(y));
    if (indices.type == Type::i32 && terms(p) > INT32_MAX)
      reject("indices has type i32, which cannot count to ", terms(p), "; use i64");
  }

  void tidy(Problem& p) const override {
    if (!reduce_of(p).picks()) reduce_of(p).skip_nan = false;
  }

  Slot domain(const Problem& p) const override { return p.input_slot(); }
  AxisUses axes(const Problem& p) const override {
    AxisUses uses{};
    for (int i = 0; i < kMaxRank; ++i)
      uses[i] = p[kY].dims[i] == p.input().dims[i] ? AxisUse::free : AxisUse::whole;
    return uses;
  }
  double terms(const Problem& p) const override {
    return static_cast<double>(p.input().count()) /
           static_cast<double>(std::max<int64_t>(p[kY].count(), 1));
  }
  bool sums(const Problem& p) const override {
    return p.pass == Pass::fwd && !reduce_of(p).picks();
  }
};

constexpr Reduce kReduce;

}  // namespace

const Definition* const defs::reduce = &kReduce;

}  // namespace dnnshim::impl
