#include "core/methods/tidy/task.hpp"

#include <algorithm>
#include <utility>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/attribute_table.hpp"

namespace tessera::tidy {
namespace {

Parameter step(const char* name, const char* title, const char* help) {
  return {.name = name, .title = title, .help = help, .type = ParameterType::flag, .default_value = false};
}

Parameter operand(const char* name, const char* help) {
  return {.name = name, .title = "Labels", .help = help, .type = ParameterType::data};
}

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {
      {.name = "label",
       .title = "Labels",
       .help = "Change only these labels.",
       .type = numbers,
       .minimum = 1,
       .maximum = UINT32_MAX},
      {.name = "locked",
       .title = "Locked labels",
       .help = "No step changes these labels or takes voxels from them.",
       .type = numbers,
       .minimum = 1,
       .maximum = UINT32_MAX},
      {.name = "values",
       .title = "Image",
       .help = "The image that the labels lie on, to threshold and to measure.",
       .type = data,
       .kind = Kind::image},
      {.name = "threshold",
       .title = "Range",
       .help = "Give the label, or else a new one, the unlabelled voxels whose values lie in this range.",
       .type = intensities},
      operand("add", "Give the label, or else a new one, the voxels of these labels."),
      operand("subtract", "Take the voxels of these labels away."),
      operand("intersect", "Keep only the voxels of these labels."),
      {.name = "other-label",
       .title = "Only its label",
       .help = "Add, subtract or intersect only this one of the other labels.",
       .type = integer,
       .minimum = 1,
       .needs = {"add", "subtract", "intersect"}},
      step("interpolate", "Fill between slices", "Fill the empty slices between those that a label is drawn on."),
      step("fill-holes", "Fill holes", "Fill what cannot be reached from outside over faces."),
      step("fill-slices", "Fill in each slice",
           "Fill what is enclosed within a stored slice, as in a bone that is open at its ends."),
      {.name = "smooth",
       .title = "Width",
       .help = "Smooth by a Gaussian of this deviation. On a map lengths are in metres, and with no scale in pixels.",
       .unit = "mm",
       .maximum = 1000,
       .suggestion = 2.0},
      {.name = "margin",
       .title = "Margin",
       .help = "Dilate by this distance between the voxels' centres, or erode by it if it is negative.",
       .unit = "mm",
       .minimum = -10'000,
       .maximum = 10'000,
       .suggestion = 3.0},
      {.name = "min-size",
       .title = "Least size",
       .help = "Remove smaller islands, which are connected components. The unit is mL for a volume, mm² or m² in 2D, "
               "and voxels for an image without a scale.",
       .unit = "mL",
       .suggestion = 1.0},
      step("keep-largest", "Keep the largest", "Keep only each label's largest connected component."),
      step("split", "Split", "Give each connected component but the largest a new label."),
      box_parameter()};
}

std::vector<MenuCommand> commands() {
  return {
      {"Fill holes", "Fill what a label encloses.", {{"fill-holes", true}}},
      {"Fill holes in each slice",
       "Fill what a label encloses within a stored slice.",
       {{"fill-slices", true}},
       {},
       false,
       true},
      {"Fill between slices",
       "Fill the empty slices between those that are drawn.",
       {{"interpolate", true}},
       {},
       false,
       true},
      {"Smooth", "Round off steps and spikes. What is thinner than the width goes.", {}, {"smooth"}},
      {"Grow or shrink", "Dilate, or with a negative margin erode.", {}, {"margin"}},
      {"Remove small islands", "Remove the connected components that are smaller than this.", {}, {"min-size"}},
      {"Split islands into labels",
       "Give each separate part of at least this size a label, and remove the others.",
       {{"split", true}},
       {"min-size"}},
      {"Join with labels", "Give the voxels of other labels to the current one.", {}, {"add", "other-label"}, true},
      {"Subtract labels", "Take away the voxels of another layer's labels.", {}, {"subtract", "other-label"}},
      {"Intersect with labels", "Keep only the voxels of another layer's labels.", {}, {"intersect", "other-label"}},
      {"Threshold", "Give the unlabelled voxels in a range of values to the current label.", {}, {"threshold"}, true}};
}

std::optional<Runs> operand_on(const Image& grid, const Arguments& arguments, const std::string& name) {
  const auto given = arguments.find<NamedData>(name);
  if (!given) return {};
  Runs runs = runs_of(on_grid_of(grid, given->image()));
  const auto only = arguments.find<int>("other-label");
  if (only) std::erase_if(runs, [&](const LabelRun& run) { return std::cmp_not_equal(run.label, *only); });
  if (runs.empty())
    throw Error(
        text("{} has no voxel {}on the grid of the labels", given->name, only ? text("of label {} ", *only) : ""));
  return runs;
}

Runs thresholded(const Image& grid, const Arguments& arguments) {
  const auto range = arguments.find<Interval>("threshold");
  if (!range) return {};
  const auto values = arguments.find<NamedData>("values");
  if (!values) throw UsageError("a threshold needs the image that it applies to: give it as values");
  const Image image = values->image().frame(0);
  Runs runs = runs_of(voxels_in_range(image, *range), {}, image.size(), 1);
  if (!same_grid(grid, image)) {
    Image inside = Image::zeros(SampleType::uint8, image.size(), image.geometry());
    paint_runs(inside, runs);
    runs = runs_of(on_grid_of(grid, inside));
  }
  if (runs.empty())
    throw Error(text("no voxel of {} lies between {:g} and {:g}", values->name, range->low, range->high));
  return runs;
}

std::vector<Label> labels_listed(const Arguments& arguments, const char* parameter) {
  std::vector<Label> labels;
  for (const double number : arguments.find<std::vector<double>>(parameter).value_or(std::vector<double>())) {
    if (number != std::floor(number)) throw UsageError(text("a label is a whole number, not {:g}", number));
    labels.push_back(static_cast<Label>(number));
  }
  return labels;
}

std::vector<Label> labels_to_change(const Labels& labels, const Arguments& arguments) {
  std::vector<Label> only = labels_listed(arguments, "label");
  if (!arguments.has("threshold") && !arguments.has("add")) return only;
  if (only.size() > 1) throw UsageError("a threshold or added labels go into one label, not several");
  if (!only.empty()) return only;
  Label largest = labels.styles.empty() ? 0 : labels.styles.rbegin()->first;
  for (const LabelRun& run : runs_of(labels.image)) largest = std::max(largest, run.label);
  return {largest + 1};
}

void require_a_step(const Arguments& arguments) {
  for (const char* name : {"threshold", "add", "subtract", "intersect", "smooth", "margin", "min-size"}) {
    if (arguments.has(name)) return;
  }
  for (const char* name : {"interpolate", "fill-holes", "fill-slices", "keep-largest", "split"}) {
    if (arguments.get<bool>(name)) return;
  }
  throw UsageError("there is nothing to do: choose a step, and the labels that it needs");
}

Params params_for(const Labels& labels, const Arguments& arguments) {
  const Image& grid = labels.image;
  const auto roi = arguments.find<Rectangle>("roi");
  const auto measure = voxel_measure(grid);
  return {.only = labels_to_change(labels, arguments),
          .locked = labels_listed(arguments, "locked"),
          .box = roi ? std::optional(box_of(*roi, grid.size())) : std::nullopt,
          .claim = thresholded(grid, arguments),
          .add = operand_on(grid, arguments, "add").value_or(Runs()),
          .subtract = operand_on(grid, arguments, "subtract").value_or(Runs()),
          .intersect = operand_on(grid, arguments, "intersect"),
          .interpolate = arguments.get<bool>("interpolate"),
          .fill_holes = arguments.get<bool>("fill-holes"),
          .fill_slices = arguments.get<bool>("fill-slices"),
          .smooth = arguments.find<double>("smooth").value_or(0),
          .margin = arguments.find<double>("margin").value_or(0),
          // An island of just the size stays, whatever the rounding.
          .least_voxels = arguments.find<double>("min-size").value_or(0) / (measure ? measure->amount : 1) * (1 - 1e-6),
          .keep_largest = arguments.get<bool>("keep-largest"),
          .split = arguments.get<bool>("split")};
}

TaskResult run(const Request& request, Steps (*steps)(), Context& context) {
  require_a_step(request.arguments);
  const auto& labels = std::get<Labels>(request.inputs[0].data);
  TaskResult out;
  Labels result = tidied(labels, params_for(labels, request.arguments), steps(), context, out.warnings);
  forget_shapes(result.image);
  const std::int64_t changed = count_changes(labels.image, result.image);
  out.products = {{"labels", result}};
  out.figures = {{"changed_voxels", changed}};
  out.summary = text("{} voxel{} changed", count_text(changed), changed == 1 ? "" : "s");
  return out;
}

double one_thread_ms(const Request& request) {
  const bool whole_volumes = request.arguments.has("smooth") || request.arguments.has("margin");
  return for_each_voxel_ns(whole_volumes ? 6 : 1)(request);
}

}  // namespace

Task task(Steps (*gpu_steps)()) {
  return {
      .name = "tidy",
      .title = "Clean up",
      .help =
          "Cleans labels up by morphology and connected components. The steps are taken in the order in which they are "
          "listed here.",
      .inputs = {{"labels", {Kind::labels}}},
      .parameters = parameters(),
      .outputs =
          {{.name = "labels", .title = "Cleaned", .kind = Kind::labels, .role = Role::objects, .table = "statistics"}},
      .run = on_either_device(run, cpu_steps, gpu_steps),
      .one_thread_ms = one_thread_ms,
      .commands = commands(),
      .footprint = {1, 1}};
}

}  // namespace tessera::tidy
