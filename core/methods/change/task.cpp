#include "core/methods/change/task.hpp"

#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/labels/label_sums.hpp"
#include "core/methods/change/decision.hpp"
#include "core/methods/objects/painting.hpp"
#include "core/methods/visits/run.hpp"
#include "core/task/part.hpp"

namespace tessera::change {
namespace {

constexpr Label unchanged = 1, changed = 2;
constexpr double usual_scale = 13;

std::vector<Parameter> parameters() {
  return {
      {.name = "scale",
       .title = "Scale",
       .help = "Of the joint segmentation. Larger finds only larger changes.",
       .default_value = usual_scale,
       .minimum = 0.1,
       .only_2d = true},
      {.name = "threshold",
       .title = "Threshold",
       .help = "The magnitude above which an object has changed; unless given, Otsu's threshold. In volumes it "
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
       .advanced = true}};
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

void report_offset(TaskResult& out, const Pair& pair) {
  const Vec3 sides = voxel_sides(pair.both).lengths;
  out.figures.push_back({"offset_px", std::vector{pair.offset.x, pair.offset.y}});
  if (length(pair.offset) >= 0.2)
    out.summary += text("; the second date lay {:.3g} {} off",
                        std::hypot(pair.offset.x * sides.x, pair.offset.y * sides.y), voxel_sides(pair.both).unit);
  if (!pair.doubt.empty())
    out.warnings.push_back(
        text("The dates were taken as they lie, since no shift between them could be trusted: {}.", pair.doubt));
}

TaskResult run(const Request& request, Engines engines, Context& context) {
  const Image& before = request.inputs[0].image();
  const Image& after = request.inputs[1].image();
  const Arguments& arguments = request.arguments;
  const int bands = before.channels();
  if (after.channels() != bands)
    throw Error(
        text("the first date has {} bands and the second {}; choose the same ones of both", bands, after.channels()));
  const Pair pair = paired(before, after, arguments.get<bool>("aligned") ? nullptr : engines.registrar, context);
  const Joint joint = joint_objects(pair.both, arguments.get<double>("scale"), engines.objects, context);
  context.report("Comparing the dates", 0.9);
  const Decision decision = decide(joint.dates, arguments.find<double>("threshold"));
  const auto& [alteration, threshold, doubt] = decision;

  const std::vector<double>& areas = joint.dates.areas;
  std::vector<Label> classes(areas.size());
  for (std::size_t row = 0; row < areas.size(); ++row) classes[row] = decision.has_changed(row) ? changed : unchanged;
  const double compared_area = std::accumulate(areas.begin(), areas.end(), 0.0);
  const double changed_area = change::changed_area(joint.dates, decision);
  const LabelStyles legend{{unchanged, {"Unchanged", 0xB9BDC4, false}}, {changed, {"Changed", 0xF0382B}}};
  const std::string unit = voxel_sides(before).unit + "2";

  TaskResult out;
  out.products = {{"change", Labels{objects::painted(joint.labels, classes), legend, "Class"}}};
  if (request.purpose.wants("magnitude")) {
    const std::vector<float> by_row(alteration.magnitudes.begin(), alteration.magnitudes.end());
    Image magnitude = objects::painted(joint.labels, by_row);
    magnitude.metadata().window = {0, 2 * threshold};
    out.products.push_back({"magnitude", magnitude});
  }
  out.figures = {{"changed_area", changed_area},
                 {"compared_area", compared_area},
                 {"area_unit", unit},
                 {"objects", std::ssize(classes)},
                 {"correlations", alteration.correlations},
                 {"reliable", doubt.empty()},
                 {"reason", doubt}};
  const std::string amount =
      before.geometry().ground ? text("{:.2f} ha", changed_area / 1e4) : text("{:.0f} {}", changed_area, unit);
  out.summary =
      text("{} changed, which is {:.1f}% of what both dates show", amount, 100 * changed_area / compared_area);
  report_offset(out, pair);
  if (!doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", doubt));
  out.chosen = {{"threshold", threshold}};
  return out;
}

bool is_volume(const Request& request) { return request.inputs[0].image().size().z > 1; }

std::vector<Output> outputs() {
  constexpr auto optional = Output::Count::optional;
  const auto in_2d = [](const Request& request) { return is_volume(request) ? 0 : 1; };
  const auto in_3d = [](const Request& request) { return is_volume(request) ? 1 : 0; };
  return {{.name = "change",
           .title = "Change",
           .kind = Kind::labels,
           .count = optional,
           .expected = in_2d,
           .polygons = "change",
           .classes = true},
          {.name = "magnitude", .title = "Magnitude", .role = Role::detail, .count = optional, .expected = in_2d},
          {.name = "lesions",
           .title = "Candidates",
           .kind = Kind::labels,
           .role = Role::candidates,
           .count = optional,
           .expected = in_3d,
           .noun = "Candidate"},
          {.name = "difference", .title = "Difference", .role = Role::difference, .count = optional, .expected = in_3d},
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
              "IR-MAD; in volumes, the subtraction and a ranked list of candidates to review.",
          .inputs = {{.name = "before", .dated = true}, {.name = "after", .dated = true}},
          .parameters = parameters(),
          .outputs = outputs(),
          .run = on_either_device(run, Engines(), on_gpu),
          .one_thread_ms =
              [](const Request& request) {
                return is_volume(request) ? visits::alignment_ms(request) + for_each_voxel_ns(250)(request)
                                          : for_each_voxel_ns(3500)(request);
              },
          .topic = Topic::compare,
          .listed_for = [](const Data& input) { return kind_of(input) == Kind::image; },
          .footprint = {20, 5}};
}

}  // namespace

Task task(Engines on_gpu) {
  Task whole = on_any_part(scene_task(on_gpu));
  // Volumes are aligned and matched as wholes, so a box or a mask limits only the search.
  Task volumes;
  volumes.run = on_either_device(visits::run, Engines().visits, on_gpu.visits);
  whole.run = [in_2d = whole.run, in_3d = with_box_as_mask(volumes).run](const Request& request, Device device,
                                                                         Context& context) {
    if (is_volume(request) != (request.inputs[1].image().size().z > 1))
      throw Error("one date is a volume and the other a 2D image; both must be the same");
    if (is_volume(request) && request.arguments.get<double>("scale") != usual_scale)
      throw UsageError("--scale is for 2D scenes; in volumes, --threshold gives more or fewer candidates");
    if (!is_volume(request) && request.arguments.get<std::string>("look-for") == "bright")
      throw UsageError("--look-for is for volumes; in 2D, any change is found");
    return (is_volume(request) ? in_3d : in_2d)(request, device, context);
  };
  return whole;
}

}  // namespace tessera::change
