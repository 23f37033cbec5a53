#include "core/methods/multires/task.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/methods/multires/defaults.hpp"
#include "core/methods/multires/parcels.hpp"
#include "core/methods/multires/reference.hpp"
#include "core/task/job.hpp"

namespace tessera::multires {
namespace {

using Numbers = std::vector<double>;

std::vector<Parameter> scoring_parameters() {
  using enum ParameterType;
  return {
      {.name = "reference",
       .title = "Reference",
       .help = "Polygons or labels of true objects, to score the segments against.",
       .type = data,
       .advanced = true},
      {.name = "reference-size",
       .title = "Smallest reference",
       .help = "Smaller reference objects are not scored.",
       .type = integer,
       .default_value = 100,
       .unit = "px",
       .minimum = 1,
       .advanced = true,
       .needs = {"reference"}},
      {.name = "fit",
       .title = "Fit the reference",
       .help = "Search for the scale, shape and compactness that match the reference best.",
       .type = flag,
       .default_value = false,
       .advanced = true},
  };
}

std::vector<Parameter> merging_parameters() {
  using enum ParameterType;
  return {
      {.name = "scale",
       .title = "Scale",
       .help = "Larger gives larger segments. Several, with commas between, give nested levels. Unless given, it "
               "follows the spread of the image's values.",
       .type = numbers,
       .group = "size"},
      {.name = "segments",
       .title = "Segments",
       .help = "Instead of a scale: merge until this many segments are left.",
       .type = integer,
       .minimum = 1,
       .group = "size"},
      {.name = "coarser",
       .title = "Coarser levels",
       .help = "Add this many nested levels, each at 1.41 times the scale of the last.",
       .type = integer,
       .default_value = 0,
       .maximum = 24,
       .suggestion = 6},
      {.name = "shape",
       .title = "Shape",
       .help = "How much the form of a segment counts against its colour.",
       .default_value = 0.1,
       .maximum = 0.99},
      {.name = "compactness",
       .title = "Compactness",
       .help = "Within the form, how much being round counts against having a smooth outline.",
       .default_value = 0.5,
       .maximum = 1},
      {.name = "parcels",
       .title = "Parcels",
       .help = "Polygons or labels whose borders no segment crosses. Each segment carries its parcel's id and fields.",
       .type = data},
      {.name = "min-size",
       .title = "Smallest segment",
       .help = "Smaller segments join their cheapest neighbour, whatever the cost.",
       .type = integer,
       .default_value = 1,
       .unit = "px",
       .minimum = 1,
       .advanced = true},
      {.name = "refine",
       .title = "Refine borders",
       .help = "Afterwards, let border pixels move this many times to the segment that they are most like. Unless "
               "given it is 0, but 5 for a number of segments with no smallest size.",
       .type = integer,
       .maximum = 100,
       .advanced = true},
      {.name = "weights",
       .title = "Band weights",
       .help = "One for each band, with commas between. Unless given they are 1; but at a scale of 10 or more, "
               "values as small as reflectances get larger weights, so that colour still counts.",
       .type = numbers,
       .advanced = true,
       .for_each_band = true},
      {.name = "fitting",
       .title = "Fitting",
       .help = "Merge two segments when each is the other's cheapest neighbour (mutual), or when one is (best).",
       .type = choice,
       .default_value = "mutual",
       .choices = {"mutual", "best"},
       .advanced = true},
      {.name = "features",
       .title = "Form features",
       .help = "Compactness and smoothness of the outline, or the paper's ellipse compactness and solidity.",
       .type = choice,
       .default_value = "outline",
       .choices = {"outline", "ellipse"},
       .advanced = true},
  };
}

int level_count(const Request& request) {
  const Numbers scales = request.arguments.find<Numbers>("scale").value_or(Numbers());
  const auto distinct = static_cast<int>(std::set(scales.begin(), scales.end()).size());
  return std::max(distinct, 1) + request.arguments.get<int>("coarser");
}

Params params_of(const Image& image, const Arguments& arguments) {
  Params params{.scales = arguments.find<Numbers>("scale").value_or(Numbers()),
                .segments = arguments.find<int>("segments"),
                .coarser = arguments.get<int>("coarser"),
                .shape = arguments.get<double>("shape"),
                .compactness = arguments.get<double>("compactness"),
                .fitting = arguments.get<std::string>("fitting") == "best" ? Fitting::best : Fitting::mutual,
                .features = arguments.get<std::string>("features") == "ellipse" ? Features::ellipse : Features::outline,
                .weights = arguments.find<Numbers>("weights").value_or(Numbers(image.channels(), 1)),
                .min_size = arguments.get<int>("min-size")};
  // A scale promises the merging rule's own result, and a count does not.
  params.refine = arguments.find<int>("refine").value_or(params.segments && params.min_size == 1 ? 5 : 0);
  std::ranges::sort(params.scales);
  if (const auto parcels = arguments.find<NamedData>("parcels"))
    params.parcels = as_wide_labels(on_grid_of(image, parcels->image()));
  // On values as small as reflectances, such a scale can only be meant as those that are chosen and shown are.
  const bool like_usual = params.scales.empty() || params.scales[0] >= least_usual_scale;
  if (like_usual && !arguments.has("weights")) params.weights = usual_weights(image);
  if (!params.scales.empty()) return params;
  if (!params.segments || arguments.get<bool>("fit")) params.scales = {usual_scale(image, params.weights)};
  return params;
}

void add_scores(TaskResult& out, Table& scales, const std::vector<Match>& matches) {
  const Match& first = matches[0];
  out.figures.insert(out.figures.end(), {{"references", std::int64_t{first.references}},
                                         {"rbsb", first.rbsb},
                                         {"median_rbsb", first.median_rbsb},
                                         {"achievable_iou", first.achievable_iou}});
  out.summary +=
      text("; on {} references RBSB {:.3f}, achievable IoU {:.3f}", first.references, first.rbsb, first.achievable_iou);
  Column rbsb{"RBSB", {}};
  Column iou{"achievable IoU", {}};
  for (const Match& one : matches) {
    rbsb.values.push_back(one.rbsb);
    iou.values.push_back(one.achievable_iou);
  }
  scales.columns.insert(scales.columns.end(), {rbsb, iou});
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Image image = as_stored(request.inputs[0].image());
  const Arguments& arguments = request.arguments;
  Params params = params_of(image, arguments);
  const auto given = arguments.find<NamedData>("reference");
  const Image reference = given ? on_grid_of(image, given->image()) : Image();
  const int least = arguments.get<int>("reference-size");
  if (arguments.get<bool>("fit")) {
    if (!given) throw UsageError("fitting needs a reference");
    params = fit(image, reference, least, params, context, backend);
  }
  Result result = segment(image, params, context, backend);
  const Level finest = result.levels[0];
  const std::int64_t count = finest.cut->regions;
  if (count == 0) throw Error("there are no pixels with data to segment");

  Numbers level_scales;
  Numbers level_segments;
  for (const Level& level : result.levels) {
    level_scales.push_back(level.scale);
    level_segments.push_back(level.cut->regions);
  }
  Table scales{{{"scale", level_scales}, {"segments", level_segments}, {"local variance", result.local_variance}},
               true};

  TaskResult out;
  out.figures = {{"segments", count},
                 {"scale", finest.scale},

                 {"rounds", std::int64_t{result.rounds}},
                 {"tiles", std::int64_t{result.tiles}},
                 {"level_scales", level_scales},
                 {"level_segments", level_segments}};
  out.summary = text("{} segment{} at scale {:.4g}", count_text(count), count == 1 ? "" : "s", finest.scale);
  if (result.levels.size() > 1)
    out.summary += text(", to {} at {:.4g}", count_text(result.levels.back().cut->regions), result.levels.back().scale);
  if (result.tiles > 1) out.summary += text(", begun in {} tiles", result.tiles);
  if (given) {
    add_scores(out, scales, match(result, reference, least));
    out.figures.push_back({"deviation", mean_deviation(result.labels, request.inputs[0].image())});
  }
  if (params.segments && std::abs(count - *params.segments) > *params.segments / 50) {
    out.warnings.push_back(
        text("With its pixels, gaps and smallest size this image gives {} segments, not {}.", count, *params.segments));
  }
  out.chosen = {{"weights", params.weights},
                {"refine", params.refine},
                {"shape", params.shape},
                {"compactness", params.compactness},
                {"scale", params.segments ? Numbers{finest.scale} : params.scales}};
  if (arguments.has("segments") && !params.segments) out.chosen.set("segments", {});
  if (const auto parcels = arguments.find<NamedData>("parcels")) {
    context.fetch(result.labels);
    const Table fields =
        parcel_fields(result.labels, finest.cut->regions, params.parcels, parcels->image().metadata().attributes.get());
    result.labels.metadata().attributes = std::make_shared<const AttributeTable>(fields);
  }
  const auto levels =
      std::make_shared<const Hierarchy>(finest.cut->regions, Scratch<Merge>(), std::move(result.levels));
  out.products = {{"labels", Regions{result.labels, levels, finest.cut}}, {"scales", scales}};
  return out;
}

Streaming by_strips() {
  const auto calibrate = [](Job& job, const TaskResult& calibration) {
    for (const auto& [name, value] : calibration.chosen.values()) job.arguments.set(name, value);
  };
  const auto conclude = [](TaskResult& result, const std::vector<Label>& counts, const std::map<Label, double>&) {
    const Numbers scales = result.get<Table>("scales").columns[0].values;
    const Numbers segments(counts.begin(), counts.end());
    result.set({"segments", std::int64_t{counts[0]}});
    result.set({"level_segments", segments});
    result.summary = text("{} segments at scale {:.4g}", count_text(counts[0]), scales[0]);
    result.products = {{"scales", Table{{{"scale", scales}, {"segments", segments}}}}};
  };
  return {.units = "labels", .calibrate = calibrate, .refused = {"segments", "reference"}, .conclude = conclude};
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  std::vector<Parameter> parameters = merging_parameters();
  std::ranges::copy(scoring_parameters(), std::back_inserter(parameters));
  return {.name = "multires",
          .title = "Multiresolution segmentation",
          .help =
              "Region merging for object-based image analysis (OBIA): makes segments of even colour and compact form, "
              "at one scale or several.",
          .inputs = {{"input"}},
          .parameters = parameters,
          .outputs = {{.name = "labels",
                       .title = "Segments",
                       .kind = Kind::regions,
                       .expected = level_count,
                       .table = "statistics",
                       .polygons = "segments",
                       .noun = "Segment"},
                      {.name = "scales", .title = "Scales", .kind = Kind::table, .role = Role::curve}},
          .metric = "Segments left after each round",
          .objection =
              [](const Data& input) {
                return grid_of(input).size().z > 1 ? "it needs a 2D image, and this is a volume" : "";
              },
          .made_for = [](const Data& input) { return grid_of(input).geometry().space == Space::map; },
          .run = on_either_device(run, cpu_backend, gpu_backend),
          .one_thread_ms = for_each_voxel_ns(750),
          .streaming = by_strips(),
          .footprint = {30, 4}};
}

}  // namespace tessera::multires
