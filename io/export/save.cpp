#include "io/export/save.hpp"

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/atomic_file.hpp"
#include "io/dicom/derived.hpp"
#include "io/export/png.hpp"
#include "io/export/report.hpp"
#include "io/export/statistics.hpp"
#include "io/export/stl.hpp"
#include "io/nifti/nifti.hpp"
#include "io/raster/raster.hpp"
#include "io/raw/raw.hpp"

namespace tessera::io {
namespace {

/// A 2D image at its own resolution, or three slices of a volume.
Picture picture_of(Layer layer) {
  layer.display.visible = true;
  if (layer.image.size().z > 1) return render_overview({&layer});
  const SlicePlane plane(layer.image, Orientation::axial);
  const double pixel = layer.image.geometry().finest_spacing(layer.image.size());
  const auto pixels = [&](int axis) { return std::max(1, static_cast<int>(std::lround(plane.span()[axis] / pixel))); };
  return render_slice({&layer}, plane.fit(0, pixels(0), pixels(1)));
}

Picture preview_of(const Image& input, const TaskResult& result) {
  Layer source{.name = {}, .image = input};
  prepare_layer(source, input);
  std::vector<const Layer*> layers{&source};
  for (const Layer& layer : result.layers) layers.push_back(&layer);
  std::ranges::stable_sort(layers, {}, &Layer::kind);
  return render_overview(layers);
}

bool ends_in_any(const Path& path, std::span<const char* const> endings) {
  return std::ranges::any_of(endings, [&](const char* ending) { return has_ending(path, ending); });
}

constexpr std::array image_endings{".nii", ".nii.gz", ".tif", ".tiff", ".png", ".raw"};
constexpr std::array label_endings{".csv", ".gpkg", ".geojson", ".shp", ".dcm", ".stl"};

bool names_a_folder(const Path& path) { return !path.has_filename() || path.extension() == ".dicom"; }

/// A layer for each of its levels, or else itself.
std::vector<Layer> levels_of(const Layer& layer) {
  if (!layer.hierarchy || layer.hierarchy->levels.empty()) return {layer};
  std::vector<Layer> levels;
  for (const Level& level : layer.hierarchy->levels) levels.emplace_back(layer).grouping = Grouping::of(level.cut);
  return levels;
}

}  // namespace

bool is_for_labels(const Path& path) { return ends_in_any(path, label_endings); }

void check_ending(const Path& path) {
  if (ends_in_any(path, image_endings) || is_for_labels(path) || names_a_folder(path)) return;
  std::string endings;
  for (const char* ending : image_endings) endings += text("{}, ", ending);
  endings += "/ or .dicom for a folder of DICOM, or for labels";
  for (const char* ending : label_endings) endings += text(" {}", ending);
  throw UsageError(path.string() + ": the name must end in " + endings);
}

void save_layer(const Layer& layer, const Image& intensities, const Path& path, const std::stop_token& stop) {
  check_ending(path);
  if (names_a_folder(path)) return write_derived_series(layer, intensities, path, stop);
  if (has_ending(path, ".png")) return write_png(picture_of(layer), path);
  if (has_ending(path, ".raw")) return write_raw(layer_voxels(layer), path);
  if (has_ending(path, ".tif") || has_ending(path, ".tiff"))
    return write_tiff(layer_voxels(layer), layer.is_labels(), path);
  if (!is_for_labels(path)) return write_nifti(layer_voxels(layer), path, stop);
  if (!layer.is_labels()) throw FileError(path, "only labels can be written in this format");
  if (has_ending(path, ".csv")) return write_statistics(layer, intensities, path);
  if (has_ending(path, ".dcm")) return write_segmentation(layer, intensities, path, stop);
  if (has_ending(path, ".stl")) return write_stl(layer_voxels(layer), path, stop);
  write_polygons({layer}, intensities, path, stop);
}

void protect_inputs(const Path& output, const std::vector<Path>& inputs) {
  std::error_code ignored;
  for (const Path& input : inputs) {
    if (std::filesystem::equivalent(output, input, ignored)) {
      throw FileError(output, "this is an input, and will not be overwritten; choose another place for the output");
    }
  }
}

std::vector<std::string> save_outcome(const Task& task, const Request& request, const Outcome& outcome,
                                      const Path& folder, const std::stop_token& stop, const OpenOptions& opening) {
  const Image input = request.inputs.at(0).image.frame(0);
  std::vector<std::pair<Path, std::function<void(const Path&)>>> files;
  const auto add = [&](const std::string& name, const Layer& layer) {
    files.emplace_back(folder / name, [&, layer](const Path& path) { save_layer(layer, input, path, stop); });
  };
  for (const Layer& layer : outcome.result.layers) {
    const std::vector<Layer> levels = levels_of(layer);
    if (layer.band_sums)
      files.emplace_back(folder / "segments.gpkg",
                         [&, levels](const Path& path) { write_polygons(levels, input, path, stop); });
    for (std::size_t i = 0; i < levels.size(); ++i) {
      const std::string number = i == 0 ? "" : text("_{}", i + 1);
      if (!layer.key.empty())
        add(layer.key + number +
                (Path(layer.key).has_extension() ? ""
                 : input.metadata().raster       ? ".tif"
                                                 : ".nii.gz"),
            levels[i]);
      if (layer.key == "labels") add("statistics" + number + ".csv", levels[i]);
    }
  }
  for (const Curve& curve : outcome.result.curves)
    files.emplace_back(folder / (curve.key + ".csv"), [&](const Path& path) { write_curve(curve, path); });
  files.emplace_back(folder / "preview.png",
                     [&](const Path& path) { write_png(preview_of(input, outcome.result), path); });
  std::vector<Path> inputs;
  for (const NamedImage& one : request.inputs) inputs.emplace_back(one.name);
  for (const auto& argument : request.arguments.values()) {
    if (const auto* layer = std::get_if<NamedImage>(&argument.second)) inputs.emplace_back(layer->name);
  }
  for (const auto& file : files) protect_inputs(file.first, inputs);

  // A report says that the files beside it are whole and of one run, so an earlier one goes first.
  about_file(folder, [&] {
    std::filesystem::create_directories(folder);
    std::filesystem::remove(folder / "report.json");
  });
  const auto write = [&](std::int64_t i, std::int64_t) { files[i].second(files[i].first); };
  parallel_for(std::ssize(files), 1, write, stop);
  write_file(folder / "report.json", {task_report(task, request, outcome, opening), "\n"});
  std::vector<std::string> names{"report.json"};
  for (const auto& file : files) names.push_back(file.first.filename());
  return names;
}

}  // namespace tessera::io
