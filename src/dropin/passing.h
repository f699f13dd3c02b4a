// Passing a call on to the installed cuDNN. generated/passed.cpp has one use for each function.
#pragma once

#include <atomic>
#include <optional>

#include "dropin/descriptors.h"
#include "dropin/handle.h"

namespace dnnshim::dropin {

struct Counterpart {
  const char* name;
  int since, until;  // the releases that take its arguments as they are
  std::atomic<void*> address{nullptr};
};

// Turns our objects into native ones, for one call. Null stays null.
class Passing {
 public:
  explicit Passing(Counterpart& function);
  ~Passing();
  Passing(const Passing&) = delete;
  Passing& operator=(const Passing&) = delete;

  template <class Signature>
  Signature* to(Signature* /*like*/) const {
    return reinterpret_cast<Signature*>(address_);
  }

  void* handle(void* own);
  static void* tensor(void* own) { return native<Tensor>(own); }
  static void* filter(void* own) { return native<Filter>(own); }
  static void* convolution(void* own) { return native<Convolution>(own); }
  static void* pooling(void* own) { return native<Pooling>(own); }
  static void* activation(void* own) { return native<Activation>(own); }
  static void* lrn(void* own) { return native<LRN>(own); }
  static void* optensor(void* own) { return native<OpTensor>(own); }
  static void* reducetensor(void* own) { return native<ReduceTensor>(own); }
  static void* spatialtransformer(void* own) { return native<SpatialTransformer>(own); }
  void* dropout(void* own) const;
  // For a dropout descriptor that the call gives back.
  void** dropout_place(void** place);
  // For a descriptor that the call sets.
  void* filled_tensor(void* own);
  void* filled_filter(void* own);

  void read_back();

 private:
  template <class Descriptor>
  static void* native(void* own) {
    return own != nullptr ? static_cast<Descriptor*>(own)->native() : nullptr;
  }

  void* address_;
  const char* name_;
  std::optional<DeviceScope> scope_;
  std::optional<CudnnHandle> native_;
  std::optional<bool> in_capture_;
  std::vector<void**> dropout_places_;
  std::vector<Tensor*> filled_tensors_;
  std::vector<Filter*> filled_filters_;
};

// The dialect's status for a failure of the installed library, which is also reported.
int failure_of(const char* function, int status) noexcept;

// Rewrites the statuses in the results of an algorithm query that was passed on.
void translate_results(void* results, int count);

template <class Call>
int passed(Counterpart& function, const Call& call) noexcept {
  int status = 0;

  const int own = entry(function.name, [&] {
    Passing passing(function);
    status = call(passing);

    if (status == 0) passing.read_back();
  });
  return own != 0 || status == 0 ? own : failure_of(function.name, status);
}

}  // namespace dnnshim::dropin
