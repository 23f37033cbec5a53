#include "core/methods/soundspeed/lag.hpp"

#include <algorithm>
#include <numbers>

namespace tessera::soundspeed {
namespace {

/// A wrong time zero looks like a lag too, of either sign. Beyond these it is more likely a layer.
constexpr Interval credible_lags{-1e-6, 1.8e-6};
/// The standard error of one real target's speed, as a share of it.
constexpr double target_error = 0.002;

struct LagFit {
  double seconds = 0, error = HUGE_VAL;
  std::vector<double> misfits{};  ///< Of each band, in its errors.

  Interval bounds() const { return {seconds - 2 * error, seconds + 2 * error}; }
};

/// A straight line through the squared speeds against the inverse of the echoes' times.
LagFit fit_lag(const std::vector<Band>& bands, double shown_speed) {
  const auto x_of = [&](const Band& band) { return 500 * shown_speed / band.depth; };
  const auto weight_of = [](const Band& band) { return std::pow(2 * band.speed * band.error, -2); };
  double weights = 0;
  double mean_x = 0;
  double mean_y = 0;
  for (const Band& band : bands) weights += weight_of(band);
  for (const Band& band : bands) {
    mean_x += weight_of(band) / weights * x_of(band);
    mean_y += weight_of(band) / weights * band.speed * band.speed;
  }
  double spread = 0;
  double covariance = 0;
  for (const Band& band : bands) {
    spread += weight_of(band) * std::pow(x_of(band) - mean_x, 2);
    covariance += weight_of(band) * (x_of(band) - mean_x) * (band.speed * band.speed - mean_y);
  }
  if (bands.size() < 2 || !(spread > 0)) return {};
  const double slope = covariance / spread;
  const double square = mean_y - slope * mean_x;
  LagFit fit{-slope / square};
  double variance = 0;
  for (const Band& band : bands) {
    fit.misfits.push_back(std::abs(square + slope * x_of(band) - band.speed * band.speed) * std::sqrt(weight_of(band)));
    variance += std::pow(fit.misfits.back(), 2) / std::max(1.0, static_cast<double>(bands.size()) - 2);
  }
  fit.error = std::sqrt(std::max(1.0, variance) / spread) / std::abs(square);
  return fit;
}

/// The same without the bands that stray, as long as most are left.
LagFit fit_lag_robustly(std::vector<Band> bands, double shown_speed) {
  const std::size_t fewest = std::max<std::size_t>(3, 2 * bands.size() / 3);
  LagFit fit = fit_lag(bands, shown_speed);
  while (bands.size() > fewest && !fit.misfits.empty() && std::ranges::max(fit.misfits) > 3) {
    bands.erase(bands.begin() + (std::ranges::max_element(fit.misfits) - fit.misfits.begin()));
    fit = fit_lag(bands, shown_speed);
  }
  return fit;
}

bool is_credible(double seconds) { return seconds > credible_lags.low && seconds < credible_lags.high; }

/// The part of its bounds that a fit leaves. The lag that is allowed for stays inside them.
Lag narrowed(Lag lag, Interval by) {
  lag.bounds = {std::clamp(by.low, lag.bounds.low, lag.seconds), std::clamp(by.high, lag.seconds, lag.bounds.high)};
  return lag;
}

/// Simulated and filtered pulses are symmetric, and peak on time. One that rings cannot begin before it has arrived.
double rise_time_of(const std::vector<Target>& targets) {
  std::vector<Interval> pulses;
  for (const Target& target : targets) {
    if (target.is_in_fluid && target.rise > 0 && target.fall > 0) pulses.push_back({target.rise, target.fall});
  }
  const auto rings = [](Interval pulse) { return pulse.high > 1.25 * pulse.low; };
  if (pulses.empty() || !std::ranges::all_of(pulses, rings)) return 0;
  // A Gaussian takes this much longer from -40 dB, where it may be said to begin.
  return std::min(std::numbers::sqrt2 * std::ranges::min(pulses, {}, &Interval::low).low, usual_lags.high);
}

}  // namespace

Lag lag_of(const std::vector<Target>& targets, double shown_speed) {
  std::vector<Band> bands;
  bands.reserve(targets.size());
  for (const Target& target : targets) bands.push_back({target.range, target.speed, target_error * target.speed});
  const LagFit fit = fit_lag_robustly(bands, shown_speed);
  if (bands.size() > 2 && std::abs(fit.seconds) > 3.5 * fit.error && is_credible(fit.seconds))
    return {Lag::Source::targets, fit.seconds, fit.bounds()};
  const double rise = rise_time_of(targets);
  if (rise > 0 && rise < fit.bounds().high) return narrowed({Lag::Source::pulse, rise}, fit.bounds());
  return bands.size() > 2 ? narrowed({}, fit.bounds()) : Lag();
}

Lag lag_of(const std::vector<Band>& profile, bool slopes, const Lag& known, double shown_speed) {
  // Neighbouring bands share half of their echoes.
  std::vector<Band> bands = profile;
  for (Band& band : bands) band.error = std::hypot(band.error, shown_speed / nominal_speed) * std::numbers::sqrt2;
  LagFit fit = fit_lag_robustly(bands, shown_speed);
  fit.seconds += known.seconds;
  if (slopes && is_credible(fit.seconds)) return {Lag::Source::profile, fit.seconds, fit.bounds()};
  return narrowed(known, fit.bounds());
}

Interval speed_bounds(const Lag& lag, double speed, double echo_time) {
  const double per_second = speed / (2 * echo_time);
  return {per_second * (lag.bounds.low - lag.seconds), per_second * (lag.bounds.high - lag.seconds)};
}

}  // namespace tessera::soundspeed
