#include "ops/verify/verifier.h"

#include <algorithm>
#include <cmath>

#include "core/problem_line.h"
#include "ops/selection.h"
#include "ops/verify/pattern.h"

namespace dnnshim::impl {
namespace {

bool lists(const std::vector<std::string>& names, const std::string& name) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

bool has_empty_tensor(const Problem& p) {
  return std::any_of(p.tensors.begin(), p.tensors.end(),
                     [](const Layout& tensor) { return tensor.present() && tensor.count() == 0; });
}

// A line that `dnnshim check` takes.
std::string line_to_report(Problem p) {
  p.policy.workspace_limit = kDefaultWorkspace;
  return problem_line(denormalise(p));
}

}  // namespace

bool Verifier::judge(const Entrant& entrant, bool check) {
  if (lists(dropped_, entrant.name)) return false;
  if (!(check || backend_.settings().verify) || lists(passed_, entrant.name) ||
      entrant.is_reference || testbed_.in_capture || has_empty_tensor(problem_)) {
    return true;
  }
  bool sound = false;
  try {
    sound = agrees(*entrant.step);
  } catch (const Error& error) {
    sound = error.status() == Status::alloc_failed;
    if (!sound && !is_refusal(error)) throw;
    testbed_.short_of_memory |= sound;
    backend_.settings().note(cat("  ", entrant.name, " could not be checked: ", error.what()));
  }
  (sound ? passed_ : dropped_).push_back(entrant.name);
  return sound;
}

bool Verifier::agrees(Step& step) {
  std::vector<Sample>& samples = testbed_.samples[problem_];
  if (samples.empty()) samples = expected_samples(problem_);
  const std::vector<double> outputs = outputs_of(step, samples);
  const Settings& settings = backend_.settings();
  double worst = 0;
  for (size_t i = 0; i < samples.size(); ++i) {
    const Sample& sample = samples[i];
    const double share = std::abs(outputs[i] - sample.value) / sample.tolerance;
    worst = std::max(worst, share);
    if (share <= 1) continue;
    settings.warn(cat("dropped a wrong plan on the ", backend_.place(),
                      "; please report: ", line_to_report(problem_), " -> ", summary_text(step),
                      ", whose ", operand_name(problem_, sample.slot), "[",
                      extents_text(sample.index.data(), kMaxRank), "] is ", outputs[i], ", not ",
                      sample.value));
    return false;
  }
  settings.note(cat("  checked ", samples.size(), " outputs of ", summary_text(step), ": within ",
                    std::ceil(worst * 100), "% of the tolerance"));
  return true;
}

std::vector<double> Verifier::outputs_of(Step& step, const std::vector<Sample>& samples) {
  const Problem& p = problem_;
  Device& device = backend_.device();
  testbed_.used = true;
  int64_t bytes = step.workspace();
  for (const Layout& tensor : p.tensors) bytes += tensor.present() ? room_for(tensor) : 0;
  const Loan loan = testbed_.borrow(backend_, bytes);
  char* next = Workspace(loan).data;
  Pointers data{};
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!p.has(slot)) continue;
    data[slot] = next - p[slot].span_begin() * size_of(p[slot].type);
    if (p.reads(slot)) {
      Pattern(p, slot).write(device, data[slot], testbed_.stream);
    } else {
      device.set_bytes(next, 0xff, room_for(p[slot]), testbed_.stream);  // NaN in every type
    }
    next += room_for(p[slot]);
  }
  step.run(data, example_of(p), next, testbed_.stream);

  std::vector<double> outputs;
  outputs.reserve(samples.size());
  for (const Sample& sample : samples) {
    const Type type = p[sample.slot].type;
    alignas(double) char element[sizeof(double)];
    device.download(element, static_cast<char*>(data[sample.slot]) + sample.offset * size_of(type),
                    size_of(type), testbed_.stream);
    outputs.push_back(load<double>(element, type, 0));
  }
  return outputs;
}

}  // namespace dnnshim::impl
