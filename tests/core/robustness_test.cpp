#include "app/catalogue.hpp"
#include "core/image/mask.hpp"
#include "core/image/robust_range.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/phantom.hpp"
#include "tests/support/images.hpp"
#include "tests/support/pretend_gpu.hpp"

namespace tessera::test {

namespace {

/// One voxel in a thousand is a hundred times too bright.
Image with_hot_voxels(const Image& image, std::uint64_t seed) {
  Random random(seed);
  const double hot = 100 * std::ranges::max(values_of(image));
  const auto value = [&](Voxel at) { return random.below(1000) == 0 ? hot : image.value(at); };
  return image_on(image, SampleType::float32, value);
}

}  // namespace

TEMPLATE_TEST_CASE("a few extreme voxels hardly move a result", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const int seed = GENERATE(1, 2);
  const Phantom pair = pair_phantom(4);
  const Image hot = with_hot_voxels(pair.image, seed);
  CHECK(label_agreement(output(run("bcfcm", pair.image, {}, device)), output(run("bcfcm", hot, {}, device))) > 0.98);

  const auto field = [&](const Image& fixed, const Image& moving) {
    return output(run("register", {{{"fixed", fixed}, {"moving", moving}}, {}}, device), "displacement");
  };
  CHECK(mean_difference(field(pair.image, pair.partner), field(hot, with_hot_voxels(pair.partner, seed + 9))) < 0.5);

  const Image scene = tissue_blocks({120, 100, 1}, seed);
  const auto scale = [&](const Image& image) { return run("multires", image, {}, device).result.number("scale"); };
  CHECK_THAT(scale(with_hot_voxels(scene, seed)), WithinRel(scale(scene), 0.1));
}

TEST_CASE("an obvious fill value is named, and ordinary values are not") {
  const Image scene = tissue_blocks({80, 60, 1}, 1);
  const double fill = GENERATE(-9999.0, -32768.0, 65535.0);
  const Image filled =
      image_of(SampleType::float32, scene.size(), [&](Voxel at) { return at.x < 20 ? fill : scene.value(at); });
  CHECK_THAT(fill_warning(filled).value_or(""), ContainsSubstring(std::to_string(static_cast<int>(fill))));
  CHECK_FALSE(RobustRange::of(filled).holds(static_cast<float>(fill)));
  CHECK_FALSE(fill_warning(scene).has_value());
}

TEST_CASE("a mask is cut at a half, keeps its no-data, and is doubted when it lies elsewhere") {
  const Image image = tissue_blocks({10, 4, 4}, 1);
  std::vector<std::string> warnings;
  Image soft = image_of(SampleType::float32, image.size(), [](Voxel at) { return 0.05 + at.x / 10.0; });
  soft.set_validity(image_of(SampleType::uint8, image.size(), [](Voxel at) { return at.x != 9; }));
  const auto row_of = [&](const Image& mask) {
    const std::vector<double> values = values_of(mask_on(image, mask, "mask", warnings));
    return std::vector(values.begin(), values.begin() + 10);
  };
  CHECK(row_of(soft) == std::vector<double>{0, 0, 0, 0, 0, 1, 1, 1, 1, 0});
  CHECK(warnings.empty());
  soft.set_geometry(Geometry::patient({1, 1, 1}, {-2, 0, 0}));
  CHECK(row_of(soft) == std::vector<double>{0, 0, 0, 1, 1, 1, 1, 0, 0, 0});
  CHECK_THAT(warnings.at(0), ContainsSubstring("lies elsewhere"));
}

TEST_CASE("where the moving image has nothing, the warped one has no data") {
  const Image fixed = tissue_blocks({40, 30, 1}, 1);
  Image moving = image_of(SampleType::float32, {25, 30, 1}, [&](Voxel at) { return fixed.value(at); });
  moving.metadata().band_names = {"red"};
  const Image warped = output(run("register", {{{"fixed", fixed}, {"moving", moving}}, {}}), "warped");
  CHECK(has_value(warped.view().at(fixed.size().offset({10, 15, 0}))));
  CHECK_FALSE(has_value(warped.view().at(fixed.size().offset({35, 15, 0}))));
  CHECK(warped.metadata().band_names == moving.metadata().band_names);
}

TEST_CASE("once the GPU has failed, later runs go on with the CPU and say so") {
  Context context;
  const GpuStatus failed{.name = {}, .reason = "the GPU failed (watchdog)", .lost = true};
  context.resources.gpu = std::make_shared<PretendGpu>(failed);
  const Outcome outcome =
      run_task(task_named("watershed"), {{{"scan", tissue_blocks({20, 20, 4}, 1)}}, {}}, {DeviceChoice::gpu}, context);
  CHECK(outcome.runs.at(0).device == Device::cpu);
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("watchdog"));
}

}  // namespace tessera::test
