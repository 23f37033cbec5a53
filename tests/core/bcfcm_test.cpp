#include "core/methods/bcfcm/bcfcm.hpp"

#include "core/base/error.hpp"
#include "core/image/crop.hpp"
#include "core/image/stack.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/phantom.hpp"
#include "tests/reference/bcfcm.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {

TEST_CASE("fuzzy c-means follows a double-precision oracle") {
  const int seed = GENERATE(range(0, 9));
  Random random(seed);
  const Extent size = seed % 2 == 0 ? Extent{21, 17, 13} : Extent{67, 45, 1};
  Image image = tissue_blocks(size, seed);
  for (int i = 0; i < 30; ++i) image.writable<float>()[size.offset(random.voxel_in(size))] = no_value;
  const bcfcm::Params params{.classes = std::array{3, 2, 5, 3}[seed % 4],
                             .fuzziness = seed % 4 == 3 ? 1.6 : 2,
                             .neighbour_weight = random.between(0, 0.9),
                             .neighbourhood = seed >= 5 ? bcfcm::Neighbourhood::full : bcfcm::Neighbourhood::faces,
                             .field = static_cast<bcfcm::Field>(seed < 6 ? 0 : 1 + seed % 2),
                             .smoothness = random.between(0.5, 20),
                             .tolerance = 0,
                             .max_iterations = 4,
                             .foreground = bcfcm::Foreground::all};
  CAPTURE(seed);
  Context context;
  const bcfcm::Result result = bcfcm::segment(image, params, context);
  const reference::Clustering expected = reference::bcfcm(values_of(image), size, params);

  for (int i = 0; i < params.classes; ++i) CHECK_THAT(result.centres[i], WithinRel(expected.centres[i], 2e-4));
  const auto as_image = [&](const std::vector<double>& values) {
    return image_of(SampleType::float64, size, [&](Voxel at) { return values[size.offset(at)]; });
  };
  CHECK(largest_difference(result.bias, as_image(expected.bias)) < 2e-3);
  CHECK(label_agreement(result.labels, as_labels(as_image(expected.labels))) > 0.999);
}

TEST_CASE("fuzzy c-means finds the brain phantom's tissues, and better with the field than without") {
  const Phantom brain = brain_phantom(2);
  const double with_field = mean_dice(output(run("bcfcm", brain.image)), brain.truth, 3);
  CHECK(with_field > 0.9);
  CHECK(with_field > mean_dice(output(run("bcfcm", brain.image, {{"field", "none"}})), brain.truth, 3) + 0.02);
}

TEST_CASE("the field stays plausible on a whole head, in 2D and with any number of classes") {
  static const Image head = head_phantom(3).image;
  const int classes = GENERATE(range(2, 8));
  const Image image = GENERATE(true, false) ? head : cropped(head, {{0, 0, 34}, {head.size().x, head.size().y, 1}});
  CAPTURE(classes, image.size().z);
  // The true field spans 1.5.
  CHECK(run("bcfcm", image, {{"classes", classes}}).result.number("field_span") < 1.8);
}

TEST_CASE("fuzzy c-means says when it has not settled") {
  const Outcome outcome = run("bcfcm", tissue_blocks({40, 30, 12}, 1), {{"iterations", 2}});
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("not settled"));
}

TEMPLATE_TEST_CASE("two contrasts tell apart what neither does alone, each under its own field", "", OnCpu, OnGpu) {
  const Image truth = brain_phantom(3).truth;
  Random random(4);
  const auto scan = [&](std::array<double, 4> tissues, int axis) {
    const auto value = [&](Voxel at) {
      return tissues[static_cast<int>(truth.value(at))] * std::exp(0.004 * at[axis]) * random.between(0.96, 1.04);
    };
    return image_on(truth, SampleType::float32, value);
  };
  const Image first = scan({0, 300, 980, 1000}, 0);
  const Image second = scan({0, 90, 88, 40}, 2);
  const DeviceChoice device = TestType::device();
  const Outcome joint = run("bcfcm", stacked(first, second), {{"memberships", true}}, device);
  CHECK(mean_dice(output(joint), truth, 3) > 0.99);
  CHECK(mean_dice(output(run("bcfcm", first)), truth, 3) < 0.9);
  CHECK(label_agreement(output(joint), output(run("bcfcm", first, {{"with", NamedData("second", second)}}, device))) ==
        1);
  const Image bias = output(joint, "bias");
  CHECK_THAT(bias.value({38, 32, 28}, 0) / bias.value({18, 32, 28}, 0), WithinAbs(std::exp(0.08), 0.04));
  CHECK_THAT(bias.value({38, 32, 28}, 1) / bias.value({18, 32, 28}, 1), WithinAbs(1, 0.04));
}

