#include "io/export/png.hpp"

#include <png.h>

#include "io/atomic_file.hpp"

namespace tessera::io {

void write_png(const Picture& picture, const Path& path) {
  std::vector<std::uint8_t> rgb;
  rgb.reserve(3 * picture.pixels.size());
  for (const std::uint32_t pixel : picture.pixels) {
    for (const int shift : {16, 8, 0}) rgb.push_back(pixel >> shift & 0xFF);
  }
  write_atomically(path, [&](const Path& temporary) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = picture.width;
    png.height = picture.height;
    png.format = PNG_FORMAT_RGB;
    png.flags = PNG_IMAGE_FLAG_FAST;
    if (!png_image_write_to_file(&png, temporary.c_str(), 0, rgb.data(), 0, nullptr)) throw Error(png.message);
  });
}

}  // namespace tessera::io
