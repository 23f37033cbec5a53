#pragma once

// The pulse lag: how much later than its time of flight an echo peaks.
//
// The pulse takes time to rise, and to cross the probe's lens twice. An echo at time T then focuses best at a speed v
// below the true c, by v² = c² (1 - lag / T), so echoes from several depths give the lag.

#include "core/methods/soundspeed/profile.hpp"
#include "core/methods/soundspeed/targets.hpp"

namespace tessera::soundspeed {

/// Where the lag of a probe for imaging lies if nothing else is known of it, in seconds.
constexpr Interval usual_lags{0, 1.3e-6};

struct Lag {
  enum class Source : std::uint8_t { none, given, targets, profile, pulse } source = Source::none;
  double seconds = 0;            ///< That is allowed for.
  Interval bounds = usual_lags;  ///< Of the true one.

  static Lag given(double seconds) { return {Source::given, seconds, {seconds, seconds}}; }
  bool is_measured() const { return source == Source::targets || source == Source::profile; }
};

/// From the speeds of targets that were formed with no lag. Where their depths cannot tell it, a pulse that rings
/// gives at least its time to rise.
Lag lag_of(const std::vector<Target>& targets, double shown_speed);

/// What a uniform medium's profile, formed with `known`, adds to that. Only if it `slopes` does the lag change.
Lag lag_of(const std::vector<Band>& profile, bool slopes, const Lag& known, double shown_speed);

/// What the lag's bounds add to a speed that was found from echoes at this time, at least and at most.
Interval speed_bounds(const Lag& lag, double speed, double echo_time);

}  // namespace tessera::soundspeed
