#include "core/methods/soundspeed/layers.hpp"
#include "tests/support/images.hpp"
#include "tests/support/scanners.hpp"

namespace tessera::test {
namespace {

using Speeds = std::vector<double>;

Examination layered_examination() {
  Examination deep = linear_probe({{-0.14}, {0}, {0.14}}, {0.003, 0.036});
  deep.scanner.elements = 96;
  deep.scatterers = 4000;
  return deep;
}

}  // namespace

TEMPLATE_TEST_CASE("each kind of probe and wave gives the speed of its medium", "", OnCpu, OnGpu) {
  const auto [name, examination] = GENERATE(from_range(examinations()));
  INFO(name);
  const DeviceChoice device = TestType::device();
  const Recording recording = examination.record({1472}, 3);
  const Outcome outcome = run("soundspeed", recording, {{"layers", 2}}, device);
  // Sixteen beams see few echoes.
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(1472, name.ends_with("focused") ? 8 : 4));
  CHECK(figure<Speeds>(outcome, "layer_depths").empty());
  if (device == DeviceChoice::cpu) return;
  const Outcome on_cpu = run("soundspeed", recording, {{"layers", 2}});
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(on_cpu.result.number("speed"), 0.1));
  // In the darkest pixels of speckle the sums nearly cancel.
  CHECK(largest_difference(output(outcome, "sweep"), output(on_cpu, "sweep")) <= 6);
  CHECK(mean_difference(output(outcome, "sweep"), output(on_cpu, "sweep")) < 0.05);
}

TEMPLATE_TEST_CASE("a sector shows a point target where it lies", "", OnCpu, OnGpu) {
  const std::string name = GENERATE("phased, diverging", "phased, single elements", "curved, diverging");
  INFO(name);
  const DeviceChoice device = TestType::device();
  const Recording recording = record_echoes(examinations().at(name).scanner, {{0.011, 0.041}}, {1620});
  const Outcome outcome = run("soundspeed", recording, {{"roi", Rectangle{{4, 16}, {33, 45}}}}, device);
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(1620, 6));
  const Image best = output(outcome, "best");
  CHECK(length(brightest_place(best) - Vec3{11, 41, 0}) < 0.5);
  CHECK(best.value({}) == 0);
}

TEST_CASE("texture finds the speed in the dense speckle of a sector") {
  Examination dense = examinations().at("phased, single elements");
  dense.scatterers = 18'000;
  const Outcome outcome = run("soundspeed", dense.record({1493}, 2), {{"criterion", "texture"}});
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(1493, 6));
  CHECK(figure<bool>(outcome, "reliable"));
}

TEMPLATE_TEST_CASE("two layers are found, and one speed is said not to fit them", "", OnCpu, OnGpu) {
  const EchoMedium medium = GENERATE(EchoMedium{1430, 0.008, 1600}, EchoMedium{1580, 0.014, 1480});
  const DeviceChoice device = TestType::device();
  const Examination deep = layered_examination();
  std::vector<Scatterer> scatterers = speckle_in(deep.area, deep.scatterers, 4);
  scatterers.push_back({0.002, 0.028, 12});
  const Recording recording = record_echoes(deep.scanner, scatterers, medium);

  const Outcome outcome = run("soundspeed", recording, {{"layers", 3}}, device);
  const auto speeds = figure<Speeds>(outcome, "layer_speeds");
  REQUIRE(speeds.size() == 2);
  CHECK_THAT(speeds[0], WithinAbs(medium.speed, 10));
  CHECK_THAT(speeds[1], WithinAbs(medium.speed_below, 10));
  CHECK_THAT(figure<Speeds>(outcome, "layer_depths").at(0), WithinAbs(1000 * medium.boundary, 1));
  CHECK(length(brightest_place(output(outcome, "best")) - Vec3{2, 28, 0}) < 0.5);
  CHECK(figure<bool>(outcome, "reliable"));
  CHECK_THAT(why_unreliable(recording), ContainsSubstring("one speed does not fit"));
}

