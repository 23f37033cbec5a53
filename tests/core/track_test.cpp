#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>

#include "core/base/text.hpp"
#include "core/image/frames.hpp"
#include "core/labels/label_frames.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/series.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

Outcome tracked(const Image& cine, const Image& labels, Arguments arguments = {},
                DeviceChoice device = DeviceChoice::cpu) {
  arguments.set("labels", NamedData("labels", Labels{labels}));
  return run("track", cine, arguments, device);
}

double worst_dice(const Image& found, const Image& truth, Label label) {
  double worst = 1;
  for (int frame = 0; frame < truth.frames(); ++frame)
    worst = std::min(worst, dice(found.frame(frame), label, truth.frame(frame), label));
  return worst;
}

/// Labels with only these of their frames filled in.
Image only_in(const Image& labels, const std::vector<int>& frames) {
  return LabelFrames::of({.image = labels, .key_frames = frames}).image_of_keys(labels);
}

}  // namespace

TEMPLATE_TEST_CASE("a ventricle and its wall are followed round the cycle from any frame", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  // Thick slices, and voxels between which motion is followed too.
  const Vec3 spacing = GENERATE(Vec3{1.5, 1.5, 10}, Vec3{0.6, 0.6, 60}, Vec3{2, 2, 3});
  const int start = GENERATE(0, 5);
  CAPTURE(spacing.z, start);
  const Phantom heart = heart_phantom(12, spacing);
  const Outcome outcome = tracked(heart.image, heart.truth.frame(start), {{"start-frame", start}}, device);
  const Image labels = output(outcome);
  CHECK(count_changes(labels.frame(start), heart.truth.frame(start)) == 0);
  CHECK(worst_dice(labels, heart.truth, 1) > 0.94);
  CHECK(worst_dice(labels, heart.truth, 2) > 0.75);
  CHECK_THAT(outcome.result.number("ejection_fraction"), WithinAbs(51, 5));
  CHECK(outcome.result.number("end_systolic_frame") == 6);
  CHECK((figure<bool>(outcome, "cyclic") && figure<bool>(outcome, "reliable")));
  if (device == DeviceChoice::gpu)
    CHECK(std::ranges::equal(labels.bytes(),
                             output(tracked(heart.image, heart.truth.frame(start), {{"start-frame", start}})).bytes()));
}

TEST_CASE("half a beat is followed to both ends, and not round") {
  const Phantom heart = heart_phantom(16);
  const auto half = [](const Image& whole) {
    std::vector<Image> frames;
    for (int frame = 0; frame <= 8; ++frame) frames.push_back(whole.frame(frame));
    return as_frames(frames);
  };
  const Outcome outcome = tracked(half(heart.image), heart.truth.frame(3), {{"start-frame", 3}});
  CHECK_FALSE(figure<bool>(outcome, "cyclic"));
  CHECK(worst_dice(output(outcome), half(heart.truth), 1) > 0.94);
}

TEST_CASE("key frames stay as they are drawn, and the frames between them follow both") {
  const Phantom heart = heart_phantom(12);
  // The user takes the wall for cavity at end-systole.
  const auto as_one = [](const Image& labels) {
    return image_on(labels, SampleType::uint8, [&](Voxel at) { return labels.value(at) > 0; });
  };
  const auto cavity = [](const Image& labels) {
    return image_on(labels, SampleType::uint8, [&](Voxel at) { return labels.value(at) == 1; });
  };
  std::vector<Image> frames;
  for (int frame = 0; frame < 12; ++frame)
    frames.push_back(frame == 6 ? as_one(heart.truth.frame(frame)) : cavity(heart.truth.frame(frame)));
  const Image drawn = as_frames(frames);
  const Image labels = output(tracked(heart.image, only_in(drawn, {0, 6})));
  for (const int key : {0, 6}) CHECK(count_changes(labels.frame(key), drawn.frame(key)) == 0);
  const auto excess = [&](int frame) {
    return count_of(labels.frame(frame), 1) - count_of(heart.truth.frame(frame), 1);
  };
  CHECK((excess(1) < excess(3) && excess(3) < excess(5) && excess(11) < excess(9) && excess(9) < excess(7)));
  CHECK(std::ranges::equal(labels.bytes(),
                           output(tracked(heart.image, drawn, {{"key-frames", std::vector{0.0, 6.0}}})).bytes()));
}

TEST_CASE("a label is followed from the key frames that have it") {
  const Phantom heart = heart_phantom(12);
  LabelFrames drawn = LabelFrames::of({.image = heart.truth, .key_frames = {0}});
  drawn.draw(6, runs_by_label(heart.truth.frame(6)).at(1));
  const Image labels = output(tracked(heart.image, drawn.image_of_keys(heart.truth)));
  CHECK(dice(labels.frame(6), 1, heart.truth.frame(6), 1) == 1);
  CHECK(worst_dice(labels, heart.truth, 2) > 0.75);
}

TEST_CASE("of several beats, the ejection fraction is that of the one at the key frame") {
  const std::vector<double> drifting{80, 100, 70, 50, 80, 112, 90, 64, 95, 125, 100, 80, 110, 130, 100};
  CHECK(Contraction::of(drifting, {1}).per_cent() == 50);
  const Contraction third = Contraction::of(drifting, {1, 9, 11});
  CHECK((third.largest_frame == 9 && third.smallest_frame == 11));
  // One beat that starts in the middle of systole.
  CHECK(Contraction::of({90, 50, 70, 95, 100, 95}, {0}).per_cent() == 50);
}

TEST_CASE("tracking says what it cannot do") {
  const Phantom heart = heart_phantom(12);
  const Image first = heart.truth.frame(0);
  CHECK_THROWS_WITH(tracked(heart.image, heart_phantom(5).truth),
                    ContainsSubstring("has 5 frames and its image has 12"));
  CHECK_THROWS_WITH(tracked(heart.image.frame(0), first), ContainsSubstring("--time-axis"));
  CHECK_THROWS_WITH(tracked(heart.image, first, {{"start-frame", 12}}), ContainsSubstring("from 0 to 11"));
  CHECK_THROWS_WITH(tracked(heart.image, Image::zeros(first.type(), first.size(), first.geometry())),
                    ContainsSubstring("no label"));
  const Outcome leap = tracked(as_frames({heart.image.frame(0), heart.image.frame(6)}), first);
  CHECK_THAT(figure<std::string>(leap, "reason"), ContainsSubstring("leaps"));
  CHECK_THAT(joined(leap.result.warnings), ContainsSubstring("--start-frame"));
}

}  // namespace tessera::test
