#include "core/task/cache.hpp"

#include "app/catalogue.hpp"
#include "core/document/fingerprints.hpp"
#include "core/samples/landscape.hpp"
#include "tests/support/images.hpp"
#include "tests/support/memory_limit.hpp"

namespace tessera::test {

TEST_CASE("a cached value is found only for the very frame, samples, place and settings that it was made from") {
  Image cine = random_patches({8, 8, 2}, 5, 2, 1).slices_as_frames();
  Cache cache;
  cache.keep(CacheKey(cine.frame(0)).with("fine"), 7);
  CHECK(cache.find<int>(CacheKey(cine.frame(0)).with("fine")) == 7);
  CHECK_FALSE(cache.find<double>(CacheKey(cine.frame(0)).with("fine")));
  CHECK_FALSE(cache.find<int>(CacheKey(cine.frame(0)).with("coarse")));
  CHECK_FALSE(cache.find<int>(CacheKey(cine.frame(1)).with("fine")));

  const auto is_found_after = [&](const std::function<void(Image&)>& change) {
    Image first = cine.frame(0);
    change(first);
    return cache.find<int>(CacheKey(first).with("fine")).has_value();
  };
  CHECK_FALSE(is_found_after([](Image& image) { image.set_geometry(Geometry::patient({2, 1, 1})); }));
  CHECK_FALSE(is_found_after([](Image& image) { image.metadata().band_names = {"nir"}; }));
  CHECK_FALSE(is_found_after([](Image& image) { image.set_validity(Image::zeros(SampleType::uint8, image.size())); }));
  cine.writable_bytes();
  CHECK_FALSE(is_found_after([](Image&) {}));

  cine = {};
  cache.sweep();
  CHECK(cache.empty());
}

TEST_CASE("nothing is cached of borrowed samples") {
  const std::array<std::byte, 4> theirs{};
  const Image borrowed = Image::over(std::make_shared<Buffer>(theirs, nullptr), SampleType::uint8, {2, 2, 1});
  Cache cache;
  cache.keep(CacheKey(borrowed), 1);
  CHECK(cache.empty());
}

TEST_CASE("the cache counts towards the memory limit, and makes way for a run that needs its room") {
  const Image scan = tissue_blocks({64, 64, 64}, 1);
  const MemoryLimit limit(DeviceChoice::cpu, 40'000'000);
  Cache cache;
  cache.keep(CacheKey("ballast"), Image(SampleType::uint8, {39'000, 1000, 1}));
  Context context;
  const auto flood = [&] {
    return run_task(task_named("watershed"), {{{"", scan}}, {}}, {DeviceChoice::cpu}, context);
  };
  CHECK_THROWS_AS(flood(), OutOfMemory);
  context.resources.cache = &cache;
  CHECK(flood().result.number("regions") > 1);
  CHECK_FALSE(cache.find<Image>(CacheKey("ballast")));
}

TEMPLATE_TEST_CASE("a second classification takes the first one's objects, unless the scale differs", "", OnCpu,
                   OnGpu) {
  constexpr Extent size{160, 120, 1};
  Request request{{{"", landscape_phantom(size).image}}, {{"train", NamedData("", landscape_cover(size))}}};
  Cache cache;
  Context context = usual_context();
  context.resources.cache = &cache;
  const auto objects = [&] {
    return run_task(task_named("classify"), request, {TestType::device()}, context).result.voxels("objects");
  };
  const Image first = objects();
  CHECK(objects().buffer() == first.buffer());
  request.arguments.set("scale", 9.0);
  CHECK(largest_difference(objects(), output(run("classify", request, TestType::device()), "objects")) == 0);
}

TEST_CASE("fingerprints are those of the saved work of earlier releases") {
  const auto hash_of = [](std::string_view words) { return murmur_hash(std::as_bytes(std::span(words))); };
  CHECK(hash_of("") == 0x553E93901E462A6EULL);
  CHECK(hash_of("tessera") == 0x9E170BF965E68186ULL);
  CHECK(hash_of("twenty-one bytes long") == 0x1B77170CFAB92BFCULL);
}

}  // namespace tessera::test
