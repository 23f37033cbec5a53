#include "core/methods/compare/task.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/cpu/parallel.hpp"
#include "core/image/resample.hpp"
#include "core/labels/layering.hpp"

namespace tessera::compare {
namespace {

Table table_of(const std::vector<Match>& matches, const Labels& labels, const Labels& reference) {
  const VoxelMeasure measure = voxel_measure(labels.image).value_or(VoxelMeasure{"size", "voxels", 1});
  const std::string size = text("{} ({})", measure.quantity, measure.unit);
  const std::string unit = voxel_sides(labels.image).unit;
  Table table;
  for (const std::string& title : std::vector<std::string>{
           "label", "name", "dice", size, "reference " + size, text("mean surface distance ({})", unit),
           text("95% surface distance ({})", unit), text("largest surface distance ({})", unit)})
    table.columns.push_back({title, {}});
  for (const Match& match : matches) {
    table.columns[0].values.push_back(match.label);
    table.columns[1].words.push_back(
        (labels.styles.contains(match.label) ? labels : reference).style(match.label).name);
    const std::array figures{match.dice(),
                             measure.amount * static_cast<double>(match.voxels),
                             measure.amount * static_cast<double>(match.reference_voxels),
                             match.mean_distance,
                             match.distance_95,
                             match.largest_distance};
    for (std::size_t i = 0; i < figures.size(); ++i) table.columns[2 + i].values.push_back(figures[i]);
  }
  return table;
}

/// The reference on the grid of the labels. What does not arrive there cannot count against them, which is said.
Image placed_on(const Image& grid, const NamedData& reference, std::vector<std::string>& warnings) {
  const Image& original = reference.image();
  Image placed = labels_on_grid_of(grid, original);
  if (same_grid(grid, original)) return placed;
  const auto amount = [](const Image& image) {
    const double each = image.size().z > 1 ? image.geometry().voxel_volume() : image.geometry().pixel_area();
    return each * static_cast<double>(voxels_in(runs_of(image)));
  };
  const double before = amount(original);
  const double after = amount(placed);
  if (before > 0 && after == 0) throw Error(text("none of {} lies on the grid of the labels", reference.name));
  warnings.push_back(text("{} lies on another grid and was matched by place; {:.0f}% of its labels' size arrived.",
                          reference.name, before > 0 ? 100 * after / before : 100));
  return placed;
}

Image inside(const Image& labels, const std::optional<Rectangle>& roi) {
  if (!roi) return labels;
  const Box box = box_of(*roi, labels.size());
  return pulled_whole(labels, [&](const Image& one) { return padded(cropped(one, box), box.corner, one); });
}

void warn_of_mismatches(const std::vector<Match>& matches, const Labels& labels, const Labels& reference,
                        std::vector<std::string>& warnings) {
  const auto lonely =
      std::ranges::count_if(matches, [](const Match& match) { return std::isnan(match.mean_distance); });
  if (lonely > 0)
    warnings.push_back(
        text("{} of the {} labels are in only one of the two, and count with a Dice of 0.", lonely, matches.size()));
  for (const auto& [label, style] : labels.styles) {
    if (!reference.styles.contains(label) || reference.styles.at(label).name == style.name) continue;
    warnings.push_back(text("Labels are matched by number, and {} is '{}' here but '{}' in the reference.", label,
                            style.name, reference.styles.at(label).name));
    return;
  }
}

TaskResult run(const Request& request, Ruler ruler, Context& context) {
  const auto& labels = std::get<Labels>(request.inputs[0].data);
  const auto& reference = std::get<Labels>(request.inputs[1].data);
  const auto roi = request.arguments.find<Rectangle>("roi");
  TaskResult out;
  if (labels.image.buffer() == reference.image.buffer())
    out.warnings.emplace_back("The labels are compared with themselves.");
  const Image found = inside(labels.image, roi);
  const Image wanted = inside(placed_on(labels.image, request.inputs[1], out.warnings), roi);
  std::vector<Match> matches;
  Image differences;
  const auto find_differences = [&] {
    if (request.purpose.wants("differences")) differences = differences_of(found, wanted);
  };
  side_by_side({[&] { matches = matches_of(found, wanted, ruler, context); }, find_differences});
  if (matches.empty()) throw Error("there is nothing to compare: neither has a labelled voxel");
  warn_of_mismatches(matches, labels, reference, out.warnings);

  double dice = 0;
  for (const Match& match : matches) dice += match.dice();
  dice /= static_cast<double>(matches.size());
  const LabelStyles kinds{{1, {"Only in the labels", 0xFF8A3D}},
                          {2, {"Only in the reference", 0x4C8DFF}},
                          {3, {"Another label", 0xF47FC3}}};
  out.products = {{"differences", Labels{differences, kinds}}, {"agreement", table_of(matches, labels, reference)}};
  out.figures = {{"dice", dice}, {"labels", std::int64_t{std::ssize(matches)}}};
  out.summary = text("Mean Dice {:.3f} over {} label{}", dice, matches.size(), matches.size() == 1 ? "" : "s");
  return out;
}

}  // namespace

Task task(Ruler gpu_ruler) {
  return {.name = "compare",
          .title = "Compare labels",
          .help =
              "Measures labels against a reference: Dice, sizes, mean surface distance, HD95 and Hausdorff distance "
              "for each.",
          .inputs = {{"labels", {Kind::labels}}, {"reference", {Kind::labels}}},
          .parameters = {box_parameter()},
          .outputs = {{.name = "differences", .title = "Differences", .kind = Kind::labels},
                      {.name = "agreement", .title = "Agreement", .kind = Kind::table}},
          .run = on_either_device(run, measure_on_cpu, gpu_ruler),
          .one_thread_ms = for_each_voxel_ns(6),
          .topic = Topic::compare,
          .footprint = {1, 1}};
}

}  // namespace tessera::compare
