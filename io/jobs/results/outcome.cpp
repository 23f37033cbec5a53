#include "io/jobs/results/outcome.hpp"

#include "core/cpu/parallel.hpp"
#include "core/document/frames.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/dates.hpp"
#include "core/image/resample.hpp"
#include "core/task/over_frames.hpp"
#include "core/view/slice_renderer.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/pictures/png.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/save.hpp"
#include "io/formats/tables/statistics.hpp"
#include "io/jobs/results/report.hpp"

namespace tessera::io {
namespace {

using Writing = std::function<void()>;

const Image* seasons_in(const FinishedJob& finished) {
  return finished.outcome.result.seasons.empty() ? nullptr : &finished.outcome.result.seasons;
}

/// What it takes to write the chosen files of a task, as pieces of work that can be done at the same time.
class TaskFiles {
 public:
  TaskFiles(const FinishedJob& finished, ResultsFolder& folder, const std::stop_token& stop)
      : finished_(finished),
        folder_(folder),
        stop_(stop),
        input_(seasons_in(finished) ? *seasons_in(finished) : finished.request.inputs.at(0).image()),
        measured_(seasons_in(finished) ? input_ : measured_for(*finished.task, finished.request)) {
    for (const Product& product : finished.outcome.result.products) {
      const Output& output = finished.task->output(product.output);
      // Features are of one frame.
      if (output.saved && (output.ending != ".gpkg" || frames_in(product.data) == 1)) add(output, product);
    }
    for (std::size_t input = 0; input < finished.outcome.result.visits.size(); ++input) add_visit(input);
    if (finished.in_strips || !finished.only.has(preview_name)) return;
    writings_.emplace_back([&finished, to = folder.file(preview_name)] {
      write_png(preview_of(*finished.task, finished.request, finished.outcome.result), to);
    });
  }

  void write() const {
    parallel_each(std::ssize(writings_), 1, [&](std::int64_t i) { writings_[i](); }, stop_);
  }

 private:
  /// Regions in nested levels make a file and a table for each level, numbered from the second, and one file of
  /// polygons.
  void add(const Output& output, const Product& product) {
    const auto* regions = std::get_if<Regions>(&product.data);
    const std::vector<Regions> cuts = regions ? levels_of(*regions) : std::vector<Regions>();
    const bool with_polygons = has_polygons(output, input_) && finished_.only.has(output.polygons + ".gpkg");
    std::vector<Labels> layers;
    std::map<std::size_t, std::string> sheets;
    for (std::size_t level = 0; level < std::max<std::size_t>(cuts.size(), 1); ++level) {
      std::vector<std::string> names{product_file(output, product.number, level, input_)};
      if (!output.table.empty())
        names.push_back(level_file(output.table, std::max<std::size_t>(level + 1, product.number) - 1, ".csv"));
      std::erase_if(names, [&](const std::string& name) { return !finished_.only.has(name); });
      if (names.empty() && !with_polygons) continue;
      const NamedData named(output.title, regions ? flattened(cuts[level]) : product.data);
      if (with_polygons) layers.push_back(std::get<Labels>(named.data));
      for (const std::string& name : names) {
        if (with_polygons && has_extension(name, ".csv") && is_written_as_sheet(layers.back(), measured_)) {
          sheets[level] = name;
        } else {
          add_file(named, name, output.role != Role::objects);
        }
      }
    }
    if (with_polygons) add_polygons(output, std::move(layers), std::move(sheets));
  }

  void add_visit(std::size_t input) {
    const std::string name = visit_report_file(*finished_.task, finished_.request, input);
    const Image& scan = finished_.request.inputs[input].image();
    Findings findings;
    for (const Measurement& one : finished_.outcome.result.visits[input].calipers)
      findings.readings.push_back({one, one.name, {}, quantities_of(one, scan)});
    if (name.empty() || !finished_.only.has(name) || findings.readings.empty()) return;
    writings_.emplace_back(
        [=, this] { write_findings(DicomForm::report, findings, "Lesions", scan, folder_.file(name), stop_); });
  }

  void add_file(const NamedData& named, const std::string& name, bool brief) {
    writings_.emplace_back([=, this] { save(named, {measured_, input_, brief, {}, true}, folder_.file(name), stop_); });
  }

