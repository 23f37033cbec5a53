#include "core/methods/strokes/task.hpp"

#include "core/base/text.hpp"
#include "core/image/modality.hpp"
#include "core/task/cache.hpp"

namespace tessera::strokes {
namespace {

std::vector<Parameter> parameters() {
  return {{.name = "strokes",
           .title = "Strokes",
           .help = "Labels with a line inside each object, and a loop around it as the background, in a plane or two.",
           .type = ParameterType::data,
           .tool = "Strokes"},
          {.name = "tightness",
           .title = "Tightness",
           .help = "Draws the borders in by this many steps, or lets them out if negative. Several numbers are for "
                   "label 1, 2 and so on, and the last holds for the rest.",
           .type = ParameterType::numbers,
           .default_value = std::vector{0.0},
           .minimum = -most_tightness,
           .maximum = most_tightness,
           .tool = "Strokes"},
          {.name = "background",
           .title = "Background",
           .help = "The label of the strokes that mark no object, or 0 for none. Unless given, it is the one that is "
                   "called Background, or else the one that lies around all others.",
           .type = ParameterType::integer,
           .maximum = 2e9,
           .advanced = true}};
}

std::vector<std::string> warnings_about(const Result& result, const Drawing& drawing, const Labels& labels) {
  std::vector<std::string> warnings;
  for (const Label label : result.doubts.cut)
    warnings.push_back(
        text("{} reaches the end of the volume that was searched. Draw a loop around it in another view.",
             labels.style(label).name));
  for (const Label label : result.doubts.collapsed)
    warnings.push_back(
        text("{} has collapsed onto its strokes. Draw a longer line across it and a closed loop close around it{}.",
             labels.style(label).name, labels.image.size().z > 1 ? ", in two views" : ""));
  for (const Label label : result.doubts.faint)
    warnings.push_back(
        text("{} looks much like its surroundings, so its border follows the loop more than the image. Check it, and "
             "draw a closer loop or more lines where it is wrong.",
             labels.style(label).name));
  if (drawing.background == 0)
    warnings.emplace_back(
        "No stroke marks the background, so every voxel gets a label. A loop around the objects does.");
  return warnings;
}

TaskResult run(const Request& request, Segmenter segmenter, Context& context) {
  const Image& image = request.inputs[0].image();
  const auto given = request.arguments.find<NamedData>("strokes");
  const Labels strokes = given ? std::get<Labels>(given->data) : Labels();
  const Drawing drawing = drawing_on(image, strokes, request.arguments.find<int>("background"));
  // A start from the last solution ends a little elsewhere, and only previews need not repeat exactly.
  Cache* cache = request.purpose.preview ? context.resources.cache : nullptr;
  Params params{request.arguments.get<std::vector<double>>("tightness")};
  if (cache) params.earlier = cache->find<std::vector<Solution>>(CacheKey(image)).value_or(params.earlier);
  const Result result = segmenter(image, drawing, params, context);
  if (cache) cache->keep(CacheKey(image), result.solutions);

  Labels labels{result.labels, strokes.styles};
  labels.styles.erase(drawing.background);
  const auto objects = std::ssize(labels_by_object(drawing)) - 1;
  TaskResult out;
  out.warnings = warnings_about(result, drawing, labels);
  out.products = {{"labels", labels}};
  out.figures = {{"objects", std::int64_t{objects}},
                 {"steps", std::int64_t{result.steps}},
                 {"estimated", std::ssize(result.doubts.estimated)}};
  out.summary = text("{} object{} from the strokes", objects, objects == 1 ? "" : "s");
  if (drawing.background != 0 && !strokes.by_hand)
    out.summary += text(", with label {} as the background", drawing.background);
  std::vector<std::string> estimated;
  for (const Label label : result.doubts.estimated) estimated.push_back(labels.style(label).name);
  if (!estimated.empty()) out.summary += text("; no sharp edge holds {}, so check the result", listed(estimated, 3));
  out.chosen.set("background", static_cast<int>(drawing.background));
  return out;
}

double one_thread_ms(const Request& request) {
  const auto voxels = static_cast<double>(request.inputs[0].image().size().count());
  return 2e-3 * std::min(voxels, 6e5) + 1e-5 * voxels;
}

/// Strokes ask least of an image, so they come first wherever no method is made for the modality.
bool has_no_method_of_its_own(const Data& input) {
  const std::string modality = likely_modality(grid_of(input));
  return !modality.empty() && modality != "MR" && modality != "PT";
}

}  // namespace

Task task(Segmenter gpu_segmenter) {
  return {.name = "strokes",
          .title = "Objects from strokes",
          .help = "Random walker segmentation: finds whole objects from a line inside each and a loop around it.",
          .inputs = {{"input"}},
          .parameters = parameters(),
          .outputs = {{.name = "labels",
                       .title = "From strokes",
                       .kind = Kind::labels,
                       .role = Role::objects,
                       .table = "statistics"}},
          .live = true,
          .made_for = has_no_method_of_its_own,
          .run = on_either_device(run, segment_on_cpu, gpu_segmenter),
          .one_thread_ms = one_thread_ms,
          .footprint = {1, 1}};
}

}  // namespace tessera::strokes
