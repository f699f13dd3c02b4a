// Photographs: JPEG and PNG where their libraries were found, and binary PPM or PGM everywhere.
#pragma once

#include <cstdint>
#include <vector>

#include "file.h"

namespace resnet {

struct Image {
  // Rejects a size past the limit before it allocates.
  Image(uint64_t columns, uint64_t rows, const File& source);

  size_t width, height;
  std::vector<uint8_t> rgb;  // row by row
};

Image read_image(const std::string& path);

Image decode_jpeg(const std::string& bytes, const File& source);
Image decode_png(const std::string& bytes, const File& source);

}  // namespace resnet
