#include "core/methods/soundspeed/plan.hpp"

#include <algorithm>
#include <numbers>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::soundspeed {
namespace {

using std::numbers::pi;

Complex turned(double angle, double length = 1) {
  return {static_cast<float>(length * std::cos(angle)), static_cast<float>(length * std::sin(angle))};
}

void plan_resampling(const Recording& recording, Plan& plan) {
  const bool iq = recording.samples.channels() == 2;
  const double carrier = recording.frequency / recording.sampling_frequency;
  const double alias = std::abs(std::remainder(carrier, 1));
  // RF has a mirror image about each multiple of half the sampling frequency; the pass band ends there.
  const double cutoff = iq ? 0.5 : std::max(std::min(alias, 0.5 - alias), 0.02);
  const int factor = static_cast<int>(std::ceil(4 * carrier - 1e-3));
  const int reach = static_cast<int>(std::ceil(2.5 / cutoff));
  plan.resampler = {.samples = nullptr,
                    .taps = nullptr,
                    .carrier = nullptr,
                    .length = recording.samples.size().x,
                    .channels = recording.samples.channels(),
                    .factor = std::max(factor, 1),
                    .reach = reach};
  for (int phase = 0; phase < plan.resampler.factor; ++phase) {
    for (int i = -reach; i <= reach; ++i) {
      const double gap = 1.0 * phase / plan.resampler.factor - i;
      const double sinc = gap == 0 ? 2 * cutoff : std::sin(2 * pi * cutoff * gap) / (pi * gap);
      plan.taps.push_back(turned(iq ? 0 : 2 * pi * carrier * gap, sinc * (1 + std::cos(pi * gap / (reach + 1))) / 2));
    }
  }
  const double turn = 2 * pi * carrier / plan.resampler.factor;
  for (int i = 0; i < plan.resampler.length * plan.resampler.factor; ++i) {
    plan.carrier.push_back(turned(iq ? 2 * pi * recording.frequency * recording.initial_time + turn * i : 0));
  }
  plan.half_turn = turned(turn / 2);
  plan.beamformer.turn = static_cast<float>(turn);
  plan.beamformer.pieces = static_cast<int>(plan.carrier.size()) + 1;
}

/// Turns times into pieces of the record.
struct RecordClock {
  double rate, start;

  /// The piece that holds the peak of an echo which returns this long after a wave's time zero.
  float piece_at(const Wave& wave, double time) const {
    return static_cast<float>((time - wave.delay - start) * rate + 1);
  }
};

Route route_for(const Recording& recording) {
  if (recording.waves.at(0).front == Wave::Front::focused) return Route::beam;
  return recording.has_plane_waves() && recording.radius == 0 ? Route::plane : Route::fastest;
}

Arrival plane_arrival(const Wave& wave, double speed, TrialSpeed trial, RecordClock clock) {
  // The firing delays were fixed for another speed, so the wave really left at another angle.
  const double sine = std::sin(wave.angle) * speed / wave.speed;
  if (std::abs(sine) >= 1)
    throw Error(
        text("at {:g} m/s a wave steered by {:.0f} degrees would not leave the probe", speed, wave.angle * 180 / pi));
  return {static_cast<float>(sine * trial.per_distance),
          static_cast<float>(std::sqrt(1 - sine * sine) * trial.per_distance), clock.piece_at(wave, 0)};
}

void plan_waves(const Recording& recording, const std::vector<double>& speeds, RecordClock clock, Plan& plan) {
  const Route route = plan.beamformer.route;
  const probe::Face face = probe::face_of(recording);
  const auto add_firing = [&](const Wave& wave, double along) {
    plan.firings.push_back(clock.piece_at(wave, probe::firing_time(wave, face.at(static_cast<float>(along)))));
  };
  for (const Wave& wave : recording.waves) {
    if (route == Route::beam) add_firing(wave, wave.origin);
    if (route != Route::fastest) continue;
    plan.senders.push_back(probe::fired_elements(recording, wave));
    for (int element = 0; element < plan.beamformer.elements; ++element)
      add_firing(wave, recording.first_element + element * recording.pitch);
  }
  for (std::size_t i = 0; route == Route::plane && i < speeds.size(); ++i) {
    for (const Wave& wave : recording.waves)
      plan.arrivals.push_back(plane_arrival(wave, speeds[i], plan.trials[i], clock));
  }
}

}  // namespace

Plan plan_for(const Recording& recording, const Scan& scan, const std::vector<double>& speeds, Focusing focusing) {
  Plan plan;
  plan_resampling(recording, plan);
  plan.lines = scan.lines;
  Beamformer& former = plan.beamformer;
  former.fan = scan.fan();
  former.size = {former.fan.count, scan.rows, static_cast<int>(speeds.size())};
  former.part = {{}, {former.fan.count, scan.rows, 1}};
  former.elements = recording.samples.size().y;
  former.waves = recording.samples.size().z;
  former.route = route_for(recording);
  former.receiver = scan.receiver(focusing.f_number);
  for (int element = 0; element < former.elements; ++element)
    plan.places.push_back(scan.face.at(scan.face.first + static_cast<float>(2 * element)));

  const RecordClock clock{recording.sampling_frequency * plan.resampler.factor,
                          recording.initial_time - focusing.pulse_lag};
  for (const double speed : speeds)
    plan.trials.push_back(
        {static_cast<float>(speed / nominal_speed), static_cast<float>(scan.column / speed * clock.rate)});
  plan_waves(recording, speeds, clock, plan);
  if (!scan.upright) {
    const auto pixel = static_cast<float>(scan.geometry.spacing().x / scan.millimetres(1));
    plan.converter = {former.fan, scan.point_at(0, 0), pixel};
  }
  return plan;
}

}  // namespace tessera::soundspeed
