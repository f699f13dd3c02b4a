#include "ops/lower/program.h"

#include "core/checked.h"
#include "runtime/device.h"

namespace dnnshim::impl {

Value Value::slice(int axis, int64_t begin, int64_t count, int64_t step) const {
  Value view = *this;
  const int64_t offset = count > 0 ? begin * layout.strides[axis] * size_of(layout.type) : 0;
  view.place.offset += offset;
  view.layout.alignment = alignment_after(layout.alignment, offset);
  view.layout.dims[axis] = count;
  view.layout.strides[axis] *= count > 1 ? step : 0;
  return view;
}

Call Call::whole(const Problem& problem) {
  Call call{problem, {}, Terms::of_whole(problem)};
  for (int slot = 0; slot < kSlotCount; ++slot) call.places[slot].base = slot;
  return call;
}

Call Call::unary(Op op, const Value& x, const Value& y, const Blend& scaling) {
  Call call = of(op, op->signatures.first->pass);
  call.terms.scaling = scaling;
  call.set(kX, x);
  call.set(kY, y);
  return call;
}

Problem Call::given(const Scalars& whole) const {
  Problem p = problem;
  p.set_scalars(terms.values(whole));
  return p;
}

Value Program::temporary(const Layout& layout) {
  Value value{layout, {Place::kWorkspace, bytes_}};
  value.layout.alignment = kFullAlignment;
  bytes_ += round_up(layout.span() * size_of(layout.type), kMemoryAlignment);
  return value;
}

Value Program::temporary(const Layout& like, Type type, Format format) {
  try {
    return temporary(packed(type, like.rank, like.dims, format, "a temporary"));
  } catch (const Error& error) {
    refuse(error.what());
  }
}

void Program::copy(const Value& from, const Value& to, const Blend& scaling) {
  if (to.layout.count() > 0) move(Call::unary(Op::copy, from, to, scaling));
}

void Program::fill(const Value& tensor, double value) {
  if (tensor.layout.count() > 0) move(Call::unary(Op::fill, {}, tensor, {value, 0}));
}

void Program::scale(const Value& tensor, const Term& factor) {
  if (!factor.is(1) && tensor.layout.count() > 0)
    move(Call::unary(Op::fill, {}, tensor, {0, factor}));
}

}  // namespace dnnshim::impl
