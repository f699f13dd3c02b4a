#include <png.h>

#include "image.h"

namespace resnet {

Image decode_png(const std::string& bytes, const File& source) {
  png_image png = {};
  png.version = PNG_IMAGE_VERSION;
  const std::unique_ptr<png_image, void (*)(png_imagep)> owner(&png, png_image_free);
  const auto check = [&](int succeeded) {
    if (succeeded == 0) source.fail(std::string("is a damaged PNG: ") + png.message);
  };
  check(png_image_begin_read_from_memory(&png, bytes.data(), bytes.size()));
  Image image(png.width, png.height, source);
  png.format = PNG_FORMAT_RGB;
  png.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  const png_color behind_transparency = {255, 255, 255};
  check(png_image_finish_read(&png, &behind_transparency, image.rgb.data(), 0, nullptr));
  return image;
}

}  // namespace resnet
