#include "core/samples/landscape.hpp"

#include <array>

#include "core/cpu/parallel.hpp"
#include "core/labels/land_cover.hpp"
#include "core/samples/drawing.hpp"

namespace tessera {
namespace {

using namespace drawing;

/// Reflectance times 10,000.
using Spectrum = std::array<double, 4>;
constexpr std::array<Spectrum, 6> crops{{{520, 900, 430, 4300},
                                         {780, 1080, 560, 3400},
                                         {1750, 1550, 950, 2900},
                                         {1350, 1080, 800, 1900},
                                         {1100, 1300, 650, 3700},
                                         {1600, 1350, 1050, 2300}}};
constexpr Spectrum wood{280, 560, 290, 2700}, water{330, 620, 760, 250}, asphalt{1300, 1300, 1330, 1500};
constexpr std::array<Spectrum, 2> roofs{{{2100, 1000, 800, 2300}, {2200, 2200, 2250, 2400}}};

struct Cover {
  std::uint32_t object;
  Spectrum spectrum;
  double brightness = 1;
};

/// Smooth noise of about unit size, with features one unit apart.
double texture(double x, double y) {
  const double left = std::floor(x);
  const double top = std::floor(y);
  double sum = 0;
  for (const double column : {left, left + 1}) {
    for (const double row : {top, top + 1})
      sum +=
          (1 - std::abs(x - column)) * (1 - std::abs(y - row)) * (4 * uniform(std::llround(column * 8191 + row)) - 2);
  }
  return sum;
}

Cover cover_at(double x, double y) {
  const double from_river = std::abs(y - 720 + 0.16 * x - 70 * std::sin(x / 170) - 22 * std::sin(x / 61));
  // The parcels follow the road, which runs along v = 250.
  const double u = 0.96 * x + 0.28 * y;
  const double v = 0.96 * y - 0.28 * x + 200 + 14 * std::sin(u / 240);
  if (std::abs(v - 250) < 5) return {1, asphalt};
  if (from_river < 17) return {2, water};
  if (from_river < 30 + 6 * texture(x / 40, y / 40)) return {3, wood, 1 + 0.14 * texture(x / 4, y / 4)};
  const double plot = std::floor(u / 38);
  const double street = std::floor((v - 250) / 32);
  if (const auto key = std::llround(plot * 8 + street);
      plot > 14 && plot < 27 && street >= -2 && street < 2 && uniform(key) < 0.8) {
    if (std::abs(u - 38 * plot - 19) < 8 + 6 * uniform(key + 500) && std::abs(v - 266 - 32 * street) < 8)
      return {static_cast<std::uint32_t>(10 + key), roofs[scramble(key) % 2]};
  }
  const double strip = std::floor((v - 250) / 150);
  const double width = 70 + 110 * uniform(std::llround(strip + 99));
  const auto field = static_cast<std::uint32_t>(std::llround(1000 + 64 * (strip + 8) + std::floor(u / width)));
  if (uniform(field) < 0.13) return {field, wood, 1 + 0.14 * texture(x / 4, y / 4)};
  const double furrows = std::sin((field % 2 == 0 ? u : v) * 1.1);
  return {field, crops[scramble(field) % crops.size()],
          0.85 + 0.3 * uniform(field + 7777) + 0.015 * furrows + 0.02 * texture(x / 45, y / 45)};
}

Label class_of(const Cover& cover) {
  if (cover.spectrum == wood) return 2;
  if (cover.spectrum == water) return 3;
  if (cover.spectrum == asphalt) return 4;
  return std::ranges::count(roofs, cover.spectrum) > 0 ? 5 : 1;
}

Phantom landscape_at(Extent size, bool later) {
  const Geometry map{{{{{1, 0, 0}, {0, -1, 0}, {0, 0, 1}}}, {500'000.5, 5'349'999.5, 0}},
                     Space::map,
                     "EPSG:32633",
                     std::make_shared<const Ground>(Ground{{}, 1, {{1, 1, 1}}})};
  Phantom scene{Image(SampleType::uint16, size, map, 4), Image(SampleType::uint32, size, map)};
  scene.image.metadata().raster = true;
  scene.image.metadata().band_names = {"red", "green", "blue", "near infrared"};
  const auto values = scene.image.writable<std::uint16_t>();
  const auto truth = scene.truth.writable<std::uint32_t>();
  parallel_each(size.count(), 1 << 14, [&](std::int64_t i) {
    const Voxel at = size.voxel(i);
    Cover cover = cover_at(at.x, at.y);
    truth[i] = cover.object;
    if (later) {
      const bool built = class_of(cover) == 1 && uniform(cover.object + 31) < 0.15;
      cover = {0, built ? roofs[1] : cover.spectrum, 0.85 * cover.brightness};
      truth[i] = built ? 2 : 1;
    }
    for (int band = 0; band < 4; ++band)
      values[4 * i + band] = static_cast<std::uint16_t>(cover.spectrum[band] * cover.brightness +
                                                        90 * uniform(4 * (later ? size.count() + i : i) + band));
  });
  return scene;
}

}  // namespace

Phantom landscape_phantom(Extent size) { return landscape_at(size, false); }

Phantom later_landscape(Extent size) { return landscape_at(size, true); }

Labels landscape_cover(Extent size) {
  const Image grid = Image::deferred(SampleType::uint8, size, landscape_phantom({1, 1, 1}).image.geometry());
  const auto fill = [&](std::int64_t first, std::span<Label> piece) {
    for (std::size_t i = 0; i < piece.size(); ++i) {
      const Voxel at = size.voxel(first + static_cast<std::int64_t>(i));
      piece[i] = class_of(cover_at(at.x, at.y));
    }
  };
  Labels cover{make_labels(grid, 5, fill)};
  for (Label number = 1; const char* name : {"field", "wood", "water", "road", "roof"}) {
    cover.styles[number] = class_style(number, name);
    ++number;
  }
  return cover;
}

}  // namespace tessera
