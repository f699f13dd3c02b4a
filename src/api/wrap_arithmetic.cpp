// The wrappers that fill, scale, combine and reduce tensors.
#include "api/layer_descriptors.h"
#include "ops/buffers.h"

using namespace dnnshim::impl;

namespace {

class ReduceCall : public WrappedOp {
 public:
  ReduceCall(dnnshimReduceTensorDescriptor_t desc, dnnshimTensorDescriptor_t aDesc,
             dnnshimTensorDescriptor_t cDesc, const void* a = nullptr, void* c = nullptr,
             void* indices = nullptr)
      : WrappedOp(DNNSHIM_OP_REDUCE, DNNSHIM_PASS_FORWARD),
        params_{sizeof params_, need(desc, "the descriptor").settings.function} {
    op.params = &params_;
    skip_nan(desc->settings.nan);
    set(DNNSHIM_X, aDesc, a);
    const dnnshimTensor_t& y = set(DNNSHIM_Y, cDesc, c);
    if (desc->settings.indices == DNNSHIM_REDUCE_TENSOR_NO_INDICES) return;
    const bool wide = desc->has_wide_indices && desc->settings.index_type == DNNSHIM_64BIT_INDICES;
    index_bytes =
        span_bytes(set_packed(DNNSHIM_INDICES, wide ? DNNSHIM_DATA_INT64 : DNNSHIM_DATA_INT32,
                              DNNSHIM_TENSOR_NCHW, y.rank, y.dims, indices));
    if (!ReduceParams{static_cast<Reducer>(params_.function)}.picks())
      op.tensors[DNNSHIM_INDICES] = nullptr;
  }

  size_t index_bytes = 0;

 private:
  dnnshimReduceParams_t params_;
};

}  // namespace

