/// @file
/// Column-major H x W x C x N arrays, as MATLAB, Octave, Julia and Fortran keep them, as tensors.
///
/// Read backwards, such an array is a packed N, C, W, H tensor, so nothing is copied: the width is
/// dnnshim's first spatial axis and the height its second. Filters, H x W x C x K, work alike.
#ifndef DNNSHIM_COLUMN_MAJOR_HPP
#define DNNSHIM_COLUMN_MAJOR_HPP

#include <cstddef>

#include "dnnshim/ops.hpp"

namespace dnnshim {
namespace column_major {

/// The extents of an H x W x C x N array.
struct Shape {
  /// From H, W, C and N.
  Shape(std::ptrdiff_t rows = 0, std::ptrdiff_t columns = 0, std::ptrdiff_t planes = 1,
        std::ptrdiff_t images = 1)
      : height(rows), width(columns), channels(planes), count(images) {}

  /// From the extents of an array of any rank. Missing axes are 1, and those past the fourth fold
  /// into the count.
  template <class Integer>
  static Shape of(const Integer* extents, size_t rank) {
    Shape shape(1, 1);
    std::ptrdiff_t* const axes[] = {&shape.height, &shape.width, &shape.channels, &shape.count};
    for (size_t i = 0; i < rank; ++i) {
      std::ptrdiff_t& axis = *axes[i < 3 ? i : 3];
      axis = times(axis, Int(extents[i]).value());
    }
    shape.size();
    return shape;
  }
  /// From the extents of a tensor, such as output_dims gives.
  static Shape of(const Dims& dims) {
    if (dims.size() != 4) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM,
                  "a tensor has " + std::to_string(dims.size()) + " axes; a shape needs 4");
    }
    return Shape(dims[3], dims[2], dims[1], dims[0]);
  }

  /// The extents of the array as a tensor: N, C, W, H.
  Dims dims() const { return {count, channels, width, height}; }

  /// The number of elements. Throws if an extent is negative, or if those other than 0 multiply to
  /// more than 2^53.
  std::ptrdiff_t size() const {
    std::ptrdiff_t product = 1;
    for (const int64_t extent : dims()) product = times(product, extent == 0 ? 1 : extent);
    return height == 0 || width == 0 || channels == 0 || count == 0 ? 0 : product;
  }

  /// The extents as text, such as "5x4x3x1".
  std::string text() const {
    return std::to_string(height) + "x" + std::to_string(width) + "x" + std::to_string(channels) +
           "x" + std::to_string(count);
  }

  /// Whether the two shapes are the same.
  friend bool operator==(const Shape& a, const Shape& b) { return a.dims() == b.dims(); }
  /// Whether the two shapes differ.
  friend bool operator!=(const Shape& a, const Shape& b) { return !(a == b); }

  std::ptrdiff_t height,  ///< H
      width,              ///< W
      channels,           ///< C
      count;              ///< N

 private:
  static std::ptrdiff_t times(int64_t product, int64_t extent) {
    if (extent < 0 || (extent > 0 && product > (int64_t{1} << 53) / extent)) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM,
                  "an array has an extent of " + std::to_string(extent) +
                      "; none may be negative, and together they may make 2^53 elements");
    }
    return product * extent;
  }
};

/// A view of memory on the host or on the device, whichever the handle that it goes to runs on.
inline Tensor tensor(const void* data, dnnshimDataType_t type, const Shape& shape) {
  return Tensor(data, type, shape.dims());
}
/// A view of the pointer's type.
template <class T>
Tensor tensor(const T* data, const Shape& shape) {
  return tensor(data, DataType<T>::value, shape);
}

/// A window, a stride or a dilation: Options().stride(axes(2, 1)).
inline Dims axes(Int vertical, Int horizontal) { return {horizontal, vertical}; }

/// Options with four-sided padding, to which the rest can be added.
inline Options padded(Int top, Int bottom, Int left, Int right) {
  return Options().pad_ends(axes(top, left), axes(bottom, right));
}

}  // namespace column_major
}  // namespace dnnshim

#endif
