#include "tests/bench/bench.hpp"

namespace tessera::bench {

void multires_cases(Bench& bench) {
  const auto time = [&](const Image& image, const Arguments& arguments, bool one_thread = false) {
    bench.time("multires", {{{"", image}}, arguments}, one_thread);
  };
  const auto kampala = [&](int side) { return mirrored_to(bench.input("kampala_rgb_15cm"), {side, side, 1}); };
  const Value scale = std::vector{90.0};
  bench.add("multires/kampala", [&] { time(bench.input("kampala_rgb_15cm"), {{"scale", scale}}, true); });
  bench.add("multires/kampala-count", [&] { time(bench.input("kampala_rgb_15cm"), {{"segments", 2175}}, true); });
  bench.add("multires/2400", [&] { time(kampala(2400), {{"scale", scale}}, true); });
  bench.add("multires/2400-best", [&] { time(kampala(2400), {{"scale", scale}, {"fitting", "best"}}); });
  bench.add("multires/2048-real", [&] { time(kampala(2048), {{"scale", scale}}); });
  bench.add("multires/2048-collar",
            [&] { time(mirrored_to(bench.input("bahamas_landsat7_collar"), {2048, 2048, 1}), {{"scale", scale}}); });
  for (const double shape : {0.1, 0.0}) {
    bench.add(shape > 0 ? "multires/2048-flat" : "multires/2048-flat-shape0", [&] {
      Image flat(SampleType::uint8, {2048, 2048, 1}, {}, 3);
      std::ranges::fill(flat.writable<std::uint8_t>(), 7);
      time(flat, {{"scale", scale}, {"shape", shape}});
    });
  }
  bench.add("large/multires", [&] { time(mirrored_to(bench.input("rotterdam_bgrn_1m"), {10980, 10980, 1}), {}); });
}

}  // namespace tessera::bench
