// A cine in the window, from its first outline to its curve.
#include "core/samples/series.hpp"

#include <QCheckBox>
#include <QSlider>
#include <numbers>

#include "core/base/text.hpp"
#include "core/labels/overlap.hpp"
#include "io/formats/open.hpp"
#include "io/formats/save.hpp"
#include "tests/ui/user.hpp"
#include "ui/widgets/plot.hpp"

namespace tessera::test {
namespace {

class Cardiologist : public User {
 public:
  const Layer& labels() { return *model().assigned(); }
  int frame() { return model().source()->display.frame; }
  Image all_frames() { return labels_in_all_frames(labels()).image; }

  void step_to(int wanted) {
    while (frame() != wanted) {
      const int before = frame();
      press(before < wanted ? Qt::Key_Right : Qt::Key_Left);
      REQUIRE(frame() != before);
    }
  }

  /// With the lasso, round the cavity at end-diastole.
  void outline_ventricle() {
    press(Qt::Key_L);
    std::vector<Voxel> circle;
    for (int step = 0; step <= 24; ++step) {
      const double angle = step * std::numbers::pi / 12;
      circle.push_back(nearest_voxel({60 + 27 * std::cos(angle), 60 + 27 * std::sin(angle), 0}));
    }
    draw(circle);
  }

