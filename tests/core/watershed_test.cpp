#include <random>
#include <set>

#include "tests/reference/neighbours.hpp"
#include "tests/reference/regions.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Regions flooded(const Image& image, const Arguments& arguments, DeviceChoice device = DeviceChoice::cpu,
                int threads = 0) {
  return run("watershed", image, arguments, device, threads).result.get<Regions>("labels");
}

Image profile(const std::vector<double>& heights) {
  return image_of(SampleType::int16, {static_cast<int>(heights.size()), 1, 1}, [&](Voxel at) { return heights[at.x]; });
}

}  // namespace

TEMPLATE_TEST_CASE("basins and their merges match a sequential drainage and Kruskal's algorithm", "[watershed]", OnCpu,
                   OnGpu) {
  const DeviceChoice device = TestType::device();
  const int seed = GENERATE(range(0, 25));
  const Extent size = seed == 24 ? Extent{41, 41, 1} : awkward_sizes()[seed % 6];
  Image relief = random_patches(size, seed % 4 == 3 ? 1000 : 4, 1 + seed / 6 * 2, seed);
  for (std::int64_t i = 0; seed % 5 == 0 && i < size.count(); i += 7) relief.writable<float>()[i] = no_value;
  if (seed == 24) {
    // A winding plateau with an exit at either end.
    relief = image_of(SampleType::float32, size, [corridor = spiral(41)](Voxel at) {
      return at == Voxel() || at == Voxel{20, 20, 0} ? -3 : -corridor.value(at);
    });
  }
  CAPTURE(seed);
  const Regions regions = flooded(relief, {{"gradient", "none"}}, device);
  const std::vector<double> basins = reference::basins(values_of(relief), size);
  REQUIRE((values_of(regions.basins) == basins));
  std::vector<reference::Joining> merges;
  for (const Merge& merge : regions.hierarchy->merges.span())
    merges.push_back({merge.pass, merge.depth, 1.0 * merge.size});
  CHECK((merges == reference::joinings(values_of(relief), basins, size)));
}

TEMPLATE_TEST_CASE("every gradient gives the same watershed as one CPU thread", "[watershed]", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const Extent size = GENERATE(from_range(awkward_sizes()));
  const int variant = GENERATE(range(0, 4));
  Random random(variant);
  Image image(SampleType::float32, size, Geometry::patient({0.8, 1.1, 2}), variant % 2 == 0 ? 1 : 3);
  for (float& sample : image.writable<float>())
    sample = random.below(50) == 0 ? no_value : static_cast<float>(random.between(0, 99));
  const Arguments arguments{
      {"gradient", variant == 1 ? "morphological" : "gaussian"}, {"multi-degree", variant == 2}, {"lines", true}};
  const Regions expected = flooded(image, arguments, DeviceChoice::cpu, 1);
  const Regions found = flooded(image, arguments, device);
  CAPTURE(size_text(size), variant);
  CHECK(largest_difference(found.relief, expected.relief) == 0);
  CHECK(largest_difference(found.basins, expected.basins) == 0);
  CHECK(std::ranges::equal(found.hierarchy->merges.span(), expected.hierarchy->merges.span()));
}

TEMPLATE_TEST_CASE("a final cut gives the regions, figures and warnings of the tree's cut", "[watershed]", OnCpu,
                   OnGpu) {
  const DeviceChoice device = TestType::device();
  const Extent size = GENERATE(from_range(awkward_sizes()));
  std::mt19937 random(size.count());
  // A wall of no data parts the tree, and few grey levels give many merges of one size and depth.
  const Image image =
      image_of(SampleType::float32, size, [&](Voxel at) { return at.x == 5 ? NAN : 1.0 * (random() % 9); });
  const auto cut = GENERATE(Arguments(), Arguments{{"regions", 1}}, Arguments{{"regions", 7}},
                            Arguments{{"regions", 10'000'000}}, Arguments{{"depth", 0.0}}, Arguments{{"depth", 2.0}});
  Request request{{{"", image}}, cut};
  request.arguments.set("gradient", std::string("none"));
  const TaskResult expected = run("watershed", request).result;
  request.purpose.final_cut = true;
  const TaskResult result = run("watershed", request, device).result;
  CHECK(result.get<Regions>("labels").hierarchy->merges.size() == 0);
  CHECK(largest_difference(result.voxels("labels"), expected.voxels("labels")) == 0);
  CHECK(result.summary == expected.summary);
  CHECK(result.warnings == expected.warnings);
}

