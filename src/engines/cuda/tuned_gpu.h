#pragma once

#include "engines/cuda/images.h"
#include "runtime/cuda_device.h"

namespace dnnshim::impl {

// Runs the tuned kernels from their embedded fat binaries.
class TunedGpu : public tuned::Gpu {
 public:
  explicit TunedGpu(CudaDevice& device) : device_(device) {}

  int multiprocessors() const override { return device_.multiprocessors(); }
  tuned::Room room() const override {
    return {device_.multiprocessors(), device_.info().shared_bytes_together};
  }
  Launch prepare(tuned::Family family, const std::string& name, Launch launch) override {
    launch.kernel = device_.kernel(tuned_kernel_image(family), name.c_str());
    launch.starts_early = device_.can_start_early(launch.kernel);
    if (launch.together) device_.allow_together(launch.kernel);
    return launch;
  }
  void launch(const Launch& launch, const void* arguments, Stream stream) override {
    device_.launch(launch, arguments, stream);
  }
  bool launch_together(const Launch& launch, const void* arguments, Stream stream) override {
    return device_.launch_together(launch, arguments, stream);
  }

 private:
  CudaDevice& device_;
};

}  // namespace dnnshim::impl
