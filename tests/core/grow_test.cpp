#include "tests/reference/regions.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEMPLATE_TEST_CASE("region growing matches a sequential sweep", "[grow]", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const int seed = GENERATE(range(0, 42));
  Random random(seed);
  const Extent size = awkward_sizes()[seed % 6];
  Image image = random_patches(size, 5, 4, seed);
  image.writable<float>()[size.count() / 2] = no_value;
  const bool one_front = seed % 7 < 2;
  grow::Params params{.seeds = {}, .erosion = one_front ? 0 : random.below(3)};
  if (seed % 7 == 6) params.steps = random.below(9);
  while (params.seeds.size() < 7) {
    const Voxel at = random.voxel_in(size);
    const Interval range =
        one_front ? Interval{2, 3.0 + seed % 2} : Interval{1.0 * random.below(2), 2.0 + random.below(3)};
    const int label = (one_front ? 1 : 1 + random.below(3)) * (seed % 5 == 0 ? 1000 : 3);
    if (image.value(at) >= range.low && image.value(at) <= range.high) params.seeds.push_back({at, label, range});
  }
  CAPTURE(seed);
  const Arguments arguments{
      {"seed", params.seeds}, {"erode", params.erosion}, {"steps", params.steps ? Value(*params.steps) : Value()}};
  const Outcome outcome = run("grow", image, arguments, device);
  const std::vector<double> expected = reference::grow(values_of(image), size, params);
  REQUIRE((values_of(output(outcome)) == expected));
  CHECK(figure<std::int64_t>(outcome, "voxels") == size.count() - std::ranges::count(expected, 0));
}

TEMPLATE_TEST_CASE("two fronts meet halfway along a spiral, and the lower label takes the middle", "[grow]", OnCpu,
                   OnGpu) {
  const Image corridor = spiral(201);
  const auto length = count_of(corridor, 1);
  REQUIRE(length % 2 == 1);
  const Outcome alone =
      run("grow", corridor, {{"seed", std::vector<Seed>{{{0, 0, 0}, {}, {}}}}, {"tolerance", 0}}, TestType::device());
  CHECK(figure<std::int64_t>(alone, "voxels") == length);
  const std::vector<Seed> ends{{{0, 0, 0}, 2, {}}, {{100, 100, 0}, 1, {}}};
  const auto labels = values_of(output(run("grow", corridor, {{"seed", ends}, {"tolerance", 0}}, TestType::device())));
  CHECK(std::ranges::count(labels, 1) == length / 2 + 1);
  CHECK(std::ranges::count(labels, 2) == length / 2);
}

TEST_CASE("erosion stops a leak through a bridge, and a seed brings the bridge back") {
  const Image rooms = image_of(SampleType::uint8, {40, 15, 15},
                               [](Voxel at) { return at.x < 12 || at.x >= 28 || (at.y == 7 && at.z == 7); });
  std::vector<Seed> seeds{{{11, 0, 0}, {}, Interval{1, 1}}};
  const auto voxels = [&](int erosion) {
    return figure<std::int64_t>(run("grow", rooms, {{"seed", seeds}, {"erode", erosion}}), "voxels");
  };
  constexpr int room = 12 * 15 * 15;
  CHECK(voxels(0) == 2 * room + 16);
  CHECK(voxels(1) == room + 1);
  seeds.push_back({{20, 7, 7}, {}, Interval{1, 1}});
  CHECK(voxels(1) == room + 15);
}

TEST_CASE("competing fronts give the same labels for any number of threads") {
  const Image image = random_patches({97, 90, 70}, 8, 3, 1);
  const std::vector<Seed> seeds{{{5, 5, 5}, 1, Interval{0, 7}}, {{50, 45, 35}, 2, Interval{0, 7}}};
  const Image one = output(run("grow", image, {{"seed", seeds}}, DeviceChoice::cpu, 1));
  CHECK(largest_difference(one, output(run("grow", image, {{"seed", seeds}}))) == 0);
}

TEST_CASE("one front on one thread matches a sequential sweep") {
  const int seed = GENERATE(range(0, 24));
  Random random(seed);
  const Extent size = seed % 2 == 0 ? awkward_sizes()[seed / 2 % 6] : Extent{127 + seed, 19, 7};
  const Image image = random_patches(size, 5, 1 + seed % 4, seed);
  const Interval range{1, 2.0 + seed % 3};
  grow::Params params;
  while (params.seeds.size() < 3) {
    const Voxel at = random.voxel_in(size);
    if (image.value(at) >= range.low && image.value(at) <= range.high) params.seeds.push_back({at, 1, range});
  }
  CAPTURE(seed);
  const Outcome outcome = run("grow", image, {{"seed", params.seeds}}, DeviceChoice::cpu, 1);
  const std::vector<double> expected = reference::grow(values_of(image), size, params);
  CHECK((values_of(output(outcome)) == expected));
  CHECK(figure<std::int64_t>(outcome, "voxels") == std::ranges::count(expected, 1));
}

TEST_CASE("a seed outside the image or its range is named") {
  const Image image = image_of(SampleType::int16, {4, 3, 2}, [](Voxel at) { return 10 * at.x; });
  const auto grow_from = [&](Voxel at) {
    run("grow", image, {{"seed", std::vector<Seed>{{{}, {}, {}}, {at, {}, {}}}}, {"range", Interval{0, 20}}});
  };
  CHECK_NOTHROW(grow_from({2, 0, 0}));
  CHECK_THROWS_WITH(grow_from({4, 0, 0}), ContainsSubstring("seed 2 at 4,0,0 is outside the image"));
  CHECK_THROWS_WITH(grow_from({3, 0, 0}), ContainsSubstring("value 30, which is outside its range 0 to 20"));
  CHECK_THROWS_WITH(run("grow", image), ContainsSubstring("at least one seed"));
}

}  // namespace tessera::test
