#include "engines/graph/table.h"

#include <algorithm>

#include "core/defs/window.h"
#include "runtime/cudnn_objects.h"

namespace dnnshim::impl::graph {
namespace {

struct ConvAttributes {
  int type, convolution, x, w, y, alpha, beta;
};

// Indexed by Pass.
constexpr ConvAttributes kPasses[] = {
    {dnn::BACKEND_OPERATION_CONVOLUTION_FORWARD_DESCRIPTOR,
     dnn::ATTR_OPERATION_CONVOLUTION_FORWARD_CONV_DESC, dnn::ATTR_OPERATION_CONVOLUTION_FORWARD_X,
     dnn::ATTR_OPERATION_CONVOLUTION_FORWARD_W, dnn::ATTR_OPERATION_CONVOLUTION_FORWARD_Y,
     dnn::ATTR_OPERATION_CONVOLUTION_FORWARD_ALPHA, dnn::ATTR_OPERATION_CONVOLUTION_FORWARD_BETA},
    {dnn::BACKEND_OPERATION_CONVOLUTION_BACKWARD_DATA_DESCRIPTOR,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_DATA_CONV_DESC,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_DATA_DX, dnn::ATTR_OPERATION_CONVOLUTION_BWD_DATA_W,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_DATA_DY, dnn::ATTR_OPERATION_CONVOLUTION_BWD_DATA_ALPHA,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_DATA_BETA},
    {dnn::BACKEND_OPERATION_CONVOLUTION_BACKWARD_FILTER_DESCRIPTOR,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_FILTER_CONV_DESC,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_FILTER_X, dnn::ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DW,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_FILTER_DY,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_FILTER_ALPHA,
     dnn::ATTR_OPERATION_CONVOLUTION_BWD_FILTER_BETA},
};

class Builder {
 public:
  Builder(const Cudnn& cudnn, const Problem& p)
      : cudnn_(cudnn), p_(p), sum_type_(wide_type(p.type())), axes_(is_3d(p) ? 3 : 2) {}

  std::vector<Descriptor> operations() const {
    // Values between the operations stay in the type of the sums.
    const Descriptor y = tensor(kY);
    const Descriptor sums = p_.has_epilogue() ? tensor(kY, uid_of(kSlotCount)) : y;
    std::vector<Descriptor> operations{convolution(sums)};
    Descriptor biased = sums;
    if (p_.has(kBias)) {
      biased = p_.relu ? tensor(kY, uid_of(kSlotCount + 1)) : y;
      operations.push_back(pointwise(dnn::POINTWISE_ADD, sums, biased)
                               .set(dnn::ATTR_OPERATION_POINTWISE_BDESC, {tensor(kBias)})
                               .finalize());
    }
    if (p_.relu) operations.push_back(pointwise(dnn::POINTWISE_RELU_FWD, biased, y).finalize());
    return operations;
  }

 private:
  Descriptor tensor(Slot slot, int64_t virtual_uid = 0) const {
    const bool is_virtual = virtual_uid != 0;
    const NativeShape shape = native_shape(p_[slot], common_format(p_), axes_ == 3);
    return Descriptor(cudnn_, dnn::BACKEND_TENSOR_DESCRIPTOR)
        .set(dnn::ATTR_TENSOR_DATA_TYPE, dnn::TYPE_DATA_TYPE,
             native_type(is_virtual ? sum_type_ : p_[slot].type))
        .set(dnn::ATTR_TENSOR_DIMENSIONS, dnn::TYPE_INT64, shape.rank, shape.dims.data())
        .set(dnn::ATTR_TENSOR_STRIDES, dnn::TYPE_INT64, shape.rank, shape.strides.data())
        .set(dnn::ATTR_TENSOR_UNIQUE_ID, dnn::TYPE_INT64, is_virtual ? virtual_uid : uid_of(slot))
        .set(dnn::ATTR_TENSOR_BYTE_ALIGNMENT, dnn::TYPE_INT64, int64_t{p_[slot].alignment})
        .set(dnn::ATTR_TENSOR_IS_VIRTUAL, dnn::TYPE_BOOLEAN, is_virtual)
        .finalize();
  }

