// A second run, frame or patient in one window loses nothing of the first.
#include "core/document/stroke_edits.hpp"
#include "io/formats/dicom/derived.hpp"
#include "io/formats/workspace/workspace.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/io/files.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

class Rerunner : public User {
 public:
  /// Those of the layers that belong to the image on show, in the order in which they came.
  std::vector<std::string> names() {
    std::vector<std::string> found;
    for (const Layer& layer : model().document.layers()) {
      if (layer.source == model().source_id()) found.push_back(layer.name);
    }
    return found;
  }

  void show_frame(int frame) {
    model().change_display(model().source_id(), [=](Display& display) { display.frame = frame; });
    settle();
  }

  void calculate(const QString& expression) {
    type("expression", expression);
    settle();
  }
};

using Names = std::vector<std::string>;

/// A bright block that lies 30 pixels further to the right in each frame.
Image moving_block() {
  Random random(1);
  const auto value = [&](Voxel at) {
    const bool inside = at.x >= 10 + 30 * at.z && at.x < 20 + 30 * at.z && at.y >= 15 && at.y < 25;
    return (inside ? 200 : 0) + random.below(10);
  };
  return image_of(SampleType::uint8, {60, 40, 2}, value).slices_as_frames();
}

}  // namespace

TEST_CASE_METHOD(Rerunner, "a calculation replaces only the same one, on the same inputs") {
  open(tissue_blocks({30, 24, 8}, 1));
  choose("task", "Calculate");
  for (const char* expression : {"a + 1", "a + 2", "a + 2"}) calculate(expression);
  CHECK(names() == Names{"a + 1", "a + 2"});
  choose("input", "a + 2");
  calculate("a + 2");
  CHECK(names() == Names{"a + 1", "a + 2", "a + 2 of a + 2"});
  const double scan = model().source()->image.value({5, 5, 5});
  CHECK_THAT(layer_called("a + 2 of a + 2").image.value({5, 5, 5}), WithinAbs(scan + 4, 1e-3));

  // The third was built on the second.
  choose("input", "scan");
  calculate("a + 2");
  CHECK(names().size() == 4);
  press(QKeySequence::Undo);
  CHECK(layer_called("a + 2 of a + 2").display.visible);
}

TEST_CASE_METHOD(Rerunner,
                 "a run with other settings replaces the last, unless that was on another frame or was renamed") {
  open(moving_block());
  choose("task", "Watershed");
  run_task();
  const std::string first = names().at(0);
  type("sigma", "3");
  run_task();
  CHECK(names() == Names{first});
  show_frame(1);
  run_task();
  CHECK(names() == Names{first, first + " (2)"});

  // Saved work remembers what each run read.
  io::write_workspace(model().workspace(), folder / "work.tessera");
  model().close(model().source_id());
  model().add(open_saved_work(folder / "work.tessera"));
  settle();
  choose("task", "Watershed");
  run_task();
  CHECK(names() == Names{first, first + " (2)"});

  model().document.set("Rename", layer_called(first + " (2)").id, &Labelling::styles, {{1, {"Ventricle"}}});
  run_task();
  CHECK(names().size() == 3);
}

TEST_CASE_METHOD(Rerunner, "strokes that are accepted in a second frame leave the first frame's labels and strokes") {
  open(moving_block());
  press(Qt::Key_D);
  for (const int frame : {0, 1}) {
    show_frame(frame);
    const int x = 30 * frame;
    draw({{x + 12, 20, 0}, {x + 17, 20, 0}});
    draw({{x + 5, 10, 0}, {x + 25, 10, 0}, {x + 25, 30, 0}, {x + 5, 30, 0}, {x + 5, 11, 0}});
    press_in("Axial", Qt::Key_Return);
  }
  screenshot("second frame");
  for (const int frame : {0, 1}) {
    CAPTURE(frame);
    show_frame(frame);
    const LabelSums& block = layer_called("My labels").statistics().sums.of(1);
    CHECK((block.voxels > 80 && block.voxels <= 100));
    CHECK(block.mean() > 190);
    CHECK(layer_called("My labels").image.value({15 + 30 * frame, 20, 0}) == 1);
    CHECK(layer_called("Strokes").image.value({15, 20, 0}) == 1 - frame);
  }
  // Nothing of the first frame has gone into the second's result.
  const Labels strokes = drawn_strokes(model().document, model().source_id()).value();
  const Outcome alone = run("strokes", moving_block().frame(1), {{"strokes", NamedData("strokes", strokes)}});
  CHECK(values_of(layer_called("My labels").image) == values_of(output(alone)));
}

TEST_CASE_METHOD(Rerunner, "another patient's segmentation is not laid over the image on show") {
  const Image scan = random_patches({16, 12, 5}, 200, 2, 1);
  write_series(folder / "a", scan, {{"PatientID", "17"}});
  write_series(folder / "b", scan, {{"PatientID", "18"}, {"SeriesInstanceUID", "1.2.3.5"}});
  const Image all = image_of(SampleType::uint8, scan.size(), [](Voxel) { return 1; });
  io::write_segmentation({all}, "liver", test::open(folder / "a"), folder / "a.dcm");
  open_directly(folder / "b");
  std::string said;
  model().said.listen(&window, [&](ui::Severity, const QString& words) { said = words.toStdString(); });
  trigger("Add labels");
  answer_with(folder / "a.dcm");
  CHECK(names().empty());
  CHECK_THAT(said, ContainsSubstring("another patient"));
}

}  // namespace tessera::test
