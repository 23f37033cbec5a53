#include "tests/ui/user.hpp"

#include <QApplication>
#include <QComboBox>
#include <QLabel>
#include <QLineEdit>

#include <QMenu>
#include <QPainter>
#include <QSettings>
#include <QTabBar>
#include <QTabWidget>
#include <QTreeWidget>
#include "app/catalogue.hpp"
#include "io/formats/nifti/nifti.hpp"
#include "io/formats/raster/raster.hpp"
#include "io/formats/save.hpp"
#include "tests/io/files.hpp"
#include "ui/views/volume_view.hpp"

namespace tessera::test {
namespace {

#ifdef __SANITIZE_ADDRESS__
constexpr int patience_ms = 1'800'000;
#else
constexpr int patience_ms = 120'000;
#endif

}  // namespace

User::User() : window(catalogue()) {
  window.show();
  REQUIRE(QTest::qWaitForWindowExposed(&window));
  settle();
}

User::~User() { QSettings().clear(); }

std::string User::words_in(const QString& label) const { return find<QLabel>(label).text().toStdString(); }

QString User::cell(int row, int column) const {
  return find<QTableView>("labels").model()->index(row, column).data().toString();
}

void User::wait_until(const std::function<bool()>& condition) { REQUIRE(QTest::qWaitFor(condition, patience_ms)); }

void User::settle() {
  QTest::qWait(5);
  wait_until([&] { return !window.busy(); });
  QTest::qWait(5);
}

void User::click(const QString& button) const {
  INFO("waiting for " << button.toStdString());
  wait_until([&] { return std::ranges::any_of(window.findChildren<QAbstractButton*>(button), &QWidget::isVisible); });
  auto& found = find<QAbstractButton>(button);
  QTest::mouseClick(&found, Qt::LeftButton, {}, {8, found.height() / 2});
  QTest::qWait(2);
}

void User::confirm() {
  click("OK");
  settle();
}

void User::press(const QKeySequence& keys) {
  window.activateWindow();
  REQUIRE(QTest::qWaitForWindowActive(&window));
  QTest::keySequence(&window, keys);
  QTest::qWait(2);
}

void User::press_in(const QString& widget, Qt::Key key) {
  QTest::keyClick(&find(widget), key);
  settle();
}

void User::trigger(const QString& entry) {
  const auto actions = window.findChildren<QAction*>();
  const auto found = std::ranges::find_if(
      actions, [&](const QAction* action) { return action->text().remove('&').startsWith(entry); });
  REQUIRE((found != actions.end() && (*found)->isEnabled()));
  (*found)->trigger();
  QTest::qWait(5);
}

void User::trigger_in_menu(const QString& menu, const QString& entry) {
  for (const QMenu* one : window.findChildren<QMenu*>()) {
    for (QAction* action : one->actions()) {
      if (one->menuAction()->iconText() == menu && action->iconText() == entry) action->trigger();
    }
  }
  QTest::qWait(20);
}

void User::choose_layer(const QString& name) {
  auto& list = find<QTreeWidget>("layers");
  const auto items = list.findItems(name, Qt::MatchExactly | Qt::MatchRecursive);
  REQUIRE_FALSE(items.empty());
  list.scrollToItem(items.last());
  QTest::mouseClick(list.viewport(), Qt::LeftButton, {}, list.visualItemRect(items.last()).center());
  settle();
}

void User::add_labels(const Labels& labels) {
  io::save({"", labels}, {}, folder / "added.nii");
  trigger("Add labels");
  answer_with(folder / "added.nii");
}

void User::type(const QString& box, const QString& words) const {
  QTest::keySequence(&find(box), QKeySequence::SelectAll);
  QTest::keyClicks(&find(box), words);
  QTest::keyClick(&find(box), Qt::Key_Return);
}

void User::choose(const QString& box, const QString& item) const {
  auto& list = find<QComboBox>(box);
  const int wanted = list.findText(item, Qt::MatchStartsWith);
  for (int i = 0; i < list.count() && list.currentIndex() != wanted; ++i) {
    QTest::keyClick(&list, list.currentIndex() < wanted ? Qt::Key_Down : Qt::Key_Up);
  }
  REQUIRE(list.currentIndex() == wanted);
  QTest::qWait(2);
}

void User::show_tab(const QString& title) const {
  auto& tabs = *window.findChild<QTabWidget*>("tables")->tabBar();
  int index = 0;
  while (index < tabs.count() && tabs.tabText(index) != title) ++index;
  QTest::mouseClick(&tabs, Qt::LeftButton, {}, tabs.tabRect(index).center());
  REQUIRE(tabs.currentIndex() == index);
  QTest::qWait(2);
}

void User::answer_with(const io::Path& path, const QString& format) {
  wait_until(
      [] { return QApplication::activeModalWidget() && QApplication::activeModalWidget()->inherits("QFileDialog"); });
  auto* name = QApplication::activeModalWidget()->findChild<QLineEdit*>("fileNameEdit");
  REQUIRE(name != nullptr);
  if (!format.isEmpty()) choose("fileTypeCombo", format);
  name->setText(QString::fromStdString(path));
  QTest::keyClick(name, Qt::Key_Return);
  settle();
}

void User::open_file(const io::Path& path) {
  press(QKeySequence::Open);
  answer_with(path);
}

void User::open_directly(const io::Path& path) {
  window.opening().open(QString::fromStdString(path));
  settle();
}

void User::open(const Image& image, const std::string& name) {
  io::write_nifti(image, folder / name);
  open_file(folder / name);
}

void User::open_map(const Image& image, const std::string& name) {
  io::write_tiff(image, false, folder / name);
  open_file(folder / name);
}

void User::run_task() {
  click("Run");
  settle();
}

void User::save_work(const io::Path& path) {
  press(QKeySequence::Save);
  answer_with(path);
}

void User::save_and_reopen() {
  save_work(folder / "work.tessera");
  model().close(model().source_id());
  open_directly(folder / "work.tessera");
}

void User::export_to(const io::Path& path, const QString& format) {
  press(QKeySequence("Ctrl+E"));
  answer_with(path, format);
}

Image User::exported(const std::string& name) {
  export_to(folder / name);
  return test::open(folder / name);
}

ui::SliceView& User::view(const QString& name) const { return dynamic_cast<ui::SliceView&>(find(name)); }

QPoint User::place_of(Voxel voxel, const QString& name) {
  return view(name).position_of(model().source()->image.geometry().to_world(centre_of(voxel))).toPoint();
}

void User::click_on(Voxel voxel, Qt::KeyboardModifiers modifiers, const QString& name) {
  QTest::mouseClick(&view(name), Qt::LeftButton, modifiers, place_of(voxel, name));
  settle();
}

void User::drag(Voxel from, Voxel to) {
  const QPoint start = place_of(from);
  const QPoint end = place_of(to);
  QTest::mousePress(&view(), Qt::LeftButton, {}, start);
  for (const double part : {0.5, 1.0}) QTest::mouseMove(&view(), start + (end - start) * part);
  QTest::mouseRelease(&view(), Qt::LeftButton, {}, end);
  settle();
}

void User::draw(const std::vector<Voxel>& path, Qt::KeyboardModifiers modifiers, const QString& name) {
  QPolygon places;
  for (const Voxel at : path) places << place_of(at, name);
  draw_on(view(name), places, modifiers);
  settle();
}

void User::draw_on(QWidget& widget, const QPolygon& path, Qt::KeyboardModifiers modifiers) {
  QTest::mousePress(&widget, Qt::LeftButton, modifiers, path.first());
  for (const QPoint place : path) QTest::mouseMove(&widget, place);
  QTest::mouseRelease(&widget, Qt::LeftButton, modifiers, path.last());
}

void User::turn_wheel(Voxel over, int notches) {
  const QPoint place = place_of(over);
  QWheelEvent turn(place, view().mapToGlobal(place), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase, false);
  QCoreApplication::sendEvent(&view(), &turn);
  settle();
}

QColor User::colour_at(Voxel voxel) {
  const QImage picture = view().grab().toImage();
  return picture.pixelColor(place_of(voxel) * picture.devicePixelRatio());
}

ui::VolumeView& User::finished_volume() const {
  auto& volume = dynamic_cast<ui::VolumeView&>(find("3D"));
  wait_until([&] { return volume.up_to_date(); });
  return volume;
}

void User::screenshot(const QString& name) {
  if (!qEnvironmentVariableIsSet("TESSERA_SCREENSHOTS")) return;
  const auto* volume = dynamic_cast<ui::VolumeView*>(window.findChild<QWidget*>("3D"));
  wait_until([&] { return !volume->isVisible() || volume->up_to_date(); });
  QPixmap picture = window.grab();
  for (QWidget* above : {QApplication::activeModalWidget(), QApplication::activePopupWidget()}) {
    if (above) QPainter(&picture).drawPixmap(window.mapFromGlobal(above->mapToGlobal(QPoint())), above->grab());
  }
  REQUIRE(picture.save(qEnvironmentVariable("TESSERA_SCREENSHOTS") + "/" + name + ".png"));
}

const Layer& User::layer_called(const std::string& name) {
  const auto& layers = model().document.layers();
  const auto found = std::ranges::find(layers, name, &Layer::name);
  REQUIRE(found != layers.end());
  return *found;
}

}  // namespace tessera::test
