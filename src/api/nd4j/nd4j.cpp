// dnnshim/nd4j.h
#include "api/nd4j/families.h"
#include "api/nd4j/routine.h"
#include "api/request.h"

using namespace dnnshim::impl;
using namespace dnnshim::impl::nd4j;

namespace {

// Its sentences start with the op's name.
template <class Body>
dnnshimStatus_t guarded_op(const char* function, const char* name, const Body& body) {
  const NamedOp* op = nullptr;
  const dnnshimStatus_t status = guarded(function, [&] { op = &op_of(name); });
  return op == nullptr ? status : guarded(op->name, [&] { body(*op); });
}

enum class Action { check, run };

void dispatch(dnnshimHandle_t handle, const Arguments& arguments, Action action) {
  Context& context = context_of(handle);
  std::string& key = handle->routine_key;
  write_key(arguments, key);
  Request request;
  request.problem.policy = context.policy;
  request.must_repeat = context.policy.deterministic;
  size_t slot = 0;
  for (const auto& arrays : {arguments.inputs, arguments.outputs}) {
    for (const dnnshimNd4jArray_t& array : arrays) request.data[slot++] = array.data;
  }
  const PlanPtr plan =
      context.prepare_to_run(request.problem, key, [&] { return make_routine(arguments, key); });
  action == Action::run ? context.run(plan, request) : context.check(*plan, request.data);
}

static_assert(2 * DNNSHIM_ND4J_MAX_OUTPUTS + 1 <= kSlotCount, "each array has a place");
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
    Array array = packed_array("the array", type_from(type), order, {extents, extents + rank});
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
  return guarded_op(__func__, op, [&](const NamedOp& named) {
    const Arguments arguments{
        named, {inputs, inputCount}, {}, {iArgs, iArgCount}, {tArgs, tArgCount}};
    check_counts(arguments, false);
    const Invocation call(arguments);
    const std::vector<Array> shapes = family_of(call)->output_shapes();
    need(shapeInfos, "the place for the shapes");
    if (shapes.size() > capacity) {
      reject("it has ", shapes.size(), " outputs, but there is room for the shapes of ", capacity);
    }
    for (size_t i = 0; i < shapes.size(); ++i) {
      write_shape_info(shapes[i], shapeInfos + i * DNNSHIM_ND4J_SHAPE_WORDS);
    }
    give(outputCount, shapes.size());
  });
}

dnnshimStatus_t dnnshimNd4jCheck(dnnshimHandle_t handle, const char* op,
                                 const dnnshimNd4jArray_t* inputs, size_t inputCount,
                                 const dnnshimNd4jArray_t* outputs, size_t outputCount,
                                 const int64_t* iArgs, size_t iArgCount, const double* tArgs,
                                 size_t tArgCount) {
  return guarded_op(__func__, op, [&](const NamedOp& named) {
    dispatch(handle,
             {named,
              {inputs, inputCount},
              {outputs, outputCount},
              {iArgs, iArgCount},
              {tArgs, tArgCount}},
             Action::check);
  });
}

dnnshimStatus_t dnnshimNd4jRun(dnnshimHandle_t handle, const char* op,
                               const dnnshimNd4jArray_t* inputs, size_t inputCount,
                               const dnnshimNd4jArray_t* outputs, size_t outputCount,
                               const int64_t* iArgs, size_t iArgCount, const double* tArgs,
                               size_t tArgCount) {
  return guarded_op(__func__, op, [&](const NamedOp& named) {
    dispatch(handle,
             {named,
              {inputs, inputCount},
              {outputs, outputCount},
              {iArgs, iArgCount},
              {tArgs, tArgCount}},
             Action::run);
  });
}
