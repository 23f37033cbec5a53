#include "io/export/save.hpp"

#include "core/cpu/parallel.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/atomic_file.hpp"
#include "io/export/png.hpp"
#include "io/export/report.hpp"
#include "io/export/statistics.hpp"
#include "io/nifti/nifti.hpp"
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

}  // namespace

void check_ending(const Path& path) {
  for (const char* ending : {".nii", ".nii.gz", ".raw", ".png", ".csv"}) {
    if (has_ending(path, ending)) return;
  }
  throw UsageError(path.string() + ": the name must end in .nii, .nii.gz, .raw, .png or .csv");
}

void save_layer(const Layer& layer, const Image& intensities, const Path& path, const std::stop_token& stop) {
  check_ending(path);
  if (has_ending(path, ".png")) return write_png(picture_of(layer), path);
  if (has_ending(path, ".raw")) return write_raw(layer_voxels(layer), path);
  if (!has_ending(path, ".csv")) return write_nifti(layer_voxels(layer), path, stop);
  if (!layer.is_labels()) throw FileError(path, "only labels can be written as a table");
  write_statistics(layer, intensities, path);
}

void protect_inputs(const Path& output, const std::vector<Path>& inputs) {
  std::error_code ignored;
  for (const Path& input : inputs) {
    if (std::filesystem::equivalent(output, input, ignored)) {
      throw FileError(output, "this is an input, and will not be overwritten; choose another place for the output");
    }
  }
}

void save_outcome(const Task& task, const Request& request, const Outcome& outcome, const Path& folder,
                  const std::stop_token& stop) {
  const Image input = request.inputs.at(0).image.frame(0);
  std::vector<std::pair<Path, const Layer*>> files;
  for (const Layer& layer : outcome.result.layers) {
    files.emplace_back(folder / (layer.key + ".nii.gz"), &layer);
    if (layer.key == "labels") files.emplace_back(folder / "statistics.csv", &layer);
  }
  files.emplace_back(folder / "preview.png", nullptr);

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
  const auto write = [&](std::int64_t i, std::int64_t) {
    const auto& [path, layer] = files[i];
    layer ? save_layer(*layer, input, path, stop) : write_png(preview_of(input, outcome.result), path);
  };
  parallel_for(std::ssize(files), 1, write, stop);
  write_file(folder / "report.json", {task_report(task, request, outcome), "\n"});
}

}  // namespace tessera::io
