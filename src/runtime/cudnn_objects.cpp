#include "runtime/cudnn_objects.h"

#include "core/checked.h"

namespace dnnshim::impl {

CudnnHandle::~CudnnHandle() {
  if (shared_) entry_->stream_known = false;
  shared_ = adopted_.has_value();
  rest(false);
  source_.forget(this);
}

void* CudnnHandle::get() {
  if (entry_ == nullptr) entry_ = &source_.take(cudnn, user_);
  return entry_->handle.get();
}

void* CudnnHandle::on(Stream stream) {
  void* const handle = get();
  if (stream != entry_->stream || !entry_->stream_known) {
    cudnn.call(cudnn.SetStream, handle, stream);
    entry_->stream = stream;
    entry_->stream_known = true;
  }
  return handle;
}

void CudnnHandle::rest(std::optional<bool> in_capture) noexcept {
  if (entry_ == nullptr || shared_) return;
  source_.give_back(*entry_, in_capture);
  entry_ = nullptr;
}

void* CudnnHandle::share(Stream stream) {
  void* const handle = on(stream);
  shared_ = true;
  return handle;
}

void CudnnHandle::adopt(void* handle) {
  rest();
  entry_ = &adopted_.emplace(NativeHandles::Entry{&cudnn, {handle, [](void*) { return 0; }}});
  shared_ = true;
}

Stream CudnnHandle::shared_stream() {
  void* stream = nullptr;
  cudnn.call(cudnn.GetStream, get(), &stream);
  return entry_->stream = static_cast<Stream>(stream);
}

int native_type(Type type) {
  constexpr int kTypes[] = {dnn::DATA_FLOAT, dnn::DATA_HALF, dnn::DATA_BFLOAT16, dnn::DATA_DOUBLE};
  return kTypes[static_cast<int>(type)];
}

std::array<int, kMaxRank> narrowed(const int64_t* values, int count) {
  std::array<int, kMaxRank> out{};
  for (int i = 0; i < count; ++i) out[i] = narrow(values[i]);
  return out;
}

NativeShape native_shape(const Layout& layout, Format format, bool three_d) {
  NativeShape shape;
  for (int i = 0; i < kMaxRank; ++i) {
    if (three_d || i != 2) shape.dims[shape.rank++] = layout.dims[i];
  }
  packed_strides(shape.rank, shape.dims.data(), format, shape.strides.data());
  if (layout.dims[0] > 1) shape.strides[0] = layout.strides[0];
  return shape;
}

Format common_format(const Problem& p) {
  for (const Slot slot : {kX, kW, kY, kDx}) {
    if (p.has(slot) && p.role(slot).kind != Kind::grid &&
        !has_packed_samples(p[slot], Format::channels_first)) {
      return Format::channels_last;
    }
  }
  return Format::channels_first;
}

Native make_tensor(const Cudnn& cudnn, Type type, const NativeShape& shape) {
  Native tensor = create_native(cudnn, cudnn.CreateTensorDescriptor, cudnn.DestroyTensorDescriptor);
  cudnn.call(cudnn.SetTensorNdDescriptor, tensor.get(), native_type(type), shape.rank,
             narrowed(shape.dims.data(), shape.rank).data(),
             narrowed(shape.strides.data(), shape.rank).data());
  return tensor;
}

Native make_filter(const Cudnn& cudnn, Type type, const NativeShape& shape, Format format) {
  Native filter = create_native(cudnn, cudnn.CreateFilterDescriptor, cudnn.DestroyFilterDescriptor);
  const auto dims = narrowed(shape.dims.data(), shape.rank);
  const bool first = format == Format::channels_first;
  if (cudnn.SetFilterNdDescriptor_4 && first) {
    cudnn.call(cudnn.SetFilterNdDescriptor_4, filter.get(), native_type(type), shape.rank,
               dims.data());
  } else {
    cudnn.call(cudnn.SetFilterNdDescriptor, filter.get(), native_type(type),
               first ? dnn::TENSOR_NCHW : dnn::TENSOR_NHWC, shape.rank, dims.data());
  }
  return filter;
}

Native make_activation(const Cudnn& cudnn, const ActivationParams& params) {
  Native activation =
      create_native(cudnn, cudnn.CreateActivationDescriptor, cudnn.DestroyActivationDescriptor);
  cudnn.call(cudnn.SetActivationDescriptor, activation.get(), static_cast<int>(params.function),
             nan_option(params.skip_nan), params.coefficient);
  if (params.function == Nonlinearity::silu)
    cudnn.call(cudnn.SetActivationDescriptorSwishBeta, activation.get(), params.coefficient);
  return activation;
}

}  // namespace dnnshim::impl
