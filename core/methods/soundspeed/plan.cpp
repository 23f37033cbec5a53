#include "core/methods/soundspeed/plan.hpp"

#include <algorithm>
#include <complex>
#include <numbers>
#include <numeric>

#include "core/base/error.hpp"
#include "core/base/text.hpp"

namespace tessera::soundspeed {
namespace {

using std::numbers::pi;

Complex turned(double angle) { return {static_cast<float>(std::cos(angle)), static_cast<float>(std::sin(angle))}; }

/// A windowed sinc about the carrier, for one phase between samples. For RF it lets no offset through.
void add_taps(double carrier, double cutoff, int reach, double phase, bool iq, std::vector<Complex>& taps) {
  const auto window = [&](int i) { return (1 + std::cos(pi * (phase - i) / (reach + 1))) / 2; };
  std::vector<std::complex<double>> own;
  double windows = 0;
  for (int i = -reach; i <= reach; ++i) {
    const double gap = phase - i;
    const double sinc = gap == 0 ? 2 * cutoff : std::sin(2 * pi * cutoff * gap) / (pi * gap);
    // RF has half of its amplitude at negative frequencies.
    own.push_back(sinc * window(i) * (iq ? 1.0 : std::polar(2.0, 2 * pi * carrier * gap)));
    windows += window(i);
  }
  const std::complex<double> offset = iq ? 0 : std::reduce(own.begin(), own.end()) / windows;
  for (int i = -reach; i <= reach; ++i) {
    const std::complex<float> tap(own[i + reach] - offset * window(i));
    taps.push_back({tap.real(), tap.imag()});
  }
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
  std::vector<Point> elements(route == Route::fastest ? plan.beamformer.elements : 0);
  for (int i = 0; i < std::ssize(elements); ++i)
    elements[i] = face.at(static_cast<float>(recording.first_element + i * recording.pitch));
  for (const Wave& wave : recording.waves) {
    if (route == Route::beam) elements = {face.at(static_cast<float>(wave.origin))};
    if (route == Route::fastest) plan.senders.push_back(probe::fired_elements(recording, wave));
    for (const double time : probe::firing_times(wave, elements)) plan.firings.push_back(clock.piece_at(wave, time));
  }
  for (std::size_t i = 0; route == Route::plane && i < speeds.size(); ++i) {
    for (const Wave& wave : recording.waves)
      plan.arrivals.push_back(plane_arrival(wave, speeds[i], plan.trials[i], clock));
  }
}

}  // namespace

Signal signal_for(const Recording& recording, Interval times) {
  const bool iq = recording.samples.channels() == 2;
  const int length = recording.samples.size().x;
  const double carrier = recording.frequency / recording.sampling_frequency;
  const double alias = std::abs(std::remainder(carrier, 1));
  // RF has a mirror image about each multiple of half the sampling frequency; the pass band ends there.
  const double cutoff = iq ? 0.5 : std::max(std::min(alias, 0.5 - alias), 0.02);
  const int factor = std::max(1, static_cast<int>(std::ceil(4 * carrier - 1e-3)));
  const int reach = iq && factor == 1 ? 0 : static_cast<int>(std::ceil(2.5 / cutoff));
  const auto sample_at = [&](double time) { return (time - recording.initial_time) * recording.sampling_frequency; };
  const auto first = static_cast<int>(std::clamp(sample_at(times.low) - 2, 0.0, length - 2.0));
  const auto end = static_cast<int>(std::clamp(sample_at(times.high) + 3, first + 2.0, 1.0 * length));
  const double turn = 2 * pi * carrier / factor;
  Signal signal{.taps = {},
                .carrier = std::vector(std::size_t{1} * (end - first) * factor, Complex{1, 0}),
                .resampler = {nullptr, nullptr, nullptr, length, recording.samples.channels(), factor, reach, first},
                .half_turn = turned(turn / 2),
                .turn = static_cast<float>(turn),
                .rate = recording.sampling_frequency * factor,
                .start = recording.initial_time + first / recording.sampling_frequency};
  for (int phase = 0; phase < factor; ++phase) add_taps(carrier, cutoff, reach, 1.0 * phase / factor, iq, signal.taps);
  for (int i = 0; iq && i < std::ssize(signal.carrier); ++i)
    signal.carrier[i] = turned(2 * pi * recording.frequency * signal.start + turn * i);
  return signal;
}

Plan plan_for(const Recording& recording, const Signal& signal, const Scan& scan, const std::vector<double>& speeds,
              Focusing focusing) {
  Plan plan;
  plan.lines = scan.lines;
  Beamformer& former = plan.beamformer;
  former.fan = scan.fan();
  former.size = {former.fan.count, scan.rows, static_cast<int>(speeds.size())};
  former.part = {{}, {former.fan.count, scan.rows, 1}};
  former.elements = recording.samples.size().y;
  former.waves = recording.samples.size().z;
  former.pieces = signal.pieces();
  former.turn = signal.turn;
  former.route = route_for(recording);
  former.receiver = scan.receiver(focusing.f_number);
  for (int element = 0; element < former.elements; ++element)
    plan.places.push_back(scan.face.at(scan.face.first + static_cast<float>(2 * element)));

  const RecordClock clock{signal.rate, signal.start - focusing.pulse_lag};
  for (const double speed : speeds)
    plan.trials.push_back(
        {static_cast<float>(speed / scan.speed), static_cast<float>(scan.column / speed * clock.rate)});
  plan_waves(recording, speeds, clock, plan);
  if (!scan.upright) {
    const auto pixel = static_cast<float>(scan.geometry.spacing().x / scan.millimetres(1));
    plan.converter = {former.fan, scan.point_at(0, 0), {pixel, pixel}};
  }
  return plan;
}

}  // namespace tessera::soundspeed
