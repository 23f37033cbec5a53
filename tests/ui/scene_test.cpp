#include <QSlider>

#include "core/samples/phantom.hpp"
#include "tests/io/polygon_files.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "open a scene, segment a part, choose a scale, merge, and read the GeoPackage back") {
  open_map(landscape_phantom({300, 200, 1}).image, "scene.tif");
  const QColor natural = colour_at({20, 20, 0});
  choose("red band", "near");
  CHECK(colour_at({20, 20, 0}) != natural);

  choose("task", "Multiresolution");
  click("Draw");
  drag({40, 30, 0}, {240, 180, 0});
  const Rectangle area = model().source()->marks().area.value();
  CHECK_THAT(area.x.high - area.x.low, WithinAbs(200, 1));
  run_task();
  const int finest = table_rows();
  press_in("regions slider", Qt::Key_Right);
  const int coarser = table_rows();
  CHECK(coarser < finest);

  press(Qt::Key_1);
  click_on({100, 100, 0});
  CHECK_THAT(words_in("attributes"), ContainsSubstring("area_m2"));
  press(Qt::Key_4);
  drag({50, 100, 0}, {230, 100, 0});
  const auto merged = std::ssize(model().highlight().selected);
  const LayerId segments = model().current()->id;
  press(Qt::Key_M);
  model().make_current(segments);
  export_to(folder / "objects.gpkg");
  const auto features = features_of(folder / "objects.gpkg");
  CHECK(merged > 1);
  CHECK(std::ssize(features) == coarser - merged + 1);
  CHECK_THAT(valid_area(features), WithinRel((area.x.high - area.x.low) * (area.y.high - area.y.low), 1e-9));
}

TEST_CASE_METHOD(User, "an undeclared collar is taken out, and comes back with undo") {
  open_map(image_of(SampleType::uint8, {40, 30, 1}, [](Voxel at) { return at.x < 10 ? 0 : at.x; }, {}), "collar.tif");
  trigger("Set the no-data");
  confirm();
  click_on({3, 3, 0});
  CHECK_THAT(words_in("readout"), ContainsSubstring("no data"));
  press(QKeySequence::Undo);
  CHECK_THAT(words_in("readout"), ContainsSubstring("Value 0"));
}

TEST_CASE_METHOD(User, "the landscape sample is segmented at seven scales", "[picture]") {
  click("Landscape");
  settle();
  run_task();
  for (int step = 0; step < 3; ++step) QTest::keyClick(&find("regions slider"), Qt::Key_Right);
  click_on({900, 500, 0});
  screenshot("landscape");
  CHECK(find<QSlider>("regions slider").maximum() == 6);
}

}  // namespace tessera::test
