#include "api/nd4j/routine.h"

#include <utility>

#include "api/nd4j/families.h"
#include "api/request.h"

namespace dnnshim::impl::nd4j {
namespace {

template <class T>
void append_words(std::string& key, const T* words, size_t count) {
  key += static_cast<char>(count);
  if (count > 0) key.append(reinterpret_cast<const char*>(words), count * sizeof(T));
}

void add_footprint(Footprints& all, const Array& array, bool written, SlotSet overwrites) {
  if (array.count() == 0 || array.is_whole) return;
  check_alignment(array);
  const int64_t element = size_of(array.type);
  const auto [begin, end] = span_of(array);
  all.add({array.name, array.place.base, begin * element, end * element, written,
           end - begin == array.count() && has_distinct_elements(array), overwrites});
}

Footprints footprints_of(const Invocation& call) {
  Footprints all;
  for (const Array& input : call.inputs) add_footprint(all, input, false, {});
  const Array& source = call.op.backward ? call.dy() : call.x();
  SlotSet overwrites;
  overwrites[source.place.base] = call.op.spatial == 0 && call.op.kind != Kind::lrn &&
                                  source.strides == call.outputs[0].strides;
  for (const Array& output : call.outputs)
    add_footprint(all, output, true, std::exchange(overwrites, {}));
  return all;
}

}  // namespace

void write_key(const Arguments& arguments, Context& context, std::string& key) {
  check_counts(arguments, true);
  key = arguments.op.name;
  key += '\0';
  append_words(key, arguments.integers.data, arguments.integers.size);
  append_words(key, arguments.reals.data, arguments.reals.size);
  append_words(key, arguments.booleans.data, arguments.booleans.size);
  if (arguments.op.kind == Kind::conv_input) {
    const Invocation call(arguments, &context);
    const Shape extents = routine_family(call)->output_shapes()[0].dims;
    append_words(key, extents.data(), extents.size());
  }
  for (const auto& arrays : {arguments.inputs, arguments.outputs}) {
    for (const dnnshimNd4jArray_t& array : arrays) {
      key += static_cast<char>(alignment_of(array.data));
      append_words(key, array.shapeInfo, word_count(array.shapeInfo));
    }
  }
}

RoutinePtr make_routine(const Arguments& arguments, Context& context, const std::string& key) {
  Invocation call(arguments, &context);
  const std::unique_ptr<RoutineFamily> family = routine_family(call);
  call.read_outputs(family->output_shapes());
  Footprints footprints = footprints_of(call);
  call.check_one_type();
  Builder builder;
  family->build(builder);
  builder.finish();
  return std::make_shared<Routine>(
      Routine{key, call.op.name, std::move(builder.program), std::move(footprints)});
}

}  // namespace dnnshim::impl::nd4j
