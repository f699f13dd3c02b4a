// ctc_loss and ctc_loss_grad. The classes are rotated, so that the blank is the first.
#include "ops/ctc.h"

#include <cmath>

#include "api/nd4j/families.h"
#include "core/checked.h"

namespace dnnshim::impl::nd4j {
namespace {

class Ctc : public SequenceFamily {
 public:
  explicit Ctc(const Invocation& call) : call_(call), logits_(call.inputs[1]) {
    check_rank(call.inputs[0], 2);
    check_rank(logits_, 3);
    check_shape(call.inputs[0], {batch(), call.inputs[0].dims[1]});
    for (const int i : {2, 3}) check_shape(call.inputs[i], {batch()});
    blank_ = call.integer(0, "blankIndex", 0, classes() - 1);
  }

  std::vector<Array> output_shapes() const override {
    return {call_.op.backward
                ? packed_array("the gradient (output 0)", logits_.type, logits_.order, logits_.dims)
                : packed_array("the losses (output 0)", logits_.type, 'c', {batch()})};
  }

  void run(Stage& stage) const override {
    if (batch() == 0) return;
    if (steps() == 0 || classes() < 2)
      refuse(logits_.name, " has shape ", logits_.shape(),
             "; it needs a step, and a class beside the blank");
    const Targets targets = read_targets(stage);
    const Type type = wide_type(logits_.type);
    const Block input = stage.temporary(type, {steps(), batch(), classes()});
    const Block costs = stage.temporary(type, {1, batch(), 1});
    const Block gradient =
        call_.op.backward ? stage.temporary(type, {steps(), batch(), classes()}) : Block{};
    const Grouping time_major{{1}, {0}, {2}};
    rotate(stage, stage.view(&logits_, time_major), input, blank_);

    CtcCall ctc;
    ctc.meaning = CtcMeaning::activations;
    ctc.input = input.layout;
    ctc.gradient = gradient.layout;
    ctc.labels = targets.labels.data();
    ctc.label_lengths = targets.label_lengths.data();
    ctc.input_lengths = targets.input_lengths.data();
    ctc.input_data = input.data;
    ctc.costs = costs.data;
    ctc.gradient_data = gradient.data;
    ctc.workspace_bytes = ctc_workspace(stage.context, ctc);
    ctc.workspace = stage.memory(ctc.workspace_bytes);
    if (stage.runs()) run_ctc(stage.context, ctc, CtcFaults::mended);

    for (const auto& [sample, sign] : targets.infinite) {
      stage.fill(gradient.slice(1, sample, 1), 0);
      stage.set(costs.slice(1, sample, 1), sign * HUGE_VAL);
    }
    const Array* const result = call_.outputs.data();
    if (call_.op.backward)
      return rotate(stage, gradient, stage.view(result, time_major), classes() - blank_);
    stage.copy(costs, stage.view(result, {{}, {0}, {}}));
  }

 private:
  struct Targets {
    std::vector<int32_t> labels, label_lengths, input_lengths;
    // The samples whose loss is infinite, and its sign. Each has been given a label that fits.
    std::vector<std::pair<int64_t, double>> infinite;
  };

  int64_t batch() const { return logits_.dims[0]; }
  int64_t steps() const { return logits_.dims[1]; }
  int64_t classes() const { return logits_.dims[2]; }

  // Class `first` of `from` becomes class 0.
  void rotate(Stage& stage, const Block& from, const Block& to, int64_t first) const {
    const int64_t rest = classes() - first;
    if (rest > 0) stage.copy(from.slice(2, first, rest), to.slice(2, 0, rest));
    if (first > 0) stage.copy(from.slice(2, 0, first), to.slice(2, rest, first));
  }

  // libnd4j cuts lengths to what the arrays hold, and a label to its input.
  Targets read_targets(const Stage& stage) const {
    const Array& labels = call_.inputs[0];
    const auto read = [&](const Array& array, int64_t unknown) {
      if (!stage.runs() && call_.address(array) == nullptr)
        return Shape(static_cast<size_t>(array.count()), unknown);
      return call_.whole_numbers(array, INT32_MIN, INT32_MAX);
    };
    const Shape all = read(labels, (blank_ + 1) % classes()),
                label_lengths = read(call_.inputs[2], 1), input_lengths = read(call_.inputs[3], 1);
    Targets t;
    for (int64_t i = 0; i < batch(); ++i) {
      const int64_t frames = std::min(input_lengths[i], steps());
      const int64_t length = std::min({label_lengths[i], labels.dims[1], frames});
      std::vector<int32_t> own;
      int64_t needed = length;  // a repeated class takes a blank between
      for (int64_t j = 0; j < length; ++j) {
        const int64_t label = all[i * labels.dims[1] + j];
        if (label < 0 || label >= classes() || label == blank_) {
          reject(labels.name, " has ", label, " at ", j, " of sample ", i,
                 "; it must be from 0 to ", classes() - 1, ", and not the blank");
        }
        own.push_back(narrow((label - blank_ + classes()) % classes()));
        if (j > 0 && own[j] == own[j - 1]) ++needed;
      }
      const bool fits = length > 0 && needed <= frames;
      if (!fits) {
        t.infinite.emplace_back(i, length > 0 ? 1 : -1);
        own = {1};
      }
      t.labels.insert(t.labels.end(), own.begin(), own.end());
      t.label_lengths.push_back(static_cast<int32_t>(own.size()));
      t.input_lengths.push_back(fits ? narrow(frames) : 1);
    }
    return t;
  }

  const Invocation& call_;
  const Array& logits_;
  int64_t blank_ = 0;
};

}  // namespace

std::unique_ptr<SequenceFamily> make_ctc(const Invocation& call) {
  return std::make_unique<Ctc>(call);
}

}  // namespace dnnshim::impl::nd4j
