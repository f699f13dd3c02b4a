// Moving an array's values between the host and a GPU. A part of dnnshim/mex.hpp.
#ifndef DNNSHIM_MEX_TRANSFERS_HPP
#define DNNSHIM_MEX_TRANSFERS_HPP

#include "dnnshim/mex/call.hpp"

namespace dnnshim {
namespace mex {

inline size_t Array::bytes() const {
  return static_cast<size_t>(size_) * (call_->type() == DNNSHIM_DATA_FLOAT ? 4 : 8);
}

inline void* Array::on_device() const {
  const Handle& handle = call_->handle();
  if (empty()) return nullptr;
  if (handle.info().isGpu == 0) return on_host(call_->type());
  if (device_ == nullptr) {
    void* memory = nullptr;
    check(dnnshimMalloc(handle, &memory, bytes()));
    owned_.push_back(
        std::shared_ptr<void>(memory, [handle](void* used) { dnnshimFree(handle, used); }));
    device_ = memory;
  }
  if (device_is_stale_) check(dnnshimUpload(handle, device_, host_, bytes()));
  device_is_stale_ = false;
  if (!is_input_) host_is_stale_ = true;
  return device_;
}

inline void* Array::on_host(dnnshimDataType_t type) const {
  if (type != call_->type()) {
    throw Error("dnnshim:wrongClass", "an array was read as another class than its own");
  }
  if (empty()) return nullptr;
  if (host_ == nullptr) {
    owned_.push_back(std::shared_ptr<void>(new char[bytes()], std::default_delete<char[]>()));
    host_ = owned_.back().get();
  }
  if (host_is_stale_) check(dnnshimDownload(call_->handle(), host_, device_, bytes()));
  host_is_stale_ = false;
  return host_;
}

inline Tensor Array::tensor() const {
  return column_major::tensor(on_device(), call_->type(), shape_);
}

inline Tensor Array::vector(std::ptrdiff_t first, std::ptrdiff_t count) const {
  if (first < 0 || count < 0 || count > size_ - first) {
    throw Error("dnnshim:wrongShape", std::to_string(count) + " elements from number " +
                                          std::to_string(first) + " were asked of an array of " +
                                          std::to_string(size_));
  }
  const std::ptrdiff_t element = call_->type() == DNNSHIM_DATA_FLOAT ? 4 : 8;
  return Tensor(static_cast<char*>(on_device()) + first * element, call_->type(), Dims(count));
}

}  // namespace mex
}  // namespace dnnshim

#endif
