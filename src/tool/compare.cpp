#include "tool/compare.h"

#include <cmath>

#include "tool/parallel.h"
#include "tool/reference.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

constexpr int64_t kMostWhole = 1 << 21;

double tolerance(const Problem& p, int slot, const Expected& e, double largest, const Scrutiny& s) {
  if (s.values == Values::integer && !s.transforms) return 0;
  const Type type = p[slot].type;
  const double sums = roundoff(wide_type(p.op->moves_data() ? type : p.type()));
  double relative = 4 * roundoff(type) + (8 + 2 * e.growth) * sums;
  if (p.tf32 && type == Type::f32) relative += 8 * roundoff(Type::f16);
  // A transform spreads the errors of the largest values over the whole tile.
  const double spread =
      s.transforms ? (p.tf32 ? 32 * roundoff(Type::f16) : 256 * sums) * largest : 0;
  const double subnormal = type == Type::f16 ? std::ldexp(1, -23) : 0;
  return relative * e.size + spread + subnormal;
}

bool agree(double got, double wanted, double allowed) {
  if (!std::isfinite(wanted)) return got == wanted || (std::isnan(got) && std::isnan(wanted));
  return std::abs(got - wanted) <= allowed;
}

std::vector<double> fetch(const Operands& operands, const Layout& layout, int slot,
                          const std::vector<Cell>& cells) {
  const int64_t page = layout.span() <= kMostWhole ? kMostWhole : 512;
  const Placement place(layout);
  std::vector<double> values(cells.size());
  std::vector<double> held;
  int64_t held_page = -1;
  for (size_t i = 0; i < cells.size(); ++i) {
    const int64_t at = place(cells[i]);
    if (at / page != held_page) {
      held_page = at / page;
      held =
          operands.read(slot, held_page * page, std::min(page, layout.span() - held_page * page));
    }
    values[i] = held[at % page];
  }
  return values;
}

// An input, and the gaps between an output's elements, must be as they were.
bool rest_untouched(const Problem& p, int slot, const Input& input, const Operands& operands) {
  const Layout& layout = p[slot];
  if (!operands.guards_intact(slot)) return false;
  if (layout.span() > kMostWhole) return true;
  const std::vector<double> now = operands.read(slot, 0, layout.span());
  std::vector<bool> written(now.size());
  if (p.writes(slot)) {
    each_cell(extents_of(layout), [&](const Cell& cell) { written[input.place(cell)] = true; });
  }
  for (size_t i = 0; i < now.size(); ++i) {
    const double poison = is_integer(layout.type) ? -1 : NAN;
    const double before = input.values.empty() ? poison : input.values[i % kPeriod];
    if (!written[i] && !agree(now[i], before, 0)) return false;
  }
  return true;
}

}  // namespace

std::vector<Cell> cells_to_compare(const Layout& layout, double terms, double work) {
  const Cell extents = extents_of(layout);
  const auto most =
      static_cast<size_t>(std::clamp(work / std::max(terms, 1.0), 4.0, 1.0 * kMostWhole));
  std::vector<Cell> cells;
  if (static_cast<size_t>(layout.count()) <= std::max<size_t>(most / 16, 4)) {
    each_cell(extents, [&](const Cell& cell) { cells.push_back(cell); });
    return cells;
  }
  Random random(static_cast<uint64_t>(layout.count()));
  const auto any_cell = [&] {
    Cell cell{};
    for (int i = 0; i < kMaxRank; ++i) cell[i] = random.between(0, extents[i] - 1);
    return cell;
  };
  Cell last = extents;
  for (int64_t& index : last) --index;
  cells = {last, Cell{}};
  for (const Cell& anchor : {last, any_cell(), Cell{}}) {
    for (int axis = 0; axis < kMaxRank; ++axis) {
      Cell cell = anchor;
      for (cell[axis] = 0; cell[axis] < extents[axis] && cells.size() < most; ++cell[axis]) {
        cells.push_back(cell);
      }
    }
  }
  for (int i = 0; i < 4096 && cells.size() < most; ++i) cells.push_back(any_cell());
  return cells;
}

std::string first_difference(const Problem& p, const Inputs& inputs, const Operands& operands,
                             const Scrutiny& scrutiny) {
  const Reference reference(p, inputs);
  const double terms = p.op->work(p);
  for (const Role& role : roles_of(p)) {
    const Slot slot = role.slot;
    if (!p.has(slot) || (scrutiny.result_only && slot != p.result_slot())) continue;
    const char* const name = name_of(role.operand);
    if (!rest_untouched(p, slot, inputs[slot], operands)) {
      return p.writes(slot) ? cat("memory around ", name, " was changed")
                            : cat(name, " was changed");
    }
    if (!p.writes(slot)) continue;

    const std::vector<Cell> cells = cells_to_compare(p[slot], terms, scrutiny.work);
    const std::vector<double> got = fetch(operands, p[slot], slot, cells);
    std::vector<Expected> wanted(cells.size());
    parallel_for(cells.size(), terms * static_cast<double>(cells.size()),
                 [&](size_t i) { wanted[i] = reference(slot, cells[i]); });
    double largest = 0;
    for (const Expected& expected : wanted) largest = std::max(largest, expected.size);
    for (size_t i = 0; i < cells.size(); ++i) {
      const double allowed = tolerance(p, slot, wanted[i], largest, scrutiny);
      if (agree(got[i], wanted[i].value, allowed)) continue;
      return cat(name, "[", extents_text(cells[i].data(), p[slot].rank), "] is ", got[i], ", not ",
                 wanted[i].value,
                 allowed > 0 ? cat(" to within ", static_cast<float>(allowed)) : "");
    }
  }
  return "";
}

}  // namespace dnnshim::tool
