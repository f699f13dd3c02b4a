// Batch norm across processes: sums of its own, an all-reduce, and then the map. The caller's
// tensors are written only after the last all-reduce, so its failure leaves them as they were.
#include "engines/engine.h"
#include "ops/lower/rewrites.h"

namespace dnnshim::impl {
namespace {

class Exchange {
 public:
  Exchange(const Call& whole, Program& program)
      : whole_(whole),
        p_(whole.problem),
        program_(program),
        channels_(packed(Type::f64, kMaxRank, p_.op->per_channel_dims(p_), Format::channels_first)),
        count_(p_[kX].count() / channels_.count()) {
    Layout rows = channels_;
    rows.dims[0] = kRows;
    tally_ = program.temporary(rows, Type::f64, Format::channels_first);
  }

  void train() {
    Call tally = tally_call(Pass::fwd);
    if (count_ > 0) {
      Call local = sums_only({kScale, kShift, kInvStd, kRunningMean, kRunningVar});
      for (const Slot slot : {kMean, kVar}) set_both(local, slot, tally, slot);
      program_.compute(local);
    }
    Call conclusion = tally_call(Pass::train);
    // Sums about 0 have digits to spare for float data. Double data takes a second round, about the
    // mean.
    if (p_.type() == Type::f64) {
      Call first = conclusion;
      first.set(kMean, vector());
      add_up(tally);
      program_.move(first);
      for (Call* call : {&tally, &conclusion}) call->set(kShift, first.get(kMean));
    }
    add_up(tally);
    for (const Slot slot : {kInvStd, kRunningMean, kRunningVar})
      conclusion.set(slot, whole_.get(slot));
    Call map = alone({kInvStd, kRunningMean, kRunningVar});
    map.problem.pass = Pass::infer;
    for (const Slot slot : {kMean, kVar}) {
      if (!p_.has(slot)) map.set(slot, vector());
      conclusion.set(slot, map.get(slot));
    }
    program_.move(conclusion);
    if (count_ > 0) program_.compute(map);
  }

  void backward() {
    Call tally = tally_call(Pass::dx);
    if (count_ > 0) {
      Call local = sums_only({kScale});
      set_both(local, kDShift, tally, kShift);
      set_both(local, kDScale, tally, kScale);
      program_.compute(local);
    }
    add_up(tally);
    Call conclusion = tally;
    conclusion.problem.pass = Pass::bwd;
    for (const Slot slot : {kDShift, kDScale}) conclusion.set(slot, whole_.get(slot));
    Call map = alone({kDScale, kDShift});
    set_both(map, kZ, conclusion, kMean);
    set_both(map, kDz, conclusion, kVar);
    program_.move(conclusion);
    if (count_ > 0) program_.compute(map);
  }

 private:
  static constexpr int kRows = 3;

  Value vector() {
    return program_.temporary(channels_, wide_type(p_.type()), Format::channels_first);
  }

  // Gives two calls one new vector.
  void set_both(Call& one, Slot slot, Call& other, Slot other_slot) {
    one.set(slot, vector());
    other.set(other_slot, one.get(slot));
  }

  Call alone(std::initializer_list<Slot> without) const {
    Call call = whole_;
    batchnorm_of(call.problem).across = false;
    for (const Slot slot : without) call.drop(slot);
    return call;
  }

  // Its result is x, which it leaves alone.
  Call sums_only(std::initializer_list<Slot> without) const {
    Call call = alone(without);
    call.problem.relu = false;
    call.terms.scaling = {0, 1};
    call.terms.param_scaling = {};
    call.set(p_.result_slot(), whole_.get(kX));
    return call;
  }

  Call tally_call(Pass pass) const {
    Call call = Call::of(Op::tally, pass);
    call.problem.params = TallyParams{count_};
    call.terms = whole_.terms;
    call.terms.scaling = {};
    int row = 0;
    for (const Slot slot : {kY, kZ, kDz}) call.set(slot, tally_.slice(0, row++, 1));
    return call;
  }

  void add_up(const Call& tally) {
    program_.move(tally);
    const int64_t count = tally_.layout.count();
    program_.run(tally, make_step("all-reduce", 0,
                                  [count](const Pointers& data, const Scalars& scalars, char*,
                                          Stream stream) {
                                    const AllReduce& sum = scalars.own.all_reduce;
                                    if (sum.run != nullptr) sum.run(sum, data[kY], count, stream);
                                  }));
  }

  const Call& whole_;
  const Problem& p_;
  Program& program_;
  Layout channels_;
  int64_t count_;
  Value tally_;
};

// Every process has the same channels, so without any, none has anything to say.
bool applies(const Problem& p, const Capabilities& /*caps*/) {
  const Extents dims = p.op->per_channel_dims(p);
  return batchnorm_of(p).across && std::find(dims.begin(), dims.end(), 0) == dims.end();
}

void expand(const Call& whole, const Capabilities& caps, Program& program) {
  if (!caps.any_statistics) refuse("cuDNN's batch norm cannot stop for an all-reduce");
  Exchange exchange(whole, program);
  whole.problem.pass == Pass::train ? exchange.train() : exchange.backward();
}

}  // namespace

const Rewrite kAcross{"sharing sums", {Op::batchnorm}, applies, expand};

}  // namespace dnnshim::impl
