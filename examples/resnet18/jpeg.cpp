#include <csetjmp>
#include <cstring>

#include "image.h"

// It needs FILE and size_t to be declared.
#include <jpeglib.h>

// It needs jpeglib.h's version.
#include <jerror.h>

namespace resnet {
namespace {

// libjpeg is C, so a failure jumps back to attempt() and is thrown from there.
class Decoder {
 public:
  explicit Decoder(const File& source) : source_(source) {
    jpeg.err = jpeg_std_error(&errors_);
    jpeg.client_data = this;
    errors_.error_exit = give_up;
    // Cameras write much that earns a warning, but a file that ends early has lost its picture.
    errors_.emit_message = [](j_common_ptr common, int) {
      if (common->err->msg_code == JWRN_JPEG_EOF) give_up(common);
    };
  }
  ~Decoder() { jpeg_destroy_decompress(&jpeg); }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;

  // `calls` must make nothing that has a destructor.
  template <class Calls>
  void attempt(const Calls& calls) {
    if (setjmp(failure_) == 0) return calls();
    char message[JMSG_LENGTH_MAX];
    errors_.format_message(reinterpret_cast<j_common_ptr>(&jpeg), message);
    source_.fail(std::string("is a JPEG that cannot be read: ") + message);
  }

  jpeg_decompress_struct jpeg = {};

 private:
  static void give_up(j_common_ptr common) {
    std::longjmp(static_cast<Decoder*>(common->client_data)->failure_, 1);
  }

  const File& source_;
  jpeg_error_mgr errors_;
  std::jmp_buf failure_;
};

// Exif's orientation, from 1 to 8, which phones set in place of turning the pixels.
size_t orientation_in(jpeg_saved_marker_ptr marker) {
  constexpr size_t kPrefix = 6, kEntry = 12, kOrientationTag = 0x112;
  for (; marker != nullptr; marker = marker->next) {
    if (marker->data_length <= kPrefix || std::memcmp(marker->data, "Exif", 4) != 0) continue;
    const JOCTET* const tiff = marker->data + kPrefix;
    const auto number = [&](size_t at, size_t bytes) {
      size_t value = 0;
      for (size_t i = 0; i < bytes && kPrefix + at + bytes <= marker->data_length; ++i) {
        value = value << 8 | tiff[at + (tiff[0] == 'M' ? i : bytes - 1 - i)];
      }
      return value;
    };
    const size_t directory = number(4, 4);
    for (size_t i = 0; i < number(directory, 2); ++i) {
      const size_t entry = directory + 2 + i * kEntry;
      if (number(entry, 2) == kOrientationTag) return number(entry + 8, 2);
    }
  }
  return 1;
}

}  // namespace

Image decode_jpeg(const std::string& bytes, const File& source) {
  Decoder decoder(source);
  jpeg_decompress_struct& jpeg = decoder.jpeg;
  decoder.attempt([&] {
    jpeg_create_decompress(&jpeg);
    jpeg_mem_src(&jpeg, reinterpret_cast<unsigned char*>(const_cast<char*>(bytes.data())),
                 bytes.size());
    jpeg_save_markers(&jpeg, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&jpeg, TRUE);
  });
  const size_t turn = orientation_in(jpeg.marker_list);
  const bool transposed = turn >= 5 && turn <= 8;
  const bool from_right = turn == 2 || turn == 3 || turn == 7 || turn == 8;
  const bool from_bottom = turn == 3 || turn == 4 || turn == 6 || turn == 7;
  const size_t width = jpeg.image_width, height = jpeg.image_height;
  Image image(transposed ? height : width, transposed ? width : height, source);

  // libjpeg leaves print colours as they are stored, which is with 255 for no ink.
  const bool inks = jpeg.num_components == 4;
  jpeg.out_color_space = inks ? JCS_CMYK : JCS_RGB;
  std::vector<JSAMPLE> samples(4 * width);
  JSAMPROW row = samples.data();
  decoder.attempt([&] { jpeg_start_decompress(&jpeg); });
  for (size_t y = 0; y < height; ++y) {
    decoder.attempt([&] { jpeg_read_scanlines(&jpeg, &row, 1); });
    for (size_t x = 0; x < width; ++x) {
      const size_t across = from_right ? width - 1 - x : x, down = from_bottom ? height - 1 - y : y;
      const size_t pixel = transposed ? across * height + down : down * width + across;
      for (size_t c = 0; c < 3; ++c) {
        image.rgb[3 * pixel + c] =
            static_cast<uint8_t>(inks ? row[4 * x + c] * row[4 * x + 3] / 255 : row[3 * x + c]);
      }
    }
  }
  return image;
}

}  // namespace resnet
