#include "api/nd4j/array.h"

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <numeric>

#include "core/error.h"
#include "dnnshim/nd4j.h"

namespace dnnshim::impl::nd4j {
namespace {

struct Flag {
  int64_t bit;
  const char* name;
};

constexpr int64_t kEmpty = 8;
constexpr int64_t kUnsigned = 1 << 23;
// The first six are in the order of Type.
constexpr Flag kTypes[] = {{8192, "f32"},      {4096, "f16"},       {2048, "bf16"},
                           {16384, "f64"},     {1 << 17, "int32"},  {1 << 18, "int64"},
                           {1 << 15, "int8"},  {1 << 16, "int16"},  {1 << 19, "bool"},
                           {1 << 20, "UTF-8"}, {1 << 22, "UTF-16"}, {1 << 24, "UTF-32"}};
constexpr Flag kKinds[] = {
    {2, "sparse"}, {4, "compressed"}, {16, "ragged"}, {512, "complex"}, {1024, "quantised"}};

Type type_in(int64_t flags, const std::string& name, bool is_whole) {
  const char* const taken = is_whole ? "; it must be a dense array of int32 or int64"
                                     : "; the ops take dense arrays of f32, f64, f16 or bf16";
  const auto is_set = [flags](const Flag& flag) { return (flags & flag.bit) != 0; };
  if (std::count_if(std::begin(kTypes), std::end(kTypes), is_set) != 1) {
    reject(name, " has the shape-info flags ", flags, ", which do not name one type; set the bit ",
           "8192 (f32), 16384 (f64), 4096 (f16) or 2048 (bf16)");
  }
  const Flag* const type = std::find_if(std::begin(kTypes), std::end(kTypes), is_set);
  const bool is_unsigned = (flags & kUnsigned) != 0;
  if (type - kTypes > static_cast<int>(is_whole ? Type::i64 : Type::f64) || is_unsigned) {
    refuse(name, " has type ", is_unsigned ? "unsigned " : "", type->name, taken);
  }
  for (const Flag& kind : kKinds) {
    if (is_set(kind)) refuse(name, " is ", kind.name, " by its shape-info flags, ", flags, taken);
  }
  return static_cast<Type>(type - kTypes);
}

}  // namespace

int64_t Array::count() const {
  return std::accumulate(dims.begin(), dims.end(), int64_t{1}, std::multiplies<>());
}

std::string Array::shape() const { return dims.empty() ? "[]" : extents_text(dims.data(), rank()); }

size_t word_count(const int64_t* shape_info) {
  if (shape_info == nullptr || shape_info[0] < 0 || shape_info[0] > DNNSHIM_ND4J_MAX_RANK) return 0;
  // A scalar's longer form has an extent where the shorter has its flags.
  return shape_info[0] == 0 && shape_info[1] <= 1 ? 6 : 2 * static_cast<size_t>(shape_info[0]) + 4;
}

Array read_shape_info(const int64_t* shape_info, std::string name, bool is_whole) {
  if (shape_info == nullptr) reject(name, " has a null shape-info buffer");
  const size_t words = word_count(shape_info);
  if (words == 0) {
    reject(name, " has a shape-info buffer that starts with ", shape_info[0],
           "; that word is the rank, from 0 to ", DNNSHIM_ND4J_MAX_RANK);
  }
  const int64_t rank = shape_info[0];
  const int64_t flags = shape_info[words - 3];
  const int64_t order = shape_info[words - 1];
  if (order != 'c' && order != 'f') {
    reject(name, " has a shape-info buffer of rank ", rank, " that ends with ", order, "; word ",
           words - 1, " is the order, 99 ('c') or 102 ('f')");
  }
  Array array;
  array.name = std::move(name);
  array.type = type_in(flags, array.name, is_whole);
  array.is_whole = is_whole;
  array.order = static_cast<char>(order);
  array.long_scalar = rank == 0 && words == 6;
  array.dims.assign(shape_info + 1, shape_info + 1 + rank);
  array.strides.assign(shape_info + 1 + rank, shape_info + 1 + 2 * rank);
  // An empty array may also come with no shape at all.
  if (rank == 0 && (flags & kEmpty) != 0) array.dims = array.strides = {0};

  const bool empty = std::count(array.dims.begin(), array.dims.end(), 0) > 0;
  if ((flags & kEmpty) != 0 && !empty) {
    reject(array.name, " has the empty flag (8) but the shape ", array.shape(),
           "; clear the flag, or make an extent 0");
  }
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (empty || array.dims[axis] == 1) array.strides[axis] = 0;
  }
  check_size(array.type, array.rank(), array.dims.data(), array.strides.data(), array.name.c_str());
  return array;
}

void write_shape_info(const Array& array, int64_t* shape_info) {
  const bool dense = array.strides == packed_array({}, array.type, array.order, array.dims).strides;
  int64_t* word = shape_info;
  *word++ = array.rank();
  if (array.long_scalar) {
    *word++ = 0;
    *word++ = 1;
  }
  word = std::copy(array.dims.begin(), array.dims.end(), word);
  word = std::copy(array.strides.begin(), array.strides.end(), word);
  *word++ = kTypes[static_cast<int>(array.type)].bit | (array.count() == 0 ? kEmpty : 0);
  *word++ = dense ? 1 : 0;
  *word = static_cast<unsigned char>(array.order);
}

Array packed_array(std::string name, Type type, char order, Shape dims) {
  Array array;
  array.name = std::move(name);
  array.type = type;
  array.order = order;
  array.dims = std::move(dims);
  array.strides.resize(array.dims.size());
  check_size(type, array.rank(), array.dims.data(), array.strides.data(), array.name.c_str());
  int64_t step = 1;
  for (int i = 0; i < array.rank(); ++i) {
    const int axis = order == 'f' ? i : array.rank() - 1 - i;
    array.strides[axis] = step;
    step *= std::max<int64_t>(array.dims[axis], 1);
  }
  return array;
}

std::pair<int64_t, int64_t> span_of(const Array& array) {
  int64_t begin = 0, end = 1;
  for (int axis = 0; axis < array.rank(); ++axis) {
    (array.strides[axis] < 0 ? begin : end) += (array.dims[axis] - 1) * array.strides[axis];
  }
  return {begin, end};
}

void check_alignment(const Array& array) {
  if (array.alignment >= size_of(array.type)) return;
  reject(array.name, " is aligned to ", array.alignment, " bytes; ", name_of(array.type), " needs ",
         size_of(array.type));
}

bool has_distinct_elements(const Array& array) {
  if (array.count() == 0) return true;
  std::vector<std::pair<int64_t, int64_t>> steps;
  for (int axis = 0; axis < array.rank(); ++axis) {
    if (array.dims[axis] > 1) steps.emplace_back(std::abs(array.strides[axis]), array.dims[axis]);
  }
  std::sort(steps.begin(), steps.end());
  int64_t reach = 0;
  for (const auto& [step, extent] : steps) {
    if (step <= reach) return false;
    reach += (extent - 1) * step;
  }
  return true;
}

}  // namespace dnnshim::impl::nd4j
