// cuDNN's graph API, the fast path for convolution on 8 and 9: a cached plan costs a few
// microseconds on the host, where a classic call costs a hundred.
#include <algorithm>

#include "engines/engines.h"
#include "engines/graph/conv_screen.h"
#include "engines/graph/suggestions.h"
#include "engines/graph/table.h"
#include "runtime/features.h"

namespace dnnshim::impl {
namespace {

using graph::Descriptor;
using graph::Screen;
using graph::Suggestions;

class GraphStep : public Step {
 public:
  GraphStep(CudnnHandle& handle, const Descriptor& config, const Problem& p, std::string name,
            bool transforms)
      : handle_(handle),
        plan_(handle.cudnn, dnn::BACKEND_EXECUTION_PLAN_DESCRIPTOR),
        name_(std::move(name)),
        transforms_(transforms) {
    plan_.set(dnn::ATTR_EXECUTION_PLAN_HANDLE, dnn::TYPE_HANDLE, handle.get())
        .set(dnn::ATTR_EXECUTION_PLAN_ENGINE_CONFIG, {config})
        .finalize();
    workspace_ = plan_.read_integer(dnn::ATTR_EXECUTION_PLAN_WORKSPACE_SIZE);
    count_ = p.has(kBias) ? 4 : 3;
  }

  void run(const Pointers& data, const Scalars& /*built in*/, char* workspace,
           Stream stream) override {
    const Addresses addresses{data[kX], data[kW], data[kY], data[kBias], workspace};
    // A hot loop brings the same addresses, and binding them costs as much as the launch.
    if (addresses != bound_) {
      constexpr int64_t kUids[] = {graph::uid_of(kX), graph::uid_of(kW), graph::uid_of(kY),
                                   graph::uid_of(kBias)};
      pack_ = Descriptor(handle_.cudnn, dnn::BACKEND_VARIANT_PACK_DESCRIPTOR)
                  .set(dnn::ATTR_VARIANT_PACK_UNIQUE_IDS, dnn::TYPE_INT64, count_, kUids)
                  .set(dnn::ATTR_VARIANT_PACK_DATA_POINTERS, dnn::TYPE_VOID_PTR, count_,
                       addresses.data())
                  .set(dnn::ATTR_VARIANT_PACK_WORKSPACE, dnn::TYPE_VOID_PTR, addresses.back())
                  .finalize();
      bound_ = addresses;
    }
    handle_.cudnn.call(handle_.cudnn.BackendExecute, handle_.on(stream), plan_.get(), pack_.get());
  }

  int64_t workspace() const override { return workspace_; }
  void describe(Summary& summary) const override {
    Summary::add(summary.engines, name_);
    summary.transforms |= transforms_;
    summary.owns_kernels = true;
  }

 private:
  using Addresses = std::array<void*, 5>;

  CudnnHandle& handle_;
  Descriptor plan_;
  std::string name_;
  bool transforms_;
  int64_t workspace_ = 0;
  int64_t count_ = 0;
  Descriptor pack_;
  Addresses bound_{};
};

class Notes {
 public:
  Notes(const Descriptor& engine, int attribute, int type) {
    count_ = std::min(engine.read(attribute, type, kMost, notes_), kMost);
  }
  bool has(int note) const { return std::find(notes_, notes_ + count_, note) != notes_ + count_; }
  // Some engines name only their tile.
  bool winograd() const {
    return has(dnn::NUMERICAL_NOTE_WINOGRAD) || has(dnn::NUMERICAL_NOTE_WINOGRAD_TILE_4x4) ||
           has(dnn::NUMERICAL_NOTE_WINOGRAD_TILE_6x6);
  }

 private:
  static constexpr int64_t kMost = 32;
  int notes_[kMost] = {};
  int64_t count_ = 0;
};

bool is_exact_float(const Problem& p) { return p.type() == Type::f32 && !p.tf32; }

void check_numerics(const Notes& notes, const Problem& p, const Avoided& avoided) {
  if (notes.has(dnn::NUMERICAL_NOTE_DOWN_CONVERT_INPUTS) ||
      notes.has(dnn::NUMERICAL_NOTE_REDUCED_PRECISION_REDUCTION) ||
      notes.has(dnn::NUMERICAL_NOTE_WINOGRAD_TILE_13x13)) {
    refuse("it computes in a lower precision");
  }
  if (notes.has(dnn::NUMERICAL_NOTE_TENSOR_CORE) && is_exact_float(p)) refuse("it uses TF32");
  if (notes.has(dnn::NUMERICAL_NOTE_NONDETERMINISTIC) && p.policy.deterministic) {
    refuse("its results vary between runs");
  }
  if ((notes.has(dnn::NUMERICAL_NOTE_FFT) && avoided.fft) ||
      (notes.winograd() && avoided.winograd)) {
    refuse("its transform has an erratum or is blocked");
  }
}

// An algorithm query plans with beta 0, and the call that follows may accumulate. In exact math the
// suggestions take milliseconds to read, so both use the query's.
bool shares_suggestions(const Problem& p) {
  return is_exact_float(p) && !p.has_epilogue() && !p.scaling.is_default();
}

class GraphEngine : public Engine {
 public:
  GraphEngine(CudnnHandle& handle, const Rule& rule)
      : handle_(handle), cudnn_(handle.cudnn), rule_(rule) {}

