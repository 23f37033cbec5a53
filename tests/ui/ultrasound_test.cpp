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
  screenshot("echoes");
  CHECK(view("Beside").layers().at(0)->image.metadata().frame_speeds == std::vector{1480.0});
  CHECK(words_in("frame count") == "1540 m/s");
  const QImage before = view().grab().toImage();
  QTest::keyClick(&find("frame"), Qt::Key_Home);
  settle();
  CHECK(words_in("frame count") == "1400 m/s");
  CHECK(view().grab().toImage() != before);
  click("Play");
  wait_until([&] { return words_in("frame count") != "1400 m/s"; });
  click("Export the curve...");
  answer_with(folder / "curve.csv");
  CHECK_THAT(read_text(folder / "curve.csv"), ContainsSubstring("energy,contrast,mean"));
}

}  // namespace tessera::test
