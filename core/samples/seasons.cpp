#include "core/samples/seasons.hpp"

#include <numbers>

#include "core/cpu/parallel.hpp"
#include "core/image/dates.hpp"
#include "core/labels/points.hpp"
#include "core/labels/runs.hpp"
#include "core/methods/accuracy/sampling.hpp"
#include "core/samples/drawing.hpp"
#include "core/samples/landscape.hpp"

namespace tessera {
namespace {

bool is_clouded(Voxel at, int date) {
  const double way = 2.4 * date;
  const double along = at.x * std::cos(way) + at.y * std::sin(way);
  const double across = at.y * std::cos(way) - at.x * std::sin(way);
  return std::sin(along / 53 + way) + 0.7 * std::sin(across / 41 + date) + 0.2 * std::sin(at.x / 9.0 - at.y / 13.0) >
         0.55;
}

struct PlantedTree {
  Vec3 top;  ///< In pixels, with its height in metres as z.

  /// A steep cone.
  double height_at(Voxel at) const { return top.z - 1.7 * std::hypot(at.x - top.x, at.y - top.y); }
};

std::vector<PlantedTree> planted_on(Extent size) {
  constexpr int apart = 14;
  std::vector<PlantedTree> trees;
  for (int y = apart / 2; y < size.y - 3; y += apart) {
    for (int x = apart / 2; x < size.x - 3; x += apart) {
      const auto chance = [&](int which) { return drawing::uniform(3 * size.offset({x, y, 0}) + which); };
      trees.push_back({{x + std::round(4 * chance(0)) - 2, y + std::round(4 * chance(1)) - 2, 14 + 12 * chance(2)}});
    }
  }
  return trees;
}

}  // namespace

Phantom cloudy_landscape(Extent size, int dates) {
  constexpr int bands = 4;
  constexpr int near_infrared = 3;
  constexpr double field = 1;
  const Image scene = landscape_phantom(size).image;
  Phantom series{Image(scene.type(), size, scene.geometry(), bands, dates), landscape_cover(size).image};
  series.image.metadata() = scene.metadata();
  for (int date = 0; date < dates; ++date)
    series.image.metadata().frame_dates.push_back(day_of(2024 + date / 12, date % 12 + 1, 15).value());
  Image validity(SampleType::uint8, size, scene.geometry(), 1, dates);
  const auto valid = validity.writable<std::uint8_t>();
  const auto values = series.image.writable<std::uint16_t>();
  parallel_each(std::ssize(valid), 1 << 14, [&](std::int64_t i) {
    const auto date = static_cast<int>(i / size.count());
    const Voxel at = size.voxel(i % size.count());
    const double green = series.truth.value(at) == field ? 1 - 0.3 * std::cos(date * std::numbers::pi / 6) : 1;
    valid[i] = is_clouded(at, date) ? 0 : 1;
    for (int band = 0; band < bands; ++band) {
      const double clear =
          scene.value(at, band) * (band == near_infrared ? green : 1) + 40 * drawing::uniform(bands * i + band);
      values[bands * i + band] = static_cast<std::uint16_t>(valid[i] != 0 ? clear : 9000);
    }
  });
  series.image.set_validity(validity);
  return series;
}

Phantom canopy_phantom(Extent size) {
  Geometry map = landscape_phantom({1, 1, 1}).image.geometry();
  map.to_world.axes = {{{0.5, 0, 0}, {0, -0.5, 0}, {0, 0, 1}}};
  map.ground = std::make_shared<const Ground>(Ground{{}, 1, {{0.5, 0.5, 0.25}}});
  Phantom canopy{Image(SampleType::float32, size, map), {}};
  canopy.image.metadata().raster = true;
  const std::vector<PlantedTree> trees = planted_on(size);
  for (const PlantedTree& tree : trees) canopy.seeds.push_back({nearest_voxel({tree.top.x, tree.top.y, 0}), {}, {}});
  const auto heights = canopy.image.writable<float>();
  parallel_each(size.count(), 1 << 10, [&](std::int64_t i) {
    double height = 0;
    for (const PlantedTree& tree : trees) height = std::max(height, tree.height_at(size.voxel(i)));
    heights[i] = drawing::uniform(~i) < 1 / 30.0 ? no_value : static_cast<float>(height + 0.15 * drawing::normal(i));
  });
  return canopy;
}

Labels checked_sample(const Labels& map, const Labels& truth, int per_class, int seed) {
  Labels points = accuracy::draw_sample(ClassMap::of(map), per_class, seed, {});
  AttributeTable table = *points.image.metadata().attributes;
  Column& classes = table.fields.columns[table.find(SampleFields::truth_title).value()];
  for (const LabelRun& run : runs_of(points.image))
    classes.words[run.label - 1] =
        truth.style(static_cast<Label>(truth.image.value(truth.image.size().voxel(run.first)))).name;
  points.image.metadata().attributes = std::make_shared<const AttributeTable>(std::move(table));
  return points;
}

}  // namespace tessera
