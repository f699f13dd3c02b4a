// Dropout, whose mask is a function of the seed and the element's index; and the step of a seed
// that is kept on the device.
#include "core/line_reader.h"
#include "core/line_writer.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kSeed{Operand::seed, kZ, Use::read, Kind::shaped, Need::extra, Typing::integer};
constexpr Role kForward[] = {kInput, kSeed, in_place(kOutput, kX)};
constexpr Role kGradient[] = {kOutputGradient, kSeed, in_place(kInputGradient, kY)};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kGradient}};

class Dropout final : public Definition {
 public:
  constexpr Dropout() : Definition("dropout", 1, kPasses) {}

  void read_keys(LineReader& line, Problem& p) const override {
    p.own.probability = line.real("p", p.own.probability);
    p.own.seed = static_cast<uint64_t>(line.integer("key", 0));
    p[kZ] = packed(Type::i64, p[kX].rank, {1, 1, 1, 1, 1}, Format::channels_first);
    line.optional_tensors(p);
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    line.add("p", cat(p.own.probability), cat(OwnScalars().probability));
    line.add("key", cat(static_cast<int64_t>(p.own.seed)), "0");
    line.optional_tensors(p);
  }

  void check_tensors(const Problem& p) const override {
    if (p.has(kZ) && p[kZ].count() != 1)
      reject("seed has shape ", shape_text(p[kZ]), "; it must be one integer");
  }

  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::own); }
};

// y = ++x
constexpr Role kCounting[] = {
    {Operand::x, kX, Use::updated, Kind::data, Need::required, Typing::integer},
    {Operand::y, kY, Use::result, Kind::data, Need::required, Typing::integer}};
constexpr Signature kOnePass[] = {{Pass::fwd, kCounting}};

class Advance final : public Definition {
 public:
  constexpr Advance() : Definition("advance", 1, kOnePass) {}

  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::free); }
};

constexpr Dropout kDropout;
constexpr Advance kAdvance;

}  // namespace

const Definition* const defs::dropout = &kDropout;
const Definition* const defs::advance = &kAdvance;

}  // namespace dnnshim::impl
