// Activations, by descriptor and by cuDNN 4's bare mode. The installed cuDNN computes them, except
// for ReLU on the CPU.
#include "dropin/installed.h"
#include "dropin/passing.h"

using namespace dnnshim::dropin;

namespace {

bool is_relu_on_cpu(void* handle, void* activation) {
  const DropInMark* const own = handle != nullptr ? DropInMark::of(handle) : nullptr;
  return own != nullptr && own->on_gpu == 0 && activation != nullptr &&
         as<Activation>(activation).mode == dnn::ACTIVATION_RELU;
}

// Calls cuDNN's function that takes a descriptor, under the name that the installed one has for it.
template <class Call>
int pass(const char* name, Counterpart& since_5, Counterpart& in_4, const Call& call) {
  bool old = false;
  const int status = entry(name, [&] { old = installed().version() < since_5.since; });
  return status != 0 ? status : passed(old ? in_4 : since_5, call);
}

// Kept, so that the native descriptors are made once.
Activation* by_mode(int mode) {
  constexpr int kModes = 4;
  static Activation* const descriptors = [] {
    auto* const all = new (std::nothrow) Activation[kModes];
    for (int i = 0; all != nullptr && i < kModes; ++i) all[i].mode = i;
    return all;
  }();
  return descriptors != nullptr && mode >= 0 && mode < kModes ? &descriptors[mode] : nullptr;
}

}  // namespace

int ours_CreateActivationDescriptor(void** activationDesc) {
  return create_descriptor<Activation>(__func__, activationDesc);
}

int ours_DestroyActivationDescriptor(void* activationDesc) {
  return destroy_descriptor<Activation>(activationDesc);
}

int ours_SetActivationDescriptor(void* activationDesc, int mode, int reluNanOpt, double coef) {
  return entry(__func__, [&] {
    check_enum("mode", mode, kLastActivationMode);
    if (reluNanOpt != 0 && reluNanOpt != 1)
      reject("the NaN option is ", reluNanOpt, ", not 0 or 1");
    Activation& own = to_change<Activation>(activationDesc);
    own.mode = mode;
    own.nan = reluNanOpt;
    own.coefficient = coef;
  });
}

int ours_GetActivationDescriptor(void* activationDesc, int* mode, int* reluNanOpt, double* coef) {
  return entry(__func__, [&] {
    const Activation& own = as<Activation>(activationDesc);
    give(mode, own.mode);
    give(reluNanOpt, own.nan);
    give(coef, own.coefficient);
  });
}

int ours_SetActivationDescriptorSwishBeta(void* activationDesc, double swish_beta) {
  return entry(__func__, [&] { to_change<Activation>(activationDesc).swish_beta = swish_beta; });
}

int ours_GetActivationDescriptorSwishBeta(void* activationDesc, double* swish_beta) {
  return entry(__func__, [&] { give(swish_beta, as<Activation>(activationDesc).swish_beta); });
}

int ours_ActivationForward(void* handle, void* activationDesc, const void* alpha, void* xDesc,
                           const void* x, const void* beta, void* yDesc, void* y) {
  if (is_relu_on_cpu(handle, activationDesc)) {
    return entry(__func__, [&] {
      WrappedOp call(DNNSHIM_OP_RELU, DNNSHIM_PASS_FORWARD);
      call.set(DNNSHIM_X, &as<Tensor>(xDesc), x);
      call.set(DNNSHIM_Y, &as<Tensor>(yDesc), y);
      call.scale(DNNSHIM_X, alpha, beta);
      call.run(Lease(handle));
    });
  }
  static Counterpart since_5{"cudnnActivationForward", make_version(5), kNoCeiling};
  static Counterpart in_4{"cudnnActivationForward_v4", make_version(4), make_version(5)};
  return pass(__func__, since_5, in_4, [&](Passing& call) {
    return call.to(ours_ActivationForward)(call.handle(handle), Passing::activation(activationDesc),
                                           alpha, Passing::tensor(xDesc), x, beta,
                                           Passing::tensor(yDesc), y);
  });
}

int ours_ActivationForwardByMode(void* handle, int mode, const void* alpha, void* xDesc,
                                 const void* x, const void* beta, void* yDesc, void* y) {
  return ours_ActivationForward(handle, by_mode(mode), alpha, xDesc, x, beta, yDesc, y);
}

int ours_ActivationBackward(void* handle, void* activationDesc, const void* alpha, void* yDesc,
                            const void* y, void* dyDesc, const void* dy, void* xDesc, const void* x,
                            const void* beta, void* dxDesc, void* dx) {
  if (is_relu_on_cpu(handle, activationDesc)) {
    return entry(__func__, [&] {
      WrappedOp call(DNNSHIM_OP_RELU, DNNSHIM_PASS_DX);
      // Either will do, since they are positive in the same places.
      call.set(DNNSHIM_X, &as<Tensor>(x != nullptr ? xDesc : yDesc), x != nullptr ? x : y);
      call.set(DNNSHIM_DY, &as<Tensor>(dyDesc), dy);
      call.set(DNNSHIM_DX, &as<Tensor>(dxDesc), dx);
      call.scale(DNNSHIM_X, alpha, beta);
      call.run(Lease(handle));
    });
  }
  static Counterpart since_5{"cudnnActivationBackward", make_version(5), kNoCeiling};
  static Counterpart in_4{"cudnnActivationBackward_v4", make_version(4), make_version(5)};
  return pass(__func__, since_5, in_4, [&](Passing& call) {
    return call.to(ours_ActivationBackward)(
        call.handle(handle), Passing::activation(activationDesc), alpha, Passing::tensor(yDesc), y,
        Passing::tensor(dyDesc), dy, Passing::tensor(xDesc), x, beta, Passing::tensor(dxDesc), dx);
  });
}

int ours_ActivationBackwardByMode(void* handle, int mode, const void* alpha, void* yDesc,
                                  const void* y, void* dyDesc, const void* dy, void* xDesc,
                                  const void* x, const void* beta, void* dxDesc, void* dx) {
  return ours_ActivationBackward(handle, by_mode(mode), alpha, yDesc, y, dyDesc, dy, xDesc, x, beta,
                                 dxDesc, dx);
}