  const Phantom heart = heart_phantom(12, {1, 1, 60});
};

double per_cent_in(const std::string& summary) { return std::stod(summary.substr(summary.find("change ") + 7)); }

}  // namespace

TEST_CASE_METHOD(Cardiologist, "a ventricle is outlined, tracked, corrected, exported, saved and opened again") {
  open(heart.image, "cine.nii");
  outline_ventricle();
  // Looking through the frames does not change which one the outline belongs to.
  step_to(3);
  choose("task", "Track through a cine");
  run_task();
  const double tracked = per_cent_in(words_in("status"));
  CHECK_THAT(tracked, WithinAbs(51, 4));
  CHECK_THAT(words_in("status"), ContainsSubstring("Key frame 1; check the outline in frame 7"));
  step_to(6);
  CHECK(dice(labels().image, 1, heart.truth.frame(6), 1) > 0.95);
  screenshot("tracking");
  const Image before = all_frames();

  press(Qt::Key_5);
  drag({80, 48, 0}, {80, 66, 0});
  settle();
  CHECK_THAT(words_in("status"), ContainsSubstring("Key frames 1, 7"));
  CHECK(per_cent_in(words_in("status")) < tracked - 2);
  CHECK(labels().styles().size() == 1);
  const Image corrected = all_frames();
  CHECK(count_of(corrected.frame(5), 1) > count_of(before.frame(5), 1));
  CHECK(count_changes(corrected.frame(0), before.frame(0)) == 0);

  step_to(9);
  press(QKeySequence::Undo);
  settle();
  CHECK((frame() == 6 && per_cent_in(words_in("status")) == tracked));
  CHECK(std::ranges::equal(all_frames().bytes(), before.bytes()));
  press(QKeySequence("Ctrl+Y"));
  settle();

  click("Export the curve...");
  answer_with(folder / "curve.csv");
  const std::string curve = read_text(folder / "curve.csv");
  CHECK(curve.starts_with("frame,time (s),Label 1 (mm"));
  CHECK_THAT(curve, ContainsSubstring(text("\n7,0.45,{}\n", count_of(corrected.frame(6), 1))));
  CHECK(values_of(exported().frames_as_slices()) == values_of(corrected.frames_as_slices()));

  const std::string summary = words_in("status");
  save_and_reopen();
  CHECK(std::ranges::equal(all_frames().bytes(), corrected.bytes()));
  CHECK(words_in("status") == summary);
  // Looking at other frames is no unsaved work, and a correction is followed as before.
  step_to(3);
  CHECK_FALSE(window.saving().has_unsaved_work());
  press(Qt::Key_5);
  drag({86, 50, 0}, {86, 66, 0});
  settle();
  CHECK_THAT(words_in("status"), ContainsSubstring("Key frames 1, 4, 7"));
  CHECK(labels().styles().size() == 1);
  click("Labels per frame");
  settle();
  CHECK_THAT(words_in("status"), ContainsSubstring("no longer tracked"));
  press(QKeySequence::Undo);
  settle();
  CHECK_THAT(words_in("status"), ContainsSubstring("Key frames 1, 4, 7"));
}

TEST_CASE_METHOD(Cardiologist, "two frames are drawn before tracking, and the curves and an M-mode are beside them") {
  open(heart.image, "cine.nii");
  outline_ventricle();
  click("Labels per frame");
  step_to(6);
  press(Qt::Key_5);
  drag({90, 55, 0}, {90, 65, 0});
  CHECK(count_of(all_frames().frame(6), 1) > count_of(all_frames().frame(5), 1));
  choose("task", "Track through a cine");
  run_task();
  CHECK_THAT(words_in("status"), ContainsSubstring("Key frames 1, 7"));

  show_tab("Curves");
  choose("curve of", "Size of each label");
  CHECK(dynamic_cast<ui::Plot&>(find("curves")).point_count() == 12);
  press(Qt::Key_8);
  drag({20, 60, 0}, {100, 60, 0});
  choose("curve of", "M-mode along a ruler");
  wait_until([&] { return window.findChild<QWidget*>("M-mode")->isVisible(); });
  screenshot("m-mode");
  click("Open as an image");
  CHECK(model().source()->image.size() == Extent{12, 81, 1});
}

TEST_CASE_METHOD(Cardiologist, "labels from a file are corrected in one frame and saved back whole") {
  io::save({"", Labels{heart.truth}}, {}, folder / "heart.nii.gz");
  io::save({"", Labels{heart_phantom(5, {1, 1, 60}).truth}}, {}, folder / "short.nii.gz");
  open(heart.image, "cine.nii");
  trigger("Add labels");
  answer_with(folder / "short.nii.gz");
  CHECK_THAT(words_in("banner text"), ContainsSubstring("has 5 frames and its image has 12"));
  trigger("Add labels");
  answer_with(folder / "heart.nii.gz");
  step_to(4);
  press(Qt::Key_5);
  drag({10, 10, 0}, {20, 10, 0});
  step_to(2);
  trigger("Save the labels back");
  settle();
  Context context;
  const Image saved = io::open_image(folder / "heart.nii.gz", context);
  for (int index = 0; index < 12; ++index)
    CHECK((count_changes(saved.frame(index), heart.truth.frame(index)) > 0) == (index == 4));
}

TEST_CASE_METHOD(Cardiologist, "a task runs over all frames, and its results go from frame to frame with the cine") {
  open(heart.image, "cine.nii");
  choose("task", "Watershed");
  click("All frames");
  run_task();
  step_to(6);
  const Image among_all = model().labels()->image;
  click("All frames");
  run_task();
  CHECK((!model().labels()->label_frames() && label_agreement(layer_voxels(*model().labels()), among_all) == 1));
}

TEST_CASE_METHOD(Cardiologist, "motion is corrected, and a click on its plot goes to that frame") {
  open(moving_head(8, 4).series, "series.nii");
  choose("task", "Correct motion");
  run_task();
  screenshot("motion");
  CHECK_THAT(words_in("status"), ContainsSubstring("8 frames aligned"));
  QWidget& plot = find("result plot");
  draw_on(plot, {{plot.width() - 13, plot.height() / 2}});
  CHECK((frame() == 7 && layer_called("Motion corrected").display.frame == 7));
}

TEST_CASE_METHOD(Cardiologist, "a volume is read as a cine") {
  open(heart.image.frames_as_slices(), "stack.nii");
  trigger("Read the third axis as time");
  CHECK(find<QSlider>("frame").maximum() == 11);
  save_and_reopen();
  CHECK(model().document.layers().back().origin.file.value().options.time_axis);
}

}  // namespace tessera::test
