#include <algorithm>

#include "core/base/hash.hpp"
#include "core/base/text.hpp"
#include "core/methods/multires/reference.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/inputs.hpp"

namespace tessera::bench {
namespace {

/// Tells whether runs on other devices, or under other memory limits, gave the same labels.
std::string fingerprint(const TaskResult& result) {
  std::uint64_t hash = 0;
  for (const Label label : grid_of(result.at("labels")).samples<Label>()) hash = 0x100000001B3 * hash + label;
  return text("labels {:08x}", scramble(hash) >> 32);
}

Case case_of(const Image& image, const Arguments& arguments) {
  return {"multires", {{{"", image}}, arguments}, fingerprint};
}

}  // namespace

void multires_cases(Bench& bench) {
  const auto kampala = [&] { return bench.input("kampala_rgb_15cm"); };
  const auto square = [&](int side) { return mirrored_to(kampala(), {side, side, 1}); };
  const Value scale = std::vector{90.0};
  for (const bool count : {false, true}) {
    bench.add(count ? "multires/kampala-count" : "multires/kampala", [&] {
      Case scored = case_of(kampala(), count ? Arguments{{"segments", 2175}} : Arguments{{"scale", scale}});
      scored.quality = [scene = kampala()](const TaskResult& result) {
        return text("deviation {:.2f}", multires::mean_deviation(grid_of(result.at("labels")), scene));
      };
      bench.time(scored);
    });
  }
  bench.add("multires/2400", [&] { bench.time(case_of(square(2400), {{"scale", scale}})); });
  bench.add("multires/2400-best", [&] { bench.time(case_of(square(2400), {{"scale", scale}, {"fitting", "best"}})); });
  bench.add("multires/2048-real", [&] { bench.time(case_of(square(2048), {{"scale", scale}})); });
  bench.add("multires/2048-collar", [&] {
    bench.time(case_of(mirrored_to(bench.input("bahamas_landsat7_collar"), {2048, 2048, 1}), {{"scale", scale}}));
  });
  for (const double shape : {0.1, 0.0}) {
    bench.add(shape > 0 ? "multires/2048-flat" : "multires/2048-flat-shape0", [&] {
      Image flat(SampleType::uint8, {2048, 2048, 1}, {}, 3);
      std::ranges::fill(flat.writable<std::uint8_t>(), 7);
      bench.time(case_of(flat, {{"scale", scale}, {"shape", shape}}));
    });
  }
  bench.add("tenfold/multires", [&] { bench.time(case_of(square(7590), {{"scale", scale}})); });
  bench.add("sweep/multires-size", [&] {
    for (const int side : {300, 600, 1200, 4800})
      bench.time_once(case_of(square(side), {{"scale", scale}}), text("{0} x {0}", side));
  });
  bench.add("sweep/multires-scale", [&] {
    for (const double each : {10, 20, 40, 80, 160})
      bench.time_once(case_of(square(2400), {{"scale", std::vector{each}}}), "2400 x 2400");
  });
  bench.add("large/multires",
            [&] { bench.time(case_of(mirrored_to(bench.input("rotterdam_bgrn_1m"), {10980, 10980, 1}), {})); });
}

}  // namespace tessera::bench
