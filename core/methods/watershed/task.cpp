#include "core/methods/watershed/task.hpp"

#include <algorithm>
#include <set>

#include "core/base/text.hpp"
#include "core/methods/strokes/drawing.hpp"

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
       .help = "The Gaussian's standard deviation, in the image's units of length (mm, if it has a scale). Unless "
               "given, it is "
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
       .help = "Instead, flood from these voxels as markers. Each has a label of its own unless one is given.",
       .type = seeds,
       .group = "cut"},
      {.name = "strokes",
       .title = "Flood from strokes",
       .help = "Instead, flood from the strokes in these labels. What their background takes becomes 0.",
       .type = data,
       .group = "cut",
       .tool = "Strokes"},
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
    while (!seed.label && taken.contains(next)) ++next;
    const Marker marker{static_cast<Label>(basins.value(seed.at)), seed.label ? *seed.label : next};
    taken.insert(marker.label);
    markers.push_back(marker);
    const Label first_in_basin = label_of_basin.emplace(marker.basin, marker.label).first->second;
    if (first_in_basin != marker.label) {
      warnings.push_back(text("Seed {} shares its basin with an earlier seed, and was left out.", markers.size()));
    }
  }
  if (seeds.size() > 1 && taken.size() - taken.count(0) == 1) {
    warnings.emplace_back("All seeds have one label, so there is one region. Mark the surroundings with another.");
  }
  return markers;
}

/// Each basin that strokes cross goes to the label that has most voxels in it.
Cut cut_by_strokes(const Hierarchy& hierarchy, const Image& basins, const strokes::Drawing& drawing) {
  const auto basin_of = basins.samples<Label>();
  std::map<std::pair<Label, Label>, int> votes;
  for (const auto& [label, runs] : drawing.shapes) {
    for (const LabelRun& run : runs) {
      for (const Label basin : basin_of.subspan(run.first, run.count)) ++votes[{basin, label}];
    }
  }
  std::vector<Marker> markers;
  for (const auto& vote : votes) markers.push_back({vote.first.first, vote.first.second});
  std::ranges::stable_sort(markers, std::greater(),
                           [&](Marker marker) { return votes.at({marker.basin, marker.label}); });
  Cut cut = cut_by_markers(hierarchy, markers);
  std::ranges::replace(cut.region_of, drawing.background, 0);
  cut.regions = std::ranges::max(cut.region_of);
  return cut;
}

Params params_for(const Image& image, const Arguments& arguments) {
  const auto& gradient = arguments.get<std::string>("gradient");
  return {.gradient = gradient == "gaussian" ? Gradient::gaussian
                      : gradient == "none"   ? Gradient::none
                                             : Gradient::morphological,
          .sigma = arguments.find<double>("sigma").value_or(image.geometry().finest_spacing(image.size())),
          .multi_degree = arguments.get<bool>("multi-degree"),
          .keep_relief = arguments.get<bool>("lines")};
}

void give(TaskResult& out, Result result, Cut cut) {
  const Regions regions{result.basins, std::make_shared<const Hierarchy>(std::move(result.hierarchy)),
                        std::make_shared<const Cut>(std::move(cut)), result.relief};
  out.products = {{"labels", regions}};
}

void state_counts(TaskResult& out, std::int64_t regions, std::int64_t basins) {
  out.figures = {{"regions", regions}, {"basins", basins}};
  out.summary = text("{} region{} from {} basin{}", count_text(regions), regions == 1 ? "" : "s", count_text(basins),
                     basins == 1 ? "" : "s");
}

TaskResult by_strokes(const Request& request, const Params& params, BackendFactory backend, Context& context) {
  const Image& image = request.inputs[0].image();
  const strokes::Drawing drawing =
      strokes::drawing_on(image, std::get<Labels>(request.arguments.get<NamedData>("strokes").data));
  Result result = flood(image, params, context, backend);
  Cut cut = cut_by_strokes(result.hierarchy, result.basins, drawing);
  TaskResult out;
  state_counts(out, std::ssize(drawing.shapes) - (drawing.background != 0 ? 1 : 0), result.hierarchy.basins);
  give(out, std::move(result), std::move(cut));
  return out;
}

TaskResult by_seeds(const Request& request, const Params& params, BackendFactory backend, Context& context) {
  const auto& seeds = request.arguments.get<std::vector<Seed>>("seed");
  Result result = flood(request.inputs[0].image(), params, context, backend);
  TaskResult out;
  Cut cut = cut_by_markers(result.hierarchy, markers_of(seeds, result.basins, out.warnings));
  std::set<Label> labels;
  for (const Seed& seed : seeds) labels.insert(cut.region_of[static_cast<Label>(result.basins.value(seed.at))]);
  state_counts(out, std::ssize(labels), result.hierarchy.basins);
  give(out, std::move(result), std::move(cut));
  return out;
}

/// By depth or by count.
TaskResult by_rule(const Request& request, const Params& params, BackendFactory backend, Context& context) {
  const Image& image = request.inputs[0].image();
  const auto wanted = request.arguments.find<int>("regions");
  CutRule rule{.depth = request.arguments.find<double>("depth")};
  if (wanted) rule.count = *wanted;
  TaskResult out;
  Division found;
  if (request.purpose.final_cut && !params.keep_relief) {
    found = divide(image, params, rule, context, backend);
    // With no tree, each region is its own basin.
    give(out, {found.regions, {found.count, {}}, {}}, uncut(found.count));
  } else {
    Result result = flood(image, params, context, backend);
    Cut cut = cut_by(result.hierarchy, rule);
    found = {{}, cut.regions, result.hierarchy.basins, result.hierarchy.fewest_regions()};
    give(out, std::move(result), std::move(cut));
  }
  state_counts(out, found.count, found.basins);
  if (wanted && found.count != rule.count)
    out.warnings.push_back(
        text("This image gives {} to {} regions, not {}.", found.fewest_regions, found.basins, *wanted));
  return out;
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Image& image = request.inputs[0].image();
  const auto seeds = request.arguments.find<std::vector<Seed>>("seed").value_or(std::vector<Seed>());
  check_seeds(seeds, image);
  const Params params = params_for(image, request.arguments);
  const auto segment = request.arguments.has("strokes") ? by_strokes : !seeds.empty() ? by_seeds : by_rule;
  TaskResult out = segment(request, params, backend, context);
  if (params.gradient == Gradient::gaussian) out.chosen.set("sigma", params.sigma);
  return out;
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  return {
      .name = "watershed",
      .title = "Watershed",
      .help = "Hierarchical watershed: divides an image along its edges into regions, to be merged by size or by hand.",
      .inputs = {{"input"}},
      .parameters = parameters(),
      .outputs = {{.name = "labels",
                   .title = "Watershed regions",
                   .kind = Kind::regions,
                   .table = "statistics",
                   .noun = "Region"}},
      .run = on_either_device(run, cpu_backend, gpu_backend),
      .one_thread_ms = for_each_voxel_ns(50),
      .footprint = {12, 4}};
}

}  // namespace tessera::watershed
