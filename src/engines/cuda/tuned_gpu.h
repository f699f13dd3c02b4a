#pragma once

#include "engines/cuda/images.h"
#include "runtime/cuda_device.h"

namespace dnnshim::impl {

// Runs the tuned kernels from their embedded fat binaries.
class TunedGpu : public tuned::Gpu {
 public:
  explicit TunedGpu(CudaDevice& device) : device_(device) {}

  int multiprocessors() const override { return device_.multiprocessors(); }
  void* kernel(tuned::Family family, const std::string& name) override {
    return device_.kernel(tuned_kernel_image(family), name.c_str());
  }
  void launch(const tuned::Launch& launch, const void* arguments, Stream stream) override {
    device_.launch(launch.kernel, static_cast<unsigned>(launch.blocks), launch.threads, arguments,
                   stream, launch.shared_bytes);
  }

 private:
  CudaDevice& device_;
};

}  // namespace dnnshim::impl
