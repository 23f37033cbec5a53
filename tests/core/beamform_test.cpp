#include <complex>
#include <numbers>

#include "core/samples/echoes.hpp"
#include "tests/support/scanners.hpp"

namespace tessera::test {
namespace {

/// The envelope at one place for unsteered waves, at an f-number of 1.5.
double summed_envelope(const Recording& recording, double speed, double x, double z) {
  const Extent size = recording.samples.size();
  std::complex<double> sum;
  for (int element = 0; element < size.y; ++element) {
    const double aside = recording.first_element + element * recording.pitch - x;
    if (std::abs(aside) > z / 3) continue;
    const double at = ((z + std::hypot(aside, z)) / speed - recording.initial_time) * recording.sampling_frequency;
    for (int i = 0; i < size.x; ++i) {
      // The analytic signal's kernel is a sinc of half the band, on a carrier at a quarter of the sampling rate.
      const double angle = std::numbers::pi * (at - i) / 2;
      sum += recording.samples.value({i, element, 0}) * (angle == 0 ? 1 : std::sin(angle) / angle) *
             std::polar(1.0, angle);
    }
  }
  return std::abs(sum);
}

double cell_of(const Outcome& outcome, const std::string& table, const std::string& title, int row = 0) {
  const auto& columns = outcome.result.get<Table>(table).columns;
  return std::ranges::find(columns, title, [](const auto& column) { return column.title; })->values.at(row);
}

}  // namespace

TEMPLATE_TEST_CASE("the envelope is that of a plain delay-and-sum", "", OnCpu, OnGpu) {
  const Recording recording = simulate_echoes(speckle(4000, 1), 1540, {0});
  const Arguments arguments{
      {"speed", 1540.0}, {"roi", Rectangle{{-3, 3}, {20, 22}}}, {"pixel", std::vector{0.37, 0.41}}, {"iq", true}};
  const Outcome outcome = run("beamform", recording, arguments, TestType::device());
  const Image envelope = output(outcome, "envelope");
  const auto iq = outcome.result.get<Image>("iq").samples<float>();
  REQUIRE(envelope.size() == Extent{17, 5, 1});
  double error = 0;
  double total = 0;
  for (std::int64_t i = 0; i < envelope.size().count(); ++i) {
    const Voxel at = envelope.size().voxel(i);
    const double expected = summed_envelope(recording, 1540, 1e-3 * (-3 + 0.37 * at.x), 1e-3 * (20 + 0.41 * at.y));
    error += std::abs(envelope.value(at) - expected);
    total += expected;
    CHECK_THAT(std::hypot(iq[2 * i], iq[2 * i + 1]), WithinRel(envelope.value(at), 1e-4));
  }
  CHECK(error < 0.05 * total);
}

TEMPLATE_TEST_CASE("every kind of probe and wave shows a wire where it lies, in a region as in the whole", "", OnCpu,
                   OnGpu) {
  const auto [name, examination] = GENERATE(from_range(examinations()));
  INFO(name);
  const double depth = std::round(600 * examination.scanner.ranges.high);
  const Recording wire = record_echoes(examination.scanner, {{0.002, depth / 1000}}, {1600});
  const auto formed = [&](Rectangle area) {
    const Arguments arguments{{"speed", 1600.0}, {"roi", area}, {"pixel", std::vector{0.125}}};
    return output(run("beamform", wire, arguments, TestType::device()), "envelope");
  };
  const Image whole = formed({{-8, 8}, {depth - 9, depth + 9}});
  const Image part = formed({{0, 4}, {depth - 1, depth + 1}});
  CHECK(length(brightest_place(whole) - Vec3{2, depth, 0}) < 0.7);
  CHECK(largest_difference(part, cropped(whole, {{64, 64, 0}, part.size()})) <
        0.01 * std::ranges::max(values_of(part)));
}

TEMPLATE_TEST_CASE("each frame of a cine is formed as it would be alone", "", OnCpu, OnGpu) {
  const std::string name = GENERATE("linear, plane", "linear, focused", "phased, diverging");
  INFO(name);
  Examination sparse = examinations().at(name);
  sparse.scatterers = 40;
  std::vector<Recording> frames;
  frames.reserve(6);
  for (int seed = 0; seed < 6; ++seed) frames.push_back(sparse.record({1500}, seed));
  const Outcome cine = run("beamform", as_cine(frames), {{"speed", 1500.0}}, TestType::device());
  for (const int frame : {0, 3, 5}) {
    const Image alone = output(run("beamform", frames[frame], {{"speed", 1500.0}}), "envelope");
    CHECK(largest_difference(cine.result.get<Image>("envelope").frame(frame), alone) <
          0.005 * std::ranges::max(values_of(alone)));
  }
  CHECK(std::ranges::max(cine.result.get<Image>("picture").samples<float>()) >= 0);
}

TEMPLATE_TEST_CASE("the estimated speed puts a wire in its place, and makes it narrower", "", OnCpu, OnGpu) {
  std::vector<Scatterer> scatterers = speckle(20'000, 2);
  scatterers.push_back({0.003, 0.03, 60});
  const Arguments arguments{{"target", std::vector{3.4, 30.5, -9.0, 15.0}}};
  const Outcome outcome = run("beamform", simulate_echoes(scatterers, 1470), arguments, TestType::device());
  CHECK_THAT(outcome.result.number("speed"), WithinAbs(1470, 4));
  CHECK_THAT(cell_of(outcome, "targets", "x_mm"), WithinAbs(3, 0.1));
  CHECK_THAT(cell_of(outcome, "targets", "z_mm"), WithinAbs(30, 0.15));
  // A flat aperture's beam is 1.2 wavelengths times the f-number wide, and three waves narrow that a little.
  CHECK_THAT(cell_of(outcome, "targets", "lateral_mm"), WithinAbs(0.47, 0.08));
  CHECK(cell_of(outcome, "targets", "lateral_before_mm") > 1.3 * cell_of(outcome, "targets", "lateral_mm"));
  CHECK(outcome.result.warnings.size() == 1);
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("near target 2"));
}

TEST_CASE("with no reliable estimate a picture is formed at the recording's own speed, and says so") {
  const Outcome outcome = run("beamform", simulate_echoes(speckle(20'000, 3), 1480, {0}));
  CHECK((outcome.result.number("speed") == 1540 && figure<std::string>(outcome, "speed_from") == "file"));
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("could not be estimated"));
}

TEST_CASE("places outside a recording, and too many pixels, are refused") {
  const Recording wire = simulate_echoes({{0, 0.02}}, 1540, {0});
  const auto formed = [&](const std::string& name, const Value& value) {
    return run("beamform", wire, {{"speed", 1540.0}, {name, value}});
  };
  CHECK_THROWS_WITH(formed("roi", Rectangle{{0, 5}, {300, 320}}), ContainsSubstring("outside the picture"));
  CHECK_THROWS_WITH(formed("target", std::vector{0.0, 300.0}), ContainsSubstring("outside the picture"));
  CHECK_THROWS_WITH(formed("pixel", std::vector{0.001}), ContainsSubstring("100 million"));
}

}  // namespace tessera::test
