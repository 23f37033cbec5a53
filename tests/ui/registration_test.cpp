#include "core/image/resample.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/phantom.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/transform/transform.hpp"
#include "tests/support/patterns.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "register a follow-up, compare it by eye, and carry its labels across") {
  const Phantom pair = pair_phantom(3);
  open(pair.partner, "follow-up.nii");
  io::write_nifti(pair.partner_truth, folder / "tissue.nii");
  trigger("Add labels");
  answer_with(folder / "tissue.nii");
  open(pair.image, "baseline.nii");
  choose("task", "Align two");
  choose("labels", "tissue");
  run_task();
  REQUIRE(model().current()->name == "Aligned");
  CHECK(table_rows("result table") == 3);

  std::set<QRgb> shades;
  for (const char* mode : {"Blend", "Checkerboard", "Difference"}) {
    choose("compare", mode);
    shades.insert(colour_at({20, 25, 26}).rgb());
  }
  CHECK(shades.size() == 3);

  trigger("Apply the registration");
  choose("layer to bring", "tissue");
  confirm();
  CHECK(dice(exported(), 3, pair.truth, 3) > dice(pair.partner_truth, 3, pair.truth, 3) + 0.2);
}

TEST_CASE_METHOD(User, "align rigidly, export the transform, and use it again forward and backward") {
  const Affine truth = turned(10, {5, -3, 0});
  const Image fixed = scan_of({90, 80, 1}, Affine().axes, [&](Vec3 at) { return pattern(truth(at)); });
  const Image moving = scan_of({100, 90, 1}, Affine().axes, pattern);
  open(moving, "later.nii");
  const LayerId later = model().source_id();
  open(fixed, "first.nii");
  choose("task", "Align two");
  choose("model", "rigid");
  run_task();
  CHECK_THAT(words_in("status"), ContainsSubstring("rigid"));
  model().make_current(model().document.layers().back().id);
  trigger("Export");
  answer_with(folder / "found.tfm", "Its linear part, for ITK");
  settle();
  CHECK(length(io::read_itk_transform(folder / "found.tfm").linear({9, 9, 0}) - truth({9, 9, 0})) < 0.1);

  model().make_current(later);
  trigger("Apply the registration");
  choose("layer to bring", "first");
  confirm();
  CHECK_THAT(model().current()->image.value({50, 40, 0}), WithinRel(moving.value({50, 40, 0}), 0.01));

  // With a transform as the current layer, the file's follows it.
  io::write_linear_transform({.linear = truth.inverse(), .flat = true}, folder / "back.mat");
  for (const char* file : {"found.tfm", "back.mat"}) {
    trigger("Add a transform");
    answer_with(folder / file);
    settle();
  }
  CHECK(model().current()->name == "found.tfm, then back.mat");
  CHECK(length(vector_at(model().current()->image, {30, 60, 0})) < 0.1);
}

TEST_CASE_METHOD(User, "the pair sample is registered, and its deformed grid is drawn", "[picture]") {
  click("Brain pair");
  settle();
  run_task();
  choose("compare", "Checkerboard");
  const QImage plain = view().grab().toImage();
  model().change_display(model().document.layers().back().id, [](Display& display) { display.visible = true; });
  settle();
  screenshot("pair");
  CHECK(view().grab().toImage() != plain);
}

}  // namespace tessera::test
