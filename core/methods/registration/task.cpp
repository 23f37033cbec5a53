#include "core/methods/registration/task.hpp"

#include <algorithm>
#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/chain.hpp"
#include "core/image/resample.hpp"
#include "core/labels/label_image.hpp"
#include "core/labels/layering.hpp"
#include "core/methods/registration/change.hpp"

namespace tessera::registration {
namespace {

std::vector<Parameter> main_parameters() {
  using enum ParameterType;
  return {{.name = "model",
           .title = "Model",
           .help = "The transform: deformable (fluid), a translation (shift), with a rotation (rigid), or also with "
                   "scaling and shear (affine).",
           .type = choice,
           .default_value = "fluid",
           .choices = {"fluid", "rigid", "affine", "shift"}},
          {.name = "force",
           .title = "Force",
           .help = "Mutual information works across modalities. The difference needs equal intensities, and local "
                   "correlation the same edges. With auto, the pair decides this and the smoothing.",
           .type = choice,
           .default_value = "auto",
           .choices = {"auto", "mi", "difference", "correlation"}},
          {.name = "labels",
           .title = "Carry labels",
           .help = "Labels of the moving image, to bring onto the fixed one.",
           .type = data,
           .input = 1},
          {.name = "inverse",
           .title = "Also the inverse",
           .help = "Also give the displacement from the moving image to the fixed one.",
           .type = flag,
           .default_value = false,
           .advanced = true},
          mask_parameter("Only inside", "Compare the images only inside these labels of the fixed image.", true)};
}

/// Where the registration starts, and how it goes on.
std::vector<Parameter> tuning_parameters() {
  using enum ParameterType;
  return {
      {.name = "start",
       .title = "Start from",
       .help = "A linear transform to start from, in place of the images' own positions.",
       .type = data,
       .advanced = true,
       .kind = Kind::transform},
      {.name = "init",
       .title = "First align",
       .help = "The linear transform to find before the deformable one. With auto it is rigid, or affine where that "
               "fits clearly better.",
       .type = choice,
       .default_value = "auto",
       .choices = {"auto", "none", "shift", "rigid", "affine"},
       .advanced = true},
      {.name = "ways",
       .title = "Ways",
       .help = "With both, or symmetric, each image is deformed onto the other and the maps are averaged, which "
               "measures change without bias.",
       .type = choice,
       .default_value = "auto",
       .choices = {"auto", "one", "both"},
       .advanced = true,
       .synonyms = {{"symmetric", "both"}}},
      {.name = "centre",
       .title = "Join the centres",
       .help = "Start with the centres of mass together, for images whose positions are unrelated.",
       .type = flag,
       .default_value = false,
       .advanced = true},
      {.name = "smoothing",
       .title = "Smoothing",
       .help = "The blur of force and velocity. Unless given it follows the images' size and the force.",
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

std::vector<Parameter> parameters() {
  std::vector<Parameter> all = main_parameters();
  std::ranges::copy(tuning_parameters(), std::back_inserter(all));
  return all;
}

std::vector<Output> outputs() {
  constexpr auto optional = Output::Count::optional;
  return {{.name = "warped", .title = "Aligned", .role = Role::aligned},
          {.name = "jacobian", .title = "Jacobian", .role = Role::ratio},
          {.name = "displacement", .title = "Deformed grid", .kind = Kind::transform, .role = Role::detail},
          {.name = "linear", .title = "Linear part", .kind = Kind::transform, .role = Role::detail, .ending = ".tfm"},
          {.name = "inverse_displacement",
           .title = "Inverse",
           .kind = Kind::transform,
           .role = Role::detail,
           .count = optional,
           .expected = one_with("inverse")},
          {.name = "warped_labels",
           .title = "Warped labels",
           .kind = Kind::labels,
           .count = optional,
           .expected = one_with("labels")},
          {.name = "volume_change",
           .title = "Volume change",
           .kind = Kind::table,
           .count = optional,
           .expected = one_with("labels")}};
}

/// In the order of the enumerations.
constexpr std::array force_names{"mi", "difference", "correlation", "auto"};
constexpr std::array start_names{"none", "rigid", "affine", "shift", "auto"};

template <class Choice>
Choice named(const std::string& name, std::span<const char* const> names) {
  return static_cast<Choice>(std::ranges::find(names, name) - names.begin());
}

Affine start_from(const NamedData& given, std::vector<std::string>& warnings) {
  const auto& transform = std::get<Transform>(given.data);
  if (transform.displacement.empty()) return transform.linear;
  if (transform.linear == Affine()) throw Error(text("{} has no linear part to start from", given.name));
  warnings.push_back(text("Only the linear part of {} was started from.", given.name));
  return transform.linear;
}

Params params_of(const Image& fixed, const Arguments& arguments, std::vector<std::string>& warnings) {
  Params params{.force = named<Force>(arguments.get<std::string>("force"), force_names),
                .start = named<Start>(arguments.get<std::string>("init"), start_names),
                .centre = arguments.get<bool>("centre"),
                .smoothing = arguments.find<double>("smoothing"),
                .levels = arguments.find<int>("levels"),
                .bins = arguments.find<int>("bins"),
                .steps = arguments.find<int>("steps")};
  if (const auto mask = arguments.find<NamedData>("mask")) params.mask = on_grid_of(fixed, mask->image());
  if (const auto start = arguments.find<NamedData>("start")) params.initial = start_from(*start, warnings);
  if (const auto& ways = arguments.get<std::string>("ways"); ways != "auto") params.symmetric = ways == "both";
  if (const auto& model = arguments.get<std::string>("model"); model != "fluid") {
    params.start = named<Start>(model, start_names);
    params.steps = 0;
  }
  return params;
}

Arguments arguments_of(const Params& used) {
  return {{"force", force_names.at(static_cast<int>(used.force))},
          {"init", start_names.at(static_cast<int>(used.start))},
          {"ways", used.symmetric.value() ? "both" : "one"},
          {"smoothing", used.smoothing.value()},
          {"levels", used.levels.value()},
          {"steps", used.steps.value()},
          {"bins", used.bins.value()}};
}

std::vector<double> rows_of(const Affine& map) {
  std::vector<double> rows;
  for (int row = 0; row < 3; ++row)
    rows.insert(rows.end(), {map.axes[0][row], map.axes[1][row], map.axes[2][row], map.origin[row]});
  return rows;
}

std::string summary_of(const Result& result) {
  constexpr std::array forces{"mutual information", "the intensity difference", "local correlation"};
  const Params& used = result.used;
  const std::string change = text("Mutual information {:.3f} to {:.3f}", result.mi_before, result.mi_after);
  if (result.left_alone) return text("Left as it lay, at a mutual information of {:.3f}", result.mi_before);
  if (used.steps == 0) return text("{}; linear map: {}", change, start_names.at(static_cast<int>(used.start)));
  return text("{} in {} steps{}, by {}; smallest Jacobian {:.2f}", change, result.steps,
              used.symmetric.value() ? " both ways" : "", forces.at(static_cast<int>(used.force)),
              result.maps.jacobian_min);
}

void add_products(TaskResult& out, const Request& request, const Result& result) {
  const Image& moving = request.inputs[1].image();
  Maps maps = result.maps;
  if (moving.channels() > 1) maps.warped = displaced(moving, maps.displacement, Interpolation::linear);
  inherit_values(maps.warped, moving);
  maps.jacobian.metadata().window = {0, 2};
  const int components = maps.displacement.channels();
  const Transform forward{result.linear, maps.displacement, components == 2};
  out.products = {{"warped", maps.warped},
                  {"jacobian", maps.jacobian},
                  {"displacement", forward},
                  {"linear", Transform{.linear = forward.linear, .flat = forward.flat}}};
  if (request.arguments.get<bool>("inverse"))
    out.products.push_back({"inverse_displacement", inverse_on(forward, moving)});
  if (const auto given = request.arguments.find<NamedData>("labels")) {
    const auto& labels = std::get<Labels>(given->data);
    const auto carried = [&](const Image& one) { return displaced(one, maps.displacement, Interpolation::nearest); };
    const Labels warped{pulled_whole(labels.image, carried), labels.styles};
    out.products.push_back({"warped_labels", warped});
    out.products.push_back({"volume_change", volume_change(labels, warped.image, maps.jacobian,
                                                           request.inputs[0].image().metadata(), moving.metadata())});
  }
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Image& fixed = request.inputs[0].image();
  const Image& moving = request.inputs[1].image();
  TaskResult out;
  const Params params = params_of(fixed, request.arguments, out.warnings);
  const Result result = register_images(fixed, moving, params, context, backend);
  add_products(out, request, result);
  if (fixed.channels() > 1 || moving.channels() > 1)
    out.warnings.emplace_back("Only the first band of each image was compared.");
  if (!result.doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", result.doubt));
  out.figures = {{"mi_before", result.mi_before},
                 {"mi_after", result.mi_after},
                 {"jacobian_min", result.maps.jacobian_min},
                 {"steps", std::int64_t{result.steps}},
                 {"regriddings", std::int64_t{result.regriddings}},
                 {"linear", rows_of(result.linear)},
                 {"reliable", result.doubt.empty()},
                 {"reason", result.doubt}};
  out.summary = summary_of(result);
  if (const auto offset = ground_offset(result.maps.displacement)) {
    out.figures.push_back({"offset_m", std::vector{offset->x, offset->y}});
    out.summary += text("; the moving image lay {:.1f} m east and {:.1f} m north of its place", offset->x, offset->y);
  }
  out.chosen = arguments_of(result.used);
  return out;
}

double one_thread_ms(const Request& request) {
  const Extent size = request.inputs[0].image().size();
  const Arguments& arguments = request.arguments;
  const double flow_ms = (size.z > 1 ? 2e-3 : 6e-3) * static_cast<double>(size.count());
  if (arguments.get<std::string>("model") != "fluid" || arguments.find<int>("steps") == 0) return flow_ms / 4;
  const auto& ways = arguments.get<std::string>("ways");
  const bool twice = ways == "both" || (ways == "auto" && arguments.get<std::string>("force") == "auto");
  return twice ? 2 * flow_ms : flow_ms;
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const Image field = first.voxels("displacement");
  const Image other = second.voxels("displacement");
  const auto a = field.samples<float>();
  const auto b = other.samples<float>();
  const double voxel = field.geometry().finest_spacing(field.size());
  const double count = static_cast<double>(field.size().count());
  double sum = 0;
  double close = 0;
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
          .title = "Align two images (registration)",
          .help =
              "Aligns a moving image with a fixed one: rigid, affine or deformable (non-rigid) registration, also "
              "across modalities.",
          .inputs = {{"fixed"}, {"moving"}},
          .parameters = parameters(),
          .outputs = outputs(),
          .metric = "Gain in the match",
          .run = on_either_device(run, cpu_backend, gpu_backend),
          .compare = compare,
          .one_thread_ms = one_thread_ms,
          .topic = Topic::compare,
          .footprint = {56, 16}};
}

}  // namespace tessera::registration
