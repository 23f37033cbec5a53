#include "core/labels/overlap.hpp"
#include "core/samples/phantom.hpp"
#include "io/nifti/nifti.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "register a follow-up, compare it by eye, and carry its labels across") {
  const Phantom pair = pair_phantom(3);
  open(pair.partner, "follow-up.nii");
  io::write_nifti(pair.partner_truth, folder / "tissue.nii");
  trigger("Add labels");
  answer_with(folder / "tissue.nii");
  open(pair.image, "baseline.nii");
  choose("task", "Fluid");
  run_task();
  REQUIRE(model().current()->name == "Warped");

  std::set<QRgb> shades;
  for (const char* mode : {"Blend", "Checkerboard", "Difference"}) {
    choose("compare", mode);
    shades.insert(colour_at({20, 25, 26}).rgb());
  }
  CHECK(shades.size() == 3);

  trigger("Apply the registration");
  choose("layer to bring", "tissue");
  click("OK");
  settle();
  CHECK(dice(exported(), 3, pair.truth, 3) > dice(pair.partner_truth, 3, pair.truth, 3) + 0.2);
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
