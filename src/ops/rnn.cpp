#include "ops/rnn.h"

#include "core/checked.h"
#include "ops/buffers.h"

namespace dnnshim::impl {
namespace {

// The sizes that callers are told are rounded up, and some round them down to whole elements.
RnnSpaces rounded(const RnnSpaces& spaces) {
  const auto up = [](size_t bytes) -> size_t {
    return round_up(static_cast<int64_t>(bytes), kMemoryAlignment);
  };
  return {up(spaces.workspace), up(spaces.reserve)};
}

void validate(const RnnShape& shape) {
  const Network& n = shape.network;
  const Sequences& s = shape.sequences;
  validate(n);
  checked_size({s.steps, s.batch(), std::max(n.input, n.y_width()), size_of(n.type)}, "x or y");
  checked_size({n.pseudo_layers(), s.batch(), n.hidden, size_of(n.type)}, "a state");
}

void check_data(const Device& device, bool in_capture, const Network& n, RnnPass pass,
                const RnnData& d) {
  const auto check = [&](std::initializer_list<Buffer> buffers) {
    check_buffers(device, in_capture, size_of(n.type), buffers);
  };
  check({{"y", d.y}, {"hx", d.hx, false}, {"cx", d.cx, false}});
  if (pass == RnnPass::data) {
    check({{"dy", d.dy}, {"dx", d.dx}, {"w", d.w}, {"dhy", d.dhy, false}, {"dcy", d.dcy, false}});
    check({{"dhx", d.dhx, false}, {"dcx", d.dcx, false}});
  } else if (pass == RnnPass::weights) {
    check({{"x", d.x}, {"dw", d.dw}});
  } else {
    check({{"x", d.x}, {"w", d.w}, {"hy", d.hy, false}, {"cy", d.cy, false}});
  }
}

}  // namespace

RnnSpaces rnn_spaces(Context& context, const RnnShape& shape, bool training) {
  validate(shape);
  const Context::Scope scope(context);
  return rounded(context.backend().sequences().rnn_spaces(shape, training));
}

void run_rnn(Context& context, const RnnShape& shape, RnnPass pass, RnnData data) {
  validate(shape);
  if (pass == RnnPass::train && shape.dropout && shape.dropout->states == nullptr)
    reject("dropoutDesc drops ", shape.dropout->probability,
           " but has no states; set it with some");
  if (pass == RnnPass::infer) {
    data.reserve = nullptr;
    data.sizes.reserve = 0;
  }
  Context::Scope scope(context);
  SequenceEngine& engine = context.backend().sequences();
  const RnnSpaces needed = rounded(engine.rnn_spaces(shape, pass != RnnPass::infer));
  check_room("workSpace", data.sizes.workspace, needed.workspace);
  check_room("reserveSpace", data.sizes.reserve, needed.reserve);

  scope.begin_work(context);
  const bool in_capture = *scope.in_capture;
  check_data(context.device(), in_capture, shape.network, pass, data);
  check_buffers(context.device(), in_capture, 1,
                {{"workSpace", data.workspace, needed.workspace > 0},
                 {"reserveSpace", data.reserve, needed.reserve > 0}});
  engine.run_rnn(shape, pass, data, scope.stream, context.backend().lender(in_capture), in_capture);
}

}  // namespace dnnshim::impl
