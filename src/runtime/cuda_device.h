#pragma once

#include <map>

#include "runtime/device.h"
#include "runtime/driver.h"
#include "runtime/graph_memory.h"

namespace dnnshim::impl {

struct Launch {
  void* kernel = nullptr;
  int64_t blocks = 0;
  int threads = 0;
  int shared_bytes = 0;
  bool programmatic_dependent = false;  // may start while the kernel before it ends
  bool cooperative = false;             // its blocks wait for each other
  bool needs_ampere = false;            // a build for an earlier GPU has only its name
};

// One CUDA context. The object stays for good, so that its kernels load once, and so that nothing
// of it is destroyed after a reset.
class CudaDevice : public Device {
 public:
  // The thread's current context if it is on GPU `index` or index is -1, else the primary one.
  static std::shared_ptr<CudaDevice> open(int index);

  const GpuInfo& info() const { return info_; }
  // Loads an embedded fat binary now, since that waits for the whole device. kernel() reports a
  // failure.
  void load(const void* image);
  // A kernel of an embedded fat binary. Refuses if the driver cannot load it on this GPU.
  void* kernel(const void* image, const char* name);
  // 86 for a kernel that was compiled for sm_86.
  int built_for(void* kernel) const;
  // Whether the driver and the kernel's build have programmatic dependent launch.
  bool allows_dependent_launch(void* kernel) const;
  void launch(const Launch& launch, const void* argument, Stream stream);
  // Lets a kernel take all of a multiprocessor's shared memory. Refuses one built before sm_80.
  void allow_cooperative_launch(void* kernel) const;
  // False if the blocks cannot all run at once, as under MPS with a share of the GPU.
  bool launch_cooperative(const Launch& launch, const void* argument, Stream stream);

  bool is_gpu() const override { return true; }
  std::string name() const override { return info_.name; }
  int multiprocessors() const override { return info_.multiprocessors; }
  int architecture() const override { return info_.architecture; }
  bool alive() const override;
  void* allocate(size_t bytes) override;
  void release(void* memory) noexcept override;
  uint64_t free_memory() const override;
  bool reaches(const void* address) const override;
  void upload(void* to, const void* from, size_t bytes, Stream stream) override;
  void download(void* to, const void* from, size_t bytes, Stream stream) override;
  void copy(void* to, const void* from, size_t bytes, Stream stream) override;
  void set_words(int32_t* to, int32_t value, size_t count, Stream stream) override;
  void set_bytes(void* to, unsigned char value, size_t bytes, Stream stream) override;
  void synchronize(Stream stream) override;
  void synchronize_all() noexcept override;
  bool record_event(void*& event, Stream stream) noexcept override;
  bool event_passed(void* event) const noexcept override;
  bool wait_on_device(Stream stream, void* event) noexcept override;
  void finish_event(void* event) noexcept override;
  bool capturing(Stream stream) const override;
  double microseconds(Stream stream, const std::function<void()>& work) override;
  Lender& lender(bool in_capture) override { return in_capture ? *graph_memory_ : *lender_; }
  bool keep_for_graph(Stream stream, const std::shared_ptr<void>& object) override {
    return graph_memory_->keep(stream, object);
  }
  void set_scratch_limit(size_t bytes) override;

 private:
  CudaDevice(void* context, int index);
  int enter() override;
  void leave(int token) noexcept override;

  const Driver& driver_;
  void* context_;
  GpuInfo info_;
  // A reset context can come back at the same address, but this allocation does not survive it.
  void* witness_ = nullptr;
  unsigned long long witness_id_ = 0;

  std::unique_ptr<Lender> lender_;
  std::unique_ptr<GraphMemory> graph_memory_;
  bool graphs_have_pool_ = false;

  struct Module {
    void* handle = nullptr;
    int result = 0;
  };
  const Module& module_of(const void* image);
  std::mutex mutex_;
  std::map<const void*, Module> modules_;
};

}  // namespace dnnshim::impl
