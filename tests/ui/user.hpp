#pragma once

#include <QAbstractButton>
#include <QTableView>
#include <QTest>

#include "io/file/path.hpp"
#include "tests/support/images.hpp"
#include "tests/support/places.hpp"
#include "ui/main_window.hpp"
#include "ui/views/slice_view.hpp"
#include "ui/views/volume_view.hpp"

namespace tessera::test {

/// The real window, worked with mouse and keyboard.
class User {
 public:
  User();
  ~User();
  User(const User&) = delete;
  User& operator=(const User&) = delete;

  template <class Widget = QWidget>
  Widget& find(const QString& name) const {
    for (Widget* widget : window.findChildren<Widget*>(name)) {
      if (widget->isVisible()) return *widget;
    }
    throw std::runtime_error("nothing on screen is called " + name.toStdString());
  }
  std::string words_in(const QString& label) const;
  QString cell(int row, int column) const;
  int table_rows(const QString& table = "labels") const { return find<QTableView>(table).model()->rowCount(); }

  static void wait_until(const std::function<bool()>& condition);
  /// Waits for files and tasks, and for the window to show their results.
  void settle();
  void click(const QString& button) const;
  /// Clicks OK, and waits for what follows.
  void confirm();
  void press(const QKeySequence& keys);
  /// Gives a key to one widget, and waits for what follows.
  void press_in(const QString& widget, Qt::Key key);
  /// The menu entry that starts with these words.
  void trigger(const QString& entry);
  void trigger_in_menu(const QString& menu, const QString& entry);
  /// Clicks on it in the list.
  void choose_layer(const QString& name);
  /// Saves them as NIfTI, and adds them to the image on show.
  void add_labels(const Labels& labels);
  void type(const QString& box, const QString& words) const;
  void choose(const QString& box, const QString& item) const;
  void show_tab(const QString& title) const;
  /// Answers the file dialog that is opening.
  void answer_with(const io::Path& path, const QString& format = {});

  /// Opens a file through the dialog.
  void open_file(const io::Path& path);
  /// Opens a file or a folder as one that is named at the start.
  void open_directly(const io::Path& path);
  /// Saves an image as NIfTI and opens it through the dialog.
  void open(const Image& image, const std::string& name = "scan.nii");
  /// The same as a GeoTIFF.
  void open_map(const Image& image, const std::string& name);
  void run_task();
  /// Saves work that has no file yet.
  void save_work(const io::Path& path);
  /// Saves such work in the folder, closes its image, and opens the file.
  void save_and_reopen();
  void export_to(const io::Path& path, const QString& format = {});
  /// Exports the current layer and reads the file back.
  Image exported(const std::string& name = "exported.nii.gz");

  ui::SliceView& view(const QString& name = "Axial") const;
  QPoint place_of(Voxel voxel, const QString& name = "Axial");
  void click_on(Voxel voxel, Qt::KeyboardModifiers modifiers = {}, const QString& name = "Axial");
  void drag(Voxel from, Voxel to);
  /// A drag through all of these voxels.
  void draw(const std::vector<Voxel>& path, Qt::KeyboardModifiers modifiers = {}, const QString& name = "Axial");
  static void draw_on(QWidget& widget, const QPolygon& path, Qt::KeyboardModifiers modifiers = {});
  void turn_wheel(Voxel over, int notches);
  QColor colour_at(Voxel voxel);
  /// The 3D view, once it is up to date.
  ui::VolumeView& finished_volume() const;
  /// Saves the window into the folder TESSERA_SCREENSHOTS, if that is set.
  void screenshot(const QString& name);

  ui::Model& model() { return window.model(); }
  const Layer& layer_called(const std::string& name);

  TemporaryFolder folder;
  ui::MainWindow window;
};

}  // namespace tessera::test
