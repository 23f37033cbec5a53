#include "io/formats/pictures/film.hpp"

#include <gif_lib.h>

#include <array>
#include <climits>
#include <memory>

#include "io/file/destination.hpp"

namespace tessera::io {
namespace {

GifColorType parts_of(std::uint32_t pixel) {
  return {static_cast<GifByteType>(pixel >> 16), static_cast<GifByteType>(pixel >> 8), static_cast<GifByteType>(pixel)};
}

/// 256 colours for one picture. Half are greys, which a general method would starve, and scans are made of them.
class Palette {
 public:
  explicit Palette(const Picture& picture) : cells_(1 << 18) {
    std::vector<Cell*> used;
    for (const std::uint32_t pixel : picture.pixels) {
      if (is_grey(pixel)) continue;
      Cell& cell = cells_[cell_of(pixel)];
      if (cell.count == 0) used.push_back(&cell);
      cell.colour = parts_of(pixel);
      ++cell.count;
    }
    for (std::uint32_t grey = 0; grey < 128; ++grey) add(parts_of(grey * 255 / 127 * 0x010101), used);
    const auto need = [](const Cell* cell) { return static_cast<float>(cell->error) * std::sqrt(cell->count); };
    while (count_ < 256 && !used.empty()) add(std::ranges::max(used, {}, need)->colour, used);
  }

  const GifColorType* colours() const { return colours_.data(); }
  GifPixelType index_of(std::uint32_t pixel) const {
    return is_grey(pixel) ? (pixel & 255) / 2 : cells_[cell_of(pixel)].nearest;
  }

 private:
  /// The pixels that agree in the upper six bits of each part.
  struct Cell {
    GifColorType colour{};
    GifPixelType nearest = 0;
    float count = 0;
    int error = INT_MAX;
  };

  static bool is_grey(std::uint32_t pixel) { return (pixel & 0xFFFFFF) == (pixel & 255) * 0x010101; }
  static std::uint32_t cell_of(std::uint32_t pixel) {
    return (pixel >> 18 & 63) << 12 | (pixel >> 10 & 63) << 6 | (pixel >> 2 & 63);
  }

  void add(GifColorType colour, const std::vector<Cell*>& used) {
    for (Cell* cell : used) {
      const int red = cell->colour.Red - colour.Red;
      const int green = cell->colour.Green - colour.Green;
      const int blue = cell->colour.Blue - colour.Blue;
      const int error = red * red + green * green + blue * blue;
      if (error >= cell->error) continue;
      cell->error = error;
      cell->nearest = static_cast<GifPixelType>(count_);
    }
    colours_[count_] = colour;
    ++count_;
  }

  std::vector<Cell> cells_;
  std::array<GifColorType, 256> colours_{};
  int count_ = 0;
};

void check_gif(GifFileType* file, int result) {
  if (result != GIF_OK) throw Error(GifErrorString(file->Error));
}

void start_film(GifFileType* file, const Picture& first) {
  EGifSetGifVersion(file, true);
  check_gif(file, EGifPutScreenDesc(file, first.width, first.height, 8, 0, nullptr));
  constexpr std::array<GifByteType, 3> for_ever{1, 0, 0};
  check_gif(file, EGifPutExtensionLeader(file, APPLICATION_EXT_FUNC_CODE));
  check_gif(file, EGifPutExtensionBlock(file, 11, "NETSCAPE2.0"));
  check_gif(file, EGifPutExtensionBlock(file, for_ever.size(), for_ever.data()));
  check_gif(file, EGifPutExtensionTrailer(file));
}

void add_frame(GifFileType* file, const Picture& picture, int hundredths) {
  const GraphicsControlBlock timing{DISPOSE_DO_NOT, false, hundredths, NO_TRANSPARENT_COLOR};
  std::array<GifByteType, 4> bytes{};
  EGifGCBToExtension(&timing, bytes.data());
  check_gif(file, EGifPutExtension(file, GRAPHICS_EXT_FUNC_CODE, bytes.size(), bytes.data()));
  const Palette palette(picture);
  const std::unique_ptr<ColorMapObject, void (*)(ColorMapObject*)> map(GifMakeMapObject(256, palette.colours()),
                                                                       GifFreeMapObject);
  check_gif(file, EGifPutImageDesc(file, 0, 0, picture.width, picture.height, false, map.get()));
  std::vector<GifPixelType> indices(picture.pixels.size());
  std::ranges::transform(picture.pixels, indices.begin(), [&](std::uint32_t pixel) { return palette.index_of(pixel); });
  check_gif(file, EGifPutLine(file, indices.data(), static_cast<int>(indices.size())));
}

}  // namespace

void write_film(int count, double frame_ms, const std::function<Picture(int)>& draw, const Destination& to) {
  write_stream(to, [&](std::ostream& stream) {
    // The library would not notice a full disk when it closes its own file.
    const auto put = [](GifFileType* gif, const GifByteType* bytes, int length) {
      return static_cast<std::ostream*>(gif->UserData)->write(reinterpret_cast<const char*>(bytes), length) ? length
                                                                                                            : 0;
    };
    const auto finish = [](GifFileType* gif) { EGifCloseFile(gif, nullptr); };
    std::unique_ptr<GifFileType, decltype(finish)> file(EGifOpen(&stream, put, nullptr));
    if (!file) throw std::bad_alloc();
    // Each delay is rounded so that the whole keeps its length.
    const auto ends_at = [&](int frames) {
      return static_cast<int>(std::lround(frames * std::max(2.0, frame_ms / 10)));
    };
    for (int index = 0; index < count; ++index) {
      const Picture picture = draw(index);
      if (index == 0) start_film(file.get(), picture);
      add_frame(file.get(), picture, ends_at(index + 1) - ends_at(index));
    }
  });
}

}  // namespace tessera::io
