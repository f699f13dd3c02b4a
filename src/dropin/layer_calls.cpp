// The calls of activations, other layers and arithmetic that no wrapper takes as they are.
#include "core/checked.h"
#include "dropin/wrapping.h"

using namespace dnnshim::dropin;

namespace {

// For cuDNN 4's calls, which take a bare mode. Kept, so that the native descriptors are made once.
Activation* by_mode(int mode) {
  constexpr int kModes = 4;
  static Activation* const descriptors = [] {
    auto* const all = new (std::nothrow) Activation[kModes];
    for (int i = 0; all != nullptr && i < kModes; ++i)
      all[i].mode = static_cast<dnnshimActivationMode_t>(i);
    return all;
  }();
  return descriptors != nullptr && mode >= 0 && mode < kModes ? &descriptors[mode] : nullptr;
}

template <class Function, class... Arguments>
int ours_or_passed(Function* ours, Function* passed, Arguments... arguments) {
  const int status = ours(arguments...);
  return status == DNNSHIM_PASS_ON ? passed(arguments...) : status;
}

}  // namespace

int ours_CreateActivationDescriptor(void** activationDesc) {
  return create_descriptor<Activation>(__func__, activationDesc);
}

int ours_DestroyActivationDescriptor(void* activationDesc) {
  return destroy_descriptor<Activation>(activationDesc);
}

int ours_CreateLRNDescriptor(void** normDesc) { return create_descriptor<LRN>(__func__, normDesc); }

int ours_DestroyLRNDescriptor(void* lrnDesc) { return destroy_descriptor<LRN>(lrnDesc); }

int ours_CreateOpTensorDescriptor(void** opTensorDesc) {
  return create_descriptor<OpTensor>(__func__, opTensorDesc);
}

int ours_DestroyOpTensorDescriptor(void* opTensorDesc) {
  return destroy_descriptor<OpTensor>(opTensorDesc);
}

int ours_CreateReduceTensorDescriptor(void** reduceTensorDesc) {
  return create_descriptor<ReduceTensor>(__func__, reduceTensorDesc);
}

int ours_DestroyReduceTensorDescriptor(void* reduceTensorDesc) {
  return destroy_descriptor<ReduceTensor>(reduceTensorDesc);
}

int ours_CreateSpatialTransformerDescriptor(void** stDesc) {
  return create_descriptor<SpatialTransformer>(__func__, stDesc);
}

int ours_DestroySpatialTransformerDescriptor(void* stDesc) {
  return destroy_descriptor<SpatialTransformer>(stDesc);
}

int ours_SetActivationDescriptor(void* activationDesc, int mode, int reluNanOpt, double coef) {
  return entry(__func__, [&] {
    check_enum("mode", mode, kLastActivationMode);
    check(dnnshimSetActivationDescriptor(&to_change<Activation>(activationDesc),
                                         static_cast<dnnshimActivationMode_t>(mode),
                                         static_cast<dnnshimNanPropagation_t>(reluNanOpt), coef));
  });
}

int ours_ActivationForwardByMode(void* handle, int mode, const void* alpha, void* xDesc,
                                 const void* x, const void* beta, void* yDesc, void* y) {
  return ours_or_passed(ours_ActivationForward, passed_ActivationForward_500, handle, by_mode(mode),
                        alpha, xDesc, x, beta, yDesc, y);
}

int ours_ActivationBackwardByMode(void* handle, int mode, const void* alpha, void* yDesc,
                                  const void* y, void* dyDesc, const void* dy, void* xDesc,
                                  const void* x, const void* beta, void* dxDesc, void* dx) {
  return ours_or_passed(ours_ActivationBackward, passed_ActivationBackward_500, handle,
                        by_mode(mode), alpha, yDesc, y, dyDesc, dy, xDesc, x, beta, dxDesc, dx);
}

int ours_SetSpatialTransformerNdDescriptor(void* stDesc, int samplerType, int dataType, int nbDims,
                                           const int* dimA) {
  return entry(__func__, [&] {
    check(dnnshimSetSpatialTransformerNdDescriptor(&to_change<SpatialTransformer>(stDesc),
                                                   static_cast<dnnshimSamplerType_t>(samplerType),
                                                   static_cast<dnnshimDataType_t>(dataType), nbDims,
                                                   Wide(dimA, nbDims, "the extents").values));
  });
}

// At least cuDNN's bit for each element, since the call may be passed on.
int ours_DropoutGetReserveSpaceSize(void* xdesc, size_t* sizeInBytes) {
  return entry(__func__, [&] {
    dnnshimTensorStruct floats = shape_of<Tensor>(xdesc);
    check(dnnshimDropoutGetReserveSpaceSize(&floats, sizeInBytes));
    const int64_t words = ceil_div(span_bytes(floats.tensor) / size_of(Type::f32), 32);
    *sizeInBytes = std::max(*sizeInBytes, static_cast<size_t>(words) * sizeof(int32_t));
  });
}
