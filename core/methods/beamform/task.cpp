#include "core/methods/beamform/task.hpp"

#include "core/base/error.hpp"
#include "core/base/text.hpp"
#include "core/methods/beamform/quality_tables.hpp"
#include "core/methods/soundspeed/report.hpp"
#include "core/methods/soundspeed/task.hpp"

namespace tessera::beamform {
namespace {

using soundspeed::BackendFactory;
using soundspeed::Imaging;

Parameter places_parameter(std::string name, std::string title, std::string tuple, std::string help,
                           std::vector<std::string> needs = {}) {
  return {.name = std::move(name),
          .title = std::move(title),
          .help = std::move(help),
          .type = ParameterType::numbers,
          .unit = "mm",
          .minimum = -10'000,
          .maximum = 10'000,
          .needs = std::move(needs),
          .tuple = std::move(tuple)};
}

std::vector<Parameter> parameters() {
  return {{.name = "speed",
           .title = "Speed",
           .help = "Of sound in the medium. Unless given, it is estimated.",
           .unit = "m/s",
           .minimum = 100,
           .maximum = 20'000},
          {.name = "pulse-lag",
           .title = "Pulse lag",
           .help = "How much later than its time of flight an echo peaks. Unless given, it is estimated with the "
                   "speed, and is 0 if that is given.",
           .unit = "µs",
           .minimum = -100,
           .maximum = 100},
          {.name = "roi",
           .title = "Region",
           .help = "What to form: across, then in depth, in mm. Unless given, all that was recorded.",
           .type = ParameterType::rectangle,
           .from_drawing = soundspeed::region_drawn},
          {.name = "pixel",
           .title = "Pixel size",
           .help = "One side, or the width and the height. Unless given, 0.4 wavelengths.",
           .type = ParameterType::numbers,
           .unit = "mm",
           .minimum = 0.001,
           .maximum = 100},
          {.name = "dynamic-range",
           .title = "Dynamic range",
           .help = "From black to the picture's brightest echo.",
           .default_value = 60.0,
           .unit = "dB",
           .minimum = 6,
           .maximum = 120},
          {.name = "iq",
           .title = "Keep IQ",
           .help = "Give the complex picture too, mixed down along its range.",
           .type = ParameterType::flag,
           .default_value = false,
           .advanced = true},
          {.name = "f-number",
           .title = "F-number",
           .help = "Depth over the width of the receiving aperture.",
           .default_value = 1.5,
           .minimum = 0.1,
           .maximum = 20,
           .advanced = true},
          places_parameter("target", "Target", "X,Z", "Near a point target, to measure its widths at -6 dB."),
          places_parameter("inside", "Inside", "X,Z,R[,RZ]",
                           "A circle or an ellipse, to measure its contrast, CNR and gCNR.", {"outside"}),
          places_parameter("outside", "Outside", "X,Z,R[,RZ]", "The background for that: one for all, or one for each.",
                           {"inside"}),
          places_parameter("line", "Line", "X0,Z0,X1,Z1", "To give the profile along it.")};
}

/// Sets the speed and the lag, estimating them in one frame unless the speed is given, and reports them.
void settle_speed(Imaging& imaging, TaskResult& result, const Recording& frame, const Arguments& arguments,
                  BackendFactory backend, Context& context) {
  imaging.focusing = {arguments.get<double>("f-number"), 1e-6 * arguments.find<double>("pulse-lag").value_or(0)};
  imaging.speed = arguments.find<double>("speed").value_or(frame.speed);
  std::string source = "given";
  std::string lag =
      imaging.focusing.pulse_lag == 0 ? "" : text("a pulse lag of {:g} µs", 1e6 * imaging.focusing.pulse_lag);
  if (!arguments.has("speed")) {
    const soundspeed::Result estimate = soundspeed::estimate(frame,
                                                             {.speeds = soundspeed::speeds_around(frame.speed),
                                                              .region = soundspeed::default_region(frame),
                                                              .focusing = imaging.focusing,
                                                              .lag_is_given = arguments.has("pulse-lag"),
                                                              .pictures = false},
                                                             context, backend);
    source = estimate.doubt.empty() ? "estimate" : "file";
    if (estimate.doubt.empty()) {
      imaging.speed = estimate.speed.value();
      imaging.focusing = estimate.used.focusing;
      if (lag.empty()) lag = soundspeed::lag_words(estimate.lag);
    } else {
      result.warnings.push_back(text(
          "The speed could not be estimated, so the recording's own {:g} m/s is used. Give the speed, or run Speed of "
          "sound (soundspeed) for the reason.",
          frame.speed));
    }
  }
  result.figures = {{"speed", imaging.speed}, {"speed_from", source}, {"pulse_lag", 1e6 * imaging.focusing.pulse_lag}};
  result.summary = text("Formed at {:.0f} m/s{}{}", imaging.speed, source == "estimate" ? " (estimated)" : "",
                        lag.empty() ? "" : ", with " + lag);
}

soundspeed::PixelGrid grid_for(const Recording& recording, double speed, const Arguments& arguments) {
  const auto pixel =
      arguments.find<std::vector<double>>("pixel").value_or(std::vector{400 * recording.speed / recording.frequency});
  if (pixel.size() > 2) throw UsageError("the pixel size must be one or two numbers");
  const Rectangle all = soundspeed::field_of_view(recording, speed);
  const Rectangle area = arguments.find<Rectangle>("roi").value_or(all);
  if (area.x.high < all.x.low || area.x.low > all.x.high || area.y.high < all.y.low || area.y.low > all.y.high) {
    throw Error(text(
        "the region is outside the picture, which spans {:.1f} to {:.1f} mm across and {:.1f} to {:.1f} mm in depth",
        all.x.low, all.x.high, all.y.low, all.y.high));
  }
  return soundspeed::grid_over(area, pixel.front(), pixel.back());
}

TaskResult run(const Request& request, BackendFactory backend, Context& context) {
  const auto& recording = std::get<Recording>(request.inputs[0].data);
  const Recording frame = recording.frame(request.purpose.frame);
  const Arguments& arguments = request.arguments;
  TaskResult result;
  Imaging imaging{.envelope = true, .iq = arguments.get<bool>("iq"), .decibels = true};
  settle_speed(imaging, result, frame, arguments, backend, context);
  imaging.grid = grid_for(recording, imaging.speed, arguments);
  const auto device = backend(context);
  add_quality(result, arguments, frame, imaging, *device, context);
  soundspeed::Pictures pictures = soundspeed::form_pictures(recording, imaging, *device, context);
  pictures.decibels.metadata().window = {-arguments.get<double>("dynamic-range"), 0};
  result.products.insert(result.products.begin(), {{"picture", pictures.decibels}, {"envelope", pictures.envelope}});
  if (imaging.iq) result.products.push_back({"iq", pictures.iq});
  return result;
}

Agreement compare(const TaskResult& first, const TaskResult& second) {
  const double apart = std::abs(first.number("speed") - second.number("speed"));
  const auto a = first.get<Image>("envelope").samples<float>();
  const auto b = second.get<Image>("envelope").samples<float>();
  if (apart > 1) return {0, text("speeds differ by {:.2g} m/s", apart)};
  // Estimates that differ at all may give a row more.
  if (a.size() != b.size()) return {1, text("speeds differ by {:.2g} m/s", apart)};
  double difference = 0;
  double sum = 1e-30;
  for (std::size_t i = 0; i < a.size(); ++i) {
    difference += std::abs(a[i] - b[i]);
    sum += a[i];
  }
  return {difference < 0.01 * sum ? 1.0 : 0.0, text("envelopes differ by {:.2g}%", 100 * difference / sum)};
}

double one_thread_ms(const Request& request) {
  const auto& recording = std::get<Recording>(request.inputs[0].data);
  const double estimating = request.arguments.has("speed") ? 0 : 12;
  return soundspeed::picture_ms(recording) * (recording.samples.frames() + estimating);
}

int line_count(const Request& request) {
  return static_cast<int>(request.arguments.find<std::vector<double>>("line").value_or(std::vector<double>()).size() /
                          4);
}

}  // namespace

Task task(BackendFactory gpu_backend) {
  using enum Output::Count;
  const auto is_recording = [](const Data& input) { return kind_of(input) == Kind::recording; };
  return {
      .name = "beamform",
      .title = "Beamform",
      .help =
          "Forms pictures from ultrasound channel data at one speed of sound, and measures their widths and contrast.",
      .inputs = {{.name = "input", .kinds = {Kind::recording}, .all_frames = true}},
      .parameters = parameters(),
      .outputs = {{.name = "picture", .title = "Picture", .role = Role::alternative, .ending = ".png"},
                  {.name = "envelope", .title = "Envelope", .role = Role::detail, .ending = ".tif"},
                  {.name = "iq",
                   .title = "IQ",
                   .role = Role::detail,
                   .count = optional,
                   .expected = one_with("iq"),
                   .ending = ".tif"},
                  {.name = "targets",
                   .title = "Targets",
                   .kind = Kind::table,
                   .count = optional,
                   .expected = one_with("target")},
                  {.name = "contrast",
                   .title = "Contrast",
                   .kind = Kind::table,
                   .count = optional,
                   .expected = one_with("inside")},
                  {.name = "line",
                   .title = "Line",
                   .kind = Kind::table,
                   .role = Role::curve,
                   .count = several,
                   .expected = line_count}},
      .live = true,
      .objection = [=](const Data& input) { return is_recording(input) ? "" : "it needs ultrasound channel data"; },
      .run = on_either_device(run, soundspeed::cpu_backend, gpu_backend),
      .compare = compare,
      .one_thread_ms = one_thread_ms,
      .topic = Topic::ultrasound,
      .listed_for = is_recording};
}

}  // namespace tessera::beamform
