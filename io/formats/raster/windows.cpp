#include "io/formats/raster/windows.hpp"

#include "core/labels/runs.hpp"
#include "io/formats/raster/raster.hpp"

namespace tessera::io {
namespace {

bool in_one_system(const Image& a, const Image& b) {
  return a.geometry().crs == b.geometry().crs && a.geometry().space == b.geometry().space;
}

/// The pixels of `grid` around a box of another image.
std::optional<Box> box_around(Box box, const Image& image, const Image& grid, int rim) {
  const auto area = area_around(corners_of(rectangle_of(box, image.size()), image), grid);
  return area ? std::optional(widened(box_of(*area, grid.size()), {rim, rim, 0}, grid.size())) : std::nullopt;
}

Box box_of_values(const ImageEntry& raster, Box searched, Context& context) {
  const int rows = std::max(1, (1 << 24) / searched.size.x);
  Box found;
  for (int top = 0; top < searched.size.y; top += rows) {
    const Box strip{searched.outer({0, top, 0}), {searched.size.x, std::min(rows, searched.size.y - top), 1}};
    const Image mask = raster.read_part({strip}, context);
    std::vector<float> values(strip.size.x);
    const auto is_inside = [](float value) { return std::abs(value) > 0; };
    for (int y = 0; y < strip.size.y; ++y) {
      mask.view().read(strip.size.offset({0, y, 0}), strip.size.x, values.data());
      const auto first = static_cast<int>(std::ranges::find_if(values, is_inside) - values.begin());
      const auto end = static_cast<int>(values.rend() - std::find_if(values.rbegin(), values.rend(), is_inside));
      if (first < end) found = joined(found, {strip.outer({first, y, 0}), {end - first, 1, 1}});
    }
  }
  return found;
}

}  // namespace

std::optional<ReadRegion> part_around(const Image& like, const ImageEntry& raster) {
  if (!like.metadata().window_in || !raster.outline) return {};
  const Image outline = raster.outline();
  if (!in_one_system(like, outline)) return {};
  // On the same grid it needs no interpolation, and so no rim.
  const bool same = same_grid(outline, Image::deferred(SampleType::uint8, like.metadata().window_in->size,
                                                       like.metadata().window_in->geometry));
  if (same && !like.metadata().window_in->reduced) return ReadRegion{{like.metadata().window_in->corner, like.size()}};
  return ReadRegion{box_around({{}, like.size()}, like, outline, 8).value_or(Box{{}, {1, 1, 1}})};
}

Box box_of_mask(const Path& mask, const ImageEntry& raster, const Image& scene, Context& context) {
  const Box whole{{}, scene.size()};
  std::optional<Box> box;
  if (raster.features) {
    box = about_file(mask, [&] { return box_of_features(mask, *raster.features, scene); });
  } else {
    if (!raster.outline) return whole;
    const Image outline = raster.outline();
    if (!in_one_system(scene, outline)) return whole;
    const auto searched = box_around(whole, scene, outline, 0);
    const Box inside = searched ? box_of_values(raster, *searched, context) : Box();
    if (inside.size.count() > 0) box = box_around(inside, outline, scene, 1);
  }
  if (!box) throw FileError(mask, "this mask covers nothing of the image");
  return *box;
}

ReadRegion overview_of(Box box, int longest_side) {
  const int step = ceil_div(std::max(box.size.x, box.size.y), longest_side);
  return {box, {ceil_div(box.size.x, step), ceil_div(box.size.y, step), 1}};
}

}  // namespace tessera::io
