#include <QMimeData>

#include "app/catalogue.hpp"
#include "core/labels/overlap.hpp"
#include "tests/ui/user.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "open a file, click Run, see the classes and export them") {
  const Image scan = tissue_blocks({40, 32, 24}, 1);
  const auto tissue = [](Voxel at) { return 1 + (at.x / 5 + at.y / 4 + at.z / 4) % 3; };
  open(scan);
  const std::array<Voxel, 3> places{{{2, 2, 12}, {7, 2, 12}, {12, 2, 12}}};
  CHECK(colour_at(places[0]).saturation() == 0);
  // With no GPU, the comparison is with one thread, which nobody should wait for unasked.
  wait_until([&] { return find<QAbstractButton>("Both").isChecked() == catalogue().gpu()->status().available; });
  const bool asked = !find<QAbstractButton>("Both").isChecked();
  if (asked) click("Both");

  run_task();
  for (const Voxel at : places) CHECK_THAT(colour_at(at).hue(), WithinAbs(QColor(default_colour(tissue(at))).hue(), 5));
  CHECK(table_rows() == 3);
  CHECK_THAT(words_in("status"), ContainsSubstring("converged"));
  CHECK_THAT(find("timing").accessibleDescription().toStdString(),
             ContainsSubstring("labels identical") && ContainsSubstring("GPU"));
  CHECK(find<QAbstractButton>("Both").isChecked() == asked);

  const Image labels = exported();
  CHECK(same_grid(labels, scan));
  CHECK(label_agreement(labels, image_of(SampleType::uint8, scan.size(), tissue)) == 1);
  press(QKeySequence::Undo);
  CHECK(colour_at(places[0]).saturation() == 0);
}

TEST_CASE_METHOD(User, "the views are linked by the crosshair, and the read-out follows it") {
  open(image_of(SampleType::int16, {40, 32, 24}, [](Voxel at) { return at.x + 100 * at.z; }));
  click_on({7, 9, 12});
  click_on({30, 9, 3}, {}, "Coronal");
  CHECK(model().navigation.cursor() == Voxel{30, 9, 3});
  QTest::wheelEvent(window.windowHandle(), view().mapTo(&window, place_of({30, 9, 3})), {0, 240});
  CHECK_THAT(words_in("readout"), ContainsSubstring("Voxel 30, 9, 5") && ContainsSubstring("Value 530"));

  const int before = colour_at({5, 5, 5}).value();
  press(Qt::Key_2);
  drag({20, 25, 5}, {20, 10, 5});
  CHECK(colour_at({5, 5, 5}).value() > before + 20);

  QTest::mouseDClick(&view(), Qt::LeftButton);
  CHECK_THROWS(view("Coronal"));
}

TEST_CASE_METHOD(User, "the 3D view shows the slices, and then the labels' surfaces") {
  open(tissue_blocks({40, 32, 24}, 1));
  const auto middle = [&] {
    const QImage picture = finished_volume().grab().toImage();
    return picture
        .copy(picture.rect().adjusted(picture.width() / 3, picture.height() / 3, -picture.width() / 3,
                                      -picture.height() / 3))
        .scaled(1, 1, {}, Qt::SmoothTransformation)
        .pixelColor(0, 0);
  };
  CHECK(middle().value() > 40);
  CHECK(middle().saturation() < 30);
  run_task();
  click("Surface in 3D");
  CHECK(middle().saturation() > 30);
  CHECK_FALSE(find<QAbstractButton>("Slices").isChecked());
}

TEST_CASE_METHOD(User, "the window works while a task runs, and Cancel leaves the document as it was") {
  open(tissue_blocks({150, 150, 100}, 1));
  choose("task", "Bias");
  click("Advanced");
  type("tolerance", "0");
  type("iterations", "10000");
  click("CPU");
  click("Run");
  wait_until([&] { return model().preview() != nullptr; });
  QTest::keyClick(&view(), Qt::Key_PageUp);
  CHECK(model().navigation.cursor().z == 60);
  click("Cancel");
  settle();
  CHECK_THAT(words_in("status"), ContainsSubstring("Cancelled"));
  CHECK(model().shown().size() == 1);
}

TEST_CASE_METHOD(User, "a bad file dropped on the window gets a plain message and changes nothing") {
  open(tissue_blocks({20, 16, 1}, 1));
  write_text(folder / "<b>x.nii", "not an image");
  QMimeData dropped;
  dropped.setUrls({QUrl::fromLocalFile(ui::qt(folder / "<b>x.nii"))});
  QDragEnterEvent enter({}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
  QDropEvent drop({}, Qt::CopyAction, &dropped, Qt::LeftButton, {});
  QCoreApplication::sendEvent(&window, &enter);
  QCoreApplication::sendEvent(&window, &drop);
  settle();
  CHECK_THAT(words_in("banner text"), ContainsSubstring("<b>x.nii"));
  CHECK(find<QLabel>("banner text").textFormat() == Qt::PlainText);
  CHECK(model().document.layers().size() == 1);
}

TEST_CASE_METHOD(User, "the brain sample is segmented on both devices", "[picture]") {
  click("Brain MRI");
  settle();
  click_on({62, 110, 80});
  click_on({62, 110, 98}, {}, "Coronal");
  run_task();
  screenshot("brain");
  // The truth's fluid includes that around the brain, which the mask leaves out.
  const Image truth = head_phantom().truth;
  for (const Label tissue : {2, 3}) CHECK(dice(model().labels()->image, tissue, truth, tissue) > 0.93);
}

TEST_CASE_METHOD(User, "a real head is segmented on both devices", "[picture][real]") {
  open_directly(real_data("cases/head256.nii.gz"));
  run_task();
  screenshot("head");
  CHECK(table_rows() == 3);
  CHECK_THAT(words_in("status"), ContainsSubstring("grey matter"));
}

}  // namespace tessera::test
