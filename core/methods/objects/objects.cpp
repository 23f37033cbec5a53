#include "core/methods/objects/objects.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/image/spectral.hpp"
#include "core/image/storage_order.hpp"
#include "core/labels/by_label.hpp"
#include "core/labels/layering.hpp"
#include "core/methods/objects/solids.hpp"

namespace tessera::objects {
namespace {

Image placed_on(const Image& image, const Image& labels) {
  // That leaves labels which are on a GPU where they are.
  return same_grid(image, labels) && labels.type() == SampleType::uint32 ? labels
                                                                         : as_wide_labels(on_grid_of(image, labels));
}

std::vector<Label> present_in(const Image& labels, const RunsByLabel& covered) {
  ByLabel<std::uint8_t> seen;
  for (const auto& shape : covered) seen[shape.first] = 1;
  for (Label last = 0; const Label label : labels.samples<Label>()) {
    if (std::exchange(last, label) != label) seen[label] = 1;
  }
  return seen.labels_where([](std::uint8_t there) { return there != 0; });
}

Objects from_labels(const Labels& given, const Image& image) {
  Objects objects{placed_on(image, given.image)};
  objects.labels.metadata().covered = given.image.metadata().covered;
  const RunsByLabel covered = covered_shapes(objects.labels);
  const std::vector<Label> present = present_in(objects.labels, covered);
  if (present.empty()) throw Error("none of the objects lies on the image");
  objects.count = static_cast<Label>(present.size());
  if (const auto& known = given.image.metadata().attributes) {
    objects.fields = rows_for(known->fields, present);
    if (present.back() <= known->shapes.size()) {
      for (const Label label : present) objects.shapes.push_back(known->shapes[label - 1]);
    }
  }
  if (objects.fields.columns.empty() && !given.styles.empty()) {
    Column& names = objects.fields.columns.emplace_back(Column{"name", {}});
    for (const Label label : present) names.words.push_back(given.style(label).name);
  }
  if (present.back() == objects.count) return objects;

  objects.fields.columns.insert(objects.fields.columns.begin(), {"label", {present.begin(), present.end()}});
  ByLabel<Label> numbers;
  for (Label number = 0; const Label label : present) numbers[label] = ++number;
  const Image sparse = objects.labels;
  objects.labels = make_labels(sparse, UINT32_MAX, [&](std::int64_t first, std::span<Label> piece) {
    read_labels(sparse, first, std::ssize(piece), piece.data());
    for (Label& label : piece) label = numbers.of(label);
  });
  RunsByLabel renumbered;
  for (const auto& [label, runs] : covered) {
    const Label number = numbers.of(label);
    for (const LabelRun& run : runs) renumbered[number].push_back({run.first, run.count, number});
  }
  keep_covered(objects.labels, renumbered);
  return objects;
}

/// The next level differs too little to say anything new, so the parents are of the first at twice the scale.
void add_parents(Objects& objects, const Regions& regions) {
  const std::vector<Level>& levels = regions.hierarchy->levels;
  const auto own = std::ranges::find(levels, regions.cut, &Level::cut);
  if (own == levels.end()) return;
  objects.scale = own->scale;
  if (own + 1 == levels.end()) return;
  const auto coarser =
      std::find_if(own + 1, levels.end() - 1, [&](const Level& level) { return level.scale > 1.99 * own->scale; });
  objects.parents.resize(objects.count + std::size_t{1});
  for (Label basin = 1; basin <= regions.hierarchy->basins; ++basin)
    objects.parents[regions.cut->region_of[basin]] = coarser->cut->region_of[basin];
}

Objects from_regions(const Regions& regions, const Image& image) {
  const std::vector<Level>& levels = regions.hierarchy->levels;
  const bool finest = !levels.empty() && levels[0].cut == regions.cut;
  Objects objects{placed_on(image, finest ? regions.basins : region_labels(regions.basins, *regions.cut)),
                  regions.cut->regions};
  if (const auto known = attributes_of(regions.basins, *regions.cut)) objects.fields = known->fields;
  add_parents(objects, regions);
  return objects;
}

VoxelSizes::Node size_at(const Image& image, Vec3 index) {
  const Geometry& geometry = image.geometry();
  if (geometry.ground) {
    const PixelSize pixel = geometry.ground->at(geometry.to_world(index));
    return {pixel.area, {pixel.height, pixel.width, 0}};
  }
  const bool flat = image.size().z == 1;
  if (geometry.space != Space::patient) return {1, {1, 1, flat ? 0.0 : 1.0}};
  if (flat) return {geometry.pixel_area(), {geometry.spacing().y, geometry.spacing().x, 0}};
  const auto& [x, y, z] = geometry.to_world.axes;
  return {geometry.voxel_volume() / 1000, {length(cross(y, z)), length(cross(x, z)), length(cross(x, y))}};
}

std::vector<VoxelSizes::Node> sizes_over(const Image& image) {
  constexpr int side = VoxelSizes::side;
  std::vector<VoxelSizes::Node> nodes;
  for (int row = 0; row < side; ++row) {
    for (int column = 0; column < side; ++column)
      nodes.push_back(
          size_at(image, {1.0 * image.size().x * column / (side - 1), 1.0 * image.size().y * row / (side - 1), 0}));
  }
  return nodes;
}

std::vector<std::string> shape_titles(const Image& image) {
  const bool patient = image.geometry().space == Space::patient;
  const std::string unit = image.geometry().ground ? "m" : patient ? "mm" : "px";
  std::vector<std::string> titles{"pixels", "area_" + unit + "2", "perimeter_" + unit};
  if (image.size().z > 1) titles = {"voxels", patient ? "volume_ml" : "volume_px3", "surface_" + unit + "2"};
  titles.insert(titles.end(), {"compactness", "smoothness", "elongation", "box_fill"});
  return titles;
}

/// In the order of `Layout`.
std::vector<std::string> titles_for(const Image& image, const std::vector<std::string>& indices, bool has_parents) {
  std::vector<std::string> titles = shape_titles(image);
  const auto add_for_bands = [&, keys = band_keys(image)](const char* start) {
    for (const std::string& key : keys) titles.push_back(start + key);
  };
  for (const char* statistic : {"mean_", "std_", "min_", "max_", "median_"}) add_for_bands(statistic);
  titles.emplace_back("brightness");
  titles.insert(titles.end(), indices.begin(), indices.end());
  titles.insert(titles.end(), {"texture_contrast", "texture_homogeneity", "texture_energy", "texture_correlation"});
  add_for_bands("vs_neighbours_");
  add_for_bands("vs_surroundings_");
  if (has_parents) add_for_bands("vs_parent_");
  return titles;
}

/// Objects that lie partly under others are measured again on top of them, and take their rows from that.
Measures measure_whole(const Image& image, const Objects& objects, const Plan& plan, Measurer measurer,
                       Context& context) {
  Measures all = measurer(image, objects, plan, context);
  const auto take_rows = [&](const Image& from, const RunsByLabel& whole, Image& to) {
    const auto given = from.samples<float>();
    const auto values = to.writable<float>();
    for (const auto& shape : whole) {
      for (std::size_t cell = shape.first - 1; cell < values.size(); cell += objects.count) values[cell] = given[cell];
    }
  };
  RunsByLabel with_data;
  for_each_uncovered(objects.labels, [&](const Image& uncovered, const RunsByLabel& whole) {
    const Measures again = measurer(image, {uncovered, objects.count, objects.parents}, plan, context);
    take_rows(again.table, whole, all.table);
    take_rows(again.centres, whole, all.centres);
    for (const LabelRun& run : runs_of(again.labels)) {
      if (whole.contains(run.label)) with_data[run.label].push_back(run);
    }
  });
  keep_covered(all.labels, with_data);
  return all;
}

}  // namespace

Objects objects_from(const Data& given, const Image& image) {
  if (const auto* regions = std::get_if<Regions>(&given)) return from_regions(*regions, image);
  return from_labels(std::get<Labels>(given), image);
}

Interval usual_grey_range(const Image& image) {
  const SampleView view = image.view();
  const StorageOrder order(image);
  std::vector<float> greys;
  for (int draw = 0; draw < 8192; ++draw) {
    const std::int64_t voxel = order.stored_offset(static_cast<std::int64_t>(scramble(draw) % image.size().count()));
    float sum = 0;
    for (int band = 0; band < view.channels; ++band) sum += view.at(voxel, band);
    if (has_value(sum)) greys.push_back(sum / static_cast<float>(view.channels));
  }
  if (greys.empty()) return {0, 1};
  std::ranges::sort(greys);
  const Interval most{greys[greys.size() / 50], greys[greys.size() - 1 - greys.size() / 50]};
  return most.high > most.low ? most : Interval{greys.front(), greys.back() + 1.0};
}

Measured measure(const Image& image, const Objects& objects, Interval grey_range, Measurer measurer, Context& context) {
  if (objects.count == 0) throw Error("there are no objects to measure");
  Plan plan{{image.channels(), 0, !objects.parents.empty()}, {}, grey_range, sizes_over(image)};
  std::vector<std::string> index_names;
  for (const NormalisedDifference& index : normalised_differences) {
    const auto first = band_for(image, index.first);
    const auto second = band_for(image, index.second);
    if (!first || !second) continue;
    plan.indices.push_back({*first, *second});
    index_names.emplace_back(index.name);
  }
  plan.layout.indices = static_cast<int>(plan.indices.size());
  const Measures measures = measure_whole(image, objects, plan, measurer, context);

  AttributeTable table{objects.fields, titles_for(image, index_names, plan.layout.has_parents), measures.table,
                       objects.shapes};
  if (image.size().z > 1) measure_solids(table, whole_shapes(measures.labels), image, context.stop);
  // Objects that were measured before bring their old measures as fields.
  std::erase_if(table.fields.columns,
                [&](const Column& field) { return std::ranges::count(table.measure_names, field.title) > 0; });
  Labels labels{.image = measures.labels, .noun = "Object", .parents = objects.parents};
  labels.image.metadata().attributes = std::make_shared<const AttributeTable>(std::move(table));
  return {labels, measures.centres};
}

}  // namespace tessera::objects
