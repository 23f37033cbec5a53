#include <QApplication>
#include <QClipboard>
#include <QComboBox>
#include <QImageReader>
#include <QListWidget>
#include <QRegularExpression>

#include "core/document/readings.hpp"
#include "core/samples/phantom.hpp"
#include "tests/io/dicom_series.hpp"
#include "tests/ui/user.hpp"

namespace tessera::test {
namespace {

Reading last_reading(User& user) { return readings_of(user.model().shown()).back(); }

Image rising_cine() {
  return image_of(SampleType::int16, {40, 30, 5}, [](Voxel at) { return at.x + 50 * at.z; }).slices_as_frames();
}

}  // namespace

TEST_CASE_METHOD(User, "PET opens in SUV and is fused on its CT, where an ellipse reads the layer that is chosen") {
  const auto hot = [](Voxel at) { return length(centre_of(at) - Vec3{10, 10, 6}) < 4 ? 12'500 : 250; };
  write_series(folder / "pet", image_of(SampleType::uint16, {20, 20, 12}, hot, Geometry::patient({4, 4, 4})),
               pet_tags());
  open_directly(folder / "pet");
  CHECK(find<QComboBox>("task").currentText().contains("growing"));
  open(image_of(SampleType::int16, {80, 80, 48}, [](Voxel at) { return at.x < 9 ? -1000 : 40; }));
  CHECK(find<QComboBox>("task").currentText().contains("strokes"));
  const int unfused = colour_at({20, 15, 24}).value();
  trigger("Overlay another layer");
  confirm();
  CHECK(colour_at({20, 15, 24}).value() >= unfused);
  CHECK(colour_at({43, 43, 24}).saturation() > 50);

  press(Qt::Key_0);
  drag({40, 40, 24}, {46, 46, 24});
  CHECK_THAT(reading_text(last_reading(*this)), ContainsSubstring("mean 5.00 SUV") &&
                                                    ContainsSubstring("max 5.00 SUV") &&
                                                    ContainsSubstring("peak 5.00 SUV"));
  model().make_current(model().source_id());
  drag({60, 60, 24}, {66, 66, 24});
  CHECK_THAT(reading_text(last_reading(*this)), ContainsSubstring("mean 40.0"));
}

TEST_CASE_METHOD(User, "PET whose tags do not give SUV opens as it is stored, and says which is missing") {
  DicomTags tags = pet_tags();
  tags.erase("PatientWeight");
  write_series(folder / "pet", spiral(9), tags);
  open_directly(folder / "pet");
  CHECK_THAT(words_in("banner text"), ContainsSubstring("Weight (0010,1030) is missing"));
  CHECK(model().source()->image.metadata().unit == "Bq/mL");
}

TEST_CASE_METHOD(User, "a lesion's diameters stay at right angles, and arrows and texts are named and exported") {
  open(tissue_blocks({60, 50, 8}, 1));
  press(Qt::Key_B);
  drag({10, 10, 4}, {34, 42, 4});
  drag({30, 20, 4}, {15, 34, 4});
  const auto is_square = [&] {
    const Measurement one = model().source()->marks().measurements.at(0);
    return std::abs(dot(unit(one.points[1] - one.points[0]), unit(one.far_end - one.points[2]))) < 1e-9;
  };
  CHECK(is_square());
  CHECK_THAT(last_reading(*this).quantities.at(0).amount, WithinAbs(40, 0.3));
  CHECK_THAT(last_reading(*this).quantities.at(1).amount, WithinAbs(20.4, 0.3));
  drag({34, 42, 4}, {40, 40, 4});
  CHECK((is_square() && model().source()->marks().measurements.size() == 1));

  press(Qt::Key_W);
  drag({45, 20, 4}, {52, 8, 4});
  press(Qt::Key_T);
  click_on({8, 45, 4});
  type("answer", "=cyst?");
  show_tab("Measurements");
  find<QListWidget>("measurements").setCurrentRow(0);
  click("Name...");
  type("answer", "Target 1");
  click("Export...");
  answer_with(folder / "all.csv");
  CHECK_THAT(read_text(folder / "all.csv"),
             ContainsSubstring(",Target 1,scan,") && ContainsSubstring("2,Arrow,") && ContainsSubstring(",'=cyst?,"));
}

TEST_CASE_METHOD(User, "a cine gives curves as CSV and a film of all its frames") {
  open(rising_cine());
  press(Qt::Key_0);
  drag({20, 15, 0}, {26, 20, 0});
  show_tab("Curves");
  choose("curve of", "In each ellipse");
  wait_until([&] { return find("Export the curves...").isEnabled(); });
  click("Export the curves...");
  answer_with(folder / "curves.csv");
  CHECK_THAT(read_text(folder / "curves.csv"), ContainsSubstring("Ellipse 1\n") && ContainsSubstring(",220"));

  model().change_display(model().source_id(), [](Display& display) { display.window = {0, 255}; });
  press(QKeySequence("Ctrl+Shift+E"));
  choose("medium", "An animation of the frames");
  click("OK");
  answer_with(folder / "cine.gif");
  QImageReader film(QString::fromStdString(folder / "cine.gif"));
  REQUIRE(film.imageCount() == 5);
  for (int frame = 0; frame < 5; ++frame) {
    const QImage picture = film.read();
    CHECK_THAT(picture.pixelColor(picture.width() / 2, picture.height() * 2 / 3).red(), WithinAbs(20 + 50 * frame, 2));
  }
}

TEST_CASE_METHOD(User, "a figure is drawn at the width that is asked for, with the 3D view and without its controls") {
  open(torso_phantom(6).image);
  press(QKeySequence("Ctrl+Shift+E"));
  choose("views", "3D");
  type("width", "1300");
  answer_with(folder / "figure.png");
  const QImage figure(QString::fromStdString(folder / "figure.png"));
  REQUIRE(figure.width() == 1300);
  const QImage corner = figure.copy(900, 0, 400, 70);
  CHECK(corner == figure.copy(0, 0, 1, 1).scaled(corner.size()));
  CHECK(figure.pixelColor(figure.rect().center()).value() > 40);
  press(QKeySequence("Ctrl+Shift+C"));
  settle();
  CHECK(QApplication::clipboard()->image().width() == 2400);

  press(QKeySequence("Ctrl+Shift+E"));
  choose("medium", "An animation of the 3D");
  type("width", "200");
  answer_with(folder / "turning.gif");
  QImageReader film(QString::fromStdString(folder / "turning.gif"));
  CHECK(film.imageCount() == 120);
  const QImage first = film.read();
  CHECK(film.read() != first);
}

TEST_CASE_METHOD(User, "no button moves when a tool is chosen, and seeds and the area show only while they matter") {
  open(tissue_blocks({40, 32, 24}, 1));
  const auto places = [&] {
    QList<QRect> all;
    for (const QWidget* button : window.findChildren<QWidget*>(QRegularExpression(" tool$"))) all << button->geometry();
    return all;
  };
  const QList<QRect> before = places();
  for (const Qt::Key key : {Qt::Key_5, Qt::Key_D, Qt::Key_B, Qt::Key_3}) {
    press(key);
    CHECK(places() == before);
  }
  click_on({9, 9, 12});
  CHECK(colour_at({9, 9, 12}).saturation() > 0);
  press(Qt::Key_2);
  CHECK(colour_at({9, 9, 12}).saturation() == 0);
  const QImage plain = view().grab().toImage();
  press(Qt::Key_7);
  drag({5, 5, 12}, {25, 25, 12});
  press(Qt::Key_2);
  CHECK(model().task_marks().area);
  CHECK(view().grab().toImage() != plain);
  choose("task", "Region growing");
  CHECK(colour_at({9, 9, 12}).saturation() > 0);
}

}  // namespace tessera::test
