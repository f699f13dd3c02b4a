// dnnshim/ops.h
#include <utility>

#include "api/request.h"
#include "ops/planner.h"

using namespace dnnshim::impl;

struct dnnshimPlan {
  dnnshimPlan(std::shared_ptr<Context> owner, const Request& wanted)
      : context(std::move(owner)), request(wanted), plan(context->prepare(request.problem)) {}
  ~dnnshimPlan() { context->release(plan); }
  dnnshimPlan(const dnnshimPlan&) = delete;
  dnnshimPlan& operator=(const dnnshimPlan&) = delete;

  const PlanPtr& current() {
    if (stale) {
      PlanPtr old = std::exchange(plan, context->prepare_to_run(request.problem));
      context->release(old);
      stale = false;
    }
    return plan;
  }

  std::shared_ptr<Context> context;
  Request request;
  PlanPtr plan;
  bool stale = false;  // an address is less aligned than the plan assumes
  std::string description;
};

namespace {

// Ops are stricter about their scalars than cuDNN's calls, and so than the wrappers.
Request checked(const dnnshimOp_t* op, const Context& context) {
  Request request = translate(need(op, "op"), context.policy);
  check_scalars(request.problem);
  return request;
}

}  // namespace

dnnshimStatus_t dnnshimInitTensor(dnnshimTensor_t* tensor, void* data, dnnshimDataType_t type,
                                  dnnshimTensorFormat_t format, int rank, const int64_t* dims) {
  return guarded(__func__, [&] {
    need(tensor, "tensor") = packed_tensor(type, format, rank, dims);
    tensor->data = data;
  });
}

dnnshimStatus_t dnnshimGetOutputDims(const dnnshimOp_t* op, int64_t* dims) {
  return guarded(__func__, [&] { forward_dims(need(op, "op"), dims); });
}

dnnshimStatus_t dnnshimRun(dnnshimHandle_t handle, const dnnshimOp_t* op) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    context.run(checked(op, context));
  });
}

dnnshimStatus_t dnnshimCreatePlan(dnnshimHandle_t handle, const dnnshimOp_t* op,
                                  dnnshimPlan_t* plan) {
  return guarded(__func__, [&] {
    const Context& context = context_of(handle);
    dnnshimPlan_t& out = need(plan, "the place for the plan");
    out = new dnnshimPlan(handle->context, checked(op, context));
  });
}

dnnshimStatus_t dnnshimSetPlanData(dnnshimPlan_t plan, dnnshimOperand_t operand, const void* data) {
  return guarded(__func__, [&] {
    Request& request = need(plan, "the plan").request;
    for (const Role& role : roles_of(request.problem)) {
      if (static_cast<int>(role.operand) != operand) continue;
      if (role.need == Need::ignored) return;
      Layout& layout = request.problem[role.slot];
      if (!layout.present()) break;
      const int alignment = alignment_of(data);
      if (alignment < size_of(layout.type)) {
        reject(name_of(role.operand), " is aligned to ", alignment, " bytes; ",
               name_of(layout.type), " needs ", size_of(layout.type));
      }
      plan->stale = plan->stale || alignment < layout.alignment;
      layout.alignment = std::min(layout.alignment, alignment);
      request.data[role.slot] = const_cast<void*>(data);
      return;
    }
    const bool known = static_cast<unsigned>(operand) < kOperandCount;
    reject("the plan was made without ", known ? name_of(static_cast<Operand>(operand))
                                               : cat("operand ", static_cast<int>(operand)));
  });
}

dnnshimStatus_t dnnshimGetPlanWorkspaceSize(dnnshimPlan_t plan, size_t* bytes) {
  return guarded(
      __func__, [&] { need(bytes, "bytes") = need(plan, "the plan").current()->workspace_size(); });
}

dnnshimStatus_t dnnshimDescribePlan(dnnshimPlan_t plan, const char** description) {
  return guarded(__func__, [&] {
    const char*& out = need(description, "description");
    const Step& step = need(plan, "the plan").current()->step();
    plan->description = describe(plan->request.problem, step);
    out = plan->description.c_str();
  });
}

dnnshimStatus_t dnnshimRunPlan(dnnshimPlan_t plan, void* workspace, size_t bytes) {
  return guarded(__func__, [&] {
    const PlanPtr& current = need(plan, "the plan").current();
    plan->context->run(current, plan->request, {workspace, bytes});
  });
}

dnnshimStatus_t dnnshimDestroyPlan(dnnshimPlan_t plan) {
  delete plan;
  return DNNSHIM_STATUS_SUCCESS;
}
