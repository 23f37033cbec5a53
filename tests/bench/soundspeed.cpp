#include <algorithm>

#include "core/base/text.hpp"
#include "core/methods/soundspeed/beamform.hpp"
#include "core/methods/soundspeed/soundspeed.hpp"
#include "core/samples/echoes.hpp"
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

}  // namespace

void soundspeed_cases(Bench& bench) {
  bench.add("soundspeed/texture", [&] { time_texture(bench, 256, 512); });
  bench.add("soundspeed/3-waves", [&] { time_beamforming(bench, 3); });
  bench.add("soundspeed/11-waves", [&] { time_beamforming(bench, 11); });
  bench.add("tenfold/texture", [&] { time_texture(bench, 810, 1619); });
  bench.add("tenfold/soundspeed", [&] { time_beamforming(bench, 30); });
}

}  // namespace tessera::bench
