#include "io/export/outcome.hpp"

#include "core/cpu/parallel.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/resample.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/export/png.hpp"
#include "io/export/save.hpp"
#include "io/raster/raster.hpp"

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

void stage_outcome(const Task& task, const Request& request, const Outcome& outcome, ResultsFolder& folder,
                   const std::stop_token& stop, const InputFlags& flags) {
  const NamedData& input = request.inputs.at(0);
  const Image measured = measured_for(task, request);
  std::vector<File> files;
  for (const Product& product : outcome.result.products) {
    const Output& output = task.output(product.output);
    if (output.saved) add_files(files, output, product, input.image().frame(0), measured, stop);
  }
  const auto write_preview = [&](const Destination& to) { write_png(preview_of(task, request, outcome.result), to); };
  if (std::ranges::count(folder.staged(), preview_name) == 0) files.push_back({preview_name, write_preview});
  folder.spare(files_read_for(request));

  const auto write = [&](std::int64_t i, std::int64_t) { files[i].write(folder.file(files[i].name)); };
  parallel_for(std::ssize(files), 1, write, stop);
  folder.stage_report(task_report(task, request, outcome, flags, folder.staged()));
}

std::vector<std::string> save_outcome(const Task& task, const Request& request, const Outcome& outcome,
                                      ResultsFolder& folder, const std::stop_token& stop, const InputFlags& flags) {
  stage_outcome(task, request, outcome, folder, stop, flags);
  std::vector<std::string> names = folder.staged();
  folder.commit();
  return names;
}

}  // namespace tessera::io
