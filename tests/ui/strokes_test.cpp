#include <QApplication>
#include <QLabel>

#include "core/labels/overlap.hpp"
#include "core/labels/runs.hpp"
#include "core/samples/phantom.hpp"
#include "tests/io/files.hpp"
#include "tests/ui/user.hpp"
#include "ui/views/volume_view.hpp"

namespace tessera::test {
namespace {

/// Two bright blocks in noise.
Image two_blocks() {
  Random random(1);
  return image_of(SampleType::int16, {60, 40, 20}, [&](Voxel at) {
    const bool inside = (at.x / 10 == 1 || at.x / 10 == 4) && at.y >= 15 && at.y < 25 && at.z >= 5 && at.z < 15;
    return (inside ? 200 : 0) + random.below(10);
  });
}

std::vector<Voxel> rectangle(int left, int top, int right, int bottom, int z = 10) {
  return {{left, top, z}, {right, top, z}, {right, bottom, z}, {left, bottom, z}, {left, top + 1, z}};
}

class Drawer : public User {
 public:
  std::int64_t voxels(Label label) {
    return model().document.assigned(model().source_id())->statistics().sums.of(label).voxels;
  }

  void accept() { press_in("Axial", Qt::Key_Return); }

  /// Draws both blocks as labels 1 and 2.
  void draw_blocks() {
    open(two_blocks());
    press(Qt::Key_D);
    draw({{12, 20, 10}, {17, 20, 10}});
    draw(rectangle(5, 10, 25, 30));
    press(Qt::Key_N);
    draw({{42, 20, 10}, {47, 20, 10}});
    draw(rectangle(35, 10, 55, 30));
    accept();
  }

