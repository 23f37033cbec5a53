#include "core/watershed/task.hpp"

#include <set>

#include "core/base/text.hpp"

namespace tessera::watershed {
namespace {

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {
      {.name = "gradient",
       .title = "Gradient",
       .help = "What to flood: the strength of edges after a Gaussian blur, the range of values around each voxel, or "
               "the image itself.",
       .type = choice,
       .default_value = "gaussian",
       .choices = {"gaussian", "morphological", "none"}},
      {.name = "sigma",
       .title = "Blur",
       .help = "The Gaussian's standard deviation, in the image's units of length (mm for a scan). Unless given, it is "
               "the finest voxel spacing."},
      {.name = "regions",
       .title = "Regions",
       .help = "Merge the smallest basins until this many regions are left. With no way of merging chosen, every basin "
               "is a region.",
       .type = integer,
       .minimum = 1,
       .group = "cut",
       .suggestion = 300},
      {.name = "depth", .title = "Depth", .help = "Instead, merge basins that are this deep or less.", .group = "cut"},
      {.name = "seed",
       .title = "Flood from seeds",
       .help = "Instead, flood from these voxels. Each has a label of its own unless one is given.",
       .type = seeds,
       .group = "cut"},
      {.name = "lines",
       .title = "Watershed lines",
       .help = "Give the voxels on the crests between regions the label 0 in the output.",
       .type = flag,
       .default_value = false,
       .advanced = true},
      {.name = "multi-degree",
       .title = "Multi-degree",
       .help = "The paper's multi-degree immersion: flood in steps that follow the local contrast, which gives fewer "
               "basins.",
       .type = flag,
       .default_value = false,
       .advanced = true},
  };
}

std::vector<Marker> markers_of(const std::vector<Seed>& seeds, const Image& basins,
                               std::vector<std::string>& warnings) {
  std::set<Label> taken;
  for (const Seed& seed : seeds) taken.insert(seed.label.value_or(0));
  std::vector<Marker> markers;
  std::map<Label, Label> label_of_basin;
  Label next = 1;
  for (const Seed& seed : seeds) {
    while (!seed.label && !taken.insert(next).second) ++next;
    const Marker marker =
        markers.emplace_back(static_cast<Label>(basins.value(seed.at)), seed.label ? *seed.label : next);
    if (label_of_basin.emplace(marker.basin, marker.label).first->second != marker.label) {
      warnings.push_back(text("Seed {} shares its basin with an earlier seed, and was left out.", markers.size()));
    }
  }
  if (seeds.size() > 1 && taken.size() - taken.count(0) == 1) {
    warnings.emplace_back("All seeds have one label, so there is one region. Mark the surroundings with another.");
  }
  return markers;
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Image& image = request.inputs[0].image;
  const Arguments& arguments = request.arguments;
  const auto seeds = arguments.find<std::vector<Seed>>("seed").value_or(std::vector<Seed>());
  check_seeds(seeds, image);
  const auto& gradient = arguments.get<std::string>("gradient");
  const Params params{.gradient = gradient == "gaussian" ? Gradient::gaussian
                                  : gradient == "none"   ? Gradient::none
                                                         : Gradient::morphological,
                      .sigma = arguments.find<double>("sigma").value_or(image.geometry().finest_spacing(image.size())),
                      .multi_degree = arguments.get<bool>("multi-degree"),
                      .keep_relief = arguments.get<bool>("lines")};
  Result result = flood(image, params, context, backend);
  const auto hierarchy = std::make_shared<const Hierarchy>(std::move(result.hierarchy));

  TaskResult out;
  if (params.gradient == Gradient::gaussian) out.chosen.set("sigma", params.sigma);
  const Label wanted = arguments.has("regions") ? arguments.get<int>("regions") : hierarchy->basins;
  Cut cut = !seeds.empty()           ? cut_by_markers(*hierarchy, markers_of(seeds, result.basins, out.warnings))
            : arguments.has("depth") ? cut_by_depth(*hierarchy, arguments.get<double>("depth"))
                                     : cut_by_count(*hierarchy, wanted);
  std::int64_t regions = cut.regions;
  if (!seeds.empty()) {
    std::set<Label> labels;
    for (const Seed& seed : seeds) labels.insert(cut.region_of[static_cast<Label>(result.basins.value(seed.at))]);
    regions = std::ssize(labels);
  } else if (arguments.has("regions") && regions != wanted) {
    out.warnings.push_back(
        text("This image gives {} to {} regions, not {}.", hierarchy->fewest_regions(), hierarchy->basins, wanted));
  }
  out.figures = {{"regions", regions}, {"basins", std::int64_t{hierarchy->basins}}};
  out.summary =
      text("{} region{} from {} basins", count_text(regions), regions == 1 ? "" : "s", count_text(hierarchy->basins));
  out.layers.push_back({.name = "Regions",
                        .key = "labels",
                        .kind = LayerKind::regions,
                        .image = std::move(result.basins),
                        .display = {.opacity = 0.25},
                        .hierarchy = hierarchy,
                        .grouping = Grouping::of(std::make_shared<const Cut>(std::move(cut))),
                        .relief = std::move(result.relief)});
  return out;
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  return {.name = "watershed",
          .title = "Watershed",
          .help = "Divides an image along its edges into regions, which can then be merged by size or by hand.",
          .inputs = {"input"},
          .parameters = parameters(),
          .run = [gpu_backend](const Request& request, Device device, Context& context) {
            return run(request, device == Device::gpu ? gpu_backend : cpu_backend, context);
          }};
}

}  // namespace tessera::watershed
