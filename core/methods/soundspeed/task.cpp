#include "core/methods/soundspeed/task.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/soundspeed/report.hpp"

namespace tessera::soundspeed {
namespace {

using Numbers = std::vector<double>;

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {
      {.name = "speeds",
       .title = "Speeds",
       .help = "As FIRST:LAST:STEP. For frames, those that they were formed with; for channel data, those to try "
               "(unless given, 31 around the file's own: 1400:1700:10 for 1540).",
       .type = numbers,
       .unit = "m/s",
       .minimum = 100,
       .maximum = 10'000},
      {.name = "roi",
       .title = "Region",
       .help = "Where to judge the focus: across, then in depth; in mm for channel data and in pixels for frames. "
               "Unless given, the middle.",
       .type = rectangle,
       .from_drawing = region_drawn},
      {.name = "layers",
       .title = "Layers",
       .help = "Channel data: find up to this many layers, with their speeds and boundaries, and form the picture with "
               "them.",
       .type = integer,
       .minimum = 1,
       .maximum = most_layers},
      {.name = "criterion",
       .title = "Criterion",
       .help = "Coherence is weighted by intensity. Auto takes texture for frames, coherence for focused beams or "
               "bright targets, squared coherence for one wave, and otherwise plain coherence.",
       .type = choice,
       .default_value = "auto",
       .choices = criterion_names()},
      {.name = "weights",
       .title = "Texture weights",
       .help = "Of energy, contrast and mean.",
       .type = numbers,
       .default_value = Numbers{0, 0, 1},
       .minimum = -100,
       .maximum = 100,
       .advanced = true},
      {.name = "window",
       .title = "Window",
       .help = "The side of the squares that texture is measured in.",
       .type = integer,
       .default_value = 32,
       .unit = "px",
       .minimum = 2,
       .maximum = largest_window,
       .advanced = true},
      {.name = "displacement",
       .title = "Displacement",
       .help = "From one pixel of a pair to the other: across, then in depth.",
       .type = numbers,
       .default_value = Numbers{3, 0},
       .unit = "px",
       .minimum = -63,
       .maximum = 63,
       .advanced = true},
      {.name = "f-number",
       .title = "F-number",
       .help = "Channel data: depth over the width of the receiving aperture.",
       .default_value = 1.5,
       .minimum = 0.1,
       .maximum = 20,
       .advanced = true},
      {.name = "pulse-lag",
       .title = "Pulse lag",
       .help = "Channel data: how much later than its time of flight an echo peaks. Unless given, it is estimated.",
       .unit = "µs",
       .minimum = -100,
       .maximum = 100,
       .advanced = true},
  };
}

Box region_in(const Image& frames, const std::optional<Rectangle>& roi) {
  return roi ? box_of(*roi, frames.size()) : default_region(frames.size());
}

Box region_in(const Recording& recording, const std::optional<Rectangle>& roi) {
  if (!roi) return default_region(recording);
  const Scan scan = scan_of(recording);
  const Geometry& geometry = scan.geometry;
  const Image image = Image::deferred(SampleType::uint8, scan.size, geometry);
  const auto area = area_around(std::array{Vec3{roi->x.low, roi->y.low, 0}, Vec3{roi->x.high, roi->y.high, 0}}, image);
  const auto corners = corners_of({{0, 1.0 * image.size().x}, {0, 1.0 * image.size().y}}, image);
  const bool inside = roi->x.high > corners[0].x && roi->x.low < corners[2].x && roi->y.high > corners[0].y &&
                      roi->y.low < corners[2].y;
  if (!area && inside)
    throw Error(text("the region is thinner than a pixel, which is {:.2g} by {:.2g} mm", geometry.spacing().x,
                     geometry.spacing().y));
  if (!area)
    throw Error(text(
        "the region is outside the picture, which spans {:.1f} to {:.1f} mm across and {:.1f} to {:.1f} mm in depth",
        corners[0].x, corners[2].x, corners[0].y, corners[2].y));
  return box_of(*area, image.size());
}

/// All but the region.
Params params_of(const Arguments& arguments, double usual_speed) {
  const auto& weights = arguments.get<Numbers>("weights");
  const auto& step = arguments.get<Numbers>("displacement");
  const auto criterion = std::ranges::find(criterion_names(), arguments.get<std::string>("criterion"));
  if (weights.size() != 3) throw UsageError("weights must be three numbers");
  if (step.size() > 2 || std::ranges::any_of(step, [](double part) { return part != std::round(part); }))
    throw UsageError("the displacement must be one or two whole numbers");
  return {.speeds = arguments.find<Numbers>("speeds").value_or(speeds_around(usual_speed)),
          .criterion = static_cast<Criterion>(criterion - criterion_names().begin()),
          .weights = {weights[0], weights[1], weights[2]},
          .window = arguments.get<int>("window"),
          .displacement = nearest_voxel({step[0], step.size() > 1 ? step[1] : 0, 0}),
          .focusing = {arguments.get<double>("f-number"), arguments.find<double>("pulse-lag").value_or(0) * 1e-6},
          .layers = arguments.find<int>("layers").value_or(0),
          .region_is_given = arguments.has("roi"),
          .speeds_are_given = arguments.has("speeds"),
          .lag_is_given = arguments.has("pulse-lag")};
}

TaskResult run_on_recording(const Recording& recording, const Request& request, BackendFactory backend,
                            Context& context) {
  Params params = params_of(request.arguments, recording.speed);
  params.region = region_in(recording, request.arguments.find<Rectangle>("roi"));
  const Result result = estimate(recording.frame(request.purpose.frame), params, context, backend);
  TaskResult report = report_of(result, &recording);
  if (recording.samples.frames() == 1 || request.purpose.preview) return report;
  add_moments(report, follow(recording, result.used, context, backend), recording, request.purpose.frame);
  return report;
}

TaskResult run_on_frames(const Image& image, const Arguments& arguments, BackendFactory backend, Context& context) {
  Params params = params_of(arguments, nominal_speed);
  if (!arguments.has("speeds")) {
    throw UsageError(
        "give the speeds that the frames were formed with; an ordinary clip is all formed at one speed, so it holds no "
        "estimate");
  }
  const Image frames = image.size().z > 1 ? image.slices_as_frames() : image;
  params.region = region_in(frames, arguments.find<Rectangle>("roi"));
  return report_of(estimate(frames, params, context, backend), nullptr);
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Data& input = request.inputs[0].data;
  if (const auto* recording = std::get_if<Recording>(&input))
    return run_on_recording(*recording, request, backend, context);
  return run_on_frames(std::get<Image>(input), request.arguments, backend, context);
}

/// Channel data, or pictures that may be of one scene at several speeds.
bool may_be_ultrasound(const Data& input) {
  const Image& image = grid_of(input);
  const bool is_stack = image.frames() > 1 ? image.size().z == 1 : image.size().z > 1 && image.metadata().raster;
  const std::string& modality = image.metadata().modality;
  return kind_of(input) == Kind::recording ||
         (is_stack && image.geometry().space != Space::map && (modality.empty() || modality == "US"));
}

std::string objection_to(const Data& input) {
  const Image& image = grid_of(input);
  if (kind_of(input) == Kind::recording || image.frames() * image.size().z >= 3) return {};
  return "it needs ultrasound channel data, or three or more frames";
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const auto& a = first.get<Table>("curve").mark;
  const auto& b = second.get<Table>("curve").mark;
  if (!a || !b) return a == b ? Agreement{1, "no estimate from either"} : Agreement{0, "only one gave an estimate"};
  return {std::abs(*a - *b) <= 1 ? 1.0 : 0.0,
          a == b ? "speeds identical" : text("speeds differ by {:.2g} m/s", std::abs(*a - *b))};
}

double one_thread_ms(const Request& request) {
  const NamedData& input = request.inputs[0];
  const auto* recording = std::get_if<Recording>(&input.data);
  if (!recording) return 1.5e-6 * static_cast<double>(input.image().sample_count());
  // Each further frame has only its region formed.
  return 31 * picture_ms(*recording) * (0.75 + 0.25 * recording->samples.frames());
}

const Recording* recording_in(const Request& request) { return std::get_if<Recording>(&request.inputs[0].data); }

int sweep_count(const Request& request) { return recording_in(request) ? 1 : 0; }

int profile_count(const Request& request) {
  const Recording* recording = recording_in(request);
  return recording && is_compounded(*recording) ? 1 : 0;
}

int over_time_count(const Request& request) {
  const Recording* recording = recording_in(request);
  return recording && recording->samples.frames() > 1 ? 1 : 0;
}

}  // namespace

Rectangle region_drawn(const Rectangle& drawn, const Image& picture, Kind input) {
  if (input != Kind::recording) return drawn;
  const auto corners = corners_of(drawn, picture);
  return {{corners[0].x, corners[2].x}, {corners[0].y, corners[2].y}};
}

double picture_ms(const Recording& recording) {
  // Each pixel adds up about half of the elements.
  const Extent size = recording.samples.size();
  const int waves = focal_depth(recording) > 0 ? 1 : size.z;
  const double sums = static_cast<double>(whole_of(scan_of(recording)).size.count()) * waves * size.y / 2;
  return 2.5e-6 * sums + 2e-6 * static_cast<double>(size.count());
}

Task task(BackendFactory gpu_backend) {
  return {.name = "soundspeed",
          .title = "Speed of sound",
          .help =
              "Estimates the speed of sound that focuses a region best, from channel data or from frames formed at "
              "known speeds.",
          .inputs = {{.name = "input", .kinds = {Kind::image, Kind::recording}, .all_frames = true}},
          .parameters = parameters(),
          .outputs = {{.name = "best", .title = "Best speed", .role = Role::alternative, .ending = ".png"},
                      {.name = "sweep",
                       .title = "Sweep",
                       .count = Output::Count::optional,
                       .expected = sweep_count,
                       .ending = ".tif"},
                      {.name = "frames", .title = "Sweep", .count = Output::Count::optional, .saved = false},
                      {.name = "curve", .title = "Scores", .kind = Kind::table, .role = Role::curve},
                      {.name = "profile",
                       .title = "By depth",
                       .kind = Kind::table,
                       .role = Role::curve,
                       .count = Output::Count::optional,
                       .expected = profile_count},
                      {.name = "over_time",
                       .title = "Over time",
                       .kind = Kind::table,
                       .role = Role::curve,
                       .count = Output::Count::optional,
                       .expected = over_time_count}},
          .live = true,
          .objection = objection_to,
          .made_for = [](const Data& input) { return kind_of(input) == Kind::recording; },
          .run = on_either_device(run, cpu_backend, gpu_backend),
          .compare = compare,
          .one_thread_ms = one_thread_ms,
          .topic = Topic::ultrasound,
          .listed_for = may_be_ultrasound};
}

}  // namespace tessera::soundspeed
