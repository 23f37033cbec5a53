#include <QTabBar>
#include "tests/io/channel_files.hpp"
#include "tests/support/scanners.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "draw a region on a recording, see its best speed beside 1540, and export the curve",
                 "[picture]") {
  trigger("Ultrasound");
  settle();
  click("Draw");
  drag({70, 60, 0}, {200, 200, 0});
  CHECK_THAT(words_in("status"), ContainsSubstring("Preview: 148"));
  run_task();
  CHECK(view("Beside").layers().at(0)->image.metadata().frame_speeds == std::vector{1480.0});
  CHECK(words_in("frame count") == "1540 m/s");
  const QImage before = view().grab().toImage();
  press_in("frame", Qt::Key_Home);
  CHECK(words_in("frame count") == "1400 m/s");
  CHECK(view().grab().toImage() != before);
  click("Play");
  wait_until([&] { return words_in("frame count") != "1400 m/s"; });
  click("Export the curve...");
  answer_with(folder / "curve.csv");
  CHECK_THAT(read_text(folder / "curve.csv"), ContainsSubstring("energy,contrast,mean"));
}

TEST_CASE_METHOD(User, "play a sector scan, draw on it, and see its speed by depth and over time", "[picture]") {
  Examination sector = examinations().at("phased, diverging");
  sector.scanner.ranges = {0.008, 0.07};
  sector.area = {{-0.05, 0.05}, sector.scanner.ranges};
  sector.scatterers = 8000;
  std::vector<Recording> frames;
  for (const double speed : {1480, 1500, 1560}) frames.push_back(sector.record({speed}, 1));
  write_uff(as_cine(frames), folder / "sector.uff");
  open_file(folder / "sector.uff");
  const Image picture = view().layers().at(0)->image;
  const Extent size = picture.size();
  CHECK((picture.frames() == 3 && picture.value({0, 0, 0}) == 0 && picture.value({size.x / 2, size.y / 2, 0}) > 0));
  press_in("frame", Qt::Key_End);
  click("Draw");
  drag({size.x / 3, size.y / 3, 0}, {size.x * 2 / 3, size.y * 4 / 5, 0});
  run_task();
  CHECK_THAT(words_in("status"), Catch::Matchers::Matches(R"(15(5[6-9]|6[0-4]) m/s.*in frame 3 of 3[\s\S]*)"));

  auto& tabs = dynamic_cast<QTabBar&>(find("curves"));
  REQUIRE(tabs.count() == 3);
  QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(2).center());
  settle();
  screenshot("sector");
  click("Export the curve...");
  answer_with(folder / "time.csv");
  CHECK_THAT(read_text(folder / "time.csv"), ContainsSubstring("frame,speed (m/s)"));
}

}  // namespace tessera::test
