#include "core/methods/soundspeed/report.hpp"

#include <algorithm>

#include "core/base/text.hpp"

namespace tessera::soundspeed {
namespace {

/// From a sweep of frames, the one at the nearest speed.
Image best_frame_of(const Result& result) {
  Image best = result.frames.frame(result.best_frame);
  best.metadata() = {};
  best.metadata().window = {0, 255};
  best.metadata().frame_speeds = {result.used.speeds[result.best_frame]};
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
Table profile_table(const Result& result, double shown_speed) {
  const Medium* layers = result.layers();
  Column depths{"depth (mm)", {}};
  Column averages{"average speed (m/s)", {}};
  Column fitted{"fitted average (m/s)", {}};
  Column own{"layer's speed (m/s)", {}};
  for (const Band& band : result.profile) {
    depths.values.push_back((layers ? *layers : Medium{{band.speed}, {}, shown_speed}).true_depth(band.depth));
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
  const std::string& criterion = criterion_names()[static_cast<int>(result.used.criterion)];
  if (!result.doubt.empty()) return text("{:.0f} m/s by {}, but not reliable", *result.speed, criterion);
  if (!result.interval) return text("{:.0f} m/s by {}", *result.speed, criterion);
  return text("{:.0f} m/s by {} (95% interval {:.0f} to {:.0f})", *result.speed, criterion,
              std::floor(result.interval->low), std::ceil(result.interval->high));
}

/// What an unknown lag would do: it takes its share of the echoes' time from the squared speed, most near the probe.
std::string lag_warning(double speed, double shown_depth) {
  const double lag_mm = 1000 * 0.5e-6 * speed / 2;
  return text(
      "This assumes that echoes peak at their time of flight. A pulse lag of 0.5 µs would make the first speed read "
      "about {:.0f} m/s low: measure it in a uniform phantom, and give it as --pulse-lag.",
      speed * lag_mm / shown_depth / 2);
}

void add_layers(TaskResult& report, const Result& result, const Params& params) {
  const Medium* layers = result.layers();
  if (result.lag.source == Lag::Source::none && result.layering) {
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

void add_figures(TaskResult& report, const Result& result) {
  report.figures = {{"speed", {}},
                    {"interval", {}},
                    {"reliable", result.doubt.empty()},
                    {"reason", {}},
                    {"criterion", criterion_names()[static_cast<int>(result.used.criterion)]},
                    {"pulse_lag", {}},
                    {"pulse_lag_from", {}}};
  if (result.speed) report.set({"speed", *result.speed});
  if (result.interval) report.set({"interval", std::vector{result.interval->low, result.interval->high}});
  if (!result.doubt.empty()) report.set({"reason", result.doubt});
  if (result.lag.source == Lag::Source::none) return;
  report.set({"pulse_lag", 1e6 * result.lag.seconds});
  report.set({"pulse_lag_from", std::array<std::string, 5>{"", "given", "targets", "profile",
                                                           "pulse"}[static_cast<int>(result.lag.source)]});
  // A lag that was given leaves a slope if it is wrong.
  if (result.lag.source == Lag::Source::given && result.layering && result.layering->slope) {
    report.set({"pulse_lag", 1e6 * (result.lag.seconds + result.layering->slope->seconds)});
    report.set({"pulse_lag_from", std::string("profile")});
  }
}

}  // namespace

const std::vector<std::string>& criterion_names() {
  static const std::vector<std::string> names{"texture", "coherence", "plain-coherence", "auto", "squared-coherence"};
  return names;
}

std::string lag_words(const Lag& lag) {
  constexpr std::array sources{"", "", "point targets", "the speed by depth", "the pulse's rise"};
  const std::string source = sources.at(static_cast<int>(lag.source));
  return source.empty() ? "" : text("a pulse lag of {:.2f} µs, from {}", 1e6 * lag.seconds, source);
}

TaskResult report_of(const Result& result, const Recording* recording) {
  const Params& params = result.used;
  TaskResult report;
  add_figures(report, result);
  report.summary = speed_words(result);
  if (!result.doubt.empty()) report.warnings.push_back("Not reliable: " + result.doubt + ".");
  if (params.layers > 0) add_layers(report, result, params);
  if (const std::string lag = lag_words(result.lag); !lag.empty()) report.summary += ", with " + lag;
  report.chosen = {{"speeds", params.speeds}};
  Image frames = result.frames;
  frames.metadata().window = {0, 255};
  report.products = {{"best", recording ? result.best : best_frame_of(result)},
                     {recording ? "sweep" : "frames", frames},
                     {"curve", score_table(result, params)}};
  if (recording && (params.layers > 0 || !result.profile.empty()))
    report.products.push_back({"profile", profile_table(result, recording->speed)});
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
