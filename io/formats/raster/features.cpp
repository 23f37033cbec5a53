// Vector files as labels.
#include <regex>

#include "core/base/text.hpp"
#include "core/labels/attribute_table.hpp"
#include "core/labels/layering.hpp"
#include "core/labels/points.hpp"
#include "io/formats/raster/geopackage.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/raster/rasterising.hpp"
#include "io/formats/raster/vector_layer.hpp"

namespace tessera::io {
namespace {

/// The classes' numbers, if these are the patches of a map of ours.
std::optional<std::vector<double>> class_numbers_of(const Table& fields) {
  const auto& columns = fields.columns;
  if (columns.size() < 3 || columns[0].title != "class" || columns[1].title != "name" || columns[2].title != "colour")
    return {};
  const auto is_label = [](double number) {
    return number >= 1 && number <= UINT32_MAX && number == std::floor(number);
  };
  return !columns[0].values.empty() && std::ranges::all_of(columns[0].values, is_label)
             ? std::optional(columns[0].values)
             : std::nullopt;
}

/// Without `classes`, the features are numbered from 1.
std::vector<SegmentName> names_in(const AttributeTable& table, const std::optional<std::vector<double>>& classes) {
  // Those that nobody chose would only fill the memory.
  static const std::regex automatic(R"((Segment|Region|Label|Object) \d{1,10})");
  static const std::regex colour_code("#[0-9a-fA-F]{6}");
  const auto names = table.find("name");
  const auto colours = table.find("colour");
  std::map<Label, SegmentName> named;
  for (std::size_t row = 0; names && row < table.rows(); ++row) {
    const auto label = classes ? static_cast<Label>((*classes)[row]) : static_cast<Label>(row + 1);
    const std::string name = table.words(*names, row);
    const std::string colour = colours ? table.words(*colours, row) : "";
    if (name.empty() || named.contains(label) || std::regex_match(name, automatic)) continue;
    named[label] = {label, name, {}};
    if (std::regex_match(colour, colour_code)) named[label].colour = std::stoul(colour.substr(1), nullptr, 16);
  }
  std::vector<SegmentName> all;
  for (const auto& entry : named) all.push_back(entry.second);
  return all;
}

std::size_t count_on_image(const Image& labels) {
  ByLabel<std::uint8_t> seen;
  for (const LabelRun& run : runs_of(labels)) seen[run.label] = 1;
  if (const auto& covered = labels.metadata().covered) {
    for (const auto& shape : covered->shapes) seen[shape.first] = 1;
  }
  return seen.labels_where([](std::uint8_t there) { return there != 0; }).size();
}

Image read_layer_on(const Path& path, const VectorLayer& layer, const Image& like) {
  gdal::Features features = gdal::read_features(path, layer.name, like);
  const auto classes = class_numbers_of(features.fields);
  Image labels =
      classes ? gdal::rasterised(features.shapes, *classes, like) : gdal::rasterised_whole(features.shapes, like);
  const auto table = std::make_shared<AttributeTable>(std::move(features.fields));
  table->shapes = std::move(features.as_given);
  table->only_fields = SampleFields::of(table.get()).has_value();
  Metadata& about = labels.metadata();
  about.segments = names_in(*table, classes);
  if (!classes) about.attributes = table;
  if (about.covered && !table->only_fields)
    about.warnings.push_back(
        text("{}: {} of the {} share pixels with later ones. Tables measure each whole; where one "
             "image must hold them all, the last is shown.",
             overlap_warning, about.covered->shapes.size(), layer.kind));
  if (like.metadata().window_in) return labels;

  const std::size_t present = count_on_image(labels);
  const std::size_t all = features.shapes.size();
  if (present == 0) throw Error(text("none of its {} lies on the image", layer.kind));
  if (!classes && present < all)
    about.warnings.push_back(text("{} of its {} features are left out: they lie off the image.", all - present, all));
  return labels;
}

/// Whether they are the levels of one segmentation of ours, whose first is the segmentation itself.
bool are_levels(const std::vector<VectorLayer>& layers) {
  return std::ranges::all_of(layers, [&](const VectorLayer& one) {
    const bool is_ours = one.fields.size() > 2 && one.fields[0] == "id" && one.fields[1] == "parent";
    return is_ours && one.name == gdal::layer_name(layers[0].name, &one - layers.data());
  });
}

}  // namespace

std::vector<ImageEntry> find_features(const Path& path, const OpenOptions& options) {
  const std::vector<VectorLayer> layers = vector_layers(path);
  std::vector<ImageEntry> found;
  for (const VectorLayer& layer : layers) {
    const auto refuse = [=](Context&) -> Image {
      throw FileError(path, text("it holds {}, not an image; they are drawn on the image that they are given with, as "
                                 "by --reference",
                                 layer.kind));
    };
    ImageEntry& one =
        found.emplace_back(layers.size() == 1 && options.layer.empty() ? path.stem().string() : layer.name, "", refuse);
    one.size = text("{} {}", count_text(layer.features),
                    layer.kind.substr(0, layer.kind.size() - (layer.features == 1 ? 1 : 0)));
    one.features = layer;
    one.read_on = [=](const Image& like, Context&) {
      return about_file(path, [&] { return read_layer_on(path, layer, like); });
    };
  }
  if (options.layer.empty() && options.image == 0 && !options.every_part && are_levels(layers)) found.resize(1);
  return found;
}

std::optional<Box> box_of_features(const Path& path, const VectorLayer& layer, const Image& like) {
  Box all;
  const gdal::Features features = gdal::read_features(path, layer.name, like);
  for (const gdal::Shape& shape : features.shapes) {
    if (const auto box = gdal::box_around(shape, like)) all = joined(all, *box);
  }
  return all.size.count() > 0 ? std::optional(all) : std::nullopt;
}

}  // namespace tessera::io