TEST_CASE("an exact profile gives back its three layers") {
  const auto average = [](double depth) {
    const double first = std::min(depth, 12.0);
    const double third = std::max(depth - 30, 0.0);
    const double second = depth - first - third;
    return std::sqrt((first * 1460 * 1460 + second * 1590 * 1590 + third * 1520 * 1520) / depth);
  };
  std::vector<soundspeed::Band> profile;
  for (int depth = 3; depth < 60; depth += 2) profile.push_back({1.0 * depth, average(depth), 0.2});
  const soundspeed::Medium medium = soundspeed::explain(profile, 4).value().medium;
  REQUIRE(medium.speeds.size() == 3);
  CHECK_THAT(medium.speeds[1], WithinAbs(1590, 2));
  CHECK_THAT(medium.boundaries[1], WithinAbs(30, 0.5));
}

TEST_CASE("late echoes in a uniform medium are taken for a lag, and not for a layer") {
  Examination late = layered_examination();
  late.scanner.pulse_lag = 0.5e-6;
  const Recording recording = late.record({1530}, GENERATE(1, 2));
  const Outcome outcome = run("soundspeed", recording, {{"layers", 2}});
  CHECK(figure<Speeds>(outcome, "layer_depths").empty());
  CHECK_THAT(outcome.result.number("pulse_lag"), WithinAbs(0.5, 0.15));
  const auto interval = figure<Speeds>(outcome, "interval");
  CHECK((figure<bool>(outcome, "reliable") && interval[0] < 1530 && interval[1] > 1530));
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(1530, 5));

  const Outcome corrected = run("soundspeed", recording, {{"pulse-lag", 0.5}});
  CHECK_THAT(corrected.result.number("speed"), WithinAbs(1530, 4));
  CHECK(figure<bool>(corrected, "reliable"));
}

TEST_CASE("the interval is narrow, and holds the true speed about as often as it claims") {
  constexpr int seeds = 10;
  int covered = 0;
  double widths = 0;
  for (const char* name : {"linear, plane", "phased, diverging", "linear, focused"}) {
    for (int seed = 0; seed < seeds; ++seed) {
      const double speed = 1450 + 19 * seed;
      const Speeds near{speed - 43, speed - 23, speed - 3, speed + 17, speed + 37};
      const Outcome outcome =
          run("soundspeed", examinations().at(name).record({speed}, seed), {{"speeds", near}, {"pulse-lag", 0.0}});
      const auto interval = figure<Speeds>(outcome, "interval");
      covered += interval[0] < speed && speed < interval[1] ? 1 : 0;
      widths += interval[1] - interval[0];
    }
  }
  // A true 95% interval does worse than this once in 300 times.
  CHECK(covered >= 25);
  CHECK(widths / (3 * seeds) < 14);
}

TEST_CASE("a region above the focus, and one diverging wave in speckle, are not reliable") {
  const Recording beams = examinations().at("linear, focused").record({1500}, 1);
  CHECK_THAT(why_unreliable(beams, {{"roi", Rectangle{{-4, 4}, {9, 15}}}}), ContainsSubstring("above the focus"));
  CHECK(why_unreliable(beams).empty());

  Examination lone = examinations().at("phased, diverging");
  lone.scanner.waves = waves_from({0, 0}, -0.012, 1);
  lone.scatterers = 12'000;
  CHECK_THAT(why_unreliable(lone.record({1500}, 1)), ContainsSubstring("one diverging wave"));
}

TEMPLATE_TEST_CASE("the speed is followed through the frames of a recording", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const Speeds truths{1480, 1520, 1575};
  std::vector<Recording> frames;
  for (const double speed : truths) frames.push_back(examinations().at("curved, diverging").record({speed}, 5));
  const Outcome outcome =
      run("soundspeed", Request{.inputs = {{"", as_cine(frames)}}, .arguments = {}, .purpose = {.frame = 2}}, device);
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(truths[2], 4));
  const std::vector<double>& found = outcome.result.get<Table>("over_time").columns.at(1).values;
  REQUIRE(found.size() == truths.size());
  for (std::size_t i = 0; i < found.size(); ++i) CHECK_THAT(found[i], WithinAbs(truths[i], 4));
}

}  // namespace tessera::test
