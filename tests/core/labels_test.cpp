#include <ranges>
#include <set>

#include "core/labels/mesh.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("values by label take memory by the labels in use") {
  Random random(GENERATE(1, 2, 3));
  ByLabel<int> values;
  std::map<Label, int> expected;
  for (int i = 1; i <= 3000; ++i) {
    const Label label = i % 3 == 0 ? 4'000'000'000U - random.below(1 << 30) : 1 + random.below(20'000);
    values[label] = i;
    expected[label] = i;
  }
  const std::vector<Label> listed = values.labels_where([](int value) { return value != 0; });
  CHECK(std::ranges::equal(listed, std::views::keys(expected)));
  CHECK(std::ranges::all_of(listed, [&](Label label) { return values.of(label) == expected.at(label); }));
  CHECK(values.of(123'456) == 0);
  CHECK(values.bytes() < 100'000);
}

TEST_CASE("the surface of any voxels is closed and manifold, also to a reader that joins points by their place") {
  Random random(GENERATE(range(0, 12)));
  const double share = random.between(0.2, 0.8);
  const Image labels = image_of(
      SampleType::uint8, {9, 8, 7}, [&](Voxel) { return random.between(0, 1) < share; },
      Geometry::patient({0.5, 1, 3}, {90, -40, 7}));
  const Mesh mesh = meshes_of(labels).at(1);
  CHECK(std::set(mesh.points.begin(), mesh.points.end()).size() == mesh.points.size());

  // Round each point, every triangle leads from one neighbour to the next, and they must make a single ring.
  std::vector<std::map<int, int>> rings(mesh.points.size());
  for (const auto& corners : mesh.triangles) {
    for (int i = 0; i < 3; ++i) REQUIRE(rings[corners[i]].emplace(corners[(i + 1) % 3], corners[(i + 2) % 3]).second);
  }
  for (const auto& ring : rings) {
    const int first = ring.begin()->first;
    std::size_t steps = 1;
    for (int at = ring.at(first); at != first; at = ring.at(at)) ++steps;
    REQUIRE(steps == ring.size());
  }
}

}  // namespace tessera::test
