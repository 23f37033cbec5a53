#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <random>

#include "core/methods/change/decision.hpp"
#include "core/samples/landscape.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

constexpr int fields = 2000;

/// Fields of three bands. The first `changed` become `turned(value before)`; the rest are seen in light `gain` times as
/// strong, and have grown a little.
template <class Turned>
change::Dates fields_twice(unsigned seed, int changed, double gain, double growth, const Turned& turned) {
  std::mt19937 random(seed);
  std::normal_distribution<double> normal;
  change::Dates dates{{}, std::vector<double>(fields, 1), 3};
  for (int field = 0; field < fields; ++field) {
    const double lushness = normal(random);
    double before[3];
    for (double& value : before) value = 90 + 14 * lushness + 6 * normal(random);
    dates.means.insert(dates.means.end(), before, before + 3);
    for (const double value : before)
      dates.means.push_back(field < changed ? turned(value) + 0.2 * normal(random)
                                            : gain * (value + growth * normal(random)));
  }
  return dates;
}

double share_right(const change::Decision& decision, int changed) {
  int right = 0;
  for (int field = 0; field < fields; ++field) right += decision.has_changed(field) == (field < changed) ? 1 : 0;
  return static_cast<double>(right) / fields;
}

}  // namespace

TEST_CASE("a flood that covers most of a scene is the change, and not the land around it") {
  const unsigned seed = GENERATE(range(0U, 4U));
  const int flooded = GENERATE(900, 1400);
  const double unit = GENERATE(1.0, 1e-4);
  // Clear water is one colour; through turbid or shallow water the ground still shows.
  const double showing = GENERATE(0.0, 0.05);
  change::Dates dates = fields_twice(seed, flooded, 1, 5, [&](double bed) { return 10 + showing * bed; });
  for (std::size_t i = 0; i < dates.means.size(); ++i) dates.means[i] *= i % 6 >= 3 ? unit : 1;
  CAPTURE(seed, flooded, unit, showing);
  CHECK(share_right(change::decide(dates, {}), flooded) > 0.97);
}

TEST_CASE("a burn is the change even where stronger light has moved everything else further") {
  const unsigned seed = GENERATE(range(0U, 4U));
  const change::Dates dates = fields_twice(seed, 200, 1.8, 2, [](double) { return 85.0; });
  const change::Decision decision = change::decide(dates, {});
  CHECK(share_right(decision, 200) > 0.97);
  CHECK(decision.doubt.empty());
}

TEMPLATE_TEST_CASE("an index is found where it rose and where it fell, and nowhere in noise", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const Image grid = landscape_cover({160, 120, 1}).image;
  Random random(1);
  const auto change_by = [&](double step) {
    const auto date = [&](double own) {
      return image_on(grid, SampleType::float32, [&](Voxel at) {
        const double change = at.y >= 40 ? 0 : at.x < 100 ? own : at.x >= 140 ? -own : 0;
        return 0.1 * grid.value(at) + change + random.between(-0.05, 0.05);
      });
    };
    return run("change", {{{"before", date(0)}, {"after", date(step)}}, {{"index", "a"}, {"aligned", true}}}, device);
  };
  const Outcome outcome = change_by(0.4);
  const Image direction = output(outcome, "direction");
  CHECK((direction.value({50, 20, 0}) == 2 && direction.value({150, 20, 0}) == 1 && direction.value({50, 80, 0}) == 0));
  CHECK_THAT(figure<double>(outcome, "rose_area"), WithinRel(100 * 40, 0.02));
  CHECK_THAT(figure<double>(outcome, "fell_area"), WithinRel(20 * 40, 0.03));
  CHECK(figure<bool>(outcome, "reliable"));
  CHECK(figure<double>(change_by(0), "changed_area") < 20);
}

TEST_CASE("two maps give from-to classes by name, whatever their numbers") {
  const Image grid = landscape_cover({100, 100, 1}).image;
  const Labels before{image_on(grid, SampleType::uint8, [](Voxel at) { return at.x < 60 ? 1 : 2; }),
                      {{1, {"forest"}}, {2, {"field"}}}};
  const Labels after{
      image_on(grid, SampleType::uint8, [](Voxel at) { return at.y < 10   ? 0
                                                              : at.x < 50 ? 7
                                                              : at.x < 95 ? 1
                                                                          : 3; }),
      {{7, {"Forest"}}, {1, {"field"}}, {3, {"town"}}}};
  const Outcome outcome = run("change", {{{"before", before}, {"after", after}}, {}});
  const auto& transitions = outcome.result.get<Labels>("transitions");
  const auto name_at = [&](int x) {
    return transitions.style(static_cast<Label>(transitions.image.value({x, 50, 0}))).name;
  };
  CHECK(std::vector{name_at(10), name_at(55), name_at(99)} ==
        std::vector<std::string>{"forest, unchanged", "forest to field", "field to town"});
  const auto& matrix = outcome.result.get<Table>("matrix");
  CHECK(matrix.columns[2].title == "to field (ha)");
  CHECK(matrix.columns[2].values == std::vector{0.09, 0.315, 0.0});
  CHECK((figure<double>(outcome, "changed_area") == 15 * 90 && figure<double>(outcome, "compared_area") == 9000));
}

}  // namespace tessera::test
