/// @file
/// The arrays of a call. A part of dnnshim/mex.hpp.
#ifndef DNNSHIM_MEX_ARRAY_HPP
#define DNNSHIM_MEX_ARRAY_HPP

#include "dnnshim/column_major.hpp"
#include "dnnshim/handle.hpp"

#include <mex.h>
#ifdef DNNSHIM_MEX_GPU_ARRAY
#include <gpu/mxGPUArray.h>
#endif

namespace dnnshim {
namespace mex {

using column_major::Shape;

class Call;

/// An input, an output or a temporary of one call. Its values move between the host and a GPU as
/// they are asked for, so take a new tensor() after read() or modify(), and the other way round.
class Array {
 public:
  /// The extents.
  const Shape& shape() const { return shape_; }
  /// The number of elements.
  std::ptrdiff_t size() const { return size_; }
  /// Whether it has no elements.
  bool empty() const { return size_ == 0; }

  /// A view on the call's device. Nothing is copied unless a host array has to go to a GPU.
  Tensor tensor() const;
  /// Converts to that view, so that an op can take the array.
  operator Tensor() const { return tensor(); }
  /// All the elements, as a per-channel tensor.
  Tensor vector() const { return vector(0, size_); }
  /// `count` elements from `first`, as a per-channel tensor.
  Tensor vector(std::ptrdiff_t first, std::ptrdiff_t count) const;

  /// The values on the host, to read. T is the call's type.
  template <class T>
  const T* read() const {
    return static_cast<const T*>(on_host(DataType<T>::value));
  }
  /// The values on the host, to change.
  template <class T>
  T* modify() {
    void* const values = on_host(DataType<T>::value);
    device_is_stale_ = true;
    return static_cast<T*>(values);
  }

 private:
  friend class Call;
  Array(Call& call, const Shape& shape) : call_(&call), shape_(shape), size_(shape.size()) {}
  size_t bytes() const;
  void* on_device() const;
  void* on_host(dnnshimDataType_t type) const;

  Call* call_;
  Shape shape_;
  std::ptrdiff_t size_;
  std::vector<mwSize> extents_;
  bool is_input_ = false;
  int position_ = -1;  // among the outputs
  std::unique_ptr<mxArray, void (*)(mxArray*)> made_{nullptr, mxDestroyArray};
#ifdef DNNSHIM_MEX_GPU_ARRAY
  std::shared_ptr<const mxGPUArray> gpu_array_;
#endif
  mutable void* host_ = nullptr;
  mutable void* device_ = nullptr;
  mutable bool host_is_stale_ = false, device_is_stale_ = false;
  mutable std::vector<std::shared_ptr<void>> owned_;
};

}  // namespace mex
}  // namespace dnnshim

#endif