  Descriptor geometry() const {
    // Equal pads where they give the same output, since more engines take those.
    Axes pad_after = conv_of(p_).pad_before;
    for (int i = 0; i < kMaxSpatial; ++i) {
      if (!pads_equally(p_, i)) pad_after[i] = std::max<int64_t>(overhang(p_, i), 0);
    }
    const int skipped = kMaxSpatial - axes_;
    return Descriptor(cudnn_, dnn::BACKEND_CONVOLUTION_DESCRIPTOR)
        .set(dnn::ATTR_CONVOLUTION_COMP_TYPE, dnn::TYPE_DATA_TYPE, native_type(sum_type_))
        .set(dnn::ATTR_CONVOLUTION_CONV_MODE, dnn::TYPE_CONVOLUTION_MODE,
             conv_of(p_).flip ? dnn::CONVOLUTION : dnn::CROSS_CORRELATION)
        .set(dnn::ATTR_CONVOLUTION_SPATIAL_DIMS, dnn::TYPE_INT64, int64_t{axes_})
        .set(dnn::ATTR_CONVOLUTION_PRE_PADDINGS, dnn::TYPE_INT64, axes_,
             &conv_of(p_).pad_before[skipped])
        .set(dnn::ATTR_CONVOLUTION_POST_PADDINGS, dnn::TYPE_INT64, axes_, &pad_after[skipped])
        .set(dnn::ATTR_CONVOLUTION_DILATIONS, dnn::TYPE_INT64, axes_,
             &conv_of(p_).dilation[skipped])
        .set(dnn::ATTR_CONVOLUTION_FILTER_STRIDES, dnn::TYPE_INT64, axes_,
             &conv_of(p_).stride[skipped])
        .finalize();
  }

  Descriptor convolution(const Descriptor& y) const {
    const ConvAttributes& names = kPasses[static_cast<int>(p_.pass)];
    const int scalar = p_.type() == Type::f64 ? dnn::TYPE_DOUBLE : dnn::TYPE_FLOAT;
    return Descriptor(cudnn_, names.type)
        .set(names.x, {tensor(kX)})
        .set(names.w, {tensor(kW)})
        .set(names.y, {y})
        .set(names.convolution, {geometry()})
        .set(names.alpha, scalar, 1, Scalar(p_.scaling.alpha, p_.type()).get())
        .set(names.beta, scalar, 1, Scalar(p_.scaling.beta, p_.type()).get())
        .finalize();
  }

  Descriptor pointwise(int mode, const Descriptor& in, const Descriptor& out) const {
    Descriptor function(cudnn_, dnn::BACKEND_POINTWISE_DESCRIPTOR);
    function.set(dnn::ATTR_POINTWISE_MODE, dnn::TYPE_POINTWISE_MODE, mode)
        .set(dnn::ATTR_POINTWISE_MATH_PREC, dnn::TYPE_DATA_TYPE, native_type(sum_type_));
    if (mode == dnn::POINTWISE_RELU_FWD) {
      function.set(dnn::ATTR_POINTWISE_NAN_PROPAGATION, dnn::TYPE_NAN_PROPOGATION,
                   dnn::PROPAGATE_NAN);
    }
    return Descriptor(cudnn_, dnn::BACKEND_OPERATION_POINTWISE_DESCRIPTOR)
        .set(dnn::ATTR_OPERATION_POINTWISE_PW_DESCRIPTOR, {function.finalize()})
        .set(dnn::ATTR_OPERATION_POINTWISE_XDESC, {in})
        .set(dnn::ATTR_OPERATION_POINTWISE_YDESC, {out});
  }

  const Cudnn& cudnn_;
  const Problem& p_;
  Type sum_type_;
  int axes_;
};

}  // namespace

Descriptor conv_graph(const Cudnn& cudnn, void* handle, const Problem& p) {
  return Descriptor(cudnn, dnn::BACKEND_OPERATIONGRAPH_DESCRIPTOR)
      .set(dnn::ATTR_OPERATIONGRAPH_OPS, Builder(cudnn, p).operations())
      .set(dnn::ATTR_OPERATIONGRAPH_HANDLE, dnn::TYPE_HANDLE, handle)
      .finalize();
}

}  // namespace dnnshim::impl::graph