  /// `sheets` are the tables that have the polygons' own columns, by level. They are measured once for both.
  void add_polygons(const Output& output, std::vector<Labels> layers, std::map<std::size_t, std::string> sheets) {
    const SheetUser write_table = [this, names = std::move(sheets)](std::size_t level, const LabelSheet& sheet) {
      if (names.contains(level))
        write_stream(folder_.file(names.at(level)), [&](std::ostream& file) { write_sheet(sheet, true, file); });
    };
    // They take longest, so they begin first.
    writings_.emplace(writings_.begin(), [this, &output, write_table, all = std::move(layers)] {
      write_polygons(all, input_, folder_.file(output.polygons + ".gpkg"), stop_, output.polygons, {output.classes},
                     write_table);
    });
  }

  const FinishedJob& finished_;
  ResultsFolder& folder_;
  const std::stop_token& stop_;
  Image input_, measured_;
  std::vector<Writing> writings_;
};

/// It has written its own file already.
void write_preview_of_conversion(const FinishedJob& finished, ResultsFolder& folder) {
  if (finished.outcome.result.products.empty()) return;
  Context quiet;
  write_png(picture_of(finished.outcome.result.products[0].data, finished.reference, quiet), folder.file(preview_name));
}

}  // namespace

Picture preview_of(const Task& task, const Data& input, const TaskResult& result) {
  if (Context quiet; task.works_on_labels() && task.inputs[0].classes)
    return picture_of(converted(input, Kind::labels), {}, quiet);
  const auto* image = std::get_if<Image>(&input);
  TaskResult shown;
  std::ranges::copy_if(result.products, std::back_inserter(shown.products), [&](const Product& product) {
    const Kind kind = kind_of(product.data);
    return (kind != Kind::image && kind != Kind::labels) || !is_hidden(task.output(product.output).role);
  });
  std::vector<Layer> results = result_layers(task, shown, std::nullopt);
  if (image && result.frame_to_show > 0) go_to_frame(results, 0, image->frames(), result.frame_to_show);
  // An input without a picture of its own has the topmost result in its place.
  const int shown_frame = image && is_dated_series(*image) && !results.empty() && results[0].image.frames() == 1
                              ? clearest_frame(*image)
                              : result.frame_to_show;
  const Layer base = image ? intensity_layer({}, frame_for(*image, shown_frame)) : results.back();
  std::vector<const Layer*> layers{&base};
  for (const Layer& layer : results) {
    if (image || &layer != &results.back()) layers.push_back(&layer);
  }
  sort_for_drawing(layers);
  const auto has_own_row = [&](const Layer& layer) {
    return std::ranges::any_of(
        task.outputs, [&](const Output& output) { return output.own_row && output.name == layer.origin.product; });
  };
  const auto found = std::ranges::find_if(results, has_own_row);
  if (found == results.end()) return render_overview(layers);
  Layer detail = *found;
  detail.display.visible = true;
  return render_overview(layers, &detail);
}

Image measured_for(const Task& task, const Request& request) {
  Image input = request.inputs.at(0).image();
  if (!task.works_on_labels()) return input;
  const Parameter* values = task.values_parameter();
  if (!values || !request.arguments.has(values->name)) {
    input.set_validity(Image::zeros(SampleType::uint8, input.size()));
    return input;
  }
  return values_on(input, request.arguments.get<NamedData>(values->name).image());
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
  const Layer top{
      {}, labels.image.frame(0), Labelling{labels.styles}, {.opacity = 0.45, .outline = kind == Kind::regions}};
  const Layer base = intensity_layer({}, (under.empty() ? labels.image : under).frame(0));
  return render_overview({&base, &top});
}

void stage_outcome(const FinishedJob& finished, ResultsFolder& folder, const std::stop_token& stop) {
  folder.spare(files_read_for(finished));
  finished.task->is_conversion() ? write_preview_of_conversion(finished, folder)
                                 : TaskFiles(finished, folder, stop).write();
  folder.stage_report(report_of(finished, folder.staged()));
}

std::vector<std::string> save_outcome(const FinishedJob& finished, ResultsFolder& folder, const std::stop_token& stop) {
  stage_outcome(finished, folder, stop);
  std::vector<std::string> names = folder.staged();
  folder.commit();
  return names;
}

}  // namespace tessera::io
