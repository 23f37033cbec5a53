#include "io/export/report.hpp"

#include <nlohmann/json.hpp>

#include "core/base/text.hpp"
#include "core/base/version.hpp"
#include "core/image/summary.hpp"
#include "io/raster/raster.hpp"

namespace tessera::io {
namespace {

using Json = nlohmann::ordered_json;

/// File names and DICOM text need not be valid UTF-8.
std::string dump(const Json& json, int indent = 2) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

struct ToJson {
  Json operator()(std::monostate /*unset*/) const { return nullptr; }
  Json operator()(const Interval& range) const { return {range.low, range.high}; }
  Json operator()(const Rectangle& area) const {
    if (!area.z) return {area.x.low, area.x.high, area.y.low, area.y.high};
    return {area.x.low, area.x.high, area.y.low, area.y.high, area.z->low, area.z->high};
  }
  Json operator()(const NamedData& input) const { return input.name; }
  Json operator()(const std::vector<NamedData>& inputs) const {
    Json names = Json::array();
    for (const NamedData& input : inputs) names.push_back(input.name);
    return names;
  }
  Json operator()(const std::vector<Seed>& seeds) const {
    Json list = Json::array();
    for (const Seed& seed : seeds) {
      Json& entry = list.emplace_back(Json{{"voxel", {seed.at.x, seed.at.y, seed.at.z}}});
      if (seed.label) entry["label"] = *seed.label;
      if (seed.range) entry["range"] = (*this)(*seed.range);
    }
    return list;
  }
  Json operator()(const auto& plain) const { return plain; }
};

Json run_to_json(const Run& run) {
  Json json{{"device", run.device == Device::gpu ? "gpu" : "cpu"},
            {"name", run.name},
            {"threads", run.threads},
            {"upload_ms", run.timing.upload_ms},
            {"compute_ms", run.timing.compute_ms()},
            {"download_ms", run.timing.download_ms},
            {"total_ms", run.timing.total_ms}};
  if (run.device == Device::gpu) json["input_was_resident"] = run.timing.input_was_resident;
  return json;
}

Json flags_to_json(const InputFlags& all) {
  Json flags = Json::object();
  for (const auto& [prefix, opening] : all) {
    if (!opening.series.empty()) flags[prefix + "series"] = opening.series;
    if (opening.image > 0) flags[prefix + "image"] = opening.image;
    if (opening.frame) flags[prefix + "frame"] = *opening.frame;
    if (!opening.bands.empty()) flags[prefix + "bands"] = opening.bands;
    for (const Path& file : opening.stack) flags[prefix + "stack"].push_back(file.string());
    if (opening.no_data) flags[prefix + "nodata"] = *opening.no_data;
    if (!opening.names.empty()) flags[prefix + "names"] = opening.names.string();
    if (!opening.layer.empty()) flags[prefix + "layer"] = opening.layer;
  }
  return flags;
}

/// Between slices it is measured along their normal, which differs from the step under gantry tilt.
Json spacing_to_json(const Image& image) {
  const Geometry& geometry = image.geometry();
  if (geometry.space == Space::pixels) return nullptr;
  const Json between_slices = image.size().z > 1 ? Json(geometry.voxel_volume() / geometry.pixel_area()) : Json();
  return {geometry.spacing().x, geometry.spacing().y, between_slices};
}

}  // namespace

std::vector<std::string> warnings_of(const Request& request, const Outcome& outcome) {
  std::vector<std::string> warnings;
  for (const NamedData& input : request.inputs)
    std::ranges::copy(input.image().metadata().warnings, std::back_inserter(warnings));
  std::ranges::copy(outcome.result.warnings, std::back_inserter(warnings));
  return warnings;
}

std::string task_report(const Task& task, const Request& request, const Outcome& outcome, const InputFlags& flags,
                        const std::vector<std::string>& files) {
  Json report{{"task", task.name},         {"version", version()},
              {"inputs", Json::array()},   {"parameters", Json::object()},
              {"results", Json::object()}, {"warnings", warnings_of(request, outcome)},
              {"runs", Json::array()}};
  for (const NamedData& input : request.inputs) report["inputs"].push_back(input.name);
  report["input_flags"] = flags_to_json(flags);
  if (const std::string digest = request.inputs.at(0).image().metadata().identity.digest; !digest.empty())
    report["patient_digest"] = digest;
  for (const Parameter& parameter : task.parameters) {
    report["parameters"][parameter.name] = std::visit(ToJson(), outcome.arguments.values().at(parameter.name));
  }
  for (const Figure& figure : outcome.result.figures)
    report["results"][figure.key] = std::visit(ToJson(), figure.value);
  for (const Run& run : outcome.runs) report["runs"].push_back(run_to_json(run));
  if (!outcome.choice.empty()) report["device_choice"] = outcome.choice;
  if (outcome.agreement) report["agreement"] = outcome.agreement->share;
  report["files"] = files;
  return dump(report);
}

void ImageReport::add(const NamedImage& named, int number) {
  const Image& image = named.image;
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
  if (!metadata.value_unit().empty()) json["unit"] = metadata.value_unit();
  if (!metadata.date.empty()) json["date"] = metadata.date;
  if (!metadata.modality.empty()) json["modality"] = metadata.modality;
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
  objects_.push_back(dump(json));
}

std::string ImageReport::json() const {
  Json images = Json::array();
  for (const std::string& object : objects_) images.push_back(Json::parse(object));
  return dump({{"images", images}, {"skipped", skipped}}) + "\n";
}

std::string ImageReport::plain() const {
  // Text stays in JSON's quotes, so that a file's control characters never reach the terminal.
  const auto spell = [](const Json& value) {
    return value.is_number_float() ? text("{:.9g}", value.get<double>()) : value.is_null() ? "unknown" : dump(value);
  };
  std::string lines;
  for (const std::string& object : objects_) {
    if (!lines.empty()) lines += '\n';
    const Json image = Json::parse(object);
    for (const auto& [key, value] : image.items()) {
      std::string values;
      for (const Json& part : value.is_array() ? value : Json::array({value})) values += " " + spell(part);
      if (!values.empty()) lines += text("{:<13}{}\n", key, values);
    }
  }
  for (const std::string& file : skipped) lines += text("{:<13} {}\n", "skipped", dump(file));
  return lines;
}

}  // namespace tessera::io
