
#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <map>

#include "core/samples/echoes.hpp"
#include "tests/support/images.hpp"
#include "tests/support/scanners.hpp"

namespace tessera::test {
namespace {

using Numbers = std::vector<double>;

/// Energy, contrast and mean of one window, straight from their definitions.
std::array<double, 3> features_of(const Image& frame, Box window, Voxel step) {
  std::map<double, double> sums;
  std::map<double, double> differences;
  const double share = 1.0 / (window.size.x - std::abs(step.x)) / (window.size.y - std::abs(step.y));
  for (std::int64_t i = 0; i < window.size.count(); ++i) {
    const Voxel at = window.size.voxel(i);
    const Voxel other{at.x + step.x, at.y + step.y, 0};
    if (!window.size.contains(other)) continue;
    const auto value = [&](Voxel in) { return frame.value({window.corner.x + in.x, window.corner.y + in.y, 0}); };
    sums[value(at) + value(other)] += share;
    differences[value(at) - value(other)] += share;
  }
  double sum_energy = 0;
  double difference_energy = 0;
  double contrast = 0;
  double mean = 0;
  for (const auto& [sum, p] : sums) {
    sum_energy += p * p;
    mean += sum * p / 2;
  }
  for (const auto& [difference, p] : differences) {
    difference_energy += p * p;
    contrast += difference * difference * p;
  }
  return {sum_energy * difference_energy, contrast, mean};
}

const Value few_speeds = Numbers{1440, 1460, 1480, 1500, 1520, 1540};

}  // namespace

TEMPLATE_TEST_CASE("texture features are those of a direct computation", "", OnCpu, OnGpu) {
  const int side = GENERATE(7, 64);
  const Voxel step = GENERATE(Voxel{3, 0, 0}, Voxel{-2, 5, 0});
  Random random(side);
  const Image frames = image_of(SampleType::uint8, {201, 75, 3}, [&](Voxel at) {
                         return at.z == 0 ? 255 * (at.x % 2) : random.below(256);
                       }).slices_as_frames();
  const Outcome outcome = run("soundspeed", frames,
                              {{"speeds", Numbers{1500, 1510, 1520}},
                               {"window", side},
                               {"displacement", Numbers{1.0 * step.x, 1.0 * step.y}},
                               {"roi", Rectangle{{5, 5.0 + 3 * side}, {9, 9.0 + side}}}},
                              TestType::device());
  for (int frame = 0; frame < 3; ++frame) {
    for (int feature = 0; feature < 3; ++feature) {
      double expected = 0;
      for (int window = 0; window < 3; ++window)
        expected += features_of(frames.frame(frame), {{5 + window * side, 9, 0}, {side, side, 1}}, step)[feature] / 3;
      CHECK_THAT(outcome.result.get<Table>("curve").columns[2 + feature].values[frame], WithinRel(expected, 1e-11));
    }
  }
}

TEMPLATE_TEST_CASE("a point target focuses where it lies, at the speed of its medium", "", OnCpu, OnGpu) {
  const Numbers angles = GENERATE(Numbers{0}, Numbers{-8, 0, 8}, Numbers{-10, -4, 3, 9});
  const Outcome outcome = run("soundspeed", simulate_echoes({{0.0045, 0.021}}, 1480, angles),
                              {{"speeds", few_speeds}, {"pulse-lag", 0.0}}, TestType::device());
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(1480, 3));
  CHECK(figure<bool>(outcome, "reliable"));
  CHECK(length(brightest_place(output(outcome, "best")) - Vec3{4.5, 21, 0}) < 0.17);
}

