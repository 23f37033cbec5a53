#include <QLabel>
#include <QLineEdit>
#include <QSettings>
#include <QTabBar>

#include "tests/io/channel_files.hpp"
#include "tests/support/scanners.hpp"
#include "tests/ui/user.hpp"
#include "ui/pdf_report.hpp"

namespace tessera::test {

TEST_CASE_METHOD(User, "draw a region on a recording, see its best speed beside 1540, and export the curve",
                 "[picture]") {
  trigger("Ultrasound");
  settle();
  click("Draw");
  drag({70, 60, 0}, {200, 200, 0});
  CHECK_THAT(words_in("status"), ContainsSubstring("Preview: 148"));
  run_task();
  CHECK_THAT(view("Beside").layers().at(0)->image.metadata().frame_speeds.at(0), WithinAbs(1480, 3));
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
  CHECK(
      (picture.frames() == 3 && picture.value({0, 0, 0}) == -120 && picture.value({size.x / 2, size.y / 2, 0}) > -60));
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

TEST_CASE_METHOD(User, "describe a bare array once, and find its probe offered for the next") {
  const auto is_ready = [&] { return find<QAbstractButton>("OK").isEnabled(); };
  open_directly(TESSERA_FIXTURES "/bare.npz");
  wait_until([&] { return find<QLineEdit>("pitch").placeholderText() == "needed"; });
  CHECK_FALSE(is_ready());
  QTest::keyClicks(find<QComboBox>("probe").lineEdit(), "Bench probe");
  for (const auto& [name, value] :
       std::map<QString, QString>{{"pitch", "0.3"}, {"sampling-rate", "20"}, {"angles", "-10, 3, 7"}})
    QTest::keyClicks(&find(name), value);
  choose("time-zero", "The earliest element fires");
  wait_until(is_ready);
  CHECK_FALSE(find<QLabel>("probe picture").pixmap().isNull());
  confirm();
  CHECK(length(brightest_place(view().layers().at(0)->image) - Vec3{2, 12, 0}) < 0.15);

  std::filesystem::copy(TESSERA_FIXTURES "/bare.npz", folder / "next.npz");
  open_directly(folder / "next.npz");
  wait_until(is_ready);
  CHECK(find<QComboBox>("probe").currentText() == "Bench probe");
  confirm();
  CHECK(view().layers().at(0)->marks().recording.value().waves.size() == 3);

  // Other values leave the probe as it was, and a file that states its own is not offered them.
  const QVariant kept = QSettings().value("probes");
  std::filesystem::copy(TESSERA_FIXTURES "/bare.npz", folder / "third.npz");
  open_directly(folder / "third.npz");
  QTest::keyClicks(&find("pitch"), "1");
  wait_until(is_ready);
  confirm();
  CHECK(QSettings().value("probes") == kept);
  trigger("Open channel data");
  answer_with(TESSERA_FIXTURES "/must-iq-7.3.mat");
  wait_until(is_ready);
  CHECK(find<QLineEdit>("sampling-rate").placeholderText() == "10, in the file");
  CHECK(find<QLineEdit>("sampling-rate").text().isEmpty());
}

TEST_CASE_METHOD(User, "measure a phantom before and after its speed is corrected, and report it", "[picture]") {
  std::vector<Scatterer> scatterers = speckle(20'000, 1);
  std::erase_if(scatterers, [](const Scatterer& one) { return std::hypot(one.x + 0.006, one.z - 0.02) < 0.004; });
  scatterers.push_back({0.005, 0.03, 40});
  write_uff(simulate_echoes(scatterers, 1470), folder / "phantom.uff");
  open_file(folder / "phantom.uff");
  const Geometry geometry = view().layers().at(0)->image.geometry();
  const auto at = [&](double x, double z) { return nearest_voxel(geometry.to_world.inverse()({x, z, 0})); };
  run_task();
  press(Qt::Key_O);
  click_on(at(5.3, 31.2));
  press(Qt::Key_0);
  drag(at(-6, 21), at(-3.5, 23.5));
  drag(at(5, 21), at(7.5, 23.5));
  press(Qt::Key_8);
  drag(at(1, 31.4), at(12, 31.4));
  show_tab("Profile");
  CHECK(find("line profile").isVisible());
  show_tab("Quality");
  const auto measured = [&](int row, int column) {
    return find<QTableView>("quality").model()->index(row, column).data().toDouble();
  };
  REQUIRE(table_rows("quality") == 5);
  CHECK_THAT(measured(0, 2), WithinAbs(0.47, 0.08));
  CHECK(measured(0, 1) > 1.3 * measured(0, 2));
  CHECK((measured(2, 2) < -9 && measured(4, 2) > 0.6));
  screenshot("quality");
  const double width = measured(0, 2);
  CHECK_THAT(ui::report_page(model()).toStdString(),
             ContainsSubstring("Speed of sound (m/s)") && ContainsSubstring("Pulse lag") &&
                 ContainsSubstring(QString::number(width, 'f', 2).toStdString()) && ContainsSubstring("gCNR"));
  export_to(folder / "phantom.pdf", "Report");
  CHECK(read_text(folder / "phantom.pdf").starts_with("%PDF"));
  save_and_reopen();
  show_tab("Quality");
  CHECK(measured(0, 2) == width);
}

}  // namespace tessera::test
