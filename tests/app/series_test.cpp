// Series on the command line: real cines and scans with motion, and labels with frames through the formats.
#include "core/samples/series.hpp"

#include <catch2/generators/catch_generators.hpp>

#include "core/labels/overlap.hpp"
#include "core/labels/runs.hpp"
#include "core/task/command_line.hpp"
#include "io/formats/open.hpp"
#include "io/formats/save.hpp"
#include "tests/app/program.hpp"
#include "tests/io/dicom_series.hpp"

namespace tessera::test {
namespace {

Image series_at(const io::Path& path, const OpenOptions& options = {}) {
  Context context;
  return io::open_image(path, context, options);
}

std::vector<Affine> maps_in(const io::Path& folder) {
  Context context;
  return io::read_transform(folder, context).linear_by_frame;
}

bool have_same_frames(const Image& a, const Image& b) {
  return a.frames() == b.frames() && values_of(a.frames_as_slices()) == values_of(b.frames_as_slices());
}

std::vector<std::string> lines_of_file(const io::Path& path) {
  std::istringstream stream(read_text(path));
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

/// The mean Dice at end-systole, and how far the ejection fraction is off, over the cines with two frames or with more.
std::pair<double, double> tracking_scores(bool pairs) {
  const Json cines = read_json(real_data("series/expected.json"))["cines"];
  std::vector<double> overlaps;
  std::vector<double> errors;
  for (const auto& [name, known] : cines.items()) {
    if ((known["frames"] == 2) != pairs) continue;
    const TemporaryFolder folder;
    const auto file = [&](const char* part) { return real_data(text("series/cines/{}_{}.nii.gz", name, part)); };
    const Json report = report_of(
        {"track", file("cine"), "--labels", file("start"), "--start-frame", known["start"].dump()}, folder.path());
    overlaps.push_back(
        dice(series_at(folder / "labels.nii.gz").frame(known["end"]), 1, as_labels(series_at(file("end"))), 1));
    errors.push_back(
        std::abs(report["results"]["ejection_fraction"].get<double>() - known["true_percent"].get<double>()));
    CHECK((pairs || report["results"]["reliable"] == true));
  }
  return {mean_of(overlaps), mean_of(errors)};
}

Affine affine_in(const Json& rows) {
  Affine map;
  for (int i = 0; i < 3; ++i) {
    for (int axis = 0; axis < 3; ++axis) map.axes.at(axis)[i] = rows[i][axis];
    map.origin[i] = rows[i][3];
  }
  return map;
}

/// A video of a bright square that moves, made by FFmpeg.
void make_video(const io::Path& path, const std::string& options) {
  const std::string scene =
      "color=black:s=64x48:r=25:d=0.4[a];color=white:s=16x16[b];[a][b]overlay=x=8+t*50:y=16:shortest=1";
  // NOLINTNEXTLINE(bugprone-command-processor,concurrency-mt-unsafe): every word is quoted
  if (std::system(text("ffmpeg -v quiet -f lavfi -i {} {} {}", for_shell(scene), options, for_shell(path)).c_str()) !=
      0)
    SKIP("there is no ffmpeg to make a video with");
}

}  // namespace

TEST_CASE("real hearts are tracked to end-systole") {
  const auto [full_dice, full_error] = tracking_scores(false);
  CHECK((full_dice >= 0.93 && full_error <= 3.5));
  const auto [pair_dice, pair_error] = tracking_scores(true);
  CHECK((pair_dice >= 0.80 && pair_error <= 9));
}

TEST_CASE("simulated motion of real scans is found") {
  const auto [name, most] =
      GENERATE(std::pair("epi_drift", 0.08), std::pair("t1_contrast", 0.15), std::pair("pet_uptake", 0.40));
  const auto file = [&](const char* ending) { return real_data(text("series/motion/{}{}", name, ending)); };
  const TemporaryFolder folder;
  const int reference = report_of({"motion", file(".nii.gz")}, folder.path())["results"]["reference_frame"];
  const std::vector<Affine> found = maps_in(folder.path());
  const Json truth = read_json(file("_motion.json"))["matrices"];
  const Image head = as_labels(series_at(file("_head.nii.gz")));
  std::vector<double> misses;
  for (int frame = 0; frame < std::ssize(found); ++frame) {
    const Affine by_us = found[frame] * affine_in(truth[reference]) * head.geometry().to_world;
    const Affine truly = affine_in(truth[frame]) * head.geometry().to_world;
    for (const LabelRun& run : frame == reference ? Runs() : runs_of(head)) {
      for (int i = 0; i < run.count; ++i) {
        const Vec3 index = centre_of(head.size().voxel(run.first + i));
        misses.push_back(length(by_us(index) - truly(index)));
      }
    }
  }
  CHECK(mean_of(misses) <= most);
}

TEST_CASE("correcting a head that really turns raises its temporal SNR") {
  const TemporaryFolder folder;
  report_of({"motion", real_data("series/motion/bold_turn.nii.gz")}, folder / "motion");
  const Json report =
      report_of({"calculate", folder / "motion/corrected.nii.gz", "--expression", "median(tmean(a) / tstd(a))",
                 "--mask", real_data("series/motion/bold_turn_head.nii.gz")},
                folder / "snr");
  CHECK(report["results"]["mean"] >= 7.5);
}

TEST_CASE("apply takes the transforms of motion, one for each frame") {
  const TemporaryFolder folder;
  const Image series = moving_head(3, 5).series;
  io::save({"", series}, {}, folder / "series.nii");
  io::save({"", Labels{pair_phantom(5).truth}}, {}, folder / "still.nii");
  report_of({"motion", folder / "series.nii", "--reference-frame", "1"}, folder / "out");
  CHECK(lines_of_file(folder / "out/motion.csv").at(2).starts_with("1,2,0,0,0,0,0,0,"));
  require_success(cli({"apply", folder / "series.nii", folder / "again.nii", "--transform",
                       folder / "out/transforms.tfm", "--interpolation", "cubic"}));
  const Voxel middle{series.size().x / 2, series.size().y / 2, series.size().z / 2};
  CHECK_THAT(series_at(folder / "again.nii").frame(2).value(middle),
             WithinRel(series_at(folder / "out/corrected.nii.gz").frame(2).value(middle), 1e-4));
  require_success(
      cli({"apply", folder / "still.nii", folder / "moving.nii", "--backward", "--transform", folder / "out"}));
  CHECK(series_at(folder / "moving.nii").frames() == 3);
}

TEST_CASE("labels with frames keep them, with their names, in every format that has frames") {
  const TemporaryFolder folder;
  const Phantom heart = heart_phantom(4, {3, 3, 20});
  for (int frame = 0; frame < 4; ++frame)
    write_series(folder / text("cine/{}", frame), heart.image.frame(frame),
                 {{"Modality", "MR"}, {"TriggerTime", text("{}", 200 * frame)}});
  // Nothing is drawn in the last frame, of which a segmentation then says nothing.
  const Image blank = Image::zeros(SampleType::uint8, heart.truth.size(), heart.truth.geometry());
  const Image drawn = as_frames({heart.truth.frame(0), blank, heart.truth.frame(2), blank});
  io::save({"", Labels{drawn, {{1, {"Cavity"}}, {2, {"Wall"}}}}}, {}, folder / "drawn.nii");
  const std::string name = GENERATE("a.nii.gz", "a.nrrd", "a.mha", "a.dcm");
  CAPTURE(name);
  require_success(cli({"convert", folder / "drawn.nii", folder / name, "--reference", folder / "cine"}));
  require_success(cli({"convert", folder / name, folder / "back.nii", "--reference", folder / "cine"}));
  const Image back = series_at(folder / "back.nii");
  CHECK(have_same_frames(back, drawn));
  CHECK(back.metadata().segments.at(1).name == "Wall");

  require_success(cli({"convert", folder / name, folder / "table.csv", "--reference", folder / "cine"}));
  const std::vector<std::string> rows = lines_of_file(folder / "table.csv");
  REQUIRE(rows.size() == 5);
  CHECK((rows[0].starts_with("frame,time (s),label,") && rows[3].starts_with("2,0.4,1,Cavity,")));
  require_success(cli({"convert", folder / name, folder / "one.nii", "--reference", folder / "cine", "--frame", "2"}));
  CHECK(have_same_frames(series_at(folder / "one.nii"), drawn.frame(2)));
  for (const char* flat : {"a.stl", "a.seg.nrrd"})
    CHECK_THAT(cli({"convert", folder / name, folder / flat}).err, ContainsSubstring("choose one"));
}

TEST_CASE("labels with another number of frames than their image get an error that gives both") {
  const TemporaryFolder folder;
  io::save({"", heart_phantom(6, {3, 3, 20}).image}, {}, folder / "cine.nii");
  io::save({"", Labels{heart_phantom(4, {3, 3, 20}).truth}}, {}, folder / "labels.nii");
  using Words = std::vector<std::string>;
  for (const Words& words :
       {Words{"track", folder / "cine.nii", "--labels", folder / "labels.nii", "-o", folder / "out"},
        Words{"watershed", folder / "cine.nii", "--mask", folder / "labels.nii", "-o", folder / "out"},
        Words{"convert", folder / "labels.nii", folder / "a.csv", "--reference", folder / "cine.nii"}})
    CHECK_THAT(cli(words).err, ContainsSubstring("has 4 frames and its image has 6"));
}

TEST_CASE("a cine whose third axis is time is tracked like one with a fourth") {
  const TemporaryFolder folder;
  const Phantom heart = heart_phantom(8, {2, 2, 60});
  Image keys = heart.truth.frames_as_slices();
  std::ranges::fill(keys.writable<std::uint8_t>().subspan(keys.size().stride(2)), 0);
  io::save({"", heart.image.frames_as_slices()}, {}, folder / "stack.nii");
  io::save({"", Labels{keys}}, {}, folder / "keys.nii");
  const Json report =
      report_of({"track", folder / "stack.nii", "--time-axis", "--labels", folder / "keys.nii"}, folder / "out");
  CHECK(report["input_flags"]["time-axis"] == true);
  const Outcome direct = run("track", heart.image, {{"labels", NamedData("", Labels{heart.truth.frame(0)})}});
  CHECK(have_same_frames(series_at(folder / "out/labels.nii.gz"), output(direct)));
  CHECK(lines_of_file(folder / "out/volumes.csv").size() == 1 + 2 * 8);
  CHECK_THAT(cli({"info", folder / "out/labels.nii.gz", "--time-axis"}).err, ContainsSubstring("8 frames already"));
}

TEST_CASE("a video opens with every frame and its rate, and one that is cut short does not") {
  const auto [name, options] =
      GENERATE(std::pair("it's a.mp4", "-pix_fmt yuv420p"), std::pair("a.avi", "-c:v mjpeg -q:v 2"));
  const TemporaryFolder folder;
  make_video(folder / name, options);
  const Image video = series_at(folder / name);
  CHECK((video.size() == Extent{64, 48, 1} && video.frames() == 10 && video.channels() == 1));
  CHECK_THAT(video.metadata().frame_ms, WithinAbs(40, 0.01));
  CHECK((video.frame(0).value({12, 20, 0}) > 240 && video.frame(9).value({12, 20, 0}) < 15 &&
         video.frame(9).value({36, 20, 0}) > 240));
  write_text(folder / name, read_text(folder / name).substr(0, 1000));
  CHECK_THROWS_WITH(series_at(folder / name), ContainsSubstring(name));
}

}  // namespace tessera::test
