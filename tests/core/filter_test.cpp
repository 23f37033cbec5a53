#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/image/no_data.hpp"
#include "core/image/stack.hpp"
#include "core/labels/label_sums.hpp"
#include "core/samples/landscape.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Image filtered(const Image& image, const Arguments& arguments, DeviceChoice device = DeviceChoice::cpu) {
  return output(run("filter", image, arguments, device), "result");
}

/// Floats of which a tenth have no value.
Image noise_with_gaps(Extent size, const Geometry& geometry, std::uint64_t seed) {
  Random random(seed);
  return image_of(
      SampleType::float32, size,
      [&](Voxel at) { return size.offset(at) > 0 && random.below(10) == 0 ? NAN : random.between(-500, 500); },
      geometry);
}

/// Calls `visit(step, value)` for each voxel with a value in the box around one.
void around(const Image& image, Voxel at, Voxel radius, const std::function<void(Voxel, double)>& visit) {
  const Extent box{2 * radius.x + 1, 2 * radius.y + 1, 2 * radius.z + 1};
  for (std::int64_t i = 0; i < box.count(); ++i) {
    const Voxel step = Box{radius, box}.inner(box.voxel(i));
    const Voxel other = Box{at, box}.outer(step);
    if (image.size().contains(other) && !std::isnan(image.value(other))) visit(step, image.value(other));
  }
}

bool have_same_samples(const Image& a, const Image& b) {
  return std::ranges::equal(values_of(a), values_of(b), [](double one, double other) {
    return one == other || (std::isnan(one) && std::isnan(other));
  });
}

}  // namespace

TEMPLATE_TEST_CASE("the median is that of the sorted values in the box", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const auto type = GENERATE(SampleType::float32, SampleType::int16, SampleType::uint8, SampleType::uint16);
  for (const Extent size : {Extent{37, 9, 5}, Extent{70, 6, 1}, Extent{1, 3, 4}}) {
    const Geometry geometry = Geometry::patient({1, 2, 5});
    Random random(size.x);
    const auto whole = [&](Voxel) {
      return type == SampleType::int16 ? random.below(65536) - 32768
                                       : random.below(type == SampleType::uint8 ? 256 : 65536);
    };
    const Image image =
        type == SampleType::float32 ? noise_with_gaps(size, geometry, 1) : image_of(type, size, whole, geometry);
    const Image expected = image_on(image, SampleType::float32, [&](Voxel at) -> double {
      if (std::isnan(image.value(at))) return NAN;
      std::vector<double> values;
      around(image, at, {2, 1, 0}, [&](Voxel, double value) { values.push_back(value); });
      std::ranges::sort(values);
      const double upper = values[values.size() / 2];
      return type == SampleType::float32 ? (values[(values.size() - 1) / 2] + upper) / 2 : upper;
    });
    CHECK(have_same_samples(filtered(image, {{"median", 2.0}}, device), expected));
  }
}

TEMPLATE_TEST_CASE("the Gaussian weighs only the voxels that have data, by their distance in mm", "", OnCpu, OnGpu) {
  const Image image = noise_with_gaps({31, 17, 9}, Geometry::patient({1, 2, 3}), 2);
  const Image result = filtered(image, {{"gaussian", 2.0}}, TestType::device());
  for (int x = 6; x < 25; ++x) {
    const Voxel at{x, 8, 4};
    double sum = 0;
    double weights = 0;
    around(image, at, {6, 3, 2}, [&](Voxel step, double value) {
      const double weight = std::exp(-(step.x * step.x + 4 * step.y * step.y + 9 * step.z * step.z) / 8.0);
      sum += weight * value;
      weights += weight;
    });
    CHECK((std::isnan(image.value(at)) ? std::isnan(result.value(at))
                                       : std::abs(result.value(at) - sum / weights) < 1e-3));
  }
}

