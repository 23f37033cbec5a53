#include <catch2/catch_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <catch2/generators/catch_generators_range.hpp>
#include <random>

#include "core/methods/change/decision.hpp"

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
  change::Dates dates = fields_twice(seed, flooded, 1, 5, [&](double ground) { return 10 + showing * ground; });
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

}  // namespace tessera::test
