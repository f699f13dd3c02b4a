/// @file
/// Owners of a handle, a plan and device memory.
#ifndef DNNSHIM_HANDLE_HPP
#define DNNSHIM_HANDLE_HPP

#include <memory>
#include <vector>

#include "dnnshim/ops.hpp"

namespace dnnshim {

/// A device, with a stream, settings and a cache of plans. Copies share one handle, which is for
/// one thread at a time.
class Handle {
 public:
  /// Opens "cpu", "cuda" or "cuda:N", or with "" the default that dnnshimCreate describes.
  explicit Handle(const std::string& device = "") {
    dnnshimHandle_t handle = nullptr;
    check(dnnshimCreateOnDevice(&handle, device.c_str()));
    handle_.reset(handle, dnnshimDestroy);
  }
  /// Takes ownership of a C handle.
  explicit Handle(dnnshimHandle_t handle) : handle_(handle, dnnshimDestroy) {}
  /// Works through the caller's cudnnHandle_t, which must outlive it.
  explicit Handle(dnnshimCudnnHandle_t cudnn) {
    dnnshimHandle_t handle = nullptr;
    check(dnnshimCreateFromCudnn(&handle, cudnn));
    handle_.reset(handle, dnnshimDestroy);
  }

  /// The C handle.
  dnnshimHandle_t get() const { return handle_.get(); }
  /// Converts to the C handle.
  operator dnnshimHandle_t() const { return get(); }
  /// The native handle, for direct cuDNN calls on the same stream.
  dnnshimCudnnHandle_t cudnn() const { return query(dnnshimGetCudnnHandle); }
  /// Describes the device.
  dnnshimDeviceInfo_t info() const { return query(dnnshimGetDeviceInfo); }

  /// The stream on which work is queued.
  dnnshimStream_t stream() const { return query(dnnshimGetStream); }
  /// Sets the stream for later calls.
  void set_stream(dnnshimStream_t stream) const { check(dnnshimSetStream(get(), stream)); }
  /// Waits for the stream.
  void synchronize() const { check(dnnshimSynchronize(get())); }
  /// Changes a setting.
  void set(dnnshimSetting_t setting, Int value) const {
    check(dnnshimSetSetting(get(), setting, value.value()));
  }
  /// As dnnshimSetTuningFile().
  void set_tuning_file(const std::string& path) const {
    check(dnnshimSetTuningFile(get(), path.c_str()));
  }
  /// As dnnshimSetAllocator().
  void set_allocator(const dnnshimAllocator_t& allocator) const {
    check(dnnshimSetAllocator(get(), &allocator));
  }

  /// Queues the op on the stream. Its plan is made on first sight, and then cached.
  void run(const Op& op) const {
    const dnnshimOp_t described = op.c();
    check(dnnshimRun(get(), &described));
  }

 private:
  template <class T>
  T query(dnnshimStatus_t (*function)(dnnshimHandle_t, T*)) const {
    T value = T();
    check(function(get(), &value));
    return value;
  }

  std::shared_ptr<dnnshimContext> handle_;
};

/// An op prepared once, for the hot loop and for CUDA graphs. It runs on its handle's stream.
class Plan {
 public:
  /// Prepares the op, and remembers its tensors' addresses.
  Plan(const Handle& handle, const Op& op) : plan_(nullptr, dnnshimDestroyPlan) {
    const dnnshimOp_t described = op.c();
    dnnshimPlan_t plan = nullptr;
    check(dnnshimCreatePlan(handle.get(), &described, &plan));
    plan_.reset(plan);
  }

  /// The C plan.
  dnnshimPlan_t get() const { return plan_.get(); }
  /// Gives a tensor another address, for this run and the later ones.
  Plan& bind(dnnshimOperand_t operand, const void* data) {
    check(dnnshimSetPlanData(get(), operand, data));
    return *this;
  }
  /// The bytes of workspace that the plan needs.
  size_t workspace_size() const {
    size_t bytes = 0;
    check(dnnshimGetPlanWorkspaceSize(get(), &bytes));
    return bytes;
  }
  /// The problem line, " -> ", and the engine.
  std::string describe() const {
    const char* text = "";
    check(dnnshimDescribePlan(get(), &text));
    return text;
  }
  /// Queues the plan. Without a workspace it borrows the handle's scratch memory.
  void run(void* workspace = nullptr, size_t bytes = 0) {
    check(dnnshimRunPlan(get(), workspace, bytes));
  }

 private:
  std::unique_ptr<dnnshimPlan, dnnshimStatus_t (*)(dnnshimPlan_t)> plan_;
};

/// A packed tensor that owns its memory on a handle's device. Host data is in memory order.
template <class T>
class Array {
 public:
  /// Allocates the array. The values are undefined.
  Array(const Handle& handle, const Dims& dims, dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW)
      : memory_(nullptr, Release{handle}) {
    const Tensor checked(static_cast<const T*>(nullptr), dims, format);
    for (const int64_t extent : dims) size_ *= static_cast<size_t>(extent);
    void* memory = nullptr;
    check(dnnshimMalloc(handle.get(), &memory, size_ * sizeof(T)));
    memory_.reset(static_cast<T*>(memory));
    tensor_ = Tensor(data(), dims, checked.strides());
  }
  /// Allocates the array, and uploads its values.
  Array(const Handle& handle, const Dims& dims, const std::vector<T>& values,
        dnnshimTensorFormat_t format = DNNSHIM_TENSOR_NCHW)
      : Array(handle, dims, format) {
    upload(values);
  }

  /// The address on the device.
  T* data() const { return memory_.get(); }
  /// The number of elements.
  size_t size() const { return size_; }
  /// The extents.
  Dims dims() const { return tensor_.dims(); }
  /// A view of the whole array.
  const Tensor& tensor() const { return tensor_; }
  /// Converts to that view, so that an op can take the array.
  operator const Tensor&() const { return tensor_; }

  /// Copies exactly size() values from the host.
  void upload(const std::vector<T>& values) {
    if (values.size() != size_) {
      throw Error(DNNSHIM_STATUS_BAD_PARAM, std::to_string(values.size()) +
                                                " values were given for an array of " +
                                                std::to_string(size_));
    }
    check(dnnshimUpload(memory_.get_deleter().handle, data(), values.data(), size_ * sizeof(T)));
  }
  /// Copies the values to the host. Waits for the handle's stream.
  std::vector<T> download() const {
    std::vector<T> values(size_);
    check(dnnshimDownload(memory_.get_deleter().handle, values.data(), data(), size_ * sizeof(T)));
    return values;
  }

 private:
  struct Release {
    Handle handle;
    void operator()(T* memory) const { dnnshimFree(handle, memory); }
  };

  std::unique_ptr<T, Release> memory_;
  size_t size_ = 1;
  Tensor tensor_;
};

}  // namespace dnnshim

#endif
