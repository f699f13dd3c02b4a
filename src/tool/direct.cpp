#include "tool/direct.h"

#include "core/normalise.h"
#include "engines/classic/classic.h"
#include "ops/selection.h"
#include "ops/timing.h"
#include "tool/harness.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

Problem normalised(const Problem& problem) {
  Problem p = normalise(problem);
  p.set_scalars(problem);
  return p;
}

Pointers in_normal_slots(Op op, const Pointers& data) {
  Pointers moved{};
  for (int slot = 0; slot < kSlotCount; ++slot)
    moved[op->normal_slot(static_cast<Slot>(slot))] = data[slot];
  return moved;
}

bool is_packed_and_aligned(const Problem& p) {
  for (int slot = 0; slot < kSlotCount; ++slot) {
    if (!p.has(slot)) continue;
    if (p[slot].count() == 0 || p[slot].alignment < kFullAlignment ||
        !is_packed(p[slot], p.format_of(slot, common_format(p))))
      return false;
  }
  return true;
}

}  // namespace

DirectCalls::DirectCalls(Context& owner, const Problem& problem, const Pointers& given)
    : context(owner),
      handle(*owner.backend().cudnn()),
      cudnn(handle.cudnn),
      p(normalised(problem)),
      data(in_normal_slots(problem.op, given)),
      factors(p.scaling, p.type()),
      unscaled({}, p.type()),
      stated_(problem.op) {}

std::vector<StepPtr> DirectCalls::all() {
  std::vector<StepPtr> steps;
  if (!is_packed_and_aligned(p)) return steps;
  x = describe(p.input_slot());
  y = describe(kY);
  if (p.has(kBias)) bias = describe(kBias);
  if (p.relu) relu = keep(make_activation(cudnn));
  steps_ = &steps;
  harness_of(stated_).add_direct(*this);
  return steps;
}

void DirectCalls::add(int64_t workspace, Run run) {
  steps_->push_back(make_step("direct", workspace,
                              [self = shared_from_this(), run = std::move(run)](
                                  const Pointers& t, const Scalars&, char* space, Stream stream) {
                                void* const native = self->handle.on(stream);
                                if (self->stated_ == self->p.op) return run(native, t, space);
                                run(native, in_normal_slots(self->stated_, t), space);
                              }));
}

void DirectCalls::add_classic() {
  if (const classic::Row* const row = classic::row_of(p))
    add(row->candidates(handle, p).at(0).build());
}

void* DirectCalls::describe(int slot) {
  const Format format = slot == kBias ? common_format(p) : p.format_of(slot, common_format(p));
  return keep(make_tensor(cudnn, p[slot].type,
                          native_shape(p[slot], format, harness_of(stated_).direct_is_3d(p))));
}

void DirectCalls::epilogue(void* native, const Pointers& t) const {
  void* const out = p.result_slot() == kY ? y : x;
  void* const result = t[p.result_slot()];
  const void* const one = unscaled.alpha.get();
  if (p.has(kBias)) cudnn.call(cudnn.AddTensor, native, one, bias, t[kBias], one, out, result);
  if (!p.relu) return;
  cudnn.call(cudnn.ActivationForward ? cudnn.ActivationForward : cudnn.ActivationForward_v4, native,
             relu, one, out, result, unscaled.beta.get(), out, result);
}

StepPtr direct_step(Context& context, const Problem& problem, const Pointers& data) {
  if (context.backend().cudnn() == nullptr) return nullptr;
  std::vector<Entrant> entrants;
  try {
    for (const StepPtr& step : std::make_shared<DirectCalls>(context, problem, data)->all()) {
      entrants.push_back({cat("direct ", entrants.size() + 1), step});
    }
  } catch (const Error& error) {
    if (!is_refusal(error)) throw;
  }
  Testbed testbed;
  testbed.stream = context.stream();
  Contest contest(context.backend(), problem, testbed);
  for (const Entrant& entrant : entrants) contest.enter(entrant);
  return contest.winner([](const Entrant&) { return true; }).step;
}

}  // namespace dnnshim::tool
