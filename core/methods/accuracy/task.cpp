#include "core/methods/accuracy/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/accuracy/assessment.hpp"
#include "core/methods/accuracy/sampling.hpp"

namespace tessera::accuracy {
namespace {

ClassMap map_of(const Request& request, TaskResult& out) {
  ClassMap map = class_map_in(request.inputs[0].data);
  if (map.zero != 0)
    out.warnings.emplace_back("The map's 0 counts as a class. If it is none, declare it with --nodata 0.");
  return map;
}

bool is_direction_of_change(const ClassMap& map) {
  const auto is_direction = [](const auto& one) { return one.second.name == "Fell" || one.second.name == "Rose"; };
  return !map.legend.empty() && std::ranges::all_of(map.legend, is_direction);
}

TaskResult draw(const Request& request, Device /*device*/, Context& context) {
  TaskResult out;
  const ClassMap map = map_of(request, out);
  if (is_direction_of_change(map))
    throw Error(
        "a direction of change has no class for the unchanged ground, so no point could show what was missed there; "
        "draw from the map `change` beside it");
  const int per_class = request.arguments.get<int>("per-class");
  const Labels points = draw_sample(map, per_class, request.arguments.get<int>("random-seed"), context.stop);
  const auto count = static_cast<std::int64_t>(points.image.metadata().attributes->rows());
  out.products = {{"points", points}};
  out.figures = {{"points", count}, {"classes", std::ssize(map.legend)}};
  out.summary = text("{} random points in {} class{}, to be given their true classes", count_text(count),
                     map.legend.size(), map.legend.size() == 1 ? "" : "es");
  if (count < per_class * std::ssize(map.legend))
    out.warnings.push_back(text("A class with fewer than {} pixels has a point on each.", per_class));
  return out;
}

TaskResult estimate(const Request& request, Device /*device*/, Context& /*context*/) {
  const auto reference = request.arguments.find<NamedData>("reference");
  if (!reference) throw UsageError("give a reference: points with their true classes, such as those that sample draws");
  TaskResult out;
  const ClassMap map = map_of(request, out);
  Assessment found = assess(map, *reference, request.arguments.find<std::string>("field"), out.warnings);
  double mapped = 0;
  for (const auto& entry : map.areas) mapped += entry.second;
  if (found.doubts.empty() && std::abs(found.sampled_area / mapped - 1) > 0.01)
    found.doubts.push_back(text("the points were drawn from {} and the map covers {}; the figures are of the former",
                                area_text(found.sampled_area, map.image.geometry()),
                                area_text(mapped, map.image.geometry())));
  const std::string doubt = joined(found.doubts, "; ");
  out.products = {{"accuracy", found.accuracy}, {"areas", found.areas}};
  out.figures = {{"overall_accuracy", found.overall.value},
                 {"overall_ci95", found.overall.ci95},
                 {"macro_f1", found.macro_f1},
                 {"points", found.points},
                 {"reliable", doubt.empty()},
                 {"reason", doubt}};
  out.summary = "The map is " + found.summary();
  if (!doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", doubt));
  return out;
}

Agreement same_figures(const TaskResult& first, const TaskResult& second) {
  const bool same = first.summary == second.summary;
  return {same ? 1.0 : 0.0, same ? "figures identical" : "figures differ"};
}

/// With all that both tasks have in common.
Task on_a_map(Task task) {
  task.inputs = {{.name = "map", .kinds = {Kind::labels, Kind::image}, .classes = true}};
  task.objection = [](const Data& input) {
    return grid_of(input).size().z > 1 ? "it needs a 2D map, and this is a volume" : "";
  };
  task.topic = Topic::measure;
  task.listed_for = [](const Data& input) { return grid_of(input).metadata().raster; };
  task.footprint = {1, 0};
  task.cpu_only = true;
  return task;
}

}  // namespace

Task sampling_task() {
  return on_a_map(
      {.name = "sample",
       .title = "Draw points to check",
       .help = "A stratified random sample of a map. Give each point its true class, and then estimate the accuracy "
               "and the areas from them.",
       .inputs = {},
       .parameters = {{.name = "per-class",
                       .title = "Per class",
                       .help = "The number of points in each class of the map. With 50, a class's user's accuracy is "
                               "known to about 10 points.",
                       .type = ParameterType::integer,
                       .default_value = 50,
                       .minimum = 2,
                       .maximum = 100'000},
                      {.name = "random-seed",
                       .title = "Random seed",
                       .help = "Another gives other points. With the same, a larger sample holds the smaller.",
                       .type = ParameterType::integer,
                       .default_value = 1,
                       .advanced = true}},
       .outputs = {{.name = "points",
                    .title = "Points",
                    .kind = Kind::labels,
                    .role = Role::border,
                    .ending = ".gpkg",
                    .noun = "Point"}},
       .run = draw});
}

Task task() {
  return on_a_map(
      {.name = "accuracy",
       .title = "Accuracy and areas",
       .help = "Accuracy assessment and area estimation: a map's accuracies, and each class's true area, with 95% "
               "confidence intervals from labelled random points (Olofsson et al. 2014).",
       .inputs = {},
       .parameters = {{.name = "reference",
                       .title = "Reference",
                       .help =
                           "Random points with their true classes. Unless they name their strata, as drawn ones do, "
                           "those are this map's classes.",
                       .type = ParameterType::data},
                      {.name = "field",
                       .title = "Field",
                       .help = "The field that holds the true class. Unless given, the one called class.",
                       .type = ParameterType::string,
                       .advanced = true,
                       .needs = {"reference"}}},
       .outputs = {{.name = "accuracy", .title = "Accuracy", .kind = Kind::table},
                   {.name = "areas", .title = "Areas", .kind = Kind::table}},
       .run = estimate,
       .compare = same_figures});
}

}  // namespace tessera::accuracy
