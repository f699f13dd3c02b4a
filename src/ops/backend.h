// A device with the engines that run on it.
#pragma once

#include <optional>

#include "engines/engine.h"
#include "ops/rough_times.h"
#include "ops/tuning.h"
#include "runtime/cudnn_objects.h"
#include "runtime/memory.h"

namespace dnnshim::impl {

class Backend {
 public:
  // Opens the device that the settings ask for and, on a GPU, cuDNN.
  explicit Backend(const Settings& settings);
  // With a stand-in for cuDNN, a host device runs the classic engine too.
  Backend(Settings settings, std::shared_ptr<Device> device, const Cudnn* cudnn);
  ~Backend();
  Backend(const Backend&) = delete;
  Backend& operator=(const Backend&) = delete;

  const Settings& settings() const { return settings_; }
  Device& device() const { return *device_; }
  const std::shared_ptr<Device>& shared_device() const { return device_; }
  CudnnHandle* cudnn() { return handle_ ? &*handle_ : nullptr; }
  Tuning& tuning() { return *tuning_; }
  RoughTimes& rough_times() { return rough_times_; }
  // The device, its cuDNN, and what that is held back from.
  std::string place() const;

  // Those that the settings allow, in order of preference.
  const std::vector<Engine*>& engines() const { return allowed_; }
  // Our own kernels on this device.
  Engine& own() const { return *own_; }
  // Lowering moves data with these, whatever the settings allow.
  const std::vector<Engine*>& movers() const { return movers_; }
  // cuDNN's if there is one, or else the CPU's. Refuses on a GPU without cuDNN.
  SequenceEngine& sequences();

  // The caller's allocator, if there is one, is never used in a capture.
  Lender& lender(bool in_capture) const {
    return in_capture || callers_ == nullptr ? device_->lender(in_capture) : *callers_;
  }
  // Waits until the device has finished with what the last one gave.
  void set_allocator(const Allocator& allocator);

 private:
  void make_engines(const Cudnn* cudnn);

  Settings settings_;
  std::shared_ptr<Device> device_;
  std::unique_ptr<BlockCache> callers_;
  std::optional<CudnnHandle> handle_;
  std::unique_ptr<Tuning> tuning_;
  RoughTimes rough_times_;
  std::vector<std::unique_ptr<Engine>> all_;
  std::vector<Engine*> allowed_;
  std::vector<Engine*> movers_;
  Engine* own_ = nullptr;
  std::unique_ptr<SequenceEngine> sequences_;
};

}  // namespace dnnshim::impl
