#include "io/formats/info.hpp"

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/image/dates.hpp"
#include "core/image/summary.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/volumes/gradient_files.hpp"

namespace tessera::io {
namespace {

using Json = nlohmann::ordered_json;

/// File names and DICOM text need not be valid UTF-8.
std::string dump(const Json& json) { return json.dump(2, ' ', false, Json::error_handler_t::replace); }

/// Between slices it is measured along their normal, which differs from the step under gantry tilt.
Json spacing_to_json(const Image& image) {
  const Geometry& geometry = image.geometry();
  if (geometry.space == Space::pixels) return nullptr;
  const Json between_slices = image.size().z > 1 ? Json(geometry.voxel_volume() / geometry.pixel_area()) : Json();
  return {geometry.spacing().x, geometry.spacing().y, between_slices};
}

Json image_to_json(const NamedData& named, int number) {
  const Image& image = named.image();
  const Metadata& metadata = image.metadata();
  const Summary summary = metadata.as_stored ? *metadata.as_stored : summarise(image);
  const auto figure = [&](double value) { return summary.valid_voxels > 0 ? Json(value) : Json(); };
  Json json{{"image", number},
            {"name", named.name},
            {"size", {image.size().x, image.size().y, image.size().z}},
            {"frames", image.frames()},
            {"channels", image.channels()},
            {"type", sample_name(image.type())},
            {"spacing", spacing_to_json(image)},
            {"min", figure(summary.min)},
            {"max", figure(summary.max)},
            {"mean", figure(summary.mean)}};
  if (metadata.frame_ms > 0) json["frame_ms"] = metadata.frame_ms;
  if (!metadata.frame_times.empty()) json["frame_times_ms"] = metadata.frame_times;
  for (const Day day : metadata.frame_dates) json["dates"].push_back(date_text(day));
  for (const Weighting& one : has_gradients(image) ? metadata.gradients : std::vector<Weighting>())
    json["b_values"].push_back(one.b_value);
  if (!metadata.value_unit().empty()) json["unit"] = metadata.value_unit();
  if (!metadata.date.empty()) json["date"] = metadata.date;
  if (!metadata.modality.empty()) json["modality"] = metadata.modality;
  if (metadata.f_number > 0) json["acquisition"] = metadata.description;
  if (!metadata.series_uid.empty()) json["series_uid"] = metadata.series_uid;
  if (!metadata.patient_name.empty()) json["patient_name"] = metadata.patient_name;
  if (summary.centroid && image.geometry().space == Space::patient && image.geometry().oriented) {
    json["centroid_lps"] = {summary.centroid->x, summary.centroid->y, summary.centroid->z};
  }
  if (metadata.raster) {
    const MapFacts map = map_facts(image.geometry());
    json["bands"] = metadata.band_names;
    json["epsg"] = map.epsg ? Json(*map.epsg) : Json();
    json["geotransform"] = image.geometry().space == Space::map ? Json(map.geotransform) : Json();
    json["valid_pixels"] = summary.valid_voxels / image.frames();
  }
  json["warnings"] = metadata.warnings;
  return json;
}

Json layer_to_json(const VectorLayer& layer) {
  return {{"layer", layer.name}, {"kind", layer.kind}, {"features", layer.features}, {"fields", layer.fields}};
}

/// Text stays in JSON's quotes, so that a file's control characters never reach the terminal.
std::string lines_about(const Json& object) {
  const auto spell = [](const Json& value) {
    return value.is_number_float() ? text("{:.9g}", value.get<double>()) : value.is_null() ? "unknown" : dump(value);
  };
  std::string lines;
  for (const auto& [key, value] : object.items()) {
    std::string values;
    for (const Json& part : value.is_array() ? value : Json::array({value})) values += " " + spell(part);
    if (!values.empty()) lines += text("{:<13}{}\n", key, values);
  }
  return lines;
}

}  // namespace

Description describe_file(const Path& path, const OpenOptions& options, Context& context) {
  OpenOptions all = options;
  all.every_part = holds_only_polygons(path);
  const std::vector<ImageEntry> found = find_images(path, context, all);
  Description description;
  Json json{{"images", Json::array()}, {"skipped", found[0].skipped ? *found[0].skipped : std::vector<std::string>()}};
  const auto add = [&](const char* list, const Json& object) {
    json[list].push_back(object);
    description.plain += (description.plain.empty() ? "" : "\n") + lines_about(object);
  };
  for (int number = std::max(options.image, 1); const ImageEntry& one : found) {
    try {
      if (one.features) {
        add("layers", layer_to_json(*one.features));
      } else {
        Image image = chosen_frames(one.read(context), path, options);
        if (options.frame) image.metadata().as_stored = nullptr;
        add("images", image_to_json({one.name, image}, number));
      }
    } catch (const Error& error) {
      // One bad series should not hide the others.
      if (description.failures.size() + 1 == found.size()) throw;
      description.failures.emplace_back(error.what());
    }
    ++number;
  }
  for (const Json& file : json["skipped"]) description.plain += lines_about({{"skipped", file}});
  description.json = dump(json) + "\n";
  return description;
}

}  // namespace tessera::io
