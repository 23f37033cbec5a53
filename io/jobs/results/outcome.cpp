#include "io/jobs/results/outcome.hpp"

#include "core/cpu/parallel.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/resample.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/formats/pictures/png.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/save.hpp"
#include "io/jobs/results/report.hpp"

namespace tessera::io {
namespace {

struct File {
  std::string name;
  std::function<void(const Destination&)> write;
};

/// Regions in nested levels make a file and a table for each level, numbered from the second, and one file of polygons.
void add_files(std::vector<File>& files, const Output& output, const Product& product, const Image& input,
               const Image& measured, const std::stop_token& stop) {
  std::vector<Data> levels;
  if (const auto* regions = std::get_if<Regions>(&product.data)) {
    for (const Regions& level : levels_of(*regions)) levels.emplace_back(flattened(level));
  } else {
    levels.push_back(product.data);
  }
  if (has_polygons(output, input)) {
    std::vector<Labels> layers;
    for (const Data& level : levels) layers.push_back(std::get<Labels>(level));
    files.push_back({output.polygons + ".gpkg", [=](const Destination& to) {
                       write_polygons(layers, input, to, stop, output.polygons, {output.classes});
                     }});
  }
  for (std::size_t i = 0; i < levels.size(); ++i) {
    const auto write = [=, named = NamedData(output.title, levels[i])](const Destination& to) {
      save(named, {measured, input, output.role != Role::objects, {}, true}, to, stop);
    };
    files.push_back({product_file(output, product.number, i, input), write});
    if (!output.table.empty()) files.push_back({level_file(output.table, i, ".csv"), write});
  }
}

std::vector<File> files_of_task(const FinishedJob& finished, const std::stop_token& stop) {
  const Task& task = *finished.task;
  const Image input = finished.request.inputs.at(0).image().frame(0);
  const Image measured = measured_for(task, finished.request);
  std::vector<File> files;
  for (const Product& product : finished.outcome.result.products) {
    const Output& output = task.output(product.output);
    if (output.saved) add_files(files, output, product, input, measured, stop);
  }
  const auto write_preview = [&](const Destination& to) {
    write_png(preview_of(task, finished.request, finished.outcome.result), to);
  };
  if (finished.streamed.empty()) files.push_back({preview_name, write_preview});
  return files;
}

/// It has written its own file already.
std::vector<File> files_of_conversion(const FinishedJob& finished) {
  if (finished.outcome.result.products.empty()) return {};
  const auto write_preview = [&](const Destination& to) {
    Context quiet;
    write_png(picture_of(finished.outcome.result.products[0].data, finished.reference, quiet), to);
  };
  return {{preview_name, write_preview}};
}

}  // namespace

Picture preview_of(const Task& task, const Data& input, const TaskResult& result) {
  const std::vector<Layer> results = result_layers(task, result, std::nullopt);
  const auto* image = std::get_if<Image>(&input);
  // An input without a picture of its own has the topmost result in its place.
  const Layer base = image ? intensity_layer({}, image->frame(0)) : results.back();
  std::vector<const Layer*> layers{&base};
  for (const Layer& layer : results) {
    if (image || &layer != &results.back()) layers.push_back(&layer);
  }
  sort_for_drawing(layers);
  return render_overview(layers);
}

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

Picture preview_of(const Task& task, const Request& request, const TaskResult& result) {
  const Parameter* values = task.values_parameter();
  const bool has_values = values && request.arguments.has(values->name);
  return preview_of(task, has_values ? measured_for(task, request) : request.inputs.at(0).data, result);
}

Picture picture_of(const Data& data, const Image& under, Context& context) {
  const Kind kind = kind_of(data);
  if (kind != Kind::labels && kind != Kind::regions && grid_of(data).metadata().segments.empty()) {
    const Layer alone = opened_layer({{}, data}, context);
    return render_overview({&alone});
  }
  const Labels labels = std::get<Labels>(converted(data, Kind::labels));
  const Layer top{{}, labels.image, Labelling{labels.styles}, {.opacity = 0.45, .outline = kind == Kind::regions}};
  const Layer base = intensity_layer({}, under.empty() ? labels.image : under.frame(0));
  return render_overview({&base, &top});
}

void stage_outcome(const FinishedJob& finished, ResultsFolder& folder, const std::stop_token& stop) {
  const std::vector<File> files =
      finished.task->is_conversion() ? files_of_conversion(finished) : files_of_task(finished, stop);
  folder.spare(files_read_for(finished));
  const auto write = [&](std::int64_t i) { files[i].write(folder.file(files[i].name)); };
  parallel_each(std::ssize(files), 1, write, stop);
  folder.stage_report(report_of(finished, folder.staged()));
}

std::vector<std::string> save_outcome(const FinishedJob& finished, ResultsFolder& folder, const std::stop_token& stop) {
  stage_outcome(finished, folder, stop);
  std::vector<std::string> names = folder.staged();
  folder.commit();
  return names;
}

}  // namespace tessera::io
