#include "tool/npy.h"

#include <algorithm>
#include <cstring>

#include "core/checked.h"

namespace dnnshim::tool {

using namespace impl;

namespace {

constexpr std::string_view kMagic = "\x93NUMPY";
static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__);

template <class T>
double number_at(const char* bytes) {
  T value;
  std::memcpy(&value, bytes, sizeof value);
  return static_cast<double>(value);
}

double half_at(const char* bytes) {
  return from_f16(static_cast<uint16_t>(number_at<uint16_t>(bytes)));
}

struct NumberType {
  const char* code;
  size_t size;
  double (*at)(const char*);
};

constexpr NumberType kTypes[] = {
    {"f2", 2, half_at},
    {"f4", 4, number_at<float>},
    {"f8", 8, number_at<double>},
    {"f16", sizeof(long double), number_at<long double>},
    {"i1", 1, number_at<int8_t>},
    {"i2", 2, number_at<int16_t>},
    {"i4", 4, number_at<int32_t>},
    {"i8", 8, number_at<int64_t>},
    {"u1", 1, number_at<uint8_t>},
    {"u2", 2, number_at<uint16_t>},
    {"u4", 4, number_at<uint32_t>},
    {"u8", 8, number_at<uint64_t>},
    {"b1", 1, number_at<uint8_t>},
};

// The header is a Python dictionary with three known keys.
class Header {
 public:
  Header(std::string text, const std::string& name) : name_(name), text_(std::move(text)) {
    std::replace(text_.begin(), text_.end(), '"', '\'');
  }

  // The value's text, without its quotes or brackets.
  std::string value(const std::string& key) const {
    const size_t at = text_.find("'" + key + "'");
    const size_t colon = at == std::string::npos ? at : text_.find(':', at);
    if (colon == std::string::npos) reject(name_, " has a damaged header: ", key, " is missing");
    const std::string_view rest = trim(std::string_view(text_).substr(colon + 1));
    const bool bare = !starts_with(rest, "'") && !starts_with(rest, "(");
    const size_t end = rest.find_first_of(bare ? ",}" : rest[0] == '(' ? ")" : "'", 1);
    if (end == std::string::npos) reject(name_, " has a damaged header: ", key, " does not end");
    return std::string(trim(bare ? rest.substr(0, end) : rest.substr(1, end - 1)));
  }

  std::vector<int64_t> shape() const {
    std::vector<int64_t> extents;
    for (const std::string& part : split(value("shape"), ',')) {
      const std::string_view digits = trim(part).substr(0, trim(part).find('L'));
      int64_t extent = 0;
      if (digits.empty()) continue;
      if (!read_integer(digits, extent) || extent < 0) {
        reject(name_, " has a damaged header: ", quote(digits), " is not an extent");
      }
      extents.push_back(extent);
    }
    return extents;
  }

 private:
  const std::string& name_;
  std::string text_;
};

std::vector<double> to_c_order(const std::vector<double>& values,
                               const std::vector<int64_t>& shape) {
  std::vector<double> ordered(values.size());
  for (size_t at = 0; at < values.size(); ++at) {
    size_t rest = at;
    size_t to = 0;
    for (const int64_t extent : shape) {
      to = to * extent + rest % extent;
      rest /= extent;
    }
    ordered[to] = values[at];
  }
  return ordered;
}

}  // namespace

NumpyArray read_npy(const std::function<std::string(size_t)>& read, const std::string& name) {
  const auto exactly = [&](size_t count, const char* what) {
    std::string bytes = read(count);
    if (bytes.size() < count) {
      reject(name, " is cut off: it has ", bytes.size(), " of the ", count, " bytes of its ", what);
    }
    return bytes;
  };
  const std::string start = read(kMagic.size());
  if (!starts_with(kMagic, start)) reject(name, " is not a .npy file; write one with numpy.save");
  const int version = static_cast<unsigned char>(exactly(2, "version")[0]);
  if (version < 1 || version > 3) reject(name, " has format ", version, "; 1 to 3 can be read");
  const std::string length = exactly(version == 1 ? 2 : 4, "header") + std::string(2, '\0');
  const auto header_size = static_cast<size_t>(number_at<uint32_t>(length.data()));
  if (header_size > 1 << 16) reject(name, " has a damaged header, of ", header_size, " bytes");
  const Header header(exactly(header_size, "header"), name);

  const std::string descr = header.value("descr");
  const std::string code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
  const auto* const type = std::find_if(std::begin(kTypes), std::end(kTypes),
                                        [&](const NumberType& t) { return code == t.code; });
  if (type == std::end(kTypes)) {
    reject(name, " has the type ", quote(descr), "; use a real floating or integer type");
  }
  const std::string order = header.value("fortran_order");
  if (order != "True" && order != "False") {
    reject(name, " has a damaged header: fortran_order is ", quote(order));
  }

  NumpyArray array{header.shape(), {}};
  auto total = static_cast<int64_t>(type->size);
  for (const int64_t extent : array.shape) {
    if (multiply_overflows(total, extent, total) || total > kMaxBytes) {
      reject(name, " has a shape that is too large");
    }
  }
  std::string data = exactly(total, "data");
  array.values.resize(data.size() / type->size);
  for (size_t i = 0; i < array.values.size(); ++i) {
    char* const bytes = &data[i * type->size];
    if (descr[0] == '>') std::reverse(bytes, bytes + type->size);
    array.values[i] = type->at(bytes);
  }
  if (order == "True") array.values = to_c_order(array.values, array.shape);
  return array;
}

std::string npy_bytes(const NumpyArray& array, Type type) {
  if (type == Type::bf16) type = Type::f32;
  std::string header = cat("{'descr': '<", is_integer(type) ? "i" : "f", size_of(type),
                           "', 'fortran_order': False, 'shape': (");
  for (const int64_t extent : array.shape) header += cat(extent, ", ");
  header += "), }";
  constexpr int64_t kPrefix = 10;
  header.resize(round_up(kPrefix + static_cast<int64_t>(header.size()) + 1, 64) - kPrefix, ' ');
  header.back() = '\n';

  std::string bytes(kMagic);
  bytes += {1, 0, static_cast<char>(header.size() & 0xff), static_cast<char>(header.size() >> 8)};
  bytes += header;
  const size_t start = bytes.size();
  bytes.resize(start + array.values.size() * size_of(type));
  for (size_t i = 0; i < array.values.size(); ++i) {
    store(&bytes[start], type, static_cast<int64_t>(i), array.values[i]);
  }
  return bytes;
}

}  // namespace dnnshim::tool
