#include "core/methods/motion/task.hpp"

#include <numbers>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/image/resample.hpp"
#include "core/methods/motion/fit.hpp"

namespace tessera::motion {
namespace {

/// The columns of the table, which has a row for each frame.
struct MotionColumns {
  std::array<Column, 3> shifts, turns;
  Column displacement, match;
};

/// Framewise displacement sums the absolute changes of the six parameters (Power et al. 2012). The first frame has
/// none.
MotionColumns columns_of(const Corrected& corrected, const std::string& unit) {
  MotionColumns columns{.shifts = {},
                        .turns = {},
                        .displacement = {text("framewise displacement ({})", unit), {}},
                        .match = {"match", {}}};
  std::optional<std::pair<Vec3, Vec3>> before;
  for (const FrameMotion& frame : corrected.frames) {
    const auto [shift, turn] = shift_and_turn(frame.map, corrected.centre);
    double moved = before ? 0 : NAN;
    for (int axis = 0; axis < 3; ++axis) {
      columns.shifts.at(axis).values.push_back(shift[axis]);
      columns.turns.at(axis).values.push_back(turn[axis] * 180 / std::numbers::pi);
      if (before)
        moved +=
            std::abs(shift[axis] - before->first[axis]) + turn_radius * std::abs(turn[axis] - before->second[axis]);
    }
    columns.displacement.values.push_back(moved);
    columns.match.values.push_back(frame.match);
    before = {shift, turn};
  }
  for (int axis = 0; axis < 3; ++axis) {
    columns.shifts.at(axis).title = text("shift {} ({})", "xyz"[axis], unit);
    columns.turns.at(axis).title = text("rotation {} (deg)", "xyz"[axis]);
  }
  return columns;
}

Table with_columns(Table table, std::span<const Column> columns) {
  table.columns.insert(table.columns.end(), columns.begin(), columns.end());
  table.one_scale = true;
  return table;
}

/// The numbers of the frames that pass a test, in words.
std::string frames_where(const Corrected& corrected, int first_number, bool (*test)(const FrameMotion&)) {
  std::vector<std::string> numbers;
  for (int frame = 0; frame < std::ssize(corrected.frames); ++frame) {
    if (test(corrected.frames[frame])) numbers.push_back(std::to_string(first_number + frame));
  }
  return numbers.empty() ? "" : text("frame{} {}", numbers.size() > 1 ? "s" : "", listed(numbers, 8));
}

/// A diffusion direction stays with the tissue, and so turns back with its frame.
Image described_like(const Image& series, const Corrected& corrected) {
  Image result = corrected.series;
  inherit_values(result, series);
  inherit_times(result, series);
  std::vector<Weighting>& gradients = result.metadata().gradients;
  if (series.metadata().gradients.size() == corrected.frames.size()) gradients = series.metadata().gradients;
  for (std::size_t frame = 0; frame < gradients.size(); ++frame)
    gradients[frame].direction = corrected.frames[frame].map.inverse().direction(gradients[frame].direction);
  return result;
}

TaskResult run(const Request& request, Corrector corrector, Context& context) {
  const Image& series = request.inputs[0].image();
  const int first_number = request.purpose.first_frame_number;
  const Params params{request.arguments.find<int>("reference-frame"), request.purpose.wants("corrected")};
  if (params.reference >= series.frames())
    throw Error(text("there is no frame {}: they run from {} to {}", *params.reference + first_number, first_number,
                     series.frames() - 1 + first_number));
  const Corrected corrected = corrector(series, params, context);

  const std::string unit = series.geometry().space == Space::map ? "map units" : series.geometry().unit_name();
  const MotionColumns columns = columns_of(corrected, unit);
  const Table frames = frame_columns(series, first_number);
  const Table parameters = with_columns(with_columns(frames, columns.shifts), columns.turns);
  Transform transforms;
  for (const FrameMotion& frame : corrected.frames) transforms.linear_by_frame.push_back(frame.map);
  TaskResult out;
  out.products = {{"motion", with_columns(parameters, std::array{columns.displacement, columns.match})},
                  {"transforms", transforms},
                  {"displacement", with_columns(frames, std::array{columns.displacement})},
                  {"shifts", with_columns(frames, columns.shifts)},
                  {"rotations", with_columns(frames, columns.turns)}};
  if (params.resample) out.products.push_back({"corrected", described_like(series, corrected)});

  const auto moves = std::span(columns.displacement.values).subspan(1);
  const double mean = std::reduce(moves.begin(), moves.end()) / static_cast<double>(moves.size());
  const auto largest = std::ranges::max_element(moves);
  out.frame_to_show = static_cast<int>(largest - moves.begin()) + 1;
  const std::string poor =
      frames_where(corrected, first_number, [](const FrameMotion& one) { return one.match < 0.15 || !one.settled; });
  const std::string doubt =
      poor.empty() ? "" : poor + " found no firm match with the reference; look at the result there";
  if (!doubt.empty()) out.warnings.push_back(text("Not reliable: {}.", doubt));
  const std::string cut =
      frames_where(corrected, first_number, [](const FrameMotion& one) { return one.outside > 0.1; });
  if (!cut.empty())
    out.warnings.push_back(
        text("In {}, over a tenth of the body has left the field of view. The edge's values stand in for it.", cut));
  out.figures = {{"reference_frame", std::int64_t{first_number + corrected.reference}},
                 {"mean_fd_mm", mean},
                 {"max_fd_mm", *largest},
                 {"reliable", doubt.empty()},
                 {"reason", doubt}};
  out.chosen.set("reference-frame", corrected.reference);
  out.summary = text(
      "{} frames aligned to frame {}; framewise displacement {:.2f} {} on average, and {:.2f} at most, in frame {}",
      series.frames(), first_number + corrected.reference, mean, unit, *largest, first_number + out.frame_to_show);
  return out;
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const bool same = std::ranges::equal(first.get<Image>("corrected").bytes(), second.get<Image>("corrected").bytes());
  const double apart = std::abs(first.number("mean_fd_mm") - second.number("mean_fd_mm"));
  return {apart < 1e-3 ? 1.0 : 0.0, same ? "values identical" : text("mean displacements {:.2g} apart", apart)};
}

Output plot(const char* name, const char* title) {
  return {.name = name, .title = title, .kind = Kind::table, .role = Role::curve, .saved = false};
}

std::string objection(const Data& data) {
  const Image& series = grid_of(data);
  if (series.frames() == 1) return "it has one frame; if its third axis is time, read it as that (--time-axis)";
  return series.size().count() > 600'000'000 ? "a frame may have 600 million voxels at most" : "";
}

}  // namespace

Task task(Corrector on_gpu) {
  return {.name = "motion",
          .title = "Correct motion",
          .help =
              "Aligns every frame of a series rigidly to the best reference, as for fMRI, PET or a contrast study, and "
              "gives the motion parameters and the framewise displacement.",
          .inputs = {{.name = "input", .all_frames = true}},
          .parameters = {{.name = "reference-frame",
                          .title = "Reference frame",
                          .help = "The frame to align to. Unless given, the one that is most like all the others.",
                          .type = ParameterType::integer,
                          .counts_frames = true}},
          .outputs = {{.name = "corrected", .title = "Motion corrected", .role = Role::same_values},
                      {.name = "motion", .title = "Motion", .kind = Kind::table},
                      {.name = "transforms", .title = "Transforms", .kind = Kind::transform, .ending = ".tfm"},
                      plot("displacement", "Displacement"),
                      plot("shifts", "Shifts"),
                      plot("rotations", "Rotations")},
          .objection = objection,
          .made_for =
              [](const Data& data) { return grid_of(data).size().z > 1 && grid_of(data).metadata().frame_ms >= 200; },
          .run = on_either_device(run, correct_on_cpu, on_gpu),
          .compare = compare,
          .one_thread_ms =
              [](const Request& request) {
                return request.inputs[0].image().frames() * (6 + for_each_voxel_ns(40)(request));
              },
          .topic = Topic::compare,
          .listed_for = [](const Data& data) { return kind_of(data) == Kind::image && grid_of(data).frames() > 1; },
          .footprint = {4, 4}};
}

}  // namespace tessera::motion
