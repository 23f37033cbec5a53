#include <QElapsedTimer>
#include <iostream>

#include "core/samples/phantom.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "a mark at the patient's left, back and top is drawn there in every storage order") {
  std::array order{0, 1, 2};
  do {
    for (int flips = 0; flips < 8; ++flips) {
      Geometry geometry = Geometry::patient({1, 1, 1});
      for (int axis = 0; axis < 3; ++axis)
        geometry.to_world.axes[axis] = Affine().axes[order[axis]] * (flips >> axis & 1 ? -1 : 1);
      geometry.to_world.origin = geometry.to_world({-4, -4, -4});
      const auto marked = [&](Voxel at) {
        return std::min({geometry.to_world(centre_of(at)).x, geometry.to_world(centre_of(at)).y,
                         geometry.to_world(centre_of(at)).z}) >= 0;
      };
      model().make_current(model().document.add({.name = "mark",
                                                 .image = image_of(SampleType::uint8, {9, 9, 9}, marked, geometry),
                                                 .display = {.window = {0, 1}}}));
      settle();
      // Left is on the right of the screen, the back at the bottom or on the right, and the head at the top.
      for (const auto& [name, down] : {std::pair("Axial", 1), {"Coronal", -1}, {"Sagittal", -1}}) {
        const QImage picture = view(name).grab().toImage();
        for (const QPoint corner : {QPoint(1, 1), QPoint(1, -1), QPoint(-1, 1), QPoint(-1, -1)}) {
          CHECK((picture.pixelColor(picture.rect().center() + corner * (picture.width() / 5)).red() > 200) ==
                (corner == QPoint(1, down)));
        }
      }
    }
  } while (std::ranges::next_permutation(order).found);
}

TEST_CASE_METHOD(User, "a CT is drawn as a volume, cut at the crosshair, and as a slab") {
  open(torso_phantom(4).image);
  const QWidget& volume = find("3D");
  const auto lit = [&] {
    const QImage picture = finished_volume().grab().toImage();
    int count = 0;
    for (int i = 60 * picture.width(); i < picture.width() * picture.height(); ++i)
      count += picture.pixelColor(i % picture.width(), i / picture.width()).red() > 110 ? 1 : 0;
    return count;
  };
  choose("rendering", "CT bone");
  const int whole = lit();

  choose("cut", "Cut the top");
  CHECK(whole > 2000);
  CHECK(lit() < 0.8 * whole);
  const QImage thin = view().grab().toImage();
  type("slab", "60");
  CHECK(view().grab().toImage() != thin);
  press(QKeySequence("Ctrl+2"));
  CHECK((view("Coronal").isVisible() && !volume.isVisible()));
}

TEST_CASE_METHOD(User, "the torso sample opens as slices and a volume", "[picture]") {
  click("Torso CT");
  settle();
  choose("rendering", "CT bone");
  screenshot("volume");
  CHECK(find("cut").isEnabled());
}

TEST_CASE_METHOD(User, "the About box names the GPU, OpenGL and the formats") {
  trigger("About");
  screenshot("about");
  CHECK_THAT(words_in("findings"),
             ContainsSubstring("GPU") && ContainsSubstring(", version ") && ContainsSubstring("GDAL"));
  click("Close");
}

TEST_CASE_METHOD(User, "print how quickly the window redraws and how long it stalls", "[.][benchmark]") {
  const Phantom torso = torso_phantom(2.5);
  Random random(1);
  const Extent coarse = torso.image.size();
  open(image_of(
      SampleType::int16, {512, 512, 289},
      [&](Voxel at) {
        return torso.image.value({at.x * coarse.x / 512, at.y * coarse.y / 512, at.z * coarse.z / 289}) +
               random.below(20);
      },
      Geometry::patient({0.7, 0.7, 1.25})));
  choose("task", "Watershed");
  QElapsedTimer gap;
  qint64 longest = 0;
  QTimer ticks;
  QObject::connect(&ticks, &QTimer::timeout, [&] { longest = std::max(longest, gap.restart()); });
  ticks.start(1);
  gap.start();
  run_task();
  ticks.stop();
  const auto median_ms = [&](const std::function<void(int)>& change) {
    std::vector<double> times;
    for (int i = 0; i < 41; ++i) {
      const Stopwatch watch;
      change(i);
      QApplication::processEvents();
      times.push_back(watch.milliseconds());
    }
    std::ranges::sort(times);
    return times[20];
  };
  std::cout << "longest stall " << longest << " ms; slice step "
            << median_ms([&](int) { QTest::keyClick(&view(), Qt::Key_Up); }) << " ms; window drag "
            << median_ms([&](int i) {
                 model().change_display(model().source_id(), [&](Display& display) { display.window.high = 300 + i; });
               })
            << " ms\n";
  CHECK(table_rows() > 0);
}

}  // namespace tessera::test