  void clean(const QString& command, const QString& box = {}, const QString& value = {}) {
    trigger(command);
    if (!box.isEmpty()) type(box, value);
    if (QApplication::activeModalWidget()) click("OK");
    settle();
  }
};

/// The voxels of some labels in the slice through the crosshair, which is where a user sees them.
Runs seen_in_slice(const Image& truth, const std::set<Label>& labels, int axis, Voxel cursor) {
  Box slice{{}, truth.size()};
  slice.corner[axis] = cursor[axis];
  slice.size[axis] = 1;
  Runs runs = clipped(runs_of(truth), slice, truth.size());
  std::erase_if(runs, [&](const LabelRun& run) { return !labels.contains(run.label); });
  REQUIRE(!runs.empty());
  return runs;
}

/// Down the middle of the longest run in each of a few rows.
std::vector<Voxel> line_inside(const Runs& runs, Extent size) {
  std::map<std::int64_t, LabelRun> longest;
  for (const LabelRun& run : runs) {
    if (run.count > longest[run.first / size.x].count) longest[run.first / size.x] = run;
  }
  std::vector<Voxel> middles;
  for (const auto& [row, run] : longest) middles.push_back(size.voxel(run.first + run.count / 2));
  const auto spare = std::ssize(middles) / 6;
  return {middles.begin() + spare, middles.end() - spare};
}

/// Through a label in each row of a slice across x, but for its ends.
std::vector<Voxel> line_across(const Image& truth, Label label, int x) {
  std::map<int, std::vector<int>> rows;
  for (const LabelRun& run : seen_in_slice(truth, {label}, 0, {x, 0, 0})) {
    const Voxel at = truth.size().voxel(run.first);
    rows[at.z].push_back(at.y);
  }
  std::vector<Voxel> middles;
  for (const auto& [z, row] : rows) middles.push_back({x, row[row.size() * 2 / 3], z});
  return {middles.begin() + 2, middles.end() - 1};
}

/// Down the left side and up the right, three voxels away.
std::vector<Voxel> loop_outside(const Runs& runs, Extent size, int axis) {
  constexpr int gap = 3;
  const int down = 3 - axis;
  std::map<int, std::pair<int, int>> spans;
  for (const LabelRun& run : runs) {
    const Voxel at = size.voxel(run.first);
    for (int row = at[down] - gap; row <= at[down] + gap; ++row) {
      auto& [left, right] = spans.try_emplace(row, size.x, 0).first->second;
      left = std::min(left, at.x - gap);
      right = std::max(right, at.x + run.count - 1 + gap);
    }
  }
  std::vector<Voxel> loop;
  for (const auto& [row, span] : spans) {
    Voxel at = size.voxel(runs[0].first);
    at[down] = row;
    at.x = span.first;
    loop.push_back(at);
    at.x = span.second;
    loop.insert(loop.begin(), at);
  }
  loop.push_back(loop.front());
  return loop;
}

}  // namespace

TEST_CASE_METHOD(Drawer, "strokes say what is missing, preview, are accepted by one key, and are saved") {
  open(two_blocks());
  press(Qt::Key_D);
  draw({{12, 20, 10}, {17, 20, 10}});
  CHECK_THAT(words_in("warnings"), ContainsSubstring("draw a loop"));
  draw(rectangle(5, 10, 25, 30));
  CHECK_THAT(words_in("status"), ContainsSubstring("Preview: 1 object"));
  CHECK(colour_at({13, 17, 10}).saturation() > 20);
  CHECK(voxels(1) == 0);
  accept();
  CHECK_THAT(static_cast<double>(voxels(1)), WithinRel(1000, 0.1));
  CHECK(model().document.undo_name() == "Accept");

  save_work(folder / "work.tessera");
  const Layer strokes = open_saved_work(folder / "work.tessera").layers.back();
  REQUIRE(strokes.is<Strokes>());
  CHECK(label_agreement(strokes.image, model().document.strokes(model().source_id())->image) == 1);
  CHECK(voxels_in(runs_of(strokes.as<Strokes>()->accepted.at(0))) == voxels(1));
}

TEST_CASE_METHOD(Drawer, "each clean-up is one step, keeps to the selection and respects a lock") {
  draw_blocks();
  const std::int64_t first = voxels(1);
  const std::int64_t second = voxels(2);
  clean("Grow or shrink", "margin", "2");
  CHECK(voxels(1) > 2 * first);
  CHECK(voxels(2) > 2 * second);
  press(QKeySequence::Undo);
  CHECK(voxels(1) == first);

  press(Qt::Key_4);
  click_on({45, 18, 10});
  wait_until([&] { return window.findChild<QLabel*>("label details")->isVisible(); });
  CHECK_THAT(words_in("label details"), ContainsSubstring("median 20"));
  clean("Grow or shrink", "margin", "-1");
  CHECK(voxels(1) == first);
  CHECK(voxels(2) < second);
  click("Lock");
  press(Qt::Key_Delete);
  CHECK(voxels(2) > 0);
  clean("Grow or shrink", "margin", "-1");
  CHECK(voxels(1) < first);
  click_on({15, 18, 10});
  press(Qt::Key_Delete);
  CHECK(table_rows() == 1);
  CHECK(model().document.strokes(model().source_id())->statistics().sums.of(1).voxels == 0);

  press(Qt::Key_N);
  clean("Threshold", "low", "100");
  CHECK(voxels(1) + voxels(2) == 2000);
}

TEST_CASE_METHOD(Drawer, "the lasso and the brush keep to their limits, and slices are filled between") {
  open(two_blocks());
  press(Qt::Key_L);
  model().navigation.move_cursor({15, 20, 6});
  click("Range");
  draw(rectangle(5, 10, 25, 30, 6));
  CHECK(voxels(1) == 100);
  model().navigation.move_cursor({15, 20, 12});
  draw(rectangle(5, 10, 25, 30, 12));
  clean("Fill between slices");
  CHECK(voxels(1) == 700);
  draw(rectangle(5, 10, 25, 30, 12), Qt::ControlModifier);
  CHECK(voxels(1) == 600);

  press(Qt::Key_N);
  press(Qt::Key_5);
  choose("paint over", "Over Label 1");
  click("Sphere");
  type("brush size", "60");
  click_on({15, 20, 12});
  CHECK(voxels(2) == 600);
}

TEST_CASE_METHOD(Drawer, "scissors cut through all slices, in a slice view and in 3D") {
  draw_blocks();
  const std::int64_t second = voxels(2);
  press(Qt::Key_X);
  draw(rectangle(5, 10, 25, 30));
  CHECK(voxels(1) == 0);
  CHECK(voxels(2) == second);
  press(QKeySequence::Undo);

  // The outline goes around the pixels that show the second block's green.
  auto& volume = finished_volume();
  const QImage picture = volume.grab().toImage();
  QRect green;
  for (int i = 0; i < picture.width() * picture.height(); ++i) {
    const QPoint place(i % picture.width(), i / picture.width());
    const QColor colour = picture.pixelColor(place);
    if (colour.saturation() > 100 && std::abs(colour.hue() - 150) < 15) green |= QRect(place, place);
  }
  const std::int64_t first = voxels(1);
  draw_on(volume, QPolygon(green), Qt::ShiftModifier);
  CHECK(voxels(1) < first / 10);
  CHECK(voxels(2) > 0.98 * static_cast<double>(second));
}

TEST_CASE_METHOD(Drawer, "a box from two views limits a task, and labels are compared in the window") {
  draw_blocks();
  press(Qt::Key_7);
  draw({{5, 10, 10}, {30, 30, 10}});
  draw({{15, 10, 8}, {15, 30, 12}}, {}, "Sagittal");
  const Box box = box_of(model().source()->marks().area.value(), model().source()->image.size());
  CHECK(std::abs(box.size.z - 4) <= 1);
  choose("task", "Region growing");
  press(Qt::Key_3);
  click_on({15, 20, 10});
  click("Range");
  run_task();
  CHECK(model().labels()->statistics().sums.of(1).voxels == 100 * box.size.z);

  press(Qt::Key_7);
  click_on({55, 5, 10});
  choose("task", "Compare");
  run_task();
  CHECK_THAT(words_in("status"), ContainsSubstring("over 2 labels"));
  CHECK(table_rows("result table") == 2);
}

TEST_CASE_METHOD(Drawer, "the wheel over a region moves along its branch, and back") {
  open(image_of(SampleType::int16, {40, 30, 20}, [](Voxel at) { return std::array{0, 20, 300, 700}[at.x / 10]; }));
  choose("task", "Watershed");
  type("regions", "4");
  run_task();
  press(Qt::Key_4);
  turn_wheel({15, 10, 10}, 1);
  CHECK(table_rows() == 3);
  CHECK(label_at(*model().labels(), {5, 10, 10}) == label_at(*model().labels(), {15, 10, 10}));
  turn_wheel({15, 10, 10}, 1);
  turn_wheel({15, 10, 10}, -1);
  CHECK(model().navigation.cursor().z == 10);
  press(Qt::Key_M);
  CHECK(voxels(1) == 12'000);
}

TEST_CASE_METHOD(Drawer, "the liver and the spleen of the torso sample come from strokes on one slice", "[picture]") {
  click("Torso CT");
  settle();
  constexpr Label liver = 4;
  const Image truth = torso_phantom().truth;
  const auto voxel_at = [&](Vec3 point) { return nearest_voxel(truth.geometry().to_world.inverse()(point)); };
  const Voxel cursor = voxel_at({-62, -4, 26});
  model().navigation.move_cursor(cursor);
  press(Qt::Key_D);
  const auto outline = [&](const Runs& seen) {
    draw(line_inside(seen, truth.size()), {}, "Coronal");
    draw(loop_outside(seen, truth.size(), 1), {}, "Coronal");
  };
  outline(seen_in_slice(truth, {liver}, 1, cursor));
  press(Qt::Key_N);
  const Image spleen = image_on(truth, SampleType::uint8, [&](Voxel at) {
    const Vec3 point = truth.geometry().to_world(centre_of(at));
    return std::hypot((point.x - 84) / 22, (point.y - 18) / 36, (point.z - 36) / 26) < 1 ? 1 : 0;
  });
  outline(seen_in_slice(spleen, {1}, 1, cursor));
  finished_volume();
  screenshot("strokes");
  accept();
  CHECK(dice(model().labels()->image, 1, truth, liver) > 0.9);
  CHECK(dice(model().labels()->image, 2, spleen, 1) > 0.8);
}

TEST_CASE_METHOD(Drawer, "four organs of a real CT take twenty gestures", "[picture][real]") {
  open_directly(real_data("patients/strokes_ct_image.nii.gz"));
  model().change_display(model().source_id(), [](Display& display) { display.window = {-160, 240}; });
  const Image truth = as_labels(test::open(real_data("patients/strokes_ct_labels.nii.gz")));
  int gestures = 0;
  const auto counted = [&](const std::function<void()>& gesture) {
    gesture();
    ++gestures;
  };
  const auto in_both_views = [&](const std::set<Label>& labels, bool loop) {
    for (const auto& [axis, name] : {std::pair(2, "Axial"), std::pair(1, "Coronal")}) {
      const Runs seen = seen_in_slice(truth, labels, axis, model().navigation.cursor());
      counted([&] { draw(loop ? loop_outside(seen, truth.size(), axis) : line_inside(seen, truth.size()), {}, name); });
    }
  };
  counted([&] { click_on({model().navigation.cursor().x, 35, 10}, {}, "Sagittal"); });
  counted([&] { press(Qt::Key_D); });
  for (Label organ = 1; organ <= 4; ++organ) {
    if (organ > 1) counted([&] { press(Qt::Key_N); });
    in_both_views({organ}, false);
    // The liver's left lobe lies apart from the rest in these two views, and shows in the third.
    if (organ == 1) counted([&] { draw(line_across(truth, 1, model().navigation.cursor().x), {}, "Sagittal"); });
  }
  in_both_views({1, 3}, true);
  in_both_views({2, 4}, true);
  screenshot("four organs");
  counted([&] { accept(); });
  screenshot("accepted");
  CHECK(gestures <= 20);
  const Image& found = model().labels()->image;
  CAPTURE(dice(found, 1, truth, 1), dice(found, 2, truth, 2), dice(found, 3, truth, 3), dice(found, 4, truth, 4));
  CHECK(mean_dice(found, truth, 4) > 0.9);
}

}  // namespace tessera::test
