// The wrappers for pooling.
#include "api/descriptors.h"

using namespace dnnshim::impl;

namespace {

void set(dnnshimPoolingDescriptor_t desc, dnnshimPoolingMode_t mode, dnnshimNanPropagation_t nan,
         const Window& window) {
  if (static_cast<unsigned>(mode) > DNNSHIM_POOLING_MAX_DETERMINISTIC) {
    reject("mode ", static_cast<int>(mode), " is not a dnnshimPoolingMode_t");
  }
  if (static_cast<unsigned>(nan) > DNNSHIM_PROPAGATE_NAN) {
    reject("NaN option ", static_cast<int>(nan), " is not a dnnshimNanPropagation_t");
  }
  need(desc, "the descriptor") = {window, mode, nan};
}

// The forward pass, with its x.
class PoolingCall : public WrappedOp {
 public:
  PoolingCall(dnnshimPoolingDescriptor_t desc, dnnshimTensorDescriptor_t x, const void* data)
      : WrappedOp(
            need(desc, "the pooling descriptor").is_max() ? DNNSHIM_OP_MAXPOOL : DNNSHIM_OP_AVGPOOL,
            DNNSHIM_PASS_FORWARD),
        deterministic_(desc->mode == DNNSHIM_POOLING_MAX_DETERMINISTIC) {
    desc->window.apply(set(DNNSHIM_X, x, data).rank, op);
    if (desc->mode == DNNSHIM_POOLING_AVERAGE_COUNT_INCLUDE_PADDING)
      op.flags |= DNNSHIM_FLAG_COUNT_PAD;
    if (desc->is_max() && desc->nan == DNNSHIM_NOT_PROPAGATE_NAN) op.flags |= DNNSHIM_FLAG_SKIP_NAN;
  }

  void run(dnnshimHandle_t handle) const {
    Context& context = context_of(handle);
    Request call = request(context.policy);
    // Programs get ceil mode and uneven padding by passing a y that is larger than the formula
    // says.
    pool_of(call.problem).any_output = true;
    call.problem.policy.deterministic |= deterministic_;
    context.run(call);
  }

 private:
  bool deterministic_;
};

// Not the op's own formula: cuDNN takes a pad that is as wide as the window.
void output_dims(dnnshimPoolingDescriptor_t desc, dnnshimTensorDescriptor_t input, int rank,
                 int64_t* dims) {
  const PoolingCall call(desc, input, nullptr);
  dnnshimTensor_t y = tensor_of(input, "x");
  if (rank != y.rank) reject(rank, " extents were asked for, but x has rank ", y.rank);
  const Window& window = desc->window;
  for (int i = 0; i < window.axes; ++i) {
    const int64_t padded = y.dims[2 + i] + window.pad_before[i] + window.pad_after[i];
    if (y.dims[2 + i] == 0)
      reject("x has shape ", extents_text(tensor_of(input, "x").dims, rank),
             "; spatial extents must be at least 1");
    if (padded < window.size[i]) {
      reject("the window spans ", window.size[i], " cells on spatial axis ", i,
             ", but the padded input has only ", padded);
    }
    y.dims[2 + i] = (padded - window.size[i]) / window.stride[i] + 1;
  }
  std::copy_n(y.dims, rank, &need(dims, "the place for the extents"));
}

}  // namespace

dnnshimStatus_t dnnshimCreatePoolingDescriptor(dnnshimPoolingDescriptor_t* desc) {
  return create(__func__, desc);
}

dnnshimStatus_t dnnshimDestroyPoolingDescriptor(dnnshimPoolingDescriptor_t desc) {
  return destroy(desc);
}

dnnshimStatus_t dnnshimSetPooling2dDescriptor(dnnshimPoolingDescriptor_t desc,
                                              dnnshimPoolingMode_t mode,
                                              dnnshimNanPropagation_t nan, int64_t windowH,
                                              int64_t windowW, int64_t padH, int64_t padW,
                                              int64_t strideH, int64_t strideW) {
  return guarded(__func__, [&] {
    const int64_t window[] = {windowH, windowW};
    const int64_t pad[] = {padH, padW};
    const int64_t stride[] = {strideH, strideW};
    set(desc, mode, nan, Window::make(2, window, pad, stride, nullptr));
  });
}

