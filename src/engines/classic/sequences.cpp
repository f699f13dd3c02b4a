// Recurrent networks and CTC loss on cuDNN.
#include <list>

#include "core/checked.h"
#include "engines/engines.h"
#include "runtime/cudnn_ctc.h"
#include "runtime/cudnn_rnn.h"
#include "runtime/memory.h"
#include "runtime/sublibraries.h"
#include "runtime/system.h"

namespace dnnshim::impl {
namespace {

// A shape's descriptors. Its sizes do for both algorithms, so that either may run.
struct RnnPlan {
  RnnShape shape;
  void* dropout = nullptr;
  float probability = 0;
  std::optional<NativeRnn> standard, persistent;
  bool infers_persistently = true;
  std::string name;  // under which the device notes that training refused the persistent algorithm
};

bool is_for(const RnnPlan& plan, const RnnShape& shape) {
  const RnnShape& own = plan.shape;
  const bool same_fill = own.fill == shape.fill || (std::isnan(own.fill) && std::isnan(shape.fill));
  return own.network.key() == shape.network.key() && own.dropout == shape.dropout && same_fill &&
         (!shape.dropout || (plan.probability == shape.dropout->probability &&
                             plan.dropout == shape.dropout->native.get())) &&
         own.sequences.key() == shape.sequences.key();
}

std::string name_of(const RnnShape& shape, int version) {
  const auto numbers = [](const auto&... values) {
    return (cat(static_cast<double>(values), " ") + ...);
  };
  return cat("rnn ", std::apply(numbers, shape.network.key()),
             numbers(version, shape.sequences.layout, shape.sequences.steps,
                     shape.sequences.batch(), shape.dropout != nullptr));
}

class CudnnSequences : public SequenceEngine {
 public:
  CudnnSequences(CudnnHandle& handle, Device& device) : handle_(handle), device_(device) {}

  size_t dropout_bytes() override { return dropout_states_bytes(handle_); }

  void set_dropout(Dropout& dropout, const DropoutSetting& setting, Stream stream) override {
    const bool seeds = setting.states != nullptr && !setting.restores;
    set_native_dropout(handle_, seeds ? handle_.on(stream) : handle_.get(), dropout, setting);
  }

  RnnSpaces rnn_spaces(const RnnShape& shape, bool training) override {
    const RnnPlan& plan = *plan_for(shape);
    const RnnSpaces one = plan.standard->spaces(training);
    const RnnSpaces other = plan.persistent ? plan.persistent->spaces(training) : one;
    return {std::max(one.workspace, other.workspace), std::max(one.reserve, other.reserve)};
  }

  void run_rnn(const RnnShape& shape, RnnPass pass, RnnData data, Stream stream, Lender& lender,
               bool in_capture) override {
    const std::shared_ptr<RnnPlan>& plan = plan_for(shape);
    // A graph may copy the lengths from the descriptor each time that it runs.
    if (in_capture && !device_.keep_for_graph(stream, plan) &&
        std::find(kept_.begin(), kept_.end(), plan) == kept_.end()) {
      kept_.push_back(plan);
    }
    Loan lengths;
    if (data.device_lengths == nullptr && reads_device_lengths(handle_.cudnn)) {
      lengths = lengths_on_device(shape.sequences.lengths, stream, lender);
      data.device_lengths = reinterpret_cast<const int32_t*>(Workspace(lengths).data);
    }
    if (data.clears_dw) device_.set_bytes(data.dw, 0, weight_bytes(shape.network), stream);
    if (!ran_persistently(*plan, pass, data, stream))
      plan->standard->run(handle_.on(stream), pass, data);
    if (!std::exchange(has_run_, true)) system::watch_for_exit();
  }

  size_t ctc_workspace(const CtcCall& call) override {
    load();
    return NativeCtc(handle_.cudnn, call).workspace(handle_.get());
  }

  void run_ctc(const CtcCall& call, Stream stream) override {
    load();
    NativeCtc(handle_.cudnn, call).run(handle_.on(stream));
  }

 private:
  void load() {
    if (loaded_) return;
    open_sublibraries_for("RNN", handle_.cudnn.path(), major_of(handle_.cudnn.version()));
    system::watch_for_exit();
    loaded_ = true;
  }

