#pragma once

#include <QMainWindow>

#include "core/catalogue.hpp"
#include "ui/panels/cleaning.hpp"
#include "ui/tools/toolbox.hpp"
#include "ui/workflows/checking.hpp"
#include "ui/workflows/exports.hpp"
#include "ui/workflows/files.hpp"
#include "ui/workflows/measuring.hpp"
#include "ui/workflows/recipes.hpp"
#include "ui/workflows/reviewing.hpp"
#include "ui/workflows/saving.hpp"
#include "ui/workflows/scenes.hpp"

namespace tessera::ui {

class TaskPanel;
class ViewGrid;
class LayerPanel;
class WorkArea;

/// Lays the parts out and gives them their menus.
class MainWindow : public QMainWindow {
 public:
  explicit MainWindow(const Catalogue& catalogue);
  ~MainWindow() override;

  Model& model() { return model_; }
  Opening& opening() { return opening_; }
  const Cases& cases() const { return cases_; }
  const Saving& saving() const { return saving_; }
  /// Whether a file or a task is being worked on.
  bool busy();

 protected:
  void dragEnterEvent(QDragEnterEvent* event) override;
  void dropEvent(QDropEvent* event) override;
  void closeEvent(QCloseEvent* event) override;

 private:
  QAction* needs_image(QAction* action);
  /// Hides it while a map is on show.
  QAction* for_patients(QAction* action);
  /// Shows it only then.
  QAction* for_maps(QAction* action);
  void add_file_menu(QToolBar& bar);
  void add_edit_menu(QToolBar& bar);
  void add_view_menu(const QList<QAction*>& comparing);
  void add_preference(QMenu& menu, const QString& title, const QKeySequence& keys, bool Preferences::* choice);
  void add_plane_actions(QMenu& menu);
  void add_layer_menu();
  void add_case_menu();
  void add_other_menus(const QList<QAction*>& registration);
  void add_help_menu(QToolBar& bar);
  void show_title();
  void close_layer();
  void follow_lesions_again();
  void estimate_from_points();
  void make_work_area();
  void follow_wording();
  void fill_status_bar();
  void open_sample(const Sample& sample);

  const Catalogue& catalogue_;
  Model model_;
  Editing editing_;
  Toolbox tools_;
  Cleaning cleaning_;
  Reviewing reviewing_;
  Measuring measuring_;
  Checking checking_;
  Files files_;
  Opening opening_;
  Scenes scenes_;
  LabelSaving label_saving_;
  Cases cases_;
  ViewGrid* views_;
  TaskPanel* tasks_;
  Exports exports_;
  Saving saving_;
  Recipes recipes_;
  LayerPanel* layers_;
  WorkArea* area_ = nullptr;
};

}  // namespace tessera::ui
