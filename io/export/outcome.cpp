#include "io/export/outcome.hpp"

#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/resample.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/atomic_file.hpp"
#include "io/export/png.hpp"
#include "io/export/save.hpp"
#include "io/raster/raster.hpp"

namespace tessera::io {
namespace {

struct File {
  std::string name;
  std::function<void(const Path&)> write;
};

/// The image that labels are measured on. A task on labels may be given one; otherwise there are no values.
Image measured_for(const Task& task, const Request& request) {
  Image input = request.inputs.at(0).image().frame(0);
  if (!task.works_on_labels()) return input;
  const Parameter* values = task.values_parameter();
  if (!values || !request.arguments.has(values->name)) {
    input.set_validity(Image::zeros(SampleType::uint8, input.size()));
    return input;
  }
  return values_on(input, request.arguments.get<NamedData>(values->name).image().frame(0));
}

/// The input alone and under the results. One without a picture of its own has the topmost result in its place.
Picture preview_of(const Task& task, const Data& input, const TaskResult& result) {
  const std::vector<Layer> results = result_layers(task, result, std::nullopt);
  const auto* image = std::get_if<Image>(&input);
  const Layer base = image ? intensity_layer({}, image->frame(0)) : results.back();
  std::vector<const Layer*> layers{&base};
  for (const Layer& layer : results) {
    if (image || &layer != &results.back()) layers.push_back(&layer);
  }
  sort_for_drawing(layers);
  return render_overview(layers);
}

std::string ending_for(const Output& output, const Image& input) {
  if (!output.ending.empty()) return output.ending;
  if (output.kind == Kind::table) return ".csv";
  return input.metadata().raster ? ".tif" : ".nii.gz";
}

/// Regions in nested levels make a file and a table for each level, numbered from the second, and one file of polygons.
void add_files(std::vector<File>& files, const Output& output, const Product& product, const Image& input,
               const Image& measured, const std::stop_token& stop) {
  std::vector<Data> levels;
  if (const auto* regions = std::get_if<Regions>(&product.data)) {
    for (const Regions& level : levels_of(*regions)) levels.emplace_back(flattened(level));
  } else {
    levels.push_back(product.data);
  }
  if (!output.polygons.empty()) {
    std::vector<Labels> layers;
    for (const Data& level : levels) layers.push_back(std::get<Labels>(level));
    files.push_back({output.polygons + ".gpkg", [=](const Path& path) { write_polygons(layers, input, path, stop); }});
  }
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const std::string number = i == 0 ? "" : text("_{}", i + 1);
    const auto write = [=, named = NamedData(output.title, levels[i])](const Path& path) {
      save(named, {measured, input, output.role != Role::objects}, path, stop);
    };
    files.push_back({(output.file.empty() ? product.name() : output.file) + number + ending_for(output, input), write});
    if (!output.table.empty()) files.push_back({output.table + number + ".csv", write});
  }
}

/// Failures name the file as the user will know it.
void stage(const File& file, const ResultsFolder& folder) {
  const Path staged = folder.staging() / file.name, final = folder.path() / file.name;
  try {
    // The user may have added layers of their own to it.
    if (has_ending(final, ".gpkg") && has_other_layers(final)) std::filesystem::copy_file(final, staged);
    file.write(staged);
  } catch (const FileError& error) {
    throw FileError(final, error.cause());
  }
}

std::vector<Path> files_read_for(const Request& request) {
  std::vector<Path> inputs;
  const auto add = [&](const NamedData& input) { std::ranges::copy(files_behind(input), std::back_inserter(inputs)); };
  std::ranges::for_each(request.inputs, add);
  for (const auto& argument : request.arguments.values()) std::ranges::for_each(data_in(argument.second), add);
  return inputs;
}

}  // namespace

std::vector<std::string> save_outcome(const Task& task, const Request& request, const Outcome& outcome,
                                      ResultsFolder& folder, const std::stop_token& stop, const InputFlags& flags) {
  const NamedData& input = request.inputs.at(0);
  const Image measured = measured_for(task, request);
  const Parameter* values = task.values_parameter();
  const Data backdrop = values && request.arguments.has(values->name) ? measured : input.data;
  std::vector<File> files;
  for (const Product& product : outcome.result.products) {
    const Output& output = task.output(product.output);
    if (output.saved) add_files(files, output, product, input.image().frame(0), measured, stop);
  }
  files.push_back(
      {"preview.png", [&](const Path& path) { write_png(preview_of(task, backdrop, outcome.result), path); }});
  const std::vector<Path> inputs = files_read_for(request);
  for (const File& file : files) protect_inputs(folder.path() / file.name, inputs);

  const auto write = [&](std::int64_t i, std::int64_t) { stage(files[i], folder); };
  parallel_for(std::ssize(files), 1, write, stop);
  const std::string report = task_report(task, request, outcome, flags, folder.staged());
  stage({"report.json", [&](const Path& path) { write_file(path, {report, "\n"}); }}, folder);
  std::vector<std::string> names = folder.staged();
  folder.commit(inputs);
  return names;
}

}  // namespace tessera::io
