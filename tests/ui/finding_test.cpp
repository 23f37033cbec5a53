#include <QComboBox>
#include <QDir>
#include <QMenuBar>
#include <QRegularExpression>
#include <QScrollBar>
#include <QTextBrowser>

#include "core/samples/phantom.hpp"
#include "tests/io/raster_files.hpp"
#include "tests/ui/user.hpp"
#include "ui/help/manual.hpp"
#include "ui/panels/task_chooser.hpp"

namespace tessera::test {
namespace {

void search_for(User& user, const QString& words) {
  user.press(QKeySequence("Ctrl+K"));
  user.type("search", words);
  user.settle();
}

/// Every text and tooltip on show, and those of the menus.
QStringList words_on_show(const User& user) {
  QStringList all;
  for (const QWidget* widget : user.window.findChildren<QWidget*>()) {
    if (!widget->isVisible()) continue;
    all << widget->toolTip() << widget->property("text").toString() << widget->property("placeholderText").toString();
    if (const auto* box = qobject_cast<const QComboBox*>(widget)) {
      for (int row = 0; row < box->count(); ++row)
        all << box->itemText(row) << box->itemData(row, Qt::ToolTipRole).toString();
    }
  }
  for (const QAction* menu : user.window.menuBar()->actions()) {
    for (const QAction* action : menu->menu()->actions()) {
      if (action->isVisible()) all << action->text() << action->toolTip();
    }
  }
  return all;
}

bool is_offered(const User& user, const QString& task) {
  return user.find<QComboBox>("task").findText(task, Qt::MatchStartsWith) >= 0;
}

}  // namespace

TEST_CASE_METHOD(User, "one key finds a task, a command and a page of the manual, in the user's words") {
  open(tissue_blocks({40, 32, 24}, 1));
  search_for(*this, "rigid");
  CHECK(find<QComboBox>("task").currentText().startsWith("Align"));
  search_for(*this, "coronal");
  CHECK_THROWS(view("Axial"));
  search_for(*this, "sbatch shards");
  auto& page = find<QTextBrowser>("manual page");
  CHECK(page.verticalScrollBar()->value() > 0);
  CHECK(page.toPlainText().startsWith("Cohorts"));
}

TEST_CASE("every link within the manual leads to a page and a heading of it") {
  QStringList places;
  for (const ui::ManualSection& section : ui::manual_sections())
    places << section.page + "#" + section.heading.toLower().remove(QRegularExpression("[^\\w -]")).replace(' ', '-');
  for (const ui::ManualSection& section : ui::manual_sections()) {
    for (const auto& link : QRegularExpression(R"(\]\(([\w./-]+\.md)?(?:#([\w-]+))?\))").globalMatch(section.words)) {
      const QString page =
          link.hasCaptured(1) ? QDir::cleanPath(QFileInfo(section.page).path() + "/" + link.captured(1)) : section.page;
      INFO(section.page.toStdString() << ": " << link.captured().toStdString());
      CHECK(places.contains(page + "#" + link.captured(2)));
    }
  }
}

TEST_CASE_METHOD(User, "tools and tasks suit the data, and a map shows none of medicine's words") {
  open(torso_phantom(4).image, "a.nii");
  CHECK((is_offered(*this, "Align") && !is_offered(*this, "Speed of sound") && !is_offered(*this, "Brain")));
  CHECK(find<QAbstractButton>("Scissors tool").text() == "Scissors");
  trigger("Landscape");
  settle();
  CHECK((is_offered(*this, "Classify") && !is_offered(*this, "Bias")));
  CHECK_THROWS(find("Diameters tool"));
  run_task();
  QStringList all = words_on_show(*this);
  auto& chooser = dynamic_cast<ui::TaskChooser&>(find("task"));
  for (const Task* task : chooser.tasks()) {
    if (!ui::TaskChooser::suits(*task, *model().source())) continue;
    chooser.choose(*task);
    for (auto* fold : window.findChildren<QAbstractButton*>("Advanced")) fold->setChecked(true);
    all << words_on_show(*this);
  }
  for (const char key : std::string("1234567890LIDCWT")) {
    press(QKeySequence(QString(key)));
    all << words_on_show(*this);
  }
  all.removeDuplicates();
  const QRegularExpression medical(
      R"(\b(voxel|slice|patient|scan|tissue|lesion|brain|bone|organ|anatom|DICOM|PACS|MRI|CT\b|PET\b|mL\b|axial))",
      QRegularExpression::CaseInsensitiveOption);
  INFO(all.filter(medical).join('\n').toStdString());
  CHECK(all.filter(medical).isEmpty());
}

TEST_CASE_METHOD(User, "a click on a tool takes the keys from a box that was being typed in") {
  open(tissue_blocks({40, 32, 24}, 1));
  choose("task", "Calculate");
  find("expression").setFocus();
  click("Scissors tool");
  CHECK(dynamic_cast<ui::SliceView*>(window.focusWidget()) != nullptr);
}

TEST_CASE_METHOD(User, "a map gives latitude and longitude, goes to a typed place, and stretches each band") {
  // The central meridian of UTM zone 33 is 15 degrees east, and crosses the equator at (500000, 0).
  open_file(RasterFile{.size = {200, 100, 3}, .transform = {498995, 10, 0, 505, 0, -10}}.write(folder / "a.tif"));
  press(QKeySequence("Ctrl+G"));
  type("place", "15.005 E, 0.001 S");
  CHECK(model().navigation.cursor() == Voxel{156, 61, 0});
  model().navigation.move_cursor({100, 50, 0});
  CHECK_THAT(words_in("readout"),
             ContainsSubstring("0.00000° N, 15.00000° E") || ContainsSubstring("0.00000° S, 15.00000° E"));
  press(QKeySequence("Ctrl+G"));
  type("place", "48.2, 16.4");
  CHECK_THAT(words_in("banner text"), ContainsSubstring("outside the image"));

  const QColor before = colour_at({60, 60});
  type("red to", "5000");
  CHECK((colour_at({60, 60}).red() < before.red() / 2 && colour_at({60, 60}).green() == before.green()));
}

TEST_CASE_METHOD(User, "a wipe is dragged, and a difference shows its sign") {
  const Image dark = image_of(SampleType::int16, {60, 60, 1}, [](Voxel at) { return at.y < 30 ? 10 : 200; });
  open(dark);
  choose("task", "Calculate");
  type("expression", "210 - a");
  settle();
  choose("compare", "Wipe");
  CHECK((colour_at({20, 10}).value() > 200 && colour_at({45, 10}).value() < 50));
  draw_on(view(), {{view().width() / 2, 40}, {place_of({50, 10}).x(), 40}});
  CHECK(colour_at({45, 10}).value() > 200);
  choose("compare", "Difference");
  CHECK((colour_at({20, 10}).red() > colour_at({20, 10}).blue() &&
         colour_at({20, 50}).red() < colour_at({20, 50}).blue()));
}

TEST_CASE_METHOD(User, "labels are hidden, stepped through, searched for, and picked in 3D") {
  const Image scan = tissue_blocks({40, 40, 40}, 1);
  open(scan);
  const auto ball = [](Voxel at, Voxel centre, double radius) {
    return length(centre_of(at) - centre_of(centre)) < radius;
  };
  const Image balls = image_on(scan, SampleType::uint8, [&](Voxel at) {
    return ball(at, {20, 20, 20}, 7) ? 4 : ball(at, {5, 30, 5}, 3) ? 17 : 0;
  });
  add_labels(Labels{balls, {{4, {"Right cerebral white matter", 0xFF0000}}, {17, {"Left thalamus", 0x00FF00}}}});
  press(Qt::Key_H);
  CHECK(colour_at({22, 22, 20}).saturation() == 0);
  press(Qt::Key_H);
  CHECK(colour_at({22, 22, 20}).saturation() > 50);

  const auto label_here = [&] { return balls.value(model().navigation.cursor()); };
  press(Qt::Key_Comma);
  CHECK(label_here() == 17);
  press(Qt::Key_Period);
  CHECK(label_here() == 4);
  type("label search", "thal");
  CHECK((table_rows() == 1 && cell(0, 5) == "17" && label_here() == 17));

  click("Surface in 3D");
  QTest::mouseClick(&finished_volume(), Qt::LeftButton);
  CHECK(label_here() == 4);
  CHECK(model().highlight().selected == Selection{{model().labels()->id, 4}});
}

TEST_CASE_METHOD(User, "a CT opens in a soft-tissue window, or in the one that is preferred") {
  open(torso_phantom(4).image);
  CHECK(model().source()->display.window == soft_tissue_window);
  press(QKeySequence("Ctrl+,"));
  choose("ct window", "Lung");
  confirm();
  open(torso_phantom(4).image, "next.nii");
  CHECK(model().source()->display.window == Interval{-1350, 150});
  search_for(*this, "bone window");
  CHECK(model().source()->display.window == ui::window_presets().value("Bone"));
}

}  // namespace tessera::test
