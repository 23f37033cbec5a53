#include <QComboBox>
#include <QDockWidget>
#include <QLabel>
#include <QLineEdit>
#include <QScrollArea>

#include "tests/ui/other_process.hpp"
#include "tests/ui/user.hpp"
#include "ui/panels/task_chooser.hpp"
#include "ui/widgets/controls.hpp"

namespace tessera::test {
namespace {

/// The width that it takes to read all of a control.
int width_needed(const QWidget& widget) {
  if (dynamic_cast<const ui::OneLine*>(&widget)) return 0;
  if (const auto* label = qobject_cast<const QLabel*>(&widget))
    return label->wordWrap() ? 0 : label->sizeHint().width();
  if (widget.inherits("QPushButton") || widget.inherits("QCheckBox") || widget.inherits("QToolButton"))
    return widget.sizeHint().width();
  if (const auto* box = qobject_cast<const QComboBox*>(&widget); box && !box->isEditable())
    return box->fontMetrics().horizontalAdvance(box->currentText()) + 28;
  if (const auto* line = qobject_cast<const QLineEdit*>(&widget); line && line->parent()->inherits("QAbstractSpinBox"))
    return line->fontMetrics().horizontalAdvance(line->text());
  return 0;
}

/// A control may lie above or below what a panel shows, since that scrolls, but not beyond its sides.
bool is_within_reach(const QWidget& widget) {
  bool scrolls = false;
  for (const QWidget* outer = widget.parentWidget(); outer; outer = outer->parentWidget()) {
    scrolls = scrolls || qobject_cast<const QScrollArea*>(outer->parentWidget()) != nullptr;
    const QRect place(widget.mapTo(outer, QPoint()), widget.size());
    if (place.left() < 0 || place.right() > outer->width()) return false;
    if (!scrolls && (place.top() < 0 || place.bottom() > outer->height())) return false;
  }
  return true;
}

void note_clipped(const User& user, QStringList& faults) {
  QTest::qWait(15);
  for (const QWidget* widget : user.window.findChildren<QWidget*>()) {
    const auto* panel = qobject_cast<const QDockWidget*>(widget);
    // Qt keeps the panels behind a tab outside the window.
    if (!widget->isVisible() || panel || widget->mapTo(&user.window, QPoint()).x() < -200) continue;
    const QString name = QString("%1 '%2' '%3'")
                             .arg(widget->metaObject()->className(), widget->objectName(),
                                  widget->property("text").toString() + widget->property("currentText").toString());
    if (widget->objectName() == "qt_toolbar_ext_button") faults << "a tool bar overflows";
    if (widget->parent()->inherits("QTabBar") && widget->inherits("QToolButton")) faults << "tabs overflow";
    if (widget->width() < width_needed(*widget)) faults << name + " is clipped";
    if (width_needed(*widget) > 0 && !is_within_reach(*widget)) faults << name + " is out of reach";
    if (const auto* label = qobject_cast<const QLabel*>(widget);
        label && label->wordWrap() && label->height() < label->heightForWidth(label->width()))
      faults << name + " is cut short";
  }
}

/// Goes through every panel, tool and task.
std::string clipped_anywhere(User& user) {
  QStringList faults;
  for (const char key : std::string("1234567890LXIDCBWT")) {
    user.press(QKeySequence(QString(key)));
    note_clipped(user, faults);
  }
  user.press(Qt::Key_5);
  for (QDockWidget* panel : user.window.findChildren<QDockWidget*>()) {
    panel->raise();
    note_clipped(user, faults);
  }
  user.window.findChild<QDockWidget*>("Task panel")->raise();
  auto& chooser = dynamic_cast<ui::TaskChooser&>(user.find("task"));
  for (const Task* task : chooser.tasks()) {
    if (!ui::TaskChooser::suits(*task, *user.model().source())) continue;
    chooser.choose(*task);
    for (auto* fold : user.window.findChildren<QAbstractButton*>("Advanced")) fold->setChecked(true);
    note_clipped(user, faults);
  }
  faults.removeDuplicates();
  return faults.join('\n').toStdString();
}

/// `size` is what a desktop leaves of the screen, under its own bar and the window's title.
void check_room(QSize size, const QString& name) {
  for (const char* sample : {"Brain MRI", "Landscape", "Ultrasound"}) {
    CAPTURE(sample);
    User user;
    user.window.resize(size);
    user.click(sample);
    user.settle();
    user.run_task();
    user.press(Qt::Key_5);
    QTest::qWait(100);
    user.screenshot(name + " " + sample);
    CHECK(user.find("views").width() > 0.55 * size.width());
    const std::string clipped = clipped_anywhere(user);
    INFO(clipped);
    CHECK(clipped.empty());
    CHECK(user.window.size() == size);
  }
}

}  // namespace

TEST_CASE("every control is within reach and whole on a screen of 1366 x 768", "[picture]") {
  check_room({1366, 700}, "small");
}

TEST_CASE("a dense screen", "[.victim]") {
  REQUIRE(qApp->devicePixelRatio() == 2);
  check_room({960, 490}, "dense");
}

TEST_CASE("every control is within reach and whole at a scale factor of 2 on 1920 x 1080", "[picture]") {
  QProcess dense;
  QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
  environment.insert("QT_SCALE_FACTOR", "2");
  dense.setProcessEnvironment(environment);
  dense.start(QApplication::applicationFilePath(), {"a dense screen"});
  REQUIRE(dense.waitForFinished(-1));
  INFO(dense.readAllStandardOutput().toStdString());
  CHECK((dense.exitStatus() == QProcess::NormalExit && dense.exitCode() == 0));
}

TEST_CASE("panels fold, close and come back, views resize, and all is as it was at the next start") {
  User user;
  user.open(tissue_blocks({40, 32, 24}, 1));
  const int table_height = user.find("labels").height();
  user.click("fold Layers");
  QTest::qWait(20);
  CHECK_THROWS(user.find("opacity"));
  CHECK(user.find("labels").height() > table_height);
  user.click("close Task");
  CHECK_THROWS(user.find("task"));
  user.trigger_in_menu("Panels", "Task");
  CHECK(user.find("task").isVisible());
  user.press(Qt::Key_F9);
  QTest::qWait(20);
  CHECK(user.find("views").width() == user.window.width());
  user.press(Qt::Key_F9);
  user.click("close Tables");
  QTest::qWait(20);
  const QPoint gap = user.view().geometry().bottomRight() + QPoint(2, 2);
  User::draw_on(user.find("views"), {gap, gap + QPoint(120, 80)});
  QTest::qWait(20);
  CHECK(user.view().width() > user.view("Sagittal").width() + 200);
  const QRect views = user.find("views").geometry();
  const QRect axial = user.view().geometry();
  REQUIRE(user.window.close());

  User later;
  later.open(tissue_blocks({40, 32, 24}, 1));
  User::wait_until([&] { return later.view().size() == axial.size(); });
  CHECK(later.find("views").width() == views.width());
  CHECK_THROWS(later.find("labels"));
  CHECK_THROWS(later.find("opacity"));
}

TEST_CASE_METHOD(User, "the views stay where they are when a banner, a slider or a tool's options appear") {
  open(tissue_blocks({40, 32, 24}, 1));
  const auto place = [&] { return QRect(view().mapTo(&window, QPoint()), view().size()); };
  const QRect before = place();
  choose("task", "Watershed");
  run_task();
  CHECK(find("regions slider").isVisible());
  open_directly(folder / "missing.nii");
  CHECK(find("banner").isVisible());
  press(Qt::Key_I);
  CHECK(place() == before);
}

}  // namespace tessera::test
