// The wrappers of the spatial transformer.
#include "api/layer_descriptors.h"

using namespace dnnshim::impl;

namespace {

class GridCall : public WrappedOp {
 public:
  GridCall(dnnshimOpKind_t kind, dnnshimPass_t pass, dnnshimSpatialTransformerDescriptor_t desc)
      : WrappedOp(kind, pass), output_(tensor_of(desc, "the spatial transformer")) {
    op.flags = DNNSHIM_FLAG_ALIGN_CORNERS;
  }

  void set_matrices(dnnshimOperand_t operand, const void* data) {
    const int64_t dims[] = {output_.dims[0], 2, 3};
    set_packed(operand, output_.type, DNNSHIM_TENSOR_NCHW, 3, dims, data);
  }
  void set_grid(dnnshimOperand_t operand, const void* data) {
    const int64_t dims[] = {output_.dims[0], 2, output_.dims[2], output_.dims[3]};
    set_packed(operand, output_.type, DNNSHIM_TENSOR_NHWC, 4, dims, data);
  }
  void generate(dnnshimHandle_t handle) const {
    Context& context = context_of(handle);
    Request call = request(context.policy);
    grid_of(call.problem).unit_at_start = output_.dims[2] == 1 || output_.dims[3] == 1;
    context.run(call);
  }

 private:
  const dnnshimTensor_t& output_;
};

}  // namespace

dnnshimStatus_t dnnshimCreateSpatialTransformerDescriptor(
    dnnshimSpatialTransformerDescriptor_t* desc) {
  return create(__func__, desc);
}

dnnshimStatus_t dnnshimDestroySpatialTransformerDescriptor(
    dnnshimSpatialTransformerDescriptor_t desc) {
  return destroy(desc);
}

dnnshimStatus_t dnnshimSetSpatialTransformerNdDescriptor(dnnshimSpatialTransformerDescriptor_t desc,
                                                         dnnshimSamplerType_t sampler,
                                                         dnnshimDataType_t type, int rank,
                                                         const int64_t* dims) {
  return guarded(__func__, [&] {
    checked_choice("the sampler", sampler, DNNSHIM_SAMPLER_BILINEAR);
    type_from(type);
    if (rank != 4) refuse("the rank is ", rank, "; a spatial transformer has rank 4");
    need(desc, "the descriptor").tensor = packed_tensor(type, DNNSHIM_TENSOR_NCHW, rank, dims);
  });
}

dnnshimStatus_t dnnshimSpatialTfGridGeneratorForward(dnnshimHandle_t handle,
                                                     dnnshimSpatialTransformerDescriptor_t desc,
                                                     const void* theta, void* grid) {
  return guarded(__func__, [&] {
    GridCall call(DNNSHIM_OP_AFFINEGRID, DNNSHIM_PASS_FORWARD, desc);
    call.set_matrices(DNNSHIM_X, theta);
    call.set_grid(DNNSHIM_Y, grid);
    call.generate(handle);
  });
}

dnnshimStatus_t dnnshimSpatialTfGridGeneratorBackward(dnnshimHandle_t handle,
                                                      dnnshimSpatialTransformerDescriptor_t desc,
                                                      const void* dgrid, void* dtheta) {
  return guarded(__func__, [&] {
    GridCall call(DNNSHIM_OP_AFFINEGRID, DNNSHIM_PASS_DX, desc);
    call.set_grid(DNNSHIM_DY, dgrid);
    call.set_matrices(DNNSHIM_DX, dtheta);
    call.generate(handle);
  });
}

dnnshimStatus_t dnnshimSpatialTfSamplerForward(dnnshimHandle_t handle,
                                               dnnshimSpatialTransformerDescriptor_t desc,
                                               const void* alpha, dnnshimTensorDescriptor_t xDesc,
                                               const void* x, const void* grid, const void* beta,
                                               dnnshimTensorDescriptor_t yDesc, void* y) {
  return guarded(__func__, [&] {
    GridCall call(DNNSHIM_OP_GRIDSAMPLE, DNNSHIM_PASS_FORWARD, desc);
    call.set(DNNSHIM_X, xDesc, x);
    call.set(DNNSHIM_Y, yDesc, y);
    call.set_grid(DNNSHIM_W, grid);
    call.scale(DNNSHIM_Y, alpha, beta);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimSpatialTfSamplerBackward(
    dnnshimHandle_t handle, dnnshimSpatialTransformerDescriptor_t desc, const void* alpha,
    dnnshimTensorDescriptor_t xDesc, const void* x, const void* beta,
    dnnshimTensorDescriptor_t dxDesc, void* dx, const void* alphaDgrid,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, const void* grid, const void* betaDgrid,
    void* dgrid) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    GridCall data(DNNSHIM_OP_GRIDSAMPLE, DNNSHIM_PASS_DX, desc),
        places(DNNSHIM_OP_GRIDSAMPLE, DNNSHIM_PASS_DW, desc);
    for (GridCall* call : {&data, &places}) {
      call->set(DNNSHIM_DY, dyDesc, dy);
      call->set_grid(DNNSHIM_W, grid);
    }
    data.set(DNNSHIM_DX, dxDesc, dx);
    data.scale(DNNSHIM_DX, alpha, beta);
    places.set(DNNSHIM_X, xDesc, x);
    places.set_grid(DNNSHIM_DW, dgrid);
    places.scale(DNNSHIM_DW, alphaDgrid, betaDgrid);
    // It runs last, since dx may be x.
    const Request second = data.request(context.policy);
    const PlanPtr plan = context.prepare_and_check(second);
    places.run(handle);
    context.run(plan, second);
  });
}
