// cuDNN's handle and classic descriptors, with one signature for every version.
#pragma once

#include <optional>

#include "core/problem.h"
#include "runtime/capabilities.h"
#include "runtime/cudnn_library.h"
#include "runtime/device.h"

namespace dnnshim::impl {

// The native handle that a call works through.
class CudnnHandle {
 public:
  CudnnHandle(NativeHandles& source, const Cudnn& library, CudnnLevel offer)
      : cudnn(library), level(std::move(offer)), source_(source) {}
  CudnnHandle(NativeHandles& source, const Cudnn& library)
      : CudnnHandle(source, library, {library.version(), library.version()}) {}
  ~CudnnHandle();
  CudnnHandle(const CudnnHandle&) = delete;
  CudnnHandle& operator=(const CudnnHandle&) = delete;

  // The native handle, set to run on `stream`. It is borrowed until rest().
  void* on(Stream stream);
  // The same for a call that queues no work, and so must not mind if the stream is gone.
  void* get();
  // `in_capture` says whether the call's work was captured, if it had any.
  void rest(std::optional<bool> in_capture = {}) noexcept;
  // Names the program's handle that the calls are for, if that is not this object's owner.
  void work_for(const void* user) { user_ = user; }

  // For a caller who may keep the native handle and set its stream.
  void* share(Stream stream);
  void adopt(void* handle);
  // Once the caller has the native handle, its stream is the one that counts.
  bool shared() const { return shared_; }
  Stream shared_stream();

  const Cudnn& cudnn;
  const CudnnLevel level;

 private:
  NativeHandles& source_;
  const void* user_ = this;
  NativeHandles::Entry* entry_ = nullptr;
  std::optional<NativeHandles::Entry> adopted_;
  bool shared_ = false;
};

int native_type(Type type);
inline int nan_option(bool skips) { return skips ? dnn::NOT_PROPAGATE_NAN : dnn::PROPAGATE_NAN; }

// alpha and beta are doubles for f64 data and floats for the rest.
class Scalar {
 public:
  Scalar(double value, Type type) : wide_(value), narrow_(static_cast<float>(value)), type_(type) {}
  const void* get() const {
    return type_ == Type::f64 ? static_cast<const void*>(&wide_) : &narrow_;
  }

 private:
  double wide_;
  float narrow_;
  Type type_;
};

struct Factors {
  Factors(const Scaling& scaling, Type type)
      : alpha(scaling.alpha, type), beta(scaling.beta, type) {}
  Scalar alpha;
  Scalar beta;
};

// Refuses a value that an int cannot hold.
std::array<int, kMaxRank> narrowed(const int64_t* values, int count);

// Extents and strides as cuDNN wants them: rank 4 or 5, and no odd strides on axes of extent 1.
struct NativeShape {
  int rank = 0;
  Extents dims{};
  Extents strides{};
};
// For a normalised layout that has packed samples in `format`.
NativeShape native_shape(const Layout& layout, Format format, bool three_d);
// The format in which all of a normalised problem's tensors have packed samples.
Format common_format(const Problem& problem);

Native make_tensor(const Cudnn& cudnn, Type type, const NativeShape& shape);
Native make_filter(const Cudnn& cudnn, Type type, const NativeShape& shape, Format format);
Native make_activation(const Cudnn& cudnn, const ActivationParams& params = {Nonlinearity::relu});

}  // namespace dnnshim::impl
