#include "array_file.h"

#include <functional>
#include <numeric>

#include "core/error.h"
#include "tool/files.h"
#include "tool/npy.h"

namespace nd4j_example {
namespace {

using namespace dnnshim;
using impl::quote;
using impl::reject;

struct Format {
  const char* name;
  const char* numpy_code;
  dnnshimDataType_t type;
  impl::Type element;
};
constexpr Format kFormats[] = {{"f32", "f4", DNNSHIM_DATA_FLOAT, impl::Type::f32},
                               {"f64", "f8", DNNSHIM_DATA_DOUBLE, impl::Type::f64},
                               {"f16", "f2", DNNSHIM_DATA_HALF, impl::Type::f16},
                               {"bf16", "", DNNSHIM_DATA_BFLOAT16, impl::Type::bf16}};

impl::Type element_of(dnnshimDataType_t type) {
  return std::find_if(std::begin(kFormats), std::end(kFormats),
                      [&](const Format& format) { return format.type == type; })
      ->element;
}

// The header has been read without an error, so it has a type such as '<f4'.
dnnshimDataType_t type_in(const std::string& header, const std::string& path) {
  const size_t first = header.find_first_not_of(" \t:'\"<>|=", header.find("descr") + 5);
  const std::string code = header.substr(first, header.find_first_of("'\"", first) - first);
  for (const Format& format : kFormats) {
    if (code == format.numpy_code) return format.type;
  }
  reject(quote(path), " has the NumPy type ", quote(code),
         ", and the ops take float16, float32 or float64; add type=f32 to convert it");
}

}  // namespace

DeviceArray::DeviceArray(const Handle& handle, dnnshimDataType_t type, const nd4j::Ints& extents)
    : type_(type),
      shape_(nd4j::ShapeInfo::packed(type, extents)),
      count_(std::accumulate(extents.begin(), extents.end(), size_t{1}, std::multiplies<>())),
      words_(handle, (count_ * size_of(element_of(type)) + 7) / 8) {}

DeviceArray DeviceArray::load(const Handle& handle, const std::string& path,
                              std::optional<dnnshimDataType_t> type) {
  tool::InputFile file(path);
  std::string header;
  const auto read = [&](size_t count) {
    std::string bytes = file.read(count);
    if (header.empty() && impl::contains(bytes, "descr")) header = bytes;
    return bytes;
  };
  const tool::NumpyArray stored = tool::read_npy(read, quote(path));
  if (stored.shape.size() > DNNSHIM_ND4J_MAX_RANK) {
    reject(quote(path), " has rank ", stored.shape.size(), "; the most is ", DNNSHIM_ND4J_MAX_RANK);
  }
  DeviceArray array(handle, type ? *type : type_in(header, path), stored.shape);
  const impl::Type element = element_of(array.type_);
  std::vector<double> words(array.words_.size());
  for (size_t i = 0; i < array.count_; ++i) {
    store(words.data(), element, static_cast<int64_t>(i), stored.values[i]);
  }
  array.words_.upload(words);
  return array;
}

std::string DeviceArray::file_bytes() const {
  const nd4j::Ints extents = shape_.extents();
  tool::NumpyArray stored{{extents.begin(), extents.end()}, std::vector<double>(count_)};
  const impl::Type element = element_of(type_);
  const std::vector<double> words = words_.download();
  for (size_t i = 0; i < count_; ++i) {
    stored.values[i] = impl::load<double>(words.data(), element, static_cast<int64_t>(i));
  }
  return tool::npy_bytes(stored, element);
}

dnnshimDataType_t type_named(const std::string& name) {
  for (const Format& format : kFormats) {
    if (name == format.name) return format.type;
  }
  reject("type is ", quote(name), "; use f32, f64, f16 or bf16");
}

}  // namespace nd4j_example
