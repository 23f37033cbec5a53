#include "core/base/text.hpp"
#include "core/samples/echoes.hpp"
#include "core/soundspeed/beamform.hpp"
#include "tests/bench/bench.hpp"

namespace tessera::bench {

void soundspeed_cases(Bench& bench) {
  bench.add("soundspeed/texture", [&] {
    const Image sweep = bench.input("sim_a_sweep");
    Image stacked(sweep.type(), {sweep.size().x, sweep.size().y, sweep.frames()});
    std::ranges::copy(sweep.bytes(), stacked.writable_bytes().begin());
    const Image frames = mirrored_to(stacked, {256, 512, 31}).slices_as_frames();
    const Value speeds =
        parse_value({.name = {}, .title = {}, .help = {}, .type = ParameterType::numbers}, "1400:1700:10");
    bench.time("soundspeed", {{{"", frames}}, {{"speeds", speeds}, {"roi", Rectangle{{0, 256}, {0, 512}}}}}, true);
  });
  for (const int waves : {3, 11}) {
    bench.add(text("soundspeed/{}-waves", waves), [&] {
      std::vector<double> angles(waves);
      for (int i = 0; i < waves; ++i) angles[i] = 16.0 * i / (waves - 1) - 8;
      const auto recording = std::make_shared<const Recording>(simulate_echoes(speckle(20'000, 1), 1480, angles));
      Context context;
      const Image picture = soundspeed::picture_of(recording, context);
      for (const auto& [device, threads] : bench.places(true)) {
        Row row = bench.measure("soundspeed", {{{"", picture}}, {}}, device, threads);
        row.outcome +=
            text("; {:.2g} sums a second", soundspeed::count_sums(*recording, 31, {}) / row.compute_ms * 1000);
        bench.record(row);
      }
    });
  }
}

}  // namespace tessera::bench
