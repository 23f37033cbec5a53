#include <QApplication>

#include "core/base/text.hpp"
#include "core/labels/overlap.hpp"
#include "core/samples/series.hpp"
#include "io/networks/hub.hpp"
#include "tests/support/file_server.hpp"
#include "tests/support/onnx_file.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

/// The window fetches nothing unasked.
io::Path ready(const network::Pretrained& weights) {
  Context context;
  return io::fetch_weights(weights, context);
}

class Prompter : public User {
 public:
  std::int64_t voxels(Label label) { return model().assigned()->statistics().sums.of(label).voxels; }
  void accept(Qt::KeyboardModifiers modifiers = {}) {
    QTest::keyClick(&view(), Qt::Key_Return, modifiers);
    settle();
  }

  void move_to(Voxel voxel) {
    QMouseEvent move(QEvent::MouseMove, place_of(voxel), view().mapToGlobal(place_of(voxel)), {}, {}, {});
    QCoreApplication::sendEvent(&view(), &move);
  }

  void point_at(Voxel voxel) {
    move_to(voxel);
    settle();
  }

  /// Grey pictures turn blue-green under an outline.
  bool is_outlined(Voxel voxel) { return colour_at(voxel).blue() > colour_at(voxel).red() + 15; }

  io::Path weights = ready(network::sam_weights);
};

/// Three bright squares of 400 pixels, about x = 30, 70 and 110 and y = 30.
Image bright_squares() {
  return image_of(SampleType::uint8, {140, 60, 1},
                  [](Voxel at) { return at.y / 20 == 1 && at.x / 20 % 2 == 1 ? 200 : 40; });
}

}  // namespace

TEST_CASE_METHOD(Prompter, "the outline follows the pointer, clicks change it, and Return accepts it") {
  open(bright_squares());
  press(Qt::Key_P);
  point_at({30, 30, 0});
  CHECK((is_outlined({24, 24, 0}) && !is_outlined({64, 24, 0})));
  point_at({70, 30, 0});
  CHECK((!is_outlined({24, 24, 0}) && is_outlined({64, 24, 0})));
  CHECK(model().assigned() == nullptr);

  click_on({70, 30, 0});
  click_on({110, 30, 0});
  point_at({30, 30, 0});
  CHECK((!is_outlined({24, 24, 0}) && is_outlined({64, 24, 0}) && is_outlined({104, 24, 0})));
  press_in("Axial", Qt::Key_Backspace);
  click_on({110, 30, 0}, Qt::ShiftModifier);
  accept();
  CHECK(std::abs(voxels(1) - 400) < 30);

  // The panel runs the same prompts as a task, with its timing.
  drag({18, 18, 0}, {42, 42, 0});
  run_task();
  CHECK(std::abs(count_of(layer_called("From clicks").image, 1) - 400) < 30);
  accept();
  CHECK(std::abs(voxels(2) - 400) < 30);
  press(QKeySequence::Undo);
  CHECK(model().assigned()->styles().size() == 1);

  // Marks stay behind with their image.
  click_on({110, 30, 0});
  open(bright_squares(), "second.nii");
  accept();
  CHECK(model().assigned() == nullptr);
}

TEST_CASE_METHOD(Prompter, "objects that are accepted before their outlines have come stay apart") {
  open(bright_squares());
  press(Qt::Key_P);
  for (const int x : {30, 70, 110}) {
    QTest::mouseClick(&view(), Qt::LeftButton, {}, place_of({x, 30, 0}));
    QTest::keyClick(&view(), Qt::Key_Return);
  }
  settle();
  for (const Label label : {1, 2, 3}) CHECK(std::abs(voxels(label) - 400) < 30);
  // An undo takes back a click before it takes back an object.
  click_on({5, 5, 0});
  press(QKeySequence::Undo);
  accept();
  CHECK(model().assigned()->styles().size() == 3);
}

TEST_CASE_METHOD(Prompter,
                 "a followed object goes on from its accepted slice, reaches its own image, and stays as it is") {
  Random random(2);
  const auto is_inside = [](Voxel at) {
    return at.y >= 10 && at.y < 30 && at.z >= 1 && at.z <= 2 && at.x / 20 % 2 == 1;
  };
  const Image scan =
      image_of(SampleType::int16, {100, 40, 4}, [&](Voxel at) { return (is_inside(at) ? 200 : 0) + random.below(90); });
  open(scan, "other.nii");
  const LayerId other = model().source_id();
  open(scan);
  const LayerId own = model().source_id();
  press(Qt::Key_P);
  drag({19, 9, 2}, {40, 30, 2});
  accept();
  drag({19, 9, 2}, {40, 30, 2});
  QTest::keyClick(&view(), Qt::Key_Return, Qt::ShiftModifier);
  model().make_current(other);
  settle();
  CHECK(model().assigned() == nullptr);
  model().make_current(own);
  settle();
  const std::int64_t first = voxels(1);
  CHECK(std::abs(first - 800) < 60);

  press(Qt::Key_D);
  press(Qt::Key_N);
  draw({{65, 20, 2}, {75, 20, 2}});
  draw({{55, 5, 2}, {85, 5, 2}, {85, 35, 2}, {55, 35, 2}, {55, 6, 2}});
  accept();
  CHECK(voxels(2) > 300);
  CHECK(voxels(1) == first);
}

