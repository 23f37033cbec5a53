#pragma once

// Simulated recordings of each kind of probe and wave, as small as still gives a speed.

#include <map>
#include <string>

#include "core/samples/wavelets.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

/// A scanner, and the part of the medium that holds its speckle.
struct Examination {
  Scanner scanner;
  Rectangle area;
  int scatterers = 1500;

  Recording record(const EchoMedium& medium, std::uint64_t seed) const {
    return record_echoes(scanner, speckle_in(area, scatterers, seed), medium);
  }
};

/// A linear probe of 19 mm at 5 MHz.
inline Examination linear_probe(std::vector<Wave> waves, Interval depths) {
  return {{.waves = std::move(waves), .frequency = 5e6, .ranges = depths}, {{-0.01, 0.01}, depths}};
}

inline const std::map<std::string, Examination>& examinations() {
  constexpr Rectangle sector{{-0.03, 0.03}, {0.02, 0.062}};
  static const std::map<std::string, Examination> all{
      {"phased, diverging", {{waves_from({-0.008, 0.008}, -0.012, 5)}, sector}},
      {"phased, focused", {{sector_beams({-0.3, 0.3}, 0.035, 16)}, {{-0.02, 0.02}, sector.y}, 1000}},
      {"phased, single elements", {{waves_from({-0.00945, 0.00945}, 0, 10)}, sector}},
      {"curved, diverging", {{.waves = waves_from({-0.01, 0.01}, -0.04, 4), .pitch = 0.5e-3, .radius = 0.05}, sector}},
      {"curved, plane", {{.waves = {{-0.12}, {0}, {0.12}}, .pitch = 0.5e-3, .radius = 0.05}, sector}},
      {"linear, focused", linear_probe(waves_from({-0.0045, 0.0045}, 0.016, 16), {0.008, 0.03})},
      {"linear, plane", linear_probe({{-0.14}, {0}, {0.14}}, {0.003, 0.03})}};
  return all;
}

/// A recording whose frames are those of several that were made alike.
inline Recording as_cine(const std::vector<Recording>& frames) {
  Recording cine = frames.at(0);
  cine.samples = Image(SampleType::float32, cine.samples.size(), {}, 1, static_cast<int>(frames.size()));
  auto next = cine.samples.writable_bytes().begin();
  for (const Recording& frame : frames) next = std::ranges::copy(frame.samples.bytes(), next).out;
  return cine;
}

/// Why the speed of sound in a recording or a sweep is not to be trusted, or nothing if it is.
inline std::string why_unreliable(const Data& echoes, const Arguments& arguments = {}) {
  const Outcome outcome = run("soundspeed", echoes, arguments);
  return figure<bool>(outcome, "reliable") ? "" : figure<std::string>(outcome, "reason");
}

/// In world coordinates.
inline Vec3 brightest_place(const Image& picture) {
  const std::vector<double> values = values_of(picture);
  const Voxel at = picture.size().voxel(std::ranges::max_element(values) - values.begin());
  return picture.geometry().to_world(centre_of(at));
}

}  // namespace tessera::test
