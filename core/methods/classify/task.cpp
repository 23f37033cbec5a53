#include "core/methods/classify/task.hpp"

#include "core/base/text.hpp"
#include "core/methods/accuracy/assessment.hpp"
#include "core/methods/classify/accuracy.hpp"
#include "core/methods/classify/run.hpp"
#include "core/methods/objects/task.hpp"
#include "core/task/job.hpp"

namespace tessera::classify {
namespace {

std::vector<Parameter> parameters() {
  using enum ParameterType;
  std::vector<Parameter> all{
      {.name = "train",
       .title = "Samples",
       .help = "Polygons, points or labels whose classes are known.",
       .type = data,
       .tool = "Samples"},
      {.name = "field",
       .title = "Field",
       .help = "The field of the polygons or points that holds the class. Unless given, the one called class.",
       .type = string,
       .selects = true,
       .needs = {"train", "reference"}},
      {.name = "corrections",
       .title = "Corrections",
       .help = "Polygons, points or labels that give objects their class for good, beside other samples or a model. "
               "Samples that were clicked do that by themselves.",
       .type = data,
       .advanced = true,
       .tool = "Samples"},
      {.name = "rules",
       .title = "Rules",
       .help =
           "Lines such as 'water: ndwi > 0.1'. The first that holds decides; other objects keep the forest's class.",
       .type = data,
       .advanced = true,
       .kind = Kind::text,
       .typed = true},
      {.name = "model",
       .title = "Model",
       .help = "One that an earlier run saved, in place of samples.",
       .type = data,
       .advanced = true,
       .kind = Kind::text},
      {.name = "reference",
       .title = "Reference",
       .help = "Independent polygons, points or labels to measure the accuracy on. Without them it comes from "
               "spatial cross-validation. Random points from the task sample also give areas with intervals.",
       .type = data,
       .advanced = true},
      {.name = "reference-field",
       .title = "Its field",
       .help = "The reference's field with the classes, if it differs from the samples'.",
       .type = string,
       .advanced = true,
       .needs = {"reference"}},
      {.name = "trees",
       .title = "Trees",
       .help = "The number of trees in the random forest.",
       .type = integer,
       .default_value = 100,
       .minimum = 1,
       .maximum = 2000,
       .advanced = true,
       .needs = {"train"}}};
  const std::vector<Parameter> finding = objects::finding_parameters();
  all.insert(all.begin() + 2, finding.begin(), finding.end());
  return all;
}

int with_drawn_sample(const Request& request) {
  const auto reference = request.arguments.find<NamedData>("reference");
  // One that has not been read yet may be.
  return reference && (reference->image().empty() || accuracy::is_drawn_sample(*reference)) ? 1 : 0;
}

std::vector<Output> outputs() {
  constexpr auto optional = Output::Count::optional;
  return {{.name = "classes", .title = "Classes", .kind = Kind::labels, .polygons = "classes", .classes = true},
          {.name = "objects",
           .title = "Objects",
           .kind = Kind::labels,
           .role = Role::detail,
           .table = "objects",
           .polygons = "objects",
           .noun = "Object"},
          {.name = "confidence", .title = "Confidence", .role = Role::detail},
          {.name = "doubtful",
           .title = "Doubtful",
           .kind = Kind::labels,
           .role = Role::border,
           .count = optional,
           .saved = false},
          {.name = "model", .title = "Model", .kind = Kind::text, .count = optional},
          {.name = "accuracy", .title = "Accuracy", .kind = Kind::table},
          {.name = "areas", .title = "Areas", .kind = Kind::table, .count = optional, .expected = with_drawn_sample}};
}

/// Reading a whole forest to find out would take longer than a small run.
bool needs_deep_features(const Arguments& arguments) {
  const auto model = arguments.find<NamedData>("model");
  const auto* saved = model ? std::get_if<Text>(&model->data) : nullptr;
  return saved ? saved->content.find(network::dino_weights.sha256) != std::string::npos
               : objects::asks_for_deep_features(arguments);
}

/// The calibration run's model holds all that the strips need.
Streaming by_strips() {
  const auto calibrate = [](Job& job, const TaskResult& calibration) {
    job.arguments = {};
    for (const char* port : {"train", "reference", "rules"}) job.sources.erase(port);
    job.sources["model"] = {Source::of(NamedData("model", calibration.at("model")))};
  };
  const auto conclude = [](TaskResult& result, const std::vector<Label>& counts, const std::map<Label, double>& areas) {
    Table accuracy = result.get<Table>("accuracy");
    renew_areas(accuracy, areas);
    std::vector<Product> kept{{"model", result.at("model")}, {"accuracy", accuracy}};
    if (result.find("areas")) {
      Table estimated = result.get<Table>("areas");
      estimated.columns.at(accuracy::mapped_area_column).values = accuracy.columns.at(area_column).values;
      kept.push_back({"areas", estimated});
    }
    result.products = std::move(kept);
    result.set({"objects", std::int64_t{counts[0]}});
    result.set({"mapped_share", {}});
    const std::size_t accuracy_words = std::min(result.summary.find(';'), result.summary.size());
    result.summary.replace(0, accuracy_words, text("{} objects in {} classes", count_text(counts[0]), areas.size()));
  };
  return {.units = "objects",
          .calibrate = calibrate,
          .samples = {"train", "reference"},
          .refused = {"objects", "corrections"},
          .conclude = conclude};
}

}  // namespace

Task task(Engines on_gpu) {
  return {.name = "classify",
          .title = "Classify objects",
          .help =
              "Gives each object a class, by a random forest that learns from samples, by a saved model or by rules, "
              "and says how accurate that is.",
          .inputs = {{"input"}},
          .parameters = parameters(),
          .outputs = outputs(),
          .live = true,
          .run = on_either_device(run, Engines{on_gpu.objects.on_cpu()}, on_gpu),
          .one_thread_ms = objects::finding_ms,
          .topic = Topic::measure,
          .streaming = by_strips(),
          .footprint = {30, 5, "objects"},
          .networks = objects::deep_feature_use(on_gpu.objects, needs_deep_features)};
}

}  // namespace tessera::classify
