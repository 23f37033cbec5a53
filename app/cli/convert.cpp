#include <fstream>
#include <nlohmann/json.hpp>

#include "app/catalogue.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/console.hpp"
#include "core/base/text.hpp"
#include "core/document/curves.hpp"
#include "core/image/planes.hpp"
#include "core/labels/layering.hpp"
#include "io/dicom/derived.hpp"
#include "io/dicom/dicom.hpp"
#include "io/export/save.hpp"
#include "io/export/statistics.hpp"
#include "io/raster/class_maps.hpp"
#include "io/raster/reproject.hpp"

namespace tessera::cli {
namespace {

struct Conversion {
  NamedImage input;
  Image reference;  ///< The input itself if none is given.
  std::vector<io::Path> files_read;
};

void check_form(const ConvertCommand& command) {
  io::check_ending(command.output);
  const char* ending = command.form == "curves" ? ".csv" : ".dcm";
  if (!command.form.empty() && !io::has_ending(command.output, ending))
    throw UsageError(text("--as {} writes a file that ends in {}", command.form, ending));
  if (command.form == "curves" && command.reference.empty())
    throw UsageError("--as curves needs the 4D image as --reference");
  if (command.straighten && io::is_for_labels(command.output))
    throw UsageError("--straighten is for formats that hold voxels");
  const io::Generalisation how = command.generalisation;
  const bool polygons = std::ranges::any_of(std::array{".gpkg", ".geojson", ".shp"},
                                            [&](const char* vector) { return io::has_ending(command.output, vector); });
  if ((how.dissolve || how.smooth || how.simplify > 0) && !polygons)
    throw UsageError("--dissolve, --simplify and --smooth are for polygons: .gpkg, .geojson or .shp");
  if (command.min_area > 0 && (!command.form.empty() || io::has_ending(command.output, ".dcm")))
    throw UsageError("--min-area is for maps; tidy --min-size cleans the labels of a scan");
}

/// The input's options and the reference's. With a reference and one input file, the flags that choose a series or a
/// frame choose among the reference's images. The units are those of whichever gives the values.
std::pair<io::OpenOptions, io::OpenOptions> share_options(const ConvertCommand& command) {
  io::OpenOptions own = command.opening, other;
  own.as_labels = io::is_for_labels(command.output) || command.min_area > 0;
  if (command.reference.empty()) return {own, other};
  if (own.as_labels) std::swap(own.units, other.units);
  if (!std::filesystem::is_directory(command.input)) {
    std::swap(own.series, other.series);
    std::swap(own.image, other.image);
    std::swap(own.frame, other.frame);
  }
  return {own, other};
}

Conversion read_conversion(const ConvertCommand& command, Context& context) {
  const auto [own, other] = share_options(command);
  Conversion read;
  if (!command.reference.empty()) {
    read.reference = io::open_image(command.reference, context, other).image;
    warn(read.reference.metadata().warnings);
  }
  const bool contours =
      !read.reference.empty() && (io::is_structure_set(command.input) || io::holds_only_polygons(command.input));
  read.input = contours ? io::open_labels(command.input, read.reference, context, own)
                        : io::open_image(command.input, context, own);
  if (read.reference.empty()) read.reference = read.input.image;
  read.files_read = io::files_behind({command.input, read.input.image});
  std::ranges::move(io::files_behind({command.reference, read.reference}), std::back_inserter(read.files_read));
  return read;
}

/// As the flag says, or else the report of the run that wrote the labels, if that lies beside them.
Making making_of(const ConvertCommand& command) {
  if (command.algorithm == "manual") return {Making::Way::manual};
  if (!command.algorithm.empty()) return {Making::Way::automatic, command.algorithm};
  const io::Path input = command.input;
  const auto report = nlohmann::json::parse(std::ifstream(input.parent_path() / "report.json"), nullptr, false);
  if (!report.contains("files") || !report.contains("task")) return {};
  if (std::ranges::count(report["files"], nlohmann::json(input.filename().string())) == 0) return {};
  const auto is_its = [&](const Task& task) { return report["task"] == task.name; };
  const auto task = std::ranges::find_if(catalogue().tasks, is_its);
  return task == catalogue().tasks.end() ? Making() : task->making();
}

Labels labels_on(const Image& grid, const Image& image, const ConvertCommand& command) {
  return io::about_file(command.input, [&] {
    Labels labels = std::get<Labels>(converted(image, Kind::labels));
    labels.image = on_grid_of(grid, io::in_system_of(grid, labels.image, Interpolation::nearest));
    labels.image.metadata().attributes = image.metadata().attributes;
    if (command.min_area > 0) labels.image = io::without_small_patches(labels.image, command.min_area);
    return labels;
  });
}

/// With no reference there are no values to measure.
Image values_for(const ConvertCommand& command, const Conversion& read) {
  Image values = read.reference.frame(0);
  if (command.reference.empty()) values.set_validity(Image::zeros(SampleType::uint8, values.size()));
  return values;
}

void convert_to_dicom(const ConvertCommand& command, const Conversion& read, Context& context) {
  io::Findings findings;
  const Making making = making_of(command);
  for (const Image& layer : whole_layers(read.input.image)) {
    Labels& labels = findings.layers.emplace_back(labels_on(read.reference.frame(0), layer, command));
    labels.making = making;
    for (auto& [label, style] : labels.styles) {
      if (!command.algorithm.empty()) style.making = making;
    }
    findings.measured.push_back(values_for(command, read));
  }
  using enum io::DicomForm;
  const io::DicomForm form = command.form == "rtstruct" ? structure_set
                             : command.form == "report" ? report
                                                        : segmentation;
  if (form == report) io::protect_inputs(io::segmentation_beside(command.output), read.files_read);
  io::write_findings(form, findings, read.input.name, read.reference.frame(0), command.output, context.stop);
}

void convert_to_curves(const ConvertCommand& command, const Conversion& read, Context& context) {
  if (read.reference.frames() == 1) throw io::FileError(command.reference, "it has one frame, and curves need several");
  Table all;
  for (const Image& layer : whole_layers(read.input.image)) {
    const Table curves =
        curves_of_labels(read.reference, labels_on(read.reference.frame(0), layer, command), context.stop);
    // Each has the time in its first column.
    all.columns.insert(all.columns.end(), curves.columns.begin() + (all.columns.empty() ? 0 : 1), curves.columns.end());
  }
  if (all.columns.size() < 2) throw io::FileError(command.input, "none of its labels lies in the reference");
  io::write_table(all, command.output);
}

/// labels.nii.gz gives labels_layer2.nii.gz.
io::Path layer_file(const io::Path& output, int number) {
  const bool two_endings = io::has_ending(output, ".nii.gz") || io::has_ending(output, ".seg.nrrd");
  const std::string stem = two_endings ? output.stem().stem() : output.stem();
  return output.parent_path() / output.filename().string().insert(stem.size(), text("_layer{}", number));
}

void convert_labels(const ConvertCommand& command, const Conversion& read, Context& context) {
  const auto write = [&](const Image& image, const io::Path& path) {
    Labels labels = labels_on(read.reference.frame(0), image, command);
    if (command.straighten) labels.image = reformatted(labels.image, upright_turn(), Interpolation::nearest);
    io::protect_inputs(path, read.files_read);
    io::Setting setting{.measured = values_for(command, read),
                        .source = read.reference.frame(0),
                        .generalisation = command.generalisation};
    if (image.metadata().raster && !labels.styles.empty() && command.reference.empty())
      setting.generalisation.dissolve = true;
    io::save({read.input.name, labels}, setting, path, context.stop);
  };
  write(read.input.image, command.output);
  if (!read.input.image.metadata().segment_layers || !io::Path(command.output).has_filename()) return;
  for (int number = 1; const Image& layer : whole_layers(read.input.image)) {
    const io::Path path = layer_file(command.output, number++);
    write(layer, path);
    say("whole segments are in " + path.string());
  }
}

}  // namespace

void convert(const ConvertCommand& command, Context& context) {
  check_form(command);
  io::protect_inputs(command.output, {command.input, command.reference});
  const Conversion read = read_conversion(command, context);
  io::protect_inputs(command.output, read.files_read);
  const Image& image = read.input.image;
  const bool keeps_overlaps = command.form == "curves" || io::has_ending(command.output, ".dcm");
  warn((keeps_overlaps ? whole_layers(image)[0] : image).metadata().warnings);
  if (command.form == "curves") return convert_to_curves(command, read, context);
  if (keeps_overlaps) return convert_to_dicom(command, read, context);
  // Named labels stay labels in any format, so that their names go with them.
  if (io::is_for_labels(command.output) || !image.metadata().segments.empty() || command.min_area > 0 ||
      image.metadata().attributes || io::has_ending(command.output, ".seg.nrrd"))
    return convert_labels(command, read, context);
  if (!command.straighten)
    return io::save(read.input, {.source = read.reference.frame(0)}, command.output, context.stop);
  const Image upright =
      io::about_file(command.input, [&] { return reformatted(image, upright_turn(), Interpolation::linear); });
  io::save({read.input.name, upright}, {.source = upright.frame(0)}, command.output, context.stop);
}

}  // namespace tessera::cli
