#include "core/samples/wavelets.hpp"

#include <numbers>
#include <numeric>

#include "core/cpu/parallel.hpp"
#include "core/image/probe.hpp"
#include "core/samples/drawing.hpp"

namespace tessera {
namespace {

/// Wavelets are gathered as impulses on a clock that ticks this often in a sample, and are then given their shape.
constexpr int ticks_per_sample = 8, pulse_ticks = 8 * ticks_per_sample;

/// The way between an element and a scatterer.
struct Leg {
  float ticks, gain;
};

/// The time of the fastest path, which bends at the boundary.
double flight_time(probe::Point from, const Scatterer& to, const EchoMedium& medium) {
  const auto side = [](double across, double down) { return std::sqrt(across * across + down * down); };
  if (to.z <= medium.boundary) return side(to.x - from.x, to.z - from.z) / medium.speed;
  const double above = medium.boundary - from.z;
  const double below = to.z - medium.boundary;
  Interval crossing{std::min(1.0 * from.x, to.x), std::max(1.0 * from.x, to.x)};
  double x = crossing.low;
  for (int halving = 0; halving < 14; ++halving) {
    x = (crossing.low + crossing.high) / 2;
    const double slope =
        (x - from.x) / side(x - from.x, above) / medium.speed - (to.x - x) / side(to.x - x, below) / medium.speed_below;
    (slope > 0 ? crossing.high : crossing.low) = x;
  }
  return side(x - from.x, above) / medium.speed + side(to.x - x, below) / medium.speed_below;
}

/// By element, then scatterer. An element is nearly a pitch wide, which narrows what it hears.
std::vector<Leg> legs_of(const Recording& recording, const std::vector<Scatterer>& scatterers,
                         const EchoMedium& medium) {
  const probe::Face face = probe::face_of(recording);
  const double half_width = 0.85 * std::numbers::pi * recording.pitch * recording.frequency / medium.speed;
  std::vector<Leg> legs(recording.samples.size().y * scatterers.size());
  parallel_each(recording.samples.size().y, 1, [&](std::int64_t element) {
    const auto along = static_cast<float>(recording.first_element + recording.pitch * static_cast<double>(element));
    const probe::Point place = face.at(along);
    const probe::Point normal = face.normal(along);
    for (std::size_t i = 0; i < scatterers.size(); ++i) {
      const double x = scatterers[i].x - place.x;
      const double z = scatterers[i].z - place.z;
      const double range = std::sqrt(x * x + z * z);
      const double cosine = (x * normal.x + z * normal.z) / range;
      const double phase = half_width * (x * normal.z - z * normal.x) / range;
      const double ticks = flight_time(place, scatterers[i], medium) * recording.sampling_frequency * ticks_per_sample;
      const double gain = std::max(0.0, cosine) * (phase == 0 ? 1 : std::sin(phase) / phase);
      legs[element * scatterers.size() + i] = {static_cast<float>(ticks), static_cast<float>(gain)};
    }
  });
  return legs;
}

void shape_pulses(std::span<const float> impulses, std::span<float> samples) {
  std::array<float, 2 * pulse_ticks + 1> pulse{};
  for (int i = 0; i < std::ssize(pulse); ++i) {
    const double cycles = (i - pulse_ticks) / (4.0 * ticks_per_sample);
    pulse[i] = static_cast<float>(std::exp(-1.5 * cycles * cycles) * std::cos(2 * std::numbers::pi * cycles));
  }
  for (std::size_t i = 0; i < samples.size(); ++i)
    samples[i] = std::transform_reduce(pulse.begin(), pulse.end(), &impulses[i * ticks_per_sample], 0.0F);
}

double share_between(Interval range, int index, int count) {
  return range.low + (range.high - range.low) * (count > 1 ? 1.0 * index / (count - 1) : 0.5);
}

}  // namespace

Recording record_echoes(const Scanner& scanner, const std::vector<Scatterer>& scatterers, const EchoMedium& medium) {
  const double rate = 4 * scanner.frequency;
  const auto length = static_cast<int>(2 * (scanner.ranges.high - scanner.ranges.low) / nominal_speed * rate);
  Recording recording{
      .samples = Image(SampleType::float32, {length, scanner.elements, static_cast<int>(scanner.waves.size())}),
      .first_element = -scanner.pitch * (scanner.elements - 1) / 2,
      .pitch = scanner.pitch,
      .sampling_frequency = rate,
      .initial_time = 2 * scanner.ranges.low / nominal_speed,
      .frequency = scanner.frequency,
      .waves = scanner.waves,
      .radius = scanner.radius};
  const std::vector<Leg> legs = legs_of(recording, scatterers, medium);
  const probe::Face face = probe::face_of(recording);
  const auto samples = recording.samples.writable<float>();
  parallel_each(recording.samples.size().rows(), 1, [&](std::int64_t line) {
    const Wave& wave = scanner.waves[line / scanner.elements];
    const Leg* back = &legs[line % scanner.elements * scatterers.size()];
    std::vector<float> impulses(length * ticks_per_sample + 2 * pulse_ticks);
    const probe::Elements fired = probe::fired_elements(recording, wave);
    for (int element = fired.first; element <= fired.last; ++element) {
      const probe::Point place = face.at(static_cast<float>(recording.first_element + element * scanner.pitch));
      const double time = probe::firing_time(wave, place) + scanner.pulse_lag - wave.delay - recording.initial_time;
      const auto start = static_cast<float>(time * rate * ticks_per_sample + pulse_ticks + 0.5);
      const Leg* out = &legs[element * scatterers.size()];
      for (std::size_t i = 0; i < scatterers.size(); ++i) {
        const auto tick = static_cast<int>(start + out[i].ticks + back[i].ticks);
        if (tick > 0 && tick < std::ssize(impulses))
          impulses[tick] += static_cast<float>(scatterers[i].strength) * out[i].gain * back[i].gain;
      }
    }
    shape_pulses(impulses, samples.subspan(line * length, length));
  });
  return recording;
}

std::vector<Scatterer> speckle_in(const Rectangle& area, int count, std::uint64_t seed) {
  std::vector<Scatterer> scatterers;
  for (std::uint64_t key = scramble(seed); std::ssize(scatterers) < count; key += 4) {
    const double strength = std::sqrt(-2 * std::log(1 - drawing::uniform(key + 2))) *
                            std::cos(2 * std::numbers::pi * drawing::uniform(key + 3));
    scatterers.push_back({std::lerp(area.x.low, area.x.high, drawing::uniform(key)),
                          std::lerp(area.y.low, area.y.high, drawing::uniform(key + 1)), strength});
  }
  return scatterers;
}

std::vector<Wave> waves_from(Interval across, double depth, int count) {
  std::vector<Wave> waves;
  for (int i = 0; i < count; ++i) {
    const double x = share_between(across, i, count);
    Wave wave{.angle = std::atan2(x, depth), .front = Wave::Front::diverging, .distance = std::hypot(x, depth)};
    if (depth >= 0) {
      wave.front = depth > 0 ? Wave::Front::focused : Wave::Front::element;
      wave.delay = (wave.distance - depth) / wave.speed;
    }
    if (depth > 0) {
      wave.origin = x;
      wave.fired = {x - depth / 4, x + depth / 4};
    }
    waves.push_back(wave);
  }
  return waves;
}

std::vector<Wave> sector_beams(Interval angles, double range, int count) {
  std::vector<Wave> waves;
  waves.reserve(count);
  for (int i = 0; i < count; ++i)
    waves.push_back({.angle = share_between(angles, i, count), .front = Wave::Front::focused, .distance = range});
  return waves;
}

}  // namespace tessera
