// What the window shows is what it does.
#include <QComboBox>
#include <QDoubleSpinBox>

#include "core/samples/landscape.hpp"
#include "io/formats/save.hpp"
#include "tests/support/patterns.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

class Sceptic : public User {
 public:
  /// Forest in the left half and water in the right.
  void add_map() {
    const Image halves = image_on(slabs(), SampleType::uint8, [](Voxel at) { return at.x < 20 ? 1 : 2; });
    io::save({"", Labels{halves, {{1, {"forest"}}, {2, {"water"}}}}}, {}, folder / "map.nii");
    trigger("Add labels");
    answer_with(folder / "map.nii");
  }

  std::string by_hand_at(Voxel at) {
    const Layer& layer = *model().document.assigned(model().source_id());
    return layer.style(static_cast<Label>(layer.image.value(at))).name;
  }

  std::string shown_in(const QString& box) const { return find<QComboBox>(box).currentText().toStdString(); }

  bool offers(const QString& button) const {
    return std::ranges::any_of(window.findChildren<QWidget*>(button), &QWidget::isVisible);
  }
};

}  // namespace

TEST_CASE_METHOD(Sceptic, "the brush paints the label that it names, on labels from a file") {
  open(slabs());
  add_map();
  press(Qt::Key_5);
  CHECK(shown_in("current label") == "forest");
  const std::string chosen = GENERATE("forest", "water", "New label");
  choose("current label", QString::fromStdString(chosen));
  settle();
  CHECK(shown_in("current label") == chosen);
  drag({15, 15, 10}, {25, 15, 10});
  const std::string painted = chosen == "New label" ? "Label 3" : chosen;
  CHECK(by_hand_at({15, 15, 10}) == painted);
  CHECK(by_hand_at({25, 15, 10}) == painted);
  CHECK(shown_in("current label") == painted);
  CHECK(by_hand_at({35, 2, 2}) == "water");
}

TEST_CASE_METHOD(Sceptic, "a region that lies under a copied map is assigned whole") {
  open(slabs());
  choose("task", "Watershed");
  run_task();
  const LayerId regions = model().current()->id;
  add_map();
  // The brush copies the map to the labels by hand.
  press(Qt::Key_5);
  click_on({5, 15, 10});
  model().make_current(regions);
  press(Qt::Key_4);
  std::string said;
  model().said.listen(&window, [&](ui::Severity, const QString& words) { said = words.toStdString(); });
  for (const char* expected : {"Merged into forest", "Nothing was changed"}) {
    model().make_current(regions);
    click_on({35, 15, 10});
    press(Qt::Key_A);
    CHECK_THAT(said, ContainsSubstring(expected));
    CHECK(by_hand_at({35, 5, 5}) == "forest");
    CHECK(by_hand_at({25, 5, 5}) == "water");
    CHECK(model().current()->id == regions);
  }
}

TEST_CASE_METHOD(Sceptic, "a threshold works on the layer that is chosen") {
  open(slabs());
  choose("task", "Calculate");
  type("expression", "1000 - a");
  settle();
  trigger("Threshold");
  CHECK(find<QDoubleSpinBox>("high").value() == 1000);
  type("low", "950");
  settle();
  if (offers("OK")) click("OK");
  settle();
  const Image& labels = model().document.assigned(model().source_id())->image;
  CHECK(largest_difference(labels, image_on(slabs(), SampleType::uint8, [](Voxel at) { return at.x < 10; })) == 0);
}

TEST_CASE_METHOD(Sceptic, "a run's figures come and go with its layers") {
  open(head_phantom(4).image, "head.nii");
  const LayerId head = model().source_id();
  run_task();
  const std::string summary = words_in("status");
  REQUIRE_THAT(summary, ContainsSubstring("grey matter"));
  const auto check_shown = [&](bool shown) {
    settle();
    CHECK(offers("Export the table...") == shown);
    CHECK((offers("status") ? words_in("status") : "") == (shown ? summary : ""));
  };
  press(QKeySequence::Undo);
  check_shown(false);
  press(QKeySequence("Ctrl+Shift+Z"));
  check_shown(true);
  open(slabs());
  check_shown(false);
  model().make_current(head);
  check_shown(true);

  // A run that replaces another gives way to it again.
  click("Advanced");
  choose("contrast", "t2");
  run_task();
  CHECK(words_in("status") != summary);
  press(QKeySequence::Undo);
  check_shown(true);
  click("Export the table...");
  answer_with(folder / "volumes.csv");
  CHECK_THAT(read_text(folder / "volumes.csv"), ContainsSubstring("Grey matter"));
}

TEST_CASE_METHOD(Sceptic, "two dates are filled in as they were opened, whichever is on show") {
  constexpr Extent scene{240, 200, 1};
  io::save({"", landscape_phantom(scene).image}, {}, folder / "1986.tif");
  io::save({"", later_landscape(scene).image}, {}, folder / "2001.tif");
  for (const char* name : {"1986.tif", "2001.tif"}) open_directly(folder / name);
  choose("task", "Change");
  for (int turn = 0; turn < 2; ++turn) {
    CHECK(shown_in("before") == "1986");
    CHECK(shown_in("after") == "2001");
    run_task();
    CHECK(model().current()->name == "Change");
    CHECK(model().source()->name == "1986");
    CHECK_THAT(words_in("status"), ContainsSubstring("changed"));
  }
}

TEST_CASE_METHOD(Sceptic, "the second patient's scans are registered to each other") {
  for (const char* name : {"a1.nii", "a2.nii", "b1.nii", "b2.nii"}) {
    open(tissue_blocks({24, 20, 8}, 1), name);
    choose("task", "Align two");
  }
  CHECK(shown_in("fixed") == "b2");
  CHECK(shown_in("moving") == "b1");
}

TEST_CASE_METHOD(Sceptic, "a parameter that is not ticked shows no value but the one that the task chose") {
  open(slabs());
  choose("task", "Region growing");
  const auto shown = [&](const char* box) { return find<QDoubleSpinBox>(box).cleanText(); };
  CHECK(shown("low").isEmpty());
  type("low", "50");
  CHECK(shown("high") == "300");
  type("tolerance", "20");
  CHECK(shown("low").isEmpty());
  CHECK(shown("tolerance") == "20");
}

}  // namespace tessera::test
