// Where tensors live: a CUDA context, or the host.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "core/problem.h"

struct CUstream_st;

namespace dnnshim::impl {

using Stream = CUstream_st*;

// Allocations and workspace pieces start at multiples of this.
constexpr int64_t kMemoryAlignment = 256;

// The winners of timing, so that the contexts on one device time a problem once between them.
class Winners {
 public:
  // Empty when the problem has not been timed.
  std::string find(const std::string& key) const;
  void record(const std::string& key, const std::string& winner);

 private:
  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::string> names_;
};

// Shared between threads. Apart from name() and alive(), use it only inside a DeviceScope.
class Device {
 public:
  virtual ~Device() = default;

  virtual bool is_gpu() const = 0;
  virtual std::string name() const = 0;
  virtual int multiprocessors() const { return 1; }
  // False once its CUDA context has been reset or destroyed.
  virtual bool alive() const { return true; }

  virtual void* allocate(size_t bytes) = 0;
  virtual void release(void* memory) noexcept = 0;
  virtual uint64_t free_memory() const = 0;
  // False for an address that its kernels would fault on.
  virtual bool reaches(const void* /*address*/) const { return true; }

  // These two return once the host memory may be used again.
  virtual void upload(void* to, const void* from, size_t bytes, Stream stream) = 0;
  virtual void download(void* to, const void* from, size_t bytes, Stream stream) = 0;
  virtual void copy(void* to, const void* from, size_t bytes, Stream stream) = 0;
  virtual void set_bytes(void* to, unsigned char value, size_t bytes, Stream stream) = 0;

  virtual void synchronize(Stream /*stream*/) {}
  // Spoils any graph capture in the context, so prefer a fence.
  virtual void synchronize_all() noexcept {}
  // Puts `fence`, made if null, behind the stream's work so far. False if that failed.
  virtual bool place_fence(void*& /*fence*/, Stream /*stream*/) noexcept { return true; }
  // Waits for the fence, whose stream may be gone by now, and destroys it.
  virtual void finish_fence(void* /*fence*/) noexcept {}
  virtual bool capturing(Stream /*stream*/) const { return false; }
  virtual double microseconds(Stream stream, const std::function<void()>& work) = 0;

  Winners& winners() { return winners_; }

 private:
  friend class DeviceScope;
  // Returns what leave() needs to put the thread back as it was.
  virtual int enter() { return 0; }
  virtual void leave(int /*token*/) noexcept {}

  Winners winners_;
};

// Makes the device current on this thread, and keeps what we do from breaking a graph capture
// that is under way in this thread or another.
class DeviceScope {
 public:
  explicit DeviceScope(Device& device) : device_(device), token_(device.enter()) {}
  ~DeviceScope() { device_.leave(token_); }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;

 private:
  Device& device_;
  int token_;
};

class HostDevice : public Device {
 public:
  bool is_gpu() const override { return false; }
  std::string name() const override { return "CPU"; }
  void* allocate(size_t bytes) override;
  void release(void* memory) noexcept override;
  uint64_t free_memory() const override;
  void upload(void* to, const void* from, size_t bytes, Stream stream) override {
    copy(to, from, bytes, stream);
  }
  void download(void* to, const void* from, size_t bytes, Stream stream) override {
    copy(to, from, bytes, stream);
  }
  void copy(void* to, const void* from, size_t bytes, Stream stream) override;
  void set_bytes(void* to, unsigned char value, size_t bytes, Stream stream) override;
  double microseconds(Stream stream, const std::function<void()>& work) override;
};

}  // namespace dnnshim::impl
