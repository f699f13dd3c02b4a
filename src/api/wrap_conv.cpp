// The wrappers that choose a convolution algorithm and run it.
#include "api/algorithm.h"
#include "api/conv_call.h"
#include "core/checked.h"

using namespace dnnshim::impl;

namespace {

struct Shapes : ConvShapes {
  Shapes(dnnshimHandle_t owner, const ConvShapes& shapes) : ConvShapes(shapes), handle(owner) {}
  dnnshimHandle_t handle;
};

Request request_for(const Shapes& s, const ConvCall& call, dnnshimConvolutionAlgo_t algo) {
  const Policy& settings = context_of(s.handle).policy;
  const Policy policy = policy_of(algo, s.pass, settings);
  Request request = call.request(settings);
  request.problem.policy = policy;
  return request;
}

PlanPtr plan_for(const Shapes& s, dnnshimConvolutionAlgo_t algo,
                 const Context::Offer* offer = nullptr) {
  Context& context = context_of(s.handle);
  return context.prepare(request_for(s, ConvCall(s), algo).problem, offer);
}

void choose(const Shapes& s, dnnshimConvolutionPreference_t preference, size_t limit,
            dnnshimConvolutionAlgo_t* algo) {
  if (static_cast<unsigned>(preference) > DNNSHIM_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT) {
    reject("preference ", static_cast<int>(preference), " is not a dnnshimConvolutionPreference_t");
  }
  Policy policy = context_of(s.handle).policy;
  if (preference == DNNSHIM_CONVOLUTION_FWD_NO_WORKSPACE) policy.workspace_limit = 0;
  if (preference == DNNSHIM_CONVOLUTION_FWD_SPECIFY_WORKSPACE_LIMIT) {
    policy.workspace_limit = static_cast<int64_t>(std::min<size_t>(limit, kMaxBytes));
  }
  dnnshimConvolutionAlgo_t& out = need(algo, "algo");
  plan_for(s, algorithm_for(policy));
  out = algorithm_for(policy);
}

// The best plan, then the best without workspace, then named algorithms up to cuDNN's count.
void list(const Shapes& s, bool times, int capacity, int* count,
          dnnshimConvolutionAlgoPerf_t* results, const Context::Offer* offer = nullptr) {
  Context& context = context_of(s.handle);
  if (times) need(count, "count");
  need(results, "results");
  if (capacity < 1) reject("room for ", capacity, " results was given; at least 1 is needed");
  const auto wanted = static_cast<size_t>(std::min(capacity, algorithm_count(s.pass)));
  Timings timings(context, offer);
  std::vector<dnnshimConvolutionAlgoPerf_t> found;
  const auto add = [&](dnnshimConvolutionAlgo_t algo, const PlanPtr& plan) {
    const bool repeats = policy_of(algo, s.pass, context.policy).deterministic;
    found.push_back({algo,
                     DNNSHIM_STATUS_SUCCESS,
                     times ? timings.milliseconds(*plan) : -1,
                     plan != nullptr && algo != 0 ? plan->workspace_size() : 0,
                     repeats ? DNNSHIM_DETERMINISTIC : DNNSHIM_NON_DETERMINISTIC,
                     s.convolution->math,
                     {}});
  };
  Policy policy = times ? timed(context.policy) : context.policy;
  if (offer != nullptr) policy.workspace_limit = offer->workspace.size;
  const dnnshimConvolutionAlgo_t best = algorithm_for(policy);
  add(best, plan_for(s, best, offer));
  try {
    if (found[0].memory > 0 && wanted > 1) {
      Policy frugal = context.policy;
      frugal.workspace_limit = 0;
      // That plan takes long to find and may be very slow, so Find offers number 0 in its place.
      times ? add(0, plan_for(s, 0)) : add(algorithm_for(frugal), nullptr);
    }
    for (int name = 1; found.size() < wanted; ++name) {
      // The last has no workspace either.
      const int algo = found.size() + 1 < wanted ? name : 0;
      const PlanPtr plan = plan_for(s, algo);
      // A name runs the best plan of all, which FindEx's workspace may not hold.
      const bool fits =
          offer == nullptr || static_cast<int64_t>(plan->workspace_size()) <= offer->workspace.size;
      add(fits ? algo : 0, plan);
    }
  } catch (const Error& error) {
    if (error.status() != Status::not_supported) throw;
  }
  std::copy(found.begin(), found.end(), results);
  give(count, static_cast<int>(found.size()));
}

void list_on(const Shapes& s, const ConvData& data, Workspace workspace, int capacity, int* count,
             dnnshimConvolutionAlgoPerf_t* results) {
  const Context::Offer offer{ConvCall(s, data).request({}).data, workspace};
  list(s, true, capacity, count, results, &offer);
}

void count_algorithms(dnnshimHandle_t handle, Pass pass, int* count) {
  context_of(handle);
  need(count, "count") = algorithm_count(pass);
}

void measure(const Shapes& s, dnnshimConvolutionAlgo_t algo, size_t* bytes) {
  size_t& out = need(bytes, "bytes");
  const size_t size = plan_for(s, algo)->workspace_size();
  out = algo == 0 ? 0 : size;
}

void convolve(const Shapes& s, const ConvData& data, const void* alpha, const void* beta,
              dnnshimConvolutionAlgo_t algo, Workspace workspace) {
  Context& context = context_of(s.handle);
  ConvCall call(s, data);
  call.scale(alpha, beta);
  context.run(request_for(s, call, algo), workspace);
}

}  // namespace

dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo) {
  return guarded(__func__, [&] {
    choose({handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}}, preference, memoryLimit, algo);
  });
}

dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results) {
  return guarded(__func__, [&] {
    list({handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}}, false, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimFindConvolutionForwardAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results) {
  return guarded(__func__, [&] {
    list({handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}}, true, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimGetConvolutionForwardWorkspaceSize(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimFilterDescriptor_t wDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t yDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes) {
  return guarded(__func__, [&] {
    measure({handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}}, algo, bytes);
  });
}

dnnshimStatus_t dnnshimConvolutionForward(dnnshimHandle_t handle, const void* alpha,
                                          dnnshimTensorDescriptor_t xDesc, const void* x,
                                          dnnshimFilterDescriptor_t wDesc, const void* w,
                                          dnnshimConvolutionDescriptor_t convDesc,
                                          dnnshimConvolutionAlgo_t algo, void* workspace,
                                          size_t workspaceBytes, const void* beta,
                                          dnnshimTensorDescriptor_t yDesc, void* y) {
  return guarded(__func__, [&] {
    convolve({handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}}, {x, w, y}, alpha, beta, algo,
             {workspace, workspaceBytes});
  });
}

dnnshimStatus_t dnnshimGetConvolutionBackwardDataAlgorithm(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo) {
  return guarded(__func__, [&] {
    choose({handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}}, preference, memoryLimit, algo);
  });
}

dnnshimStatus_t dnnshimGetConvolutionBackwardDataAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results) {
  return guarded(__func__, [&] {
    list({handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}}, false, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimFindConvolutionBackwardDataAlgorithm(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results) {
  return guarded(__func__, [&] {
    list({handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}}, true, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimGetConvolutionBackwardDataWorkspaceSize(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimTensorDescriptor_t dxDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes) {
  return guarded(__func__, [&] {
    measure({handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}}, algo, bytes);
  });
}

dnnshimStatus_t dnnshimConvolutionBackwardData(dnnshimHandle_t handle, const void* alpha,
                                               dnnshimFilterDescriptor_t wDesc, const void* w,
                                               dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                               dnnshimConvolutionDescriptor_t convDesc,
                                               dnnshimConvolutionAlgo_t algo, void* workspace,
                                               size_t workspaceBytes, const void* beta,
                                               dnnshimTensorDescriptor_t dxDesc, void* dx) {
  return guarded(__func__, [&] {
    convolve({handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}}, {dx, w, dy}, alpha, beta, algo,
             {workspace, workspaceBytes});
  });
}

dnnshimStatus_t dnnshimGetConvolutionBackwardFilterAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc,
    dnnshimConvolutionPreference_t preference, size_t memoryLimit, dnnshimConvolutionAlgo_t* algo) {
  return guarded(__func__, [&] {
    choose({handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}}, preference, memoryLimit, algo);
  });
}

dnnshimStatus_t dnnshimGetConvolutionBackwardFilterAlgorithm_v7(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results) {
  return guarded(__func__, [&] {
    list({handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}}, false, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimFindConvolutionBackwardFilterAlgorithm(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc, int capacity,
    int* count, dnnshimConvolutionAlgoPerf_t* results) {
  return guarded(__func__, [&] {
    list({handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}}, true, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimGetConvolutionBackwardFilterWorkspaceSize(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, dnnshimTensorDescriptor_t dyDesc,
    dnnshimConvolutionDescriptor_t convDesc, dnnshimFilterDescriptor_t dwDesc,
    dnnshimConvolutionAlgo_t algo, size_t* bytes) {
  return guarded(__func__, [&] {
    measure({handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}}, algo, bytes);
  });
}

dnnshimStatus_t dnnshimConvolutionBackwardFilter(dnnshimHandle_t handle, const void* alpha,
                                                 dnnshimTensorDescriptor_t xDesc, const void* x,
                                                 dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                                 dnnshimConvolutionDescriptor_t convDesc,
                                                 dnnshimConvolutionAlgo_t algo, void* workspace,
                                                 size_t workspaceBytes, const void* beta,
                                                 dnnshimFilterDescriptor_t dwDesc, void* dw) {
  return guarded(__func__, [&] {
    convolve({handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}}, {x, dw, dy}, alpha, beta, algo,
             {workspace, workspaceBytes});
  });
}

dnnshimStatus_t dnnshimConvolutionBackwardBias(dnnshimHandle_t handle, const void* alpha,
                                               dnnshimTensorDescriptor_t dyDesc, const void* dy,
                                               const void* beta, dnnshimTensorDescriptor_t dbDesc,
                                               void* db) {
  return guarded(__func__, [&] {
    WrappedOp call(DNNSHIM_OP_BIAS, DNNSHIM_PASS_DB);
    call.set(DNNSHIM_DY, dyDesc, dy);
    call.set(DNNSHIM_DB, dbDesc, db);
    call.scale(DNNSHIM_DB, alpha, beta);
    call.run(handle);
  });
}

dnnshimStatus_t dnnshimFindConvolutionForwardAlgorithmEx(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimTensorDescriptor_t yDesc, void* y, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes) {
  return guarded(__func__, [&] {
    list_on({handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}}, {x, w, y},
            {workspace, workspaceBytes}, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimGetConvolutionForwardAlgorithmMaxCount(dnnshimHandle_t handle, int* count) {
  return guarded(__func__, [&] { count_algorithms(handle, Pass::fwd, count); });
}

dnnshimStatus_t dnnshimFindConvolutionBackwardDataAlgorithmEx(
    dnnshimHandle_t handle, dnnshimFilterDescriptor_t wDesc, const void* w,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimTensorDescriptor_t dxDesc, void* dx, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes) {
  return guarded(__func__, [&] {
    list_on({handle, {Pass::dx, dxDesc, wDesc, dyDesc, convDesc}}, {dx, w, dy},
            {workspace, workspaceBytes}, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimGetConvolutionBackwardDataAlgorithmMaxCount(dnnshimHandle_t handle,
                                                                   int* count) {
  return guarded(__func__, [&] { count_algorithms(handle, Pass::dx, count); });
}

dnnshimStatus_t dnnshimFindConvolutionBackwardFilterAlgorithmEx(
    dnnshimHandle_t handle, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimTensorDescriptor_t dyDesc, const void* dy, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimFilterDescriptor_t dwDesc, void* dw, int capacity, int* count,
    dnnshimConvolutionAlgoPerf_t* results, void* workspace, size_t workspaceBytes) {
  return guarded(__func__, [&] {
    list_on({handle, {Pass::dw, xDesc, dwDesc, dyDesc, convDesc}}, {x, dw, dy},
            {workspace, workspaceBytes}, capacity, count, results);
  });
}

dnnshimStatus_t dnnshimGetConvolutionBackwardFilterAlgorithmMaxCount(dnnshimHandle_t handle,
                                                                     int* count) {
  return guarded(__func__, [&] { count_algorithms(handle, Pass::dw, count); });
}

dnnshimStatus_t dnnshimConvolutionBiasActivationForward(
    dnnshimHandle_t handle, const void* alpha1, dnnshimTensorDescriptor_t xDesc, const void* x,
    dnnshimFilterDescriptor_t wDesc, const void* w, dnnshimConvolutionDescriptor_t convDesc,
    dnnshimConvolutionAlgo_t algo, void* workspace, size_t workspaceBytes, const void* alpha2,
    dnnshimTensorDescriptor_t zDesc, const void* z, dnnshimTensorDescriptor_t biasDesc,
    const void* bias, dnnshimActivationDescriptor_t activationDesc, dnnshimTensorDescriptor_t yDesc,
    void* y) {
  return guarded(__func__, [&] {
    Context& context = context_of(handle);
    const Shapes shapes{handle, {Pass::fwd, xDesc, wDesc, yDesc, convDesc}};
    ConvCall call(shapes, {x, w, y});
    call.scale(alpha1, alpha2);
    call.fuse(zDesc, z, biasDesc, bias, need(activationDesc, "the activation descriptor"));
    context.run(request_for(shapes, call, algo), {workspace, workspaceBytes});
    ConvCall::activate(handle, activationDesc, yDesc, y);
  });
}
