#include <ranges>

#include "core/labels/class_map.hpp"
#include "core/labels/overlap.hpp"
#include "core/labels/points.hpp"
#include "core/labels/runs.hpp"
#include "core/methods/accuracy/estimator.hpp"
#include "core/samples/landscape.hpp"
#include "core/samples/seasons.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

constexpr Extent ground{200, 150, 1};

/// The landscape's cover, in which a share of the pixels has the next class.
Labels spoilt_cover(double share, std::uint64_t seed) {
  Labels map = landscape_cover(ground);
  Random random(seed);
  map.image = image_on(map.image, SampleType::uint8, [&, truth = map.image](Voxel at) {
    return random.between(0, 1) < share ? std::fmod(truth.value(at), 5) + 1 : truth.value(at);
  });
  return map;
}

const std::vector<double>& column_of(const Outcome& outcome, const std::string& table, const std::string& title) {
  const std::vector<Column>& columns = outcome.result.get<Table>(table).columns;
  const auto found = std::ranges::find(columns, title, &Column::title);
  REQUIRE(found != columns.end());
  return found->values;
}

Outcome assessed(const Data& map, const Labels& points) {
  return run("accuracy", map, {{"reference", NamedData("points", points)}});
}

}  // namespace

TEST_CASE("the estimates are those of the example of Olofsson et al. (2014)") {
  const std::array<std::array<double, 5>, 4> rows{
      {{200e3, 66, 0, 5, 4}, {150e3, 0, 55, 8, 12}, {3200e3, 1, 0, 153, 11}, {6450e3, 2, 1, 9, 313}}};
  std::vector<accuracy::Stratum> strata;
  for (Label mapped = 1; mapped <= 4; ++mapped) {
    accuracy::Stratum& stratum = strata.emplace_back(0.09 * rows.at(mapped - 1)[0]);
    for (Label truth = 1; truth <= 4; ++truth) stratum.counts[{mapped, truth}] = rows.at(mapped - 1).at(truth);
  }
  const accuracy::StratifiedSample sample(strata);
  const auto is_about = [](accuracy::Estimate found, double scale, double value, double ci95, double within) {
    return std::abs(scale * found.value - value) <= within && std::abs(scale * found.ci95 - ci95) <= within;
  };
  CHECK(is_about(sample.share(1), sample.area(), 21'158, 6'158, 0.6));
  CHECK(is_about(sample.share(2), sample.area(), 11'686, 3'756, 0.6));
  CHECK(is_about(sample.overall_accuracy(), 1, 0.95, 0.02, 0.005));
  CHECK(is_about(sample.users_accuracy(1), 1, 0.88, 0.07, 0.005));
  CHECK(is_about(sample.producers_accuracy(1), 1, 0.75, 0.21, 0.005));
}

TEST_CASE("the intervals hold the true areas 95 times in 100, also for a map that was corrected after the draw") {
  const Labels truth = landscape_cover(ground);
  const Labels drawn_from = spoilt_cover(0.3, 1);
  const Labels map = GENERATE(true, false) ? drawn_from : spoilt_cover(0.15, 2);
  const double right = label_agreement(map.image, truth.image);
  constexpr int draws = 300;
  int areas_held = 0;
  int accuracies_held = 0;
  for (int seed = 0; seed < draws; ++seed) {
    const Outcome outcome = assessed(map, checked_sample(drawn_from, truth, 80, seed));
    const double fields = 1e-4 * static_cast<double>(count_of(truth.image, 1));
    areas_held +=
        std::abs(column_of(outcome, "areas", "area_ha")[0] - fields) <= column_of(outcome, "areas", "ci95_ha")[0] ? 1
                                                                                                                  : 0;
    accuracies_held +=
        std::abs(figure<double>(outcome, "overall_accuracy") - right) <= figure<double>(outcome, "overall_ci95") ? 1
                                                                                                                 : 0;
  }
  CHECK_THAT(1.0 * areas_held / draws, WithinAbs(0.94, 0.04));
  CHECK_THAT(1.0 * accuracies_held / draws, WithinAbs(0.94, 0.04));
}

