// Reading and creating MATLAB's gpuArrays. A part of dnnshim/mex.hpp.
#ifndef DNNSHIM_MEX_GPU_ARRAYS_HPP
#define DNNSHIM_MEX_GPU_ARRAYS_HPP

#include "dnnshim/mex/call.hpp"

#ifdef DNNSHIM_MEX_GPU_ARRAY
#include <dlfcn.h>
#endif

namespace dnnshim {
namespace mex {

#ifdef DNNSHIM_MEX_GPU_ARRAY
inline Call::Found Call::look_on_gpu(const mxArray* value, const std::string& name) {
  if (mxInitGPU() != MX_GPU_SUCCESS) {
    throw Error("dnnshim:noDevice", name + " is a gpuArray, but MATLAB could not start its GPU");
  }
  if (!mxGPUIsValidGPUData(value)) {
    throw Error("dnnshim:noDevice", name + " was lost when its GPU was reset; make it again");
  }
  const std::shared_ptr<const mxGPUArray> array(mxGPUCreateFromMxArray(value),
                                                mxGPUDestroyGPUArray);
  if (mxGPUIsSparse(array.get())) throw is_sparse(name);
  if (mxGPUGetComplexity(array.get()) != mxREAL) throw is_complex(name);
  const std::shared_ptr<mwSize> extents(const_cast<mwSize*>(mxGPUGetDimensions(array.get())),
                                        mxFree);
  Found found{shaped(extents.get(), mxGPUGetNumberOfDimensions(array.get())),
              mxGPUGetClassID(array.get())};
  found.array.gpu_array_ = array;
  found.array.device_ = const_cast<void*>(mxGPUGetDataReadOnly(array.get()));
  found.array.host_is_stale_ = true;
  return found;
}

inline void Call::create_on_gpu(Array& array) {
  in_host_ = true;
  mxGPUArray* const made =
      mxGPUCreateGPUArray(static_cast<mwSize>(array.extents_.size()), array.extents_.data(),
                          class_id(), mxREAL, MX_GPU_DO_NOT_INITIALIZE);
  in_host_ = false;
  array.gpu_array_.reset(made, mxGPUDestroyGPUArray);
  array.device_ = mxGPUGetData(made);
}

inline mxArray* Call::wrap_gpu_array(const Array& array) {
  return mxGPUCreateMxArrayOnGPU(array.gpu_array_.get());
}

// It changes when the user selects another GPU.
inline void* Call::current_context() {
  void* context = nullptr;
  void* const driver = dlopen("libcuda.so.1", RTLD_LAZY | RTLD_NOLOAD);
  if (driver == nullptr) return context;
  if (void* const ask = dlsym(driver, "cuCtxGetCurrent")) {
    reinterpret_cast<int (*)(void**)>(ask)(&context);
  }
  dlclose(driver);
  return context;
}
#else
inline Call::Found Call::look_on_gpu(const mxArray*, const std::string& name) {
  throw Error("dnnshim:wrongClass", name + " is a gpuArray, but this MEX file was built without " +
                                        "MATLAB's GPU library; gather it, or rebuild");
}
inline void Call::create_on_gpu(Array&) {}
inline mxArray* Call::wrap_gpu_array(const Array&) { return nullptr; }
inline void* Call::current_context() { return nullptr; }
#endif

}  // namespace mex
}  // namespace dnnshim

#endif
