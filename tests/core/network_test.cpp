// The built-in networks with their published weights, against values from Hugging Face's transformers.
#include "app/catalogue.hpp"
#include "core/image/frames.hpp"
#include "core/labels/overlap.hpp"
#include "core/methods/objects/deep.hpp"
#include "core/methods/prompt/memory_bank.hpp"
#include "core/samples/series.hpp"
#include "core/task/cache.hpp"
#include "io/networks/networks.hpp"
#include "tests/reference/transformers_values.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

/// The same as in transformers_values.py.
Image striped_disc(int side, int frame = 0) {
  Image image(SampleType::uint8, {side, side, 1}, {}, 3);
  const auto bytes = image.writable<std::uint8_t>();
  for (std::int64_t i = 0; i < image.size().count(); ++i) {
    const auto [x, y, z] = image.size().voxel(i);
    const int across = x - side * 2 / 5 - 12 * frame;
    const bool inside = across * across + (y - side / 2) * (y - side / 2) < (side / 5) * (side / 5);
    const std::array ground{x * 150 / side + (x / 24 + y / 40) % 2 * 50, y * 200 / side, (x + 2 * y) % 90};
    std::ranges::copy(inside ? std::array{230 - y / 6 % 2 * 40, 90 + x % 32, 60} : ground, &bytes[3 * i]);
  }
  return image;
}

/// The largest difference from values that are evenly spaced among `all`.
double departure(std::span<const float> all, std::span<const double> expected) {
  double largest = 0;
  for (std::size_t i = 0; i < expected.size(); ++i)
    largest = std::max(largest, std::abs(all[(all.size() - 1) * i / (expected.size() - 1)] - expected[i]));
  return largest;
}

struct NetworkPlace {
  Context context = usual_context();
  Device device;
  double tolerance;  ///< A GPU multiplies with ten bits.

  explicit NetworkPlace(DeviceChoice choice)
      : device(choice == DeviceChoice::gpu ? Device::gpu : Device::cpu),
        tolerance(device == Device::gpu ? 0.1 : 0.003) {
    if (device == Device::gpu) require_networks_on_gpu();
  }
};

Arguments clicks(const std::vector<std::vector<double>>& points) {
  std::vector<Prompt> all;
  for (const std::vector<double>& point : points) all.push_back(point_prompt(point).value());
  return {{"point", all}};
}

Arguments boxed(const std::vector<double>& box) { return {{"box", std::vector{box_prompt(box).value()}}}; }

bool is_in_ball(Voxel at, Vec3 middle, double radius) { return length(centre_of(at) - middle) < radius; }

}  // namespace

TEMPLATE_TEST_CASE("SAM's logits are those of transformers, for a click, a second one and a box", "", OnCpu, OnGpu) {
  NetworkPlace on(TestType::device());
  prompt::Segmenter sam(striped_disc(1024), 0, {}, io::networks(), on.device, on.context);
  prompt::Marks marks{.label = 1, .clicks = {{{400.5, 500.5, 0.5}}}};
  CHECK(departure(sam.outline(marks).reading.logits.floats, reference::sam_click) < on.tolerance);
  marks.clicks.push_back({{560.5, 520.5, 0.5}, true});
  CHECK(departure(sam.outline(marks).reading.logits.floats, reference::sam_two_clicks) < on.tolerance);
  marks = {.label = 1, .box = std::array{Vec3{200, 300, 0}, Vec3{620, 720, 1}}};
  CHECK(departure(sam.outline(marks).reading.logits.floats, reference::sam_box) < on.tolerance);
}

TEMPLATE_TEST_CASE("SAM's memory carries an object through frames as in transformers", "", OnCpu, OnGpu) {
  NetworkPlace on(TestType::device());
  const Image cine =
      as_frames({striped_disc(512, 0), striped_disc(512, 1), striped_disc(512, 2), striped_disc(512, 3)});
  prompt::Segmenter sam(cine, 0, {}, io::networks(), on.device, on.context);
  const prompt::Outline start = sam.outline({.label = 1, .clicks = {{{200.5, 250.5, 0.5}}}});
  prompt::MemoryBank bank(sam, start);
  for (const int frame : {1, 2}) bank.add(start.tile.moved(0, frame), bank.find_on(start.tile.moved(0, frame)));
  // There the memories are rounded to eight bits.
  CHECK(departure(bank.find_on(start.tile.moved(0, 3)).logits.floats, reference::sam_fourth_frame) <
        0.05 + on.tolerance);
}

