// Splitting where outputs share inputs: between windows, groups and channels.
#include "ops/lower/cuts.h"
#include "ops/lower/window_pieces.h"

namespace dnnshim::impl {
namespace {

// With a convolution's padding, in case it gets written out.
int64_t measure(const Problem& p, int slot) {
  const Layout& tensor = p[slot];
  if (p.op != Op::conv || slot != kX) return tensor.count();
  int64_t size = tensor.dims[0] * tensor.dims[1];
  for (int axis = 0; axis < kMaxSpatial; ++axis) {
    const int64_t extent = tensor.dims[2 + axis];
    const int64_t read = extent + conv_of(p).pad_before[axis] + overhang(p, axis);
    if (multiply_overflows(size, std::max(extent, read), size)) return INT64_MAX;
  }
  return size;
}

// Neighbouring pieces both read the input cells at their seam.
Cut window_cut(const Call& whole, int axis) {
  return {whole.problem[kY].dims[2 + axis], window_overlap(whole.problem),
          [=, &whole](int64_t begin, int64_t count) {
            return window_piece(whole, axis, begin, count);
          }};
}

// A convolution's data gradient is cut by its own cells, so that each is written once.
Cut gradient_cut(const Call& whole, int axis) {
  const Problem& p = whole.problem;
  const WindowParams& window = window_of(p);
  return {p[kX].dims[2 + axis], Overlap::none, [=, &whole, &p](int64_t begin, int64_t count) {
            const int64_t stride = window.stride[axis];
            const int64_t start = begin + window.pad_before[axis];
            const int64_t first =
                std::max<int64_t>(ceil_div(start - window.reach(axis) + 1, stride), 0);
            const int64_t end = std::min(ceil_div(start + count, stride), p[kY].dims[2 + axis]);
            Call piece = whole;
            piece.slice(kX, 2 + axis, begin, count);
            piece.slice(kY, 2 + axis, first, std::max<int64_t>(end - first, 0));
            window_of(piece.problem).pad_before[axis] = start - first * stride;
            return piece;
          }};
}

// Along the channels of x or y, in a convolution with one group.
Cut channel_cut(const Call& whole, Slot slot) {
  const Problem& p = whole.problem;
  const bool sums = p.pass != Pass::dw && slot != p.result_slot();
  return {conv_of(p).groups > 1 ? 1 : p[slot].dims[1], sums ? Overlap::whole : Overlap::none,
          [=, &whole](int64_t begin, int64_t count) {
            Call piece = whole;
            piece.slice(slot, 1, begin, count);
            piece.slice(kW, slot == kY ? 0 : 1, begin, count);
            if (!sums) piece.slice(kBias, 1, begin, count);
            return piece;
          }};
}

std::vector<Cut> convolution_cuts(const Call& whole) {
  const Problem& p = whole.problem;
  std::vector<Cut> cuts;
  cuts.push_back(common_cut(whole, 0, p.pass == Pass::dw));
  cuts.push_back({conv_of(p).groups, Overlap::none, [&whole](int64_t begin, int64_t count) {
                    return group_piece(whole, begin, count);
                  }});
  for (int axis = 0; axis < kMaxSpatial; ++axis) {
    cuts.push_back((p.pass == Pass::dx ? gradient_cut : window_cut)(whole, axis));
  }
  cuts.push_back(channel_cut(whole, kY));
  cuts.push_back(channel_cut(whole, kX));
  return cuts;
}

std::vector<Cut> pooling_cuts(const Call& whole) {
  std::vector<Cut> cuts;
  for (const int axis : memory_order(whole.problem)) {
    cuts.push_back(axis > 1 ? window_cut(whole, axis - 2) : common_cut(whole, axis, false));
  }
  return cuts;
}

bool applies(const Problem& p, const Capabilities& caps) { return is_too_large(p, caps, measure); }

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const auto cuts = whole.problem.op == Op::conv ? convolution_cuts : pooling_cuts;
  split(whole, cuts(whole), caps, measure, program);
}

}  // namespace

const Rewrite kSplitWindows{"splitting", {Op::conv, Op::avgpool, Op::maxpool}, applies, expand};

}  // namespace dnnshim::impl
