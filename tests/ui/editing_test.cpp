#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QSlider>

#include "tests/support/patterns.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

constexpr int slab = 10 * 30 * 20;

}  // namespace

TEST_CASE_METHOD(User, "merge regions by mouse, undo, redo, export and read the file back") {
  open(slabs());
  choose("task", "Watershed");
  run_task();
  REQUIRE(table_rows() == 4);

  press(Qt::Key_4);
  const QColor plain = colour_at({15, 5, 10});
  QTest::mouseMove(&view(), place_of({14, 9, 10}));
  wait_until([&] { return model().highlight().hovered.has_value(); });
  CHECK(colour_at({15, 5, 10}) != plain);
  drag({4, 5, 10}, {15, 5, 10});
  click_on({35, 15, 4}, Qt::ShiftModifier, "Coronal");
  CHECK(model().highlight().selected.size() == 3);
  press(Qt::Key_M);
  CHECK(cell(0, 1) == "18,000");
  CHECK(cell(0, 2) == "18");

  press(QKeySequence::Undo);
  CHECK(table_rows() == 4);
  press(QKeySequence("Ctrl+Shift+Z"));
  type("region count", "1");
  run_task();
  model().make_current(model().document.assigned(model().source_id())->id);
  CHECK(largest_difference(exported(),
                           image_of(SampleType::uint8, {40, 30, 20}, [](Voxel at) { return at.x / 10 != 2; })) == 0);

  click_on({4, 5, 10});
  press(Qt::Key_S);
  CHECK(table_rows() == 0);
}

TEST_CASE_METHOD(User, "a drag of the regions slider is one step of the history") {
  open(random_patches({40, 30, 20}, 200, 2, 1));
  choose("task", "Watershed");
  type("regions", "20");
  run_task();
  auto& slider = find<QSlider>("regions slider");
  const QPoint handle(7 + (slider.width() - 14) * slider.value() / slider.maximum(), slider.height() / 2);
  QTest::mousePress(&slider, Qt::LeftButton, {}, handle);
  for (const int step : {40, 80, 120}) QTest::mouseMove(&slider, handle + QPoint(step, 0));
  QTest::mouseRelease(&slider, Qt::LeftButton, {}, handle + QPoint(120, 0));
  settle();
  CHECK(table_rows() > 30);
  press(QKeySequence::Undo);
  CHECK(table_rows() == 20);
}

TEST_CASE_METHOD(User, "seeds are placed, moved and deleted, and the preview follows them and the range") {
  open(slabs());
  choose("task", "Region growing");
  click("Place seeds");
  click_on({5, 8, 10});
  CHECK_THAT(words_in("status"), ContainsSubstring("Preview: 6,000 voxels"));
  drag({5, 8, 10}, {25, 8, 10});
  CHECK(colour_at({28, 22, 10}).saturation() > 0);
  CHECK(colour_at({2, 22, 10}).saturation() == 0);

  QTest::mouseClick(&find("range slider"), Qt::LeftButton, {}, {find("range slider").width() / 5, 10});
  settle();
  CHECK_THAT(words_in("status"), ContainsSubstring("18,000 voxels"));
  click_on({5, 20, 10}, Qt::ShiftModifier);
  CHECK_THAT(words_in("warnings"), ContainsSubstring("outside its range"));
  click_on({5, 20, 10}, Qt::ControlModifier);
  run_task();
  CHECK(count_of(exported(), 1) == 3 * slab);
}

TEST_CASE_METHOD(User, "the eraser and the brush correct a result, one step for each stroke") {
  open(slabs());
  choose("task", "Region growing");
  press(Qt::Key_3);
  click_on({5, 8, 10});
  run_task();
  const auto voxels = [&] { return model().labels()->statistics().sums.of(1).voxels; };

  press(Qt::Key_6);
  type("brush size", "1");
  drag({2, 5, 10}, {2, 24, 10});
  CHECK(voxels() == slab - 20);
  press(Qt::Key_5);
  view().setFocus();
  press(Qt::Key_Minus);
  click_on({30, 10, 10});
  CHECK(voxels() == slab - 20 + 37);

  press(Qt::Key_4);
  click_on({30, 10, 10});
  press(Qt::Key_K);
  CHECK(voxels() == slab - 20);
  for (int i = 0; i < 3; ++i) press(QKeySequence::Undo);
  CHECK(model().labels()->name == "Grown regions");
  CHECK(voxels() == slab);
}

TEST_CASE_METHOD(User, "the torso sample grows from its seeds, and its liver is merged by hand", "[picture]") {
  click("Torso CT");
  settle();
  run_task();
  screenshot("torso");
  CHECK(table_rows() == 3);
  choose("task", "Watershed");
  run_task();
  click_on({70, 85, 150}, {}, "Coronal");
  press(Qt::Key_4);
  drag({60, 85, 150}, {90, 75, 150});
  press(Qt::Key_M);
  screenshot("merged");
  CHECK_THAT(cell(0, 3).toDouble(), WithinAbs(110, 10));
  press(QKeySequence("Ctrl+E"));
  wait_until([] { return QApplication::activeModalWidget() != nullptr; });
  dynamic_cast<QFileDialog&>(*QApplication::activeModalWidget()).setDirectory(folder.path().c_str());
  QTest::qWait(100);
  find<QComboBox>("fileTypeCombo").showPopup();
  screenshot("export");
  find<QComboBox>("fileTypeCombo").hidePopup();
  answer_with(folder / "liver v1.2", "Surfaces");
  CHECK(std::filesystem::file_size(folder / "liver v1.2.stl") > 10'000);
}

}  // namespace tessera::test
