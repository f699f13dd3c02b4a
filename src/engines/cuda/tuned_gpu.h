#pragma once

#include <algorithm>

#include "engines/cuda/images.h"
#include "runtime/cuda_device.h"

namespace dnnshim::impl {

// Runs the tuned kernels from their embedded fat binaries.
class TunedGpu : public tuned::Gpu {
 public:
  explicit TunedGpu(CudaDevice& device) : device_(device) {}

  int multiprocessors() const override { return device_.multiprocessors(); }
  tuned::Room room() const override {
    // Or else one block of another stream's kernel would hold the launch back.
    constexpr int kLeftFree = 4;
    return {std::max(device_.multiprocessors() - kLeftFree, 1),
            device_.info().cooperative_shared_bytes};
  }
  const Rule& rule() const override { return device_.rule(); }
  Launch prepare(tuned::Family family, const std::string& name, Launch launch) override {
    launch.kernel = device_.kernel(tuned_kernel_image(family), name.c_str());
    launch.programmatic_dependent = device_.allows_dependent_launch(launch.kernel);
    if (launch.needs_ampere && device_.built_for(launch.kernel) < 80)
      refuse("this kernel needs a build for sm_80 or later");
    if (launch.cooperative) device_.allow_cooperative_launch(launch.kernel);
    return launch;
  }
  void launch(const Launch& launch, const void* arguments, Stream stream) override {
    device_.launch(launch, arguments, stream);
  }
  bool launch_cooperative(const Launch& launch, const void* arguments, Stream stream) override {
    return device_.launch_cooperative(launch, arguments, stream);
  }

 private:
  CudaDevice& device_;
};

}  // namespace dnnshim::impl