  void* native_dropout(const RnnShape& shape) {
    if (shape.dropout) {
      if (shape.dropout->cudnn != &handle_.cudnn)
        reject("dropoutDesc was set with a handle of another device; set it with this one");
      return shape.dropout->native.get();
    }
    // Releases before 7.6 may not take a null one.
    if (!no_dropout_) {
      auto made = std::make_unique<Dropout>();
      set_native_dropout(handle_, handle_.get(), *made, {0, nullptr, 0, 0, false});
      no_dropout_ = std::move(made);
    }
    return no_dropout_->native.get();
  }

  const std::shared_ptr<RnnPlan>& plan_for(const RnnShape& shape) {
    constexpr size_t kMostPlans = 32;
    const auto found = std::find_if(plans_.begin(), plans_.end(),
                                    [&](const auto& plan) { return is_for(*plan, shape); });
    if (found != plans_.end()) {
      plans_.splice(plans_.begin(), plans_, found);
      return plans_.front();
    }
    require_rnn(handle_.level, shape);
    load();
    auto plan = std::make_shared<RnnPlan>();
    plan->shape = shape;
    plan->probability = shape.dropout ? shape.dropout->probability : 0;
    plan->dropout = native_dropout(shape);
    plan->standard.emplace(handle_, shape, plan->dropout, 0);
    if (const int algorithm = persistent_algorithm(handle_.level, shape)) {
      plan->name = name_of(shape, handle_.cudnn.version());
      is_refused([&] { plan->persistent.emplace(handle_, shape, plan->dropout, algorithm); });
    }
    plans_.push_front(std::move(plan));
    if (plans_.size() > kMostPlans) plans_.pop_back();
    return plans_.front();
  }

  template <class Work>
  static bool is_refused(const Work& work) {
    try {
      work();
      return false;
    } catch (const Error& error) {
      if (error.status() != Status::not_supported && error.status() != Status::arch_mismatch) throw;
      return true;
    }
  }

  // The reserve is laid out by the algorithm, so the backward passes must follow the forward one,
  // which may have had other descriptors and another handle.
  bool ran_persistently(RnnPlan& plan, RnnPass pass, const RnnData& data, Stream stream) {
    if (!plan.persistent) return false;
    const auto run = [&] { plan.persistent->run(handle_.on(stream), pass, data); };
    if (pass == RnnPass::infer)
      return plan.infers_persistently = plan.infers_persistently && !is_refused(run);
    if (!device_.winners().find(plan.name).empty()) return false;
    if (pass != RnnPass::train) {
      run();
    } else if (is_refused(run)) {
      device_.winners().record(plan.name, "standard", "");
      return false;
    }
    return true;
  }

  // Filled run by run, since a copy from the host may wait, and a graph would read it again.
  Loan lengths_on_device(const std::vector<int64_t>& lengths, Stream stream, Lender& lender) {
    Loan loan(lender, lengths.size() * sizeof(int32_t) + kMemoryAlignment, stream,
              Urgency::required);
    if (!loan) fail(Status::alloc_failed, "out of memory for the lengths of the sequences");
    auto* const words = reinterpret_cast<int32_t*>(Workspace(loan).data);
    for (auto run = lengths.begin(); run != lengths.end();) {
      const auto end = std::find_if(run, lengths.end(), [&](int64_t next) { return next != *run; });
      device_.set_words(words + (run - lengths.begin()), narrow(*run), end - run, stream);
      run = end;
    }
    return loan;
  }

  CudnnHandle& handle_;
  Device& device_;
  bool loaded_ = false, has_run_ = false;
  std::unique_ptr<Dropout> no_dropout_;
  std::list<std::shared_ptr<RnnPlan>> plans_;  // the latest first
  std::vector<std::shared_ptr<RnnPlan>> kept_;
};

}  // namespace

std::unique_ptr<SequenceEngine> make_cudnn_sequences(CudnnHandle& handle, Device& device) {
  return std::make_unique<CudnnSequences>(handle, device);
}

}  // namespace dnnshim::impl
