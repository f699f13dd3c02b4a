// A tensor without its address.
#pragma once

#include <array>
#include <cstdint>
#include <string>

#include "core/element.h"
#include "core/slot.h"

namespace dnnshim::impl {

using Extents = std::array<int64_t, kMaxRank>;

enum class Format { channels_first, channels_last };

// No engine gains from knowing of a wider alignment.
constexpr int kFullAlignment = 16;

constexpr bool is_half(Type type) { return type == Type::f16 || type == Type::bf16; }
constexpr bool is_integer(Type type) { return type == Type::i32 || type == Type::i64; }
constexpr int64_t size_of(Type type) {
  return is_half(type) ? 2 : type == Type::f32 || type == Type::i32 ? 4 : 8;
}
// The type of sums, and of batch norm's per-channel tensors.
constexpr Type wide_type(Type type) { return is_half(type) ? Type::f32 : type; }
// Half the distance between neighbouring numbers, relative to their size.
constexpr double roundoff(Type type) {
  constexpr double kByType[] = {0x1p-24, 0x1p-11, 0x1p-8, 0x1p-53, 0, 0};
  return kByType[static_cast<int>(type)];
}
const char* name_of(Type type);

struct Layout {
  Type type = Type::f32;
  int rank = 0;                    // 0: the tensor is absent
  int alignment = kFullAlignment;  // of its address, in bytes
  Extents dims{};
  Extents strides{};

  bool present() const { return rank > 0; }
  // These need a layout that has passed check_size().
  int64_t count() const;
  int64_t bytes() const { return count() * size_of(type); }
  // Offsets of the lowest element and of the place just past the highest one.
  int64_t span_begin() const;
  int64_t span_end() const;
  int64_t span() const { return span_end() - span_begin(); }
};

bool operator==(const Layout& a, const Layout& b);

// Rejects negative extents and sizes past kMaxBytes, naming the tensor.
void check_size(Type type, int rank, const int64_t* dims, const int64_t* strides, const char* name);
inline void check_size(const Layout& layout, const char* name) {
  check_size(layout.type, layout.rank, layout.dims.data(), layout.strides.data(), name);
}

// Fills strides for `rank` axes of any number; false if they overflow.
bool packed_strides(int rank, const int64_t* dims, Format format, int64_t* strides);
Layout packed(Type type, int rank, const Extents& dims, Format format, const char* name = "tensor");
inline Layout packed_like(const Layout& layout, Format format) {
  return packed(layout.type, layout.rank, layout.dims, format);
}

// These ignore the strides of axes of extent 1, so a tensor can have both formats.
bool same_strides(const Layout& a, const Layout& b, int first_axis = 0);
bool is_packed(const Layout& layout, Format format);
// Each sample is packed, with gaps between samples allowed: a slice of channels.
bool has_packed_samples(const Layout& layout, Format format);
// The format that the order of the strides is closest to.
Format nearest_format(const Layout& layout);
// True unless each axis steps over everything that the axes with smaller strides reach.
bool may_overlap_itself(const Layout& layout);

// The alignment of an address that lies `offset` bytes from one aligned to `alignment`.
int alignment_after(int alignment, int64_t offset);

std::string extents_text(const int64_t* values, int count);
inline std::string shape_text(const Layout& layout) {
  return extents_text(layout.dims.data(), layout.rank);
}

}  // namespace dnnshim::impl
