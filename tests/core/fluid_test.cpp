#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <numbers>

#include "core/image/resample.hpp"
#include "core/labels/overlap.hpp"
#include "core/methods/registration/cpu_team.hpp"
#include "core/methods/registration/metric.hpp"
#include "core/methods/registration/solver.hpp"
#include "core/samples/phantom.hpp"
#include "tests/support/patterns.hpp"

namespace tessera::test {
using namespace registration;

TEST_CASE("the force is the slope of the measure in a voxel's intensity") {
  const Force force = GENERATE(Force::mutual_information, Force::difference);
  constexpr int bins = 24;
  Random random(3);
  std::vector<Pair> pairs;
  for (int i = 0; i < 20'000; ++i) {
    const double fixed = random.between(0, 1);
    pairs.push_back(
        {static_cast<float>(fixed), static_cast<float>(0.1 + 0.5 * fixed * fixed + random.between(0, 0.3)), 1});
  }
  // Moves the voxels of one patch of the joint histogram.
  const auto pushed = [](Pair pair) { return pair.fixed < 0.3 && pair.warped > 0.32; };
  std::vector<float> table(table_size);
  const auto measure = [&](float by) {
    Counts counts{};
    for (Pair pair : pairs) {
      if (pushed(pair)) pair.warped += by;
      counts[squares_place] += count_pair(pair, bins, [&](int place, int amount) { counts[place] += amount; });
    }
    OptimizerState optimizer{.longest = 1, .most_iterations = 2};
    MetricScratch room;
    evaluate_metric(OneThread(), {counts.data(), bins, force, &optimizer, table.data()}, room);
    return optimizer.best.score;
  };
  const double change = measure(0.004F) - measure(-0.004F);
  measure(0);
  double slope = 0;
  for (const Pair pair : pairs)
    slope += pushed(pair) ? Bins(pair, bins).read(table.data()) / static_cast<double>(pairs.size()) : 0;
  CHECK_THAT(slope, WithinRel(change / 0.008, 0.08));
}

TEST_CASE("the solver finds a manufactured solution of the Navier-Lamé equation") {
  const Extent size = GENERATE(Extent{39, 29, 1}, Extent{23, 19, 27});
  const Vec3 spacing{1, 1.5, 0.8};
  Vec3 wave;
  for (int axis = 0; axis < 3; ++axis)
    wave[axis] = size[axis] > 1 ? std::numbers::pi / (size[axis] + 1) / spacing[axis] : 0;
  // The velocity is (sin sin sin, 0, 0), which vanishes just outside the grid.
  const auto bump = [&](Voxel at, int cosine) {
    double product = 1;
    for (int axis = 0; axis < 3 && size[axis] > 1; ++axis) {
      const double phase = wave[axis] * (at[axis] + 1) * spacing[axis];
      product *= cosine > 0 && (axis == 0 || axis == cosine) ? wave[axis] * std::cos(phase) : std::sin(phase);
    }
    return size[cosine] > 1 ? product : 0;
  };
  std::array<std::vector<float>, 8> memory;
  memory.fill(std::vector<float>(3 * Bordered::outer_size(size).count()));
  const auto field = [&](int i) { return Field{memory[i].data(), size, {1, 1 / 1.5F, size.z > 1 ? 1 / 0.8F : 0}}; };
  const System system{field(0),
                      Bordered::over(memory[1].data(), size),
                      Bordered::over(memory[2].data(), size),
                      Bordered::over(memory[3].data(), size),
                      field(4),
                      field(5),
                      field(6),
                      field(7),
                      300};
  const CpuTeam team{size};
  team.each([&](Voxel at) {
    system.force.set(at, {static_cast<float>((dot(wave, wave) + wave.x * wave.x) * bump(at, 0)),
                          static_cast<float>(-bump(at, 1)), static_cast<float>(-bump(at, 2))});
  });
  solve(team, system);
  float worst = 0;
  for (std::int64_t i = 0; i < size.count(); ++i) {
    const Float3 error = system.force[size.voxel(i)] - Float3{static_cast<float>(bump(size.voxel(i), 0)), 0, 0};
    worst = std::max(worst, std::sqrt(inner(error, error)));
  }
  CHECK(worst < 0.01);
}

TEMPLATE_TEST_CASE("an image registered to itself stays put", "", OnCpu, OnGpu) {
  const Image image = GENERATE(brain_phantom(4).image, scan_of({97, 83, 1}, Affine().axes, pattern));
  const std::string force = GENERATE("auto", "mi", "difference", "correlation");
  const Outcome outcome = registered(image, image, {{"force", force}}, TestType::device());
  const auto [low, high] = std::ranges::minmax(values_of(output(outcome, "displacement")));
  // Mutual information gains a little by spreading one image's histogram.
  CHECK(std::max(-low, high) < (force == "mi" ? 0.2 : 0.01) * image.geometry().spacing().x);
}

TEMPLATE_TEST_CASE("a known bend is recovered across contrast, size, spacing and orientation", "", OnCpu, OnGpu) {
  const bool flat = GENERATE(true, false);
  const auto truth = [&](Vec3 at) {
    return Vec3{6 + 2 * std::sin(at.y / 15), 0.1 * at.x - 4, flat ? 0 : 2 * std::cos(at.x / 17)};
  };
  const Image fixed = scan_of({67, 55, flat ? 1 : 41}, {{{1.6, 0, 0}, {0, 1.7, 0}, {0, 0, 2}}},
                              [&](Vec3 at) { return pattern(at + truth(at)); });
  const Image moving = scan_of({70, 90, flat ? 1 : 50}, {{{0, -1.5, 0}, {1.3, 0, 0}, {0, 0, -1.8}}},
                               [](Vec3 at) { return std::abs(pattern(at) - 500); });
  const Outcome outcome =
      registered(fixed, moving, {{"init", GENERATE(as<std::string>(), "rigid", "affine")}}, TestType::device());
  const Image field = output(outcome, "displacement");
  REQUIRE(field.channels() == (flat ? 2 : 3));
  Random random(8);
  double error = 0;
  for (int i = 0; i < 100; ++i) {
    const Vec3 at{random.between(-25, 15), random.between(-15, 20), flat ? 0 : random.between(-18, 18)};
    error += length(vector_at(field, fixed.geometry().to_world.inverse()(at)) - truth(at)) / 100;
  }
  CHECK(error < 0.5);
  CHECK(outcome.result.number("jacobian_min") > 0);
  CHECK(largest_difference(output(outcome, "warped"), displaced(moving, field, Interpolation::linear)) < 0.1);
}

TEMPLATE_TEST_CASE("registration repeats exactly on one device, and to a hundredth of a mm on the other", "", OnCpu,
                   OnGpu) {
  const Phantom pair = pair_phantom(3);
  Arguments arguments{{"labels", NamedData("labels", pair.partner_truth)}};
  if (GENERATE(true, false)) arguments.set("mask", NamedData("brain", pair.truth));
  arguments.set("force", GENERATE(as<std::string>(), "auto", "mi"));
  const Outcome outcome = registered(pair.image, pair.partner, arguments, TestType::device());
  const auto difference_from = [&](DeviceChoice device, int threads) {
    return largest_difference(output(outcome, "displacement"),
                              output(registered(pair.image, pair.partner, arguments, device, threads), "displacement"));
  };
  CHECK(difference_from(TestType::device(), 1) == 0);
  // Sums of doubles are added in another order on the GPU.
  if (TestType::device() == DeviceChoice::gpu) CHECK(difference_from(DeviceChoice::cpu, 0) < 0.01);
  CHECK(dice(output(outcome, "warped_labels"), 3, pair.truth, 3) > dice(pair.partner_truth, 3, pair.truth, 3) + 0.2);
}

TEST_CASE("images that cannot be registered are told apart") {
  const Image slice = scan_of({40, 40, 1}, Affine().axes, pattern);
  const Image volume = scan_of({20, 20, 20}, Affine().axes, pattern);
  const Image far = image_of(
      SampleType::float32, volume.size(), [&](Voxel at) { return volume.value(at); },
      Geometry::patient({1, 1, 1}, {500, 0, 0}));
  CHECK_THROWS_WITH(registered(slice, volume), ContainsSubstring("2D") && ContainsSubstring("3D"));
  CHECK_THROWS_WITH(registered(volume, Image::zeros(SampleType::uint8, volume.size())),
                    ContainsSubstring("moving image is constant"));
  CHECK_THAT(output(registered(volume, far), "displacement").value({9, 9, 9}), WithinAbs(509.5, 0.5));
}

}  // namespace tessera::test
