// Time as an axis of labels, edits and expressions.
#include "core/document/frames.hpp"

#include <catch2/catch_template_test_macros.hpp>
#include <catch2/generators/catch_generators.hpp>
#include <ranges>

#include "core/document/frame_edits.hpp"
#include "core/document/hand_edits.hpp"
#include "core/document/new_layers.hpp"
#include "core/image/m_mode.hpp"
#include "tests/support/images.hpp"

namespace tessera::test {
namespace {

constexpr Extent frame_size{23, 7, 3};

/// A tenth of its values are missing, and its frames are unevenly timed.
Image random_series(int frames, std::uint64_t seed) {
  Random random(seed);
  std::vector<Image> all;
  for (int frame = 0; frame < frames; ++frame)
    all.push_back(image_of(SampleType::float32, frame_size,
                           [&](Voxel) { return random.below(10) == 0 ? NAN : random.between(-50, 900); }));
  Image series = as_frames(all);
  for (int frame = 0; frame < frames; ++frame) series.metadata().frame_times.push_back(500.0 * frame * frame);
  return series;
}

using Course = std::vector<std::pair<double, double>>;

double sum_over(const Course& course, const std::function<double(double time, double value)>& term) {
  double sum = 0;
  for (const auto& [time, value] : course) sum += term(time, value);
  return sum;
}

/// What an expression should give for the times and values of one voxel.
double by_hand(const std::string& words, Course course) {
  const auto count = static_cast<double>(course.size());
  const double mean = sum_over(course, [](double, double value) { return value; }) / count;
  const double middle = sum_over(course, [](double time, double) { return time; }) / count;
  double area = 0;
  for (std::size_t i = 1; i < course.size(); ++i)
    area += (course[i].first - course[i - 1].first) * (course[i].second + course[i - 1].second) / 2;
  std::ranges::sort(course, {}, [](const auto& point) { return point.second; });
  const std::map<std::string, double> all{
      {"tmean(a)", mean},
      {"tsum(a)", mean * count},
      {"tmedian(a)", (course[(course.size() - 1) / 2].second + course[course.size() / 2].second) / 2},
      {"tmax(a) - tmin(a)", course.back().second - course.front().second},
      {"tstd(a)",
       std::sqrt(sum_over(course, [&](double, double value) { return std::pow(value - mean, 2); }) / (count - 1))},
      {"ttp", course.back().first},
      {"integral(a, time)", area},
      {"slope(a, time)", sum_over(course, [&](double time, double value) { return (time - middle) * (value - mean); }) /
                             sum_over(course, [&](double time, double) { return std::pow(time - middle, 2); })}};
  return all.at(words);
}

Image worked_out(const Image& image, const std::string& words, DeviceChoice device = DeviceChoice::cpu) {
  return output(run("calculate", image, {{"expression", words}}, device), "result");
}

struct Cine {
  Document document;
  Image series = random_series(5, 1);
  LayerId source = document.open({.name = "cine", .image = series});
  HandEdits edits{document, source};