TEMPLATE_TEST_CASE("speckle under several waves gives its speed by either criterion", "", OnCpu, OnGpu) {
  const auto [criterion, within] = GENERATE(table<std::string, double>({{"auto", 3}, {"texture", 6}}));
  const Arguments arguments{{"speeds", few_speeds}, {"criterion", criterion}};
  static const Recording image = simulate_echoes(speckle(20'000, 2), 1493);
  const Outcome outcome = run("soundspeed", image, arguments, TestType::device());
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(1493, within));
  CHECK_THAT(outcome.result.number("speed"),
             WithinAbs(run("soundspeed", image, arguments, DeviceChoice::cpu, 1).result.number("speed"), 0.1));
}

TEMPLATE_TEST_CASE("wires at several depths under one wave give the pulse lag and the true speed", "", OnCpu, OnGpu) {
  Scanner scanner{.waves = {{0}}, .elements = 128, .frequency = 5e6, .ranges = {0.005, 0.05}};
  scanner.pulse_lag = GENERATE(0.7e-6, 1.2e-6);
  const Recording wires = record_echoes(scanner, {{0.002, 0.011}, {-0.003, 0.02}, {0, 0.031}, {0.004, 0.044}}, {1520});
  const Outcome outcome = run("soundspeed", wires, {}, TestType::device());
  CHECK_THAT(outcome.result.number("pulse_lag"), WithinAbs(1e6 * scanner.pulse_lag, 0.1));
  CHECK(figure<std::string>(outcome, "pulse_lag_from") == "targets");
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(1520, 3));
  CHECK(figure<bool>(outcome, "reliable"));
}

TEST_CASE("a lone shallow wire cannot show a lag, so its interval covers one and it is not reliable") {
  const Scanner late{.waves = {{0}}, .elements = 128, .frequency = 5e6, .ranges = {0.005, 0.03}, .pulse_lag = 1e-6};
  const Outcome outcome = run("soundspeed", record_echoes(late, {{0.002, 0.017}}, {1540}));
  CHECK(outcome.result.number("speed") < 1520);
  CHECK(figure<Numbers>(outcome, "interval").at(1) > 1540);
  CHECK_THAT(figure<std::string>(outcome, "reason"), ContainsSubstring("--pulse-lag"));
}

TEST_CASE("an answer that cannot be trusted says why") {
  const Recording steered = simulate_echoes(speckle(20'000, 3), 1480);
  CHECK_THAT(why_unreliable(steered, {{"speeds", Numbers{1500, 1550, 1600}}}), ContainsSubstring("end of the range"));
  CHECK_THAT(why_unreliable(simulate_echoes(speckle(20'000, 3), 1480, {0})), ContainsSubstring("one plane wave"));

  Recording noise = simulate_echoes({}, 1480);
  Random random(1);
  for (float& sample : noise.samples.writable<float>()) sample = static_cast<float>(random.between(-1, 1));
  CHECK(!why_unreliable(noise).empty());

  const Image sweep =
      output(run("soundspeed", steered, {{"speeds", few_speeds}, {"roi", Rectangle{{-30, 30}, {0, 90}}}}), "sweep");
  CHECK(why_unreliable(sweep, {{"speeds", few_speeds}}).empty());
  const auto changed = [&](const std::function<double(Voxel)>& value) {
    return image_of(SampleType::uint8, {sweep.size().x, sweep.size().y, 6}, value);
  };
  Numbers gains;
  for (int frame = 0; frame < 6; ++frame) gains.push_back(255 - std::ranges::max(values_of(sweep.frame(frame))));
  CHECK_THAT(why_unreliable(changed([&](Voxel at) { return sweep.frame(at.z).value({at.x, at.y, 0}) + gains[at.z]; }),
                            {{"speeds", few_speeds}}),
             ContainsSubstring("own gain"));
  CHECK_THAT(why_unreliable(changed([&](Voxel at) { return std::min(100.0, sweep.value({at.x, at.y, 0})); }),
                            {{"speeds", few_speeds}}),
             ContainsSubstring("flat"));
}

TEST_CASE("frames need their speeds, one for each") {
  const Image clip = random_patches({40, 40, 5}, 200, 2, 1);
  CHECK_THROWS_WITH(run("soundspeed", clip), ContainsSubstring("ordinary clip"));
  CHECK_THROWS_WITH(run("soundspeed", clip, {{"speeds", few_speeds}}), ContainsSubstring("5 frames but 6 speeds"));
}

}  // namespace tessera::test
