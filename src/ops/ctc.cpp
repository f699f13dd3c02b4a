#include "ops/ctc.h"

#include <list>

#include "core/checked.h"
#include "ops/buffers.h"
#include "runtime/cudnn_ctc.h"

namespace dnnshim::impl {
namespace {

// These two are for arrays that the host can read. The first returns the longest label's length.
int check_lengths(const CtcCall& c) {
  if (c.label_lengths == nullptr) reject("labelLengths is null");
  if (c.input_lengths == nullptr) reject("inputLengths is null");
  int longest = 0;
  for (int64_t i = 0; i < c.batch(); ++i) {
    const int length = c.label_lengths[i];
    if (c.input_lengths[i] < 0 || c.input_lengths[i] > c.steps())
      reject("inputLengths[", i, "] is ", c.input_lengths[i], "; it must be from 0 to ", c.steps());
    if (length < 0) reject("labelLengths[", i, "] is ", length, "; it must not be negative");
    if (c.labels_on_device && length > c.longest_label)
      reject("labelLengths[", i, "] is ", length, ", past maxLabelLength, ", c.longest_label);
    longest = std::max(longest, length);
  }
  return longest;
}

// cuDNN takes the blank in a label, and never reads a label that is longer than its input.
void check_labels(const CtcCall& c, CtcFaults faults) {
  const bool lenient = faults == CtcFaults::kept;
  int64_t at = 0;
  for (int64_t i = 0; i < c.batch(); ++i) {
    const int length = c.label_lengths[i];
    if (length > 0 && c.labels == nullptr) reject("labels is null");
    for (const int64_t end = at + length; at < end; ++at) {
      if (lenient && (length > c.input_lengths[i] || c.labels[at] == 0)) continue;
      if (c.labels[at] >= 1 && c.labels[at] < c.classes()) continue;
      reject("labels[", at, "] is ", c.labels[at], "; it must be from 1 to ", c.classes() - 1,
             ", since 0 is the blank");
    }
  }
}

struct Placed {
  Slot slot;
  Layout layout;
  const void* data;
};

// A loss on cuDNN, with ops before and after it.
class OnCudnn {
 public:
  OnCudnn(Context& context, const CtcCall& call)
      : context_(context), level_(context.backend().cudnn()->level), asked_(call), native_(call) {
    require_ctc(level_, call);
    if (has_ctc_meaning(level_, call.meaning)) return;
    const bool old = has_ctc_meaning(level_, CtcMeaning::through_softmax);
    native_.meaning = old ? CtcMeaning::through_softmax : CtcMeaning::probabilities;
    if (normalises()) native_.input = packed_like(call.input, Format::channels_first);
  }

  // Labels that must be fetched are not known yet, so that call borrows its workspace.
  size_t workspace() const {
    if (fetches_labels()) return 0;
    const Context::Scope scope(context_);
    return context_.backend().sequences().ctc_workspace(native_);
  }

  void run(CtcFaults faults) {
    const DeviceScope scope(context_.device());
    Loan workspace, probabilities;
    if (fetches_labels()) {
      fetch_labels();
      check_labels(native_, faults);
      workspace =
          context_.borrow(static_cast<int64_t>(native_.workspace_bytes = this->workspace()));
      native_.workspace = Workspace(workspace).data;
    }
    const bool mends = faults == CtcFaults::mended;
    const bool converts = asked_.meaning == CtcMeaning::through_softmax &&
                          native_.meaning == CtcMeaning::probabilities;
    const bool rewrites = asked_.gradient.present() && (mends || converts);
    const std::vector<int64_t> empty = mends ? empty_labels() : std::vector<int64_t>();
    if (rewrites && asked_.gradient_data == asked_.input_data)
      reject("gradients is in the place of probs; give it memory of its own");

    const Placed input{kX, asked_.input, asked_.input_data};
    const Placed gradient{kY, asked_.gradient, asked_.gradient_data};
    if (normalises()) {
      probabilities = context_.borrow(native_.input.bytes());
      native_.input_data = Workspace(probabilities).data;
      softmax(Op::softmax, Pass::fwd, {input, {kY, native_.input, native_.input_data}});
    }
    if (rewrites) apply(Problem(Op::fill, Pass::fwd), {gradient}, 0, 0);
    run_native();
    // No true derivative is positive, so this takes away the probabilities of unused classes.
    if (rewrites && native_.meaning == CtcMeaning::probabilities)
      apply(Problem(Op::relu, Pass::fwd), {as(kX, gradient), gradient}, -1, 1);
    if (rewrites && converts) softmax(Op::softmax, Pass::dx, {input, gradient, as(kDx, gradient)});
    for (const int64_t sample : empty) mend_empty_label(sample);
  }

 private:
  static Placed as(Slot slot, const Placed& other) { return {slot, other.layout, other.data}; }

  bool fetches_labels() const { return native_.labels_on_device && !takes_device_labels(level_); }
  bool normalises() const {
    return asked_.meaning == CtcMeaning::activations && native_.meaning != asked_.meaning;
  }

  void apply(const Problem& problem, std::initializer_list<Placed> operands, double alpha,
             double beta) {
    Request request{problem};
    request.problem.policy = context_.policy;
    request.problem.scaling = {alpha, beta};
    request.aliasable = ~SlotSet();
    for (const auto& [slot, layout, data] : operands) {
      request.problem[slot] = layout;
      request.problem[slot].alignment =
          alignment_after(kFullAlignment, reinterpret_cast<intptr_t>(data));
      request.data[slot] = const_cast<void*>(data);
    }
    context_.run(request);
  }