dnnshimStatus_t dnnshimSetPoolingNdDescriptor(dnnshimPoolingDescriptor_t desc,
                                              dnnshimPoolingMode_t mode,
                                              dnnshimNanPropagation_t nan, int axes,
                                              const int64_t* window, const int64_t* pad,
                                              const int64_t* stride) {
  return guarded(__func__, [&] {
    set(desc, mode, nan, Window::make(axes, &need(window, "window"), pad, stride, nullptr));
  });
}

dnnshimStatus_t dnnshimSetPoolingPadAfter(dnnshimPoolingDescriptor_t desc, int axes,
                                          const int64_t* pad) {
  return guarded(__func__, [&] { need(desc, "the descriptor").window.set_pad_after(axes, pad); });
}

dnnshimStatus_t dnnshimGetPooling2dDescriptor(dnnshimPoolingDescriptor_t desc,
                                              dnnshimPoolingMode_t* mode,
                                              dnnshimNanPropagation_t* nan, int64_t* windowH,
                                              int64_t* windowW, int64_t* padH, int64_t* padW,
                                              int64_t* strideH, int64_t* strideW) {
  return guarded(__func__, [&] {
    const Window& own = need(desc, "the descriptor").window;
    own.require_2d();
    give(mode, desc->mode);
    give(nan, desc->nan);
    give_each({windowH, windowW}, own.size.data());
    give_each({padH, padW}, own.pad_before.data());
    give_each({strideH, strideW}, own.stride.data());
  });
}

dnnshimStatus_t dnnshimGetPoolingNdDescriptor(dnnshimPoolingDescriptor_t desc, int capacity,
                                              dnnshimPoolingMode_t* mode,
                                              dnnshimNanPropagation_t* nan, int* axes,
                                              int64_t* window, int64_t* pad, int64_t* stride) {
  return guarded(__func__, [&] {
    const Window& own = need(desc, "the descriptor").window;
    own.require_set();
    give(mode, desc->mode);
    give(nan, desc->nan);
    give(axes, own.axes);
    give_values(window, capacity, own.size.data(), own.axes);
    give_values(pad, capacity, own.pad_before.data(), own.axes);
    give_values(stride, capacity, own.stride.data(), own.axes);
  });
}

dnnshimStatus_t dnnshimGetPooling2dForwardOutputDim(dnnshimPoolingDescriptor_t desc,
                                                    dnnshimTensorDescriptor_t xDesc, int64_t* n,
                                                    int64_t* c, int64_t* h, int64_t* w) {
  return guarded(__func__, [&] {
    int64_t dims[4];
    output_dims(desc, xDesc, 4, dims);
    give_each({n, c, h, w}, dims);
  });
}

dnnshimStatus_t dnnshimGetPoolingNdForwardOutputDim(dnnshimPoolingDescriptor_t desc,
                                                    dnnshimTensorDescriptor_t xDesc, int rank,
                                                    int64_t* dims) {
  return guarded(__func__, [&] { output_dims(desc, xDesc, rank, dims); });
}

dnnshimStatus_t dnnshimPoolingForward(dnnshimHandle_t handle, dnnshimPoolingDescriptor_t desc,
                                      const void* alpha, dnnshimTensorDescriptor_t xDesc,
                                      const void* x, const void* beta,
                                      dnnshimTensorDescriptor_t yDesc, void* y) {
  return guarded(__func__, [&] {
    PoolingCall call(desc, xDesc, x);
    call.set(DNNSHIM_Y, yDesc, y);
    call.scale(DNNSHIM_Y, alpha, beta);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimPoolingBackward(dnnshimHandle_t handle, dnnshimPoolingDescriptor_t desc,
                                       const void* alpha, dnnshimTensorDescriptor_t /*yDesc*/,
                                       const void* /*y*/, dnnshimTensorDescriptor_t dyDesc,
                                       const void* dy, dnnshimTensorDescriptor_t xDesc,
                                       const void* x, const void* beta,
                                       dnnshimTensorDescriptor_t dxDesc, void* dx) {
  return guarded(__func__, [&] {
    PoolingCall call(desc, dxDesc, nullptr);
    call.op.pass = DNNSHIM_PASS_DX;
    if (desc->is_max()) call.set(DNNSHIM_X, xDesc, x);
    call.set(DNNSHIM_DY, dyDesc, dy);
    call.set(DNNSHIM_DX, dxDesc, dx);
    call.scale(DNNSHIM_DX, alpha, beta);
    call.run(handle);
  });
}
