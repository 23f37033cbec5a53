#include "core/methods/objects/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/crop.hpp"
#include "core/image/dates.hpp"
#include "core/image/mask.hpp"
#include "core/image/resample.hpp"
#include "core/methods/objects/deep.hpp"
#include "core/methods/objects/over_time.hpp"

namespace tessera::objects {
namespace {

/// Of the part of the series that the task has been given.
Table over_time(const Request& request, Context& context) {
  const Image& part = request.inputs[0].image();
  const Voxel corner = voxel_at(request.series, part.geometry().to_world({})).value();
  Image series = part.size() == request.series.size() ? request.series : cropped(request.series, {corner, part.size()});
  context.fetch(part);
  if (part.validity()) series = masked(series, *part.validity()).image;
  return table_over_time(objects_from(request.arguments.get<NamedData>("objects").data, part), series, context.stop);
}

TaskResult run(const Request& request, Engines engines, Context& context) {
  const Arguments& arguments = request.arguments;
  if (arguments.has("objects") && arguments.has("scale")) throw UsageError("give either objects or a scale, not both");
  const Found found = find_and_measure(
      request.inputs[0].image(), arguments.find<NamedData>("objects"),
      {.scale = arguments.find<double>("scale"), .deep = asks_for_deep_features(arguments)}, engines, context);
  const AttributeTable& table = found.measured.table();
  context.fetch(table.measures);
  const auto sizes = table.measures.samples<float>().first(table.rows());
  const std::int64_t count = std::ranges::count_if(sizes, has_value);
  if (count == 0) throw Error("none of the objects lies on the image's data");
  TaskResult out;
  out.warnings = found.warnings;
  out.products = {{"objects", found.measured.objects}};
  if (!request.series.empty() && arguments.has("objects") && request.purpose.wants("over_time"))
    out.products.push_back({"over_time", over_time(request, context)});
  out.figures = {{"objects", count}, {"columns", std::int64_t{table.columns()}}};
  out.summary =
      text("{} object{} with {} measures each", count_text(count), count == 1 ? "" : "s", table.measure_names.size());
  if (!arguments.has("objects")) out.chosen = {{"scale", found.used.scale.value()}};
  return out;
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const auto table_of = [](const TaskResult& result) {
    return *result.get<Labels>("objects").image.metadata().attributes;
  };
  const auto alike = [](float a, float b) { return a == b || (!has_value(a) && !has_value(b)); };
  const std::array plain{without_deep_features(table_of(first)).measures,
                         without_deep_features(table_of(second)).measures};
  if (!std::ranges::equal(plain[0].samples<float>(), plain[1].samples<float>(), alike)) return {0, "tables differ"};
  const std::array whole{table_of(first).measures.samples<float>(), table_of(second).measures.samples<float>()};
  if (std::ranges::equal(whole[0], whole[1], alike)) return {1, "tables identical"};
  float widest = 0;
  for (std::size_t i = 0; i < whole[0].size(); ++i) widest = std::fmax(widest, std::abs(whole[0][i] - whole[1][i]));
  return {1, text("tables identical, but for deep features within {:.2g}", widest)};
}

}  // namespace

double finding_ms(const Request& request) {
  const Image& image = request.inputs[0].image();
  const double nanoseconds = 60 + 50 * image.channels() + (request.arguments.has("objects") ? 0 : 750) +
                             (asks_for_deep_features(request.arguments) ? 16000 : 0);
  return 1e-6 * nanoseconds * static_cast<double>(image.size().count());
}

Task task(Engines on_gpu) {
  return {.name = "objects",
          .title = "Measure objects",
          .help =
              "Zonal statistics and object features: a table of each object's values, indices, shape, texture and "
              "contrast with what lies around it. In a series, also a row for each of the given objects and date.",
          .inputs = {{"input"}},
          .parameters = finding_parameters(),
          .outputs = {{.name = "objects",
                       .title = "Objects",
                       .kind = Kind::labels,
                       .role = Role::border,
                       .table = "objects",
                       .polygons = "objects",
                       .noun = "Object"},
                      {.name = "over_time",
                       .title = "Over time",
                       .kind = Kind::table,
                       .count = Output::Count::optional,
                       .expected =
                           [](const Request& request) {
                             return is_dated_series(request.inputs[0].image()) && request.arguments.has("objects") ? 1
                                                                                                                   : 0;
                           }}},
          .run = on_either_device(run, on_gpu.on_cpu(), on_gpu),
          .compare = compare,
          .one_thread_ms = finding_ms,
          .topic = Topic::measure,
          .footprint = {30, 0, "objects"},
          .networks = deep_feature_use(on_gpu, asks_for_deep_features)};
}

}  // namespace tessera::objects
