#include "core/labels/points.hpp"

#include <bit>
#include <cstring>

#include "core/labels/runs.hpp"

namespace tessera {
namespace {

/// How WKB starts a point in little-endian order. Its two coordinates follow.
constexpr std::string_view point_heading("\1\1\0\0\0", 5);
static_assert(std::endian::native == std::endian::little);

using Coordinates = std::array<double, 2>;

Voxel corner_in_scene(const Image& grid) {
  return grid.metadata().window_in ? grid.metadata().window_in->corner : Voxel();
}

/// The features of an image that is no map lie in its pixels, with y negative.
Coordinates coordinates_of(Voxel pixel, const Image& grid) {
  const Vec3 world = grid.geometry().to_world(centre_of(pixel));
  if (grid.geometry().space == Space::map) return {world.x, world.y};
  return {corner_in_scene(grid).x + pixel.x + 0.5, -(corner_in_scene(grid).y + pixel.y + 0.5)};
}

}  // namespace

Labels point_labels(const Image& grid, const std::vector<Voxel>& pixels, Table fields) {
  Image labels = Image::zeros(label_type(static_cast<Label>(pixels.size())), grid.size(), grid.geometry());
  AttributeTable table{.fields = std::move(fields), .only_fields = true};
  Column ids{"id", {}};
  Runs runs;
  for (const Voxel pixel : pixels) {
    runs.push_back({grid.size().offset(pixel), 1, static_cast<Label>(runs.size() + 1)});
    ids.values.push_back(runs.back().label);
    const Coordinates place = coordinates_of(pixel, grid);
    table.shapes.emplace_back(point_heading).append(reinterpret_cast<const char*>(place.data()), sizeof place);
  }
  std::ranges::sort(runs, {}, &LabelRun::first);
  paint_runs(labels, runs);
  table.fields.columns.insert(table.fields.columns.begin(), std::move(ids));
  labels.metadata().attributes = std::make_shared<const AttributeTable>(std::move(table));
  return {.image = labels, .noun = "Point"};
}

std::optional<Vec3> point_of(const AttributeTable& table, std::size_t row, const Image& grid) {
  Coordinates place{};
  if (row >= table.shapes.size()) return {};
  const std::string& shape = table.shapes[row];
  if (!shape.starts_with(point_heading) || shape.size() != point_heading.size() + sizeof place) return {};
  std::memcpy(place.data(), &shape[point_heading.size()], sizeof place);
  if (grid.geometry().space == Space::map) return Vec3{place[0], place[1], 0};
  const Voxel corner = corner_in_scene(grid);
  return grid.geometry().to_world({place[0] - 0.5 - corner.x, -place[1] - 0.5 - corner.y, 0});
}

std::optional<SampleFields> SampleFields::of(const AttributeTable* table) {
  if (!table || !table->measures.empty()) return {};
  const auto stratum = table->find(stratum_title);
  const auto area = table->find(area_title(table->find(area_title(true)).has_value()));
  if (!stratum || !area || table->is_text(*stratum) || table->is_text(*area)) return {};
  return SampleFields{*stratum, *area, table->find(truth_title)};
}

std::vector<std::string> sample_labels(const AttributeTable& sample) {
  std::vector<std::string> labels(sample.rows());
  const auto column = sample.find(SampleFields::truth_title);
  for (std::size_t row = 0; column && row < labels.size(); ++row) labels[row] = sample.words(*column, row);
  return labels;
}

}  // namespace tessera
