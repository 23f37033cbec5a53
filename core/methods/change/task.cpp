#include "core/methods/change/task.hpp"

#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/no_data.hpp"
#include "core/labels/label_sums.hpp"
#include "core/methods/calculate/names.hpp"
#include "core/methods/change/decision.hpp"
#include "core/methods/change/directed.hpp"
#include "core/methods/change/findings.hpp"
#include "core/methods/change/transitions.hpp"
#include "core/methods/objects/painting.hpp"
#include "core/methods/visits/run.hpp"
#include "core/task/part.hpp"

namespace tessera::change {
namespace {

constexpr double usual_scale = 13;

std::vector<Parameter> parameters() {
  return {
      {.name = "index",
       .title = "Index",
       .help = "Say where this rose or fell: an index such as mndwi for floods, nbr for burns or ndvi for clearings, "
               "or any expression over the bands of one date. Without it, any change is found.",
       .type = ParameterType::string,
       .choices = calculate::preset_names(),
       .selects = true,
       .only_2d = true},
      {.name = "scale",
       .title = "Scale",
       .help = "Of the joint segmentation. Larger finds only larger changes.",
       .default_value = usual_scale,
       .minimum = 0.1,
       .only_2d = true},
      {.name = "threshold",
       .title = "Threshold",
       .help = "The magnitude, or the difference of the index, that is change; unless given, Otsu's threshold. In "
               "volumes it "
               "counts deviations of the local noise, and is 3 unless given.",
       .suggestion = {}},
      {.name = "look-for",
       .title = "Look for",
       .help =
           "In volumes: only changes in what is brighter than the rest, or any change. With auto, the images decide.",
       .type = ParameterType::choice,
       .default_value = "auto",
       .choices = {"auto", "bright", "any"},
       .advanced = true},
      {.name = "aligned",
       .title = "Already aligned",
       .help = "Take the dates as they lie, with no registration.",
       .type = ParameterType::flag,
       .default_value = false,
       .advanced = true},
      {.name = "classes",
       .title = "Maps of classes",
       .help = "Take both dates as maps of classes, and give from-to classes and a transition matrix. Maps with names, "
               "or with a few whole numbers, are taken so by themselves.",
       .type = ParameterType::flag,
       .default_value = false,
       .advanced = true,
       .only_2d = true}};
}

/// The joint segments with what the decision needs of them.
struct Joint {
  Image labels;
  Dates dates;
};

Joint joint_objects(const Image& both, double scale, objects::Engines engines, Context& context) {
  const objects::Objects segments = joint_segments(both, scale, engines.segmenter, context);
  if (segments.count < 10U * both.channels())
    throw Error(
        text("the dates have only {} segments in common, too few to tell change from chance; give a smaller scale or a "
             "larger scene",
             segments.count));
  const objects::Measured measured = objects::measure(both, segments, {0, 1}, engines.measurer, context);
  const AttributeTable& table = measured.table();
  context.fetch(table.measures);
  context.fetch(measured.objects.image);
  Joint joint{measured.objects.image, {{}, {}, both.channels() / 2}};
  const objects::Layout layout{both.channels()};
  for (std::size_t row = 0; row < table.rows(); ++row) {
    joint.dates.areas.push_back(table.number(1, row));
    for (int band = 0; band < both.channels(); ++band)
      joint.dates.means.push_back(table.number(layout.of_band(0, band), row));
  }
  return joint;
}

TaskResult any_change(const Request& request, Engines engines, Context& context) {
  const Image& before = request.inputs[0].image();
  const Image& after = request.inputs[1].image();
  const Arguments& arguments = request.arguments;
  const int bands = before.channels();
  if (after.channels() != bands)
    throw Error(
        text("the first date has {} bands and the second {}; choose the same ones of both", bands, after.channels()));
  const Shift shift =
      shift_between(before, after, arguments.get<bool>("aligned") ? nullptr : engines.registrar, context);
  const Joint joint =
      joint_objects(paired(before, after, shift), arguments.get<double>("scale"), engines.objects, context);
  context.report("Comparing the dates", 0.9);
  const Decision decision = decide(joint.dates, arguments.find<double>("threshold"));
  const auto& [alteration, threshold, doubt] = decision;

  const std::vector<double>& areas = joint.dates.areas;
  std::vector<Label> classes(areas.size());
  for (std::size_t row = 0; row < areas.size(); ++row) classes[row] = decision.has_changed(row) ? changed : unchanged;
  TaskResult out = result_of({objects::painted(joint.labels, classes), changed_area(joint.dates, decision),
                              std::accumulate(areas.begin(), areas.end(), 0.0), std::ssize(classes),
                              alteration.correlations, doubt});
  if (request.purpose.wants("magnitude")) {
    const std::vector<float> by_row(alteration.magnitudes.begin(), alteration.magnitudes.end());
    Image magnitude = objects::painted(joint.labels, by_row);
    magnitude.metadata().window = {0, 2 * threshold};
    out.products.push_back({"magnitude", magnitude});
  }
  report_shift(out, shift, before);
  out.chosen = {{"threshold", threshold}};
  return out;
}

bool is_volume(const Request& request) { return request.inputs[0].image().size().z > 1; }

TaskResult in_2d(const Request& request, Engines engines, Context& context) {
  if (compares_classes(request)) return class_transitions(request);
  return request.arguments.has("index") ? directed_change(request, engines, context)
                                        : any_change(request, engines, context);
}

/// Labels as a file of them would open, with their names and with 0 as no data.
Data as_image(const Data& data, bool of_classes) {
  const auto* labels = std::get_if<Labels>(&data);
  if (!labels || !of_classes) return converted(data, Kind::image);
  Image image = with_no_data(labels->image, 0);
  image.metadata().segments.clear();
  for (const auto& [label, style] : labels->styles)
    image.metadata().segments.push_back({label, style.name, style.colour});
  return image;
}

/// Throws UsageError for an argument that the inputs give no effect.
void require_effect(const Request& request) {
  const Arguments& arguments = request.arguments;
  const bool has_scale = arguments.get<double>("scale") != usual_scale;
  const auto refuse_if = [](bool idle, const char* why) {
    if (idle) throw UsageError(why);
  };
  refuse_if(is_volume(request) && has_scale,
            "--scale is for 2D scenes; in volumes, --threshold gives more or fewer candidates");
  refuse_if(is_volume(request) && (arguments.has("index") || arguments.get<bool>("classes")),
            "--index and --classes are for 2D scenes");
  refuse_if(!is_volume(request) && arguments.get<std::string>("look-for") == "bright",
            "--look-for is for volumes; in 2D, any change is found");
  refuse_if(arguments.has("index") && (has_scale || arguments.get<bool>("classes")),
            "an index is compared pixel by pixel, with no scale and no classes");
  refuse_if(compares_classes(request) && (has_scale || arguments.has("threshold")),
            "maps of classes are compared pixel by pixel, with no scale and no threshold");
}

std::vector<Output> outputs() {
  constexpr auto optional = Output::Count::optional;
  const auto of_scenes = [](const Request& request) { return is_volume(request) ? 0 : 1; };
  const auto of_classes = [](const Request& request) { return compares_classes(request) ? 1 : 0; };
  const auto of_values = [](const Request& request) { return is_volume(request) || compares_classes(request) ? 0 : 1; };
  const auto subtracted = [](const Request& request) {
    return is_volume(request) || request.arguments.has("index") ? 1 : 0;
  };
  const auto in_3d = [](const Request& request) { return is_volume(request) ? 1 : 0; };
  return {{.name = "change",
           .title = "Change",
           .kind = Kind::labels,
           .count = optional,
           .expected = of_scenes,
           .polygons = "change",
           .classes = true},
          {.name = "magnitude", .title = "Magnitude", .role = Role::detail, .count = optional, .expected = of_values},
          {.name = "direction",
           .title = "Direction",
           .kind = Kind::labels,
           .count = optional,
           .expected = one_with("index"),
           .polygons = "direction",
           .classes = true,
           .refines = true},
          {.name = "transitions",
           .title = "From and to",
           .kind = Kind::labels,
           .count = optional,
           .expected = of_classes,
           .polygons = "transitions",
           .classes = true,
           .refines = true},
          {.name = "matrix",
           .title = "Transition matrix",
           .kind = Kind::table,
           .count = optional,
           .expected = of_classes,
           .file = "transitions"},
          {.name = "lesions",
           .title = "Candidates",
           .kind = Kind::labels,
           .role = Role::candidates,
           .count = optional,
           .expected = in_3d,
           .noun = "Candidate"},
          {.name = "difference",
           .title = "Difference",
           .role = Role::difference,
           .count = optional,
           .expected = subtracted},
          {.name = "aligned", .title = "Second visit", .role = Role::alternative, .count = optional, .expected = in_3d},
          {.name = "table",
           .title = "Candidates",
           .kind = Kind::table,
           .count = optional,
           .expected = in_3d,
           .file = "lesions"}};
}

Task scene_task(Engines on_gpu) {
  return {.name = "change",
          .title = "Change between two dates",
          .help =
              "Change detection: aligns two dates and finds what differs. In 2D that is the objects that changed, by "
              "IR-MAD, or where an index rose or fell, or the from-to classes of two maps; in volumes, the subtraction "
              "and a ranked list of candidates to review.",
          .inputs = {{.name = "before", .kinds = {Kind::image, Kind::labels}, .dated = true, .classes = true},
                     {.name = "after", .kinds = {Kind::image, Kind::labels}, .dated = true, .classes = true}},
          .parameters = parameters(),
          .outputs = outputs(),
          .run = on_either_device(in_2d, Engines(), on_gpu),
          .one_thread_ms =
              [](const Request& request) {
                return is_volume(request) ? visits::alignment_ms(request) + for_each_voxel_ns(250)(request)
                                          : for_each_voxel_ns(3500)(request);
              },
          .topic = Topic::compare,
          .listed_for = [](const Data& input) { return kind_of(input) == Kind::image; },
          .footprint = {4, 2}};
}

}  // namespace

Task task(Engines on_gpu) {
  Task whole = on_any_part(scene_task(on_gpu));
  // Volumes are aligned and matched as wholes, so a box or a mask limits only the search.
  Task volumes;
  volumes.run = on_either_device(visits::run, Engines().visits, on_gpu.visits);
  whole.run = [of_scenes = whole.run, of_volumes = with_box_as_mask(volumes).run](Request request, Device device,
                                                                                  Context& context) {
    // What the whole is holds for any part of it.
    const bool of_classes = compares_classes(request);
    request.arguments.set("classes", of_classes || request.arguments.get<bool>("classes"));
    for (NamedData& input : request.inputs) input.data = as_image(input.data, of_classes);
    if (is_volume(request) != (request.inputs[1].image().size().z > 1))
      throw Error("one date is a volume and the other a 2D image; both must be the same");
    require_effect(request);
    return (is_volume(request) ? of_volumes : of_scenes)(request, device, context);
  };
  return whole;
}

}  // namespace tessera::change
