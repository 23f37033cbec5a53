#include "io/formats/pictures/png.hpp"

#include <png.h>

#include "io/file/destination.hpp"
#include "io/file/gzip/gzip.hpp"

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

/// Each row as the differences of its red, green and blue from those of the pixel before.
std::vector<std::uint8_t> filtered_rows(const Picture& picture) {
  std::vector<std::uint8_t> bytes((1 + std::size_t{3} * picture.width) * picture.height);
  std::uint8_t* next = bytes.data();
  for (int y = 0; y < picture.height; ++y) {
    *next++ = PNG_FILTER_VALUE_SUB;
    for (std::uint32_t before = 0; const std::uint32_t pixel : std::span(picture.row(y), picture.width)) {
      for (const int shift : {16, 8, 0}) *next++ = static_cast<std::uint8_t>((pixel >> shift) - (before >> shift));
      before = pixel;
    }
  }
  return bytes;
}

}  // namespace

void write_png(const Picture& picture, const Destination& to) {
  Packer packer;
  png_set_IHDR(packer.png, packer.info, picture.width, picture.height, 8, PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_write_info(packer.png, packer.info);
  // libpng's own packing would take longer than most methods do.
  const std::vector<std::uint8_t> packed =
      zlib_stream_of(std::as_bytes(std::span<const std::uint8_t>(filtered_rows(picture))));
  png_write_chunk(packer.png, reinterpret_cast<png_const_bytep>("IDAT"), packed.data(), packed.size());
  png_write_chunk(packer.png, reinterpret_cast<png_const_bytep>("IEND"), nullptr, 0);
  write_file(to, {packer.bytes});
}

}  // namespace tessera::io
