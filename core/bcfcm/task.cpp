#include "core/bcfcm/task.hpp"

#include <array>

#include "core/base/text.hpp"
#include "core/image/resample.hpp"

namespace tessera::bcfcm {
namespace {

std::vector<Parameter> parameters() {
  const Params defaults;
  using enum ParameterType;
  return {
      {.name = "classes",
       .title = "Classes",
       .help = "How many tissue classes to find. Three give fluid, grey matter and white matter in a T1 brain.",
       .type = integer,
       .default_value = defaults.classes,
       .minimum = 2,
       .maximum = max_classes},
      {.name = "mask",
       .title = "Mask",
       .help = "Labels that mark the voxels to classify, such as a brain mask. Without them the foreground is found "
               "automatically, which in a head scan is the whole head.",
       .type = label_layer},
      {.name = "neighbour-weight",
       .title = "Neighbour weight",
       .help = "How much a voxel's neighbours count against the voxel itself. Raise it towards 0.85 for noisy scans.",
       .default_value = defaults.neighbour_weight,
       .maximum = 10},
      {.name = "foreground",
       .title = "Foreground",
       .help = "Without a mask: leave the background out, or classify every voxel.",
       .type = choice,
       .default_value = "auto",
       .choices = {"auto", "all"},
       .advanced = true},
      {.name = "field",
       .title = "Bias field",
       .help = "A smooth polynomial, the paper's free value at each voxel (which soaks up the anatomy), or none.",
       .type = choice,
       .default_value = "smooth",
       .choices = {"smooth", "per-voxel", "none"},
       .advanced = true},
      {.name = "smoothness",
       .title = "Field smoothness",
       .help = "The penalty on the smooth field's curvature. At 1000 and above the field is nearly a plane.",
       .default_value = defaults.smoothness,
       .maximum = 100000,
       .advanced = true},
      {.name = "fuzziness",
       .title = "Fuzziness",
       .help = "How softly voxels are shared between classes. Near 1 each belongs to one class; 2 is the fastest.",
       .default_value = defaults.fuzziness,
       .minimum = 1.1,
       .maximum = 5,
       .advanced = true},
      {.name = "neighbourhood",
       .title = "Neighbourhood",
       .help = "The 6 face neighbours (4 in 2D), or the paper's full window of 26 (8 in 2D).",
       .type = choice,
       .default_value = "faces",
       .choices = {"faces", "full"},
       .advanced = true},
      {.name = "tolerance",
       .title = "Tolerance",
       .help = "Stop when the class centres and the field both change by less than this fraction.",
       .default_value = defaults.tolerance,
       .maximum = 1,
       .advanced = true},
      {.name = "iterations",
       .title = "Iteration limit",
       .help = "Stop after this many iterations at the latest.",
       .type = integer,
       .default_value = defaults.max_iterations,
       .minimum = 1,
       .maximum = 10000,
       .advanced = true},
      {.name = "memberships",
       .title = "Keep memberships",
       .help = "Also give, for each class, an image of how much each voxel belongs to it (0 to 1).",
       .type = flag,
       .default_value = defaults.memberships,
       .advanced = true},
  };
}

Params read_params(const Arguments& arguments, const Image& image) {
  const auto choice = [&](const char* name) { return arguments.get<std::string>(name); };
  const auto mask = arguments.find<NamedImage>("mask");
  return {.classes = arguments.get<int>("classes"),
          .fuzziness = arguments.get<double>("fuzziness"),
          .neighbour_weight = arguments.get<double>("neighbour-weight"),
          .neighbourhood = choice("neighbourhood") == "full" ? Neighbourhood::full : Neighbourhood::faces,
          .field = choice("field") == "smooth" ? Field::smooth
                   : choice("field") == "none" ? Field::none
                                               : Field::per_voxel,
          .smoothness = arguments.get<double>("smoothness"),
          .tolerance = arguments.get<double>("tolerance"),
          .max_iterations = arguments.get<int>("iterations"),
          .foreground = choice("foreground") == "all" ? Foreground::all : Foreground::automatic,
          .mask = mask ? on_grid_of(image, mask->image) : Image(),
          .memberships = arguments.get<bool>("memberships")};
}

TaskResult describe(Result result) {
  TaskResult out;
  Layer labels{.name = "Tissue classes",
               .key = "labels",
               .kind = LayerKind::labels,
               .image = std::move(result.labels),
               .display = {.opacity = 0.45}};
  for (Label label = 1; label <= result.centres.size(); ++label) {
    labels.styles[label] = style_of({}, label, "Class");
  }
  out.layers.push_back(std::move(labels));
  const auto add_image = [&](std::string name, std::string key, Image image, bool visible) {
    out.layers.push_back(
        {.name = std::move(name), .key = std::move(key), .image = std::move(image), .display = {.visible = visible}});
  };
  add_image("Corrected", "corrected", std::move(result.corrected), true);
  add_image("Bias field", "bias", std::move(result.bias), false);
  for (std::size_t i = 0; i < result.memberships.size(); ++i) {
    add_image(text("Membership {}", i + 1), text("membership_{}", i + 1), std::move(result.memberships[i]), false);
  }

  constexpr std::array masks{"the given mask", "every voxel", "the nonzero voxels", "the whole head or body"};
  const std::string mask = masks.at(static_cast<int>(result.mask));
  out.summary = text("{} classes over {}, {} {} iteration{}", result.centres.size(), mask,
                     result.converged ? "converged in" : "stopped at the limit of", result.iterations,
                     result.iterations == 1 ? "" : "s");
  out.figures = {{"centres", result.centres},
                 {"iterations", std::int64_t{result.iterations}},
                 {"converged", result.converged},
                 {"foreground", mask}};
  out.warnings = std::move(result.warnings);
  if (result.mask == MaskKind::head || result.mask == MaskKind::nonzero) {
    const char* scope = result.mask == MaskKind::head ? "The automatic mask covers"
                                                      : "Unless the scan is skull-stripped, the automatic mask covers";
    out.warnings.push_back(text("{} the whole head, not only the brain. Give a brain mask for tissue volumes.", scope));
  }
  return out;
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  return {.name = "bcfcm",
          .title = "Bias correction and tissue classes",
          .help =
              "Corrects an MRI's uneven brightness and sorts its voxels into classes, by bias-corrected fuzzy "
              "c-means.",
          .inputs = {"input"},
          .parameters = parameters(),
          .metric = "Change in each iteration",
          .run = [gpu_backend](const Request& request, Device device, Context& context) {
            const Image& image = request.inputs[0].image;
            return describe(segment(image, read_params(request.arguments, image), context,
                                    device == Device::gpu ? gpu_backend : cpu_backend));
          }};
}

}  // namespace tessera::bcfcm
