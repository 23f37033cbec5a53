#include "tests/reference/multires.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <map>
#include <set>

#include "core/image/crop.hpp"
#include "core/methods/multires/multires.hpp"
#include "core/samples/phantom.hpp"
#include "tests/support/images.hpp"
#include "tests/support/memory_limit.hpp"

namespace tessera::test {
namespace {

using Numbers = std::vector<double>;

Image farmland(Extent size) {
  static const Image whole = landscape_phantom({640, 480, 1}).image;
  return cropped(whole, {{200, 150, 0}, size});
}

Image flipped(const Image& image) {
  Image result(image.type(), image.size(), image.geometry(), image.channels());
  const std::int64_t row = std::ssize(image.bytes()) / image.size().y;
  for (int y = 0; y < image.size().y; ++y) {
    std::ranges::copy(image.bytes().subspan(y * row, row), result.writable_bytes().end() - (y + 1) * row);
  }
  return result;
}

std::map<Label, std::vector<int>> pixels_by_label(const Image& labels) {
  std::map<Label, std::vector<int>> pixels;
  for (int pixel = 0; const double label : values_of(labels)) pixels[static_cast<Label>(label)].push_back(pixel++);
  return pixels;
}

double median_rbsb(const Image& reference, const Image& labels) {
  const auto found = values_of(labels);
  const auto segments = pixels_by_label(labels);
  Numbers errors;
  for (const auto& [label, pixels] : pixels_by_label(reference)) {
    std::map<Label, double> shares;
    for (const int pixel : pixels) ++shares[static_cast<Label>(found[pixel])];
    const auto [most, both] = *std::ranges::max_element(shares, {}, [](const auto& share) { return share.second; });
    errors.push_back((static_cast<double>(pixels.size() + segments.at(most).size()) - 2 * both) /
                     static_cast<double>(pixels.size()));
  }
  std::ranges::sort(errors);
  return errors[errors.size() / 2];
}

}  // namespace

TEST_CASE("multires differs from a sequential run no more than that does from its own mirror image") {
  const bool mutual = GENERATE(true, false);
  Random random(4);
  const Image patches = random_patches({150, 150, 1}, 12, 5, 4);
  const Image image = image_of(SampleType::float32, patches.size(),
                               [&](Voxel at) { return 4 * patches.value(at) + random.between(0, 40); });
  const Image oracle = sequential_multires(image, 9, mutual);
  const double own = median_rbsb(oracle, flipped(sequential_multires(flipped(image), 9, mutual)));
  const double ours = median_rbsb(
      oracle, output(run("multires", image, {{"scale", Numbers{9}}, {"fitting", mutual ? "mutual" : "best"}})));
  CAPTURE(mutual, own, ours);
  CHECK(ours <= 1.15 * own);
}

TEMPLATE_TEST_CASE("multires stops where costs recomputed from the pixels say that it should", "", OnCpu, OnGpu) {
  const bool ellipse = GENERATE(false, true);
  const Image image = farmland({90, 70, 1});
  const Outcome outcome = run(
      "multires", image, {{"scale", Numbers{25}}, {"features", ellipse ? "ellipse" : "outline"}}, TestType::device());
  const Image labels = output(outcome);
  const auto segments = pixels_by_label(labels);
  double cheapest = INFINITY;
  std::set<std::pair<Label, Label>> pairs;
  for (const auto& [label, pixels] : segments) {
    for (const int pixel : pixels) {
      for (const int face : {3, 4}) {
        const Voxel next = across_face(image.size().voxel(pixel), face);
        if (image.size().contains(next) && labels.value(next) != label)
          pairs.emplace(label, static_cast<Label>(labels.value(next)));
      }
    }
  }
  for (const auto& [a, b] : pairs)
    cheapest = std::min(cheapest, cost_from_pixels(image, segments.at(a), segments.at(b), ellipse));
  CHECK(segments.size() > 20);
  CHECK(cheapest > 0.999 * 25 * 25);
  CHECK(cheapest < 1.2 * 25 * 25);
}

TEMPLATE_TEST_CASE("multires gives the same connected segments on every device and thread count", "", OnCpu, OnGpu) {
  const Arguments arguments =
      GENERATE(Arguments{{"scale", Numbers{30}}}, Arguments{{"segments", 9}, {"fitting", "best"}},
               Arguments{{"scale", Numbers{12}}, {"features", "ellipse"}, {"min-size", 7}});
  for (const Extent size : {Extent{1, 1, 1}, {257, 1, 1}, {1, 70, 1}, {33, 31, 1}, {401, 299, 1}}) {
    const Outcome outcome = run("multires", farmland(size), arguments, TestType::device());
    CHECK(largest_difference(output(outcome),
                             output(run("multires", farmland(size), arguments, DeviceChoice::cpu, 1))) == 0);
    CHECK(connected_parts(output(outcome)) == figure<std::int64_t>(outcome, "segments"));
  }
}

TEMPLATE_TEST_CASE("multires does not crawl through flat areas and ramps", "", OnCpu, OnGpu) {
  const double shape = GENERATE(0.0, 0.1);
  const double slope = GENERATE(0.0, 0.01);
  const Image image = image_of(SampleType::float32, {400, 400, 1}, [&](Voxel at) { return slope * at.x; });
  const Outcome outcome =
      run("multires", image, {{"scale", Numbers{500}}, {"weights", Numbers{1}}, {"shape", shape}}, TestType::device());
  CHECK(figure<std::int64_t>(outcome, "segments") == 1);
  CHECK(figure<std::int64_t>(outcome, "rounds") < 300);
}

TEST_CASE("multires honours a count, a smallest size and no-data") {
  const int wanted = GENERATE(1, 40, 3000);
  const Image image = with_no_data(image_of(SampleType::uint8, {300, 200, 1},
                                            [scene = farmland({300, 200, 1})](Voxel at) {
                                              return at.x < 50 ? 0 : std::fmod(scene.value(at) / 8, 250) + 1;
                                            }),
                                   0);
  auto segments = pixels_by_label(output(run("multires", image, {{"segments", wanted}, {"min-size", 5}})));
  CHECK(segments[0].size() == 50 * 200);
  segments.erase(0);
  CHECK_THAT(segments.size(), WithinRel(wanted, 0.02));
  CHECK(std::ranges::all_of(segments, [](const auto& segment) { return segment.second.size() >= 5; }));
}

TEST_CASE("the scale that multires shows gives the same segments when it is typed, on reflectances too") {
  const Image stored = landscape_phantom({200, 150, 1}).image;
  Image scene(SampleType::float32, stored.size(), stored.geometry(), stored.channels());
  const double factor = GENERATE(1.0, 1 / std::numbers::pi / 1000);
  std::ranges::transform(values_of(stored), scene.writable<float>().begin(),
                         [&](double value) { return static_cast<float>(value * factor); });
  const Outcome chosen = run("multires", scene);
  const Outcome typed = run("multires", scene, {{"scale", std::vector{chosen.result.number("scale")}}});
  CHECK(chosen.result.number("segments") > 10);
  CHECK(largest_difference(output(chosen), output(typed)) == 0);
}

TEST_CASE("further scales are nested, and name each segment's parent") {
  const Outcome outcome = run("multires", farmland({200, 150, 1}), {{"scale", Numbers{20, 60}}});
  const std::vector<Regions> levels = levels_of(outcome.result.get<Regions>("labels"));
  const Regions& fine = levels.at(0);
  const Regions& coarse = levels.at(1);
  const std::vector<Label> parents = flattened(fine).parents;
  Numbers expected = values_of(flattened(fine).image);
  for (double& label : expected) label = parents.at(static_cast<Label>(label));
  CHECK(values_of(flattened(coarse).image) == expected);
  CHECK(coarse.cut->regions < fine.cut->regions / 2);
  CHECK(connected_parts(flattened(coarse).image) == coarse.cut->regions);
}

TEST_CASE("a task on a rectangle gives what it gives on that part alone") {
  const Image image = farmland({120, 90, 1});
  const Box box{{30, 10, 0}, {50, 60, 1}};
  const Image labels = output(run("multires", image, {{"scale", Numbers{20}}, {"roi", Rectangle{{30, 80}, {10, 70}}}}));
  CHECK(same_grid(labels, image));
  CHECK(largest_difference(cropped(labels, box),
                           output(run("multires", cropped(image, box), {{"scale", Numbers{20}}}))) == 0);
  CHECK(pixels_by_label(labels).at(0).size() == 120 * 90 - 50 * 60);
}

TEMPLATE_TEST_CASE("fitting to references finds parameters that match them better", "", OnCpu, OnGpu) {
  const Phantom scene = landscape_phantom({384, 256, 1});
  const NamedData truth{"truth", scene.truth};
  const Outcome fitted = run("multires", scene.image, {{"reference", truth}, {"fit", true}}, TestType::device());
  CHECK(fitted.result.number("rbsb") < run("multires", scene.image, {{"reference", truth}}).result.number("rbsb"));
}

TEMPLATE_TEST_CASE("a scene that is begun in tiles gets exactly the labels of the whole", "", OnCpu, OnGpu) {
  const Arguments arguments = GENERATE(Arguments{{"scale", Numbers{40, 90}}}, Arguments{{"segments", 60}},
                                       Arguments{{"segments", 25}, {"min-size", 9}},
                                       Arguments{{"scale", Numbers{50}}, {"features", "ellipse"}, {"refine", 2}});
  // Farmland, a flat stretch, a ramp, and a stretch of no data that is longer than a tile's own rows.
  const auto value = [scene = farmland({47, 300, 1})](Voxel at) -> double {
    if (at.y > 5000 && at.y < 7600) return NAN;
    return at.y / 900 == 1 ? 500 : at.y / 900 == 3 ? 0.01 * at.y : scene.value({at.x, at.y % 300, 0}) / 8;
  };
  const Image image = image_of(SampleType::float32, {47, 9001, 1}, value);
  const Outcome whole = run("multires", image, arguments);
  const MemoryLimit limit(TestType::device(), GENERATE(40, 70) * image.size().count());
  const Outcome tiled = run("multires", image, arguments, TestType::device());
  CHECK(tiled.result.warnings.empty());
  CHECK(figure<std::int64_t>(tiled, "tiles") >= 2);
  CHECK(figure<std::int64_t>(tiled, "rounds") == figure<std::int64_t>(whole, "rounds"));
  CHECK(figure<Numbers>(tiled, "level_segments") == figure<Numbers>(whole, "level_segments"));
  CHECK(largest_difference(output(tiled), output(whole)) == 0);
}

TEST_CASE("a scene too large for memory is refused with the amount and a way out") {
  const Image image = farmland({400, 300, 1});
  const MemoryLimit limit(DeviceChoice::cpu, 1 << 20);
  CHECK_THROWS_WITH(run("multires", image), ContainsSubstring("MB") && ContainsSubstring("part of the scene"));
}

}  // namespace tessera::test
