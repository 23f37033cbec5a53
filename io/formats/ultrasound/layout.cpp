#include "io/formats/ultrasound/layout.hpp"

#include <algorithm>

#include "core/base/error.hpp"
#include "core/image/probe.hpp"

namespace tessera::io {
namespace {

probe::Point in_plane(Vec3 position) { return {static_cast<float>(position.x), static_cast<float>(position.z)}; }

/// Of the circle through (0, 0) and the element furthest behind it; 0 if none is.
double radius_of(const std::vector<Vec3>& elements, double slack) {
  const Vec3 back = std::ranges::min(elements, {}, &Vec3::z);
  return back.z < -slack ? (back.x * back.x + back.z * back.z) / (-2 * back.z) : 0;
}

void reverse_elements(Image& samples) {
  const int elements = samples.size().y;
  const std::int64_t line = std::int64_t{samples.size().x} * samples.channels();
  const auto values = samples.writable<float>();
  for (auto wave = values.begin(); wave != values.end(); wave += line * elements) {
    for (int i = 0; i < elements / 2; ++i)
      std::swap_ranges(wave + i * line, wave + (i + 1) * line, wave + (elements - 1 - i) * line);
  }
}

/// The stretch of the probe in which elements fired with more than a hundredth of the strongest's amplitude.
std::optional<Interval> fired_by(const std::vector<double>& apodization, const std::vector<Vec3>& elements,
                                 probe::Face face) {
  if (apodization.size() != elements.size()) return {};
  const double strongest = std::abs(std::ranges::max(apodization, {}, [](double one) { return std::abs(one); }));
  Interval fired{HUGE_VAL, -HUGE_VAL};
  for (std::size_t i = 0; i < elements.size(); ++i) {
    if (!(std::abs(apodization[i]) > strongest / 100)) continue;
    const double along = face.along(in_plane(elements[i]));
    fired = {std::min(fired.low, along), std::max(fired.high, along)};
  }
  return fired.low <= fired.high ? std::optional(fired) : std::nullopt;
}

void tell_front(Wave& wave, probe::Face face, double pitch) {
  const probe::Point source = probe::source_of(wave);
  const double depth = face.depth(source);
  const double along = face.along(source);
  const bool on_probe = std::abs(depth) < pitch / 2 && along > face.first - pitch && along < face.last + pitch;
  wave.front = on_probe ? Wave::Front::element : source.z > 1e-6 ? Wave::Front::focused : Wave::Front::diverging;
  // The elements of a curved probe lie behind (0, 0), where some writers time them as diverging waves.
  if (on_probe && source.z < -1e-6 && wave.delay < 0) wave.delay += 2 * wave.distance / wave.speed;
}

/// How far apart the highest and the lowest of a measure of the waves' sources are.
double spread_of(const std::vector<Wave>& waves, const auto& measure) {
  const auto of_source = [&](const Wave& wave) { return measure(probe::source_of(wave)); };
  const auto [lowest, highest] = std::ranges::minmax(waves, {}, of_source);
  return of_source(highest) - of_source(lowest);
}

/// Writers leave a beam's origin at (0, 0), or put it straight above the focus, whatever the scan is. Then the foci
/// tell: those of a sector scan are equally far from (0, 0), and those of other scans from the probe's face.
void place_beams(std::vector<Wave>& beams, const std::vector<StoredWave>& stored, probe::Face face) {
  const auto is_filled_in = [](const StoredWave& one) {
    const Vec3 above{probe::source_of(one.wave).x, 0, 0};
    return length(one.origin) < 1e-6 || length(one.origin - above) < 1e-6;
  };
  const bool given = !std::ranges::all_of(stored, is_filled_in);
  const bool sector = spread_of(beams, [](probe::Point focus) { return distance(focus, {}); }) <
                      spread_of(beams, [&](probe::Point focus) { return face.depth(focus); });
  for (std::size_t i = 0; i < beams.size(); ++i) {
    const float along = given    ? face.along(in_plane(stored[i].origin))
                        : sector ? 0
                                 : face.along(probe::source_of(beams[i]));
    beams[i].origin = std::clamp(along, face.first, face.last);
  }
}

}  // namespace

void place_elements(Recording& recording, const std::vector<Vec3>& elements) {
  const auto gaps = static_cast<double>(elements.size() - 1);
  const double slack = length(elements.back() - elements.front()) / gaps / 50;
  recording.radius = radius_of(elements, slack);
  const probe::Face face{static_cast<float>(recording.radius)};
  const auto along = [&](Vec3 element) { return recording.radius > 0 ? face.along(in_plane(element)) : element.x; };
  const double first = along(elements.front());
  const double last = along(elements.back());
  const double pitch = (last - first) / gaps;
  if (!std::ranges::all_of(elements, [&](Vec3 element) { return std::abs(element.y - elements[0].y) <= slack; }))
    throw Error("its probe is a matrix array; only a single row of elements is supported");
  if (!std::ranges::all_of(elements, [&](Vec3 element) { return std::abs(face.depth(in_plane(element))) <= slack; }))
    throw Error("its probe is neither flat at depth 0, nor curved back in a circle whose apex is at (0, 0)");
  for (int i = 0; const Vec3 element : elements) {
    if (!(std::abs(along(element) - first - i++ * pitch) < slack)) throw Error("its elements are unevenly spaced");
  }
  if (std::abs(pitch) > 0.01) throw Error("its elements are more than a centimetre apart; positions must be in metres");
  recording.pitch = std::abs(pitch);
  recording.first_element = std::min(first, last);
  if (pitch < 0) reverse_elements(recording.samples);
}

std::vector<Wave> waves_of(const Recording& recording, const std::vector<StoredWave>& stored,
                           const std::vector<Vec3>& elements) {
  const probe::Face face = probe::face_of(recording);
  std::vector<Wave> waves;
  for (const StoredWave& one : stored) {
    Wave& wave = waves.emplace_back(one.wave);
    if (wave.front != Wave::Front::plane) tell_front(wave, face, recording.pitch);
    wave.fired = fired_by(one.apodization, elements, face);
  }
  const auto beams = std::ranges::count(waves, Wave::Front::focused, &Wave::front);
  if (beams > 0 && beams < std::ssize(waves))
    throw Error("it mixes focused beams with other waves; keep each kind in a recording of its own");
  if (beams > 0) place_beams(waves, stored, face);
  return waves;
}

}  // namespace tessera::io