TEST_CASE_METHOD(Prompter, "a box becomes a whole object with strokes, which further strokes correct") {
  Random random(1);
  const auto block_of = [](Voxel at) {
    return at.y < 10 || at.y >= 30 || at.z < 1 || at.z > 4 || at.x < 10 ? 0 : at.x < 30 ? 1 : at.x < 44 ? 2 : 0;
  };
  open(image_of(SampleType::int16, {60, 40, 6},
                [&](Voxel at) { return std::array{0, 300, 140}.at(block_of(at)) + random.below(10); }));
  press(Qt::Key_P);
  drag({9, 9, 3}, {30, 30, 3});
  accept(Qt::ShiftModifier);
  CHECK(std::abs(voxels(1) - 1600) < 80);
  REQUIRE(model().document.strokes(model().source_id()));

  // The dimmer block belongs to it too, and lies beyond the shell of background.
  press(Qt::Key_D);
  draw({{26, 14, 3}, {41, 14, 3}, {41, 26, 3}, {33, 20, 3}});
  // The shell above and below the thin block leaves a seam, which a second line closes.
  draw({{31, 12, 3}, {31, 27, 3}});
  accept();
  for (int x = 28; x < 40; ++x) CHECK(model().assigned()->image.value({x, 16, 2}) == 1);
  CHECK(voxels(1) < 1600 + 1.3 * 1120);
  save_and_reopen();
  CHECK(model().document.strokes(model().source_id()));
}

TEST_CASE_METHOD(Prompter, "one line with Shift takes away all of a part that does not belong") {
  Random random(1);
  const auto block_of = [](Voxel at) {
    return at.y < 10 || at.y >= 30 || at.z < 1 || at.z > 3 || at.x < 8 ? 0 : at.x < 38 ? 1 : at.x < 54 ? 2 : 0;
  };
  open(image_of(SampleType::int16, {62, 40, 5},
                [&](Voxel at) { return std::array{0, 300, 270}.at(block_of(at)) + random.below(30); }));
  press(Qt::Key_P);
  drag({7, 9, 2}, {54, 30, 2});
  accept(Qt::ShiftModifier);
  REQUIRE(voxels(1) > 2500);
  press(Qt::Key_D);
  draw({{46, 16, 2}, {46, 24, 2}}, Qt::ShiftModifier);
  accept();
  CHECK(std::abs(voxels(1) - 1800) < 200);
}

TEST_CASE_METHOD(Prompter, "an object is followed through a cine, and one undo takes it back") {
  const Phantom heart = heart_phantom(3, {1.5, 1.5, 120});
  open(heart.image);
  press(Qt::Key_P);
  const Box box = box_around(runs_by_label(heart.truth.frame(0)).at(1), heart.image.size());
  drag(box.corner, box.outer({box.size.x - 1, box.size.y - 1, 0}));
  click("Through the frames");
  settle();
  for (const int frame : {2, 1, 0}) {
    model().show_frame(frame);
    CHECK(dice(model().assigned()->image, 1, heart.truth.frame(frame), 1) > 0.85);
  }
  press(QKeySequence::Undo);
  CHECK(model().assigned() == nullptr);
}

// Only for the benchmark.
TEST_CASE_METHOD(Prompter, "roofs follow the pointer", "[.benchmark]") {
  open_directly(real_data("geo/scenes/kampala_rgb_15cm.tif"));
  press(Qt::Key_P);
  point_at({700, 300, 0});
  std::vector<double> times;
  for (int x = 640; x < 760; x += 4) {
    const Stopwatch watch;
    move_to({x, 300, 0});
    while (window.busy()) QCoreApplication::processEvents();
    view().repaint();
    times.push_back(watch.milliseconds());
  }
  std::ranges::sort(times);
  WARN(text("from the pointer to its outline on the screen: {:.1f} ms, and at most {:.1f}; the task said {}",
            times[times.size() / 2], times.back(), words_in("prompt state")));
  CHECK(model().assigned() == nullptr);
}

TEST_CASE_METHOD(Prompter, "the window asks before it fetches a model") {
  const FileServer hub(read_text(weights));
  const Variable cache("HF_HUB_CACHE", folder / "hub");
  const Variable address("HF_ENDPOINT", hub.address());
  const Variable online("HF_HUB_OFFLINE", "0");
  open(bright_squares());
  press(Qt::Key_P);
  click("Not now");
  point_at({30, 30, 0});
  click_on({30, 30, 0});
  wait_until([this] { return find<QAbstractButton>("Fetch").isEnabled(); });
  CHECK_THAT(words_in("models wanted"), ContainsSubstring("facebook/sam2.1-hiera-tiny (156 MB, Apache-2.0)"));
  screenshot("models");
  CHECK(hub.requests().empty());
  click("Fetch");
  wait_until([] { return !QApplication::activeModalWidget(); });
  click_on({30, 30, 0});
  accept();
  CHECK(std::abs(voxels(1) - 400) < 30);
}

TEST_CASE_METHOD(User, "deep features are suggested only for fine pixels") {
  open_directly(real_data("geo/labelled/raleigh/scene.tif"));
  choose("task", "Classify objects");
  CHECK_THROWS(find("advice on features"));
  open_directly(real_data("geo/scenes/atlanta_pan_50cm.tif"));
  choose("task", "Classify objects");
  CHECK_THAT(words_in("advice on features"), ContainsSubstring("deep features"));
}

TEST_CASE_METHOD(User, "a user's network runs from the panel, with its side file") {
  open(bright_squares());
  TinyNetwork::of_levels({1, 1, 32, 32}, {0, 1}).write(folder / "net.onnx");
  write_text(folder / "net.json", R"({"range": [0, 255], "classes": ["background", "Square"]})");
  choose("task", "Your own network");
  click("open model");
  answer_with(folder / "net.onnx");
  run_task();
  CHECK(count_of(layer_called("Predicted").image, 1) == 1200);
  CHECK(layer_called("Predicted").style(1).name == "Square");
}

}  // namespace tessera::test
