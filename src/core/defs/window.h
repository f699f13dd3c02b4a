// What the ops that slide a window over the spatial axes have in common.
#pragma once

#include "core/normalise.h"

namespace dnnshim::impl {

// The most that a window, stride, dilation or pad may be, so their products fit 64 bits.
constexpr int64_t kMaxStep = INT32_MAX;
void check_step(const char* name, int64_t value, int64_t least);

// Sets the pads so that the output is the input over the stride, rounded up. An odd cell goes at
// the end.
void pad_same(Problem& problem);
// The same for a deconv, whose output is the input times the stride.
void pad_same_transposed(Problem& problem);

class Windowed : public Definition {
 public:
  template <size_t N>
  constexpr Windowed(const char* op, const Signature (&passes)[N]) : Definition(op, 3, passes) {}

  bool keeps_shape() const override { return false; }
  void normalise(Problem& p, int spatial) const override;
  void tidy(Problem& p) const override;
  AxisUses axes(const Problem& /*problem*/) const override { return all(AxisUse::own); }

 protected:
  ~Windowed() = default;

  // The keys stride, dilation and pad.
  static void read_steps(LineReader& line, Problem& p, void (*same)(Problem&));
  static std::string axes_text(const Problem& p, const Axes& values);
  static std::string pad_text(const Problem& p);

  // `size` is what a message calls an extent of the window.
  static void check_steps(const Problem& p, const char* size);
  static int64_t input_extent(const Problem& p, int axis);
  // Rejects a window, called `what`, that does not fit once.
  static int64_t window_count(const Problem& p, int axis, const char* what, bool ceil = false);
};

// The rest is for normalised problems, in which the extents of y, not the pads, say how many
// windows there are.

// The first spatial axis is more than a placeholder.
inline bool is_3d(const Problem& p) {
  return has_depth(p) || window_of(p).pad_before[0] != 0 || window_of(p).size[0] != 1;
}

// How far the last window reaches past the input; negative if it stops short.
inline int64_t overhang(const Problem& p, int axis) {
  const WindowParams& window = window_of(p);
  return (p[kY].dims[2 + axis] - 1) * window.stride[axis] + window.reach(axis) -
         window.pad_before[axis] - p.input().dims[2 + axis];
}

// Whether cuDNN's size formula gives the extent of y with these pads.
inline bool formula_holds(const Problem& p, int axis, int64_t pad_after) {
  const WindowParams& window = window_of(p);
  const int64_t slack = pad_after - overhang(p, axis);
  return window.pad_before[axis] >= 0 && pad_after >= 0 && slack >= 0 &&
         slack < window.stride[axis];
}
inline bool pads_equally(const Problem& p, int axis) {
  return formula_holds(p, axis, window_of(p).pad_before[axis]);
}
inline bool pads_equally(const Problem& p) {
  return pads_equally(p, 0) && pads_equally(p, 1) && pads_equally(p, 2);
}

}  // namespace dnnshim::impl