  void softmax(Op op, Pass pass, std::initializer_list<Placed> operands) {
    Problem problem(op, pass);
    problem.params = SoftmaxParams{2};
    apply(problem, operands, 1, 0);
  }

  void run_native() {
    Context::Scope scope(context_);
    scope.begin_work(context_);
    context_.backend().sequences().run_ctc(native_, scope.stream);
  }

  void fetch_labels() {
    Stream stream = context_.stream();
    if (context_.device().capturing(stream))
      refuse("labels on the device need cuDNN 8 in a graph capture; here they must be fetched");
    const auto fetch = [&](const int32_t*& from, int64_t count) {
      std::vector<int32_t>& to = fetched_.emplace_back(count + 1);
      context_.device().download(to.data(), from, count * sizeof(int32_t), stream);
      from = to.data();
    };
    fetch(native_.input_lengths, native_.batch());
    fetch(native_.label_lengths, native_.batch());
    int64_t total = 0;
    for (int64_t i = 0; i < native_.batch(); ++i)
      total += std::clamp(native_.label_lengths[i], 0, native_.longest_label);
    fetch(native_.labels, total);
    check_lengths(native_);
    native_.labels_on_device = false;
  }

  std::vector<int64_t> empty_labels() const {
    std::vector<int64_t> samples;
    for (int64_t i = 0; !native_.labels_on_device && i < native_.batch(); ++i) {
      if (native_.label_lengths[i] > 0) continue;
      if (asked_.meaning != CtcMeaning::activations) {
        refuse("labelLengths[", i, "] is 0, and cuDNN is wrong for an empty label; give ",
               "activations with LOSS_NORMALIZATION_SOFTMAX, or leave the sample out");
      }
      samples.push_back(i);
    }
    return samples;
  }

  // Its only path is all blanks.
  void mend_empty_label(int64_t sample) {
    const auto part = [&](Slot slot, Layout layout, const void* data) {
      const int64_t offset = sample * layout.strides[1] * size_of(layout.type);
      layout.dims = {native_.input_lengths[sample], 1, layout.dims[2]};
      return Placed{slot, layout, static_cast<const char*>(data) + offset};
    };
    const auto blanks = [](Placed operand) {
      operand.layout.dims[2] = 1;
      return operand;
    };
    const Type type = asked_.input.type;
    const Placed input = part(kX, asked_.input, asked_.input_data);
    const Layout dense = packed_like(input.layout, Format::channels_first);
    const Loan loan = context_.borrow(dense.bytes());
    const Placed logarithms{kY, dense, Workspace(loan).data};
    softmax(Op::logsoftmax, Pass::fwd, {input, logarithms});
    const Placed cost{kBias, packed(type, 3, {1, 1, 1}, Format::channels_first),
                      static_cast<char*>(asked_.costs) + sample * size_of(type)};
    apply(Problem(Op::bias, Pass::db), {blanks(logarithms), cost}, -1, 0);
    if (!asked_.gradient.present()) return;
    const Placed gradient = part(kY, asked_.gradient, asked_.gradient_data);
    apply(Problem(Op::fill, Pass::fwd), {gradient}, 0, 0);
    apply(Problem(Op::fill, Pass::fwd), {blanks(gradient)}, -1, 0);
    softmax(Op::logsoftmax, Pass::dx, {as(kX, logarithms), gradient, as(kDx, gradient)});
  }

  Context& context_;
  const CudnnLevel& level_;
  const CtcCall& asked_;
  CtcCall native_;
  std::list<std::vector<int32_t>> fetched_;
};

size_t least_workspace(Context& context, const CtcCall& call) {
  if (context.backend().cudnn() != nullptr) return OnCudnn(context, call).workspace();
  return context.backend().sequences().ctc_workspace(call);
}

}  // namespace

size_t ctc_workspace(Context& context, CtcCall call) {
  if (!call.labels_on_device) call.longest_label = check_lengths(call);
  return least_workspace(context, call);
}

void run_ctc(Context& context, CtcCall call, CtcFaults faults) {
  Device& device = context.device();
  if (!call.labels_on_device) call.longest_label = check_lengths(call);
  const size_t needed = least_workspace(context, call);
  check_room("workspace", call.workspace_bytes, needed);

  const DeviceScope scope(device);
  const bool in_capture = device.capturing(context.stream());
  if (in_capture && !call.labels_on_device && faults == CtcFaults::mended)
    refuse("a graph cannot keep labels that are on the host; capture dnnshimCTCLoss_v8");
  check_buffers(device, in_capture, size_of(call.input.type),
                {{"probs", call.input_data},
                 {"costs", call.costs},
                 {"gradients", call.gradient_data, call.gradient.present()}});
  check_buffers(device, in_capture, 1, {{"workspace", call.workspace, needed > 0}});
  if (call.labels_on_device) {
    check_buffers(device, in_capture, sizeof(int32_t),
                  {{"labels", call.labels},
                   {"labelLengths", call.label_lengths},
                   {"inputLengths", call.input_lengths}});
    if (!device.is_gpu()) check_lengths(call);
  }
  if (!call.labels_on_device || !device.is_gpu()) check_labels(call, faults);
  call.skips_unfit = call.skips_unfit && faults == CtcFaults::kept;
  if (context.backend().cudnn() != nullptr) return OnCudnn(context, call).run(faults);
  context.backend().sequences().run_ctc(call, nullptr);
}

}  // namespace dnnshim::impl
