#include "core/fluid/task.hpp"

#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/labels/label_image.hpp"

namespace tessera::fluid {
namespace {

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {
      {.name = "force",
       .title = "Force",
       .help = "Mutual information works across modalities. The intensity difference needs images that look alike.",
       .type = choice,
       .default_value = "mi",
       .choices = {"mi", "difference"}},
      {.name = "init",
       .title = "First align",
       .help = "Before the flow, find a turn and shift (rigid), or also a stretch and shear (affine).",
       .type = choice,
       .default_value = "rigid",
       .choices = {"none", "rigid", "affine"}},
      {.name = "labels",
       .title = "Carry labels",
       .help = "Labels of the moving image, to bring onto the fixed one.",
       .type = label_layer,
       .input = 1},
      {.name = "mask",
       .title = "Only inside",
       .help = "Compare the images only inside these labels of the fixed image.",
       .type = label_layer,
       .advanced = true},
      {.name = "centre",
       .title = "Join the centres",
       .help = "Start with the centres of mass together, for images whose positions are unrelated.",
       .type = flag,
       .default_value = false,
       .advanced = true},
      {.name = "smoothing",
       .title = "Smoothing",
       .help = "The blur of force and velocity. Unless given it is a 44th of the image's side, and at most 4 mm.",
       .unit = "mm",
       .minimum = 1e-9,
       .advanced = true},
      {.name = "levels",
       .title = "Levels",
       .help = "Of the pyramid. Unless given, as many as the image's size allows.",
       .type = integer,
       .minimum = 1,
       .maximum = 6,
       .advanced = true},
      {.name = "steps",
       .title = "Steps",
       .help = "The most at the finest level; 0 leaves only the first alignment. Unless given, 32 in 3D and 64 in 2D.",
       .type = integer,
       .maximum = 10'000,
       .advanced = true},
      {.name = "bins",
       .title = "Bins",
       .help = "Of the joint histogram. Unless given they follow the image's size and content.",
       .type = integer,
       .minimum = 2,
       .maximum = most_bins,
       .advanced = true},
  };
}

Params params_of(const Image& fixed, const Arguments& arguments) {
  const auto& start = arguments.get<std::string>("init");
  const auto mask = arguments.find<NamedImage>("mask");
  return {.force = arguments.get<std::string>("force") == "mi" ? Force::mutual_information : Force::difference,
          .start = start == "none"    ? Start::none
                   : start == "rigid" ? Start::rigid
                                      : Start::affine,
          .centre = arguments.get<bool>("centre"),
          .smoothing = arguments.find<double>("smoothing"),
          .levels = arguments.find<int>("levels"),
          .bins = arguments.find<int>("bins"),
          .steps = arguments.find<int>("steps"),
          .mask = mask ? on_grid_of(fixed, mask->image) : Image()};
}

std::vector<double> rows_of(const Affine& map) {
  std::vector<double> rows;
  for (int row = 0; row < 3; ++row)
    rows.insert(rows.end(), {map.axes[0][row], map.axes[1][row], map.axes[2][row], map.origin[row]});
  return rows;
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Image &fixed = request.inputs[0].image, &moving = request.inputs[1].image;
  Result result = register_images(fixed, moving, params_of(fixed, request.arguments), context, backend);
  Maps& maps = result.maps;
  TaskResult out;
  if (fixed.channels() > 1 || moving.channels() > 1)
    out.warnings.emplace_back("Only the first band of each image was compared.");
  if (moving.channels() > 1) maps.warped = displaced(moving, maps.displacement, Interpolation::linear);
  if (maps.jacobian_min <= 0) out.warnings.emplace_back("The map folds in places; try more smoothing.");
  maps.warped.metadata().modality = moving.metadata().modality;
  maps.warped.metadata().window = moving.metadata().window;
  maps.jacobian.metadata().window = {0, 2};
  maps.displacement.metadata().displacement = true;
  out.layers = {{.name = "Warped", .key = "warped", .image = std::move(maps.warped), .display = {.opacity = 0.5}},
                {.name = "Jacobian",
                 .key = "jacobian",
                 .image = std::move(maps.jacobian),
                 .display = {.visible = false, .opacity = 0.6, .colour_map = ColourMap::diverging}},
                {.name = "Deformed grid",
                 .key = "displacement",
                 .image = maps.displacement,
                 .display = {.visible = false, .opacity = 0.7}}};
  if (const auto labels = request.arguments.find<NamedImage>("labels")) {
    out.layers.push_back({.name = "Warped labels",
                          .key = "warped_labels",
                          .kind = LayerKind::labels,
                          .image = displaced(as_labels(labels->image), maps.displacement, Interpolation::nearest),
                          .display = {.opacity = 0.45}});
  }
  out.figures = {{"mi_before", result.mi_before},
                 {"mi_after", result.mi_after},
                 {"jacobian_min", maps.jacobian_min},
                 {"steps", std::int64_t{result.steps}},
                 {"regriddings", std::int64_t{result.regriddings}},
                 {"linear", rows_of(result.linear)}};
  out.summary = text("Mutual information {:.3f} to {:.3f} in {} steps; smallest Jacobian {:.2f}", result.mi_before,
                     result.mi_after, result.steps, maps.jacobian_min);
  out.chosen = {{"smoothing", result.used.smoothing.value()},
                {"levels", result.used.levels.value()},
                {"steps", result.used.steps.value()},
                {"bins", result.used.bins.value()}};
  return out;
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const Image& field = first.layers[2].image;
  const auto a = field.samples<float>(), b = second.layers[2].image.samples<float>();
  const double voxel = field.geometry().finest_spacing(field.size()), count = static_cast<double>(field.size().count());
  double sum = 0, close = 0;
  for (std::size_t i = 0; i < a.size();) {
    Vec3 gap;
    for (int axis = 0; axis < field.channels(); ++axis, ++i) gap[axis] = (a[i] - b[i]) / voxel;
    sum += length(gap);
    close += length(gap) < 0.05 ? 1 : 0;
  }
  return {close / count, sum == 0 ? "fields identical" : text("fields differ by {:.2g} voxel", sum / count)};
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  return {.name = "register",
          .title = "Fluid registration",
          .help = "Lets a moving image flow onto a fixed one, across modalities and large deformations.",
          .inputs = {"fixed", "moving"},
          .parameters = parameters(),
          .metric = "Mutual information, level after level",
          .run =
              [gpu_backend](const Request& request, Device device, Context& context) {
                return run(request, device == Device::gpu ? gpu_backend : cpu_backend, context);
              },
          .compare = compare};
}

}  // namespace tessera::fluid
