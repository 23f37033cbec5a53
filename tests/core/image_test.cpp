#include <cstdlib>

#include "core/cpu/memory_pool.hpp"
#include "core/image/resample.hpp"
#include "core/image/summary.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("writing to a copy of an image leaves the original as it was") {
  const Image original = image_of(SampleType::int16, {4, 3, 2}, [](Voxel at) { return at.x; });
  Image copy = original;
  CHECK(copy.buffer() == original.buffer());
  copy.writable<std::int16_t>()[1] = -9;
  CHECK(copy.value({1, 0, 0}) == -9);
  CHECK(original.value({1, 0, 0}) == 1);
}

TEST_CASE("an impossible size is refused before anything is allocated") {
  CHECK_THROWS_WITH(Image(SampleType::float64, {1 << 30, 1 << 30, 1 << 30}), ContainsSubstring("cannot exist"));
  CHECK_THROWS_WITH(Image(SampleType::uint8, {4, 0, 1}), ContainsSubstring("cannot exist"));
}

TEST_CASE("a summary leaves out voxels with no value") {
  Image image = image_of(SampleType::float32, {5, 1, 1}, [](Voxel at) { return at.x == 1 ? std::nan("") : at.x; });
  image.set_validity(image_of(SampleType::uint8, image.size(), [](Voxel at) { return at.x != 4; }));
  const Summary summary = summarise(image);
  CHECK(summary.valid_voxels == 3);
  CHECK(summary.max == 3);
  CHECK_THAT(summary.mean, WithinRel(5.0 / 3));
}

TEST_CASE("small integers have the summary of the same values as floats") {
  const SampleType type = GENERATE(SampleType::uint8, SampleType::int8, SampleType::uint16, SampleType::int16);
  const int least = type == SampleType::int8 || type == SampleType::int16 ? -100 : 3;
  const auto value = [&](Voxel at) { return least + (7 * at.x + at.y * at.y + 31 * at.z) % 200; };
  const Summary found = summarise(image_of(type, {131, 9, 4}, value));
  const Summary wanted = summarise(image_of(SampleType::float32, {131, 9, 4}, value));
  CHECK(found.valid_voxels == wanted.valid_voxels);
  CHECK(found.min == least);
  CHECK(found.max == least + 199);
  CHECK(found.mean == wanted.mean);
  CHECK(found.centroid == wanted.centroid);
}

TEST_CASE("images on different grids are matched in world coordinates") {
  const Image target = Image::zeros(SampleType::uint8, {6, 2, 2}, Geometry::patient({1, 1, 1}));
  const Image mirrored = image_of(
      SampleType::uint8, {4, 2, 2}, [](Voxel at) { return at.x + 1; }, Geometry::patient({-1, 1, 1}, {3, 0, 0}));
  const auto values = values_of(on_grid_of(target, mirrored));
  CHECK(std::vector(values.begin(), values.begin() + 6) == std::vector<double>{4, 3, 2, 1, 0, 0});
}

TEST_CASE("a memory pool never hands out a byte twice, and reuses what comes back") {
  MemoryPool pool({[](std::size_t bytes) { return std::malloc(bytes); }, [](void* slab) { std::free(slab); }}, 2 << 20,
                  64 << 20);
  Random random(1);
  std::map<char*, std::size_t> taken;
  for (int step = 0; step < 2000; ++step) {
    if (taken.size() > 20) {
      const auto one = std::next(taken.begin(), random.below(20));
      pool.deallocate(one->first, one->second);
      taken.erase(one);
    }
    const std::size_t bytes = 1 + random.below(200'000);
    const auto added = taken.emplace(static_cast<char*>(pool.allocate(bytes)), bytes).first;
    if (added != taken.begin()) REQUIRE(std::prev(added)->first + std::prev(added)->second <= added->first);
    if (std::next(added) != taken.end()) REQUIRE(added->first + bytes <= std::next(added)->first);
  }
  CHECK(pool.held() <= 8 << 20);
  for (const auto& [memory, bytes] : taken) pool.deallocate(memory, bytes);
}

}  // namespace tessera::test