TEMPLATE_TEST_CASE("filling carries a slope across holes, and leaves the data as it is", "", OnCpu, OnGpu) {
  const auto slope = [](Voxel at) { return 3.0 * at.x - 2 * at.y; };
  const auto is_hole = [](Voxel at) {
    return std::hypot(at.x - 50, at.y - 40) < 21 || (at.x % 17 == 5 && at.y > 2 && at.y < 80);
  };
  const Image image =
      image_of(SampleType::float32, {101, 83, 1}, [&](Voxel at) { return is_hole(at) ? NAN : slope(at); });
  const Outcome outcome = run("filter", image, {{"fill", true}}, TestType::device());
  const Image result = output(outcome, "result");
  std::int64_t holes = 0;
  for (std::int64_t i = 0; i < image.size().count(); ++i) {
    const Voxel at = image.size().voxel(i);
    holes += is_hole(at) ? 1 : 0;
    // The hole spans a rise of 150.
    REQUIRE(std::abs(result.value(at) - slope(at)) <= (is_hole(at) ? 1.5 : 0));
  }
  CHECK(figure<std::int64_t>(outcome, "filled_voxels") == holes);
}

TEMPLATE_TEST_CASE("a gap in one band is filled there, and the other bands keep their values", "", OnCpu, OnGpu) {
  const Extent size{20, 16, 1};
  Image bands(SampleType::int16, size, {}, 2);
  Random random(3);
  for (std::int16_t& sample : bands.writable<std::int16_t>()) sample = static_cast<std::int16_t>(random.below(1000));
  const Image whole = bands;
  const std::set<std::int64_t> missing{2 * 45, 2 * 101 + 1, 2 * 200, 2 * 200 + 1};
  for (const std::int64_t index : missing) bands.writable<std::int16_t>()[index] = -9999;
  const Image heights = image_of(SampleType::float32, size, [](Voxel at) { return at.x == 3 && at.y == 12 ? NAN : 7; });
  const Image scene = with_no_data(bands, -9999);
  for (const Image& input : {scene, stacked(scene, heights)}) {
    const Outcome outcome = run("filter", input, {{"fill", true}}, TestType::device());
    const Image result = output(outcome, "result");
    CHECK(figure<std::int64_t>(outcome, "filled_voxels") == (input.channels() == 2 ? 3 : 4));
    for (std::int64_t index = 0; index < whole.sample_count(); ++index) {
      const double value = result.value(size.voxel(index / 2), static_cast<int>(index % 2));
      REQUIRE((missing.contains(index) ? value > 0 && value < 1000 : value == whole.samples<std::int16_t>()[index]));
    }
  }
}

TEMPLATE_TEST_CASE("resampling keeps every value at its place", "", OnCpu, OnGpu) {
  const Geometry turned{.to_world = {{{{0, 1, 0}, {-2, 0, 0}, {0, 0, -3}}}, {5, 6, 7}}, .space = Space::patient};
  const auto field = [](Vec3 world) { return world.x + 2 * world.y - 3 * world.z; };
  const Image image = image_of(
      SampleType::float32, {48, 24, 16}, [&](Voxel at) { return field(turned.to_world(centre_of(at))); }, turned);
  for (const double spacing : {0.8, 6.0}) {
    const Image result = filtered(image, {{"spacing", spacing}}, TestType::device());
    const int count = static_cast<int>(std::lround(48 / spacing));
    REQUIRE(result.size() == Extent{count, count, count});
    for (int i = 2; i < count - 2; ++i) {
      const Voxel at{i, count - 1 - i, i};
      CHECK_THAT(result.value(at), WithinAbs(field(result.geometry().to_world(centre_of(at))), 1e-3));
    }
  }
}

TEST_CASE("a coarser map keeps its corner, its area and each band's mean, and a box gives just that part") {
  const Image scene = landscape_phantom({120, 80, 1}).image;
  const double side = scene.geometry().spacing().x;
  const Image result = filtered(scene, {{"spacing", 4 * side}});
  REQUIRE((result.size() == Extent{30, 20, 1} && result.channels() == scene.channels()));
  CHECK(length(result.geometry().to_world({-0.5, -0.5, 0}) - scene.geometry().to_world({-0.5, -0.5, 0})) < 1e-6);
  CHECK_THAT(voxel_measure(result).value().amount, WithinRel(16 * voxel_measure(scene).value().amount, 1e-4));
  CHECK_THAT(mean_of(values_of(result)), WithinRel(mean_of(values_of(scene)), 1e-6));
  CHECK(filtered(scene, {{"spacing", 4 * side}, {"roi", Rectangle{{0, 39}, {0, 39}}}}).size().x == 10);
}

