// The per-channel tensors that cuDNN insists on are made up, and those that it does not give are
// derived from the ones that it does.
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

bool lacks_parameter(const Problem& p, Slot slot) {
  return !p.has(slot) && (slot == kScale || (slot == kShift) != (p.pass == Pass::bwd));
}

// cuDNN gives no biased variance, and its running statistics come as a pair.
bool needs_variance(const Problem& p, const Capabilities& caps) {
  return p.pass == Pass::train && (p.has(kVar) || p.has(kRunningMean) != p.has(kRunningVar) ||
                                   (caps.inverse_deviation && p.has(kRunningVar)));
}

bool applies(const Problem& p, const Capabilities& caps) {
  if (caps.any_statistics) return false;
  for (const Slot slot : {kScale, kShift, kDScale, kDShift}) {
    if (lacks_parameter(p, slot)) return true;
  }
  if (p.pass == Pass::infer) return caps.inverse_deviation && p.has(kVar);
  return needs_variance(p, caps) || p.has(kMean) != p.has(kInvStd);
}

class Expansion {
 public:
  Expansion(const Call& whole, Program& program) : whole_(whole), call_(whole), program_(program) {
    for (const Slot slot : {kScale, kShift, kDScale, kDShift}) {
      if (!lacks_parameter(whole.problem, slot)) continue;
      call_.set(slot, vector());
      program_.fill(call_.get(slot), slot == kScale ? 1 : 0);
    }
  }

  void infer_by_deviation() {
    call_.drop(kVar);
    call_.set(kInvStd, vector());
    convert(Function::to_invstd, whole_.get(kVar), call_.get(kInvStd));
    program_.compute(call_);
  }

  void run() {
    if (call_.problem.pass == Pass::train) ensure_saved(false);
    program_.compute(call_);
  }

  // With a momentum of 1, the running statistics are the batch's own.
  void train_by_running() {
    call_.drop(kVar);
    call_.terms.momentum = 1;
    for (const Slot slot : {kRunningMean, kRunningVar}) {
      call_.set(slot, vector());
      program_.fill(call_.get(slot), 0);
    }
    run();
    publish(call_.get(kRunningMean), call_.get(kRunningVar), 1 / unbiasing());
  }

  // For cuDNN 4, whose running statistic is not a variance.
  void train_by_deviation() {
    for (const Slot slot : {kVar, kRunningMean, kRunningVar}) call_.drop(slot);
    ensure_saved(true);
    program_.compute(call_);
    const Value variance = vector();
    convert(Function::from_invstd, call_.get(kInvStd), variance);
    publish(call_.get(kMean), variance, 1);
  }

 private:
  Value vector() {
    const Layout& x = whole_.problem[kX];
    return program_.temporary(
        packed(wide_type(x.type), kMaxRank, {1, x.dims[1], 1, 1, 1}, Format::channels_first));
  }

  double unbiasing() const {
    const Layout& x = whole_.problem[kX];
    const int64_t values = x.count() / x.dims[1];
    return values > 1 ? static_cast<double>(values) / static_cast<double>(values - 1) : 1;
  }

  void ensure_saved(bool always) {
    if (!always && !call_.problem.has(kMean) && !call_.problem.has(kInvStd)) return;
    for (const Slot slot : {kMean, kInvStd}) {
      if (!call_.problem.has(slot)) call_.set(slot, vector());
    }
  }

  void convert(Function function, const Value& from, const Value& to) {
    Call copy = Call::unary(Op::copy, from, to);
    copy_of(copy.problem).function = function;
    copy.terms.eps = whole_.terms.eps;
    program_.move(copy);
  }

  // `spread` times `factor` is the biased variance.
  void publish(const Value& mean, const Value& spread, double factor) {
    const Term& momentum = whole_.terms.momentum;
    program_.copy(spread, whole_.get(kVar), {factor, 0});
    program_.copy(mean, whole_.get(kRunningMean), {momentum, 1 - momentum});
    program_.copy(spread, whole_.get(kRunningVar), {momentum * factor * unbiasing(), 1 - momentum});
  }

  const Call& whole_;
  Call call_;
  Program& program_;
};

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  const Problem& p = whole.problem;
  Expansion expansion(whole, program);
  if (p.pass == Pass::infer && caps.inverse_deviation) return expansion.infer_by_deviation();
  if (!needs_variance(p, caps)) return expansion.run();
  if (caps.inverse_deviation) return expansion.train_by_deviation();
  expansion.train_by_running();
}

}  // namespace

const Rewrite kStatistics{"derived statistics", {Op::batchnorm}, applies, expand};

}  // namespace dnnshim::impl
