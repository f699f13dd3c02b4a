#include "api/nd4j/routine_cache.h"

#include "api/request.h"

namespace dnnshim::impl::nd4j {
namespace {

template <class T>
void append_words(std::string& key, const T* words, size_t count) {
  key += static_cast<char>(count);
  if (count > 0) key.append(reinterpret_cast<const char*>(words), count * sizeof(T));
}

}  // namespace

Routine& RoutineCache::find(Context& context, const Arguments& arguments) {
  check_counts(arguments, true);
  key_ = arguments.op.name;
  key_ += '\0';
  append_words(key_, arguments.integers.data, arguments.integers.size);
  append_words(key_, arguments.reals.data, arguments.reals.size);
  for (const auto& arrays : {arguments.inputs, arguments.outputs}) {
    for (const dnnshimNd4jArray_t& array : arrays) {
      key_ += static_cast<char>(alignment_of(array.data));
      append_words(key_, array.shapeInfo, word_count(array.shapeInfo));
    }
  }
  const auto found = routines_.find(key_);
  if (found != routines_.end()) return found->second;

  Invocation call(arguments);
  const std::unique_ptr<Family> family = family_of(call);
  call.read_outputs(family->output_shapes());
  // Cheap to make again, since their plans stay in the context.
  if (routines_.size() >= context.cache_capacity()) routines_.clear();
  return routines_.try_emplace(key_, context, call, *family).first->second;
}

}  // namespace dnnshim::impl::nd4j
