#include "io/formats/pictures/png.hpp"

#include <png.h>
#include <zlib.h>

#include "io/file/destination.hpp"

namespace tessera::io {
namespace {

/// libpng's state for one picture, which it packs into `bytes`.
struct Packer {
  std::string bytes;
  png_structp png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* message) { throw Error(message); }, nullptr);
  png_infop info = png_create_info_struct(png);

  Packer() {
    const auto append = [](png_structp own, png_bytep data, std::size_t count) {
      static_cast<std::string*>(png_get_io_ptr(own))->append(reinterpret_cast<const char*>(data), count);
    };
    png_set_write_fn(png, &bytes, append, nullptr);
  }
  Packer(const Packer&) = delete;
  Packer& operator=(const Packer&) = delete;
  ~Packer() { png_destroy_write_struct(&png, &info); }
};

}  // namespace

void write_png(const Picture& picture, const Destination& to) {
  Packer packer;
  png_set_IHDR(packer.png, packer.info, picture.width, picture.height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  // A search for repeats would take longer than most methods do.
  png_set_filter(packer.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_SUB);
  png_set_compression_strategy(packer.png, Z_RLE);
  png_write_info(packer.png, packer.info);
  png_set_filler(packer.png, 0, PNG_FILLER_AFTER);
  png_set_bgr(packer.png);
  for (int y = 0; y < picture.height; ++y) png_write_row(packer.png, reinterpret_cast<png_const_bytep>(picture.row(y)));
  png_write_end(packer.png, nullptr);
  write_file(to, {packer.bytes});
}

}  // namespace tessera::io