TEMPLATE_TEST_CASE("DINOv2's features are those of transformers", "", OnCpu, OnGpu) {
  NetworkPlace on(TestType::device());
  const Image disc = striped_disc(448);
  network::Tensor picture =
      network::sampled(disc, network::upright_slices(disc, 2), {}, {1, 448, 448}, network::photograph_channels(disc));
  picture.shape = {1, 3, 448, 448};
  const auto dino = io::networks().open(network::dino::encoder(), on.device, on.context);
  CHECK(departure(dino->run({{"image", picture}}, {}, on.context).at("features").floats, reference::dino_features) <
        on.tolerance);
}

TEST_CASE("the features of even ground hardly tell where in the tile it lies") {
  Random random(4);
  const Image grass = image_of(SampleType::uint8, {448, 448, 1}, [&](Voxel) { return 60 + random.below(120); });
  Context context;
  const Image features = objects::patch_features(grass, io::networks(), Device::cpu, context);
  double between_columns = 0;
  for (int feature = 0; feature < network::dino::width; ++feature) {
    std::array<double, 32> means{};
    for (int patch = 0; patch < 32 * 32; ++patch)
      means.at(patch % 32) += features.value({patch % 32, patch / 32, 0}, feature) / 32;
    between_columns += (std::ranges::max(means) - std::ranges::min(means)) / network::dino::width;
  }
  CHECK(between_columns < 1);
}

TEST_CASE("an object's deep features are the means of the patches' over its pixels") {
  const Image scene = image_of(SampleType::uint8, {70, 42, 1}, [](Voxel at) { return at.x + at.y; });
  const Image halves = image_on(scene, SampleType::uint32, [](Voxel at) {
    return at.x < 7 || at.x >= 63 ? 0 : at.x < 21 ? 1 : 2;
  });
  Image patches(SampleType::float32, {5, 3, 1}, {}, network::dino::width);
  for (std::int64_t i = 0; float& feature : patches.writable<float>())
    feature = static_cast<float>(i++ / network::dino::width % 5);
  Context context;
  const objects::Measured plain =
      objects::measure(scene, objects::objects_from(Labels{halves}, scene), {0, 255}, objects::measure_on_cpu, context);
  const AttributeTable table = objects::with_deep_features(plain, scene, patches, context).table();
  // The features rise by 1 from the middle of one patch to the next.
  CHECK_THAT(table.number(table.find("deep_384").value(), 0), WithinAbs(0.5, 1e-5));
  CHECK_THAT(table.number(table.find("deep_1").value(), 1), WithinAbs(2.5, 1e-5));
  CHECK(objects::without_deep_features(table).measure_names == plain.table().measure_names);
}

TEST_CASE("a tile always holds what it is asked for, and is at full resolution if that is small") {
  Random random(5);
  for (int trial = 0; trial < 60; ++trial) {
    const Extent size{513 + random.below(3000), 300 + random.below(3000), 1};
    Geometry geometry = Geometry::patient({1, trial % 3 == 0 ? 1.5 : 1, 1});
    if (trial % 2 == 0) geometry.to_world.axes[0].x = -1;
    const Voxel at = random.voxel_in(size);
    const int reach = trial % 4 == 0 ? random.below(1200) : random.below(150);
    const Box needed = widened({at, {1, 1, 1}}, {reach, reach, 0}, size);
    const prompt::Tile tile =
        prompt::Tiling(Image::deferred(SampleType::uint8, size, geometry), 2, 0, 0).tile_for(centre_of(at), needed);
    CAPTURE(trial);
    const Runs covered = prompt::patch_of(std::vector<float>(std::size_t{256} * 256, 1), tile, size).runs(size, 1);
    CHECK(voxels_in(clipped(covered, needed, size)) == needed.size.count());
    if (reach < 150) CHECK(std::abs(tile.grid[2].step) <= 1);
  }
}

