#include "engines/cpu/ctc.h"

#include <cmath>
#include <numeric>

#include "core/rnn.h"
#include "runtime/memory.h"

namespace dnnshim::impl::host {
namespace {

constexpr double kNever = -HUGE_VAL;

double log_sum(double a, double b) {
  if (a < b) std::swap(a, b);
  return b == kNever ? a : a + std::log1p(std::exp(b - a));
}

int64_t doubles_for_sample(const CtcCall& call) {
  const int64_t states = 2 * int64_t{call.longest_label} + 1;
  return checked_size({call.steps() + 2, states + 1}, "the workspace") + call.classes();
}

// Its states are the label's classes with a blank before, between and after them.
class Sample {
 public:
  Sample(const CtcCall& call, int64_t number, const int32_t* label, double* scratch)
      : call_(call),
        number_(number),
        label_(label),
        steps_(call.input_lengths[number]),
        states_(2 * int64_t{call.label_lengths[number]} + 1),
        log_totals_(scratch),
        before_(log_totals_ + steps_),
        after_(before_ + steps_ * states_),
        shares_(after_ + states_) {}

  void run() {
    const bool fits = shortest_input() <= steps_;
    const double log_likelihood = fits && steps_ > 0 ? forward() : 0;
    store(call_.costs, call_.input.type, number_, 0 - log_likelihood);
    if (!call_.gradient.present() || (!fits && call_.skips_unfit)) return;
    const bool has_gradient = fits && log_likelihood != kNever;
    if (has_gradient) backward(log_likelihood);
    for (int64_t t = has_gradient ? steps_ : 0; t < call_.steps(); ++t) {
      for (int64_t k = 0; k < call_.classes(); ++k) write(t, k, 0);
    }
  }

 private:
  int64_t class_of(int64_t state) const { return state % 2 == 1 ? label_[state / 2] : 0; }
  // Whether the blank before this state may be left out.
  bool skips_to(int64_t state) const {
    return state >= 2 && state < states_ && class_of(state) != class_of(state - 2);
  }

  int64_t shortest_input() const {
    int64_t steps = 0;
    for (int64_t state = 1; state < states_; state += 2)
      steps += state > 1 && !skips_to(state) ? 2 : 1;
    return steps;
  }

  int64_t at(const Layout& layout, int64_t t, int64_t k) const {
    return t * layout.strides[0] + number_ * layout.strides[1] + k * layout.strides[2];
  }
  double input(int64_t t, int64_t k) const {
    return load<double>(call_.input_data, call_.input.type, at(call_.input, t, k));
  }
  void write(int64_t t, int64_t k, double value) const {
    store(call_.gradient_data, call_.gradient.type, at(call_.gradient, t, k), value);
  }
  double log_probability(int64_t t, int64_t k) const {
    return call_.meaning == CtcMeaning::activations ? input(t, k) - log_totals_[t]
                                                    : std::log(input(t, k));
  }

  double log_total(int64_t t) const {
    double most = kNever, sum = 0;
    for (int64_t k = 0; k < call_.classes(); ++k) most = std::max(most, input(t, k));
    for (int64_t k = 0; k < call_.classes(); ++k) sum += std::exp(input(t, k) - most);
    return most + std::log(sum);
  }

  // `before_` leaves out the step's own probability, so the gradient never divides by one.
  double forward() {
    for (int64_t t = 0; t < steps_; ++t) {
      if (call_.meaning == CtcMeaning::activations) log_totals_[t] = log_total(t);
      double* const before = before_ + t * states_;
      for (int64_t s = 0; s < states_; ++s) {
        before[s] = t > 0 ? after_[s] : s < 2 ? 0 : kNever;
        if (t > 0 && s > 0) before[s] = log_sum(before[s], after_[s - 1]);
        if (t > 0 && skips_to(s)) before[s] = log_sum(before[s], after_[s - 2]);
      }
      for (int64_t s = 0; s < states_; ++s) after_[s] = before[s] + log_probability(t, class_of(s));
    }
    return states_ > 1 ? log_sum(after_[states_ - 1], after_[states_ - 2]) : after_[0];
  }

  void backward(double log_likelihood) {
    for (int64_t s = 0; s < states_; ++s) after_[s] = s >= states_ - 2 ? 0 : kNever;
    for (int64_t t = steps_ - 1; t >= 0; --t) {
      std::fill_n(shares_, call_.classes(), kNever);
      for (int64_t s = 0; s < states_; ++s) {
        double& share = shares_[class_of(s)];
        share = log_sum(share, before_[t * states_ + s] + after_[s] - log_likelihood);
        after_[s] += log_probability(t, class_of(s));
      }
      for (int64_t s = 0; s + 1 < states_; ++s) {
        after_[s] = log_sum(after_[s], after_[s + 1]);
        if (skips_to(s + 2)) after_[s] = log_sum(after_[s], after_[s + 2]);
      }
      for (int64_t k = 0; k < call_.classes(); ++k) {
        const double own = log_probability(t, k);
        write(t, k,
              call_.meaning == CtcMeaning::probabilities
                  ? 0 - std::exp(shares_[k])
                  : std::exp(own) - std::exp(own + shares_[k]));
      }
    }
  }

  const CtcCall& call_;
  const int64_t number_;
  const int32_t* const label_;
  const int64_t steps_, states_;
  double *const log_totals_, *const before_, *const after_, *const shares_;
};

}  // namespace

size_t ctc_workspace(const CtcCall& call) {
  return checked_size({call.batch(), doubles_for_sample(call), sizeof(double)}, "the workspace") +
         kMemoryAlignment;
}

void run_ctc(Cpu& cpu, const CtcCall& call) {
  constexpr double kCyclesForCell = 100;
  std::vector<int64_t> starts(call.batch());
  for (int64_t i = 1; i < call.batch(); ++i) starts[i] = starts[i - 1] + call.label_lengths[i - 1];
  const int64_t each = doubles_for_sample(call);
  auto* const scratch =
      reinterpret_cast<double*>(Workspace(call.workspace, call.workspace_bytes).data);
  const auto cells = static_cast<double>(call.batch() * each + call.input.count());
  cpu.threads.run(call.batch(), cpu.threads.workers_for(kCyclesForCell * cells),
                  [&](int64_t i, int /*worker*/) {
                    Sample(call, i, call.labels + starts[i], scratch + i * each).run();
                  });
}

}  // namespace dnnshim::impl::host
