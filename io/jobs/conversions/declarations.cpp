#include "io/jobs/conversions/conversions.hpp"

namespace tessera::io {
namespace {

std::vector<Parameter> map_parameters() {
  using enum ParameterType;
  return {{.name = "min-area",
           .title = "Smallest patch",
           .help = "For maps: smaller patches join their largest neighbour (a sieve); in pixels if it is no map.",
           .default_value = 0.0,
           .unit = "ha"},
          {.name = "simplify",
           .title = "Simplify by",
           .help = "For polygons: let outlines move about this far to have fewer points.",
           .default_value = 0.0,
           .unit = "m"},
          {"smooth", "Smooth", "For polygons: round off the steps of the pixels.", flag, false},
          {"dissolve", "Dissolve", "A polygon for each patch of a class, as a GeoTIFF with named classes gets anyway.",
           flag, false}};
}

Task declare_convert() {
  using enum ParameterType;
  Task task{
      .name = "convert",
      .title = "Convert",
      .help = "Writes an image or labels in another format.",
      .inputs = {{"input", {Kind::image, Kind::labels, Kind::regions, Kind::transform, Kind::table, Kind::text}}},
      .parameters = {{.name = "reference",
                      .title = "Reference",
                      .help = "The image that labels belong to, or the series that DICOM is derived from.",
                      .type = data,
                      .kind = Kind::image},
                     {.name = "as",
                      .title = "Form",
                      .help = "For .dcm: a segmentation (the default), a structure set, or a report of volumes (TID "
                              "1500). For .csv: each label's curve through the reference's frames.",
                      .type = choice,
                      .choices = {"seg", "rtstruct", "report", "curves"}},
                     {"algorithm", "Algorithm",
                      "For .dcm: what made the labels, or manual. Unless given, as their file or its report.json says.",
                      string},
                     {"straighten", "Straighten", "Resample a tilted or oblique scan along the patient's axes.", flag,
                      false}},
      .outputs = {},
      // Labels are held as they were read, and again on the reference's grid.
      .footprint = {.on_cpu = 1}};
  std::ranges::move(map_parameters(), std::back_inserter(task.parameters));
  return task;
}

Task declare_apply() {
  using enum ParameterType;
  return {.name = "apply",
          .title = "Apply a registration",
          .help = "Brings an image, labels or a table of points with the columns x, y and z across a registration.",
          .inputs = {{"input"}},
          .parameters =
              {{.name = "transform",
                .title = "Transforms",
                .help = "A folder of register's or motion's results, ITK's .tfm, .mat or .h5, or a displacement field; "
                        "several from the reference towards the input, as ANTs lists them. It is required.",
                .type = several,
                .kind = Kind::transform},
               {.name = "like",
                .title = "Reference",
                .help = "The image whose grid the output gets. Unless given, it is the transform's.",
                .type = data,
                .kind = Kind::image},
               {"backward", "Backward", "Go from the fixed image to the moving one.", flag, false},
               {.name = "interpolation",
                .title = "Interpolation",
                .help = "Unless given, nearest for labels and otherwise linear.",
                .type = choice,
                .choices = {"nearest", "linear", "cubic"}}},
          .outputs = {}};
}

}  // namespace

const Task& convert_command() {
  static const Task task = declare_convert();
  return task;
}

const Task& apply_command() {
  static const Task task = declare_apply();
  return task;
}

const Task& command_named(const std::string& name, std::span<const Task> tasks) {
  if (name == convert_command().name) return convert_command();
  if (name == apply_command().name) return apply_command();
  const auto found = std::ranges::find(tasks, name, &Task::name);
  if (found == tasks.end()) throw UsageError("there is no task called " + name);
  return *found;
}

FinishedJob start_of(const Job& job) {
  return {.task = job.task, .request = {{{job.input().name, Image()}}, {}}, .read = files_named_by(job)};
}

}  // namespace tessera::io
