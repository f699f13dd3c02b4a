#include "api/nd4j/stage.h"

#include "ops/buffers.h"

namespace dnnshim::impl::nd4j {

Block Block::slice(int axis, int64_t begin, int64_t count, int64_t step) const {
  if (!present()) return {};
  const Value part = Value{layout, {}}.slice(axis, begin, count, step);
  return {part.layout, data != nullptr ? data + part.place.offset : nullptr};
}

Stage::Stage(Context& owner, const Invocation& call, Action action)
    : context(owner), call_(call), action_(action) {
  const bool in_capture = context.device().capturing(context.stream());
  for (const std::vector<Array>* arrays : {&call.inputs, &call.outputs}) {
    for (const Array& array : *arrays) {
      if (array.is_whole || array.count() == 0) continue;
      check_buffers(context.device(), in_capture, size_of(array.type),
                    {{array.name.c_str(), call.address(array), runs()}});
    }
  }
}

Block Stage::view(const Array* array, const Grouping& grouping) const {
  if (array == nullptr) return {};
  return {view_of(*array, grouping).value_or(Value{}).layout,
          runs() ? static_cast<char*>(call_.address(*array)) : nullptr};
}

Block Stage::temporary(Type type, std::array<int64_t, 3> extents) {
  const Layout layout =
      packed(type, 3, {extents[0], extents[1], extents[2]}, Format::channels_first);
  return {layout, static_cast<char*>(memory(static_cast<size_t>(layout.bytes())))};
}

void* Stage::memory(size_t bytes) {
  if (!runs() || bytes == 0) return nullptr;
  return Workspace(loans_.emplace_back(context.borrow(static_cast<int64_t>(bytes)))).data;
}

void Stage::copy(const Block& from, const Block& to, double beta) {
  if (from.present()) apply(Op::copy, from, to, {1, beta});
}

void Stage::fill(const Block& block, double value) { apply(Op::fill, {}, block, {value, 0}); }

void Stage::set(const Block& cell, double value) {
  double bytes = 0;
  store(&bytes, cell.layout.type, 0, value);
  if (runs())
    context.device().upload(cell.data, &bytes, size_of(cell.layout.type), context.stream());
}

void Stage::apply(Op op, const Block& x, const Block& y, Scaling scaling) {
  if (y.layout.count() == 0) return;
  Request request{Problem(op, Pass::fwd)};
  request.problem.policy = context.policy;
  request.problem.scaling = scaling;
  request.problem[kX] = x.layout;
  request.problem[kY] = y.layout;
  request.data[kX] = x.data;
  request.data[kY] = y.data;
  if (runs()) return context.run(request);
  context.prepare_to_run(request.problem);
}

}  // namespace dnnshim::impl::nd4j
