#include "core/methods/soundspeed/report.hpp"

#include <algorithm>

#include "core/base/text.hpp"
#include "core/methods/soundspeed/picture.hpp"

namespace tessera::soundspeed {
namespace {

/// The layers that were asked for and found, if there are several.
const Medium* layers_in(const Result& result, const Params& params) {
  const bool found = params.layers > 0 && result.layering && result.layering->medium.speeds.size() > 1;
  return found ? &result.layering->medium : nullptr;
}

/// One frame, with its rows `stretch` times as deep.
Image stretched(const Image& frame, double stretch) {
  Geometry geometry = frame.geometry();
  geometry.to_world.axes[1].y *= stretch;
  geometry.to_world.origin.y *= stretch;
  Image picture(SampleType::uint8, frame.size(), geometry);
  std::ranges::copy(frame.bytes(), picture.writable_bytes().begin());
  return picture;
}

/// The best frame; from a recording, with its echoes at their true places.
Image best_picture(const Result& result, const Params& params, const Recording* recording) {
  const double speed = params.speeds[result.best_frame];
  const Medium* layers = layers_in(result, params);
  const std::optional<Scan> scan = recording ? std::optional(scan_of(*recording)) : std::nullopt;
  Image best;
  if (scan && (layers || !scan->upright)) {
    const Medium medium = layers ? *layers : Medium{{speed}};
    best = true_picture(*scan, result.frames, params.speeds, medium, params.focusing.f_number);
  } else {
    best = stretched(result.frames.frame(result.best_frame), scan ? speed / nominal_speed : 1);
  }
  best.metadata().window = {0, 255};
  if (!layers) best.metadata().frame_speeds = {speed};
  return best;
}

Table score_table(const Result& result, const Params& params) {
  Table table{.columns = {{"speed (m/s)", params.speeds},
                          {"score", result.score},
                          {"energy", result.energy},
                          {"contrast", result.contrast},
                          {"mean", result.mean}},
              .mark = result.speed};
  if (!result.coherence.empty()) table.columns.push_back({"coherence", result.coherence});
  return table;
}

/// Depths are true ones, by the layers if there are any and otherwise by each band's own average.
Table profile_table(const Result& result, const Params& params) {
  const Medium* layers = layers_in(result, params);
  Column depths{"depth (mm)", {}};
  Column averages{"average speed (m/s)", {}};
  Column fitted{"fitted average (m/s)", {}};
  Column own{"layer's speed (m/s)", {}};
  for (const Band& band : result.profile) {
    depths.values.push_back((layers ? *layers : Medium{{band.speed}}).true_depth(band.depth));
    averages.values.push_back(band.speed);
    if (!layers) continue;
    fitted.values.push_back(layers->average_speed(band.depth));
    own.values.push_back(
        layers->speeds[std::ranges::upper_bound(layers->boundaries, band.depth) - layers->boundaries.begin()]);
  }
  Table table{.columns = {depths, averages}, .one_scale = true};
  if (layers) table.columns.insert(table.columns.end(), {fitted, own});
  return table;
}

std::string speed_words(const Result& result) {
  if (!result.speed) return "No estimate";
  const std::string& criterion = criterion_names()[static_cast<int>(result.criterion)];
  if (!result.doubt.empty()) return text("{:.0f} m/s by {}, but not reliable", *result.speed, criterion);
  if (!result.interval) return text("{:.0f} m/s by {}", *result.speed, criterion);
  return text("{:.0f} m/s by {} (95% interval {:.0f} to {:.0f})", *result.speed, criterion,
              std::floor(result.interval->low), std::ceil(result.interval->high));
}

/// What an unknown lag would do: it takes its share of the echoes' time from the squared speed, most near the probe.
std::string lag_warning(double speed, double shown_depth) {
  const double lag_mm = 1000 * 0.5e-6 * nominal_speed / 2;
  return text(
      "This assumes that echoes peak at their time of flight. A pulse lag of 0.5 µs would make the first speed read "
      "about {:.0f} m/s low: measure it in a uniform phantom, and give it as --pulse-lag.",
      speed * lag_mm / shown_depth / 2);
}

void add_layers(TaskResult& report, const Result& result, const Params& params) {
  const Medium* layers = layers_in(result, params);
  if (params.focusing.pulse_lag == 0 && result.layering) {
    const double middle = layers ? 0.6 * layers->boundaries[0] : result.profile[result.profile.size() / 2].depth;
    report.warnings.push_back(lag_warning(result.layering->medium.speeds[0], middle));
  }
  if (!layers) {
    report.set({"layer_speeds", result.speed ? std::vector{*result.speed} : std::vector<double>()});
    report.set({"layer_depths", std::vector<double>()});
    if (result.layering && params.layers > 1) report.summary += "; no step between layers was found";
    return;
  }
  std::vector<double> depths;
  report.summary.clear();
  for (std::size_t i = 0; i < layers->boundaries.size(); ++i) {
    depths.push_back(layers->true_depth(layers->boundaries[i]));
    report.summary += text("{:.0f} m/s down to {:.1f} mm, then ", layers->speeds[i], depths.back());
  }
  report.summary += text("{:.0f} m/s{}", layers->speeds.back(), result.doubt.empty() ? "" : ", but not reliable");
  report.set({"layer_speeds", layers->speeds});
  report.set({"layer_depths", depths});
  if (std::ssize(layers->speeds) < params.layers)
    report.warnings.push_back(text("The echoes show only {} layers clearly.", layers->speeds.size()));
}

void add_figures(TaskResult& report, const Result& result, const Params& params) {
  report.figures = {{"speed", {}},
                    {"interval", {}},
                    {"reliable", result.doubt.empty()},
                    {"reason", {}},
                    {"criterion", criterion_names()[static_cast<int>(result.criterion)]},
                    {"pulse_lag", {}}};
  if (result.speed) report.set({"speed", *result.speed});
  if (result.interval) report.set({"interval", std::vector{result.interval->low, result.interval->high}});
  if (!result.doubt.empty()) report.set({"reason", result.doubt});
  if (result.layering && result.layering->lag)
    report.set({"pulse_lag", 1e6 * (params.focusing.pulse_lag + result.layering->lag->seconds)});
}

}  // namespace

const std::vector<std::string>& criterion_names() {
  static const std::vector<std::string> names{"texture", "coherence", "plain-coherence", "auto"};
  return names;
}

TaskResult report_of(const Result& result, const Params& params, const Recording* recording) {
  TaskResult report;
  add_figures(report, result, params);
  report.summary = speed_words(result);
  if (!result.doubt.empty()) report.warnings.push_back("Not reliable: " + result.doubt + ".");
  if (params.layers > 0) add_layers(report, result, params);
  report.chosen = {{"speeds", params.speeds}};
  Image frames = result.frames;
  frames.metadata().window = {0, 255};
  report.products = {{"best", best_picture(result, params, recording)},
                     {recording ? "sweep" : "frames", frames},
                     {"curve", score_table(result, params)}};
  if (params.layers > 0 || !result.profile.empty())
    report.products.push_back({"profile", profile_table(result, params)});
  return report;
}

void add_moments(TaskResult& report, const std::vector<Moment>& moments, const Recording& recording, int frame) {
  const double frame_ms = recording.samples.metadata().frame_ms;
  Column times{frame_ms > 0 ? "time (ms)" : "frame", {}};
  Column speeds{"speed (m/s)", {}};
  Column lows{"at least (m/s)", {}};
  Column highs{"at most (m/s)", {}};
  for (int number = 0; const Moment& moment : moments) {
    times.values.push_back(frame_ms > 0 ? frame_ms * number : number + 1);
    speeds.values.push_back(moment.speed.value_or(NAN));
    lows.values.push_back(moment.interval ? moment.interval->low : NAN);
    highs.values.push_back(moment.interval ? moment.interval->high : NAN);
    ++number;
  }
  report.products.push_back({"over_time", Table{{times, speeds, lows, highs}, false, times.values[frame], true}});
  report.summary += text(", in frame {} of {}", frame + 1, moments.size());
}

}  // namespace tessera::soundspeed