TEST_CASE("named labels are resampled without mixing, and nothing leaks through a mask") {
  Image labels = image_of(SampleType::uint8, {20, 20, 1}, [](Voxel at) { return at.x < 9 ? 2 : 8; });
  labels.metadata().segments = {{2, "a", {}}, {8, "b", {}}};
  const Image finer = filtered(labels, {{"spacing", 0.4}});
  CHECK(count_of(finer, 2) + count_of(finer, 8) == finer.size().count());
  const Image left = image_on(labels, SampleType::uint8, [](Voxel at) { return at.x < 9; });
  const Image inside = filtered(labels, {{"gaussian", 3.0}, {"fill", true}, {"mask", NamedData("left", left)}});
  CHECK_THAT(inside.value({8, 5}), WithinAbs(2, 1e-5));
  CHECK(std::isnan(inside.value({9, 5})));
}

TEST_CASE("a filter that would take hours or all memory is refused at once") {
  const Image image = tissue_blocks({60, 60, 60}, 1);
  CHECK_THROWS_WITH(filtered(image, {}), ContainsSubstring("nothing to do"));
  CHECK_THROWS_WITH(filtered(image, {{"median", 40.0}}), ContainsSubstring("resample to larger voxels"));
  CHECK_THROWS_WITH(filtered(image, {{"gaussian", 1e5}}), ContainsSubstring("resample to larger voxels"));
  CHECK_THROWS_WITH(filtered(image, {{"spacing", 1e-4}}), ContainsSubstring("too large"));
  CHECK_THROWS_WITH(filtered(image, {{"spacing", 0.0}}), ContainsSubstring("above 0"));
}

TEST_CASE("all filters together give the same bits on both devices", "[gpu]") {
  require_gpu();
  for (const Extent size : awkward_sizes()) {
    const Geometry geometry = Geometry::patient({1, 1.5, 2});
    const Image image = stacked(noise_with_gaps(size, geometry, 3), noise_with_gaps(size, geometry, 4));
    for (const bool fill : {false, true}) {
      const Arguments all{{"fill", fill}, {"median", 1.5}, {"gaussian", 1.5}, {"spacing", 1.7}};
      CHECK(have_same_samples(filtered(image, all), filtered(image, all, DeviceChoice::gpu)));
    }
  }
}

TEMPLATE_TEST_CASE("whole-image statistics in an expression are exact, and keep to the data and the mask", "", OnCpu,
                   OnGpu) {
  const Image image = noise_with_gaps({53, 31, 7}, Geometry::patient({1, 1, 1}), 5);
  std::vector<double> sorted = values_of(image);
  std::erase_if(sorted, [](double value) { return std::isnan(value); });
  std::ranges::sort(sorted);
  const auto percentile = [&](double percent) {
    const double place = percent / 100 * static_cast<double>(sorted.size() - 1);
    return std::lerp(sorted[static_cast<int>(place)], sorted[static_cast<int>(std::ceil(place))],
                     place - std::floor(place));
  };
  const DeviceChoice device = TestType::device();
  const auto constant = [&](const std::string& words, Arguments more = {}) {
    more.set("expression", words);
    return run("calculate", image, more, device).result.number("max");
  };
  CHECK_THAT(constant("mean(a)"), WithinAbs(mean_of(sorted), 1e-3));
  CHECK_THAT(constant("median(a)"), WithinAbs(percentile(50), 1e-4));
  for (const double percent : {0.0, 2.5, 95.0, 100.0})
    CHECK_THAT(constant("percentile(a, " + std::to_string(percent) + ")"), WithinAbs(percentile(percent), 1e-4));
  CHECK_THAT(constant("mean(a - mean(a)) + median(2 * a)"), WithinAbs(2 * percentile(50), 1e-3));

  const Image ramp = image_on(image, SampleType::float32, [](Voxel at) { return at.x == at.y ? 7 : 1000; });
  const Image diagonal = image_on(image, SampleType::uint8, [](Voxel at) { return at.x == at.y; });
  CHECK(constant("mean(b)", {{"with", std::vector{NamedData("b", ramp)}}, {"mask", NamedData("mask", diagonal)}}) == 7);
  CHECK_THROWS_WITH(constant("percentile(a, 101)"), ContainsSubstring("from 0 to 100"));
  CHECK_THROWS_WITH(constant("mean(nodata)"), ContainsSubstring("no value"));
}

}  // namespace tessera::test
