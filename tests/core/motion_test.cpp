#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/image/chain.hpp"
#include "core/image/crop.hpp"
#include "core/samples/series.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

const std::vector<Affine>& maps_of(const Outcome& outcome) {
  return outcome.result.get<Transform>("transforms").linear_by_frame;
}

/// The furthest that a corner of a box in the brain is put from its true place, in any frame.
double worst_miss(const Outcome& outcome, const std::vector<Affine>& poses) {
  const Affine to_rest = poses.at(static_cast<int>(outcome.result.number("reference_frame"))).inverse();
  double worst = 0;
  for (std::size_t frame = 0; frame < poses.size(); ++frame) {
    for (int corner = 0; corner < 8; ++corner) {
      const Vec3 point = centre_of(Extent{2, 2, 2}.voxel(corner)) * 80 - Vec3{40, 40, 40};
      worst = std::max(worst, length(maps_of(outcome).at(frame)(point) - poses[frame](to_rest(point))));
    }
  }
  return worst;
}

}  // namespace

TEMPLATE_TEST_CASE("a head's motion is found, whatever happens to its contrast", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  MovingHead head = moving_head(8, 4);
  if (GENERATE(false, true)) {
    const std::int64_t voxels = head.series.size().count();
    const auto values = head.series.writable<float>();
    const float top = std::ranges::max(values);
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const std::int64_t frame = i / voxels;
      values[i] =
          std::pow(std::abs(values[i]) / top, 0.5F + static_cast<float>(frame) / 5) * static_cast<float>(1 + frame);
    }
  }
  const Outcome outcome = run("motion", head.series, {}, device);
  CHECK(worst_miss(outcome, head.poses) < 0.3);
  CHECK(figure<bool>(outcome, "reliable"));
  const Image corrected = output(outcome, "corrected");
  const int reference = static_cast<int>(outcome.result.number("reference_frame"));
  CHECK(largest_difference(corrected.frame(reference), head.series.frame(reference)) == 0);
  if (device == DeviceChoice::gpu)
    CHECK(std::ranges::equal(corrected.bytes(), output(run("motion", head.series), "corrected").bytes()));
}

TEST_CASE("the corrected series is what its transforms make of the frames") {
  const Image series = moving_head(4, 4).series;
  const Outcome outcome = run("motion", series, {{"reference-frame", 2}});
  const Image pulled =
      pull_across({outcome.result.get<Transform>("transforms")}, false, series, series, Interpolation::cubic);
  const Box inside{{4, 4, 4}, {series.size().x - 8, series.size().y - 8, series.size().z - 8}};
  for (int frame = 0; frame < series.frames(); ++frame)
    CHECK(largest_difference(cropped(pulled.frame(frame), inside),
                             cropped(output(outcome, "corrected").frame(frame), inside)) < 0.05);
  CHECK_THROWS_WITH(pull_across({outcome.result.get<Transform>("transforms")}, false, moving_head(3, 4).series, series,
                                Interpolation::linear),
                    ContainsSubstring("each of 4 frames, and the image has 3"));
}

TEMPLATE_TEST_CASE("framewise displacement adds up the shifts of a slice", "", OnCpu, OnGpu) {
  const auto blobs = [](Voxel at) {
    const double x = at.x - 1.5 * at.z * at.z / 2;
    const double y = at.y + 0.25 * at.z;
    return 100 * std::exp(-(std::pow(x - 22, 2) + std::pow(y - 25, 2)) / 60) +
           60 * std::exp(-(std::pow(x - 36, 2) + std::pow(y - 36, 2)) / 30);
  };
  const Image series =
      image_of(SampleType::float32, {64, 60, 3}, blobs, Geometry::patient({2, 2, 1})).slices_as_frames();
  const Outcome outcome = run("motion", series, {{"reference-frame", 0}}, TestType::device());
  const std::vector<double>& moved = outcome.result.get<Table>("displacement").columns.back().values;
  CHECK(std::isnan(moved.at(0)));
  CHECK_THAT(moved.at(1), WithinAbs(2 * (0.75 + 0.25), 0.1));
  CHECK_THAT(moved.at(2), WithinAbs(2 * (2.25 + 0.25), 0.1));
  CHECK_THAT(outcome.result.number("mean_fd_mm"), WithinAbs(3.5, 0.1));
}

TEST_CASE("a frame of noise is neither the reference nor trusted") {
  Image series = moving_head(5, 4).series;
  Random random(1);
  for (float& value : series.writable<float>().first(series.size().count()))
    value = static_cast<float>(random.below(100));
  const Outcome outcome = run("motion", series);
  CHECK(outcome.result.number("reference_frame") != 0);
  CHECK_THAT(figure<std::string>(outcome, "reason"), ContainsSubstring("frame 0 found no firm match"));
}

TEST_CASE("diffusion directions turn back with their frames") {
  MovingHead head = moving_head(4, 4);
  // One direction in the head, as the scanner sees it in each frame.
  for (const Affine& pose : head.poses) head.series.metadata().gradients.push_back({1000, pose.direction({1, 0, 0})});
  const Image corrected = output(run("motion", head.series, {{"reference-frame", 0}}), "corrected");
  REQUIRE(corrected.metadata().gradients.size() == 4);
  for (const Weighting& one : corrected.metadata().gradients)
    CHECK(length(one.direction - head.poses[0].direction({1, 0, 0})) < 0.005);
}

}  // namespace tessera::test
