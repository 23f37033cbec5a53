#include "core/image/quality.hpp"

#include "core/image/line_profile.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

/// Floats by their world positions, on pixels of 0.1 by 0.05 mm.
Image picture_from(Extent size, const std::function<double(Vec3)>& value) {
  const Geometry geometry = Geometry::patient({0.1, 0.05, 1}, {-10, 5, 0});
  return image_of(
      SampleType::float32, size, [&](Voxel at) { return value(geometry.to_world(centre_of(at))); }, geometry);
}

Image as_levels(const Image& amplitudes) {
  Image levels =
      image_on(amplitudes, SampleType::float32, [&](Voxel at) { return 20 * std::log10(amplitudes.value(at) + 1e-6); });
  levels.metadata().unit = "dB";
  return levels;
}

}  // namespace

TEST_CASE("a Gaussian's widths at -6 dB are 2.355 deviations, in amplitudes and in dB") {
  Random random(GENERATE(range(0, 5)));
  const Vec3 centre{random.between(-3, 3), random.between(8, 12), 0};
  const Vec3 deviation{random.between(0.15, 0.5), random.between(0.08, 0.3), 1};
  const Image spot = picture_from({200, 200, 1}, [&](Vec3 at) {
    return std::exp(-(std::pow((at.x - centre.x) / deviation.x, 2) + std::pow((at.y - centre.y) / deviation.y, 2)) / 2);
  });
  for (const Image& picture : {spot, as_levels(spot)}) {
    const TargetWidths widths = widths_near(picture, centre + Vec3{0.4, -0.3, 0}, 1).value();
    CHECK_THAT(widths.lateral, WithinRel(2.355 * deviation.x, 0.02));
    CHECK_THAT(widths.axial, WithinRel(2.355 * deviation.y, 0.02));
    CHECK(length(widths.peak - centre) < 0.03);
  }
}

TEST_CASE("a click on an echo's weaker lobe measures the stronger, but one on a separate wire that wire") {
  const double apart = GENERATE(0.3, 0.8);
  const Image pair = picture_from({200, 200, 1}, [&](Vec3 at) {
    const auto lobe = [&](double depth) { return std::exp(-at.x * at.x / 0.2 - std::pow(at.y - depth, 2) / 0.02); };
    return lobe(10) + 0.7 * lobe(10 + apart);
  });
  CHECK_THAT(widths_near(pair, {0, 10 + apart, 0}, 1).value().peak.y, WithinAbs(apart < 0.5 ? 10 : 10.8, 0.03));
}

TEST_CASE("two kinds of Rayleigh speckle have the contrast, CNR and gCNR of theory") {
  const double ratio = GENERATE(0.25, 1.5, 4.0);
  Random random(1);
  const Image speckle = picture_from({200, 400, 1}, [&](Vec3 at) {
    return (at.x < 0 ? ratio : 1) * std::sqrt(-2 * std::log(random.between(1e-9, 1)));
  });
  // The two densities cross where the squared amplitude is this.
  const double crossing = 4 * ratio * ratio * std::log(ratio) / (ratio * ratio - 1);
  for (const Image& picture : {speckle, as_levels(speckle)}) {
    const Contrast found =
        contrast_between(picture, ellipse_at({-5, 15, 0}, 4, 9), ellipse_at({5, 15, 0}, 4, 9)).value();
    CHECK_THAT(found.decibels, WithinAbs(20 * std::log10(ratio), 0.15));
    CHECK_THAT(found.cnr, WithinAbs(1.913 * std::abs(ratio - 1) / std::hypot(ratio, 1), 0.03));
    CHECK_THAT(found.gcnr,
               WithinAbs(std::abs(std::exp(-crossing / 2) - std::exp(-crossing / 2 / ratio / ratio)), 0.015));
  }
}

TEST_CASE("a profile through a ramp is exact, and has no values outside the image") {
  const Image ramp = picture_from({200, 200, 1}, [](Vec3 at) { return 2 * at.x - at.y; });
  const Table inside = line_profile(ramp, {-3, 6, 0}, {0, 10, 0});
  REQUIRE(inside.rows() == 101);
  for (std::size_t row = 0; row < inside.rows(); ++row)
    CHECK_THAT(inside.columns[1].values[row], WithinAbs(-12 + 0.4 * inside.columns[0].values[row], 1e-4));
  CHECK(std::isnan(line_profile(ramp, {0, 6, 0}, {30, 6, 0}).columns[1].values.back()));
}

}  // namespace tessera::test
