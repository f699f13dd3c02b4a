#include "image.h"

#include <algorithm>
#include <cctype>

namespace resnet {
namespace {

constexpr uint64_t kMostPixels = 1 << 28;
constexpr size_t kMostMib = 1024;

// The next number of a PPM header, after space and comments.
uint64_t header_number(const std::string& bytes, size_t& at, const File& source) {
  for (bool comment = false; at < bytes.size(); ++at) {
    comment = bytes[at] == '#' || (comment && bytes[at] != '\n' && bytes[at] != '\r');
    if (!comment && std::isspace(static_cast<unsigned char>(bytes[at])) == 0) break;
  }
  const size_t end = bytes.find_first_not_of("0123456789", at);
  if (end == std::string::npos || end == at || end - at > 18) source.fail("has a damaged header");
  const uint64_t number = std::stoull(bytes.substr(at, end - at));
  at = end;
  return number;
}

Image decode_ppm(const std::string& bytes, const File& source) {
  size_t at = 2;
  const uint64_t width = header_number(bytes, at, source);
  const uint64_t height = header_number(bytes, at, source);
  const uint64_t white = header_number(bytes, at, source);
  if (white < 1 || white > 65535) {
    source.fail("has the maximum " + std::to_string(white) + "; it must be from 1 to 65535");
  }
  Image image(width, height, source);
  const size_t repeats = bytes[1] == '5' ? 3 : 1;
  const size_t depth = white > 255 ? 2 : 1;
  if (bytes.size() - ++at < image.rgb.size() / repeats * depth) source.fail("is cut off");
  const auto* const samples = reinterpret_cast<const uint8_t*>(bytes.data() + at);
  for (size_t i = 0; i < image.rgb.size(); ++i) {
    const uint8_t* const sample = samples + i / repeats * depth;
    const uint64_t value = depth == 1 ? sample[0] : sample[0] * 256U + sample[1];
    image.rgb[i] = static_cast<uint8_t>((std::min(value, white) * 255 + white / 2) / white);
  }
  return image;
}

}  // namespace

#ifndef HAVE_JPEG
Image decode_jpeg(const std::string& /*bytes*/, const File& source) {
  source.fail("is a JPEG, and this was built without libjpeg; install that, or convert it to PPM");
}
#endif

#ifndef HAVE_PNG
Image decode_png(const std::string& /*bytes*/, const File& source) {
  source.fail("is a PNG, and this was built without libpng; install that, or convert it to PPM");
}
#endif

Image::Image(uint64_t columns, uint64_t rows, const File& source) : width(columns), height(rows) {
  if (columns == 0 || rows == 0 || columns > kMostPixels / rows) {
    source.fail("has " + std::to_string(columns) + " x " + std::to_string(rows) +
                " pixels; it must have from 1 to " + std::to_string(kMostPixels) + " in all");
  }
  rgb.resize(3 * width * height);
}

Image read_image(const std::string& path) {
  File file(path);
  const std::string magic = file.read(2);
  const auto decode = magic == "\xff\xd8"              ? decode_jpeg
                      : magic == "\x89P"               ? decode_png
                      : magic == "P6" || magic == "P5" ? decode_ppm
                                                       : nullptr;
  if (decode == nullptr) file.fail("is not a JPEG, PNG or binary PPM image; convert it to one");
  return decode(magic + file.read_rest(kMostMib), file);
}

}  // namespace resnet