TEST_CASE("fuzzy c-means outputs fit together") {
  const Image image = tissue_blocks({40, 30, 12}, 1);
  const Outcome outcome = run("bcfcm", image, {{"memberships", true}});
  const auto observed = values_of(image);
  const auto corrected = values_of(output(outcome, "corrected"));
  const auto bias = values_of(output(outcome, "bias"));
  const auto labels = values_of(output(outcome));
  std::vector<std::vector<double>> shares;
  for (const char* key : {"membership_1", "membership_2", "membership_3"})
    shares.push_back(values_of(output(outcome, key)));
  for (std::size_t i = 0; i < observed.size(); i += 37) {
    REQUIRE_THAT(corrected[i] * bias[i], WithinRel(observed[i], 1e-5));
    REQUIRE_THAT(shares[0][i] + shares[1][i] + shares[2][i], WithinAbs(1, 1e-5));
    REQUIRE(shares[static_cast<int>(labels[i]) - 1][i] >= 1.0 / 3);
  }
}

TEST_CASE("fuzzy c-means repeats exactly for any number of threads, and for any scale of intensity") {
  const Image image = tissue_blocks({97, 61, 35}, 2);
  const Outcome one = run("bcfcm", image, {}, DeviceChoice::cpu, 1);
  const Outcome all = run("bcfcm", image);
  CHECK(largest_difference(output(one, "bias"), output(all, "bias")) == 0);
  CHECK(largest_difference(output(one), output(all)) == 0);
  const double scale = GENERATE(1e-25, 1e25);
  const Image scaled = image_of(SampleType::float32, image.size(), [&](Voxel at) { return image.value(at) * scale; });
  CHECK(label_agreement(output(run("bcfcm", scaled)), output(all)) > 0.9999);
}

TEST_CASE("the automatic mask keeps a head with its dark inside, and drops a noisy background") {
  Random random(3);
  const auto radius = [](Voxel at) { return length(centre_of(at) - Vec3{40, 40, 40}); };
  const Image head = image_of(SampleType::int16, {80, 80, 80}, [&](Voxel at) {
    const double r = radius(at);
    const double tissue = r > 30 || r < 6 ? 0 : r < 18 ? 900 : 500;
    return std::hypot(tissue + random.between(-40, 40), random.between(-40, 40));
  });
  const Outcome outcome = run("bcfcm", head);
  const Image labels = output(outcome);
  const Image found = image_of(SampleType::uint8, head.size(), [&](Voxel at) { return labels.value(at) > 0; });
  CHECK(dice(found, 1, image_of(SampleType::uint8, head.size(), [&](Voxel at) { return radius(at) <= 30; }), 1) > 0.95);
  CHECK(labels.value({40, 40, 40}) == 1);
  CHECK_THAT(outcome.result.warnings.at(0), ContainsSubstring("whole head"));
}

TEST_CASE("a mask decides which voxels are classified") {
  const Image image = tissue_blocks({40, 30, 12}, 4);
  const Image mask = image_of(SampleType::uint8, image.size(), [](Voxel at) { return at.x > 11 && at.y < 19 ? 7 : 0; });
  const Image labels = output(run("bcfcm", image, {{"mask", NamedData("mask", mask)}}));
  CHECK(dice(labels, 0, mask, 0) == 1);
  const NamedData blank{"blank", Image::zeros(SampleType::uint8, image.size(), image.geometry())};
  CHECK_THROWS_WITH(run("bcfcm", image, {{"mask", blank}}), ContainsSubstring("mask covers no voxel"));
}

TEST_CASE("fuzzy c-means says what is wrong with constant, empty and NaN images") {
  constexpr Extent size{20, 10, 5};
  const Outcome constant = run("bcfcm", uniform_image(size, 5));
  CHECK_THAT(constant.result.warnings.at(0), ContainsSubstring("one intensity"));
  CHECK(largest_difference(output(constant, "corrected"), uniform_image(size, 5)) == 0);
  CHECK_THROWS_WITH(run("bcfcm", uniform_image(size, 0)), ContainsSubstring("nothing to segment"));
  CHECK_THROWS_WITH(run("bcfcm", uniform_image(size, std::nan(""))), ContainsSubstring("nothing to segment"));
  CHECK_THROWS_WITH(run("bcfcm", Image()), ContainsSubstring("empty"));
}

TEST_CASE("fuzzy c-means stops at the next iteration when it is cancelled") {
  const std::stop_source stop;
  Context context;
  context.stop = stop.get_token();
  int iterations = 0;
  context.on_progress = [&](const Progress& progress) {
    if (progress.metric && ++iterations == 2) stop.request_stop();
  };
  CHECK_THROWS_AS(bcfcm::segment(tissue_blocks({40, 30, 12}, 5), {.tolerance = 0}, context), Cancelled);
  CHECK(iterations == 2);
}

}  // namespace tessera::test
