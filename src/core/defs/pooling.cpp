#include "core/defs/window.h"
#include "core/error.h"
#include "core/line_reader.h"
#include "core/line_writer.h"
#include "core/validate.h"

namespace dnnshim::impl {
namespace {

using namespace roles;

constexpr Role kForward[] = {kInput, kOutput};
constexpr Role kAverageGradient[] = {kUnusedInput, kOutputGradient, kInputGradient};
constexpr Role kMaximumGradient[] = {kInput, kOutputGradient, kInputGradient};
constexpr Signature kAveragePasses[] = {{Pass::fwd, kForward}, {Pass::dx, kAverageGradient}};
constexpr Signature kMaximumPasses[] = {{Pass::fwd, kForward}, {Pass::dx, kMaximumGradient}};

class Pooling final : public Windowed {
 public:
  constexpr Pooling(const char* op, bool maximum)
      : Windowed(op, maximum ? kMaximumPasses : kAveragePasses), maximum_(maximum) {}

  Parameters parameters() const override { return PoolParams(); }

  void read_keys(LineReader& line, Problem& p) const override {
    PoolParams& pool = pool_of(p);
    check_input(p);
    line.axes("window", p.spatial(), pool.size.data(), "2");
    pool.stride = pool.size;
    pool.ceil = line.flag("ceil");
    pool.any_output = line.axes("out", p.spatial(), &p[kY].dims[2]);
    if (maximum_) {
      pool.skip_nan = line.choice("nan", {"propagate", "skip"}) == 1;
    } else {
      pool.count_pad = line.flag("padcount");
    }
    read_steps(line, p, pad_same);
  }

  void write_keys(const Problem& p, LineWriter& line) const override {
    const PoolParams& pool = pool_of(p);
    line.add("window", axes_text(p, pool.size));
    line.add("stride", axes_text(p, pool.stride), axes_text(p, pool.size));
    line.add("pad", pad_text(p), "0");
    line.add("dilation", axes_text(p, pool.dilation), "1");
    line.add_if(pool.ceil, "ceil=1");
    if (pool.any_output) line.add("out", extents_text(&p[kY].dims[2], p.spatial()));
    line.add_if(pool.count_pad, "padcount=1");
    line.add_if(pool.skip_nan, "nan=skip");
  }

  void check_parameters(const Problem& p) const override { check_steps(p, "window"); }

  Extents output_dims(const Problem& p) const override {
    Extents dims = p.input().dims;
    for (int axis = 0; axis < p.spatial(); ++axis) dims[2 + axis] = output_extent(p, axis);
    return dims;
  }

  void normalise(Problem& p, int spatial) const override {
    Windowed::normalise(p, spatial);
    pool_of(p).ceil = pool_of(p).any_output = false;
  }
  void tidy(Problem& p) const override {
    PoolParams& pool = pool_of(p);
    const Axes counted = pool.count_pad ? pool.pad_after : Axes{};
    Windowed::tidy(p);
    pool.pad_after = counted;
  }
  void denormalise(Problem& p) const override { pool_of(p).any_output = true; }

  bool is_zero_on_nothing(const Problem& p) const override {
    return !maximum_ || p.pass == Pass::dx;
  }

  double terms(const Problem& p) const override {
    const Axes& size = pool_of(p).size;
    return static_cast<double>(size[0]) * static_cast<double>(size[1]) *
           static_cast<double>(size[2]);
  }
  // A gradient looks at every cell of every window that holds its own.
  double work(const Problem& p) const override {
    return std::pow(terms(p), p.pass == Pass::dx ? 2 : 1);
  }

 private:
  static int64_t output_extent(const Problem& p, int axis) {
    const PoolParams& pool = pool_of(p);
    input_extent(p, axis);
    if (pool.any_output) {
      check_step("an extent of y", p[kY].dims[2 + axis], 1);
      return p[kY].dims[2 + axis];
    }
    const int64_t pad = std::max(pool.pad_before[axis], pool.pad_after[axis]);
    if (pad >= pool.reach(axis)) {
      reject("pad is ", pad, "; it must be smaller than the window, which spans ",
             pool.reach(axis));
    }
    return window_count(p, axis, "the window", pool.ceil);
  }

  bool maximum_;
};

constexpr Pooling kAverage("avgpool", false), kMaximum("maxpool", true);

}  // namespace

const Definition* const defs::avgpool = &kAverage;
const Definition* const defs::maxpool = &kMaximum;

}  // namespace dnnshim::impl
