#include "io/jobs/results/result_names.hpp"

#include "core/base/text.hpp"
#include "io/file/side_files.hpp"
#include "io/formats/raster/geopackage.hpp"
#include "io/formats/save.hpp"

namespace tessera::io {
namespace {

/// Returns the names of all the files that the output would have.
std::vector<std::string> reserve_output(const Task& task, const Output& output, const Request& request,
                                        const FileChoice& only, ResultsFolder& folder) {
  const Ownership& ownership = folder.transaction().ownership();
  const Image& first = request.inputs.at(0).image();
  const Image input = task.takes_seasons_of(first) ? first.frame(0) : first;
  const int count = output.expected ? output.expected(request) : 1;
  const bool numbered = output.count == Output::Count::several;
  const bool are_labels = output.kind == Kind::labels || output.kind == Kind::regions;
  std::vector<std::string> names;
  for (int i = 0; i < count; ++i) {
    const std::string name = product_file(output, numbered ? i + 1 : 0, numbered ? 0 : i, input);
    names.push_back(name);
    if (!output.table.empty()) names.push_back(level_file(output.table, i, ".csv"));
    // A table that is an input may have the very names of the result, and then it can stay.
    const bool has_name_tables = are_labels && only.has(name) && writer_for(name).family == Family::volume;
    for (const Path& table : has_name_tables ? name_tables_of(name) : std::vector<Path>()) {
      if (!ownership.is_input(table)) ownership.require_replaceable(table);
    }
  }
  for (const std::string& name : names) {
    if (only.has(name)) ownership.require_replaceable(name);
  }
  if (count == 0 || !has_polygons(output, input)) return names;
  names.push_back(output.polygons + ".gpkg");
  if (only.has(names.back())) gdal::require_free_layers(folder.file(names.back()), output.polygons, count);
  return names;
}

/// Checking a map is no rerun of the task that made it, whose model and tables it would remove.
void require_apart(const Image& map, const Task& task, ResultsFolder& folder) {
  if (!map.metadata().files) return;
  for (const Path file : *map.metadata().files) {
    std::error_code ignored;
    if (folder.transaction().ownership().record().contains(file.filename()) &&
        std::filesystem::equivalent(file, folder.path() / file.filename(), ignored))
      throw Error(
          text("{} holds the results that the map is one of, and a folder holds one run; choose another, such as {}",
               folder.path().string(), (folder.path() / task.name).string()));
  }
}

}  // namespace

std::string level_file(const std::string& stem, std::size_t level, const std::string& ending) {
  return level == 0 ? stem + ending : text("{}_{}{}", stem, level + 1, ending);
}

std::string product_file(const Output& output, int number, std::size_t level, const Image& input) {
  const std::string stem = output.file.empty() ? Product{output.name, {}, number}.name() : output.file;
  return level_file(stem, level, ending_of(output, input.metadata().raster));
}

bool has_polygons(const Output& output, const Image& input) {
  return !output.polygons.empty() && input.size().z * input.frames() == 1;
}

std::string visit_report_file(const Task& task, const Request& request, std::size_t input) {
  const Image& scan = request.inputs.at(input).image();
  const bool is_written = task.follows_lesions && scan.metadata().provenance && scan.frames() == 1;
  return is_written ? visit_report_name(task.inputs.at(input)) : "";
}

void reserve_results(const Task& task, const Request& request, const FileChoice& only, ResultsFolder& folder) {
  folder.spare(files_read_for(request));
  if (task.works_on_labels() && task.inputs[0].classes) require_apart(request.inputs[0].image(), task, folder);
  std::vector<std::string> names;
  for (const Output& output : task.outputs) {
    if (output.saved) std::ranges::move(reserve_output(task, output, request, only, folder), std::back_inserter(names));
  }
  for (std::size_t input = 0; input < request.inputs.size() && task.follows_lesions; ++input) {
    const std::string name = visit_report_file(task, request, input);
    if (name.empty()) continue;
    names.push_back(name);
    if (only.has(name)) folder.transaction().ownership().require_replaceable(name);
  }
  names.emplace_back(preview_name);
  only.require_among(names);
  if (only.has(preview_name)) folder.transaction().ownership().require_replaceable(preview_name);
  folder.transaction().ownership().require_replaceable(report_name);
}

void reserve_usual_results(const Task& task, const FileChoice& only, ResultsFolder& folder) {
  const Ownership& ownership = folder.transaction().ownership();
  const auto reserve = [&](const std::string& name) {
    if (only.has(name)) ownership.require_replaceable(name);
  };
  const Image scan;
  Image scene;
  scene.metadata().raster = true;
  for (const Output& output : task.outputs) {
    if (!output.saved || output.count != Output::Count::one) continue;
    const std::string of_scan = product_file(output, 0, 0, scan);
    const std::string of_scene = product_file(output, 0, 0, scene);
    // Where an earlier run wrote one kind, a file of the other is likely the user's conversion, and in nobody's way.
    if (!ownership.record().contains(of_scene)) reserve(of_scan);
    if (!ownership.record().contains(of_scan) || of_scan == of_scene) reserve(of_scene);
    if (!output.table.empty()) reserve(level_file(output.table, 0, ".csv"));
  }
  reserve(preview_name);
  ownership.require_replaceable(report_name);
}

void check_export_name(const std::string& name) {
  const std::string bare = bare_name(name);
  if (bare.empty() || bare.find('/') != std::string::npos || name.starts_with('.'))
    throw UsageError(text("'{}' must be a name without a folder before it: it goes among the results", name));
  if (bare == report_name || bare == "case.json" || bare == preview_name || bare == unfinished_name)
    throw UsageError(text("the name {} is taken among the results", name));
}

std::string bare_name(const std::string& name) { return name.ends_with('/') ? name.substr(0, name.size() - 1) : name; }

Destination reserve_export(const std::string& name, ResultsFolder& folder) {
  const Ownership& ownership = folder.transaction().ownership();
  ownership.require_replaceable(report_name);
  if (const Writer* writer = find_writer(name); writer && writer->is_folder()) return folder.subfolder(bare_name(name));
  // A GeoPackage is judged by its layers, when it is written.
  if (!has_extension(name, ".gpkg") || ownership.owner_of(name) != Ownership::Owner::edited)
    ownership.require_replaceable(name);
  return folder.file(name);
}

}  // namespace tessera::io
