// Our own kernels on the GPU.
#include <algorithm>

#include "core/checked.h"
#include "engines/cuda/images.h"
#include "engines/cuda/tuned_gpu.h"
#include "engines/engines.h"
#include "engines/plain/bind.h"
#include "engines/plain/table.h"

namespace dnnshim::impl {
namespace {

// The oldest GPUs take no more; the kernels loop over the rest.
int64_t grid(int64_t blocks) { return std::min<int64_t>(blocks, 65535); }

// A reduction too short to keep a block busy, or one whose neighbouring outputs read neighbouring
// memory and are enough to fill the GPU.
bool suits_threads(const KernelArgs& a) {
  const bool strided = a.channels_last ? a.inner.c == 1 : a.inner.w == 1 && a.outer.w > 1;
  return count_of(a.inner) <= 32 || (strided && count_of(a.outer) >= 1 << 13);
}

class CudaEngine : public Engine {
 public:
  explicit CudaEngine(CudaDevice& device) : device_(device), gpu_(device) {}

  EngineKind kind() const override { return EngineKind::cuda; }
  bool serves(const Problem& p) const override { return has_plain_kernel(p); }
  Capabilities capabilities(const Problem& /*problem*/) const override {
    return plain_capabilities();
  }

  void load_ahead() override {
    // Code that the driver must compile takes it minutes, and most programs need little of it.
    if (!has_machine_code_for(device_.info().architecture)) return;
    for (const void* image : kernel_images()) device_.load(image);
  }

  Merit merit(const Problem& asked) override {
    Problem p = asked;
    if (p.has_residual()) p[kZ] = Layout();  // as lowering leaves it
    const bool takes_it = any_candidate(tuned_candidates(p), [&](const Candidate& candidate) {
      try {
        return candidate.build()->workspace() <= p.workspace_limit();
      } catch (const Error& error) {
        if (error.status() != Status::not_supported) throw;
        return false;
      }
    });
    if (!takes_it) return Merit::usual;
    return tuned::beats_cudnn(p, device_.rule()) ? Merit::wins : Merit::competes;
  }

  std::vector<Candidate> candidates(const Problem& p) override {
    if (!serves(p)) refuse_op(p);
    if (plain_kernel_image() == nullptr) {
      refuse("this needs one of dnnshim's own kernels, and the library was built without nvcc");
    }
    std::vector<Candidate> candidates = tuned_candidates(p);
    candidates.emplace_back("plain", [this, p] {
      return with_plain_kernel(p, [&](auto kernel) { return build(p, kernel); });
    });
    candidates.back().is_reference = true;
    // Its one launch can beat the tuned kernels' three.
    constexpr int64_t kSmall = 1 << 18;
    candidates.back().last_resort = p.input().count() > kSmall || p.op->moves_data();
    return candidates;
  }

 private:
  std::vector<Candidate> tuned_candidates(const Problem& p) {
    if (tuned_kernel_image(tuned::Family::channel) == nullptr) return {};
    return tuned::candidates(p, gpu_);
  }

  template <class Kernel>
  StepPtr build(const Problem& p, MapKernel<Kernel> kernel) {
    return by_thread(p, kernel.name, needs_double(p) ? "_f64" : "_f32");
  }
  template <class Kernel>
  StepPtr build(const Problem& p, ReductionKernel<Kernel> kernel) {
    const bool in_order = Kernel::kScatters && p.policy.deterministic;
    return Kernel::kByThreadToo && (in_order || suits_threads(kernel_args(p)))
               ? by_thread(p, kernel.name, "_by_thread")
               : by_block(p, kernel.name);
  }

  void* find(const char* name, const char* suffix) {
    return device_.kernel(plain_kernel_image(), cat(name, suffix).c_str());
  }

  StepPtr by_thread(const Problem& p, const char* name, const char* suffix) {
    const KernelArgs unbound = kernel_args(p);
    void* const kernel = find(name, suffix);
    const int64_t blocks = grid(ceil_div(count_of(unbound.outer), kBlockThreads));
    return make_step(
        cat("cuda (", name, ")"), 0,
        [=, &device = device_](const Pointers& data, const Scalars& scalars, char*, Stream stream) {
          const KernelArgs args = bind(unbound, data, scalars);
          device.launch({kernel, blocks, kBlockThreads}, &args, stream);
        });
  }

  // Few outputs with many terms are shared between blocks, as far as the workspace limit allows.
  StepPtr by_block(const Problem& p, const char* name) {
    constexpr int64_t kBlocksToFillGpu = 2048;
    constexpr int64_t kLeastTermsPerBlock = int64_t{8} * kBlockThreads;
    constexpr int64_t kSumsBytes = sizeof(Sums);
    KernelArgs unbound = kernel_args(p);
    const int64_t outputs = count_of(unbound.outer);
    const int64_t parts = std::min({ceil_div(kBlocksToFillGpu, outputs),
                                    count_of(unbound.inner) / kLeastTermsPerBlock,
                                    p.workspace_limit() / kSumsBytes / outputs});
    unbound.parts = std::max<int64_t>(parts, 1);
    void* const first = parts > 1 ? find(name, "_parts") : nullptr;
    void* const second = find(name, "_reduce");
    const int64_t blocks = grid(outputs * unbound.parts);
    return make_step(cat("cuda (", name, ")"), parts > 1 ? outputs * parts * kSumsBytes : 0,
                     [=, &device = device_](const Pointers& data, const Scalars& scalars,
                                            char* workspace, Stream stream) {
                       KernelArgs args = bind(unbound, data, scalars);
                       args.partials = reinterpret_cast<Sums*>(workspace);
                       if (first != nullptr)
                         device.launch({first, blocks, kBlockThreads}, &args, stream);
                       device.launch({second, blocks, kBlockThreads}, &args, stream);
                     });
  }

  CudaDevice& device_;
  TunedGpu gpu_;
};

}  // namespace

std::unique_ptr<Engine> make_cuda_engine(CudaDevice& device) {
  return std::make_unique<CudaEngine>(device);
}

}  // namespace dnnshim::impl