dnnshimStatus_t dnnshimSetTensor(dnnshimHandle_t handle, dnnshimTensorDescriptor_t yDesc, void* y,
                                 const void* value) {
  return guarded(__func__, [&] {
    WrappedOp call(DNNSHIM_OP_FILL, DNNSHIM_PASS_FORWARD);
    const Type type = type_from(call.set(DNNSHIM_Y, yDesc, y).type);
    if (value == nullptr) reject("the value is null");
    call.op.alpha = load<double>(value, type, 0);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimScaleTensor(dnnshimHandle_t handle, dnnshimTensorDescriptor_t yDesc, void* y,
                                   const void* alpha) {
  return guarded(__func__, [&] {
    WrappedOp call(DNNSHIM_OP_FILL, DNNSHIM_PASS_FORWARD);
    call.set(DNNSHIM_Y, yDesc, y);
    call.op.alpha = 0;
    call.op.beta = call.scalar(DNNSHIM_Y, alpha, "alpha");
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimCreateOpTensorDescriptor(dnnshimOpTensorDescriptor_t* desc) {
  return create(__func__, desc);
}

dnnshimStatus_t dnnshimDestroyOpTensorDescriptor(dnnshimOpTensorDescriptor_t desc) {
  return destroy(desc);
}

dnnshimStatus_t dnnshimSetOpTensorDescriptor(dnnshimOpTensorDescriptor_t desc,
                                             dnnshimOpTensorOp_t op, dnnshimDataType_t computeType,
                                             dnnshimNanPropagation_t nan) {
  return guarded(__func__, [&] {
    checked_choice("op", op, DNNSHIM_OP_TENSOR_NOT);
    checked_choice("the NaN option", nan, DNNSHIM_PROPAGATE_NAN);
    need(desc, "the descriptor") = {op, computeType, nan};
  });
}

dnnshimStatus_t dnnshimGetOpTensorDescriptor(dnnshimOpTensorDescriptor_t desc,
                                             dnnshimOpTensorOp_t* op,
                                             dnnshimDataType_t* computeType,
                                             dnnshimNanPropagation_t* nan) {
  return guarded(__func__, [&] {
    const dnnshimOpTensorStruct& own = need(desc, "the descriptor");
    give(op, own.function);
    give(computeType, own.compute_type);
    give(nan, own.nan);
  });
}

dnnshimStatus_t dnnshimOpTensor(dnnshimHandle_t handle, dnnshimOpTensorDescriptor_t desc,
                                const void* alpha1, dnnshimTensorDescriptor_t aDesc, const void* a,
                                const void* alpha2, dnnshimTensorDescriptor_t bDesc, const void* b,
                                const void* beta, dnnshimTensorDescriptor_t cDesc, void* c) {
  return guarded(__func__, [&] {
    WrappedOp call(DNNSHIM_OP_ELEMENTWISE, DNNSHIM_PASS_FORWARD);
    call.set(DNNSHIM_X, aDesc, a);
    call.set(DNNSHIM_Y, cDesc, c);
    dnnshimElementwiseParams_t params{sizeof params, need(desc, "the descriptor").function,
                                      call.scalar(DNNSHIM_Y, alpha1, "alpha1"), 1};
    if (params.function < DNNSHIM_OP_TENSOR_SQRT) {
      call.set(DNNSHIM_Z, bDesc, b);
      params.zGain = call.scalar(DNNSHIM_Y, alpha2, "alpha2");
    }
    call.op.params = &params;
    call.op.beta = call.scalar(DNNSHIM_Y, beta, "beta");
    call.skip_nan(desc->nan);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimCreateReduceTensorDescriptor(dnnshimReduceTensorDescriptor_t* desc) {
  return create(__func__, desc);
}

dnnshimStatus_t dnnshimDestroyReduceTensorDescriptor(dnnshimReduceTensorDescriptor_t desc) {
  return destroy(desc);
}

dnnshimStatus_t dnnshimSetReduceTensorDescriptor(dnnshimReduceTensorDescriptor_t desc,
                                                 dnnshimReduceTensorOp_t op,
                                                 dnnshimDataType_t computeType,
                                                 dnnshimNanPropagation_t nan,
                                                 dnnshimReduceTensorIndices_t indices,
                                                 dnnshimIndicesType_t indicesType) {
  return guarded(__func__, [&] {
    checked_choice("op", op, DNNSHIM_REDUCE_TENSOR_MUL_NO_ZEROS);
    checked_choice("the NaN option", nan, DNNSHIM_PROPAGATE_NAN);
    checked_choice("indices", indices, DNNSHIM_REDUCE_TENSOR_FLATTENED_INDICES);
    checked_choice("indicesType", indicesType, DNNSHIM_8BIT_INDICES);
    need(desc, "the descriptor").settings = {op, computeType, nan, indices, indicesType};
  });
}

dnnshimStatus_t dnnshimGetReduceTensorDescriptor(dnnshimReduceTensorDescriptor_t desc,
                                                 dnnshimReduceTensorOp_t* op,
                                                 dnnshimDataType_t* computeType,
                                                 dnnshimNanPropagation_t* nan,
                                                 dnnshimReduceTensorIndices_t* indices,
                                                 dnnshimIndicesType_t* indicesType) {
  return guarded(__func__, [&] {
    const auto& own = need(desc, "the descriptor").settings;
    give(op, own.function);
    give(computeType, own.compute_type);
    give(nan, own.nan);
    give(indices, own.indices);
    give(indicesType, own.index_type);
  });
}

dnnshimStatus_t dnnshimGetReductionIndicesSize(dnnshimHandle_t handle,
                                               dnnshimReduceTensorDescriptor_t desc,
                                               dnnshimTensorDescriptor_t aDesc,
                                               dnnshimTensorDescriptor_t cDesc, size_t* bytes) {
  return guarded(__func__, [&] {
    context_of(handle);
    need(bytes, "bytes") = ReduceCall(desc, aDesc, cDesc).index_bytes;
  });
}

dnnshimStatus_t dnnshimGetReductionWorkspaceSize(dnnshimHandle_t handle,
                                                 dnnshimReduceTensorDescriptor_t desc,
                                                 dnnshimTensorDescriptor_t aDesc,
                                                 dnnshimTensorDescriptor_t cDesc, size_t* bytes) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    size_t& out = need(bytes, "bytes");
    out = context.prepare(ReduceCall(desc, aDesc, cDesc).request(context.policy).problem)
              ->workspace_size();
  });
}

dnnshimStatus_t dnnshimReduceTensor(dnnshimHandle_t handle, dnnshimReduceTensorDescriptor_t desc,
                                    void* indices, size_t indicesBytes, void* workspace,
                                    size_t workspaceBytes, const void* alpha,
                                    dnnshimTensorDescriptor_t aDesc, const void* a,
                                    const void* beta, dnnshimTensorDescriptor_t cDesc, void* c) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    ReduceCall call(desc, aDesc, cDesc, a, c, indices);
    if (call.op.tensors[DNNSHIM_INDICES] != nullptr)
      check_room("indices", indicesBytes, call.index_bytes);
    call.scale(DNNSHIM_Y, alpha, beta);
    context.run(call.request(context.policy), {workspace, workspaceBytes});
  });
}