  EngineKind kind() const override { return EngineKind::cudnn_graph; }
  bool serves(const Problem& p) const override { return graph::row_of(p) != nullptr; }
  bool builds_in_scaling() const override { return true; }
  // In exact math, the classic calls bring the graph API's other kernels to a quick contest.
  bool times_candidates(const Problem& p) const override {
    return p.policy.tune && !(p.policy.quick && p.has_exact_math());
  }
  bool is_trusted() const override { return notes_are_complete(handle_.level); }
  Capabilities capabilities(const Problem& p) const override {
    return graph_capabilities(handle_.level, p);
  }

  std::vector<Candidate> candidates(const Problem& p) override {
    if (!serves(p)) refuse_op(p);
    const std::shared_ptr<Suggestions> suggestions = suggestions_for(p);
    const auto problem = std::make_shared<const Problem>(p);
    std::vector<Candidate> all = from(0, suggestions, problem);
    if (const std::optional<Screen> screen = graph::screen_for(p, rule_)) {
      all.emplace(all.begin(), "screened choice", [this, screen = *screen, suggestions, problem] {
        return first_to_pass(screen, *suggestions, *problem);
      });
    }
    return all;
  }

 private:
  Descriptor graph_of(const Problem& p) const {
    return graph::row_of(p)->graph(cudnn_, handle_.get(), p);
  }

  // The last are kept, since an algorithm query plans one graph under several policies.
  std::shared_ptr<Suggestions> suggestions_for(Problem p) {
    // The first 25 or so use tensor cores or workspace.
    const bool picky = is_exact_float(p) || p.workspace_limit() == 0;
    if (shares_suggestions(p)) p.scaling = {};
    p.policy = {};
    if (last_ != nullptr && p == last_problem_) return last_;
    last_ = std::make_shared<Suggestions>(
        cudnn_, graph_of(p), handle_.level.offered >= since::kGraphFallbackList, picky ? 32 : 2);
    last_problem_ = p;
    return last_;
  }

  std::vector<Candidate> from(size_t index, const std::shared_ptr<Suggestions>& suggestions,
                              const std::shared_ptr<const Problem>& problem) {
    const Descriptor* const config = suggestions->at(index);
    if (config == nullptr) return {};
    const Candidate own(cat("choice ", index + 1),
                        [this, config = *config, problem] { return build(config, *problem); });
    Candidate rest = deferred(
        [this, index, suggestions, problem] { return from(index + 1, suggestions, problem); });
    rest.last_resort = problem->policy.quick && suggestions->is_dear(index + 1);
    return {own, rest};
  }

  // Null if none of the leading suggestions passes.
  StepPtr first_to_pass(const Screen& screen, Suggestions& suggestions, const Problem& p) const {
    constexpr size_t kLeading = 8;
    for (size_t index = 0; index < kLeading && suggestions.at(index) != nullptr; ++index) {
      try {
        return build(*suggestions.at(index), p, screen);
      } catch (const Error& error) {
        if (!is_refusal(error)) throw;
      }
    }
    return nullptr;
  }

  StepPtr build(const Descriptor& config, const Problem& p, const Screen& screen = {}) const {
    const Descriptor engine(cudnn_, dnn::BACKEND_ENGINE_DESCRIPTOR);
    config.read_into(dnn::ATTR_ENGINECFG_ENGINE, {engine});
    const Notes notes(engine, dnn::ATTR_ENGINE_NUMERICAL_NOTE, dnn::TYPE_NUMERICAL_NOTE);
    const int64_t number = engine.read_integer(dnn::ATTR_ENGINE_GLOBAL_INDEX);
    const Avoided avoided = capabilities(p).avoided;
    if (static_cast<size_t>(number) < avoided.engines.size() && avoided.engines[number]) {
      refuse("engine ", number, " has an erratum or is blocked");
    }
    check_numerics(notes, p, avoided);
    // Compiling can take seconds: https://github.com/NVIDIA/cudnn-frontend/issues/1066
    if (!p.policy.compile && handle_.level.loaded >= since::kGraphBehaviourNotes &&
        Notes(engine, dnn::ATTR_ENGINE_BEHAVIOR_NOTE, dnn::TYPE_BEHAVIOR_NOTE)
            .has(dnn::BEHAVIOR_NOTE_RUNTIME_COMPILATION)) {
      refuse("it compiles a kernel at run time");
    }
    const bool transforms = notes.has(dnn::NUMERICAL_NOTE_FFT) || notes.winograd();
    if (!screen.takes_products(transforms || notes.has(dnn::NUMERICAL_NOTE_TENSOR_CORE)))
      refuse("it does not use tensor cores");
    const Descriptor own =
        shares_suggestions(p) ? graph::config_like(cudnn_, config, number, graph_of(p)) : config;
    auto step = std::make_shared<GraphStep>(
        handle_, own, p,
        cat("cudnn_graph (engine ", number, notes.has(dnn::NUMERICAL_NOTE_FFT) ? ", fft" : "",
            notes.winograd() ? ", winograd" : "", p.has_epilogue() ? ", fused" : "", ")"),
        transforms);
    if (!screen.takes_workspace(step->workspace())) refuse("its workspace suggests a slow kernel");
    return step;
  }

  CudnnHandle& handle_;
  const Cudnn& cudnn_;
  const Rule& rule_;
  Problem last_problem_;
  std::shared_ptr<Suggestions> last_;
};

}  // namespace

std::unique_ptr<Engine> make_graph_engine(CudnnHandle& handle, const Device& device) {
  return std::make_unique<GraphEngine>(handle, device.rule());
}

}  // namespace dnnshim::impl
