#include "ops/lower/cuts.h"

#include <algorithm>

namespace dnnshim::impl {
namespace {

bool too_large(const Problem& p, int slot, const Capabilities& caps, Measure measure) {
  if (!p.has(slot)) return false;
  const bool batch_too_large =
      p[slot].dims[0] > caps.max_batch && p.op->axes(p)[0] == AxisUse::free;
  return batch_too_large || measure(p, slot) > size_limit(caps, p[slot].type);
}

// The most indices for which the tensors that this cut shrinks are small enough; 1 if there is no
// such count, and 0 if the cut shrinks none that is too large.
int64_t piece_extent(const Problem& p, const Cut& cut, const Capabilities& caps, Measure measure) {
  const auto middle = [&](int64_t count) {
    Problem piece = cut.piece((cut.extent - count) / 2, count).problem;
    tidy(piece);
    return piece;
  };
  if (cut.extent < 2) return 0;
  const Problem smallest = middle(1);
  std::vector<int> slots;
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (too_large(p, slot, caps, measure) && measure(smallest, slot) < measure(p, slot))
      slots.push_back(slot);
  }
  if (slots.empty()) return 0;
  int64_t fitting = 1;
  for (int64_t beyond = cut.extent; beyond - fitting > 1;) {
    const int64_t count = fitting + (beyond - fitting) / 2;
    const Problem piece = middle(count);
    const bool fits = std::none_of(slots.begin(), slots.end(),
                                   [&](int slot) { return too_large(piece, slot, caps, measure); });
    (fits ? fitting : beyond) = count;
  }
  return fitting;
}

}  // namespace

bool is_too_large(const Problem& p, const Capabilities& caps, Measure measure) {
  for (int slot = 0; slot < kSlotCount && caps.max_elements != INT64_MAX; ++slot) {
    if (too_large(p, slot, caps, measure)) return true;
  }
  return false;
}

std::array<int, kMaxRank> memory_order(const Problem& p) {
  const bool last = nearest_format(p.input()) == Format::channels_last;
  return last ? std::array{0, 2, 3, 4, 1} : std::array{0, 1, 2, 3, 4};
}

Cut common_cut(const Call& whole, int axis, bool sums) {
  const int64_t extent = whole.problem[kY].dims[axis];
  return {extent, sums ? Overlap::whole : Overlap::none, [=, &whole](int64_t begin, int64_t count) {
            Call piece = whole;
            for (int slot = 0; slot < kSlotCount; ++slot) {
              const Problem& p = whole.problem;
              if (!p.has(slot) || p.role(slot).kind == Kind::filter) continue;
              if (p[slot].dims[axis] == extent) piece.slice(slot, axis, begin, count);
            }
            return piece;
          }};
}

void split(const Call& whole, const std::vector<Cut>& cuts, const Capabilities& caps,
           Measure measure, Program& program) {
  for (const Cut& cut : cuts) {
    const int64_t most = piece_extent(whole.problem, cut, caps, measure);
    if (most == 0) continue;
    const int64_t count = ceil_div(cut.extent, most);
    check_piece_count(count);
    const int64_t each = ceil_div(cut.extent, count);
    std::vector<Call> pieces;
    for (int64_t begin = 0; begin < cut.extent; begin += each) {
      pieces.push_back(cut.piece(begin, std::min(each, cut.extent - begin)));
    }
    return add_pieces(whole, std::move(pieces), cut.overlap, program);
  }
  refuse("it cannot be cut into pieces of ", size_limit(caps, whole.problem.type()), " elements");
}

}  // namespace dnnshim::impl
