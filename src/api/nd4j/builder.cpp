#include "api/nd4j/builder.h"

#include <algorithm>
#include <cstdlib>

#include "core/error.h"

namespace dnnshim::impl::nd4j {
namespace {

// Each piece is a launch, so past this many the op is better run elsewhere.
constexpr int64_t kMostPieces = 4096;

int64_t extent_of(const Array& array, const std::vector<int>& axes) {
  int64_t extent = 1;
  for (const int axis : axes) extent *= array.dims[axis];
  return extent;
}

// The fewest axes that cover two arrays of one shape, in the order that `to` lies in memory.
Grouping joint_axes(const Array& from, const Array& to) {
  std::vector<int> axes;
  for (int axis = 0; axis < to.rank(); ++axis) {
    if (to.dims[axis] > 1) axes.push_back(axis);
  }
  std::stable_sort(axes.begin(), axes.end(),
                   [&](int a, int b) { return std::abs(to.strides[a]) > std::abs(to.strides[b]); });
  Grouping groups;
  for (const int axis : axes) {
    const bool joins = !groups.empty() && can_join(from, groups.back().back(), axis) &&
                       can_join(to, groups.back().back(), axis);
    if (!joins) groups.emplace_back();
    groups.back().push_back(axis);
  }
  if (groups.empty()) groups.emplace_back();
  return groups;
}

// Calls visit(from, to) on matching pieces that have at most kMaxRank axes.
template <class Visit>
void each_piece(const Array& from, const Array& to, const Visit& visit) {
  if (to.count() == 0) return;
  Grouping inner = joint_axes(from, to);
  std::vector<int> outer;
  while (inner.size() > kMaxRank) {
    const auto shortest = std::min_element(
        inner.begin(), inner.end(),
        [&](const auto& a, const auto& b) { return extent_of(to, a) < extent_of(to, b); });
    outer.insert(outer.end(), shortest->begin(), shortest->end());
    inner.erase(shortest);
  }
  const int64_t pieces = extent_of(to, outer);
  if (pieces > kMostPieces) {
    refuse(to.name, " of shape ", to.shape(), " would have to be copied in ", pieces,
           " pieces, and the most is ", kMostPieces, "; put the axes that are kept side by side");
  }
  const auto piece = [&](const Array& array, int64_t index) {
    Value value = view_of(array, inner).value_or(Value{});
    int64_t offset = 0;
    for (const int axis : outer) {
      offset += index % array.dims[axis] * array.strides[axis] * size_of(array.type);
      index /= array.dims[axis];
    }
    value.place.offset += offset;
    value.layout.alignment = alignment_after(value.layout.alignment, offset);
    return value;
  };
  for (int64_t index = 0; index < pieces; ++index) visit(piece(from, index), piece(to, index));
}

}  // namespace

bool can_join(const Array& array, int outer, int inner) {
  return array.strides[outer] == array.dims[inner] * array.strides[inner];
}

std::optional<Value> view_of(const Array& array, const Grouping& grouping) {
  Value value{{array.type, static_cast<int>(grouping.size()), array.alignment, {}, {}},
              array.place};
  for (size_t i = 0; i < grouping.size(); ++i) {
    int previous = -1;
    for (const int axis : grouping[i]) {
      if (array.dims[axis] < 2) continue;
      if (previous >= 0 && !can_join(array, previous, axis)) return std::nullopt;
      value.layout.strides[i] = array.strides[axis];
      previous = axis;
    }
    value.layout.dims[i] = extent_of(array, grouping[i]);
  }
  return value;
}

Value Builder::input(const Array& array, const Grouping& grouping, Type type, Format format) {
  const std::optional<Value> view = view_of(array, grouping);
  if (view && array.type == type) return *view;
  const std::pair<Value, Array> temporary = stand_in(array, grouping, type, format);
  copy(array, temporary.second);
  return temporary.first;
}

Value Builder::output(const Array& array, const Grouping& grouping, Type type, Format format) {
  const std::optional<Value> view = view_of(array, grouping);
  if (view && array.type == type) return *view;
  const std::pair<Value, Array> temporary = stand_in(array, grouping, type, format);
  copies_out_.emplace_back(temporary.second, array);
  return temporary.first;
}

void Builder::zero(const Array& array) {
  each_piece(array, array, [&](const Value&, const Value& piece) { program.fill(piece, 0); });
}

void Builder::finish() {
  for (const auto& [from, to] : copies_out_) copy(from, to);
}

std::pair<Value, Array> Builder::stand_in(const Array& array, const Grouping& grouping, Type type,
                                          Format format) {
  Layout like;
  like.rank = static_cast<int>(grouping.size());
  for (int i = 0; i < like.rank; ++i) like.dims[i] = extent_of(array, grouping[i]);
  const Value value = program.temporary(like, type, format);

  Array same = array;
  same.type = type;
  same.place = value.place;
  same.alignment = value.layout.alignment;
  for (int i = 0; i < like.rank; ++i) {
    int64_t step = value.layout.strides[i];
    for (auto axis = grouping[i].rbegin(); axis != grouping[i].rend(); ++axis) {
      same.strides[*axis] = step;
      step *= array.dims[*axis];
    }
  }
  return {value, same};
}

void Builder::copy(const Array& from, const Array& to) {
  each_piece(from, to, [&](const Value& a, const Value& b) { program.copy(a, b); });
}

}  // namespace dnnshim::impl::nd4j
