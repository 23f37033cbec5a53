#include "core/soundspeed/task.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/soundspeed/soundspeed.hpp"

namespace tessera::soundspeed {
namespace {

using Numbers = std::vector<double>;

const std::vector<std::string> criteria{"texture", "coherence", "plain-coherence", "auto"};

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
       .type = rectangle},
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

Box region_of(const Image& image, const std::optional<Rectangle>& roi) {
  if (!roi) return default_region(image.size());
  if (!image.metadata().recording) return box_of(*roi, image.size());
  const auto area = area_around(std::array{Vec3{roi->x.low, roi->y.low, 0}, Vec3{roi->x.high, roi->y.high, 0}}, image);
  const auto corners = corners_of({{0, 1.0 * image.size().x}, {0, 1.0 * image.size().y}}, image);
  if (!area)
    throw Error(text(
        "the region is outside the picture, which spans {:.1f} to {:.1f} mm across and {:.1f} to {:.1f} mm in depth",
        corners[0].x, corners[2].x, corners[0].y, corners[2].y));
  return box_of(*area, image.size());
}

Params params_of(const Image& image, const Arguments& arguments) {
  const bool channels = image.metadata().recording != nullptr;
  const auto &weights = arguments.get<Numbers>("weights"), &step = arguments.get<Numbers>("displacement");
  const auto& criterion = arguments.get<std::string>("criterion");
  if (weights.size() != 3) throw UsageError("weights must be three numbers");
  if (step.size() > 2 || std::ranges::any_of(step, [](double part) { return part != std::round(part); }))
    throw UsageError("the displacement must be one or two whole numbers");
  if (!channels && !arguments.has("speeds")) {
    throw UsageError(
        "give the speeds that the frames were formed with; an ordinary clip is all formed at one speed, so it holds no "
        "estimate");
  }
  Numbers usual;
  for (int speed = 1400; speed <= 1700; speed += 10) usual.push_back(speed);
  return {.speeds = arguments.find<Numbers>("speeds").value_or(usual),
          .region = region_of(image, arguments.find<Rectangle>("roi")),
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

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const Image& input = request.inputs[0].image;
  const Image image = input.size().z > 1 ? input.slices_as_frames() : input;
  const bool channels = image.metadata().recording != nullptr;
  const Params params = params_of(image, request.arguments);
  Result result = estimate(image, params, context, backend);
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
  if (channels && image.frames() > 1)
    out.warnings.push_back(text("The recording has {} frames; the task ran on the first.", image.frames()));
  out.chosen = {{"speeds", params.speeds}};
  Curve& curve = out.curves.emplace_back(Curve{.key = "curve",
                                               .x = {"speed (m/s)", params.speeds},
                                               .series = {{"score", result.score},
                                                          {"energy", result.energy},
                                                          {"contrast", result.contrast},
                                                          {"mean", result.mean}},
                                               .mark = result.speed});
  if (channels) curve.series.push_back({"coherence", result.coherence});
  const auto usual =
      std::ranges::min_element(params.speeds, {}, [](double speed) { return std::abs(speed - nominal_speed); });
  const Image best = best_picture(result, params.speeds[result.best_frame], channels);
  result.frames.metadata().window = {0, 255};
  out.layers = {{.name = "Best speed", .key = "best.png", .image = best, .display = {.overlay = Overlay::beside}},
                {.name = "Sweep",
                 .key = channels ? "sweep.tif" : "",
                 .image = std::move(result.frames),
                 .display = {.frame = static_cast<int>(usual - params.speeds.begin())}}};
  return out;
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const auto &a = first.curves[0].mark, &b = second.curves[0].mark;
  if (!a || !b) return a == b ? Agreement{1, "no estimate from either"} : Agreement{0, "only one gave an estimate"};
  return {std::abs(*a - *b) <= 1 ? 1.0 : 0.0,
          a == b ? "speeds identical" : text("speeds differ by {:.2g} m/s", std::abs(*a - *b))};
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  return {
      .name = "soundspeed",
      .title = "Speed of sound",
      .help = "Finds the speed that focuses a region best, from channel data or from frames formed at known speeds.",
      .inputs = {"input"},
      .parameters = parameters(),
      .live = true,
      .all_frames = true,
      .objection =
          [](const Image& image) {
            return image.metadata().recording || image.frames() * image.size().z >= 3
                       ? ""
                       : "it needs ultrasound channel data, or three or more frames";
          },
      .made_for = [](const Image& image) { return image.metadata().recording != nullptr; },
      .run = [gpu_backend](
                 const Request& request, Device device,
                 Context& context) { return run(request, device == Device::gpu ? gpu_backend : cpu_backend, context); },
      .compare = compare};
}

}  // namespace tessera::soundspeed
