#include "dropin/passing.h"

#include <map>

#include "api/rnn_descriptors.h"
#include "dropin/installed.h"
#include "dropin/timing_results.h"

namespace dnnshim::dropin {
namespace {

int in_dialect(int status) {
  const int version = installed().version();
  const bool same_numbers = major_of(version) == major_of(dialect());
  return same_numbers ? status : status_number(translate_status(version, status));
}

template <class Signature>
Symbol<Signature> getter(const char* name) {
  return {name,
          reinterpret_cast<Signature*>(installed_function(name, make_version(5), kNoCeiling))};
}

// Those that an attention descriptor holds, and may be asked for again.
struct HeldDropouts {
  std::mutex mutex;
  std::map<void*, void*> ours;
};

HeldDropouts& held_dropouts() {
  static auto* const all = new HeldDropouts();
  return *all;
}

}  // namespace

Passing::Passing(Counterpart& function) : address_(function.address), name_(function.name) {
  if (address_ != nullptr) return;
  function.address = address_ = installed_function(function.name, function.since, function.until);
}

Passing::~Passing() {
  if (native_) native_->rest(in_capture_);
}

void* Passing::handle(void* own) {
  const Handle& handle = handle_of(own);
  if (&handle != own) return own;
  Device& device = handle.device();
  scope_.emplace(device);
  native_.emplace(device.native_handles(), installed()).work_for(own);
  if (starts_with(name_, "cudnnGet") || starts_with(name_, "cudnnBackendSet"))
    return native_->get();
  in_capture_ = device.capturing(handle.stream);
  return native_->on(handle.stream);
}

void* Passing::dropout(void* own) const {
  if (own == nullptr) return nullptr;
  void* const native = as<dnnshimDropoutStruct>(own).shared->native_for(installed());
  if (starts_with(name_, "cudnnSet")) {
    const std::lock_guard<std::mutex> lock(held_dropouts().mutex);
    held_dropouts().ours[native] = own;
  }
  return native;
}

void** Passing::dropout_place(void** place) {
  if (place != nullptr) dropout_places_.push_back(place);
  return place;
}

void* Passing::filled_tensor(void* own) {
  if (own != nullptr) filled_tensors_.push_back(static_cast<Tensor*>(own));
  return tensor(own);
}

void* Passing::filled_filter(void* own) {
  if (own != nullptr) filled_filters_.push_back(static_cast<Filter*>(own));
  return filter(own);
}

// The native descriptor is right as it is, so ours is not marked as changed.
void Passing::read_back() {
  int type = 0;
  int format = 0;
  int rank = 0;
  int dims[DNNSHIM_DIM_MAX] = {};
  int strides[DNNSHIM_DIM_MAX] = {};
  const auto read = [&](dnnshimTensor_t& tensor) {
    tensor = {
        nullptr, static_cast<dnnshimDataType_t>(type), std::min(rank, DNNSHIM_DIM_MAX), {}, {}};
    std::copy_n(dims, tensor.rank, tensor.dims);
    std::copy_n(strides, tensor.rank, tensor.strides);
  };
  for (void** place : dropout_places_) {
    const std::lock_guard<std::mutex> lock(held_dropouts().mutex);
    *place = held_dropouts().ours[*place];
  }
  for (Tensor* own : filled_tensors_) {
    const auto get = getter<int(void*, int, int*, int*, int*, int*)>("cudnnGetTensorNdDescriptor");
    if (get.address(own->native(), DNNSHIM_DIM_MAX, &type, &rank, dims, strides) == 0)
      read(own->tensor);
  }
  for (Filter* own : filled_filters_) {
    const auto get = getter<int(void*, int, int*, int*, int*, int*)>("cudnnGetFilterNdDescriptor");
    if (get.address(own->native(), DNNSHIM_DIM_MAX, &type, &format, &rank, dims) != 0) continue;
    read(own->tensor);
    own->vectorised = format == kVectorFormat;
    own->format = format == dnn::TENSOR_NHWC ? DNNSHIM_TENSOR_NHWC : DNNSHIM_TENSOR_NCHW;
    packed_strides(own->tensor.rank, own->tensor.dims, static_cast<Format>(own->format),
                   own->tensor.strides);
  }
}

int failure_of(const char* function, int status) noexcept {
  // Being refused is how users of the graph API find out what an engine takes.
  const bool prints = !starts_with(function, "cudnnBackend") || contains(function, "Execute");
  int number = status;
  entry(
      function,
      [&] {
        number = in_dialect(status);
        // Throws the sentence.
        installed().call(Symbol<int(int)>{"the same function", [](int same) { return same; }},
                         status);
      },
      prints);
  return number;
}

void translate_results(void* results, int count) {
  for (int i = 0; i < count; ++i) {
    int& status = static_cast<TimingResult*>(results)[i].status;
    if (status != 0) status = in_dialect(status);
  }
}

}  // namespace dnnshim::dropin

using namespace dnnshim::dropin;

// The backend API passes handles among its attributes.
int ours_BackendSetAttribute(void* descriptor, int attributeName, int attributeType,
                             int64_t elementCount, const void* arrayOfElements) {
  if (attributeType != dnn::TYPE_HANDLE || elementCount != 1 || arrayOfElements == nullptr) {
    return DNNSHIM_PASS_ON;
  }
  static Counterpart function{"cudnnBackendSetAttribute", make_version(8), kNoCeiling};
  return passed(function, [&](Passing& call) {
    void* const native = call.handle(*static_cast<void* const*>(arrayOfElements));
    return call.to(ours_BackendSetAttribute)(descriptor, attributeName, attributeType, 1, &native);
  });
}

int ours_BackendGetAttribute(void* /*descriptor*/, int /*attributeName*/, int attributeType,
                             int64_t /*requestedElementCount*/, int64_t* /*elementCount*/,
                             void* /*arrayOfElements*/) {
  if (attributeType != dnn::TYPE_HANDLE) return DNNSHIM_PASS_ON;
  return entry(__func__,
               [] { refuse("a descriptor's handle cannot be read back through the drop-in"); });
}
