// The CPU's candidates, fastest first: oneDNN, our vectorised code, the plain kernels.
#include "core/error.h"
#include "engines/cpu/onednn.h"
#include "engines/cpu/simd.h"
#include "engines/cpu/steps.h"
#include "engines/engines.h"
#include "engines/plain/bind.h"
#include "engines/plain/table.h"
#include "runtime/system.h"

namespace dnnshim::impl {
namespace {

using namespace host;

int thread_count(const CpuSettings& settings) {
  return settings.threads > 0 ? settings.threads : system::processors();
}

class CpuEngine : public Engine {
 public:
  CpuEngine() {
    if (settings_.onednn != CpuSettings::always) return;
    try {
      OneDnn::open(settings_.onednn_path);
    } catch (const Error& error) {
      fail(Status::not_initialized, "DNNSHIM_ONEDNN asks for oneDNN, but ", error.what(),
           "; set it to the path of libdnnl.so, or unset it");
    }
  }

  EngineKind kind() const override { return EngineKind::cpu; }
  bool serves(const Problem& p) const override { return has_plain_kernel(p); }
  Capabilities capabilities(const Problem& /*problem*/) const override {
    return plain_capabilities();
  }

  std::vector<Candidate> candidates(const Problem& p) override {
    if (!serves(p)) refuse_op(p);
    std::vector<Candidate> candidates = fast_candidates(cpu_, p);
    candidates.emplace_back("plain", [this, p] { return make_plain_loop(cpu_, p); });
    candidates.back().is_reference = true;
    return candidates;
  }

  std::unique_ptr<SequenceEngine> make_sequences() override { return host::make_sequences(cpu_); }

 private:
  const CpuSettings settings_ = CpuSettings::from_environment();
  Cpu cpu_{Threads(thread_count(settings_)), settings_.avx2&& has_avx2(), settings_,
           is_on(system::environment("DNNSHIM_LOG"))};
};

}  // namespace

std::unique_ptr<Engine> make_cpu_engine() { return std::make_unique<CpuEngine>(); }

}  // namespace dnnshim::impl
