/// @file
/// Move-only owners of the descriptors of dnnshim/wrappers.h. Each converts to its C type:
/// @code
/// dnnshim::TensorDescriptor x(DNNSHIM_DATA_FLOAT, {n, c, h, w});
/// dnnshim::check(dnnshimPoolingForward(handle, pool, &one, x, in, &zero, y, out));
/// @endcode
#ifndef DNNSHIM_WRAPPERS_HPP
#define DNNSHIM_WRAPPERS_HPP

#include <memory>

#include "dnnshim/tensor.hpp"
#include "dnnshim/wrappers.h"

namespace dnnshim {
namespace detail {

template <class Struct>
class Owner {
 public:
  Struct* get() const { return object_.get(); }
  operator Struct*() const { return get(); }

 protected:
  Owner(dnnshimStatus_t (*create)(Struct**), dnnshimStatus_t (*destroy)(Struct*))
      : object_(nullptr, destroy) {
    Struct* object = nullptr;
    check(create(&object));
    object_.reset(object);
  }

 private:
  std::unique_ptr<Struct, dnnshimStatus_t (*)(Struct*)> object_;
};

struct PerAxis {
  PerAxis(const Dims& given, int axes, const char* name) { given.spread(axes, values, name); }
  int64_t values[DNNSHIM_DIM_MAX] = {};
};

}  // namespace detail

/// Owns a dnnshimTensorDescriptor_t.
class TensorDescriptor : public detail::Owner<dnnshimTensorStruct> {
 public:
  /// A descriptor that is not set yet.
  TensorDescriptor() : Owner(dnnshimCreateTensorDescriptor, dnnshimDestroyTensorDescriptor) {}
  /// Describes a packed tensor.
  TensorDescriptor(dnnshimDataType_t type, const Dims& dims,
                   dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW)
      : TensorDescriptor(Tensor(nullptr, type, dims, format)) {}
  /// Describes a tensor with the given strides.
  TensorDescriptor(dnnshimDataType_t type, const Dims& dims, const Dims& strides)
      : TensorDescriptor(Tensor(nullptr, type, dims, strides)) {}
  /// Describes the type and the layout of a tensor.
  explicit TensorDescriptor(const Tensor& tensor) : TensorDescriptor() {
    check(dnnshimSetTensorNdDescriptor(get(), tensor.type(), tensor.rank(), tensor.c().dims,
                                       tensor.c().strides));
  }

  /// Views `data` as the descriptor says.
  Tensor tensor(const void* data = nullptr) const {
    dnnshimTensor_t out = {};
    out.data = const_cast<void*>(data);
    check(dnnshimGetTensorNdDescriptor(get(), DNNSHIM_DIM_MAX, &out.type, &out.rank, out.dims,
                                       out.strides));
    return out;
  }
};

/// Owns a dnnshimFilterDescriptor_t.
class FilterDescriptor : public detail::Owner<dnnshimFilterStruct> {
 public:
  /// A descriptor that is not set yet.
  FilterDescriptor() : Owner(dnnshimCreateFilterDescriptor, dnnshimDestroyFilterDescriptor) {}
  /// Describes a filter of K, C / groups, then the window.
  FilterDescriptor(dnnshimDataType_t type, const Dims& dims,
                   dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW)
      : FilterDescriptor() {
    check(dnnshimSetFilterNdDescriptor(get(), type, format, dims.size(), dims.data()));
  }
};

/// Owns a dnnshimConvolutionDescriptor_t.
class ConvolutionDescriptor : public detail::Owner<dnnshimConvolutionStruct> {
 public:
  /// A descriptor that is not set yet.
  ConvolutionDescriptor()
      : Owner(dnnshimCreateConvolutionDescriptor, dnnshimDestroyConvolutionDescriptor) {}
  /// Describes a convolution. `pad` has one value per spatial axis; `stride` and `dilation` may
  /// have a single value.
  explicit ConvolutionDescriptor(const Dims& pad, const Dims& stride = 1, const Dims& dilation = 1,
                                 Int groups = 1,
                                 dnnshimConvolutionMode_t mode = DNNSHIM_CROSS_CORRELATION)
      : ConvolutionDescriptor() {
    const detail::PerAxis strides(stride, pad.size(), "stride");
    const detail::PerAxis dilations(dilation, pad.size(), "dilation");
    check(dnnshimSetConvolutionNdDescriptor(get(), pad.size(), pad.data(), strides.values,
                                            dilations.values, mode, DNNSHIM_DATA_FLOAT));
    check(dnnshimSetConvolutionGroupCount(get(), groups.value()));
  }
  /// From the pads alone. Without this, ConvolutionDescriptor({1, 1}) could also be read as a move.
  explicit ConvolutionDescriptor(std::initializer_list<Int> pad)
      : ConvolutionDescriptor(Dims(pad)) {}

  /// The extents of y.
  Dims output_dims(const TensorDescriptor& x, const FilterDescriptor& w) const {
    int64_t dims[DNNSHIM_DIM_MAX];
    const int rank = x.tensor().rank();
    check(dnnshimGetConvolutionNdForwardOutputDim(get(), x, w, rank, dims));
    return Dims(dims, dims + rank);
  }
};

/// Owns a dnnshimPoolingDescriptor_t.
class PoolingDescriptor : public detail::Owner<dnnshimPoolingStruct> {
 public:
  /// A descriptor that is not set yet.
  PoolingDescriptor() : Owner(dnnshimCreatePoolingDescriptor, dnnshimDestroyPoolingDescriptor) {}
  /// Describes pooling. `window` has one value per spatial axis; `pad` and `stride` may have a
  /// single value.
  PoolingDescriptor(dnnshimPoolingMode_t mode, const Dims& window, const Dims& pad,
                    const Dims& stride, dnnshimNanPropagation_t nan = DNNSHIM_PROPAGATE_NAN)
      : PoolingDescriptor() {
    const detail::PerAxis pads(pad, window.size(), "pad");
    const detail::PerAxis strides(stride, window.size(), "stride");
    check(dnnshimSetPoolingNdDescriptor(get(), mode, nan, window.size(), window.data(), pads.values,
                                        strides.values));
  }

  /// The extents of y.
  Dims output_dims(const TensorDescriptor& x) const {
    int64_t dims[DNNSHIM_DIM_MAX];
    const int rank = x.tensor().rank();
    check(dnnshimGetPoolingNdForwardOutputDim(get(), x, rank, dims));
    return Dims(dims, dims + rank);
  }
};

}  // namespace dnnshim

#endif
