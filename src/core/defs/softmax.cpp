// Softmax along one axis, and its logarithm.
#include "core/defs/softmax.h"

#include "core/line_reader.h"
#include "core/line_writer.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kForward[] = {kInput, in_place(kOutput, kX)};
// dy has the slot of y.
constexpr Role kGradient[] = {
    {Operand::y, kX, Use::read}, kOutputGradient, in_place(kInputGradient, kY)};
constexpr Signature kPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kGradient}};

class SoftmaxDefinition final : public Definition {
 public:
  constexpr explicit SoftmaxDefinition(const char* op) : Definition(op, 1, kPasses) {}

  Parameters parameters() const override { return SoftmaxParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    const int rank = p.input().rank;
    softmax_of(p).axis = softmax_axis(line.integer("axis", usual_softmax_axis(rank)), rank);
  }
  void write_keys(const Problem& p, LineWriter& line) const override {
    line.add("axis", cat(softmax_of(p).axis), cat(usual_softmax_axis(p.input().rank)));
  }

  void normalise(Problem& p, int spatial) const override {
    if (softmax_of(p).axis >= 2) softmax_of(p).axis += kMaxSpatial - spatial;
  }

  AxisUses axes(const Problem& p) const override {
    AxisUses uses = all(AxisUse::free);
    uses[softmax_of(p).axis] = AxisUse::whole;
    return uses;
  }

  double terms(const Problem& p) const override {
    return static_cast<double>(p[kY].dims[softmax_of(p).axis]);
  }
  // An exponential costs many additions.
  double work(const Problem& p) const override { return 16 * terms(p); }
};

constexpr SoftmaxDefinition kSoftmax("softmax"), kLogSoftmax("logsoftmax");

}  // namespace

const Definition* const defs::softmax = &kSoftmax;
const Definition* const defs::logsoftmax = &kLogSoftmax;

}  // namespace dnnshim::impl
