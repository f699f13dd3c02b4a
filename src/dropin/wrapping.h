// Giving a call to the wrapper of the same name. generated/wrapped.cpp has one use for each
// function.
#pragma once

#include <optional>

#include "dropin/descriptors.h"
#include "dropin/handle.h"

namespace dnnshim::dropin {

// Turns cuDNN's arguments into the wrappers', for one call. Null stays null.
class Wrapping {
 public:
  dnnshimHandle_t handle(void* own) {
    if (own == nullptr) return nullptr;
    return lease_.emplace(own);
  }
  bool is_on_gpu() const { return lease_ && lease_->context().device().is_gpu(); }
  // For a call that can be passed on.
  static dnnshimTensorDescriptor_t plain_tensor(void* own) {
    return own != nullptr && as<Tensor>(own).vectorised ? throw PassOn() : tensor(own);
  }
  template <class Descriptor>
  static Descriptor* read(void* own) {
    return static_cast<Descriptor*>(own);
  }
  template <class Descriptor>
  static Descriptor* changed(void* own) {
    return own != nullptr ? &to_change<Descriptor>(own) : nullptr;
  }
  static dnnshimTensorDescriptor_t tensor(const void* own) {
    return static_cast<Tensor*>(const_cast<void*>(own));
  }
  static dnnshimFilterDescriptor_t filter(void* own) { return static_cast<Filter*>(own); }
  const dnnshimTensorDescriptor_t* tensors(const void* const* own, int count) {
    if (own == nullptr || count < 1) return nullptr;
    std::vector<dnnshimTensorDescriptor_t>& steps = arrays_.emplace_back(count);
    std::transform(own, own + count, steps.begin(), tensor);
    return steps.data();
  }
  // For a descriptor that the call sets.
  static dnnshimTensorDescriptor_t filled_tensor(void* own) { return filled<Tensor>(own); }
  static dnnshimFilterDescriptor_t filled_filter(void* own) { return filled<Filter>(own); }
  // For a size that the call gives.
  int64_t* size(int* out) { return &sizes_.emplace_back(out, 0).second; }

  void give_sizes() const {
    for (const auto& [out, value] : sizes_) give_ints({out}, &value);
  }

 private:
  template <class Descriptor>
  static Descriptor* filled(void* own) {
    if (own != nullptr) to_change<Descriptor>(own).vectorised = false;
    return static_cast<Descriptor*>(own);
  }

  std::optional<Lease> lease_;
  std::list<std::vector<dnnshimTensorDescriptor_t>> arrays_;
  std::list<std::pair<int*, int64_t>> sizes_;
};

template <class Call>
int wrapped(const char* function, const Call& call) noexcept {
  return entry(function, [&] {
    Wrapping wrapping;
    check(call(wrapping));
    wrapping.give_sizes();
  });
}

// On a GPU, the installed cuDNN has the last word on a call that we do not take: it may be on int8
// tensors, or need a kernel that this build lacks.
template <class Call>
int wrapped_or_passed(const char* function, const Call& call) noexcept {
  return entry(function, [&] {
    Wrapping wrapping;
    const dnnshimStatus_t status = call(wrapping);
    if ((status == DNNSHIM_STATUS_BAD_PARAM || status == DNNSHIM_STATUS_NOT_SUPPORTED) &&
        wrapping.is_on_gpu())
      throw PassOn();
    check(status);
  });
}

}  // namespace dnnshim::dropin
