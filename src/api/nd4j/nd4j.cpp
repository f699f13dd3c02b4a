// dnnshim/nd4j.h
#include "api/nd4j/families.h"
#include "api/nd4j/routine.h"
#include "api/request.h"

using namespace dnnshim::impl;
using namespace dnnshim::impl::nd4j;

namespace {

// Its sentences start with the op's name.
template <class Body>
dnnshimStatus_t guarded_call(const char* function, const dnnshimNd4jCall_t* call,
                             const Body& body) {
  const NamedOp* op = nullptr;
  const dnnshimStatus_t status = guarded(function, [&] {
    if (need(call, "the call").size != sizeof *call)
      reject("call.size is ", call->size, "; set it to the struct's sizeof, ", sizeof *call);
    op = &op_of(call->op);
  });
  if (op == nullptr) return status;
  return guarded(op->name, [&] {
    body(Arguments{*op,
                   {call->inputs, call->inputCount},
                   {call->outputs, call->outputCount},
                   {call->iArgs, call->iArgCount},
                   {call->tArgs, call->tArgCount},
                   {call->bArgs, call->bArgCount}});
  });
}

void run_sequences(Context& context, const Arguments& arguments, Action action) {
  check_counts(arguments, true);
  Invocation call(arguments, &context);
  const std::unique_ptr<SequenceFamily> family = sequence_family(call);
  call.read_outputs(family->output_shapes());
  call.check_one_type();
  const DeviceScope scope(context.device());
  Stage stage(context, call, action);
  family->run(stage);
}

dnnshimStatus_t dispatch(const char* function, dnnshimHandle_t handle,
                         const dnnshimNd4jCall_t* call, Action action) {
  return guarded_call(function, call, [&](const Arguments& arguments) {
    Context& context = context_of(handle);
    if (takes_sequences(arguments.op)) return run_sequences(context, arguments, action);
    std::string& key = handle->routine_key;
    write_key(arguments, context, key);
    Request request;
    request.problem.policy = context.policy;
    request.must_repeat = context.policy.deterministic;
    size_t slot = 0;
    for (const auto& arrays : {arguments.inputs, arguments.outputs}) {
      for (const dnnshimNd4jArray_t& array : arrays) request.data[slot++] = array.data;
    }
    const PlanPtr plan = context.prepare_to_run(
        request.problem, key, [&] { return make_routine(arguments, context, key); });
    action == Action::run ? context.run(plan, request) : context.check(*plan, request.data);
  });
}

dnnshimStatus_t give_shapes(const char* function, const dnnshimNd4jCall_t* given,
                            int64_t* shape_infos, size_t capacity, size_t* count) {
  return guarded_call(function, given, [&](const Arguments& arguments) {
    check_counts(arguments, false);
    const Invocation call(arguments, nullptr);
    const std::vector<Array> shapes = takes_sequences(call.op)
                                          ? sequence_family(call)->output_shapes()
                                          : routine_family(call)->output_shapes();
    need(shape_infos, "the place for the shapes");
    if (shapes.size() > capacity) {
      reject("it has ", shapes.size(), " outputs, but there is room for the shapes of ", capacity);
    }
    for (size_t i = 0; i < shapes.size(); ++i) {
      write_shape_info(shapes[i], shape_infos + i * DNNSHIM_ND4J_SHAPE_WORDS);
    }
    give(count, shapes.size());
  });
}

static_assert(2 * DNNSHIM_ND4J_MAX_OUTPUTS + 1 <= kSlotCount,
              "each array of a routine has a place");
static_assert(DNNSHIM_ND4J_SHAPE_WORDS == 2 * DNNSHIM_ND4J_MAX_RANK + 4);

}  // namespace

const char* dnnshimNd4jGetOpName(size_t index) {
  const NamedOp* const op = op_at(index);
  return op != nullptr ? op->name : nullptr;
}

dnnshimStatus_t dnnshimNd4jInitShapeInfo(int64_t* shapeInfo, dnnshimDataType_t type, char order,
                                         size_t rank, const int64_t* extents,
                                         const int64_t* strides) {
  return guarded(__func__, [&] {
    need(shapeInfo, "the place for the shape-info buffer");
    if (rank > DNNSHIM_ND4J_MAX_RANK) {
      reject("the rank is ", rank, "; it must be from 0 to ", DNNSHIM_ND4J_MAX_RANK);
    }
    if (order != 'c' && order != 'f') {
      reject("the order is ", quote({&order, 1}), "; it must be 'c' or 'f'");
    }
    if (rank > 0) need(extents, "the array of extents");
    Array array =
        packed_array("the array", element_type_from(type), order, {extents, extents + rank});
    if (strides != nullptr) array.strides.assign(strides, strides + rank);
    check_size(array.type, array.rank(), extents, array.strides.data(), "the array");
    write_shape_info(array, shapeInfo);
  });
}

dnnshimStatus_t dnnshimNd4jGetOutputShapes(const char* op, const dnnshimNd4jArray_t* inputs,
                                           size_t inputCount, const int64_t* iArgs,
                                           size_t iArgCount, const double* tArgs, size_t tArgCount,
                                           int64_t* shapeInfos, size_t capacity,
                                           size_t* outputCount) {
  const dnnshimNd4jCall_t call{sizeof call, op,        inputs, inputCount, nullptr, 0,
                               iArgs,       iArgCount, tArgs,  tArgCount,  nullptr, 0};
  return give_shapes(__func__, &call, shapeInfos, capacity, outputCount);
}

dnnshimStatus_t dnnshimNd4jCheck(dnnshimHandle_t handle, const char* op,
                                 const dnnshimNd4jArray_t* inputs, size_t inputCount,
                                 const dnnshimNd4jArray_t* outputs, size_t outputCount,
                                 const int64_t* iArgs, size_t iArgCount, const double* tArgs,
                                 size_t tArgCount) {
  const dnnshimNd4jCall_t call{sizeof call, op,        inputs, inputCount, outputs, outputCount,
                               iArgs,       iArgCount, tArgs,  tArgCount,  nullptr, 0};
  return dispatch(__func__, handle, &call, Action::check);
}

dnnshimStatus_t dnnshimNd4jRun(dnnshimHandle_t handle, const char* op,
                               const dnnshimNd4jArray_t* inputs, size_t inputCount,
                               const dnnshimNd4jArray_t* outputs, size_t outputCount,
                               const int64_t* iArgs, size_t iArgCount, const double* tArgs,
                               size_t tArgCount) {
  const dnnshimNd4jCall_t call{sizeof call, op,        inputs, inputCount, outputs, outputCount,
                               iArgs,       iArgCount, tArgs,  tArgCount,  nullptr, 0};
  return dispatch(__func__, handle, &call, Action::run);
}

dnnshimStatus_t dnnshimNd4jGetCallOutputShapes(const dnnshimNd4jCall_t* call, int64_t* shapeInfos,
                                               size_t capacity, size_t* outputCount) {
  return give_shapes(__func__, call, shapeInfos, capacity, outputCount);
}

dnnshimStatus_t dnnshimNd4jCheckCall(dnnshimHandle_t handle, const dnnshimNd4jCall_t* call) {
  return dispatch(__func__, handle, call, Action::check);
}

dnnshimStatus_t dnnshimNd4jRunCall(dnnshimHandle_t handle, const dnnshimNd4jCall_t* call) {
  return dispatch(__func__, handle, call, Action::run);
}
