// Where tensors live: a CUDA context, or the host.
#pragma once

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <string>

#include "core/problem.h"
#include "runtime/block_cache.h"
#include "runtime/native_handles.h"
#include "runtime/rule.h"
#include "runtime/winners.h"

namespace dnnshim::impl {

// Allocations and workspace pieces start at multiples of this.
constexpr int64_t kMemoryAlignment = 256;

// Shared between threads. Apart from name() and alive(), use it only inside a DeviceScope.
class Device {
 public:
  virtual ~Device() = default;

  virtual bool is_gpu() const = 0;
  virtual std::string name() const = 0;
  virtual int multiprocessors() const { return 1; }
  // 86 for sm_86, and 0 for the host.
  virtual int architecture() const { return 0; }
  const Rule& rule() const { return rule_; }
  // Not while another thread plans.
  void set_rule(const Rule& rule) { rule_ = rule; }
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
  virtual void set_words(int32_t* to, int32_t value, size_t count, Stream stream) = 0;

  virtual void synchronize(Stream /*stream*/) {}
  // Spoils any graph capture in the context, so prefer an event.
  virtual void synchronize_all() noexcept {}
  // Puts `event`, made if null, behind the stream's work so far. False if that failed.
  virtual bool record_event(void*& /*event*/, Stream /*stream*/) noexcept { return true; }
  virtual bool event_passed(void* /*event*/) const noexcept { return true; }
  // Puts the stream's later work behind the event. False if that failed.
  virtual bool wait_on_device(Stream /*stream*/, void* /*event*/) noexcept { return true; }
  // Waits for the event, whose stream may be gone by now, and destroys it.
  virtual void finish_event(void* /*event*/) noexcept {}
  virtual bool capturing(Stream /*stream*/) const { return false; }
  virtual double microseconds(Stream stream, const std::function<void()>& work) = 0;

  // The device's own scratch memory, for calls outside a capture or in one.
  virtual Lender& lender(bool in_capture) = 0;
  // Keeps an object for as long as the graph that `stream` is captured into. False if it cannot.
  virtual bool keep_for_graph(Stream /*stream*/, const std::shared_ptr<void>& /*object*/) {
    return false;
  }
  virtual void set_scratch_limit(size_t bytes) = 0;

  Winners& winners() { return winners_; }
  NativeHandles& native_handles() { return native_handles_; }
  // How many handles the program has on it.
  std::atomic<size_t> tenants{0};

 private:
  Rule rule_ = rule_for(0);
  friend class DeviceScope;
  // Returns what leave() needs to put the thread back as it was.
  virtual int enter() { return 0; }
  virtual void leave(int /*token*/) noexcept {}

  Winners winners_;
  NativeHandles native_handles_;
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

double host_microseconds(const std::function<void()>& work);

class HostDevice : public Device {
 public:
  ~HostDevice() override { blocks_.trim(true); }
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
  void set_words(int32_t* to, int32_t value, size_t count, Stream /*stream*/) override {
    std::fill_n(to, count, value);
  }
  double microseconds(Stream /*stream*/, const std::function<void()>& work) override {
    return host_microseconds(work);
  }
  Lender& lender(bool /*in_capture*/) override { return blocks_; }
  void set_scratch_limit(size_t bytes) override { blocks_.set_limit(bytes); }

 private:
  BlockCache blocks_{*this};
};

}  // namespace dnnshim::impl