TEST_CASE("clicks add to an object and take from it, a ring keeps its hole, and the embedding is made once") {
  const auto is_ring = [](Voxel at) { return is_in_ball(at, {60, 60, 0}, 40) && !is_in_ball(at, {60, 60, 0}, 24); };
  const auto is_disc = [](Voxel at, double x) { return is_in_ball(at, {x, 60, 0}, 18); };
  const Image picture = image_of(SampleType::uint8, {220, 120, 1}, [&](Voxel at) {
    return is_ring(at) ? 220 : is_disc(at, 140) || is_disc(at, 185) ? 150 : 30;
  });
  Cache cache;
  Context context;
  context.resources.cache = &cache;
  const auto dice_with = [&](const Arguments& arguments, const std::function<double(Voxel)>& truth) {
    const Outcome found =
        run_task(task_named("prompt"), {{{"picture", picture}}, arguments}, {DeviceChoice::cpu}, context);
    return dice(output(found), 1, image_on(picture, SampleType::uint8, truth), 1);
  };
  CHECK(dice_with(clicks({{140, 60}}), [&](Voxel at) { return is_disc(at, 140); }) > 0.95);
  CHECK_FALSE(cache.empty());
  CHECK(dice_with(clicks({{140, 60, 0, 1}, {185, 60, 0, 1}}),
                  [&](Voxel at) { return is_disc(at, 140) || is_disc(at, 185); }) > 0.9);
  CHECK(dice_with(clicks({{28, 60, 0, 1}, {60, 60, 0, -1}}), is_ring) > 0.9);
}

TEMPLATE_TEST_CASE("one box finds a ball in any plane, and its strokes give the same again", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  if (device == DeviceChoice::gpu) require_networks_on_gpu();
  Random random(3);
  const auto is_inside = [](Voxel at) { return length({(at.x - 4) * 4.0, at.y - 25.0, at.z - 20.0}) < 11; };
  const Image scan = image_of(
      SampleType::int16, {9, 50, 44}, [&](Voxel at) { return (is_inside(at) ? 300 : 100) + random.below(30); },
      Geometry::patient({4, 1, 1}));
  const Outcome found = run("prompt", scan, boxed({4, 5, 13, 38, 8, 33}), device);
  CHECK(dice(output(found), 1, image_on(scan, SampleType::uint8, is_inside), 1) > 0.95);
  const Outcome again = run("strokes", scan, {{"strokes", NamedData("strokes", found.result.at("strokes"))}}, device);
  CHECK(dice(output(again), 1, output(found), 1) > 0.99);
}

TEST_CASE("a ventricle is followed both ways through the frames of a cine") {
  const Phantom heart = heart_phantom(4, {1.5, 1.5, 120});
  const Extent size = heart.image.size();
  REQUIRE(size.z == 1);
  const Rectangle box = rectangle_of(box_around(runs_by_label(heart.truth.frame(1)).at(1), size), size);
  const Image found = output(run("prompt", heart.image, boxed({box.x.low, box.x.high, box.y.low, box.y.high, 1})));
  REQUIRE(found.frames() == 4);
  for (int frame = 0; frame < 4; ++frame) CHECK(dice(found.frame(frame), 1, heart.truth.frame(frame), 1) > 0.85);
}

TEST_CASE("prompts that cannot be meant are refused by their object") {
  const Image scan = tissue_blocks({20, 20, 6}, 1);
  const auto [arguments, cause] = GENERATE(
      table<Arguments, std::string>({{Arguments(), "mark an object first"},
                                     {clicks({{5, 5}}), "object 1 needs its slice"},
                                     {clicks({{5, 5, 1}, {25, 5, 1}}), "object 2 is marked outside"},
                                     {boxed({2, 9, 2, 9, 6}), "outside"},
                                     {clicks({{5, 5, 1, 3}, {5, 5, 2, 3}}), "object 3 is marked in several slices"},
                                     {clicks({{5, 5, 1, -1}}), "only points that exclude"}}));
  CHECK_THROWS_WITH(run("prompt", scan, arguments), ContainsSubstring(cause));
}

}  // namespace tessera::test
