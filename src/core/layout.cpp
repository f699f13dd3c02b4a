#include "core/layout.h"

#include <algorithm>
#include <cstdlib>

#include "core/checked.h"

namespace dnnshim::impl {

const char* name_of(Type type) {
  const char* const names[] = {"f32", "f16", "bf16", "f64", "i32", "i64"};
  return names[static_cast<int>(type)];
}

int64_t Layout::count() const {
  int64_t count = present() ? 1 : 0;
  for (int i = 0; i < rank; ++i) count *= dims[i];
  return count;
}

int64_t Layout::span_begin() const {
  if (count() == 0) return 0;
  int64_t begin = 0;
  for (int i = 0; i < rank; ++i) begin += std::min<int64_t>(0, (dims[i] - 1) * strides[i]);
  return begin;
}

int64_t Layout::span_end() const {
  if (count() == 0) return 0;
  int64_t end = 1;
  for (int i = 0; i < rank; ++i) end += std::max<int64_t>(0, (dims[i] - 1) * strides[i]);
  return end;
}

bool operator==(const Layout& a, const Layout& b) {
  if (a.rank != b.rank) return false;
  return !a.present() || (a.type == b.type && a.alignment == b.alignment && a.dims == b.dims &&
                          a.strides == b.strides);
}

void check_size(Type type, int rank, const int64_t* dims, const int64_t* strides,
                const char* name) {
  const int64_t most = kMaxBytes / size_of(type);
  int64_t count = 1;
  int64_t span = 0;
  for (int i = 0; i < rank; ++i) {
    const int64_t dim = dims[i];
    if (dim < 0)
      reject(name, " has shape ", extents_text(dims, rank), "; an extent cannot be ", dim);
    if (dim < 2) continue;
    if (multiply_overflows(count, dim, count) || count > most) {
      reject(name, " of shape ", extents_text(dims, rank), " is too large; a tensor holds at most ",
             bytes_text(static_cast<double>(kMaxBytes)));
    }
    int64_t reach = 0;
    if (multiply_overflows(dim - 1, strides[i], reach) || reach > most || reach < -most ||
        span + std::abs(reach) > most) {
      reject(name, " has strides ", extents_text(strides, rank),
             ", which are too large; a tensor spans at most ",
             bytes_text(static_cast<double>(kMaxBytes)));
    }
    span += std::abs(reach);
  }
}

bool packed_strides(int rank, const int64_t* dims, Format format, int64_t* strides) {
  int64_t step = 1;
  const auto place = [&](int axis) {
    strides[axis] = step;
    return !multiply_overflows(step, std::max<int64_t>(dims[axis], 1), step);
  };
  const bool channels_last = format == Format::channels_last && rank > 2;
  if (channels_last && !place(1)) return false;
  for (int axis = rank - 1; axis >= 0; --axis) {
    if (!(channels_last && axis == 1) && !place(axis)) return false;
  }
  return true;
}

Layout packed(Type type, int rank, const Extents& dims, Format format, const char* name) {
  Layout layout;
  layout.type = type;
  layout.rank = rank;
  std::copy_n(dims.begin(), rank, layout.dims.begin());
  check_size(layout, name);
  packed_strides(rank, layout.dims.data(), format, layout.strides.data());
  return layout;
}

bool same_strides(const Layout& a, const Layout& b, int first_axis) {
  for (int i = first_axis; i < a.rank; ++i) {
    if (a.dims[i] > 1 && a.strides[i] != b.strides[i]) return false;
  }
  return true;
}

bool is_packed(const Layout& layout, Format format) {
  return same_strides(layout, packed_like(layout, format));
}

bool has_packed_samples(const Layout& layout, Format format) {
  const Layout dense = packed_like(layout, format);
  return same_strides(layout, dense, 1) &&
         (layout.dims[0] < 2 || layout.strides[0] >= dense.strides[0]);
}

Format nearest_format(const Layout& layout) {
  for (int i = layout.rank - 1; i >= 2 && layout.dims[1] > 1; --i) {
    if (layout.dims[i] < 2) continue;
    if (std::abs(layout.strides[1]) < std::abs(layout.strides[i])) return Format::channels_last;
    break;
  }
  return Format::channels_first;
}

bool may_overlap_itself(const Layout& layout) {
  if (layout.count() == 0) return false;
  for (int i = 0; i < layout.rank; ++i) {
    if (layout.dims[i] < 2) continue;
    const int64_t step = std::abs(layout.strides[i]);
    int64_t reach = 0;
    for (int j = 0; j < layout.rank; ++j) {
      if (j == i || layout.dims[j] < 2 || std::abs(layout.strides[j]) > step) continue;
      reach += (layout.dims[j] - 1) * std::abs(layout.strides[j]);
    }
    if (step <= reach) return true;
  }
  return false;
}

int alignment_after(int alignment, int64_t offset) {
  const auto bits = static_cast<uint64_t>(offset) | static_cast<uint64_t>(alignment);
  return static_cast<int>(bits & (~bits + 1));
}

std::string extents_text(const int64_t* values, int count) {
  std::string text;
  for (int i = 0; i < count; ++i) text += cat(i > 0 ? "x" : "", values[i]);
  return text;
}

}  // namespace dnnshim::impl
