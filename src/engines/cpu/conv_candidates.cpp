#include <atomic>

#include "engines/cpu/onednn.h"
#include "engines/cpu/steps.h"
#include "runtime/system.h"

namespace dnnshim::impl::host {
namespace {

bool suits_onednn(const Cpu& cpu, const Problem& p) {
  if (p.type() != Type::f32 || cpu.settings.onednn == CpuSettings::never) return false;
  if (cpu.settings.onednn == CpuSettings::always) return true;
  // A small problem never earns back the milliseconds that oneDNN takes to compile a kernel.
  constexpr double kLeastProducts = 1 << 22;
  const int64_t terms = p[kW].count() / p[kW].dims[0];
  return static_cast<double>(p[kY].count()) * static_cast<double>(terms) >= kLeastProducts;
}

StepPtr with_onednn(Cpu& cpu, const Problem& p) {
  try {
    if (system::exiting()) refuse("the program is exiting, and oneDNN's cache may be gone");
    StepPtr step = make_onednn_conv(cpu, OneDnn::open(cpu.settings.onednn_path), p);
    static std::atomic<bool> watching{false};
    if (!watching.exchange(true)) system::watch_for_exit();
    return step;
  } catch (const Error& error) {
    if (cpu.log) system::write_error(cat("dnnshim: not on oneDNN: ", error.what(), "\n"));
    throw;
  }
}

}  // namespace

std::vector<Candidate> conv_candidates(Cpu& cpu, const Problem& p) {
  std::vector<Candidate> candidates;
  if (suits_onednn(cpu, p))
    candidates.emplace_back("onednn", [&cpu, p] { return with_onednn(cpu, p); });
  candidates.emplace_back("vectorised", [&cpu, p] { return make_gemm_conv(cpu, p); });
  return candidates;
}

}  // namespace dnnshim::impl::host
