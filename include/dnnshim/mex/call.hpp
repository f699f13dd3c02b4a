/// @file
/// A call's inputs, outputs and ops. A part of dnnshim/mex.hpp.
#ifndef DNNSHIM_MEX_CALL_HPP
#define DNNSHIM_MEX_CALL_HPP

#include <deque>
#include <map>

#include "dnnshim/mex/array.hpp"
#include "dnnshim/mex/error.hpp"

namespace dnnshim {
namespace mex {

namespace detail {

// What a MEX file keeps between calls.
struct Session {
  std::map<std::pair<std::string, void*>, Handle> handles;  // by device and CUDA context
  bool cudnn = true;
  int64_t workspace_limit = int64_t{512} << 20;
};

}  // namespace detail

/// One call of a MEX function. Read the inputs first: those with elements must agree in class and
/// in being a gpuArray, and outputs follow them. Arrays last as long as the call.
class Call {
 public:
  Call(const Call&) = delete;
  Call& operator=(const Call&) = delete;

  /// Reads an argument, which errors call `name`. Takes full, real single or double arrays, and
  /// empty ones of any numeric class.
  const Array& input(const mxArray* value, const std::string& name) {
    const bool on_gpu = mxIsClass(value, "gpuArray");
    Found found = on_gpu ? look_on_gpu(value, name) : look_on_host(value, name);
    const bool is_float = found.type == mxSINGLE_CLASS || found.type == mxDOUBLE_CLASS;
    const std::string kind = std::string(found.type == mxSINGLE_CLASS ? "single" : "double") +
                             (on_gpu ? " gpuArray" : "");
    if (!found.array.empty() && !is_float) {
      throw wrong_class(name, on_gpu ? "a gpuArray of another class" : mxGetClassName(value));
    }
    if (!found.array.empty() && !decider_.empty() && kind != kind_) {
      throw Error("dnnshim:wrongClass", name + " is " + kind + " but " + decider_ + " is " + kind_ +
                                            "; give them one class");
    }
    if (is_float && decider_.empty() && !settled_ && (kind_.empty() || !found.array.empty())) {
      kind_ = kind;
      type_ = found.type == mxSINGLE_CLASS ? DNNSHIM_DATA_FLOAT : DNNSHIM_DATA_DOUBLE;
      gpu_arrays_ = on_gpu;
    }
    if (!found.array.empty() && decider_.empty()) {
      if (settled_)
        throw Error("dnnshim:failed", name + " was read too late; read the inputs first");
      decider_ = name;
    }
    found.array.is_input_ = true;
    return keep(std::move(found.array));
  }

  /// The type of the call's arrays.
  dnnshimDataType_t type() const { return type_; }
  /// Whether the inputs are gpuArrays.
  bool has_gpu_arrays() const { return gpu_arrays_; }
  /// Whether the caller takes output number `position`, from 0.
  bool wants(int position) const { return position == 0 || (position > 0 && position < wanted_); }

  /// Makes output number `position`. Its values are undefined until written. One that the caller
  /// does not take is a temporary, and one that is taken but never made comes back as 0 x 0.
  Array& output(int position, const Shape& shape) {
    return make(position, shape,
                {static_cast<mwSize>(shape.height), static_cast<mwSize>(shape.width),
                 static_cast<mwSize>(shape.channels), static_cast<mwSize>(shape.count)});
  }
  /// Makes an output with every axis of another array, not folded.
  Array& output_like(int position, const Array& other) {
    return make(position, other.shape_, other.extents_);
  }
  /// Makes an array that the caller does not get.
  Array& temporary(const Shape& shape) { return output(-1, shape); }

  /// Where host arrays run in this call: "cpu", "cuda" or "cuda:N". By default that is what
  /// DNNSHIM_DEVICE names, or else the CPU. A gpuArray runs where it is.
  void use_device(const std::string& device) {
    device_ = device;
    handle_ = nullptr;
  }
  /// Whether a GPU uses cuDNN, until the MEX file is cleared. Without it, dnnshim's own kernels run
  /// wherever it has them.
  void use_cudnn(bool on) {
    session().cudnn = on;
    handle_ = nullptr;
  }
  /// Bounds a GPU's workspace, until the MEX file is cleared. The limit starts at 512 MiB.
  void limit_workspace(int64_t bytes) {
    if (bytes < 0)
      throw Error("dnnshim:badArgument", "the workspace limit is negative; give bytes");
    session().workspace_limit = bytes;
    handle_ = nullptr;
  }
  /// Has run() print each problem and its engine.
  void be_verbose() { verbose_ = true; }

