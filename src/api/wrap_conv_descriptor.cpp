// The wrappers for the convolution descriptor.
#include "api/descriptors.h"

using namespace dnnshim::impl;

namespace {

void set(dnnshimConvolutionDescriptor_t desc, const Window& window, dnnshimConvolutionMode_t mode,
         dnnshimDataType_t compute_type) {
  if (mode != DNNSHIM_CONVOLUTION && mode != DNNSHIM_CROSS_CORRELATION) {
    reject("mode ", static_cast<int>(mode),
           " is unknown; use DNNSHIM_CONVOLUTION or DNNSHIM_CROSS_CORRELATION");
  }
  type_from(compute_type);
  need(desc, "the descriptor").window = window;
  desc->mode = mode;
  desc->compute_type = compute_type;
}

void output_dims(dnnshimConvolutionDescriptor_t desc, dnnshimTensorDescriptor_t x,
                 dnnshimFilterDescriptor_t w, int rank, int64_t* dims) {
  WrappedOp call(DNNSHIM_OP_CONV, DNNSHIM_PASS_FORWARD);
  call.set(DNNSHIM_W, w, nullptr);
  const int own = call.set(DNNSHIM_X, x, nullptr).rank;
  need(desc, "the descriptor").apply(own, call.op);
  if (rank != own) reject(rank, " extents were asked for, but x has rank ", own);
  forward_dims(call.op, dims);
}

}  // namespace

void dnnshimConvolutionStruct::apply(int rank, dnnshimOp_t& op) const {
  window.apply(rank, op);
  op.groups = groups;
  if (mode == DNNSHIM_CONVOLUTION) op.flags |= DNNSHIM_FLAG_FLIP;
  if (math != DNNSHIM_DEFAULT_MATH && math != DNNSHIM_FMA_MATH) op.flags |= DNNSHIM_FLAG_TF32;
}

dnnshimStatus_t dnnshimCreateConvolutionDescriptor(dnnshimConvolutionDescriptor_t* desc) {
  return create(__func__, desc);
}

dnnshimStatus_t dnnshimDestroyConvolutionDescriptor(dnnshimConvolutionDescriptor_t desc) {
  return destroy(desc);
}

dnnshimStatus_t dnnshimSetConvolution2dDescriptor(dnnshimConvolutionDescriptor_t desc, int64_t padH,
                                                  int64_t padW, int64_t strideH, int64_t strideW,
                                                  int64_t dilationH, int64_t dilationW,
                                                  dnnshimConvolutionMode_t mode,
                                                  dnnshimDataType_t computeType) {
  return guarded(__func__, [&] {
    const int64_t pad[] = {padH, padW};
    const int64_t stride[] = {strideH, strideW};
    const int64_t dilation[] = {dilationH, dilationW};
    set(desc, Window::make(2, nullptr, pad, stride, dilation), mode, computeType);
  });
}

dnnshimStatus_t dnnshimSetConvolutionNdDescriptor(dnnshimConvolutionDescriptor_t desc, int axes,
                                                  const int64_t* pad, const int64_t* stride,
                                                  const int64_t* dilation,
                                                  dnnshimConvolutionMode_t mode,
                                                  dnnshimDataType_t computeType) {
  return guarded(__func__, [&] {
    set(desc, Window::make(axes, nullptr, pad, stride, &need(dilation, "dilation")), mode,
        computeType);
  });
}

dnnshimStatus_t dnnshimSetConvolutionPadAfter(dnnshimConvolutionDescriptor_t desc, int axes,
                                              const int64_t* pad) {
  return guarded(__func__, [&] { need(desc, "the descriptor").window.set_pad_after(axes, pad); });
}

dnnshimStatus_t dnnshimSetConvolutionGroupCount(dnnshimConvolutionDescriptor_t desc,
                                                int64_t groups) {
  return guarded(__func__, [&] {
    if (groups < 1) reject("groups is ", groups, "; it must be at least 1");
    need(desc, "the descriptor").groups = groups;
  });
}

dnnshimStatus_t dnnshimSetConvolutionMathType(dnnshimConvolutionDescriptor_t desc,
                                              dnnshimMathType_t mathType) {
  return guarded(__func__, [&] {
    if (static_cast<unsigned>(mathType) > DNNSHIM_FMA_MATH) {
      reject("math type ", static_cast<int>(mathType), " is not a dnnshimMathType_t");
    }
    need(desc, "the descriptor").math = mathType;
  });
}

dnnshimStatus_t dnnshimGetConvolution2dDescriptor(dnnshimConvolutionDescriptor_t desc,
                                                  int64_t* padH, int64_t* padW, int64_t* strideH,
                                                  int64_t* strideW, int64_t* dilationH,
                                                  int64_t* dilationW,
                                                  dnnshimConvolutionMode_t* mode,
                                                  dnnshimDataType_t* computeType) {
  return guarded(__func__, [&] {
    const Window& window = need(desc, "the descriptor").window;
    window.require_2d();
    give_each({padH, padW}, window.pad_before.data());
    give_each({strideH, strideW}, window.stride.data());
    give_each({dilationH, dilationW}, window.dilation.data());
    give(mode, desc->mode);
    give(computeType, desc->compute_type);
  });
}

dnnshimStatus_t dnnshimGetConvolutionNdDescriptor(dnnshimConvolutionDescriptor_t desc, int capacity,
                                                  int* axes, int64_t* pad, int64_t* stride,
                                                  int64_t* dilation, dnnshimConvolutionMode_t* mode,
                                                  dnnshimDataType_t* computeType) {
  return guarded(__func__, [&] {
    const Window& window = need(desc, "the descriptor").window;
    window.require_set();
    give(axes, window.axes);
    give_values(pad, capacity, window.pad_before.data(), window.axes);
    give_values(stride, capacity, window.stride.data(), window.axes);
    give_values(dilation, capacity, window.dilation.data(), window.axes);
    give(mode, desc->mode);
    give(computeType, desc->compute_type);
  });
}

dnnshimStatus_t dnnshimGetConvolutionGroupCount(dnnshimConvolutionDescriptor_t desc,
                                                int64_t* groups) {
  return guarded(__func__, [&] { need(groups, "groups") = need(desc, "the descriptor").groups; });
}

dnnshimStatus_t dnnshimGetConvolutionMathType(dnnshimConvolutionDescriptor_t desc,
                                              dnnshimMathType_t* mathType) {
  return guarded(__func__, [&] { need(mathType, "mathType") = need(desc, "the descriptor").math; });
}

dnnshimStatus_t dnnshimGetConvolution2dForwardOutputDim(dnnshimConvolutionDescriptor_t desc,
                                                        dnnshimTensorDescriptor_t xDesc,
                                                        dnnshimFilterDescriptor_t wDesc, int64_t* n,
                                                        int64_t* c, int64_t* h, int64_t* w) {
  return guarded(__func__, [&] {
    int64_t dims[4];
    output_dims(desc, xDesc, wDesc, 4, dims);
    give_each({n, c, h, w}, dims);
  });
}

dnnshimStatus_t dnnshimGetConvolutionNdForwardOutputDim(dnnshimConvolutionDescriptor_t desc,
                                                        dnnshimTensorDescriptor_t xDesc,
                                                        dnnshimFilterDescriptor_t wDesc, int rank,
                                                        int64_t* dims) {
  return guarded(__func__, [&] { output_dims(desc, xDesc, wDesc, rank, dims); });
}
