#include "dropin/descriptors.h"

#include "core/checked.h"
#include "dropin/installed.h"
#include "runtime/system.h"

namespace dnnshim::dropin {
namespace {

struct Ints {
  Ints(const int64_t* from, int count) { give_ints(values, count, from, count); }
  int values[DNNSHIM_DIM_MAX] = {};
};

// For the setters that only the drop-in calls.
template <class... Arguments>
void call_by_name(const Cudnn& cudnn, const char* name, Arguments... arguments) {
  using Setter = int(Arguments...);
  cudnn.call(Symbol<Setter>{name, reinterpret_cast<Setter*>(
                                      installed_function(name, make_version(4), kNoCeiling))},
             arguments...);
}

}  // namespace

Twinned::~Twinned() {
  // cuDNN may have shut down already.
  if (system::exiting())
    static_cast<void>(native_.release());  // NOLINT(bugprone-unused-return-value)
}

void* Twinned::native() {
  const std::lock_guard<std::mutex> lock(mutex_);
  if (stale_) native_ = make_native(installed());
  stale_ = false;
  return native_.get();
}

// One that has not been set stays so: the call may be about to fill it in.
Native Tensor::make_native(const Cudnn& cudnn) const {
  Native made = create_native(cudnn, cudnn.CreateTensorDescriptor, cudnn.DestroyTensorDescriptor);
  const Ints dims(tensor.dims, tensor.rank);
  const int type = tensor.type;
  if (vectorised) {
    call_by_name(cudnn, "cudnnSetTensorNdDescriptorEx", made.get(), kVectorFormat, type,
                 tensor.rank, dims.values);
  } else if (tensor.rank > 0) {
    cudnn.call(cudnn.SetTensorNdDescriptor, made.get(), type, tensor.rank, dims.values,
               Ints(tensor.strides, tensor.rank).values);
  }
  return made;
}

Native Filter::make_native(const Cudnn& cudnn) const {
  Native made = create_native(cudnn, cudnn.CreateFilterDescriptor, cudnn.DestroyFilterDescriptor);
  if (tensor.rank > 0) {
    call_by_name(cudnn,
                 cudnn.SetFilterNdDescriptor ? "cudnnSetFilterNdDescriptor"
                                             : "cudnnSetFilterNdDescriptor_v4",
                 made.get(), static_cast<int>(tensor.type),
                 vectorised ? kVectorFormat : static_cast<int>(format), tensor.rank,
                 Ints(tensor.dims, tensor.rank).values);
  }
  return made;
}

Native Convolution::make_native(const Cudnn& cudnn) const {
  Native made =
      create_native(cudnn, cudnn.CreateConvolutionDescriptor, cudnn.DestroyConvolutionDescriptor);
  window.require_set();
  const auto ints = [&](const Axes& values) { return Ints(values.data(), window.axes); };
  cudnn.call(cudnn.SetConvolutionNdDescriptor, made.get(), window.axes,
             ints(window.pad_before).values, ints(window.stride).values,
             ints(window.dilation).values, mode, compute_type);
  if (groups > 1) cudnn.call(cudnn.SetConvolutionGroupCount, made.get(), narrow(groups));
  if (math != DNNSHIM_DEFAULT_MATH) cudnn.call(cudnn.SetConvolutionMathType, made.get(), math);
  if (reorder != 0) call_by_name(cudnn, "cudnnSetConvolutionReorderType", made.get(), reorder);
  return made;
}

Native Pooling::make_native(const Cudnn& cudnn) const {
  Native made = create_native(cudnn, cudnn.CreatePoolingDescriptor, cudnn.DestroyPoolingDescriptor);
  window.require_set();
  const auto ints = [&](const Axes& values) { return Ints(values.data(), window.axes); };
  cudnn.call(
      cudnn.SetPoolingNdDescriptor ? cudnn.SetPoolingNdDescriptor : cudnn.SetPoolingNdDescriptor_v4,
      made.get(), mode, nan, window.axes, ints(window.size).values, ints(window.pad_before).values,
      ints(window.stride).values);
  return made;
}

Native Activation::make_native(const Cudnn& cudnn) const {
  Native made =
      create_native(cudnn, cudnn.CreateActivationDescriptor, cudnn.DestroyActivationDescriptor);
  cudnn.call(cudnn.SetActivationDescriptor, made.get(), mode, nan, coefficient);
  if (swish_beta != 1)
    call_by_name(cudnn, "cudnnSetActivationDescriptorSwishBeta", made.get(), swish_beta);
  return made;
}

Native LRN::make_native(const Cudnn& cudnn) const {
  Native made = create_native(cudnn, cudnn.CreateLRNDescriptor, cudnn.DestroyLRNDescriptor);
  cudnn.call(cudnn.SetLRNDescriptor, made.get(), static_cast<unsigned>(params.window), params.scale,
             params.power, params.k);
  return made;
}

Native OpTensor::make_native(const Cudnn& cudnn) const {
  Native made =
      create_native(cudnn, cudnn.CreateOpTensorDescriptor, cudnn.DestroyOpTensorDescriptor);
  cudnn.call(cudnn.SetOpTensorDescriptor, made.get(), function, compute_type, nan);
  return made;
}

Native ReduceTensor::make_native(const Cudnn& cudnn) const {
  Native made =
      create_native(cudnn, cudnn.CreateReduceTensorDescriptor, cudnn.DestroyReduceTensorDescriptor);
  cudnn.call(cudnn.SetReduceTensorDescriptor, made.get(), settings.function, settings.compute_type,
             settings.nan, settings.indices, settings.index_type);
  return made;
}

Native SpatialTransformer::make_native(const Cudnn& cudnn) const {
  Native made = create_native(cudnn, cudnn.CreateSpatialTransformerDescriptor,
                              cudnn.DestroySpatialTransformerDescriptor);
  if (tensor.rank > 0) {
    cudnn.call(cudnn.SetSpatialTransformerNdDescriptor, made.get(), dnn::SAMPLER_BILINEAR,
               tensor.type, tensor.rank, Ints(tensor.dims, tensor.rank).values);
  }
  return made;
}

Wide::Wide(const int* from, int count, const char* name) {
  if (count < 1) reject(count, " values of ", name, " were given; at least 1 is needed");
  if (count > DNNSHIM_DIM_MAX)
    refuse(count, " values of ", name, " were given; the most is ", DNNSHIM_DIM_MAX);
  std::copy_n(&need(from, name), count, values);
}

void give_ints(int* out, int capacity, const int64_t* values, int count) {
  for (int i = 0; out != nullptr && i < std::min(capacity, count); ++i) out[i] = narrow(values[i]);
}

void give_ints(std::initializer_list<int*> outs, const int64_t* values) {
  for (int* out : outs) give(out, narrow(*values++));
}

}  // namespace dnnshim::dropin