TEST_CASE("a sample has its number in each class, is spread evenly, and tells nothing by its order") {
  const Labels map{image_on(landscape_cover(ground).image, SampleType::uint8,
                            [](Voxel at) { return at.y == 0 ? (at.x < 3 ? 3 : 0) : 1 + at.x % 2; })};
  const Outcome outcome = run("sample", map, {{"per-class", 2000}});
  const Image points = output(outcome, "points");
  const AttributeTable& table = *points.metadata().attributes;
  std::map<double, int> counts;
  double rows = 0;
  for (const LabelRun& run : runs_of(points)) {
    const Voxel at = ground.voxel(run.first);
    ++counts[map.image.value(at)];
    rows += at.y;
    REQUIRE(table.number(table.find("stratum").value(), run.label - 1) == map.image.value(at));
    REQUIRE(length(point_of(table, run.label - 1, points).value() - points.geometry().to_world(centre_of(at))) == 0);
  }
  CHECK(counts == std::map<double, int>{{1, 2000}, {2, 2000}, {3, 3}});
  CHECK_THAT(rows / 4003, WithinAbs(75, 2));
  const std::vector<double>& strata = table.fields.columns[table.find("stratum").value()].values;
  CHECK_THAT(mean_of({strata.begin(), strata.begin() + 400}), WithinAbs(1.5, 0.08));
  CHECK(largest_difference(points, output(run("sample", map, {{"per-class", 2000}, {"random-seed", 2}}), "points")) >
        0);
}

TEST_CASE("accuracy says when its intervals do not hold, and takes a plain 0 as a class") {
  const Labels truth = landscape_cover(ground);
  const Labels map = spoilt_cover(0.2, 1);
  CHECK(figure<bool>(assessed(map, checked_sample(map, truth, 30)), "reliable"));
  CHECK_THAT(figure<std::string>(assessed(map, truth), "reason"), ContainsSubstring("not points drawn at random"));
  CHECK_THAT(figure<std::string>(assessed(map, checked_sample(map, truth, 3)), "reason"),
             ContainsSubstring("fewer than 10"));
  CHECK_THROWS_WITH(assessed(map, std::get<Labels>(run("sample", map).result.at("points"))),
                    ContainsSubstring("is labelled yet"));

  Image water = image_on(truth.image, SampleType::uint8, [](Voxel at) { return at.x < 50; });
  water.metadata().raster = true;
  const Image points = output(run("sample", water), "points");
  CHECK(std::ranges::count(points.metadata().attributes->fields.columns[2].values, 0) == 50);
}

TEST_CASE("classify gives the areas of accuracy where its reference is a drawn sample") {
  const Labels truth = landscape_cover(ground);
  const Labels points = checked_sample(spoilt_cover(0.2, 1), truth, 30);
  const Outcome classified =
      run("classify", landscape_phantom(ground).image,
          {{"train", NamedData("a", spoilt_cover(0.4, 3))}, {"reference", NamedData("b", points)}});
  const Outcome alone = assessed(classified.result.at("classes"), points);
  CHECK(figure<double>(classified, "overall_accuracy") == figure<double>(alone, "overall_accuracy"));
  // The forest also lists a class that it has learnt and found nowhere.
  CHECK(std::ranges::equal(column_of(classified, "areas", "ci95_ha") | std::views::take(4),
                           column_of(alone, "areas", "ci95_ha")));
}

TEST_CASE("a click gives an object its class for good, beside samples, a model or rules") {
  const Image scene = landscape_phantom(ground).image;
  const Labels truth = landscape_cover(ground);
  const NamedData samples("cover", truth);
  const Outcome first = run("classify", scene, {{"train", samples}});
  constexpr Voxel at{100, 70, 0};
  REQUIRE(truth.style(static_cast<Label>(truth.image.value(at))).name != "roof");
  const Labels click{
      image_on(scene, SampleType::uint8,
               [&](Voxel other) { return std::abs(other.x - at.x) < 2 && std::abs(other.y - at.y) < 2; }),
      {{1, {"Roof"}}},
      "Label",
      {},
      true};
  const NamedData model("model", first.result.at("model"));
  const NamedData clicked("clicks", click);
  for (const Arguments& arguments :
       {Arguments{{"train", samples}, {"corrections", clicked}}, Arguments{{"model", model}, {"train", clicked}},
        Arguments{
            {"model", model}, {"corrections", clicked}, {"rules", NamedData("rules", Text{"water: pixels > 0"})}}}) {
    const Outcome outcome = run("classify", scene, arguments);
    const Image objects = output(outcome, "objects");
    const Image classes = output(outcome, "classes");
    CHECK(classes.value(at) == 5);
    if (arguments.has("rules")) CHECK(count_of(classes, 5) == count_of(objects, objects.value(at)));
  }
}

TEST_CASE("areas are in units that suit them") {
  const Geometry map = landscape_cover({1, 1, 1}).image.geometry();
  CHECK(area_text(0.79, map) == "0.790 m²");
  CHECK(area_text(8300.4, map) == "8,300 m²");
  CHECK(area_text(214'000, map) == "21.4 ha");
  CHECK(area_text(1.92e9, map) == "1,920 km²");
}

}  // namespace tessera::test
