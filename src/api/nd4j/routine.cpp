#include "api/nd4j/routine.h"

#include <utility>

#include "api/nd4j/families.h"
#include "api/request.h"

namespace dnnshim::impl::nd4j {
namespace {

void check_one_type(const Invocation& call) {
  for (const std::vector<Array>* arrays : {&call.inputs, &call.outputs}) {
    for (const Array& array : *arrays) {
      if (array.type == call.x().type) continue;
      refuse(array.name, " has type ", name_of(array.type), ", but ", call.x().name, " has ",
             name_of(call.x().type), "; give all the arrays one type");
    }
  }
}

template <class T>
void append_words(std::string& key, const T* words, size_t count) {
  key += static_cast<char>(count);
  if (count > 0) key.append(reinterpret_cast<const char*>(words), count * sizeof(T));
}

void add_footprint(Footprints& all, const Array& array, bool written, SlotSet overwrites) {
  if (array.count() == 0) return;
  const int64_t element = size_of(array.type);
  if (array.alignment < element) {
    reject(array.name, " is aligned to ", array.alignment, " bytes; ", name_of(array.type),
           " needs ", element);
  }
  int64_t begin = 0;
  int64_t end = 1;
  for (int axis = 0; axis < array.rank(); ++axis) {
    (array.strides[axis] < 0 ? begin : end) += (array.dims[axis] - 1) * array.strides[axis];
  }
  all.add({array.name, array.place.base, begin * element, end * element, written,
           end - begin == array.count() && has_distinct_elements(array), overwrites});
}

Footprints footprints_of(const Invocation& call) {
  Footprints all;
  for (const Array& input : call.inputs) add_footprint(all, input, false, {});
  const Array& source = call.op.backward ? call.dy() : call.x();
  SlotSet overwrites;
  overwrites[source.place.base] =
      call.op.kind == Kind::batchnorm && source.strides == call.outputs[0].strides;
  for (const Array& output : call.outputs)
    add_footprint(all, output, true, std::exchange(overwrites, {}));
  return all;
}

}  // namespace

void write_key(const Arguments& arguments, std::string& key) {
  check_counts(arguments, true);
  key = arguments.op.name;
  key += '\0';
  append_words(key, arguments.integers.data, arguments.integers.size);
  append_words(key, arguments.reals.data, arguments.reals.size);
  for (const auto& arrays : {arguments.inputs, arguments.outputs}) {
    for (const dnnshimNd4jArray_t& array : arrays) {
      key += static_cast<char>(alignment_of(array.data));
      append_words(key, array.shapeInfo, word_count(array.shapeInfo));
    }
  }
}

RoutinePtr make_routine(const Arguments& arguments, const std::string& key) {
  Invocation call(arguments);
  const std::unique_ptr<Family> family = family_of(call);
  call.read_outputs(family->output_shapes());
  Footprints footprints = footprints_of(call);
  check_one_type(call);
  Builder builder;
  family->build(builder);
  builder.finish();
  return std::make_shared<Routine>(
      Routine{key, call.op.name, std::move(builder.program), std::move(footprints)});
}

}  // namespace dnnshim::impl::nd4j
