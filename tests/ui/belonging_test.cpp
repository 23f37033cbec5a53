#include <QApplication>
#include <QComboBox>
#include "core/cpu/memory.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "an overlay on another grid is read by place") {
  const Geometry coarse = Geometry::patient({4, 4, 4}, {10, 10, 0});
  open(image_of(
           SampleType::int16, {6, 5, 3}, [](Voxel at) { return at.x == 2 && at.y == 1 ? 777 : 5; }, coarse),
       "pet.nii");
  open(random_patches({40, 30, 9}, 9, 3, 1));
  trigger("Overlay another layer");
  confirm();
  click_on({18, 14, 4});
  CHECK_THAT(words_in("readout"), ContainsSubstring("pet 777"));
  click_on({2, 2, 4});
  CHECK_THAT(words_in("readout"), ContainsSubstring("pet no data"));
}

TEST_CASE_METHOD(User, "a measurement belongs to its frame") {
  open(random_patches({40, 30, 3}, 9, 3, 1).slices_as_frames());
  press(Qt::Key_8);
  drag({5, 5, 0}, {25, 5, 0});
  const Measurement ruler = model().source()->marks().measurements.at(0);
  CHECK((ruler.frame == 0 && view().shows(ruler)));
  model().change_display(model().source_id(), [](Display& display) { display.frame = 2; });
  CHECK_FALSE(view().shows(ruler));
}

TEST_CASE_METHOD(User, "the tools' keys work after a run, and a closed image gives back its memory") {
  const std::int64_t before = host_memory().read().in_use;
  open(tissue_blocks({100, 100, 60}, 1));
  press(Qt::Key_1);
  run_task();
  REQUIRE(QApplication::focusWidget() != nullptr);
  QTest::keyClick(QApplication::focusWidget(), Qt::Key_5);
  drag({5, 5, 30}, {30, 5, 30});
  CHECK(model().document.assigned(model().source_id()) != nullptr);
  model().make_current(model().source_id());
  choose("rendering", "By the window");
  finished_volume();
  press(QKeySequence("Ctrl+W"));
  click("Discard");
  // A backup or a picture that is under way holds the image until it ends.
  wait_until([&] { return host_memory().read().in_use < before + 500'000; });
}

TEST_CASE_METHOD(User, "a mask chosen for one image does not carry over to the next") {
  open(random_patches({40, 30, 1}, 9, 3, 1), "first.nii");
  press(Qt::Key_5);
  drag({5, 5, 0}, {30, 5, 0});
  choose("task", "Multi");
  click("Advanced");
  choose("mask", "My labels");
  open(random_patches({40, 30, 1}, 9, 3, 2), "second.nii");
  CHECK(find<QComboBox>("mask").currentIndex() == 0);
}

}  // namespace tessera::test
