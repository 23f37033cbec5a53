#include "app/catalogue.hpp"
#include "core/image/chain.hpp"
#include "core/samples/phantom.hpp"
#include "tests/support/patterns.hpp"

namespace tessera::test {

namespace {

const std::array<Vec3, 3> two_mm{{{2, 0, 0}, {0, 2, 0}, {0, 0, 2}}};

/// The largest distance between where two maps take points of the pattern.
double largest_gap(const std::function<Vec3(Vec3)>& a, const std::function<Vec3(Vec3)>& b, bool flat) {
  Random random(5);
  double gap = 0;
  for (int i = 0; i < 200; ++i) {
    const Vec3 at{random.between(-25, 25), random.between(-20, 20), flat ? 0 : random.between(-15, 15)};
    gap = std::max(gap, length(a(at) - b(at)));
  }
  return gap;
}

Vec3 bent(Vec3 at) { return at + Vec3{2 * std::sin(at.y / 15), 1.5 * std::cos(at.x / 12), std::sin(at.x / 17)}; }

}  // namespace

TEMPLATE_TEST_CASE("each linear model finds a known map to a tenth of a voxel, and uses no other freedom", "", OnCpu,
                   OnGpu) {
  const bool flat = GENERATE(true, false);
  const std::string model = GENERATE("shift", "rigid", "affine");
  Affine truth = turned(model == "shift" ? 0 : 9, {3.3, -4.1, flat ? 0 : 1.7});
  if (model == "affine") truth.axes[0] = truth.axes[0] * 1.08;
  const Extent size{60, 56, flat ? 1 : 48};
  const Image fixed = scan_of(size, two_mm, [&](Vec3 at) { return pattern(truth(at)); });
  const Image moving = scan_of(size, two_mm, [](Vec3 at) { return std::abs(pattern(at) - 500); });
  const Outcome outcome = registered(fixed, moving, {{"model", model}}, TestType::device());
  const auto& found = outcome.result.get<Transform>("displacement");
  CAPTURE(flat, model);
  CHECK(largest_gap(found.linear, truth, flat) < 0.2);
  CHECK(largest_gap(Chain({found}), found.linear, flat) < 1e-3);
  CHECK(figure<bool>(outcome, "reliable"));
  if (model == "shift") CHECK(found.linear.axes == Affine().axes);
  if (model == "rigid") CHECK_THAT(found.linear.determinant(), WithinAbs(1, 1e-9));
}

TEMPLATE_TEST_CASE("a picture is found however far it is turned", "", OnCpu, OnGpu) {
  const Affine truth = turned(GENERATE(70, 180, 255), {5, 2, 0});
  const Image fixed = scan_of({120, 120, 1}, Affine().axes, [&](Vec3 at) { return pattern(truth(at)); });
  const Outcome outcome =
      registered(fixed, scan_of(fixed.size(), Affine().axes, pattern), {{"model", "rigid"}}, TestType::device());
  CHECK(largest_gap(outcome.result.get<Transform>("linear").linear, truth, true) < 0.2);
}

TEST_CASE("a given start is where the registration begins") {
  const Affine start = turned(40, {8, 0, 0});
  const Image image = scan_of({90, 90, 1}, Affine().axes, pattern);
  const Arguments arguments{{"start", NamedData("start", Transform{start})}, {"init", "none"}, {"steps", 0}};
  CHECK(largest_gap(registered(image, image, arguments).result.get<Transform>("linear").linear, start, true) < 1e-6);
}

TEMPLATE_TEST_CASE("the inverse leads back, and the two directions agree", "", OnCpu, OnGpu) {
  const Image first = scan_of({56, 50, 44}, two_mm, [](Vec3 at) { return pattern(bent(at)); });
  const Image second = scan_of({52, 52, 46}, two_mm, pattern);
  const Outcome there = registered(first, second, {{"inverse", true}}, TestType::device());
  const auto& forward = there.result.get<Transform>("displacement");
  const auto& inverse = there.result.get<Transform>("inverse_displacement");
  CHECK(same_grid(inverse.displacement, second));
  CHECK(largest_gap(Chain({forward}), bent, false) < 1);
  CHECK(largest_gap(Chain({forward, inverse}), Affine(), false) < 0.05);
  const Outcome back = registered(second, first, {}, TestType::device());
  CHECK(largest_gap(Chain({forward, back.result.get<Transform>("displacement")}), Affine(), false) < 0.3);
}

TEST_CASE("a label's change in volume is measured") {
  // The middle shrinks by 2% along each axis, and the outline stays.
  const auto swollen = [](Vec3 at) { return at * (1 + 0.02 * std::clamp((40 - length(at)) / 15, 0.0, 1.0)); };
  const Extent size{52, 46, 42};
  const Image middle = scan_of(size, two_mm, [](Vec3 at) { return length(at) < 20 ? 7 : 0; });
  // As at any second visit, the voxels lie otherwise.
  Image second = scan_of(size, (turned(12) * Affine{{{{2.1, 0, 0}, {0, 2.1, 0.3}, {0, -0.3, 2.1}}}, {}}).axes,
                         [&](Vec3 at) { return pattern(swollen(at)); });
  // The smoothing is that of a head; this pattern is half as large.
  Image first = scan_of(size, two_mm, pattern);
  const bool backwards = GENERATE(false, true);
  first.metadata().date = backwards ? "2025-01-01" : "2023-01-01";
  second.metadata().date = "2024-01-01";
  const Outcome outcome = registered(first, second, {{"labels", NamedData("middle", middle)}, {"smoothing", 2}});
  const std::vector<Column>& columns = outcome.result.get<Table>("volume_change").columns;
  CHECK(columns[0].values == std::vector{7.0});
  CHECK(columns[2].title == "fixed volume (mL)");
  CHECK_THAT(columns[3].values[0], WithinRel(0.008 * static_cast<double>(count_of(middle, 7)), 1e-9));
  CHECK(columns[4].title == (backwards ? "change from moving to fixed (%)" : "change from fixed to moving (%)"));
  CHECK_THAT(columns[4].values[0], WithinAbs(100 * (std::pow(1.02, backwards ? 3 : -3) - 1), 0.6));
}

TEMPLATE_TEST_CASE("a registration that cannot be right says why", "", OnCpu, OnGpu) {
  const Image image = scan_of({120, 120, 1}, Affine().axes, pattern);
  const DeviceChoice device = TestType::device();
  const auto reason = [&](const Image& moving, const Arguments& arguments) {
    const Outcome outcome = registered(image, moving, arguments, device);
    CHECK_FALSE(figure<bool>(outcome, "reliable"));
    CHECK(outcome.result.number("mi_after") >= outcome.result.number("mi_before"));
    CHECK_THAT(outcome.result.warnings.back(), ContainsSubstring("Not reliable"));
    return figure<std::string>(outcome, "reason");
  };
  Random random(2);
  const Image noise = scan_of(image.size(), Affine().axes, [&](Vec3) { return random.between(0, 1); });
  CHECK_THAT(reason(noise, {{"model", GENERATE(as<std::string>(), "fluid", "rigid")}}),
             ContainsSubstring("little in common"));
  const NamedData aside("aside", Transform{turned(0, {90, 90, 0})});
  CHECK_THAT(reason(image, {{"start", aside}, {"init", "none"}}), ContainsSubstring("overlap"));
}

TEST_CASE("the live plot of a registration never falls") {
  const Phantom pair = pair_phantom(3);
  std::vector<double> points;
  Context context;
  context.on_progress = [&](const Progress& progress) {
    if (progress.metric) points.push_back(*progress.metric);
  };
  run_task(task_named("register"), {{{"fixed", pair.image}, {"moving", pair.partner}}, {}}, {}, context);
  REQUIRE(points.size() > 20);
  CHECK(std::ranges::is_sorted(points));
  CHECK(points.back() > points.front());
}

}  // namespace tessera::test
