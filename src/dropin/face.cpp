#include "dropin/face.h"

#include <map>

#include "dropin/handle.h"
#include "dropin/installed.h"
#include "runtime/cudnn_loader.h"

namespace dnnshim::dropin {
namespace {

constexpr int kMajor = 9;

// Each real handle has one of ours, from cudnnCreate to cudnnDestroy.
struct Companions {
  std::mutex mutex;
  std::map<void*, void*> of;
};

Companions& companions() {
  static auto* const all = new Companions();
  return *all;
}

// Returns the one that it had before. Null takes it away.
void* set_companion(void* real, void* own) {
  const std::lock_guard<std::mutex> lock(companions().mutex);
  void* const before = std::exchange(companions().of[real], own);
  if (own == nullptr) companions().of.erase(real);
  return before;
}

// The real 9, or null. It is chosen without starting the driver: a program may ask for the version
// and then fork.
const Cudnn* real_9() noexcept {
  static const Cudnn* const library = [] {
    const Cudnn* found = nullptr;
    guarded("the drop-in", [&] {
      for (const auto& candidate : cudnn_majors(system::program_path())) {
        if (found != nullptr || candidate.first != kMajor) continue;
        guarded("the drop-in", [&] { found = &open_cudnn(candidate.second); });
      }
    });
    return found;
  }();
  return library;
}

void require(int status) {
  if (status != 0) throw PassOn();
}

// Each place of use has its own `address`.
template <class... Arguments>
void ask(std::atomic<void*>& address, const char* getter, Arguments... arguments) {
  if (address == nullptr) address = function_of(*real_9(), getter, 0, kNoCeiling);
  require(reinterpret_cast<int (*)(Arguments...)>(address.load())(arguments...));
}

using PerAxis = int[DNNSHIM_DIM_MAX];

struct RealTensor {
  int type = 0, rank = 0;
  PerAxis dims = {}, strides = {};
};

RealTensor read_tensor(void* real) {
  static std::atomic<void*> getter;
  RealTensor tensor;
  ask(getter, "cudnnGetTensorNdDescriptor", real, DNNSHIM_DIM_MAX, &tensor.type, &tensor.rank,
      tensor.dims, tensor.strides);
  return tensor;
}

}  // namespace

Adoption::Adoption() { keep_refusals_quiet(true); }

Adoption::~Adoption() { keep_refusals_quiet(false); }

void* Adoption::handle(void* real) {
  void* stream = nullptr;
  const std::lock_guard<std::mutex> lock(companions().mutex);
  const auto found = companions().of.find(real);
  if (found == companions().of.end()) throw PassOn();
  require(real_9()->GetStream.address(real, &stream));
  Handle& own = handle_of(found->second);
  if (own.stream != stream) own.stream = static_cast<Stream>(stream);
  return &own;
}

void* Adoption::tensor(void* real) {
  if (real == nullptr) return nullptr;
  const auto [type, rank, dims, strides] = read_tensor(real);
  Tensor& own = tensors_.emplace_back();
  if (rank == 0) return &own;
  if (!is_floating(type)) throw PassOn();
  require(ours_SetTensorNdDescriptor(&own, type, rank, dims, strides));
  return &own;
}

void* Adoption::filter(void* real) {
  if (real == nullptr) return nullptr;
  static std::atomic<void*> getter;
  int type = 0, format = 0, rank = 0;
  PerAxis dims = {};
  ask(getter, "cudnnGetFilterNdDescriptor", real, DNNSHIM_DIM_MAX, &type, &format, &rank, dims);
  if (!is_floating(type)) throw PassOn();
  require(ours_SetFilterNdDescriptor(&filter_, type, format, rank, dims));
  return &filter_;
}

void* Adoption::convolution(void* real) {
  if (real == nullptr) return nullptr;
  static std::atomic<void*> getters[3];
  int axes = 0, mode = 0, type = 0, groups = 0, math = 0;
  PerAxis pad = {}, stride = {}, dilation = {};
  ask(getters[0], "cudnnGetConvolutionNdDescriptor", real, DNNSHIM_DIM_MAX - 2, &axes, pad, stride,
      dilation, &mode, &type);
  ask(getters[1], "cudnnGetConvolutionGroupCount", real, &groups);
  ask(getters[2], "cudnnGetConvolutionMathType", real, &math);
  require(ours_SetConvolutionNdDescriptor(&convolution_, axes, pad, stride, dilation, mode, type));
  require(ours_SetConvolutionGroupCount(&convolution_, groups));
  require(ours_SetConvolutionMathType(&convolution_, math));
  return &convolution_;
}

void* Adoption::pooling(void* real) {
  if (real == nullptr) return nullptr;
  static std::atomic<void*> getter;
  int mode = 0, nan = 0, axes = 0;
  PerAxis size = {}, pad = {}, stride = {};
  ask(getter, "cudnnGetPoolingNdDescriptor", real, DNNSHIM_DIM_MAX - 2, &mode, &nan, &axes, size,
      pad, stride);
  require(ours_SetPoolingNdDescriptor(&pooling_, mode, nan, axes, size, pad, stride));
  return &pooling_;
}

void* Adoption::activation(void* real) {
  if (real == nullptr) return nullptr;
  static std::atomic<void*> getter;
  ask(getter, "cudnnGetActivationDescriptor", real, &activation_.mode, &activation_.nan,
      &activation_.coefficient);
  // The others are left to the real library's fused calls.
  if (activation_.mode != DNNSHIM_ACTIVATION_RELU &&
      activation_.mode != DNNSHIM_ACTIVATION_IDENTITY)
    throw PassOn();
  return &activation_;
}

bool is_channels_last(void* real) noexcept {
  bool last = false;
  entry("the drop-in", [&] {
    const RealTensor tensor = read_tensor(real);
    last = tensor.rank > 2 && tensor.strides[1] < tensor.strides[2];
  });
  return last;
}

bool is_refusal(int status) {
  return status != 0 && (status == status_number(Status::bad_param) ||
                         status == status_number(Status::not_supported));
}

}  // namespace dnnshim::dropin

using namespace dnnshim::dropin;

// Without a real 9, no feature of a later 9.x is there.
size_t face_version() { return real_9() != nullptr ? real_9()->version() : make_version(kMajor); }

int face_is_on_real() {
  bool on_real = false;
  guarded("the drop-in", [&] { on_real = real_9() != nullptr && !on_cpu(); });
  return on_real ? 1 : 0;
}

void* face_function(const char* name) {
  void* address = nullptr;
  entry(name, [&] { address = function_of(*real_9(), name, 0, kNoCeiling); });
  return address;
}

// Ours is made now, since the first call may come during a capture. Without it, all is passed on.
int adopted_Create(void** handle) {
  const int status = real_9()->Create.address(handle);
  void* own = nullptr;
  if (status == 0 && ours_Create(&own) == 0)
    entry("cudnnCreate", [&] { set_companion(*handle, own); });
  return status;
}

int adopted_Destroy(void* handle) {
  entry("cudnnDestroy", [&] { ours_Destroy(set_companion(handle, nullptr)); });
  return DNNSHIM_PASS_ON;
}