  const Layer& labels() const { return *document.assigned(source); }
  int shown() const { return document.find(source)->display.frame; }
  void show(int frame) { document.set_display(source, {.frame = frame}); }
  std::vector<double> all_voxels() const { return values_of(labels_in_all_frames(labels()).image.frames_as_slices()); }
};

}  // namespace

TEMPLATE_TEST_CASE("a reduction over frames is that of each voxel's values", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const std::string words = GENERATE("tmean(a)", "tsum(a)", "tmedian(a)", "tmax(a) - tmin(a)", "tstd(a)", "ttp",
                                     "integral(a, time)", "slope(a, time)");
  CAPTURE(words);
  const Image series = random_series(9, 2);
  const Image result = worked_out(series, words, device);
  REQUIRE(result.frames() == 1);
  const Image expected = image_on(result, SampleType::float32, [&](Voxel at) {
    Course course;
    for (int frame = 0; frame < series.frames(); ++frame) {
      if (const double value = series.frame(frame).value(at); !std::isnan(value))
        course.emplace_back(0.5 * frame * frame, value);
    }
    return by_hand(words, course);
  });
  CHECK(largest_difference(result, expected) < 0.01);
}

TEMPLATE_TEST_CASE("an expression names frames, their numbers and their b-values", "", OnCpu, OnGpu) {
  const DeviceChoice device = TestType::device();
  const auto decay = [](Voxel at) { return 800 * std::exp(-(0.0005 + 0.0001 * at.x) * 400 * at.z); };
  Image series = image_of(SampleType::float32, {8, 3, 4}, decay).slices_as_frames();
  CHECK_THROWS_WITH(worked_out(series, "adc"), ContainsSubstring(".bval"));
  CHECK_THROWS_WITH(worked_out(series, "ttp"), ContainsSubstring("write frame"));
  CHECK_THROWS_WITH(worked_out(series, "a[4]"), ContainsSubstring("from 0 to 3"));
  CHECK_THROWS_WITH(worked_out(series.frame(0), "tmean(a)"), ContainsSubstring("only one"));
  for (int frame = 0; frame < 4; ++frame) series.metadata().gradients.push_back({400.0 * frame});
  CHECK_THAT(worked_out(series, "adc", device).value({5, 1, 0}), WithinRel(0.001, 1e-4));
  const Image subtraction = worked_out(series, "a - a[0]", device);
  REQUIRE(subtraction.frames() == 4);
  CHECK_THAT(subtraction.frame(2).value({3, 0, 0}), WithinAbs(decay({3, 0, 2}) - 800, 1e-3));
  CHECK(largest_difference(worked_out(series, "a[-1] - mean(a[0])", device), subtraction.frame(3)) < 1e-3);
  CHECK_THAT(worked_out(series, "tmean(where(frame > 2, a, nodata))", device).value({}),
             WithinRel(decay({0, 0, 3}), 1e-6));
  CHECK_THAT(mean_of(values_of(worked_out(series, "a / mean(a)", device).frame(3))), WithinAbs(1, 1e-5));
}

TEST_CASE("a mask may have a shape of its own in each frame") {
  const Image series = image_of(SampleType::float32, {6, 2, 3}, [](Voxel at) { return at.z + 1; }).slices_as_frames();
  const Image mask = image_of(SampleType::uint8, {6, 2, 3}, [](Voxel at) { return at.x <= at.z; }).slices_as_frames();
  const Arguments arguments{{"expression", std::string("tsum(a)")}, {"mask", NamedData("mask", mask)}};
  const Image sums = output(run("calculate", series, arguments), "result");
  CHECK((sums.value({0, 0, 0}) == 6 && sums.value({2, 0, 0}) == 3 && std::isnan(sums.value({3, 0, 0}))));
  CHECK_THROWS_WITH(run("filter", series.frame(0), {{"median", 1.0}, {"mask", NamedData("mask", mask)}}),
                    ContainsSubstring("has 3 frames and its image has 1") && ContainsSubstring("--mask-frame"));
}

TEST_CASE_METHOD(Cine, "edits in any frames are undone one by one, each in its own frame") {
  edits.take({{3, 5, 1}}, {});
  const std::vector<double> shared = values_of(labels().image);
  separate_frames(document, labels().id, 0);
  Random random(GENERATE(1, 2, 3));
  std::vector<double> expected = all_voxels();
  std::vector<std::pair<int, std::vector<double>>> steps;
  while (steps.size() < 30) {
    const int frame = random.below(series.frames());
    const LabelRun run{frame_size.x * std::int64_t{random.below(21)} + random.below(12), 1 + random.below(10),
                       static_cast<Label>(random.below(3))};
    const std::vector<double> before = expected;
    std::fill_n(expected.begin() + frame * frame_size.count() + run.first, run.count, run.label);
    if (expected == before) continue;
    show(frame);
    edits.take({run}, {});
    steps.emplace_back(frame, before);
    REQUIRE(all_voxels() == expected);
    show(random.below(series.frames()));
    const LabelSums counted = sum_labels(labels().image, series.frame(shown())).of(1);
    CHECK(labels().statistics().sums.of(1).voxels == counted.voxels);
    CHECK_THAT(labels().statistics().sums.of(1).sum, WithinAbs(counted.sum, 0.01));
  }
  for (const auto& [frame, before] : std::views::reverse(steps)) {
    document.undo();
    CHECK(shown() == frame);
    REQUIRE(all_voxels() == before);
  }
  show(3);
  document.undo();
  CHECK((!labels().label_frames() && values_of(labels().image) == shared));
  for (std::size_t step = 0; step <= steps.size(); ++step) document.redo();
  CHECK(all_voxels() == expected);
}

TEST_CASE_METHOD(Cine, "frames that are alike share their memory, and only those that are edited are key frames") {
  show(1);
  edits.take({{3, 5, 1}}, {});
  show(4);
  CHECK(home_frame(labels(), shown()) == 1);
  separate_frames(document, labels().id, 1);
  edits.take({{30, 2, 2}}, {});
  const LabelFrames& frames = *labels().label_frames();
  CHECK((frames.frames[0] == frames.frames[2] && frames.frames[2] == frames.frames[3]));
  CHECK((frames.keys.size() == 2 && frames.keys.contains(1) && frames.keys.contains(4)));
  show(0);
  edits.remove({2});
  CHECK((labels_in_any_frame(labels()) == std::set<Label>{1} && !labels().styles().contains(2)));
  document.undo();
  show(4);
  unite_frames(document, labels().id);
  show(2);
  CHECK((!labels().label_frames() && count_of(labels().image, 2) == 2));
}

TEST_CASE("an M-mode has the values along its line in a column for each frame") {
  const auto ramp = [](Voxel at) { return at.x + 10 * at.y + 1000 * at.z; };
  const Image series = image_of(SampleType::int16, {9, 9, 4}, ramp, Geometry::patient({2, 2, 1})).slices_as_frames();
  const Image picture = m_mode(series, {2, 4, 0}, {8, 12, 0});
  REQUIRE(picture.size() == Extent{4, 6, 1});
  const Image expected =
      image_on(picture, SampleType::float32, [](Voxel at) { return 21 + 43 * at.y / 5.0 + 1000 * at.x; });
  CHECK(largest_difference(picture, expected) < 1e-3);
}

}  // namespace tessera::test
