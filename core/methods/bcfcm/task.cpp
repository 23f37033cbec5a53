#include "core/methods/bcfcm/task.hpp"

#include <array>

#include "core/base/text.hpp"
#include "core/image/modality.hpp"
#include "core/image/resample.hpp"
#include "core/image/stack.hpp"

namespace tessera::bcfcm {
namespace {

std::vector<Parameter> main_parameters() {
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
      mask_parameter(
          "Mask",
          "Labels that mark the voxels to classify, such as a brain mask. Without them the foreground is found "
          "automatically, which in a head scan is the whole head.",
          false),
      {.name = "with",
       .title = "Other contrasts",
       .help = "Aligned scans to classify together with this one, such as a T2 or a FLAIR. Each gets its own field.",
       .type = several,
       .kind = Kind::image},
      {.name = "neighbour-weight",
       .title = "Neighbour weight",
       .help = "How much a voxel's neighbours count against the voxel itself. Raise it towards 0.85 for noisy scans.",
       .default_value = defaults.neighbour_weight,
       .maximum = 10}};
}

std::vector<Parameter> advanced_parameters() {
  const Params defaults;
  using enum ParameterType;
  return {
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
       .help = "The penalty on the smooth field's slope and curvature. At 1000 and above there is hardly a field.",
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

std::vector<Parameter> parameters() {
  std::vector<Parameter> all = main_parameters();
  std::ranges::copy(advanced_parameters(), std::back_inserter(all));
  return all;
}

Params read_params(const Arguments& arguments, const Image& image) {
  const auto choice = [&](const char* name) { return arguments.get<std::string>(name); };
  const auto mask = arguments.find<NamedData>("mask");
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
          .mask = mask ? on_grid_of(image, mask->image()) : Image(),
          .memberships = arguments.get<bool>("memberships")};
}

int membership_count(const Request& request) {
  return request.arguments.get<bool>("memberships") ? request.arguments.get<int>("classes") : 0;
}

TaskResult describe(Result result) {
  TaskResult out;
  Labels classes{std::move(result.labels)};
  for (Label label = 1; label <= result.centres.size(); ++label) classes.styles[label] = style_of({}, label, "Class");
  out.products = {{"labels", classes}, {"corrected", result.corrected}, {"bias", result.bias}};
  for (int number = 1; const Image& membership : result.memberships)
    out.products.push_back({"membership", membership, number++});

  constexpr std::array masks{"the given mask", "every voxel", "the nonzero voxels", "the whole head or body"};
  const std::string mask = masks.at(static_cast<int>(result.mask));
  out.summary = text("{} classes over {}, {} {} iteration{}", result.centres.size(), mask,
                     result.converged ? "converged in" : "stopped at the limit of", result.iterations,
                     result.iterations == 1 ? "" : "s");
  out.figures = {{"centres", result.centres},
                 {"iterations", std::int64_t{result.iterations}},
                 {"converged", result.converged},
                 {"foreground", mask},
                 {"field_span", result.field_span}};
  out.warnings = result.warnings;
  if (const std::string doubt = qc_failure(result); !doubt.empty())
    out.warnings.push_back(text("Not reliable: {}.", doubt));
  if (result.mask == MaskKind::head || result.mask == MaskKind::nonzero) {
    const char* scope = result.mask == MaskKind::head ? "The automatic mask covers"
                                                      : "Unless the scan is skull-stripped, the automatic mask covers";
    out.warnings.push_back(text(
        "{} the whole head, not only the brain. For brain volumes, run the brain task or give a brain mask.", scope));
  }
  return out;
}

struct Engines {
  BackendFactory backend;
  Joiner joiner;
};

TaskResult run(const Request& request, Engines engines, Context& context) {
  Image image = request.inputs[0].image();
  for (const NamedData& other : data_in(request.arguments.values().at("with"))) image = stacked(image, other.image());
  const Params params = read_params(request.arguments, image);
  Result result = image.channels() > 1 ? segment_contrasts(image, params, context, engines.backend, engines.joiner)
                                       : segment(image, params, context, engines.backend);
  result.corrected.metadata().unit = image.metadata().value_unit();
  result.corrected.metadata().raster = image.metadata().raster;
  return describe(std::move(result));
}

}  // namespace

Task task(BackendFactory gpu_backend, Joiner gpu_joiner) {
  return {.name = "bcfcm",
          .title = "Bias correction and tissue classes",
          .help = "Bias field correction and tissue segmentation of an MRI, by bias-corrected fuzzy c-means.",
          .inputs = {{"input"}},
          .parameters = parameters(),
          .outputs = {{.name = "labels", .title = "Tissue classes", .kind = Kind::labels, .table = "statistics"},
                      {.name = "corrected", .title = "Bias corrected"},
                      {.name = "bias", .title = "Bias field", .role = Role::detail},
                      {.name = "membership",
                       .title = "Membership",
                       .role = Role::detail,
                       .count = Output::Count::several,
                       .expected = membership_count}},
          .metric = "Change in each iteration",
          .made_for = [](const Data& input) { return likely_modality(grid_of(input)) == "MR"; },
          .run = on_either_device(run, Engines{cpu_backend, cpu_joiner}, Engines{gpu_backend, gpu_joiner}),
          .one_thread_ms = for_each_voxel_ns(80),
          .listed_for =
              [](const Data& input) {
                return kind_of(input) == Kind::image && grid_of(input).geometry().space != Space::map;
              },
          .footprint = {12, 9}};
}

}  // namespace tessera::bcfcm
