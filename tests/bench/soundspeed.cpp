#include <algorithm>
#include <numbers>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/methods/soundspeed/sweep.hpp"
#include "core/samples/echoes.hpp"
#include "core/samples/wavelets.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

void time_texture(Bench& bench, int width, int height) {
  const Image sweep = bench.input("sim_a_sweep");
  Image stacked(sweep.type(), {sweep.size().x, sweep.size().y, sweep.frames()});
  std::ranges::copy(sweep.bytes(), stacked.writable_bytes().begin());
  const Image frames = mirrored_to(stacked, {width, height, 31}).slices_as_frames();
  const Value speeds =
      parse_value({.name = {}, .title = {}, .help = {}, .type = ParameterType::numbers}, "1400:1700:10");
  bench.time(
      {"soundspeed", {{{"", frames}}, {{"speeds", speeds}, {"roi", Rectangle{{0, 1.0 * width}, {0, 1.0 * height}}}}}});
}

void time_beamforming(Bench& bench, int waves) {
  std::vector<double> angles(waves);
  for (int i = 0; i < waves; ++i) angles[i] = 16.0 * i / (waves - 1) - 8;
  const Recording recording = simulate_echoes(speckle(20'000, 1), 1480, angles);
  const double sums = soundspeed::count_sums(recording, 31, {});
  // A sum takes a delay, an interpolation and a turn of phase.
  const Case one{"soundspeed", {{{"", recording}}, {}}, {}, [&](const TaskResult&) { return Work{0, 20 * sums}; }};
  for (const auto& place : bench.places()) {
    Row row = bench.measure(one, place.first);
    row.outcome += text("; the truth is 1480; {:.2g} sums a second", sums / row.compute_ms * 1000);
    bench.record(row);
  }
}

/// The whole estimate, with its profile and pictures, for speckle in a medium whose deepest part has 1570 m/s.
void time_probe(Bench& bench, const Scanner& scanner, const EchoMedium& medium = {1570}) {
  const double half_width = scanner.ranges.high / 4;
  const auto scatterers = speckle_in({{-half_width, half_width}, scanner.ranges}, 1500, 1);
  const Recording recording = record_echoes(scanner, scatterers, medium);
  const double sums = soundspeed::count_sums(recording, 31, {});
  const Arguments arguments = std::isfinite(medium.boundary) ? Arguments{{"layers", 2}} : Arguments();
  bench.time({"soundspeed", {{{"", recording}}, arguments}, {}, [&](const TaskResult&) { return Work{0, 20 * sums}; }});
}

/// At one given speed, from IQ of the size and on the grid that mach is timed with.
void time_pictures(Bench& bench, int frames) {
  Recording recording{.samples = Image(SampleType::float32, {1100, 128, 11}, {}, 2, frames),
                      .first_element = -0.01905,
                      .pitch = 0.3e-3,
                      .sampling_frequency = 20e6,
                      .initial_time = 5e-6,
                      .frequency = 5e6,
                      .waves = {}};
  for (int wave = 0; wave < 11; ++wave) recording.waves.push_back({(1.6 * wave - 8) * std::numbers::pi / 180});
  for (std::uint64_t key = 0; float& sample : recording.samples.writable<float>())
    sample = static_cast<float>(scramble(key++) % 2001) - 1000;
  const Arguments arguments{{"speed", nominal_speed},
                            {"roi", Rectangle{{-19.05, 19.05}, {3.85, 3.85 + 342 * 0.1232}}},
                            {"pixel", std::vector{0.15, 0.1232}}};
  const double sums = soundspeed::count_sums(recording, frames, {});
  bench.time({"beamform", {{{"", recording}}, arguments}, {}, [&](const TaskResult&) { return Work{0, 20 * sums}; }});
}

void probe_cases(Bench& bench) {
  constexpr Interval deep{0.005, 0.09};
  constexpr Interval shallow{0.003, 0.05};
  const auto add = [&](const std::string& name, const Scanner& scanner) {
    bench.add("soundspeed/" + name, [&] { time_probe(bench, scanner); });
  };
  add("diverging", {.waves = waves_from({-0.008, 0.008}, -0.012, 5), .ranges = deep});
  add("curved", {waves_from({-0.02, 0.02}, -0.04, 5), 128, 0.5e-3, 0.05, 3.6e6, deep});
  add("sector", {.waves = sector_beams({-0.6, 0.6}, 0.05, 64), .ranges = deep});
  add("single-elements", {.waves = waves_from({-0.00945, 0.00945}, 0, 22), .ranges = {0.02, 0.06}});
  add("128-beams", {waves_from({-0.01905, 0.01905}, 0.02, 128), 128, 0.3e-3, 0, 5e6, shallow});
  bench.add("soundspeed/layers", [&] {
    time_probe(bench, {{{-0.14}, {-0.07}, {0}, {0.07}, {0.14}}, 128, 0.3e-3, 0, 5e6, shallow}, {1450, 0.012, 1570});
  });
}

}  // namespace

void soundspeed_cases(Bench& bench) {
  bench.add("soundspeed/texture", [&] { time_texture(bench, 256, 512); });
  bench.add("soundspeed/3-waves", [&] { time_beamforming(bench, 3); });
  bench.add("soundspeed/11-waves", [&] { time_beamforming(bench, 11); });
  probe_cases(bench);
  bench.add("beamform/1-frame", [&] { time_pictures(bench, 1); });
  bench.add("beamform/31-frames", [&] { time_pictures(bench, 31); });
  bench.add("tenfold/texture", [&] { time_texture(bench, 810, 1619); });
  bench.add("tenfold/soundspeed", [&] { time_beamforming(bench, 30); });
}

}  // namespace tessera::bench
