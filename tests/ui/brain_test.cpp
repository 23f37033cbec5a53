#include <QComboBox>

#include "core/image/crop.hpp"
#include "core/samples/phantom.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "tests/ui/user.hpp"
#include "ui/pdf_report.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "open a head, press Run, correct the mask, and run again") {
  open(head_phantom(3).image, "head.nii");
  CHECK(find<QComboBox>("task").currentText() == "Brain volumes");
  click("CPU");
  run_task();
  const auto brain_ml = [&] { return find<QTableView>("result table").model()->index(3, 1).data().toDouble(); };
  const double before = brain_ml();
  CHECK(cell(1, 0).contains("Grey matter"));

  const Layer& mask = layer_called("Brain mask");
  CHECK(mask.display.outline);
  model().make_current(mask.id);
  settle();
  press(Qt::Key_6);
  drag({22, 30, 29}, {36, 30, 29});
  settle();
  choose("mask", "My labels");
  run_task();
  CHECK_THAT(words_in("status"), ContainsSubstring("given mask"));
  CHECK(brain_ml() < before - 0.1);
  CHECK(brain_ml() > before - 50);
}

TEST_CASE_METHOD(User, "an atlas is chosen among the opened images, and the report has volumes and warnings") {
  const Phantom atlas = brain_phantom(4);
  open(atlas.image, "atlas.nii");
  io::write_nifti(atlas.truth, folder / "parts.nii");
  trigger("Add labels");
  answer_with(folder / "parts.nii");
  const Image head = head_phantom(4).image;
  open(cropped(head, {{}, {head.size().x, head.size().y, 32}}), "slab.nii");
  choose("atlas 1", "atlas");
  choose("atlas-labels 1", "parts");
  CHECK(find<QComboBox>("atlas 2").currentText() == "None");
  click("CPU");
  run_task();
  CHECK(table_rows("result table") == 3);
  CHECK_THAT(ui::report_page(model()).toStdString(),
             ContainsSubstring("mL: grey matter") && ContainsSubstring("cut off"));
}

}  // namespace tessera::test
