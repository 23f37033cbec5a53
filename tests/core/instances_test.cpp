#include <set>

#include "core/labels/attribute_table.hpp"
#include "core/samples/seasons.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

/// Discs that touch and overlap a little, each as its middle with its radius for z.
std::vector<Vec3> touching_discs(int side, double radius, Random& random) {
  std::vector<Vec3> discs;
  for (int attempt = 0; attempt < 150; ++attempt) {
    const Vec3 disc{random.between(radius, side - radius), random.between(radius, side - radius),
                    radius * random.between(0.8, 1.2)};
    const auto is_apart = [&](Vec3 other) {
      return std::hypot(disc.x - other.x, disc.y - other.y) > 0.88 * (disc.z + other.z);
    };
    if (std::ranges::all_of(discs, is_apart)) discs.push_back(disc);
  }
  return discs;
}

std::size_t objects_at(const Image& labels, const std::vector<Vec3>& places) {
  std::set<double> found;
  for (const Vec3 place : places) found.insert(labels.value(nearest_voxel({place.x, place.y, 0})));
  found.erase(0);
  return found.size();
}

}  // namespace

TEMPLATE_TEST_CASE("touching discs of any size are counted in a mask and in a noisy band, bright or dark", "", OnCpu,
                   OnGpu) {
  const DeviceChoice device = TestType::device();
  const double radius = GENERATE(6, 11, 24);
  const int side = static_cast<int>(18 * radius);
  Random random(1);
  const std::vector<Vec3> discs = touching_discs(side, radius, random);
  const Image mask = image_of(
      SampleType::uint8, {side, side, 1},
      [&](Voxel at) {
        return std::ranges::any_of(discs, [&](Vec3 disc) { return std::hypot(at.x - disc.x, at.y - disc.y) < disc.z; });
      },
      {});
  REQUIRE(connected_parts(mask) < std::ssize(discs) - 3);
  const auto noisy = [&](double contrast) {
    return image_on(mask, SampleType::float32,
                    [&](Voxel at) { return 200 + contrast * mask.value(at) + random.between(-25, 25); });
  };
  for (const auto& [image, dark] : {std::pair(mask, false), {noisy(100), false}, {noisy(-100), true}}) {
    const Outcome outcome = run("instances", image, {{"dark", dark}}, device);
    CAPTURE(radius, dark, outcome.result.summary);
    CHECK(std::abs(figure<std::int64_t>(outcome, "count") - std::ssize(discs)) <= 1);
    CHECK(objects_at(output(outcome), discs) + 1 >= discs.size());
    CHECK_THAT(figure<double>(outcome, "median_diameter"), WithinRel(2 * radius, 0.15));
  }
}

TEST_CASE("green crowns on bare soil are counted, and a picture in which grey rocks stand out more is doubted") {
  constexpr int side = 200;
  Random random(1);
  const std::vector<Vec3> discs = touching_discs(side, 11, random);
  const auto outcome_for = [&](std::array<std::uint8_t, 3> disc_colour, std::array<std::uint8_t, 3> ground) {
    Image picture(SampleType::uint8, {side, side, 1}, {}, 3);
    const auto values = picture.writable<std::uint8_t>();
    for (int i = 0; i < side * side; ++i) {
      const Voxel at = picture.size().voxel(i);
      const auto covers = [&](Vec3 disc) { return std::hypot(at.x - disc.x, at.y - disc.y) < disc.z; };
      std::ranges::copy(std::ranges::any_of(discs, covers) ? disc_colour : ground, &values[3 * i]);
    }
    return run("instances", picture, {}, DeviceChoice::cpu);
  };
  const Outcome crowns = outcome_for({70, 120, 60}, {150, 130, 110});
  CHECK(figure<bool>(crowns, "reliable"));
  CHECK(std::abs(figure<std::int64_t>(crowns, "count") - std::ssize(discs)) <= 1);
  CHECK_FALSE(figure<bool>(outcome_for({190, 170, 200}, {120, 125, 110}), "reliable"));
}

TEMPLATE_TEST_CASE("each tree of a canopy model gets one crown and its top, across empty pixels", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const Phantom canopy = canopy_phantom({150, 120, 1});
  const Outcome outcome = run("instances", canopy.image, {}, device);
  const Image crowns = output(outcome);
  CHECK(figure<std::int64_t>(outcome, "count") == std::ssize(canopy.seeds));
  CHECK(connected_parts(crowns) == std::ssize(canopy.seeds));
  const AttributeTable& table = *crowns.metadata().attributes;
  for (const Seed& tree : canopy.seeds) {
    const auto row = static_cast<std::size_t>(crowns.value(tree.at)) - 1;
    const Vec3 top{table.number(table.find("top_x").value(), row), table.number(table.find("top_y").value(), row), 0};
    CHECK(length(top - crowns.geometry().to_world(centre_of(tree.at))) < 0.8);
  }
  CHECK(figure<std::int64_t>(run("instances", canopy.image, {{"min-value", 30.0}}, device), "count") == 0);
  CHECK(figure<std::int64_t>(run("instances", canopy.image, {{"size", 20.0}}, device), "count") <
        std::ssize(canopy.seeds) / 2);
}

}  // namespace tessera::test