  /// The handle of the call's device. It is kept between calls, and so are its plans.
  const Handle& handle() {
    settled_ = true;
    if (handle_ == nullptr) handle_ = &open(session().cudnn);
    return *handle_;
  }

  /// Runs an op on that handle.
  void run(const Op& op) {
    try {
      run_on(handle(), op);
    } catch (const dnnshim::Error& error) {
      if (error.status() != DNNSHIM_STATUS_NOT_SUPPORTED || session().cudnn) throw;
      run_on(open(true), op);
    }
  }

 private:
  friend class Array;
  template <class Body>
  friend void invoke(int nlhs, mxArray* plhs[], const Body& body);

  struct Found {
    Array array;
    mxClassID type;
  };

  explicit Call(int wanted) : wanted_(wanted) {}

  static Error wrong_class(const std::string& name, const std::string& found) {
    return Error("dnnshim:wrongClass", name + " is " + found + "; give single or double");
  }
  static Error is_complex(const std::string& name) {
    return Error("dnnshim:complex", name + " is complex; give a real array");
  }
  static Error is_sparse(const std::string& name) {
    return Error("dnnshim:sparse", name + " is sparse; give a full array");
  }

  Array& keep(Array array) {
    arrays_.push_back(std::move(array));
    return arrays_.back();
  }

  Array shaped(const mwSize* extents, mwSize rank) {
    Array array(*this, Shape::of(extents, static_cast<size_t>(rank)));
    array.extents_.assign(extents, extents + rank);
    return array;
  }

  mxClassID class_id() const {
    return type_ == DNNSHIM_DATA_FLOAT ? mxSINGLE_CLASS : mxDOUBLE_CLASS;
  }

  Array& make(int position, const Shape& shape, const std::vector<mwSize>& extents) {
    settled_ = true;
    Array array(*this, shape);
    array.extents_ = extents;
    if (wants(position)) {
      array.position_ = position;
      if (gpu_arrays_) {
        create_on_gpu(array);
      } else {
        array.made_.reset(create_on_host(extents, array.bytes()));
        array.host_ = mxGetData(array.made_.get());
      }
    }
    return keep(std::move(array));
  }

  // The caller's array is written only when nothing can fail any more.
  void finish(mxArray* outputs[]) {
    for (int position = 0; wants(position); ++position) {
      const auto is_it = [&](const Array& array) { return array.position_ == position; };
      if (position < wanted_ && std::none_of(arrays_.begin(), arrays_.end(), is_it)) {
        Array& nothing = keep(Array(*this, Shape()));
        nothing.position_ = position;
        nothing.made_.reset(create_on_host({0, 0}, 0));
      }
    }
    for (Array& array : arrays_) {
      if (array.position_ < 0) continue;
      if (array.made_ != nullptr) {
        array.on_host(type_);
      } else {
        array.on_device();
        array.made_.reset(wrap_gpu_array(array));
      }
    }
    for (Array& array : arrays_) {
      if (array.position_ >= 0) outputs[array.position_] = array.made_.release();
    }
  }

  void run_on(const Handle& handle, const Op& op) const {
    if (!verbose_) return handle.run(op);
    Plan plan(handle, op);
    plan.run();
    mexPrintf("%s: %s: %s\n", mexFunctionName(), handle.info().name, plan.describe().c_str());
  }

  // In session.hpp.
  static detail::Session& session();
  const Handle& open(bool cudnn);

  // In host_arrays.hpp.
  Found look_on_host(const mxArray* value, const std::string& name);
  mxArray* create_numeric(const std::vector<mwSize>& extents) const;
  static mxArray* builtin(const char* name, mxArray* first, mxArray* second);
  mxArray* create_in_octave(const std::vector<mwSize>& extents, size_t bytes) const;
  mxArray* create_on_host(const std::vector<mwSize>& extents, size_t bytes);

  // In gpu_arrays.hpp.
  Found look_on_gpu(const mxArray* value, const std::string& name);
  void create_on_gpu(Array& array);
  static mxArray* wrap_gpu_array(const Array& array);
  static void* current_context();

  int wanted_;
  std::string kind_, decider_;  // the class of the inputs, and the first that has elements
  dnnshimDataType_t type_ = DNNSHIM_DATA_DOUBLE;
  bool gpu_arrays_ = false, verbose_ = false;
  bool settled_ = false;  // the class and the device have been used
  bool in_host_ = false;  // an exception now is the host's own, such as an interrupt
  std::string device_;
  const Handle* handle_ = nullptr;
  std::deque<Array> arrays_;
};

}  // namespace mex
}  // namespace dnnshim

#endif