TEST_CASE("the Gaussian gradient is in units for each mm, over all channels") {
  Image ramps(SampleType::float32, {30, 30, 1}, Geometry::patient({0.5, 2, 1}), 2);
  for (std::int64_t i = 0; i < 900; ++i) {
    ramps.writable<float>()[2 * i] = 3 * 0.5F * static_cast<float>(ramps.size().voxel(i).x);
    ramps.writable<float>()[2 * i + 1] = 4 * 2.0F * static_cast<float>(ramps.size().voxel(i).y);
  }
  CHECK_THAT(flooded(ramps, {{"sigma", 1.5}, {"lines", true}}).relief.value({15, 15, 0}), WithinRel(5, 1e-5));
}

TEST_CASE("cuts by count are exact and nested") {
  const Regions regions = flooded(random_patches({40, 30, 10}, 100, 2, 1), {});
  Cut coarser = cut_by_count(*regions.hierarchy, 1);
  for (const Label count : {2U, 3U, 17U, 100U, regions.hierarchy->basins}) {
    const Cut cut = cut_by_count(*regions.hierarchy, count);
    std::set<std::pair<Label, Label>> pairs;
    for (Label basin = 1; basin <= regions.hierarchy->basins; ++basin)
      pairs.emplace(cut.region_of[basin], coarser.region_of[basin]);
    CHECK(cut.regions == count);
    CHECK(pairs.size() == count);
    coarser = cut;
  }
}

TEST_CASE("depth, size and seeds each cut a profile in their own way") {
  const Image image = profile({0, 9, 7, 6, 6, 6, 6, 8, 1, 2});
  const auto cut = [&](const char* name, const Value& value) {
    return values_of(flattened(flooded(image, {{"gradient", "none"}, {name, value}})).image);
  };
  CHECK(cut("depth", 1.9) == std::vector<double>{1, 1, 2, 2, 2, 2, 2, 3, 3, 3});
  CHECK(cut("depth", 2) == std::vector<double>{1, 1, 2, 2, 2, 2, 2, 2, 2, 2});
  CHECK(cut("regions", 2) == std::vector<double>{1, 1, 1, 1, 1, 1, 1, 2, 2, 2});
  CHECK(cut("seed", std::vector<Seed>{{{9, 0, 0}, {}, {}}, {{0, 0, 0}, 7, {}}}) ==
        std::vector<double>{7, 7, 1, 1, 1, 1, 1, 1, 1, 1});
  CHECK_THROWS_WITH(flooded(image, {{"depth", 1}, {"regions", 2}}), ContainsSubstring("not both"));
}

TEST_CASE("lines part the regions of the current cut, and only those") {
  const Image image = random_patches({40, 30, 6}, 100, 3, 2);
  const auto plain = values_of(flattened(flooded(image, {{"regions", 5}})).image);
  const auto lined = values_of(flattened(flooded(image, {{"regions", 5}, {"lines", true}})).image);
  for (std::int64_t k = 0; k < image.size().count(); ++k) {
    const auto around = reference::neighbours(image.size(), k);
    const bool parted =
        std::ranges::all_of(around, [&](std::int64_t r) { return lined[r] == 0 || lined[r] == lined[k]; });
    const bool on_border = std::ranges::any_of(around, [&](std::int64_t r) { return plain[r] != plain[k]; });
    REQUIRE((lined[k] == 0 ? on_border : parted && lined[k] == plain[k]));
  }
}

TEST_CASE("multi-degree immersion rises by the mean difference at the front") {
  // The water goes to 6 by the mean of 4 and 8, and then to 9 by that of 4, 8, 3, 1, 3 and 4, and to 13 by the last.
  const Regions regions = flooded(profile({8, 4, 0, 8, 5, 6, 7, 9, 6, 10}),
                                  {{"gradient", "none"}, {"multi-degree", true}, {"lines", true}});
  CHECK(values_of(regions.relief) == std::vector<double>{9, 6, 0, 9, 6, 6, 9, 9, 6, 13});
}

TEMPLATE_TEST_CASE("a constant image is one basin, and one with no data is an error", "[watershed]", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  constexpr Extent size{70, 9, 5};
  CHECK(flooded(uniform_image(size, 0.1), {{"multi-degree", true}}, device).hierarchy->basins == 1);
  CHECK_THROWS_WITH(flooded(uniform_image(size, std::nan("")), {}, device), ContainsSubstring("no voxel has a value"));
}

}  // namespace tessera::test
