#include "safetensors.h"

namespace resnet {
namespace {

constexpr uint64_t kMostHeaderBytes = 1 << 20;
constexpr size_t kMostDataMib = 512;

struct Stored {
  const char* name;
  dnnshimDataType_t type;
  size_t bytes;
};
constexpr Stored kTypes[] = {{"F32", DNNSHIM_DATA_FLOAT, 4},
                             {"F16", DNNSHIM_DATA_HALF, 2},
                             {"BF16", DNNSHIM_DATA_BFLOAT16, 2},
                             {"F64", DNNSHIM_DATA_DOUBLE, 8}};

std::string text_of(const dnnshim::Dims& shape) {
  std::string text;
  for (const int64_t extent : shape) text += (text.empty() ? "" : "x") + std::to_string(extent);
  return text.empty() ? "[]" : text;
}

}  // namespace

Safetensors::Safetensors(const std::string& path) : file_(path) {
  const std::string start = file_.read(9);
  if (start.size() < 9 || start[8] != '{') {
    file_.fail("is not a safetensors file; the first argument is timm's model.safetensors");
  }
  uint64_t length = 0;
  for (int i = 7; i >= 0; --i) length = length << 8 | static_cast<unsigned char>(start[i]);
  if (length < 2 || length > kMostHeaderBytes) {
    file_.fail("has a header of " + std::to_string(length) + " bytes; it must have from 2 to " +
               std::to_string(kMostHeaderBytes));
  }
  const std::string header = "{" + file_.read(length - 1);
  if (header.size() < length) file_.fail("is cut off in its header; download it again");
  header_ = parse_json(header, file_);
  data_ = file_.read_rest(kMostDataMib);
}

const Json& Safetensors::field(const std::string& name, const char* key) const {
  if (!has(name)) {
    file_.fail("has no tensor " + name + "; it must be a ResNet-18 with timm's names");
  }
  if (!header_[name].contains(key)) file_.fail("has no " + std::string(key) + " for " + name);
  return header_[name][key];
}

std::vector<int64_t> Safetensors::numbers(const std::string& name, const char* key) const {
  std::vector<int64_t> values;
  for (const Json& item : field(name, key)) {
    if (!item.is_number_unsigned() || item.get<uint64_t>() > INT64_MAX ||
        values.size() == DNNSHIM_DIM_MAX) {
      file_.fail("has a damaged " + std::string(key) + " for " + name);
    }
    values.push_back(item.get<int64_t>());
  }
  return values;
}

dnnshim::Dims Safetensors::shape_of(const std::string& name) const {
  return numbers(name, "shape");
}

dnnshim::Array<float> Safetensors::load(const dnnshim::Handle& handle, const std::string& name,
                                        const dnnshim::Dims& shape) const {
  if (shape_of(name) != shape) {
    file_.fail("has " + name + " of shape " + text_of(shape_of(name)) + ", where ResNet-18 has " +
               text_of(shape));
  }
  const Json& named = field(name, "dtype");
  const std::string dtype = named.is_string() ? named.get<std::string>() : named.type_name();
  const Stored* const stored = std::find_if(std::begin(kTypes), std::end(kTypes),
                                            [&](const Stored& type) { return dtype == type.name; });
  if (stored == std::end(kTypes)) {
    file_.fail("has " + name + " of type " + dtype.substr(0, 20) + "; use F32, F16, BF16 or F64");
  }
  // The tensor rejects a size that would overflow below.
  const dnnshim::Tensor described(nullptr, stored->type, shape);
  const size_t bytes = static_cast<size_t>(shape[0] * described.strides()[0]) * stored->bytes;
  const std::vector<int64_t> range = numbers(name, "data_offsets");
  if (range.size() != 2 || range[1] - range[0] != static_cast<int64_t>(bytes)) {
    file_.fail("has data_offsets for " + name + " that do not span its " + std::to_string(bytes) +
               " bytes");
  }
  if (static_cast<size_t>(range[1]) > data_.size()) {
    file_.fail("is cut off before the end of " + name + "; download it again");
  }

  const dnnshim::Array<dnnshim::Half> raw(handle, bytes / 2);
  dnnshim::check(dnnshimUpload(handle, raw.data(), &data_[range[0]], bytes));
  dnnshim::Array<float> values(handle, shape);
  handle.run(dnnshim::copy(dnnshim::Tensor(raw.data(), stored->type, shape), values));
  handle.synchronize();
  return values;
}

}  // namespace resnet
