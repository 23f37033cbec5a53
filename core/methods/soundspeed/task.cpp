#include "core/methods/soundspeed/task.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/soundspeed/soundspeed.hpp"

namespace tessera::soundspeed {
namespace {

using Numbers = std::vector<double>;

const std::vector<std::string> criteria{"texture", "coherence", "plain-coherence", "auto"};

/// Channel data has no pixels of its own, so its regions are in mm.
Rectangle region_drawn(const Rectangle& drawn, const Image& picture, Kind input) {
  if (input != Kind::recording) return drawn;
  const auto corners = corners_of(drawn, picture);
  return {{corners[0].x, corners[2].x}, {corners[0].y, corners[2].y}};
}

std::vector<Parameter> parameters() {
  using enum ParameterType;
  return {
      {.name = "speeds",
       .title = "Speeds",
       .help = "As FIRST:LAST:STEP. For frames, those that they were formed with; for channel data, those to try "
               "(1400:1700:10 unless given).",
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
      {.name = "criterion",
       .title = "Criterion",
       .help = "Coherence is weighted by intensity. Auto takes texture for frames, coherence for one wave or bright "
               "targets, and otherwise plain coherence.",
       .type = choice,
       .default_value = "auto",
       .choices = criteria},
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
       .help = "Channel data: how much later than its time of flight an echo peaks. Leaving out 0.5 reads about 10 m/s "
               "low.",
       .default_value = 0.0,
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
  const auto [size, geometry] = grid_for(recording);
  if (!roi) return default_region(size);
  const Image image = Image::deferred(SampleType::uint8, size, geometry);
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
Params params_of(const Arguments& arguments) {
  const auto &weights = arguments.get<Numbers>("weights"), &step = arguments.get<Numbers>("displacement");
  const auto& criterion = arguments.get<std::string>("criterion");
  if (weights.size() != 3) throw UsageError("weights must be three numbers");
  if (step.size() > 2 || std::ranges::any_of(step, [](double part) { return part != std::round(part); }))
    throw UsageError("the displacement must be one or two whole numbers");
  Numbers usual;
  for (int speed = 1400; speed <= 1700; speed += 10) usual.push_back(speed);
  return {.speeds = arguments.find<Numbers>("speeds").value_or(usual),

          .criterion = static_cast<Criterion>(std::ranges::find(criteria, criterion) - criteria.begin()),
          .weights = {weights[0], weights[1], weights[2]},
          .window = arguments.get<int>("window"),
          .displacement = nearest_voxel({step[0], step.size() > 1 ? step[1] : 0, 0}),
          .focusing = {arguments.get<double>("f-number"), arguments.get<double>("pulse-lag") * 1e-6}};
}

/// The best frame, with its rows at their true depths if those are known.
Image best_picture(const Result& result, double speed, bool stretch) {
  const Image frame = result.frames.frame(result.best_frame);
  Geometry geometry = frame.geometry();
  if (stretch) {
    geometry.to_world.axes[1].y *= speed / nominal_speed;
    geometry.to_world.origin.y *= speed / nominal_speed;
  }
  Image best(SampleType::uint8, frame.size(), geometry);
  std::ranges::copy(frame.bytes(), best.writable_bytes().begin());
  best.metadata().window = {0, 255};
  best.metadata().frame_speeds = {speed};
  return best;
}

Result estimate_from(const Data& input, const Arguments& arguments, Params params, BackendFactory backend,
                     Context& context) {
  const auto roi = arguments.find<Rectangle>("roi");
  if (const auto* recording = std::get_if<Recording>(&input)) {
    params.region = region_in(*recording, roi);
    return estimate(*recording, params, context, backend);
  }
  if (!arguments.has("speeds")) {
    throw UsageError(
        "give the speeds that the frames were formed with; an ordinary clip is all formed at one speed, so it holds no "
        "estimate");
  }
  const auto& image = std::get<Image>(input);
  const Image frames = image.size().z > 1 ? image.slices_as_frames() : image;
  params.region = region_in(frames, roi);
  return estimate(frames, params, context, backend);
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Data& input = request.inputs[0].data;
  const bool channels = kind_of(input) == Kind::recording;
  const Params params = params_of(request.arguments);
  Result result = estimate_from(input, request.arguments, params, backend, context);
  const std::string& criterion = criteria[static_cast<int>(result.criterion)];

  TaskResult out;
  out.figures = {{"speed", {}}, {"reliable", result.doubt.empty()}, {"reason", {}}, {"criterion", criterion}};
  if (result.speed) out.figures[0].value = *result.speed;
  out.summary = result.speed ? text("{:.0f} m/s by {}{}", *result.speed, criterion,
                                    result.doubt.empty() ? "" : ", but not reliable")
                             : "No estimate";
  if (!result.doubt.empty()) {
    out.figures[2].value = result.doubt;
    out.warnings.push_back("Not reliable: " + result.doubt + ".");
  }
  if (const int frames = grid_of(input).frames(); channels && frames > 1)
    out.warnings.push_back(text("The recording has {} frames; the task ran on the first.", frames));
  out.chosen = {{"speeds", params.speeds}};
  Table curve{.columns = {{"speed (m/s)", params.speeds},
                          {"score", result.score},
                          {"energy", result.energy},
                          {"contrast", result.contrast},
                          {"mean", result.mean}},
              .mark = result.speed};
  if (channels) curve.columns.push_back({"coherence", result.coherence});
  const Image best = best_picture(result, params.speeds[result.best_frame], channels);
  result.frames.metadata().window = {0, 255};
  out.products = {{"best", best}, {channels ? "sweep" : "frames", result.frames}, {"curve", curve}};
  return out;
}

std::string objection_to(const Data& input) {
  const Image& image = grid_of(input);
  if (kind_of(input) == Kind::recording || image.frames() * image.size().z >= 3) return {};
  return "it needs ultrasound channel data, or three or more frames";
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const auto &a = first.get<Table>("curve").mark, &b = second.get<Table>("curve").mark;
  if (!a || !b) return a == b ? Agreement{1, "no estimate from either"} : Agreement{0, "only one gave an estimate"};
  return {std::abs(*a - *b) <= 1 ? 1.0 : 0.0,
          a == b ? "speeds identical" : text("speeds differ by {:.2g} m/s", std::abs(*a - *b))};
}

double one_thread_ms(const Request& request) {
  const NamedData& input = request.inputs[0];
  const double nanoseconds_each = kind_of(input.data) == Kind::recording ? 1500 : 1.5;
  return 1e-6 * nanoseconds_each * static_cast<double>(input.image().sample_count());
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  return {
      .name = "soundspeed",
      .title = "Speed of sound",
      .help = "Finds the speed that focuses a region best, from channel data or from frames formed at known speeds.",
      .inputs = {{.name = "input", .kinds = {Kind::image, Kind::recording}, .all_frames = true}},
      .parameters = parameters(),
      .outputs = {{.name = "best", .title = "Best speed", .role = Role::alternative, .ending = ".png"},
                  {.name = "sweep", .title = "Sweep", .count = Output::Count::optional, .ending = ".tif"},
                  {.name = "frames", .title = "Sweep", .count = Output::Count::optional, .saved = false},
                  {.name = "curve", .title = "Scores", .kind = Kind::table, .role = Role::curve}},
      .live = true,
      .objection = objection_to,
      .made_for = [](const Data& input) { return kind_of(input) == Kind::recording; },
      .run = on_either_device(run, cpu_backend, gpu_backend),
      .compare = compare,
      .one_thread_ms = one_thread_ms,
      .for_patients = true};
}

}  // namespace tessera::soundspeed
