#include "io/jobs/cases/derived_files.hpp"

#include "core/image/resample.hpp"
#include "core/labels/label_sums.hpp"
#include "core/labels/overlap.hpp"
#include "core/labels/runs.hpp"
#include "core/methods/classify/accuracy.hpp"
#include "io/formats/open.hpp"
#include "io/formats/report/report_record.hpp"
#include "io/formats/save.hpp"
#include "io/jobs/cases/results_case.hpp"
#include "io/jobs/results/result_names.hpp"

namespace tessera::io {
namespace {

Table areas_of_classes(const Labels& classes) {
  const Geometry& geometry = classes.image.geometry();
  const auto measure = voxel_measure(classes.image);
  LabelStyles legend = classes.styles;
  std::map<Label, double> areas;
  for (const LabelRun& run : runs_of(classes.image)) {
    if (!legend.contains(run.label)) legend[run.label] = classes.style(run.label);
    const Vec3 middle = geometry.to_world(centre_of(classes.image.size().voxel(run.first + run.count / 2)));
    areas[run.label] += run.count * (geometry.ground ? geometry.ground->at(middle).area
                                     : measure       ? measure->amount
                                                     : 1);
  }
  Table table = classify::Confusion().table(legend);
  classify::set_areas(table, areas, classes.image);
  return table;
}

}  // namespace

DerivedFiles::DerivedFiles(const Path& labels_file, std::span<const Task> tasks) : labels_file_(labels_file) {
  const auto task = std::ranges::find(tasks, origin_of(labels_file).task, &Task::name);
  if (task == tasks.end()) return;
  const Path folder = labels_file.parent_path();
  for (const Output& output : task->outputs) {
    const std::optional<std::string> level = level_in_name(labels_file.filename(), output);
    if (!level) continue;
    output_ = &output;
    if (output.classes) table_ = folder / "accuracy.csv";
    if (!output.table.empty()) table_ = folder / (output.table + *level + ".csv");
    if (!output.polygons.empty()) polygons_ = folder / (output.polygons + ".gpkg");
  }
  const Record written = record_in_report(folder);
  for (Path* path : {&table_, &polygons_}) {
    if (!written.contains(path->filename()) || !exists(*path)) path->clear();
  }
}

std::vector<Path> DerivedFiles::paths() const {
  std::vector<Path> all{table_, polygons_};
  std::erase(all, Path());
  return all;
}

DerivedFiles::Levels DerivedFiles::levels_around(const Labels& labels, Context& context) const {
  Levels levels;
  const std::string stem = output_->file.empty() ? output_->name : output_->file;
  const std::string ending = has_extension(labels_file_, ".gz") ? ".nii.gz" : ".tif";
  while (output_->kind == Kind::regions) {
    const Path file = labels_file_.parent_path() / level_file(stem, levels.all.size(), ending);
    if (!exists(file)) break;
    if (file == labels_file_) levels.own = levels.all.size();
    levels.all.push_back(file == labels_file_ ? labels
                                              : std::get<Labels>(converted(
                                                    open_data(file, context, {.as_labels = true}).data, Kind::labels)));
  }
  if (!levels.own) levels = {{labels}, 0};
  for (std::size_t level = 0; level < levels.all.size(); ++level) {
    Labels& one = levels.all[level];
    one.noun = output_->noun;
    if (level + 1 < levels.all.size())
      one.parents = majority_labels(one.image, on_grid_of(one.image, levels.all[level + 1].image));
  }
  return levels;
}

Data DerivedFiles::rows_of(const Levels& levels) const {
  const Labels& labels = levels.all.at(levels.own.value());
  return table_.filename() == "accuracy.csv" ? Data(areas_of_classes(labels)) : Data(labels);
}

Data DerivedFiles::for_table(const Labels& labels, Context& context) const {
  return output_ ? rows_of(levels_around(labels, context)) : labels;
}

void DerivedFiles::renew(const Labels& labels, const Image& scan, Context& context) const {
  if (paths().empty()) return;
  const Image values = values_on(labels.image, scan);
  const Levels levels = levels_around(labels, context);
  if (!table_.empty())
    save({output_->title, rows_of(levels)}, {values, values, output_->role != Role::objects}, table_, context.stop);
  if (!polygons_.empty() && labels.image.frames() == 1)
    write_polygons(levels.all, values, polygons_, context.stop, output_->polygons, {output_->classes});
}

}  // namespace tessera::io
